"""If-Match and If-None-Match on writes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from follows.accounts import keys
from follows.db import audit
from tests.support.clients import Client, refusal

FAILED = (412, "precondition-failed")


def tag_of(client, path):
    return client.get(path).headers["ETag"]


def put(client, headers, **fields):
    return client.open("PUT", "/users/ext:7", fields, headers)


@pytest.mark.every_cache
def test_a_write_needs_the_tag_that_a_read_gives_now(alice):
    first = tag_of(alice, "/users/me")

    def edit(tag, bio):
        return alice.patch("/users/me", {"bio": bio}, headers={"If-Match": tag})

    assert edit(f'"other", {first}', "One").status_code == 200
    assert refusal(edit(first, "Two")) == FAILED
    assert refusal(edit(f"W/{tag_of(alice, '/users/me')}", "Two")) == FAILED
    assert refusal(alice.delete("/users/me", headers={"If-Match": first})) == FAILED
    assert alice.read("/users/me")["bio"] == "One"
    assert edit("*", "Three").json["bio"] == "Three"


def test_it_binds_every_write_and_follows_the_other_refusals(site, alice, bob):
    stale = {"If-Match": '"stale"'}
    mutes = f"{alice.url}/mutes"

    assert refusal(alice.post(f"{alice.url}/follow", {"followee_id": 2}, headers=stale)) == FAILED
    assert refusal(alice.post(mutes, {"user_id": 2}, headers=stale)) == FAILED
    assert alice.counts() == (0, 0)
    fresh = {"If-Match": tag_of(alice, mutes)}
    assert alice.post(mutes, {"user_id": 2}, headers=fresh).status_code == 201
    assert bob.patch(alice.url, {"bio": "x"}, headers=stale).status_code == 403
    assert site.service.patch("/users/99", {"bio": "x"}, headers=stale).status_code == 404


def test_a_put_can_ask_for_a_new_user_or_a_known_one(site):
    new, known = {"If-None-Match": "*"}, {"If-Match": "*"}

    assert refusal(put(site.service, known, name="Ivy")) == FAILED
    assert put(site.service, new, name="Ivy").status_code == 201
    assert refusal(put(site.service, new, name="Other")) == FAILED
    fresh = {"If-Match": tag_of(site.service, "/users/ext:7")}
    assert put(site.service, fresh, bio="Gone", suspended=True).json["suspended"] is True
    assert refusal(put(site.service, new, name="Other")) == FAILED
    assert put(site.service, known, suspended=False).json["name"] == "Ivy"


@pytest.mark.every_database
def test_of_writes_at_once_with_one_condition_only_one_is_stored(site):
    key = site.run(keys.create_service, audit.COMMAND_LINE, "racing")[1]

    def statuses(headers, turn):
        def send(n):
            return put(Client(site, key), headers, name=f"Ivy {turn} {n}").status_code

        return sorted(threads.map(send, range(4)))

    with ThreadPoolExecutor(4) as threads:
        assert statuses({"If-None-Match": "*"}, "new") == [201, 412, 412, 412]
        for turn in range(5):
            current = {"If-Match": tag_of(site.service, "/users/ext:7")}
            assert statuses(current, turn) == [200, 412, 412, 412]


def test_a_page_on_another_origin_may_send_the_header(make_site):
    site = make_site(cors_origins=("https://app.example",))

    reply = site.app.test_client().options("/users/1", headers={"Origin": "https://app.example"})

    assert "If-Match" in reply.headers["Access-Control-Allow-Headers"].split(", ")
