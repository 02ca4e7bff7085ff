"""A snapshot of the database is put back, and nobody runs `follows restore`."""

import pytest

from follows.db import events, going_back
from follows.webhooks import endpoints
from tests.promises.conftest import new_database, redis_url  # noqa: F401
from tests.promises.test_copies import copy  # noqa: F401
from tests.support.receiver import Receiver
from tests.support.running import Running
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def database(new_database):  # noqa: F811
    return new_database


@pytest.fixture
def snapshot(copy):  # noqa: F811
    return copy


def head(site):
    return site.read("/events/head")["position"]


def is_gone(site, position):
    return site.call("GET", f"/events?after={position}").status_code == 410


def test_a_server_that_is_running_notices(database, snapshot, tmp_path):
    with Receiver() as receiver, Running(tmp_path, database) as site:
        _, receiver.secret = site.run(endpoints.add, receiver.url)
        earlier = snapshot(database)
        site.new_users(2)
        position = head(site)
        receiver.wait_for_events(2)
        with site.worker_at_rest():
            site.run(type(site.worker).keep_up, site.worker)
            snapshot(earlier, database)
            site.new_users(3)
            assert head(site) > position

        wait_until(lambda: is_gone(site, position), 10)
        wait_until(lambda: receiver.accepted[-1].message["type"] == "reset")


@pytest.mark.every_database
def test_a_server_that_starts_notices_by_redis(database, snapshot, redis_url, tmp_path):  # noqa: F811
    with Running(tmp_path, database, redis_url) as site:
        earlier = snapshot(database)
        site.new_users(2)
        position = head(site)
        wait_until(lambda: site.marker().position == position)

    with Running(tmp_path, earlier, redis_url) as site:
        site.new_users(3)

        assert is_gone(site, position)


def test_a_file_that_is_put_back_while_no_server_runs_is_noticed(database, snapshot, tmp_path):
    with Running(tmp_path, database) as site:
        earlier = snapshot(database)
        site.new_users(2)
        position = head(site)
        wait_until(lambda: site.run(going_back.note_path).exists())
        wait_until(lambda: f" {position} " in site.run(going_back.note_path).read_text())
    snapshot(earlier, database)

    with Running(tmp_path, database) as site:
        site.new_users(3)

        wait_until(lambda: is_gone(site, position), 10)


def test_one_reader_that_is_ahead_warns_the_others(database, snapshot, tmp_path, caplog):
    with Running(tmp_path, database) as site:
        earlier = snapshot(database)
        site.new_users(3)
        position = head(site)

    with Running(tmp_path, earlier) as site:
        assert is_gone(site, position)
        site.new_users(5)

        assert is_gone(site, position - 1)
        assert caplog.text.count("The database has gone back") == 1


def test_a_restart_or_a_number_that_no_log_reaches_is_no_reset(database, redis_url, tmp_path):  # noqa: F811
    for _ in range(2):
        with Running(tmp_path, database, redis_url) as site:
            site.new_users(2)
            site.wait_for_passes()

            assert is_gone(site, 2**62)
            assert site.run(events.bounds).oldest == 0
