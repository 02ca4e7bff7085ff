"""A key that names users only by the host's ids. The host's 2 is this site's 1, and so on."""

import re

import pytest

from follows.accounts import keys
from follows.db import audit
from tests.support.clients import REASON, Client, refusal

EXPECTED = (422, "external-id-expected")
AS_IVY = {"Follows-Act-As": "ext:2"}


@pytest.fixture
def host(site):
    _, key = site.run(keys.create_service, audit.COMMAND_LINE, "host", external_ids=True)
    client = Client(site, key)
    for external_id, name in (("2", "Ivy"), ("1", "Jun")):
        client.open("PUT", f"/users/ext:{external_id}", {"name": name})
    return client


def test_a_number_is_refused_in_every_place_of_every_path(site, host):
    tried = 0
    for rule in site.app.url_map.iter_rules():
        for name in re.findall(r"<user:(\w+)>", rule.rule):
            path = rule.rule.replace(f"<user:{name}>", "1")
            path = re.sub(r"<user:\w+>", "ext:1", path)
            path = re.sub(r"<any\((\w+).*?>", r"\1", path)
            for method in rule.methods - {"HEAD", "OPTIONS"}:
                reply = host.open(method, path)
                assert refusal(reply) == EXPECTED, (method, path)
                assert reply.json["errors"][0]["field"] == name
                tried += 1
    assert tried > 50


@pytest.mark.parametrize("number", [1, "1", 999])
def test_a_number_is_refused_in_queries_bodies_and_headers(site, host, number):
    report = {"category": "spam", "user_id": "ext:1", "reporter_id": "ext:2"}
    replies = [
        host.get(f"/users?ids=ext:1,{number}"),
        host.get(f"/users?id={number}"),
        host.get(f"/buttons?user={number}"),
        host.get(f"/visible?ids={number}"),
        host.get(f"/visible?ids=ext:1&reader={number}"),
        host.get(f"/users/ext:1/alerts?topics={number}"),
        host.get(f"/users/ext:2/relationships?ids={number}"),
        host.get("/users/me", headers={"Follows-Act-As": str(number)}),
        host.get(f"/reports/new?user_id={number}", headers=AS_IVY),
        host.post("/users/ext:1/follow", {"followee_id": number}),
        host.post("/users/me/follow", {"followee_id": number}, headers=AS_IVY),
        host.post("/users/ext:1/follow/batch", {"follow": ["ext:2", number]}),
        host.post("/users/ext:1/followers/batch", {"remove": [number]}),
        host.post("/users/ext:1/blocks", {"user_id": number}),
        host.post("/users/ext:1/mutes", {"user_id": number}),
        host.post("/reports", report | {"user_id": number}),
        host.post("/reports", report | {"reporter_id": number}),
    ]

    assert [refusal(reply) for reply in replies] == [EXPECTED] * len(replies)
    assert {event["type"] for event in site.service.read("/events")["items"]} == {"user.created"}


@pytest.mark.every_database
@pytest.mark.parametrize("headers", [{}, AS_IVY], ids=["as itself", "as a user"])
def test_its_replies_carry_external_ids(host, headers):
    def call(method, path, body=None):
        return host.open(method, f"/users/ext:2{path}", body, headers).json

    pair = {"follower_external_id": "2", "followee_external_id": "1"}
    assert call("POST", "/follow", {"followee_id": "ext:1"}).items() > pair.items()
    assert call("PATCH", "/follow/ext:1", {"notify": True}).items() > pair.items()
    assert call("GET", "/is-following/ext:1").items() > pair.items()
    assert call("GET", "")["external_id"] == call("GET", "/stats")["user_external_id"] == "2"
    assert call("GET", "/following")["items"][0]["external_id"] == "1"
    assert call("GET", "/following/ids")["external_ids"] == ["1"]
    assert call("GET", "/relationships/ext:1")["external_id"] == "1"
    blocked = call("POST", "/blocks", {"user_id": "ext:1"})
    assert (blocked["blocker_external_id"], blocked["user_external_id"]) == ("2", "1")
    host.open("PUT", "/users/ext:1", {"suspended": True})
    assert call("GET", "/blocks")["items"] == [{"id": 2, "unavailable": True, "external_id": "1"}]


def test_what_names_no_user_by_number_works(host):
    created = host.open("PUT", "/users/ext:a%20b", {"name": "Kit", "handle": "kit"})
    buttons = host.read("/buttons?user=@kit&user=@nobody&user=ext:1")["items"]
    report = host.post("/reports", {"category": "spam", "user_id": "ext:1"}, headers=AS_IVY)

    assert host.read(created.headers["Location"])["name"] == "Kit"
    assert [button and button["id"] for button in buttons] == [3, None, 2]
    assert (report.status_code, report.json["user_external_id"]) == (201, "1")


def test_its_tokens_and_other_keys_are_as_before(site, host):
    token = Client(site, host.post("/users/ext:2/tokens").json["token"])

    assert "external_id" not in token.read("/users/2")
    assert "external_id" not in site.service.get("/users/2", headers=AS_IVY).json


def test_an_admin_makes_one_on_the_page(site, admin):
    browser = admin.browser()
    form = browser.page("/admin/keys").select_one("form.padded")

    page = browser.submit(form, name="Shop", external_ids="true", **REASON).page

    assert "external ids only" in page.select_one(".log").text
    assert refusal(Client(site, re.search(r"fs_[\w-]+", str(page))[0]).get("/users/1")) == EXPECTED
