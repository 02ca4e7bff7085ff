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
