"""Every route, against every kind of caller and every privacy state, in all three answers."""

import re
import sqlite3
from contextlib import closing
from string import Template

import pytest

from follows.accounts import keys
from follows.db import audit
from tests.api.routes import HANDED_OVER, LIMITED, LISTS, NEEDS, ROWS, STAFF
from tests.support import described, world
from tests.support.clients import HTML, HTMX

ANSWERS = {"json": {}, "page": HTML, "partial": HTMX}
PRIVACY = {"public": {}, "private": {"private": True}, "hidden": {"hide_lists": True}}
READS_THE_OWNER = re.compile("GET (/users/1|/@owner)")


@pytest.fixture
def cache():
    """The database is put back after each write, behind the back of any cache."""
    return "absent"


@pytest.fixture
def database_url(data_dir):
    return f"sqlite:///{data_dir}/follows.db"


def test_every_route_has_a_row(site):
    routes = site.app.url_map.bind("localhost")
    covered = set()
    for row in ROWS:
        method, path = re.sub(r"\$\w+", "1", row.call).partition("?")[0].split()
        covered.add((method, routes.match(path, method, return_rule=True)[0].rule))

    assert covered == {
        (method, rule.rule)
        for rule in site.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }


def credentials_of_everyone(site, people):
    """Each caller's headers."""
    handed_over = site.browser()
    handed_over.post(site.service.post("/users/1/sign-in-link").json["url"])
    browsers = {"visitor": site.browser(), HANDED_OVER: handed_over}
    browsers |= {role: person.browser() for role, person in people.items()}
    headers = {}
    for name, browser in browsers.items():
        token = browser.csrf_token()
        cookie = browser.http.get_cookie("follows.session") or browser.http.get_cookie(
            "follows.visitor"
        )
        headers[name] = {"Cookie": f"{cookie.key}={cookie.value}", "X-CSRF-Token": token}
    holders = {"service": site.service} | {f"{role}'s key": one for role, one in people.items()}
    headers |= {name: bearer(client.key) for name, client in holders.items()}
    for scope in ("read", "graph", "users", "events", "metrics"):
        _, key = site.run(keys.create_service, audit.COMMAND_LINE, scope, limited_to=[scope])
        headers[f"scope {scope}"] = bearer(key)
    _, key = site.run(keys.create_service, audit.COMMAND_LINE, "s", limited_to=["users", "staff"])
    headers[STAFF] = bearer(key)
    for role in ("owner", "admin"):
        acting = {"Follows-Act-As": str(people[role].id)}
        headers[f"acting as the {role}"] = headers["service"] | acting
        token = site.service.post(f"{people[role].url}/tokens").json["token"]
        headers[f"the {role}'s token"] = bearer(token)
    reading = headers["scope read"] | {"Follows-Act-As": "1"}
    return headers | {"acting as the owner, with scope read": reading}


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def is_in_scope(caller, row):
    needed = next(scopes for pattern, scopes in NEEDS.items() if re.match(pattern, row.call))
    return caller not in LIMITED or set(needed.split()) <= set(LIMITED[caller][1].split())


def as_json_status(reply):
    """What a page or a partial amounts to: 200 for any success, or the refusal's status."""
    onward = reply.headers.get("HX-Redirect") or reply.location or ""
    if onward.startswith("/sign-in?"):
        return 401
    return 200 if reply.status_code < 400 else reply.status_code


@pytest.mark.slow
@pytest.mark.parametrize("privacy", PRIVACY)
def test_each_caller_gets_what_the_table_says_and_a_refusal_changes_nothing(
    site, data_dir, privacy
):
    made = world.populate(site)
    made.people["owner"].edit(**PRIVACY[privacy])
    everyone, wrong = credentials_of_everyone(site, made.people), []

    def fill(value):
        return Template(value).substitute(made.names) if isinstance(value, str) else value

    with (
        closing(sqlite3.connect(data_dir / "follows.db")) as live,
        closing(sqlite3.connect(":memory:")) as saved,
    ):
        live.execute("PRAGMA synchronous = OFF")
        live.backup(saved)
        for row, name, answer in cases(everyone, privacy):
            caller = LIMITED.get(name, [name])[0]
            admitted = row.allowed[privacy] if row.allowed is LISTS else row.allowed
            allowed = caller in admitted or name in admitted
            refused = row.refused.get(caller, 401 if caller == "visitor" else 403)
            if not is_in_scope(name, row):
                allowed, refused = False, 403
            expected = row.status if allowed else refused
            method, path = fill(row.call).split()
            body = row.body and {name: fill(value) for name, value in row.body.items()}
            version = live.execute("PRAGMA data_version").fetchone()

            reply = site.visitor.http.open(
                path,
                method=method,
                headers=everyone[name] | ANSWERS[answer],
                buffered=True,
                **{"json" if answer == "json" else "data": body},
            )

            described.check(site.app, reply)
            status = reply.status_code
            if answer != "json":
                status, expected = as_json_status(reply), 200 if expected < 400 else expected
            changed = live.execute("PRAGMA data_version").fetchone() != version
            on_profile = re.match("/users/1|/@owner", path)
            leaked = on_profile and caller not in LISTS[privacy] and b"Confidant" in reply.data
            if status != expected or leaked or (changed and not allowed):
                wrong.append((row.call, name, answer, status, expected, bool(leaked), changed))
            if changed:
                saved.backup(live)

    assert wrong == []


def cases(everyone, privacy):
    """Privacy bears only on what can be read of the owner, so the other rows are tried once."""
    for row in ROWS:
        if privacy != "public" and not (row.allowed is LISTS or READS_THE_OWNER.match(row.call)):
            continue
        for caller, headers in everyone.items():
            for answer in ["json"] if "Authorization" in headers else ANSWERS:
                yield row, caller, answer


def test_nothing_of_a_suspended_account_can_be_read(site):
    people = world.populate(site).people
    people["moderator"].suspend(1)
    paths = [row.call[4:] for row in ROWS if READS_THE_OWNER.match(row.call)]

    assert {site.service.get(path).status_code for path in paths} == {404}
    # A user is refused anyone's alerts, before the account is looked at.
    for_users = [path for path in paths if not path.endswith("/alerts")]
    assert {people["follower"].get(path).status_code for path in for_users} == {404}
    assert {people["owner"].get(path).status_code for path in paths} == {401}
