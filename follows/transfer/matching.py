"""Finds the people of a source among the site's users, as `matches` of person and user id."""

from sqlalchemy import false, select, true

from follows.common import clock
from follows.db.connection import sql
from follows.db.models import HeldHandle, User
from follows.db.parameters import number
from follows.errors import Conflict
from follows.transfer.exporting import walk
from follows.transfer.options import Options
from follows.transfer.staging import Plan
from follows.transfer.workspace import Workspace

_USERS = select(User.id, User.handle, User.external_id, false())
_HELD = select(HeldHandle.user_id, HeldHandle.handle, HeldHandle.external_id, true()).where(
    HeldHandle.expires_at > number("now")
)

_BY_ID = "SELECT person, site_users.id, 2 AS rank FROM people JOIN site_users USING (id)"
_BY_EXTERNAL_ID = """
    SELECT person, site_users.id, held::INT AS rank
    FROM people JOIN site_users ON as_external(site_users.external_id) = as_external({})
"""
# Among an export's users, one with no external id is known by this if their id has to change.
_STAND_IN = "coalesce(people.external_id, 'id:' || key)"
_WITH_NEW_IDS = f"""
    CREATE OR REPLACE VIEW people AS
    SELECT rowid::INT AS person, * REPLACE (NULL::BIGINT AS id, {_STAND_IN} AS external_id)
    FROM ordered AS people
"""
_AN_ID_IS_TAKEN = """
    SELECT 1 FROM people ANTI JOIN matches USING (person) SEMI JOIN site_users USING (id) LIMIT 1
"""
_BY_HANDLE = """
    SELECT person, site_users.id, 2 + held::INT AS rank
    FROM people JOIN site_users ON handle = wanted
"""
_TAKEN = """
    SELECT count(*), arg_min(what, (coalesce(id, 0), person)) FROM (
        SELECT person, id,
               CASE WHEN user_id IS NULL THEN 'the handle ' || wanted
                    WHEN external_id IS NOT NULL THEN 'the external id ' || external_id
                    WHEN id IS NOT NULL THEN 'the id ' || id
                    ELSE 'the handle ' || wanted END AS what
        FROM people LEFT JOIN matches USING (person)
        WHERE person >= $done
          AND (user_id IS NOT NULL OR ($handles AND wanted IN (SELECT handle FROM site_users))))
"""
_CHANGED_HANDLES = """
    INSERT INTO remarks
    SELECT if(member IS NULL, $follows, $users), line, 'changed-handle',
           format('the handle ''{}'' is {}, so another is made', typed,
                  if(wanted IS NULL, 'not valid', 'taken'))
    FROM people ANTI JOIN matches USING (person)
    LEFT JOIN (SELECT wanted, min(person) AS first FROM people GROUP BY wanted) USING (wanted)
    WHERE typed IS NOT NULL
      AND (wanted IS NULL OR person > first OR wanted IN (SELECT handle FROM site_users))
"""


def match(work: Workspace, plan: Plan, options: Options) -> None:
    site_columns = {"id": "BIGINT", "handle": "TEXT", "external_id": "TEXT", "held": "BOOLEAN"}
    with work.filling("site_users", **site_columns) as spool:
        spool(walk(_USERS, User.id))
        # A handle that was given up still stands for its last owner, who may have been deleted.
        spool(sql.rows(_HELD, now=clock.now()))
    by_external_id = _BY_EXTERNAL_ID.format("people.external_id")
    # A user who has another external id is another person, whatever their id or handle.
    unclaimed = "WHERE site_users.external_id IS NULL AND NOT held"
    if plan.has_external_ids:
        by_id = f"{_BY_ID} {unclaimed} AND people.external_id IS NULL"
        ways = [_BY_EXTERNAL_ID.format(_STAND_IN), by_id]
    elif options.renumber:
        ways = [by_external_id]
    elif plan.keys == "id":
        ways = [_BY_ID]
    else:
        ways = [by_external_id, f"{_BY_HANDLE} {'' if plan.keys == 'handle' else unclaimed}"]
    work.run(
        "CREATE TABLE matches AS SELECT person, arg_min(id, rank) AS user_id"
        f" FROM ({' UNION ALL '.join(ways)}) GROUP BY person"
    )
    if plan.has_external_ids and (options.renumber or work.scalar(_AN_ID_IS_TAKEN)):
        work.run(_WITH_NEW_IDS)


def refuse_taken(work: Workspace, options: Options, users_done: int) -> None:
    """The first `users_done` people were written by an interrupted run of the same import."""
    if options.merge:
        return
    count, first = work.rows(_TAKEN, done=users_done, handles=not options.renumber)[0]
    if not count:
        return
    advice = (
        "If an earlier import made these users, use --merge --keys external in place of --renumber."
        if options.renumber
        else "If they are the same users, use --merge. If they are new ones, use --renumber."
    )
    others = f", and {count - 1:,} more of the source's users clash" if count > 1 else ""
    raise Conflict("taken", f"This site already has {first}{others}. Nothing was changed. {advice}")


def remark_on_handles(work: Workspace, plan: Plan) -> None:
    work.run(_CHANGED_HANDLES, follows=plan.follows, users=plan.users)
