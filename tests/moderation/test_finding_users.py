import pytest

from follows.common import clock
from follows.moderation import finder
from tests.support.clients import REASON

pytestmark = pytest.mark.every_database


@pytest.mark.parametrize("counted", [1, 5000], ids=["many match", "few match"])
def test_filters_combine(site, alice, bob, carol, moderator, pass_time, monkeypatch, counted):
    monkeypatch.setattr(finder, "MOST_COUNTED", counted)
    pass_time(10 * clock.HOUR)
    fans = site.fans(alice, 4)
    site.connect([(bob, alice), (fans[0], bob)])
    moderator.suspend(carol)
    moderator.restrict(fans[1])
    site.service.delete(f"/users/{fans.pop()}")

    def found(query):
        pages = moderator.walk(f"/admin/users?limit=2&{query}")
        return [item["id"] for page in pages for item in page["items"]][::-1]

    assert found("") == [1, 2, 3, 4, *fans]
    assert found("follows=@alice") == [2, *fans]
    assert found("follows=1&max_age_hours=9") == found("q=fan&min_following=1") == fans
    assert found("follows=1&min_age_hours=9") == found("min_followers=1&max_followers=1") == [2]
    assert found("follows=1&max_following=1&status=restricted") == [fans[1]]
    assert found("status=suspended") == found("q=%233") == found("q=@carol") == [3]
    assert found("role=moderator&status=active") == [4]
    assert found("q=https://example.com/@carol") == found("q=/users/3") == [3]
    assert found("follows=https://example.com/@bob") == [fans[0]]
    assert found("follows=nobody") == found("q=!") == found("signal=9") == []

    topic = site.thing("Fan fiction")
    site.connect([(fans[0], topic), (bob, topic)])
    done = moderator.post("/admin/bulk", {"action": "restrict", "user_ids": [2, *fans]}).json
    moderator.post(f"{done['url']}/run", REASON)

    assert found("kind=topic") == found("kind=topic&q=fan&min_followers=2") == [topic]
    assert found("kind=person&q=fan") == fans
    assert found(f"bulk={done['id']}&follows={topic}&max_age_hours=9") == [fans[0]]


def test_counting_stops_and_says_so(site, moderator, monkeypatch):
    monkeypatch.setattr(finder, "MOST_COUNTED", 3)

    page = moderator.browser().page("/admin/users?status=active")

    assert page.select_one(".choosing h2").text == "Over 3 accounts"


@pytest.mark.every_database
def test_a_handle_that_was_cleared_still_finds_its_account(site, alice, bob, moderator):
    alice.edit(handle="rude_word")
    bob.follow(alice)
    namesake = site.person("Rude Word Fan")
    moderator.post("/admin/users/1/clearing", {"parts": ["handle"], "reason": "Rude"})

    for typed in ("@rude_word", "@Rude_Word", "http://localhost/@rude_word"):
        assert moderator.ids(f"/admin/users?q={typed}") == [1]
    for more in ("", "&status=active", "&follows="):
        assert moderator.ids(f"/admin/users?q=rude_word{more}") == [namesake.id, 1]
    assert moderator.ids("/admin/users?follows=rude_word") == [2]
    assert len(moderator.read("/admin/audit?user=rude_word")["items"]) == 1
    assert "had this handle before" in moderator.browser().page("/admin/users?q=rude_word").text


@pytest.mark.parametrize("path", ["users?follows=", "audit?user=", "audit?actor="])
def test_a_filter_that_names_nobody_says_so(alice, moderator, path):
    def said(typed):
        return moderator.browser().page(f"/admin/{path}{typed}").select_one(".empty-heading").text

    assert said("@alcie") == "There is no such account: @alcie"
    assert said("999") == "There is no such account: 999"
    assert "no such account" not in said("@alice")
