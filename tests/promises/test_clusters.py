"""Two separate servers under racing load, while Redis fails over and database nodes fail."""

from functools import partial

import pytest
from redis import ConnectionError as RedisConnectionError

from tests.support.clusters import Galera, RedisCluster, Sentinels
from tests.support.deployment import Deployment, Server
from tests.support.mirror import Mirror
from tests.support.processes import run_follows
from tests.support.race import PROMISED_SECONDS, WRITERS, Race
from tests.support.servers import free_port, wait_until

pytestmark = pytest.mark.slow


def is_primary(node):
    try:
        return node.call("INFO", "replication")["role"] == "master"
    except RedisConnectionError:
        # Sentinel drops a node's clients at the moment it promotes it.
        return False


def uses_all_of_redis(site):
    return all(s.logged("Redis is unavailable") == s.logged("Redis is back") for s in site.servers)


def follows_on(galera, *args, **options):
    env = {"DATABASE_URL": galera.url("follows", 0), "REDIS_URL": ""}
    return run_follows(*args, env=env, **options)


def drop_replication(primary):
    """Its replica stays behind from here on, as after a fault in the network between them."""
    primary.call("ACL", "SETUSER", "default", "-psync", "-sync")
    primary.call("CLIENT", "KILL", "TYPE", "replica")


def test_sentinel_promotes_a_replica_that_is_behind(new_database):
    with Sentinels() as redis:
        servers = [Server(new_database, redis.url) for _ in range(2)]
        primary, replica = redis.nodes
        with Deployment(*servers) as site:
            with Race(servers) as race:
                race.warm_up()
                drop_replication(primary)
                race.change_a_quiet_pair(servers[0])

                primary.kill()
                wait_until(lambda: is_primary(replica), 60, "the fail-over")
                redis.sentinels[0].freeze()

                race.warm_up()
                race.watch_past_the_deadline()

            race.assert_kept(stale_seconds=PROMISED_SECONDS)
            assert site.differences() == []


def test_servers_leave_a_primary_that_sentinel_replaced_while_it_was_well(new_database):
    with Sentinels(count=1) as redis:
        server = Server(new_database, redis.url, "patient")
        old, new = redis.nodes
        with Deployment(server):
            [user] = server.new_users(1)
            server.wait_until_cached(f"/users/{user}/stats")
            # Sentinel could otherwise demote it, and so give the server a fault to act on.
            old.call("ACL", "SETUSER", "default", "-slaveof", "-replicaof")

            redis.sentinels[0].call("SENTINEL", "FAILOVER", "main")

            def caches_on_the_new_primary():
                [user] = server.new_users(1)
                server.read(f"/users/{user}/stats")
                return new.call("KEYS", f"*:user:{user}") and not old.call("KEYS", f"*:user:{user}")

            wait_until(lambda: redis.primary() is new)
            wait_until(caches_on_the_new_primary, 10)


# Galera drops a node that gets no processor time for 3 s.
@pytest.mark.alone
def test_galera_with_a_redis_cluster_keeps_the_promises_while_nodes_fail():
    with Galera() as galera, RedisCluster(replicas=3) as redis:
        galera.nodes[0].create_database("follows")
        follows_on(galera, "db", "upgrade", check=True)
        urls = [galera.url("follows", first) for first in (0, 1)]
        with Deployment(*(Server(url, redis.url, "patient") for url in urls)) as site:
            with Race(site.servers) as race:
                race.warm_up()
                race.go_on(writes=60)
            race.assert_kept()

            with Race(site.servers) as race:
                race.warm_up()
                # Redis alone first: losing a database node makes even a stale cache cold.
                key = f"*:user:{race.unchanged[0][1]}"
                [first] = [n for n, node in enumerate(redis.nodes) if node.call("KEYS", key)]
                second = (first + 1) % len(redis.nodes)
                for index, others in ((first, []), (second, [galera.nodes[0]])):
                    drop_replication(redis.nodes[index])
                    race.change_a_quiet_pair(site.servers[0])

                    for node in (redis.nodes[index], *others):
                        node.kill()

                    wait_until(partial(is_primary, redis.replicas[index]), 60, "the fail-over")
                    wait_until(lambda: uses_all_of_redis(site), 60, "the servers to follow it")
                    race.watch_past_the_deadline()
                    race.warm_up()

            race.assert_kept(stale_seconds=PROMISED_SECONDS, failures=[503])
            # Only the writes that were under way may fail.
            assert len(race.failures) <= WRITERS
            assert site.differences() == []


@pytest.mark.alone
def test_servers_on_different_galera_nodes_read_their_writes_and_leave_a_bad_node():
    with Galera() as galera:
        galera.nodes[0].create_database("follows")
        # Each node has a migration lock of its own, so a server must not migrate by itself.
        refused = follows_on(galera, "serve", "--port", free_port())
        assert refused.returncode == 1
        assert "Run: follows db upgrade" in refused.stderr
        assert not galera.nodes[0].execute("SHOW TABLES FROM follows")
        follows_on(galera, "db", "upgrade", check=True)

        servers = [Server(galera.url("follows", first), "") for first in (0, 1)]
        with Deployment(*servers) as site:
            with Race(servers) as race:
                race.go_on(writes=400)
                wait_until(lambda: galera.conflicts() >= 20, what="writes to collide")
            race.assert_kept()

            with Race(servers) as race:
                with galera.nodes[0].isolated():
                    race.go_on(writes=40)
                    servers[0].wait_until_ready()
                galera.nodes[1].freeze()
                race.go_on(writes=40)
                for server in servers:
                    server.wait_until_ready()
            galera.nodes[1].kill()

            race.assert_kept(failures=[503])
            # Nodes number rows on their own, and a replay must still make sense.
            mirror = Mirror()
            mirror.catch_up(servers[0])
            assert mirror.follows == servers[1].follows_of(range(1, max(race.runners) + 1))
            assert site.differences() == []
