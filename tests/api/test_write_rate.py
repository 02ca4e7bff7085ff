"""One user cannot flood the site with writes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from follows.accounts import passwords, write_rate
from tests.support.clients import PASSWORD, Client, refusal

TOO_MANY = (429, "too-many-writes")
WRITES = {
    "mute": lambda alice, n: alice.unmute(2) if n % 2 else alice.mute(2),
    "block": lambda alice, n: alice.unblock(3) if n % 2 else alice.block(3),
    "bell": lambda alice, n: alice.ring(2, notify=not n % 2),
    "edit": lambda alice, n: alice.edit(bio=f"Take {n}"),
    "dismissal": lambda alice, n: alice.delete("/users/1/suggestions/3"),
    "batch": lambda alice, n: alice.post("/users/1/follow/batch", {"follow": [2]}),
}


@pytest.fixture
def site(make_site):
    return make_site(write_limit=4)


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_a_flood_is_refused_until_the_minute_has_passed(site, alice, bob, write, pass_time):
    site.connect([(alice, bob)])
    assert all(write(alice, n).status_code < 300 for n in range(4))
    head = site.service.read("/events/head")

    refused = write(alice, 4)

    assert refusal(refused) == TOO_MANY
    assert 0 < int(refused.headers["Retry-After"]) <= 60
    assert site.service.read("/events/head") == head
    assert alice.get("/users/1").status_code == bob.edit(bio="Calm").status_code == 200
    pass_time(60)
    assert write(alice, 4).status_code < 300


@pytest.mark.every_database
@pytest.mark.parametrize("cache", ["absent"])
def test_the_rate_is_exact_for_writes_that_race(site, alice):
    def edit(n):
        return Client(site, alice.key).patch("/users/1", {"bio": f"Take {n}"}).status_code

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(edit, range(10))) == [200] * 4 + [429] * 6


def test_a_service_is_bound_only_when_it_acts_for_a_user(site, alice):
    def statuses(**headers):
        calls = [
            site.service.post("/users/1/mutes", {"user_id": 2}, headers=headers) for _ in range(5)
        ]
        return [reply.status_code for reply in calls]

    assert statuses() == [201, 200, 200, 200, 200]
    assert statuses(**{"Follows-Act-As": "1"}) == [200, 200, 200, 200, 429]


def test_sign_ins_are_bound_and_do_not_count_as_wrong_guesses(site, pass_time):
    site.person("Ivy", password_hash=passwords.hashed(PASSWORD))
    browser = site.browser()

    def sign_in():
        return browser.post("/sign-in", {}, handle="ivy", password=PASSWORD)

    assert [sign_in().status_code for _ in range(4)] == [200] * 4
    assert {refusal(sign_in()) for _ in range(12)} == {TOO_MANY}
    pass_time(60)
    assert sign_in().status_code == 200


def test_a_flood_by_a_key_does_not_keep_its_owner_from_revoking_it_or_signing_out(alice):
    [key_id] = alice.ids("/settings/keys")
    for n in range(4):
        alice.edit(bio=f"Take {n}")
    browser = alice.browser()

    assert refusal(alice.mute(2)) == TOO_MANY
    assert browser.post(f"/settings/keys/{key_id}", {}, _method="DELETE").status_code == 204
    assert browser.post("/sign-out", {}).status_code == 204


def test_a_refused_form_keeps_what_was_typed(alice):
    for _ in range(4):
        alice.mute(2)
    browser = alice.browser()
    form = browser.page("/settings").select_one("textarea[name=bio]").find_parent("form")

    reply = browser.submit(form, bio="Worth keeping")

    assert reply.status_code == 429
    assert reply.page.select_one("textarea[name=bio]").text.strip() == "Worth keeping"
    assert "You can make 4 changes in a minute." in reply.page.text


def test_an_import_counts_once_however_long_its_list(site, alice, monkeypatch):
    monkeypatch.setattr(write_rate, "IMPORTS", write_rate.IMPORTS._replace(most=1))
    site.crowd(20)
    blocks = {"kind": "blocks", "list": "\n".join(f"fan_{n}" for n in range(20))}

    assert alice.post("/users/1/import", blocks).json["counts"] == {"blocked": 20}
    assert refusal(alice.post("/users/1/import", blocks)) == TOO_MANY
