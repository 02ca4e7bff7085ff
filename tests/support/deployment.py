"""Separate `follows serve` processes in front of one database and one Redis."""

import http.client
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from follows.accounts import keys
from follows.db import audit
from follows.db.models import db
from follows.factory import create_app
from follows.operations import check
from follows.settings import Settings
from follows.worker import lease
from tests.support.processes import ALTERED_FOLLOWS, FOLLOWS, Served
from tests.support.servers import wait_until

NO_ANSWER = 0
PROBES = ("/healthz", "/readyz")


class Reply(NamedTuple):
    status: int
    body: object


class Server(Served):
    """One worker process, so that a test knows which one it talks to. Calls with a service key."""

    def __init__(self, database_url, redis_url, *alterations):
        altered = (sys.executable, ALTERED_FOLLOWS)
        super().__init__(
            env={"DATABASE_URL": database_url, "REDIS_URL": redis_url},
            workers=1,
            program=(*altered, ",".join(alterations)) if alterations else FOLLOWS,
        )
        self.key = None

    def call(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self.key}"} if path not in PROBES else {}
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", self.port, 30)) as connection:
                connection.request(method, path, body and json.dumps(body), headers)
                reply = connection.getresponse()
                text = reply.read().decode()
        except (OSError, http.client.HTTPException):
            return Reply(NO_ANSWER, None)
        is_json = text and "json" in reply.headers["Content-Type"]
        return Reply(reply.status, json.loads(text) if is_json else text)

    def read(self, path):
        reply = self.call("GET", path)
        assert reply.status == 200, reply
        return reply.body

    def new_users(self, count):
        replies = [self.call("POST", "/users", {"name": f"Runner {n}"}) for n in range(count)]
        assert {reply.status for reply in replies} == {201}, replies
        return [reply.body["id"] for reply in replies]

    def follow(self, follower_id, followee_id):
        return self.call(
            "POST", f"/users/{follower_id}/follow", {"followee_id": followee_id}
        ).status

    def unfollow(self, follower_id, followee_id):
        return self.call("DELETE", f"/users/{follower_id}/follow/{followee_id}").status

    def followers(self, user_id):
        return [item["id"] for item in self.read(f"/users/{user_id}/followers")["items"]]

    def follows_of(self, user_ids):
        """As pairs, leaving out the users who are not there."""
        lists = {i: self.call("GET", f"/users/{i}/following/ids") for i in user_ids}
        there = {i: reply.body["ids"] for i, reply in lists.items() if reply.status != 404}
        return {(i, followee_id) for i, ids in there.items() for followee_id in ids}

    def cache_hits(self):
        found = re.search(r"^follows_cache_hits_total (\S+)", self.read("/metrics"), re.MULTILINE)
        return float(found[1]) if found else 0

    def wait_until_cached(self, path):
        def hits():
            before = self.cache_hits()
            self.read(path)
            return self.cache_hits() > before

        wait_until(hits, what=f"Redis to answer {path}")

    def wait_until_ready(self):
        wait_until(lambda: self.call("GET", "/readyz").status == 200, 60, "the server to recover")

    def logged(self, words):
        return self.output.count(words)


class Deployment:
    """Starts the servers on entry. `run` calls product code with the first one's settings."""

    def __init__(self, *servers):
        self.servers = list(servers)

    def __enter__(self):
        env = self.servers[0].env
        self.app = create_app(Settings.from_environment(env))
        with ExitStack() as self._running:
            self._running.callback(self._disconnect)
            self.key = self.run(keys.create_service, audit.COMMAND_LINE, "tests")[1]
            with ThreadPoolExecutor() as starting:
                list(starting.map(self.add, self.servers))
            self._running = self._running.pop_all()
        return self

    def __exit__(self, *_):
        self._running.close()

    def add(self, server):
        server.key = self.key
        self._running.enter_context(server)
        self._running.callback(server.kill)
        return server

    def run(self, function, *args):
        with self.app.app_context():
            return function(*args)

    def lease_holder(self):
        """The server whose worker holds the lease, if that is one that runs."""
        held = self.run(lease.current)
        if not held.live:
            return None
        stat = Path("/proc", held.holder.split(":")[1], "stat")
        group = int(stat.read_text().rpartition(")")[2].split()[2]) if stat.exists() else None
        return next((s for s in self.servers if s.process.pid == group), None)

    def differences(self):
        """What `follows check` would report."""
        self._disconnect()
        with self.app.app_context():
            if cache := self.app.extensions["follows.cache"]:
                cache.client.find_servers()
            stored = [d for ids in check.user_id_batches() for d in check.stored_differences(ids)]
            return stored + check.cache_differences()

    def _disconnect(self):
        self.run(lambda: db.engine.dispose())
        if cache := self.app.extensions["follows.cache"]:
            cache.client.close()
