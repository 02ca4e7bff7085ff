"""The page /docs, whose examples are run by the shell as they are shown."""

import json
import os
import re
import sqlite3
import subprocess
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from follows.accounts import keys, passwords
from follows.common import clock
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
    assert {*examples.BODIES, *examples.QUERIES, *json.loads(examples.REPLIES.read_bytes())} <= set(
        names
    )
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
    assert "It is signed out and hidden at once." in page.find(id="admin.actions.suspend").text


def test_calls_that_a_host_takes_over_are_not_shown(make_site):
    page = make_site(sign_in_url="https://host.example/login").browser().page("/docs")

    assert page.find(id="sessions.sign_out")
    assert not page.find(id="sessions.sign_up")
    assert all(page.find(id=link["href"][1:]) for link in page.select("main a[href^='#']"))


class Cast:
    """The users whom the examples name, and what a call needs to have happened before it."""

    def __init__(self, site, run_example):
        password = passwords.hashed(examples.PASSWORD)
        self.site, self.run_example = site, run_example
        self.alice = site.person("Alice", bio="Gardener on weekends.")
        self.bob, self.carol = site.person("Bob"), site.person("Carol")
        self.moderator = site.person("Morgan", role="moderator")
        self.admin = site.person("Ada", role="admin")
        self.suspended = site.person("Sam", password_hash=password)
        self.moderator.suspend(self.suspended)
        self.service, self.visitor = site.service, site.visitor
        self.alice.open("PUT", "/users/1/portrait", data=picture(), content_type="image/png")
        site.connect([(1, 3), (3, 1), (3, 2)])
        self.bob.report(self.alice, comment="Sells watches.")
        self.moderator.post("/admin/bulk", {"action": "restrict", "user_ids": [2, 3]})
        # Never sent to: the worker of a `Site` has no dispatcher.
        site.run(endpoints.add, "http://127.0.0.1/hook")
        site.catch_up()

    def prepare(self, name):
        """Returns the variables that the call needs."""
        site, alice, bob = self.site, self.alice, self.bob
        match name:
            case "follows.unfollow" | "follows.set_bell" | "admin.actions.remove_follow":
                alice.follow(bob)
            case "follows.remove_follower" | "batches.remove_followers":
                bob.follow(alice)
            case "requests.index" | "requests.accept" | "requests.decline":
                alice.edit(private=True)
                bob.follow(alice)
            case "blocks.index" | "blocks.unblock":
                alice.block(bob)
            case "mutes.index" | "mutes.unmute":
                alice.mute(bob)
            case "suggestions.restore":
                alice.delete("/users/1/suggestions/2")
            case "feeds.alerts":
                self.carol.ring(alice)
            case "admin.actions.lift_suspension":
                self.moderator.suspend(alice)
            case "admin.actions.lift_restriction":
                self.moderator.restrict(alice)
            case "admin.webhooks.resume":
                self.admin.open("PUT", "/admin/webhooks/1/pause")
            case "admin.things.new":
                site.thing("Chess")
            case "sessions.sign_in_with_password":
                self.run_example("sessions.sign_up")
                self.run_example("sessions.sign_out")
            case (
                "sessions.sign_out"
                | "credentials.change_password"
                | "credentials.replace_recovery_code"
            ):
                self.run_example("sessions.sign_up")
            case "admin.bulk.undo":
                self.moderator.post("/admin/bulk/1/run", REASON)
            case "sessions.recover":
                return {"CODE": self.run_example("sessions.sign_up").json["recovery_code"]}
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


class Shell:
    """Runs the examples as the page shows them, in a folder that keeps the file of cookies."""

    def __init__(self, folder, page):
        self.folder, self.calls = folder, {call["id"]: call for call in page.select("article")}
        (folder / "portrait.png").write_bytes(picture())

    def run(self, name, **variables):
        # It notes the status of each call, and leaves its output as it is.
        noting = (
            f"curl() {{ {programs.require('curl')} -sS -w '%{{stderr}}%{{http_code}} ' \"$@\"; }}"
        )
        done = subprocess.run(
            ["bash", "-ec", f"{noting}\n{self.calls[name].pre.text}"],
            env={"PATH": os.environ["PATH"], **variables},
            cwd=self.folder,
            capture_output=True,
        )
        status = done.stderr.decode().split()[-1]
        assert not done.returncode, (name, done.stderr)
        assert status in self.calls[name].select_one(".statuses").text, (name, done.stdout[:300])
        is_json = done.stdout.startswith(b"{") and name != "docs.description"
        return SimpleNamespace(json=json.loads(done.stdout) if is_json else None)


def as_a_sample(value, url, field=""):
    """A reply with short lists, and without what differs from one run to the next."""
    if isinstance(value, dict):
        return {name: as_a_sample(one, url, name) for name, one in value.items()}
    if isinstance(value, list):
        kept = value[:2] if value and isinstance(value[0], dict) else value
        return [as_a_sample(one, url, field) for one in kept]
    if not isinstance(value, str):
        return value
    if field in ("csrf_token", "token", "key", "recovery_code"):
        return "…"
    return re.sub(r"(/links/|/jobs/|\?v=)[\w-]+", r"\1…", value).replace(url, examples.SITE)


def fits(shown, real):
    """A field that was added since the recording does not make the sample wrong."""
    if isinstance(shown, dict) and isinstance(real, dict):
        return all(name in real and fits(one, real[name]) for name, one in shown.items())
    if isinstance(shown, list) and isinstance(real, list):
        return len(shown) == len(real) and all(map(fits, shown, real))
    return shown == real


@pytest.fixture
def serve_docs(tmp_path, monkeypatch):
    """Gives a site with a stopped clock, its address, and a shell with its examples."""
    monkeypatch.setattr(clock, "now", lambda: 1_769_851_800)

    def serve(**settings):
        site = Site(create_app(Settings(tmp_path, redis_url="", **settings)))
        opened.callback(site.app.extensions["follows.database"].engine.dispose)
        url = opened.enter_context(served(site.app))
        return site, url, Shell(tmp_path, site.browser().open("GET", "/docs", base_url=url).page)

    with ExitStack() as opened:
        yield serve


@pytest.mark.slow
def test_every_example_works_for_each_caller_and_gets_the_reply_shown(serve_docs, tmp_path):
    """With FOLLOWS_RECORD_REPLIES=1, it writes the replies that it gets as the new samples."""
    site, url, shell = serve_docs(demo=True)
    cast, replies = Cast(site, shell.run), {}

    with (
        closing(sqlite3.connect(tmp_path / "follows.db")) as live,
        closing(sqlite3.connect(":memory:")) as saved,
    ):
        live.execute("PRAGMA synchronous = OFF")
        live.backup(saved)
        for name, call in shell.calls.items():
            for role in CALLERS[call.select_one(".callers").text]:
                caller = getattr(cast, role)
                (tmp_path / "cookies").write_text(cast.cookies_of(caller))
                variables, key = cast.prepare(name), caller.key or ""
                if role == "service":
                    scopes = [scope.text for scope in call.select(".scope")] or ["metrics"]
                    _, key = site.run(keys.create_service, audit.COMMAND_LINE, "Docs", "", scopes)

                if reply := shell.run(name, KEY=key, **variables).json:
                    replies.setdefault(name, as_a_sample(reply, url))

                saved.backup(live)
                site.app.extensions.pop("follows.keys", None)

    if os.environ.get("FOLLOWS_RECORD_REPLIES"):
        lines = (json.dumps({n: replies[n]}, ensure_ascii=False)[1:-1] for n in sorted(replies))
        examples.REPLIES.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
        return
    shown = {
        name: json.loads(sample.text.replace(url, examples.SITE))
        for name, call in shell.calls.items()
        if (sample := call.select_one(".reply"))
    }
    unfit = {n: replies.get(n) for n in shown | replies if not fits(shown.get(n), replies.get(n))}
    assert not unfit, "Run this test with FOLLOWS_RECORD_REPLIES=1, and read what that changes."


@pytest.mark.slow
def test_the_examples_sign_up_out_and_in_again(serve_docs, tmp_path):
    _, url, shell = serve_docs()

    def signed_in_as():
        asking = [programs.require("curl"), "-sb", tmp_path / "cookies", url]
        user = json.loads(subprocess.check_output(asking)).get("user")
        return user and user["handle"]

    for step, handle in (
        ("sign_up", "noor"),
        ("sign_out", None),
        ("sign_in_with_password", "noor"),
        ("sign_out", None),
    ):
        shell.run(f"sessions.{step}")
        assert signed_in_as() == handle


@pytest.mark.slow
def test_on_a_site_for_members_the_examples_that_read_send_a_key(serve_docs):
    site, _, shell = serve_docs(members_only=True)

    assert shell.run("users.show", KEY=site.person("Alice").key).json["name"] == "Alice"
