"""Works out whom a source names: by id, handle or external id, and however it is spelled.

`spellings` gives the key that each cell stands for. `people` has a row for each key, numbered
from 0 as `person`, in the order in which they are to be written.
"""

from functools import partial

from follows.accounts import handles
from follows.accounts.external_ids import ANY_UUID
from follows.db.records import LARGEST_CHOSEN_ID
from follows.transfer.keys import NUMBER
from follows.transfer.options import KeyKind, Options
from follows.transfer.sources import user_columns
from follows.transfer.sources.opening import Source
from follows.transfer.sources.tables import BadSource
from follows.transfer.staging import Plan
from follows.transfer.summary import LeftOut
from follows.transfer.workspace import Workspace

# No person chooses a handle like this, and its letter case may matter.
_GENERATED = "[A-Za-z0-9_-]{20,}"

_MACROS = rf"""
    CREATE MACRO as_number(cell) AS nullif(regexp_extract(cell, '^{NUMBER}$', 1), '');
    CREATE MACRO as_handle(cell) AS
        nullif(lower(regexp_extract(cell, '^@?([A-Za-z0-9_]{{1,{handles.LONGEST}}})$', 1)), '');
    CREATE MACRO as_external(cell) AS if(regexp_full_match(cell, '{ANY_UUID}'),
        lower(regexp_replace(cell, '(.{{8}})-?(....)-?(....)-?(....)-?', '\1-\2-\3-\4-')), cell);
"""
_SPELLINGS = """
    CREATE OR REPLACE TABLE spellings AS
    SELECT spelling, min(place) AS place, min(line) AS line
    FROM (SELECT follower AS spelling, rowid * 2 AS place, line FROM source_rows
          UNION ALL SELECT followee, rowid * 2 + 1, line FROM source_rows)
    GROUP BY spelling
"""
# An UPDATE would be shorter, but DuckDB holds updated text in memory, and cannot move it to disk.
_WITH_KEYS = "CREATE OR REPLACE TABLE {table} AS SELECT *, {key} AS key FROM {table}"
_MEMBERS_BY_HANDLE = """
    CREATE OR REPLACE TABLE members AS
    SELECT * REPLACE (coalesce(handle, spelling) AS spelling) FROM members
"""
# Keys that the table of users lists as its ids are external ids, however they look.
_ARE_HANDLES = f"""
    SELECT avg((as_handle(spelling) IS NOT NULL
                AND NOT regexp_full_match(spelling, '{_GENERATED}'))::INT) >= 0.5
       AND NOT EXISTS (FROM spellings AS used SEMI JOIN members
                       ON as_external(members.spelling) = as_external(used.spelling))
    FROM spellings
"""
_SOME_ARE_LISTED = """
    SELECT EXISTS (FROM spellings SEMI JOIN members USING (key)) OR NOT EXISTS (FROM spellings)
"""
_NO_KEYS = "SELECT spelling, format($reason, spelling) AS reason FROM spellings WHERE key IS NULL"
_NOT_ACTIVE = """
    SELECT spelling, format('{} is {} in {}', key, status, $users) AS reason FROM spellings
    JOIN (SELECT key, arg_min_null(status, rowid) AS status FROM members GROUP BY key) USING (key)
    WHERE status = 'deleted' OR (status = 'suspended' AND $suspended_too)
"""
_REMARK_ON_REFUSED = """
    INSERT INTO remarks
    SELECT $source, line, $kind, coalesce(one.reason, other.reason) AS why FROM source_rows
    LEFT JOIN refused AS one ON one.spelling = follower
    LEFT JOIN refused AS other ON other.spelling = followee WHERE why IS NOT NULL
"""
_DROP_REFUSED = """
    DELETE FROM source_rows WHERE follower IN (SELECT spelling FROM refused);
    DELETE FROM source_rows WHERE followee IN (SELECT spelling FROM refused);
"""
_REMARK_ON_MEMBERS = """
    INSERT INTO remarks
    SELECT $source, line, 'unreadable-member', format($reason, spelling)
    FROM members WHERE key IS NULL
    UNION ALL
    SELECT $source, line, 'duplicate-member', format('{} is listed earlier', spelling)
    FROM members ANTI JOIN known ON known.member = members.rowid WHERE key IS NOT NULL
"""
# Members come first, in their own order. `place` is that of a key's first use in the follows.
_KNOWN = """
    CREATE TABLE known AS
    SELECT key, min(member) AS member, min(place) AS place, min(line) AS line
    FROM (SELECT key, rowid AS member, NULL AS place, NULL AS line FROM members
          UNION ALL SELECT key, NULL, place, line FROM spellings)
    WHERE key IS NOT NULL GROUP BY key
"""
_DESCRIBED = """
    CREATE TABLE described AS
    SELECT known.key, member, coalesce(members.line, known.line) AS line, known.place,
           if($keeps_ids, try_cast(known.key AS BIGINT), NULL) AS id,
           if($kind = 'handle', coalesce(members.spelling, spellings.spelling), handle) AS typed,
           as_handle(typed) AS wanted,
           if($renumber OR $kind = 'external' OR ($kind = 'handle' AND wanted IS NULL), known.key,
              if($exported, coalesce(members.external_id, carried), NULL)) AS external_id,
           -- An e-mail address or a token must not become a public name.
           coalesce(name, if(regexp_matches(typed, '.@'), NULL, ltrim(typed, '@')),
                    if($kind = 'external' AND regexp_full_match(known.key, $wordlike),
                       known.key, NULL)) AS name,
           portrait, bio, members.time, coalesce(status, 'active') AS status,
           coalesce(kind, 'person') AS kind,
           coalesce(COLUMNS('private|hide_lists|unlisted|restricted'), false)
    FROM known
    LEFT JOIN members ON members.rowid = member
    LEFT JOIN (FROM spellings WHERE $kind = 'handle') AS spellings ON spellings.place = known.place
    LEFT JOIN (SELECT as_number(spelling) AS own_id, min(external_id) AS carried
               FROM externals GROUP BY ALL) ON own_id = known.key
    WHERE members.status IS DISTINCT FROM 'deleted'
"""
# The highest id goes first, so that nobody who signs up meanwhile is given one of the others.
# Those who bring a handle go before those whose handle is derived.
_PEOPLE = """
    CREATE TABLE ordered AS FROM described
    ORDER BY id = (SELECT max(id) FROM described) DESC, wanted IS NULL, id, member, place;
    DROP TABLE described; DROP TABLE known; DROP TABLE members;
    CREATE VIEW people AS SELECT rowid::INT AS person, * FROM ordered;
"""
_REMARK_ON_STRANGERS = """
    INSERT INTO remarks
    SELECT $source, line, 'unknown-member',
           format('{} is not in {}, and gets a placeholder name', key, $users)
    FROM people WHERE member IS NULL
"""


def identify(work: Workspace, source: Source, plan: Plan, options: Options) -> KeyKind:
    work.run(_MACROS)
    work.run(_SPELLINGS)
    kind = plan.keys or ("handle" if work.scalar(_ARE_HANDLES) else "external")
    with_keys = partial(_WITH_KEYS.format, key=_key_expression(kind, options))
    reason = _what_is_no_key(kind, options)

    def leave_out(remark: LeftOut, spellings: str, **params: object) -> None:
        work.run(f"CREATE OR REPLACE TABLE refused AS {spellings}", **params)
        if work.scalar("SELECT count(*) FROM refused"):
            work.run(_REMARK_ON_REFUSED, source=plan.follows, kind=remark)
            work.run(f"{_DROP_REFUSED} {_SPELLINGS}; {with_keys(table='spellings')}")

    work.run(with_keys(table="spellings"))
    leave_out("unreadable", _NO_KEYS, reason=reason)
    _refuse_if_mostly_unreadable(work, plan)

    if kind == "handle":
        work.run(_MEMBERS_BY_HANDLE)
    work.run(with_keys(table="members"))
    if source.users:
        if not work.scalar(_SOME_ARE_LISTED):
            cause = f"{plan.users} lists none of the users in {plan.follows}. "
            raise user_columns.which_key(source.users, cause)
        # A block or a mute outlasts a suspension, since it must hold once that is lifted.
        suspended_too = options.kind in ("follows", "requests")
        leave_out("unavailable-user", _NOT_ACTIVE, users=plan.users, suspended_too=suspended_too)
    work.run(_KNOWN)
    work.run(_REMARK_ON_MEMBERS, source=plan.users, reason=reason)
    work.run(
        _DESCRIBED,
        kind=kind,
        keeps_ids=kind == "id" and not options.renumber,
        renumber=options.renumber and not plan.has_external_ids,
        exported=plan.has_external_ids,
        wordlike=r"\pL[\pL\pM .'-]{0,60}",
    )
    work.run(_PEOPLE)
    if plan.users:
        work.run(_REMARK_ON_STRANGERS, source=plan.follows, users=plan.users)
    return kind


def _key_expression(kind: KeyKind, options: Options) -> str:
    if kind == "external":
        return "as_external(spelling)"
    if kind == "handle":
        return "nullif(lower(ltrim(spelling, '@')), '')"
    if options.renumber:
        return "as_number(spelling)"
    fits = f"try_cast(as_number(spelling) AS BIGINT) <= {LARGEST_CHOSEN_ID}"
    return f"if({fits}, as_number(spelling), NULL)"


def _what_is_no_key(kind: KeyKind, options: Options) -> str:
    if kind != "id":
        return "'{}' is not a handle"
    bounds = f" from 0 to {LARGEST_CHOSEN_ID} (--renumber takes larger ones)"
    return "'{}' is not a whole number" + ("" if options.renumber else bounds)


def _refuse_if_mostly_unreadable(work: Workspace, plan: Plan) -> None:
    """Then the columns or the options are wrong, and the rest is likely misread as well."""
    count, line, reason = work.rows(
        "SELECT count(*), min(line), arg_min(reason, line) FROM remarks WHERE kind = 'unreadable'"
    )[0]
    if count * 2 > plan.rows:
        raise BadSource(
            f"Most of {plan.follows} cannot be read ({count:,} of {plan.rows:,} rows). On line "
            f"{line:,}, {reason}. See --keys, --time-column and --follower-column."
        )
