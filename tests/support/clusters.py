"""Real clusters on loopback: Redis Cluster, Redis with Sentinel, and MariaDB Galera."""

from contextlib import ExitStack, contextmanager
from pathlib import Path

import pymysql

from tests.support import programs
from tests.support.servers import AS_ROOT, MariaDB, Redis, free_port, wait_until

PASSWORD = "redis-secret"
SENTINEL_PASSWORD = "sentinel-secret"
GALERA_LIBRARY = Path("/usr/lib/galera/libgalera_smm.so")

_QUICK_REPLICATION = ("--repl-diskless-sync-delay", "0")


class _Group:
    def __enter__(self):
        with ExitStack() as self._running:
            self.set_up()
            self._running = self._running.pop_all()
        return self

    def __exit__(self, *_):
        self._running.close()

    def _start(self, server):
        return self._running.enter_context(server)


def _hosts(servers):
    return ",".join(f"127.0.0.1:{server.port}" for server in servers)


def _wait_until_in_step(replica):
    def linked():
        return replica.call("INFO", "replication").get("master_link_status") == "up"

    wait_until(linked, what="the replica")


class RedisCluster(_Group):
    """`nodes` are the first primaries. The first `replicas` of them have a replica each."""

    def __init__(self, primaries=3, replicas=1, tls=None):
        self._sizes, self._tls = (primaries, replicas), tls

    def set_up(self):
        self.nodes, self.replicas = ([self._node() for _ in range(n)] for n in self._sizes)
        everyone = self.nodes + self.replicas
        self.url = f"redis{'s' * bool(self._tls)}+cluster://:{PASSWORD}@{_hosts(self.nodes)}"
        edges = [16384 * n // len(self.nodes) for n in range(len(self.nodes) + 1)]
        for n, node in enumerate(self.nodes):
            node.call("CLUSTER", "ADDSLOTS", *range(edges[n], edges[n + 1]))
            node.call("CLUSTER", "SET-CONFIG-EPOCH", n + 1)
        for n, node in enumerate(everyone):
            for other in everyone[:n]:
                node.call("CLUSTER", "MEET", "127.0.0.1", other.port, other.bus_port)
        self._wait_until_all_say(b"cluster_state:ok", "INFO")
        for replica, primary in zip(self.replicas, self.nodes, strict=False):
            primary_id = primary.call("CLUSTER", "MYID")
            self._wait_until_all_say(primary_id, "NODES")
            replica.call("CLUSTER", "REPLICATE", primary_id)
            _wait_until_in_step(replica)
            # A primary votes only for a node that it knows to be a replica.
            self._wait_until_all_say(b"slave " + primary_id, "NODES")

    def _node(self):
        bus_port = free_port()
        options = ["--cluster-enabled", "yes", "--cluster-node-timeout", "1500"]
        options += ["--cluster-port", str(bus_port), "--cluster-replica-validity-factor", "0"]
        node = Redis(*options, *_QUICK_REPLICATION, password=PASSWORD, tls=self._tls)
        node.bus_port = bus_port
        return self._start(node)

    def _wait_until_all_say(self, words, subject):
        everyone = self.nodes + self.replicas
        wait_until(lambda: all(words in node.call("CLUSTER", subject) for node in everyone))


class _Sentinel(Redis):
    def __init__(self, primary, quorum):
        super().__init__(password=SENTINEL_PASSWORD, tls=primary.tls)
        self._lines = [
            f"monitor main 127.0.0.1 {primary.port} {quorum}",
            f"auth-pass main {PASSWORD}",
            "down-after-milliseconds main 1500",
            "failover-timeout main 3000",
        ]

    def prepare(self):
        text = "".join(f"sentinel {line}\n" for line in self._lines)
        (self.directory / "sentinel.conf").write_text(f"{text}requirepass {self.password}\n")

    def command(self):
        program = programs.require("redis-server")
        return [program, "sentinel.conf", "--sentinel", *self.listening_options()]


class Sentinels(_Group):
    """A primary named main, its replica, and `count` sentinels."""

    def __init__(self, count=3, tls=None):
        self._count, self._tls = count, tls

    def set_up(self):
        first = self._start(Redis(*_QUICK_REPLICATION, password=PASSWORD, tls=self._tls))
        following = ("--replicaof", "127.0.0.1", str(first.port), *_QUICK_REPLICATION)
        self.nodes = [first, self._start(Redis(*following, password=PASSWORD, tls=self._tls))]
        _wait_until_in_step(self.nodes[1])
        quorum = self._count // 2 + 1
        self.sentinels = [self._start(_Sentinel(first, quorum)) for _ in range(self._count)]
        self.url = (
            f"redis{'s' * bool(self._tls)}+sentinel://:{PASSWORD}@{_hosts(self.sentinels)}"
            f"/main?sentinel_password={SENTINEL_PASSWORD}"
        )
        wait_until(lambda: all(map(self._knows_everyone, self.sentinels)), what="the sentinels")

    def primary(self):
        _, port = self.sentinels[-1].call("SENTINEL", "get-master-addr-by-name", "main")
        return next(node for node in self.nodes if node.port == int(port))

    def _knows_everyone(self, sentinel):
        state = sentinel.call("INFO", "sentinel")["master0"]
        return (state["slaves"], state["sentinels"]) == (1, self._count)


class _GaleraNode(MariaDB):
    # Started by root, the rsync that lets a node join would give up its rights to the data.
    run_as = "nobody" if AS_ROOT else None

    def __init__(self):
        super().__init__()
        self.group_port, self._transfer_port = free_port(), free_port()

    def prepare(self):
        """Its data is copied in later."""

    def start(self):
        """`join` starts it."""

    def join(self, peers, *options):
        provider = {
            "gmcast.listen_addr": f"tcp://127.0.0.1:{self.group_port}",
            "ist.recv_addr": f"127.0.0.1:{self._transfer_port}",
            "ist.recv_bind": f"127.0.0.1:{self._transfer_port}",
            "gcache.size": "8M",
            "evs.suspect_timeout": "PT3S",
            "pc.recovery": "false",
        }
        self.options = [
            "--wsrep-on=ON",
            f"--wsrep-provider={GALERA_LIBRARY}",
            "--wsrep-provider-options=" + ";".join(f"{k}={v}" for k, v in provider.items()),
            "--wsrep-cluster-address=gcomm://"
            + ",".join(f"127.0.0.1:{p.group_port}" for p in peers),
            "--wsrep-node-address=127.0.0.1",
            f"--wsrep-sst-receive-address=127.0.0.1:{free_port()}",
            "--binlog-format=ROW",
            "--innodb-autoinc-lock-mode=2",
            # A node that waits for a busy disk holds up all the others.
            "--innodb-flush-log-at-trx-commit=0",
            "--debug-no-sync",
            *options,
        ]
        super().start()

    def ping(self):
        if self.execute("SHOW STATUS LIKE 'wsrep_local_state_comment'")[0][1] != "Synced":
            raise pymysql.OperationalError

    def discard(self):
        self.kill()

    @contextmanager
    def isolated(self):
        """Cut off from the other nodes, but not from its clients."""
        self.execute("SET GLOBAL wsrep_provider_options = 'gmcast.isolate=1'")
        yield
        self.execute("SET GLOBAL wsrep_provider_options = 'gmcast.isolate=0'")
        self.wait_until_started()


class Galera(_Group):
    def set_up(self):
        if not GALERA_LIBRARY.exists():
            programs.missing("galera-4 is not installed")
        self.nodes = first, *others = [self._start(_GaleraNode()) for _ in range(3)]
        MariaDB.prepare(first)
        first.join([], "--wsrep-new-cluster")
        first.stop()
        # With the same data, they need no full transfer, which is slow.
        for node in others:
            node.run("cp", "-a", first.directory / "data", "data")
        first.join([], "--wsrep-new-cluster")
        for node in others:
            node.join([first])

    def conflicts(self):
        """How many transactions have lost to one on another node."""
        lost = "SHOW STATUS WHERE variable_name RLIKE 'wsrep_local_(bf_aborts|cert_failures)'"
        return sum(int(count) for node in self.nodes for _, count in node.execute(lost))

    def url(self, name, first=0):
        """Names every node, starting with the given one."""
        return f"mysql://root@{_hosts(self.nodes[first:] + self.nodes[:first])}/{name}"
