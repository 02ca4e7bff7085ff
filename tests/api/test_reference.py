"""The page /docs, whose examples are run by the shell as they are shown."""

import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from follows.accounts import credentials, keys, passwords
from follows.db import audit
from follows.factory import create_app
from follows.graph import settling
from follows.settings import Settings
from follows.store.transaction import transactional
from follows.web.api import examples
from follows.webhooks import endpoints
from tests.support import programs
from tests.support.clients import REASON
from tests.support.loopback import served
from tests.support.pictures import picture
from tests.support.site import Site

# The callers that each line "Who" names.
CALLERS = {
    "anyone": ["visitor"],
    "anyone who has opened the form": ["visitor"],
    "anyone who has opened the demo's sign-in form": ["visitor"],
    "a suspended user who has just tried to sign in": ["suspended"],
    "a user": ["alice"],
    "a user who signed in on this site": ["alice"],
    "a user, or a service": ["alice", "service"],
    "that user, or a service": ["alice", "service"],
    "that user, or a service if the user has no role": ["alice", "service"],
    "a service": ["service"],
    "a service, or for a thing an admin": ["service"],
    "a moderator": ["moderator"],
    "a moderator, or a service": ["moderator", "service"],
    "an admin": ["admin"],
    "an admin who signed in on this site": ["admin"],
}


def test_every_call_is_shown_once_and_the_core_calls_come_first(site):
    document = site.visitor.read("/openapi.json")
    names = [call["operationId"] for one in document["paths"].values() for call in one.values()]

    page = site.browser().page("/docs")

    assert sorted(call["id"] for call in page.select("article")) == sorted(names)
    assert {*examples.BODIES, *examples.QUERIES} <= set(names)
    assert [heading.text for heading in page.select("#core h3")] == [
        "POST /users",
        "POST /users/{user_id}/follow",
        "DELETE /users/{user_id}/follow/{followee_id}",
        "GET /users/{user_id}/stats",
        "GET /users/{user_id}/followers",
        "GET /users/{user_id}/following",
        "GET /users/{user_id}/is-following/{other_id}",
    ]
    assert page.select_one("article").parent["id"] == "core"
    assert '"created_at": "2026-01-31T09:30:00Z"' in page.text
    assert '_at": "text"' not in page.text


class Cast:
    """The users whom the examples name, and what a call needs to have happened before it."""

    def __init__(self, site):
        password = passwords.hashed(examples.PASSWORD)
        self.site, self.alice = site, site.person("Alice", password_hash=password, bio="Hello")
        self.bob, _ = site.person("Bob"), site.person("Carol")
        self.moderator = site.person("Mo", role="moderator")
        self.admin = site.person("Ad", role="admin", password_hash=password)
        self.suspended = site.person("Sam", password_hash=password)
        self.moderator.suspend(self.suspended)
        self.service, self.visitor = site.service, site.visitor
        self.alice.open("PUT", "/users/1/portrait", data=picture(), content_type="image/png")
        self.bob.report(self.alice)
        self.moderator.post("/admin/bulk", {"action": "restrict", "user_ids": [2, 3]})
        # Never sent to: the worker of a `Site` has no dispatcher.
        site.run(endpoints.add, "http://127.0.0.1/hook")

    def prepare(self, name):
        """Returns the variables that the call needs."""
        site, alice, bob = self.site, self.alice, self.bob
        match name:
            case "follows.unfollow" | "follows.set_bell" | "admin.actions.remove_follow":
                alice.follow(bob)
            case "follows.remove_follower":
                bob.follow(alice)
            case "requests.accept" | "requests.decline":
                alice.edit(private=True)
                bob.follow(alice)
            case "blocks.unblock":
                alice.block(bob)
            case "mutes.unmute":
                alice.mute(bob)
            case "suggestions.restore":
                alice.delete("/users/1/suggestions/2")
            case "admin.bulk.undo":
                self.moderator.post("/admin/bulk/1/run", REASON)
            case "sessions.recover":
                return {"CODE": site.run(credentials._store_new_code, alice.id)}
            case "sessions.open_link" | "sessions.use_link":
                link = self.service.post("/users/1/sign-in-link").json["url"]
                return {"TOKEN": link.rpartition("/")[2]}
            case "credentials.revoke_key":
                return {"ID": str(site.run(keys.create_personal, alice.id, "old")[0].id)}
            case "admin.keys.revoke":
                return {"ID": str(site.run(keys.create_service, audit.COMMAND_LINE, "old")[0].id)}
            case "admin.things.show" | "admin.things.edit":
                return {"ID": str(site.thing("Chess"))}
            case "jobs.show":
                job = site.run(transactional(lambda tx: settling.start(tx, tx.user(2))))
                return {"TOKEN": job.token}
        return {}

    def cookies_of(self, caller):
        if caller in (self.visitor, self.service):
            return ""
        if caller is self.suspended:
            browser = self.site.browser()
            browser.post("/sign-in", handle="sam", password=examples.PASSWORD)
            cookie = browser.http.get_cookie("follows.suspended")
        else:
            cookie = caller.browser().http.get_cookie("follows.session")
        return f"127.0.0.1\tFALSE\t/\tFALSE\t0\t{cookie.key}\t{cookie.value}\n"


@pytest.mark.slow
def test_every_example_works_for_each_caller_that_it_names(tmp_path):
    app = create_app(Settings(tmp_path, redis_url="", demo=True))
    cast, wrong = Cast(Site(app)), []
    (tmp_path / "portrait.png").write_bytes(picture())
    curl = programs.require("curl")
    # Notes the status of each call, and leaves its output as it is.
    noting = f"curl() {{ {curl} -sS -w '%{{stderr}}%{{http_code}} ' \"$@\"; }}\n"

    with (
        served(app) as url,
        closing(sqlite3.connect(tmp_path / "follows.db")) as live,
        closing(sqlite3.connect(":memory:")) as saved,
    ):
        live.execute("PRAGMA synchronous = OFF")
        live.backup(saved)
        page = cast.site.browser().open("GET", "/docs", base_url=url).page
        for call in page.select("article"):
            who, statuses = call.select_one(".callers").text, call.select_one(".statuses").text
            command = call.select_one("pre").text
            for caller in (getattr(cast, name) for name in CALLERS[who]):
                variables = cast.prepare(call["id"]) | {"KEY": caller.key or ""}
                (tmp_path / "cookies").write_text(cast.cookies_of(caller))

                done = subprocess.run(
                    ["bash", "-ec", noting + command],
                    env={"PATH": os.environ["PATH"], **variables},
                    cwd=tmp_path,
                    capture_output=True,
                )

                if done.returncode or done.stderr.decode().split()[-1] not in statuses:
                    wrong.append(f"{call['id']}: {command}\n{done.stderr} {done.stdout[:300]}")
                saved.backup(live)
                app.extensions.pop("follows.keys", None)
    app.extensions["follows.database"].engine.dispose()

    assert not wrong, "\n".join(wrong)
