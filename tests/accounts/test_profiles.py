import pytest

from follows.accounts import search
from follows.common import clock
from tests.support.clients import REASON, refusal

pytestmark = pytest.mark.every_database


@pytest.mark.every_cache
def test_an_edit_shows_at_once_on_the_profile_and_in_lists(alice, bob):
    alice.follow(bob)
    assert bob.read("/users/2/followers")["items"][0]["name"] == "Alice"

    alice.edit(name="Alicia 🌻", handle="ALICIA", bio="One\r\n\r\n\r\nTwo")

    assert bob.read("/users/2/followers")["items"][0]["name"] == "Alicia 🌻"
    assert bob.read("/@Alicia")["bio"] == "One\n\nTwo"
    assert (bob.get("/@alice").status_code, bob.ids("/users?q=alice")) == (307, [])


def test_a_derived_handle_is_always_valid_and_unique(site):
    names = ["Zoë O'Neil", "山田", "!!!", "!!!", "x" * 100, "x" * 100]

    handles = [site.service.post("/users", {"name": name}).json["handle"] for name in names]

    assert handles == ["zoe_oneil", "shantian", "user", "user_2", "x" * 30, "x" * 28 + "_2"]


def test_a_requested_handle_must_be_valid_and_free(alice):
    assert refusal(alice.edit(handle="BOB")) == (422, "taken")
    for wrong in ("", "a b", "é", "x" * 31):
        assert refusal(alice.edit(handle=wrong)) == (422, "invalid")


def test_a_released_handle_is_held_for_30_days_for_its_last_owner(alice, bob, carol, pass_time):
    alice.edit(handle="first")
    assert bob.edit(handle="alice").status_code == 422
    assert alice.edit(handle="alice").status_code == 200

    pass_time(30 * clock.DAY)

    assert bob.edit(handle="first").status_code == 200


def test_a_user_cannot_hoard_handles_but_a_service_can_go_on(site, alice):
    statuses = [alice.edit(handle=f"alice{n}").status_code for n in range(11)]

    assert statuses == [200] * 10 + [429]
    assert alice.edit(name="Alicia", handle="alice9").status_code == 200
    assert site.service.patch(alice.url, {"handle": "alicia"}).status_code == 200


def test_a_cleared_handle_cannot_be_taken_back(alice, moderator):
    moderator.post("/admin/users/1/clearing", {"parts": ["handle"], **REASON})

    assert alice.read(alice.url)["handle"] == "user_1"
    assert refusal(alice.edit(handle="alice")) == (422, "taken")


def test_lists_can_be_hidden_from_the_start(site):
    created = site.service.post("/users", {"name": "Shy", "hide_lists": True})

    assert refusal(site.visitor.get(f"{created.location}/followers")) == (403, "lists-hidden")


def test_search_ignores_case_and_accents_and_matches_the_start_of_any_word(site):
    zoe = site.person("Zoë van der Berg", handle="zvdb")

    for query in ("zoe", "ZOË", "ber", "berg zo", "@zvd"):
        assert site.visitor.ids(f"/users?q={query}") == [zoe.id]
    for query in ("erg", "zoe smith", "%25", "_", "%00", "'"):
        assert site.visitor.ids(f"/users?q={query}") == []


def test_search_puts_the_exact_handle_first_then_the_most_followed(site, moderator):
    plain, popular, exact, gone = (site.person("Sam", handle=h) for h in ("s1", "s2", "sam", "s3"))
    site.fans(popular, 1)
    moderator.suspend(gone)

    assert site.visitor.ids("/users?q=sam") == [exact.id, popular.id, plain.id]
    assert site.visitor.ids("/users?handle=SAM") == [exact.id]


def test_a_search_says_when_it_left_matches_out(site, monkeypatch):
    monkeypatch.setattr(search, "CANDIDATES", 3)
    site.crowd(9, "John")
    site.person("Jill")

    assert [site.visitor.read(f"/users?q={q}")["more"] for q in ("john", "jill")] == [True, False]
    assert "Add a word" in site.browser().page("/users?q=john").select_one(".end").text


def test_an_empty_look_up_finds_nobody(site, alice):
    for field in ("ids", "handle", "external_id"):
        assert site.service.ids(f"/users?{field}=") == []


def test_the_directory_lists_everyone_once(site, alice, bob):
    site.fans(bob, 2)

    def walked(order):
        pages = site.visitor.walk(f"/users?limit=2&order={order}")
        return [item["id"] for page in pages for item in page["items"]]

    assert (walked("popular"), walked("oldest")) == ([2, 5, 4, 3, 1], [1, 2, 3, 4, 5])
