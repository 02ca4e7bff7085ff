"""Loads a whole graph into the current site."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from more_itertools import spy
from sqlalchemy import select

from follows.db import events
from follows.db.connection import sql
from follows.db.models import Follow
from follows.errors import needs_extra
from follows.transfer.options import DEFAULTS, NONE, Options
from follows.transfer.progress import Progress, silent
from follows.transfer.sources.tables import Reject, Row, Table

with needs_extra("import"):
    from follows.transfer import matching, planning, review, summary, workspace
    from follows.transfer.sources import opening
    from follows.transfer.sources.opening import Source
    from follows.transfer.staging import Plan
    from follows.transfer.summary import Remark, Summary
    from follows.transfer.workspace import Workspace
    from follows.transfer.writing import at_once, in_batches

# This is called at the end, while the remarks can still be read. There may be millions.
Report = Callable[[Summary, Iterator[Remark]], None]

_A_THING_FOLLOWS = """
    SELECT 1 FROM people JOIN counts USING (person) WHERE kind <> 'person' AND following > 0 LIMIT 1
"""


def import_graph(
    where: str | Path,
    options: Options = DEFAULTS,
    *,
    dry_run: bool = False,
    progress: Progress = silent,
    report: Report | None = None,
) -> Summary:
    """`where` is a path, "-" for standard input, or a database URL."""
    with workspace.opened() as work:
        with opening.opened(str(where), options, work, progress) as source:
            plan = planning.prepare(work, source, options, progress)
        result = _carry_out(work, plan, options, dry_run, progress)
        if report:
            report(result, summary.remarks(work))
        return result


def load_graph(
    follows: Iterable[Row],
    users: Iterable[Row] = (),
    options: Options = DEFAULTS,
    *,
    progress: Progress = silent,
) -> Summary:
    """A follow is (follower, followee[, time]), and a user is (id, name[, handle])."""
    has_users, users = spy(users)
    rows = _table("follows", ("follower", "followee", "time"), follows)
    members = _table("users", ("id", "name", "handle"), users) if has_users else None
    source = Source(rows, [0, 1], members)
    options = replace(options, time_column=options.time_column or (rows.columns[2:] or [NONE])[0])
    with workspace.opened() as work:
        plan = planning.prepare(work, source, options, progress)
        return _carry_out(work, plan, options, False, progress)


def _table(name: str, columns: Sequence[str], rows: Iterable[Row]) -> Table:
    head, all_rows = spy(rows)

    def read(wanted: Sequence[int], _: Reject) -> Iterator[Row]:
        return ((n, *[row[place] for place in wanted]) for n, row in enumerate(all_rows, 1))

    return Table(name, [*columns[: len(head[0]) if head else 2]], read)


def _carry_out(
    work: Workspace, plan: Plan, options: Options, dry_run: bool, progress: Progress
) -> Summary:
    reached = in_batches.checkpoint_of(plan.fingerprint)
    matching.refuse_taken(work, options, reached.users_done)
    matching.remark_on_handles(work, plan)
    matched = work.scalar("SELECT count(*) FROM matches")
    new_users = work.scalar("SELECT count(*) FROM people") - matched
    mutual_pairs = work.scalar("SELECT count(*) // 2 FROM edges WHERE mutual")
    if reached.users_done or reached.follows_done:
        plan.notes.append("This goes on from where the same import was interrupted.")
    are_follows = options.kind == "follows"
    if are_follows and options.merge and sql.first(select(Follow.id).limit(1)):
        plan.notes.append("Merged follows rank as newer than those that the site already had.")

    examples = review.examples(work, options.kind)
    most_followed = review.most_followed(work) if are_follows else []

    no_rule_applies = are_follows and not matched and not work.scalar(_A_THING_FOLLOWS)
    if no_rule_applies and not dry_run and at_once.disturbs_nobody():
        at_once.write(work, progress)
    elif not (no_rule_applies and dry_run):
        in_batches.load(work, plan.follows, options.kind, reached, progress, dry_run)
    if not dry_run:
        events.number_committed()

    left_out, about_users = summary.counted(work)
    return Summary(
        dry_run=dry_run,
        rows_are=options.kind,
        rows=plan.rows,
        follows=plan.rows - sum(left_out.values()) - reached.follows_done,
        mutual_pairs=mutual_pairs,
        users=new_users,
        merged_users=matched,
        done_earlier=reached.follows_done,
        left_out=left_out,
        about_users=about_users,
        notes=plan.notes,
        examples=examples,
        most_followed=most_followed,
    )
