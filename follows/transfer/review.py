"""Examples and warnings, by which an operator can see whether the right columns were read.

The queries read the import's scratch tables in DuckDB. A *stranger* is someone whom the follows
name and the source's list of users lacks.
"""

from collections.abc import Iterator

from follows.transfer.options import BLANK, Rows
from follows.transfer.sources import ends, vocabulary
from follows.transfer.sources.cells import quoted
from follows.transfer.sources.opening import Source
from follows.transfer.sources.tables import BadSource
from follows.transfer.summary import Followed
from follows.transfer.workspace import Workspace

_NAME = """
    SELECT coalesce(name, site_users.handle, 'User ' || coalesce(people.id::TEXT, key))
    FROM people LEFT JOIN matches USING (person)
    LEFT JOIN site_users ON site_users.id = user_id AND NOT held WHERE person = $person
"""
# A mutual follow would read well either way round.
_EXAMPLES = "SELECT follower, followee FROM edges ORDER BY mutual, line LIMIT 3"
_MOST_FOLLOWED = """
    SELECT person, followers FROM counts WHERE followers > 0 ORDER BY followers DESC, person LIMIT 3
"""
# One row, or none for an empty graph. `implausible` names its columns.
_SHAPE = """
    SELECT countif(following > 0), countif(stranger AND following = 1 AND followers = 0),
           countif(followers > 0), countif(stranger AND followers = 1 AND following = 0),
           count(*), countif(stranger)
    FROM (SELECT person, member IS NULL AS stranger FROM people) JOIN counts USING (person)
    WHERE following + followers > 0 HAVING count(*) > 0
"""
_STRANGER_IN_FIRST_ROW = """
    SELECT first.line, key FROM (FROM edges ORDER BY line LIMIT 1) AS first
    JOIN people ON person IN (follower, followee) JOIN counts USING (person)
    WHERE member IS NULL AND following + followers = 1 ORDER BY person LIMIT 1
"""
_STRAY_HEADER = """
    WITH named_like_columns AS (
        SELECT person FROM people
        WHERE member IS NULL
          AND regexp_replace(lower(key), '[ _-]', '', 'g') IN (SELECT unnest($words)))
    SELECT min(line) FROM edges
    WHERE follower IN (FROM named_like_columns) AND followee IN (FROM named_like_columns)
"""
_COLUMN_NAMES = [*vocabulary.FOLLOWER, *vocabulary.FOLLOWEE, *vocabulary.FOLLOWING]


def examples(work: Workspace, kind: Rows) -> list[str]:
    pairs = work.rows(_EXAMPLES)
    verb = " asks to follow " if kind == "requests" else f" {kind} "
    return [verb.join(work.scalar(_NAME, person=end) for end in pair) for pair in pairs]


def most_followed(work: Workspace) -> list[Followed]:
    return [Followed(work.scalar(_NAME, person=one), n) for one, n in work.rows(_MOST_FOLLOWED)]


def implausible(work: Workspace, source: Source) -> Iterator[str]:
    """Warns of the shapes that a graph gets from a column of row numbers, posts or other ids.

    A *lone* user is a stranger who stands in one row only.
    """
    for followers, lone_followers, followees, lone_followees, users, strangers in work.rows(_SHAPE):
        # With no list of users, everyone is unknown, and only many rows show anything.
        enough = 3 if source.users else 20
        sides = ("follower", followers, lone_followers), ("followee", followees, lone_followees)
        for end, count, lone in sides:
            if count >= enough and lone >= 0.9 * count:
                doubt = f"{lone:,} of the {count:,} {end}s are unknown and in one row only."
                if source.users:
                    raise BadSource(f"{doubt} Which columns hold users?", ends.naming(BLANK, BLANK))
                yield f"Warning: {doubt} That column may not hold users: see --{end}-column."
        if source.users and strangers * 2 > users:
            yield (
                f"Warning: {source.users.name} lacks {strangers:,} of the {users:,} users in the "
                "follows. They may refer to something else: see --user-id-column."
            )
        if min(followers, followees) >= 20 and followers + followees == users:
            yield "Warning: nobody both follows and is followed. One column may not hold users."


def titles(work: Workspace, source: Source) -> Iterator[str]:
    """Warns of a title or a header of two words, which can pass for a follow between handles."""
    warning = "Warning: line {:,} of {} was read as a follow, but {}."
    name = source.follows.name
    if line := work.scalar(_STRAY_HEADER, words=_COLUMN_NAMES):
        yield warning.format(line, name, "looks like a header")
    for line, key in work.rows(_STRANGER_IN_FIRST_ROW) if source.follows.sample else ():
        yield warning.format(line, name, f"may be a title, as no other follow names {quoted(key)}")
