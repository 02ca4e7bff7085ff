"""Work on many users, done in short transactions that any process can carry on from."""

import secrets
from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import insert, select, update

from follows.common import clock
from follows.db.connection import sql
from follows.db.models import Job
from follows.db.parameters import number
from follows.errors import NotFound, Unavailable
from follows.i18n import _
from follows.store.transaction import Transaction, telling_redis_once, transactional

# A job of up to this many rows is small, and the request that starts it also finishes it.
FINISHED_BEFORE_REPLY = 1000
# The worker leaves a small job alone for this long. If it did one of the batches, the reply could
# be sent before that batch had reached Redis.
LEFT_TO_THE_REQUEST_SECONDS = 3


class Kind(NamedTuple):
    name: str
    # Does one batch for the job's subject. Returns how much of the total that was, or None
    # when nothing is left. It works from the rows as they are, so it is safe to repeat.
    step: Callable[[Transaction, int], int | None]


class Progress(NamedTuple):
    token: str
    kind: str
    subject_id: int
    done: int
    total: int
    finished_at: int | None


_PROGRESS = select(*(getattr(Job, name) for name in Progress._fields))
_UNFINISHED = _PROGRESS.where(Job.finished_at.is_(None)).order_by(Job.id).limit(100)
_FOR_THE_WORKER = _UNFINISHED.where(
    (Job.total > number("small")) | (Job.created_at < number("abandoned"))
)


def start(tx: Transaction, kind: Kind, subject_id: int, total: int) -> Progress:
    job = Progress(secrets.token_hex(16), kind.name, subject_id, 0, total, None)
    tx.run(insert(Job), **job._asdict(), created_at=tx.now)
    return job


def finish_if_small(kind: Kind, job: Progress | None) -> Progress | None:
    """Runs a small job to its end. Any other is returned, and left to the worker."""
    if job is None or job.total > FINISHED_BEFORE_REPLY:
        return job
    try:
        with telling_redis_once():
            while advance(kind, job.token):
                pass
    except Unavailable:
        # The action itself is stored, so this must not be answered as a failure.
        return job
    return None


@transactional
def advance(tx: Transaction, kind: Kind, token: str) -> bool:
    """Runs one batch. Returns whether there may be more."""
    this_job = Job.token == token
    job = Progress(*tx.rows(_PROGRESS.where(this_job).with_for_update())[0])
    if job.finished_at is not None:
        return False
    done = kind.step(tx, job.subject_id)
    if done is None:
        tx.run(update(Job).where(this_job).values(done=job.total, finished_at=clock.now()))
    else:
        tx.run(update(Job).where(this_job).values(done=min(job.done + done, job.total)))
    return done is not None


def progress(token: str) -> Progress:
    row = sql.first(_PROGRESS.where(Job.token == token)) if token.isalnum() else None
    if row is None:
        raise NotFound("job-not-found", _("There is no such job."))
    return Progress(*row)


def unfinished() -> list[Progress]:
    return [Progress(*row) for row in sql.rows(_UNFINISHED)]


def for_the_worker() -> list[Progress]:
    abandoned = clock.now() - LEFT_TO_THE_REQUEST_SECONDS
    rows = sql.rows(_FOR_THE_WORKER, small=FINISHED_BEFORE_REPLY, abandoned=abandoned)
    return [Progress(*row) for row in rows]
