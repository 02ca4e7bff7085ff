"""A receiver ends with exactly the server's graph, whatever befalls it and the sender."""

import random
from itertools import groupby

import pytest

from tests.support.clients import REASON
from tests.support.deployment import Deployment, Server
from tests.support.mirror import Mirror
from tests.support.receiver import hang, hang_up, status
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow


def stir(server, users, chance):
    for _ in range(60):
        a, b = chance.sample(users, 2)
        method, path, body = chance.choice(
            [("POST", f"/users/{a}/follow", {"followee_id": b, "notify": a < b})] * 12
            + [("DELETE", f"/users/{a}/follow/{b}", None)] * 3
            + [("DELETE", f"/admin/users/{a}/suspension", REASON)] * 2
            + [
                ("POST", f"/admin/users/{a}/suspension", REASON),
                ("POST", f"/users/{a}/blocks", {"user_id": b}),
            ]
        )
        assert 200 <= server.call(method, path, body).status < 500


def caught_up(receiver, server):
    head = server.read("/events/head")["position"]
    wait_until(lambda: receiver.events[-1:] and receiver.events[-1]["position"] >= head, 60)


@pytest.mark.every_database
def test_while_it_fails_hangs_and_restarts_and_the_sender_is_killed(new_database, receiver):
    chance, servers = random.Random(1), [Server(new_database, "") for _ in range(2)]
    with Deployment(*servers) as site:
        receiver.secret = servers[0].run("webhook", "add", receiver.url)
        receiver.script = [status(500), status(204), hang_up]
        users = servers[0].new_users(15)
        stir(servers[0], users, chance)
        receiver.wait_for_tries(2)
        stir(servers[1], users, chance)
        caught_up(receiver, servers[1])

        receiver.stop()
        stir(servers[0], users, chance)
        wait_until(lambda: "Connection refused" in servers[0].read("/metrics"))
        receiver.script, tries = [hang], len(receiver.tries)
        receiver.start()
        cut_short = receiver.wait_for_tries(tries + 1)[tries]
        victim = wait_until(site.lease_holder)
        [survivor] = set(servers) - {victim}
        victim.kill()
        stir(survivor, users, chance)
        caught_up(receiver, survivor)

        mirror = Mirror()
        for event in receiver.events:
            mirror.apply(event)
        assert len(mirror.follows) > 10
        assert mirror.follows == survivor.follows_of(users)
        again = receiver.tries[tries + 1]
        assert (again.id, again.body) == (cut_short.id, cut_short.body)
        in_turn = [key for key, _ in groupby((one.id, one.body) for one in receiver.tries)]
        assert len(in_turn) == len({one.id for one in receiver.tries})


def test_a_restore_under_a_running_server_is_a_reset(new_database, receiver, tmp_path):
    if not new_database.startswith("sqlite"):
        pytest.skip("Backup files are for SQLite")
    server = Server(new_database, "")
    with Deployment(server):
        receiver.secret = server.run("webhook", "add", receiver.url)
        server.run("backup", tmp_path / "backup.db")
        server.new_users(2)
        receiver.wait_for_events(2)

        server.run("restore", tmp_path / "backup.db")
        wait_until(lambda: receiver.accepted[-1].message["type"] == "reset")
        position = receiver.accepted[-1].message["data"]["position"]
        [newcomer] = server.new_users(1)

        last = receiver.wait_for_events(3)[-1]
        assert (last["position"], last["user_id"]) == (position + 1, newcomer)
