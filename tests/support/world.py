"""A small site in which every route has something to act on."""

from types import SimpleNamespace

from follows.accounts import credentials, keys, passwords, users
from follows.db import audit
from follows.graph import settling
from follows.store.transaction import transactional
from follows.webhooks import endpoints
from tests.support.clients import PASSWORD, REASON
from tests.support.pictures import picture


def populate(site):
    """User 1 owns what most routes are about. User 7's follows are known only through user 1."""
    owner = site.person("Owner", password_hash=passwords.hashed(PASSWORD))
    follower, stranger, blocked = (site.person(n) for n in ("Follower", "Stranger", "Blocked"))
    moderator, admin = site.person("Mo", role="moderator"), site.person("Ad", role="admin")
    confidant, asker = site.person("Confidant"), site.person("Asker")
    spare, _ = site.run(users.find_or_create, users.NewUser("Spare"))

    moderator.restrict(asker)
    site.connect([(follower, owner), (confidant, owner), (owner, confidant), (asker, owner)])
    confidant.edit(hide_lists=True)
    owner.block(blocked)
    owner.mute(blocked)
    owner.open("PUT", "/users/1/portrait", data=picture(), content_type="image/png")
    stranger.report(owner, comment="A comment")
    previewed, done = (
        moderator.post("/admin/bulk", {"action": "restrict", "user_ids": [spare.id]}).json["id"]
        for _ in range(2)
    )
    moderator.post(f"/admin/bulk/{done}/run", REASON)
    # Never sent to: the worker of a `Site` has no dispatcher.
    site.run(endpoints.add, "http://127.0.0.1/hook")
    return SimpleNamespace(
        people={
            "owner": owner,
            "follower": follower,
            "stranger": stranger,
            "blocked": blocked,
            "moderator": moderator,
            "admin": admin,
        },
        names={
            "previewed": previewed,
            "done": done,
            "thing": site.thing("Bees"),
            "job": site.run(transactional(lambda tx: settling.start(tx, tx.user(2)))).token,
            "link": site.service.post("/users/9/sign-in-link").json["url"].rpartition("/")[2],
            "code": site.run(credentials._store_new_code, owner.id),
            "spare_key": site.run(keys.create_service, audit.COMMAND_LINE, "spare")[0].id,
        },
    )
