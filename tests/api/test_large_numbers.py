"""Numbers at and beyond the ends of 32 and 64 bits, wherever a call takes one."""

import re

import pytest

from tests.support import world
from tests.support.clients import REASON, refusal

LARGE = [2**31, 2**63 - 1, 2**63, 10**19 - 1, 10**30, -(2**63) - 1]


@pytest.fixture
def cache():
    return "absent"


def integers_in(schema):
    if isinstance(schema, dict) and schema.get("type") == "integer":
        yield schema
    elif isinstance(schema, dict | list):
        for inner in schema.values() if isinstance(schema, dict) else schema:
            yield from integers_in(inner)


@pytest.mark.slow
@pytest.mark.every_database
def test_no_number_in_an_address_is_a_server_error(site):
    people = world.populate(site).people
    paths = site.visitor.read("/openapi.json")["paths"]
    failed, cursors = [], 0
    for template, operations in paths.items():
        for parameter in operations.get("get", {}).get("parameters", ()):
            name, in_path = parameter["name"], parameter["in"] == "path"
            if not (any(integers_in(parameter)) or name in ("cursor", "q", "user", "follows")):
                continue
            access = operations["get"]["x-access"]
            caller = people["admin"] if template.startswith("/admin") else site.service
            caller = people["owner"] if access == "A user" else caller
            for number in LARGE:
                path = template.replace("{" + name + "}", str(number)) if in_path else template
                path = re.sub("{.*?}", "1", path) + ("" if in_path else f"?{name}={number}")
                status = caller.get(path).status_code
                is_bad_cursor = name == "cursor" and not 0 <= number < 2**63
                cursors += is_bad_cursor
                if status >= 500 or (is_bad_cursor and status != 422):
                    failed.append((path, status))

    assert cursors > 40
    assert failed == []


@pytest.mark.every_database
def test_no_number_in_a_body_is_a_server_error(site, alice, bob, admin):
    alice.report(bob)
    bulk = admin.post("/admin/bulk", {"action": "restrict", "user_ids": [1, 2]}).json["url"]
    for n in LARGE:
        calls = [
            (alice, "/users/1/follow/batch", {"follow": [n]}),
            (alice, "/users/1/followers/batch", {"remove": [n]}),
            (alice, "/users/1/mutes", {"user_id": n}),
            (alice, "/users/1/import", {"kind": "mutes", "list": f"localhost/users/{abs(n)}"}),
            (site.service, "/users/1/tokens", {"expires_in": n}),
            (site.service, "/reports", {"user_id": 2, "reporter_id": n, "category": "spam"}),
            (admin, "/admin/users/2/verdict", {"outcome": "resolved", "down_to": n, **REASON}),
            (admin, "/admin/bulk", {"action": "suspend", "user_ids": [n]}),
            (admin, "/admin/bulk", {"action": "suspend", "scope": "matching", "signal": n}),
            (admin, f"{bulk}/exclusions", {"exclude": [n], "include": [n]}),
        ]
        for caller, path, body in calls:
            assert caller.post(path, body).status_code < 500, (path, body)


@pytest.mark.every_database
def test_a_limit_can_be_lifted_with_any_number(make_site):
    site = make_site(write_limit=10**30, daily_follow_limit=10**30)

    assert site.person("Ivy").follow(site.person("Jun")).status_code == 201


def test_suggestions_refuse_a_limit_that_they_cannot_give(alice):
    assert alice.get("/users/1/suggestions?limit=50").status_code == 200
    assert refusal(alice.get("/users/1/suggestions?limit=51")) == (422, "invalid")


def test_openapi_gives_64_bits_to_every_integer_that_can_pass_32(site):
    integers = list(integers_in(site.visitor.read("/openapi.json")))
    unbounded = [one for one in integers if one.get("maximum", 2**63) >= 2**31]

    assert len(unbounded) > 100
    assert {one.get("format") for one in unbounded} == {"int64"}
