"""An app under test. Its worker runs only when asked, so that tests do not depend on timing."""

import time

from follows.accounts import keys, sign_in, users
from follows.accounts.callers import Actor
from follows.db import audit, going_back
from follows.factory import CHORES, JOB_KINDS
from follows.graph import following
from follows.operations import check
from follows.store.transaction import transactional
from follows.web.auth import cookies
from follows.worker.background import Worker
from tests.support import databases
from tests.support.clients import Browser, Client, Person, id_of


class ManualWorker(Worker):
    def start(self):
        pass


class Site:
    """`cache` is "absent", "down", "warm" (reads hit) or "cold" (emptied before each request)."""

    def __init__(self, app, cache="absent", redis=None, *, keep_data=False):
        self.app, self.cache, self.redis = app, cache, redis
        self.worker = ManualWorker(app, app.extensions["follows.cache"], JOB_KINDS, CHORES)
        app.extensions["follows.worker"] = self.worker
        app.extensions.pop("follows.keys", None)
        app.extensions.pop("follows.signals", None)
        app.extensions.pop("follows.has_webhook", None)
        self._kept_up_at = 0
        self._service = None
        self.visitor = Client(self)
        if redis:
            redis.call("FLUSHALL")
        if not keep_data:
            self.run(databases.empty)
            if note := self.run(going_back.note_path):
                note.unlink(missing_ok=True)

    def run(self, function, *args, **kwargs):
        """Calls product code directly."""
        with self.app.app_context():
            return function(*args, **kwargs)

    @property
    def service(self):
        if self._service is None:
            _, key = self.run(keys.create_service, audit.COMMAND_LINE, "tests")
            self._service = Client(self, key)
        return self._service

    def person(self, name, **fields):
        """A user with a personal key. `fields` are those of `NewUser`."""
        user, _ = self.run(users.find_or_create, users.NewUser(name, **fields))
        _, key = self.run(keys.create_personal, user.id, "tests")
        return Person(self, key, user)

    def thing(self, name, kind="topic", **fields):
        """Its id."""
        return self.run(users.find_or_create, users.NewUser(name, kind=kind, **fields))[0].id

    def crowd(self, size, name="Fan"):
        """Ids of new users who have no key."""
        made = [users.NewUser(f"{name} {n}") for n in range(size)]
        return self.run(transactional(lambda tx: [users.add(tx, new).id for new in made]))

    def connect(self, pairs):
        """Makes many follows quickly, in one transaction, by the usual rules but for the limits."""
        pairs = [(Actor(id_of(a), limited=False), id_of(b)) for a, b in pairs]
        self.run(transactional(lambda tx: [following.create(tx, *pair) for pair in pairs]))

    def fans(self, user, size):
        """Ids of new followers, oldest first."""
        ids = self.crowd(size)
        self.connect((fan, user) for fan in ids)
        return ids

    def session_cookie(self, user_id):
        """The name and the value."""
        with self.app.test_request_context():
            return cookies.full_name("session"), sign_in.without_proof(user_id).session

    def browser(self):
        """A visitor's."""
        return Browser(self)

    def before_request(self):
        if self.cache == "cold":
            self.redis.call("FLUSHALL")
        if self.cache == "cold" or (
            self.cache == "warm" and time.monotonic() > self._kept_up_at + 0.5
        ):
            self.keep_up()

    def keep_up(self):
        """Numbers events and repairs Redis."""
        self._kept_up_at = time.monotonic()
        self.run(self.worker.keep_up)

    def catch_up(self):
        """Also finishes every job, and does every chore."""
        self.keep_up()
        while self.run(self.worker.work):
            self.keep_up()
        self.keep_up()
        for chore in CHORES:
            while self.run(chore.run):
                pass

    def differences(self):
        """What `follows check` would report."""
        self.keep_up()
        with self.app.app_context():
            stored = [d for ids in check.user_id_batches() for d in check.stored_differences(ids)]
            return stored + ([] if self.cache == "down" else check.cache_differences())
