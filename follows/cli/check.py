import click

from follows.cache import markers
from follows.cache.helper import current_cache
from follows.cli.context import opened_site
from follows.common.english import plural
from follows.errors import Unavailable
from follows.operations import check


@click.command("check")
@click.option("--repair", is_flag=True, help="Recount what differs, and drop it from Redis.")
def check_command(repair: bool) -> None:
    """Compare counters, mutual states and Redis with the rows.

    Exits with 1 if they differ and were not repaired. Safe on a live site.
    """
    with opened_site():
        found = _check_database(repair) + _check_redis(repair)
    if not found:
        click.echo("No differences.")
        return
    differences = plural(found, "difference")
    if repair:
        click.echo(f"Repaired {differences}.")
        return
    click.echo(f"Found {differences}. To put that right, run: follows check --repair")
    raise SystemExit(1)


def _check_database(repair: bool) -> int:
    checked = found = 0
    for user_ids in check.user_id_batches():
        differences = check.stored_differences(user_ids)
        for user_id in _report(differences):
            if repair:
                check.repair(user_id)
        checked += len(user_ids)
        found += len(differences)
    click.echo(f"Checked the counters and mutual states of {plural(checked, 'user')}.")
    return found


def _check_redis(repair: bool) -> int:
    cache = current_cache()
    if cache is None:
        click.echo("Redis is not in use, so it was not checked.")
        return 0
    try:
        differences = check.cache_differences()
    except Unavailable as error:
        if error.code != "redis-unavailable":
            raise
        differences = []
    wrong_ids = _report(differences)
    if repair:
        cache.forget(wrong_ids)
    # The client rests after any fault, so this also tells of one in the calls above.
    if markers.read(cache.client, 0) is None:
        if repair and wrong_ids:
            raise Unavailable("redis-unavailable", "Redis stopped answering. Run this again.")
        click.echo("Redis does not answer, so it could not be checked.")
    else:
        click.echo("Checked Redis.")
    return len(differences)


def _report(differences: list[check.Difference]) -> list[int]:
    """Returns the users concerned."""
    for user_id, description in differences:
        click.echo(f"User {user_id}: {description}.")
    return sorted({difference.user_id for difference in differences})
