"""An app in this process with its real worker, which starts far sooner than a server does."""

import threading
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial

from follows.accounts import keys
from follows.cache import markers
from follows.db import audit
from follows.db.models import db
from follows.factory import create_app
from follows.settings import Settings
from tests.support.servers import wait_until

HANGS_SECONDS = 30


def in_background(function, *args):
    """A thread that never ends fails its test, and does not keep the test run from ending."""
    outcome = Future()

    def run():
        try:
            outcome.set_result(function(*args))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


def _holding(lock, function):
    with lock:
        return function()


class Running:
    """Calls with a service key."""

    def __init__(self, folder, database_url, redis_url=""):
        self.settings = Settings(folder, database_url, redis_url)

    def __enter__(self):
        self.app = create_app(self.settings)
        self.worker = self.app.extensions["follows.worker"]
        self.cache = self.app.extensions["follows.cache"]
        self.key = self.run(keys.create_service, audit.COMMAND_LINE, "tests")[1]
        self._busy = {"keep_up": threading.Lock(), "work": threading.Lock()}
        for name, lock in self._busy.items():
            setattr(self.worker, name, partial(_holding, lock, getattr(self.worker, name)))
        self.worker.start()
        return self

    def __exit__(self, *_):
        in_background(self.worker.stop).result(HANGS_SECONDS)
        self.run(lambda: db.engine.dispose())
        if self.cache:
            self.cache.client.close()

    @contextmanager
    def worker_at_rest(self):
        with self._busy["keep_up"], self._busy["work"]:
            yield

    def run(self, function, *args):
        with self.app.app_context():
            return function(*args)

    def call(self, method, path, body=None):
        def send():
            headers = {"Authorization": f"Bearer {self.key}"}
            client = self.app.test_client()
            return client.open(path, method=method, json=body, headers=headers, buffered=True)

        return in_background(send).result(HANGS_SECONDS)

    def read(self, path):
        reply = self.call("GET", path)
        assert reply.status_code == 200, reply.text
        return reply.json

    def add_user(self):
        return self.call("POST", "/users", {"name": "Someone"})

    def new_users(self, count):
        replies = [self.add_user() for _ in range(count)]
        assert {reply.status_code for reply in replies} == {201}
        return [reply.json["id"] for reply in replies]

    def follow(self, follower_id, followee_id):
        body = {"followee_id": followee_id}
        return self.call("POST", f"/users/{follower_id}/follow", body).status_code

    def followers(self, user_id):
        return [item["id"] for item in self.read(f"/users/{user_id}/followers")["items"]]

    def is_ready(self):
        reply = self.call("GET", "/readyz")
        return reply.status_code == 200 and reply.json["worker_running"]

    def marker(self):
        return markers.read(self.cache.client, 0)

    def wait_for_passes(self, count=2):
        """Of the worker's repair of Redis."""

        def last_pass():
            # There is no marker for a moment when a new database server gets a new namespace.
            return wait_until(self.marker, what="a marker").last_pass

        for _ in range(count):
            last = last_pass()
            wait_until(lambda last=last: last_pass() != last, what="the worker")
