"""Which follows a source has and the site lacks, and the other way round. Times do not count."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from more_itertools import chunked
from msgspec import Struct

from follows.transfer import exporting, planning, summary, workspace
from follows.transfer.options import DEFAULTS, Options
from follows.transfer.progress import Progress, silent
from follows.transfer.sources import opening

# A user whom the source does not know is named as the source would name them, or else by id.
_DIFFERENCES = """
    CREATE TABLE names AS SELECT person, key, user_id FROM people LEFT JOIN matches USING (person);
    CREATE TABLE site_names AS
    SELECT id, coalesce(key, {own_key}, 'id:' || id) AS key
    FROM site_users LEFT JOIN (SELECT user_id, min(key) AS key FROM names GROUP BY user_id)
      ON user_id = id WHERE NOT held;
    CREATE TABLE sourced AS
    SELECT follower, followee, edges.rowid AS place, user_id AS follower_id
    FROM edges JOIN names ON person = follower;
    CREATE OR REPLACE TABLE sourced AS
    SELECT sourced.*, user_id AS followee_id FROM sourced JOIN names ON person = followee;
    CREATE TABLE lacking AS FROM sourced ANTI JOIN site_follows USING (follower_id, followee_id);
    CREATE TABLE extra AS FROM site_follows ANTI JOIN sourced USING (follower_id, followee_id);
    CREATE TABLE differences AS
    SELECT 'source' AS only_in, one.key AS follower, other.key AS followee, place FROM lacking
    JOIN names AS one ON one.person = follower JOIN names AS other ON other.person = followee;
    INSERT INTO differences
    SELECT 'site', coalesce(one.key, 'id:' || follower_id),
           coalesce(other.key, 'id:' || followee_id), place FROM extra
    LEFT JOIN site_names AS one ON one.id = follower_id
    LEFT JOIN site_names AS other ON other.id = followee_id;
"""
_OWN_KEYS = {"id": "id::TEXT", "handle": "handle", "external": "external_id"}
_IN_ORDER = "SELECT only_in, follower, followee FROM differences ORDER BY only_in DESC, place"


class Difference(Struct):
    only_in: Literal["source", "site"]
    follower: str
    followee: str


class Totals(Struct):
    in_both: int
    only_in_source: int
    only_on_site: int
    unreadable: int
    notes: list[str]


Comparison = tuple[Totals, Iterator[Difference]]


@contextmanager
def compared(
    where: str | Path, options: Options = DEFAULTS, progress: Progress = silent
) -> Iterator[Comparison]:
    with workspace.opened() as work:
        with opening.opened(str(where), options, work, progress) as source:
            plan = planning.prepare(work, source, options, progress)
        numbers = dict.fromkeys(("place", "follower_id", "followee_id", "time"), "BIGINT")
        with work.filling("site_follows", **numbers) as spool:
            count = 0
            for batch in chunked(exporting.every_row(options.kind), workspace.BATCH):
                spool(batch)
                count += len(batch)
                progress("Reading the site", count, None)
        own_key = _OWN_KEYS["external" if options.renumber else plan.keys or "external"]
        work.run(_DIFFERENCES.format(own_key=own_key))
        lacking, extra = (work.scalar(f"SELECT count(*) FROM {t}") for t in ("lacking", "extra"))
        unreadable = summary.counted(work)[0]["unreadable"]
        totals = Totals(count - extra, lacking, extra, unreadable, plan.notes)
        yield totals, (Difference(*row) for batch in work.batches(_IN_ORDER) for row in batch)
