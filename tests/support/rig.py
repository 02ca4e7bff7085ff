"""An app with a Redis client of its own, whose protocol steps a test can take one by one."""

from contextlib import contextmanager
from unittest import mock

from sqlalchemy import update

from follows.accounts.callers import Actor
from follows.cache import client, inspection, markers, namespace, nodes
from follows.cache.helper import LIST_CAPACITY, Cache, FillPermit
from follows.db import models
from follows.db.connection import write
from follows.db.records import Window
from follows.graph import following
from follows.store import list_queries, reads
from tests.support.site import Site


def be_patient(monkeypatch):
    """So that a busy machine is not taken for a fault of Redis."""
    monkeypatch.setattr(nodes, "TIMEOUT_SECONDS", 10)
    monkeypatch.setattr(client, "READING_SECONDS", 100)


@contextmanager
def rigged(app, url):
    """`app` must have no Redis. Users 1 to 4 exist, and the worker has made a pass."""
    cache = Cache(client.Client(url))
    with app.app_context():
        namespace.join(cache.client)
        write(
            lambda connection: connection.run(
                update(models.SiteState).values(cache_namespace="test")
            )
        )
    cache.client.namespace = "test"
    try:
        with mock.patch.dict(app.extensions, {"follows.cache": cache}):
            yield Rig(Site(app), cache)
    finally:
        cache.client.close()


class Rig:
    def __init__(self, site, cache):
        self.site, self.cache, self.client = site, cache, cache.client
        self.run, self.keep_up = site.run, site.keep_up
        site.crowd(4)
        site.keep_up()

    def follow(self, follower_id, followee_id):
        self.run(following.follow, Actor(follower_id, limited=False), followee_id)

    def unfollow(self, follower_id, followee_id):
        self.run(following.unfollow, Actor(follower_id, limited=False), followee_id)

    @contextmanager
    def holding_back_writes(self):
        """Yields what would have gone to Redis, for `cache.write` to deliver late, or never."""
        held = []
        with mock.patch.object(self.cache, "write", held.append):
            yield held

    def followers(self, user_id):
        """As a request reads them, newest first."""
        _, page = self.run(reads.page, user_id, "followers", Window())
        assert page.count == len(page.entries)
        return [entry.card.id for entry in page.entries]

    def warm(self, user_id):
        self.keep_up()
        followers = self.followers(user_id)
        assert self.cached_followers(user_id) == followers

    def cached_followers(self, user_id):
        """What a reader would believe, or None."""
        for cached in inspection.believed(self.cache, [user_id]):
            for side, _, members in cached.lists:
                if side == "followers":
                    return [member.user_id for member in members]
        return None

    def begin_fill(self, user_id):
        """Misses, and reads SQL. Returns the function that stores what was read."""
        permit = self.run(self.cache.page, user_id, "followers", Window())
        assert isinstance(permit, FillPermit)
        owner = self.run(reads.stored_profile, user_id)
        members = self.run(list_queries.newest_members, owner, "followers", LIST_CAPACITY)
        return lambda: self.run(self.cache.fill_list, permit, owner, "followers", members)

    def marker(self):
        return markers.read(self.client, 0)
