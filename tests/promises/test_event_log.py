import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from follows.db import events
from follows.db.connection import current_database, write
from follows.store import event_log
from tests.support.deployment import Deployment, Server
from tests.support.mirror import Mirror

pytestmark = pytest.mark.slow

ROUNDS = 120


@pytest.mark.parametrize("engine", ["mariadb", "postgresql"])
def test_a_reader_misses_nothing_when_transactions_commit_out_of_order(site):
    if site.run(current_database).dialect == "sqlite":
        pytest.skip("SQLite has one writer at a time")
    inserted, may_commit = threading.Event(), threading.Event()

    def append(connection, user_id):
        connection.run(events.APPEND, type="user.updated", user_id=user_id, created_at=0)

    def append_and_linger(connection):
        append(connection, 2)
        inserted.set()
        may_commit.wait(30)

    site.run(write, lambda connection: append(connection, 1))
    with ThreadPoolExecutor() as thread:
        lingering = thread.submit(site.run, write, append_and_linger)
        assert inserted.wait(30)
        site.run(write, lambda connection: append(connection, 3))
        early, position = site.run(event_log.after, 0, 100)
        may_commit.set()
        lingering.result()
    late, _ = site.run(event_log.after, position, 100)

    assert [(event.position, event.user_id) for event in early + late] == [(1, 1), (2, 3), (3, 2)]


def _act(server, chance, users):
    one, other = chance.sample(users, 2)
    suspension = (f"/admin/users/{one}/suspension", {"reason": "A test"})
    calls, weights = zip(
        (("POST", f"/users/{one}/follow", {"followee_id": other}), 12),
        (("DELETE", f"/users/{one}/follow/{other}"), 3),
        (("DELETE", f"/users/{one}/followers/{other}"), 1),
        (("POST", f"/users/{one}/blocks", {"user_id": other}), 1),
        (("DELETE", f"/users/{one}/blocks/{other}"), 3),
        (("POST", *suspension), 1),
        (("DELETE", *suspension), 4),
        strict=True,
    )
    [call] = chance.choices(calls, weights)
    assert 200 <= server.call(*call).status < 500, call


def _keep_acting(servers, users, seed):
    chance = random.Random(seed)
    for round_number in range(ROUNDS):
        server = chance.choice(servers)
        _act(server, chance, users)
        if round_number == ROUNDS // 2:
            # Each thread deletes a user of its own, whom the others are still busy with.
            assert server.call("DELETE", f"/users/{users[seed]}").status == 204


@pytest.mark.every_database
def test_a_client_that_only_replays_events_holds_the_servers_graph(new_database, redis_url):
    servers = [Server(new_database, redis_url) for _ in range(2)]
    with Deployment(*servers) as site, ThreadPoolExecutor() as threads:
        users, mirror = servers[0].new_users(9), Mirror()
        for follower_id in users:
            batch = {"follow": [other for other in users if other != follower_id]}
            servers[0].call("POST", f"/users/{follower_id}/follow/batch", batch)

        acting = [threads.submit(_keep_acting, servers, users, seed) for seed in range(3)]
        while not all(task.done() for task in acting):
            for server in servers:
                mirror.catch_up(server)
        for task in acting:
            task.result()
        mirror.catch_up(servers[0])

        assert mirror.follows == servers[1].follows_of(users)
        assert mirror.reasons >= {"unfollow", "block", "suspension", "restoration", "deletion"}
        assert site.differences() == []
