"""Finds the people of a source among the site's users, as `matches` of person and user id."""

from collections.abc import Iterator, Sequence

from sqlalchemy import false, select, true

from follows.common import clock
from follows.db.connection import Row, sql
from follows.db.models import HeldHandle, User
from follows.db.parameters import number
from follows.errors import Conflict
from follows.transfer.options import KeyKind, Options
from follows.transfer.staging import Staged
from follows.transfer.workspace import BATCH, Workspace

_USERS = (
    select(User.id, User.handle, User.external_id, false())
    .where(User.id > number("after"))
    .order_by(User.id)
    .limit(BATCH)
)
_HELD = select(HeldHandle.user_id, HeldHandle.handle, HeldHandle.external_id, true()).where(
    HeldHandle.expires_at > number("now")
)

_BY_ID = "SELECT person, site_users.id, 0 AS rank FROM people JOIN site_users USING (id)"
_BY_EXTERNAL_ID = """
    SELECT person, site_users.id, held::INT AS rank FROM people JOIN site_users USING (external_id)
"""
_BY_HANDLE = """
    SELECT person, site_users.id, 2 + held::INT AS rank
    FROM people JOIN site_users ON handle = wanted
"""
_TAKEN = """
    SELECT count(*), arg_min(what, (coalesce(id, 0), person)) FROM (
        SELECT person, id,
               CASE WHEN user_id IS NULL THEN 'the handle ' || wanted
                    WHEN id IS NOT NULL THEN 'the id ' || id
                    WHEN external_id IS NOT NULL THEN 'the external id ' || external_id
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


def match(work: Workspace, kind: KeyKind, options: Options) -> None:
    with work.filling(
        "site_users", id="BIGINT", handle="TEXT", external_id="TEXT", held="BOOLEAN"
    ) as spool:
        for batch in _site_users():
            spool(batch)
    if options.renumber:
        ways = [_BY_EXTERNAL_ID]
    elif kind == "id":
        ways = [_BY_ID]
    elif kind == "handle":
        ways = [_BY_EXTERNAL_ID, _BY_HANDLE]
    else:
        # A user who has another external id is another person, whatever their handle.
        by_free_handle = f"{_BY_HANDLE} WHERE site_users.external_id IS NULL AND NOT held"
        ways = [_BY_EXTERNAL_ID, by_free_handle]
    work.run(
        "CREATE TABLE matches AS SELECT person, arg_min(id, rank) AS user_id"
        f" FROM ({' UNION ALL '.join(ways)}) GROUP BY person"
    )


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


def remark_on_handles(work: Workspace, staged: Staged) -> None:
    work.run(_CHANGED_HANDLES, follows=staged.follows, users=staged.users)


def _site_users() -> Iterator[Sequence[Row]]:
    after = -1
    while batch := sql.rows(_USERS, after=after):
        yield batch
        after = batch[-1][0]
    # A handle that was given up still stands for its last owner, who may have been deleted.
    yield sql.rows(_HELD, now=clock.now())
