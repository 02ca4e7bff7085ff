import pytest

from follows.demo import community


@pytest.mark.slow
def test_the_demo_has_a_cast_a_wave_and_reports_and_is_made_once(make_site):
    site = make_site(demo=True, open_api=True)
    site.run(community.ensure_populated)
    site.run(community.ensure_populated)

    leads = site.visitor.read("/users?ids=1,2,3")["items"]
    assert [user["name"] for user in leads] == ["Alice", "Bob", "Carol"]
    for user_id in (1, 2, 3):
        among = site.visitor.read(f"/users/{user_id}/relationships?ids=1,2,3")["items"]
        assert {item["state"] for item in among} == {"none"}

    topics = site.visitor.read("/users?kind=topic")["items"]
    assert len(topics) == 7
    assert all(topic["followers_count"] > 10 for topic in topics)

    browser = site.browser()
    browser.post("/sign-in/demo", user_id=4)
    overview = browser.open("GET", "/admin", {}).json
    assert [(signal["kind"], signal["accounts"]) for signal in overview["signals"]] == [
        ("wave", community.WAVE),
        ("burst", 1),
        ("churn", 1),
        ("complaints", 1),
    ]
    assert overview["open_reports"] == 4
    assert site.differences() == []
