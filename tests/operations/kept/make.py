"""Writes this release's kept database: `python -m tests.operations.kept.make`.

Run it once for each release, and never change the files of an earlier one. VERSION.sql is a small
made-up site with a row in every table, and VERSION.json holds the secrets that open it.
"""

import io
import json
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from PIL import Image
from sqlalchemy import insert

from follows.accounts import keys, links, operator, pictures, sign_in, users
from follows.accounts.callers import Actor, Caller
from follows.common import clock
from follows.db import audit
from follows.db.connection import write
from follows.db.models import UnfinishedImport
from follows.factory import create_app
from follows.graph import deletion, editing, following, one_sided, suggestions
from follows.graph.relations import BLOCK, MUTE
from follows.moderation import bulk, reports, sanctions
from follows.moderation.signals import board
from follows.provisioning import upserts
from follows.provisioning.wanted import Wanted
from follows.settings import Settings
from follows.webhooks import endpoints
from follows.worker import lease

PASSWORD = "kept for later releases"


def fill():
    """Returns the secrets."""
    signed_in = sign_in.sign_up(users.NewUser("Alice"), PASSWORD, "127.0.0.1")
    alice = signed_in.user
    bob, carol, dan, eve, frank, grace, admin = (
        operator.create_user(new)
        for new in (
            users.NewUser("Bøb O'Neil 李 🌱", "bob", bio="Two\nlines", external_id="b-2"),
            users.NewUser("Carol", private=True),
            *map(users.NewUser, ("Dan", "Eve", "Frank", "Grace")),
            users.NewUser("Admin", role="admin"),
        )
    )
    for follower, followee in (
        *((fan, alice) for fan in (bob, dan, carol, grace)),
        (alice, bob),
        (alice, carol),
    ):
        following.follow(Actor(follower.id), followee.id)
    picture = io.BytesIO()
    Image.new("RGB", (8, 8), "teal").save(picture, "PNG")
    portrait = pictures.as_portrait(picture.getvalue())
    editing.edit(Caller(alice), alice.id, editing.Edit(picture=portrait))
    editing.edit(Caller(frank), frank.id, editing.Edit(handle="franklin"))
    suggestions.dismiss(Actor(alice.id), frank.id)
    one_sided.add(BLOCK, Actor(alice.id), eve.id)
    deletion.delete_account(Caller(grace), grace.id)

    for reporter in (bob, carol, frank):
        reports.file(Actor(reporter.id), eve.id, "spam", "Sells followers.", block=False)
    sanctions.decide(Caller(admin), eve.id, "restrict", "Reported three times.")
    suspension = bulk.preview(Caller(admin), "suspend", [dan.id])
    bulk.run(Caller(admin), suspension.id, "A made-up account.", [], [], shown=None)
    board.scan()

    topic = operator.create_user(users.NewUser("Bees", kind="topic", external_id="tag:bees"))
    following.follow(Actor(frank.id), topic.id, notify=True)
    one_sided.add(MUTE, Actor(frank.id), eve.id)
    editing.edit(Caller(eve), eve.id, editing.Edit(unlisted=True, language="es"))
    upserts.put(Caller(service=True), Wanted("hosted", "Hosted", handle="alice"))
    gone = upserts.put(Caller(service=True), Wanted("gone", "Gone", handle="Gone.Away"))
    deletion.delete_account(Caller(service=True), gone.user.id)
    endpoints.add("http://127.0.0.1/hook")

    # As a worker and an import leave them when they are killed.
    lease.claim("kept", reaches_redis=False)
    write(lambda connection: connection.run(insert(UnfinishedImport), fingerprint="0" * 64))
    return {
        "password": PASSWORD,
        "session": signed_in.session,
        "link": links.for_operator("sign-in", bob.id).path,
        "service_key": keys.create_service(audit.COMMAND_LINE, "app")[1],
        "personal_key": keys.create_personal(alice.id, "phone")[1],
        "made_at": clock.now(),
    }


def main():
    folder, release = Path(__file__).parent, version("follows")
    with tempfile.TemporaryDirectory() as scratch:
        with create_app(Settings(Path(scratch), redis_url="")).app_context():
            secrets = fill()
        with closing(sqlite3.connect(Path(scratch, "follows.db"))) as database:
            dump = "\n".join(database.iterdump())
    (folder / f"{release}.sql").write_text(dump + "\n", "utf-8")
    (folder / f"{release}.json").write_text(json.dumps(secrets, indent=2) + "\n")


if __name__ == "__main__":
    main()
