"""Among handles, a title or a stray header of two words cannot always be told from a follow."""

from collections.abc import Iterator

from follows.transfer.sources import vocabulary
from follows.transfer.sources.tables import Table, quoted
from follows.transfer.workspace import Workspace

_FIRST_FOLLOW = "SELECT line, follower, followee FROM edges ORDER BY line LIMIT 1"
_WHO = "SELECT key, member IS NOT NULL FROM people WHERE person = $person"
_ELSEWHERE = "SELECT 1 FROM edges WHERE $person IN (follower, followee) AND line > $line LIMIT 1"
_STRAY_HEADER = """
    WITH named_like_columns AS (
        SELECT person FROM people
        WHERE member IS NULL
          AND regexp_replace(lower(key), '[ _-]', '', 'g') IN (SELECT unnest($words)))
    SELECT min(line) FROM edges
    WHERE follower IN (FROM named_like_columns) AND followee IN (FROM named_like_columns)
"""
_COLUMN_NAMES = [*vocabulary.FOLLOWER, *vocabulary.FOLLOWEE, *vocabulary.FOLLOWING]


def warnings(work: Workspace, follows: Table) -> Iterator[str]:
    for line, doubt in _doubts(work, has_header=follows.sample is None):
        yield f"Warning: line {line:,} of {follows.name} was read as a follow, but {doubt}."


def _doubts(work: Workspace, has_header: bool) -> Iterator[tuple[int, str]]:
    if line := work.scalar(_STRAY_HEADER, words=_COLUMN_NAMES):
        yield line, "looks like a header"
    if has_header:
        return
    for line, *ends in work.rows(_FIRST_FOLLOW):
        for person in ends:
            key, is_listed = work.rows(_WHO, person=person)[0]
            if not is_listed and not work.scalar(_ELSEWHERE, person=person, line=line):
                yield line, f"may be a title, as no other follow names {quoted(key)}"
                return
