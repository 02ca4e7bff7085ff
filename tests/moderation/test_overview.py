import pytest
from sqlalchemy import update

from follows.common import clock
from follows.db.connection import write
from follows.db.models import Webhook
from follows.webhooks import endpoints
from tests.support.clients import REASON

pytestmark = pytest.mark.every_database


def signals(site, moderator):
    """The accounts of each kind of signal, after the worker's own scan."""
    site.catch_up()
    found = moderator.read("/admin/signals")["items"]
    return {signal["kind"]: sorted(moderator.ids(signal["url"])) for signal in found}


def test_totals_and_gains_count_what_people_did(site, alice, bob, carol, moderator, pass_time):
    alice.follow(bob)
    pass_time(3 * clock.DAY)
    site.connect([(alice, carol), (bob, carol), (carol, alice), (bob, alice)])
    bob.unfollow(alice)
    site.catch_up()

    def sums(span):
        totals = moderator.read(f"/admin?span={span}")["totals"]
        return [sum(one[name] for one in totals) for name in ("sign_ups", "follows", "unfollows")]

    assert (sums("hours"), sums("days")) == ([0, 4, 1], [4, 5, 1])
    growing = moderator.read("/admin")["fastest_growing"]
    assert [(one["user"]["id"], one["gained"]) for one in growing] == [(3, 2), (1, 1)]


@pytest.mark.every_cache
def test_the_overview_says_how_redis_is(site, moderator):
    expected = {"absent": "off", "down": "down"}.get(site.cache, "up")

    assert moderator.read("/admin")["health"]["redis"] == expected


def test_a_wave_is_new_accounts_that_follow_the_same_people(site, moderator, pass_time):
    targets, old_fans = site.crowd(6, "Star"), site.crowd(3, "Old")
    pass_time(8 * clock.DAY)
    bots, (newcomer,) = site.crowd(25, "Bot"), site.crowd(1)
    site.connect((a, b) for a in bots + old_fans for b in targets)
    site.connect((newcomer, b) for b in [*targets[:2], *old_fans])

    assert signals(site, moderator) == {"wave": bots}
    assert moderator.read("/admin/signals")["items"][0]["target_ids"] == targets
    assert moderator.ids("/admin/users?status=suspended") == []


def test_a_wave_keeps_its_address_until_it_has_been_dealt_with(site, moderator):
    targets, bots = site.crowd(5, "Star"), site.crowd(22, "Bot")
    site.connect((a, b) for a in bots for b in targets)

    def review():
        return [signal["url"] for signal in moderator.post("/admin/signals/scan").json["items"]]

    (url,) = review()
    for dealt_with in range(1, 5):
        moderator.suspend(bots[dealt_with - 1])
        assert (review(), moderator.ids(url)[::-1]) == ([url], bots[dealt_with:])

    rest = moderator.post("/admin/bulk", {"action": "suspend", "user_ids": bots}).json["url"]
    moderator.post(f"{rest}/run", {"exclude": bots[-1:], **REASON})
    assert review() == []


def test_sparing_in_a_preview_that_is_not_run_takes_nobody_out_of_a_wave(site, moderator):
    targets, bots = site.crowd(5, "Star"), site.crowd(22, "Bot")
    site.connect((a, b) for a in bots for b in targets)
    assert signals(site, moderator) == {"wave": bots}
    cancelled, part = (
        moderator.post("/admin/bulk", {"action": "suspend", "user_ids": ids}).json["url"]
        for ids in (bots, bots[:10])
    )

    moderator.post(f"{cancelled}/exclusions", {"exclude": bots[10:]})
    moderator.post(f"{part}/run", REASON)

    (wave,) = moderator.post("/admin/signals/scan").json["items"]
    assert sorted(moderator.ids(wave["url"])) == bots[10:]


def test_closed_reports_leave_the_signals_at_once(site, cast, moderator):
    first, second = site.crowd(2)
    for reporter in cast:
        reporter.report(first)
        reporter.report(second)
    (signal,) = moderator.post("/admin/signals/scan").json["items"]
    verdict = {"outcome": "dismissed", **REASON}

    moderator.post(f"/admin/users/{first}/verdict", verdict)
    assert moderator.ids(signal["url"]) == [second]
    assert moderator.read(f"/admin/users/{first}")["signals"] == []

    moderator.post(f"/admin/users/{second}/verdict", verdict)
    assert moderator.read("/admin")["signals"] == []


def test_the_overview_says_when_a_webhook_fails_or_is_paused(site, moderator, admin):
    def warnings(reader):
        return [
            " ".join(b.text.split()) for b in reader.browser().page("/admin").select(".notice b")
        ]

    site.run(endpoints.add, "http://127.0.0.1/hook")
    (webhook,) = admin.ids("/admin/webhooks")
    assert warnings(admin) == []

    site.run(write, lambda connection: connection.run(update(Webhook).values(failures=3)))
    assert warnings(admin) == warnings(moderator) == ["1 webhook is failing."]

    admin.open("PUT", f"/admin/webhooks/{webhook}/pause")
    assert warnings(admin) == ["1 webhook is paused."]


def test_following_things_raises_no_signal_and_hides_no_wave(site, alice, moderator):
    topics = [site.thing(f"Topic {n}") for n in range(50)]
    stars, readers, bots = site.crowd(4, "Star"), site.crowd(20), site.crowd(20, "Bot")
    site.connect((a, b) for a in readers + bots for b in topics[:6])
    site.connect((alice, topic) for topic in topics)
    alice.post(f"{alice.url}/follow/batch", {"unfollow": topics})
    assert signals(site, moderator) == {}
    overview = moderator.read("/admin")
    assert overview["fastest_growing"] == []
    assert sum(hour["sign_ups"] for hour in overview["totals"]) == 48

    site.connect((a, b) for a in bots for b in stars)

    (wave,) = moderator.post("/admin/signals/scan").json["items"]
    assert (wave["target_ids"], wave["accounts"]) == (stars, 20)


def test_a_burst_is_fifty_follows_in_ten_minutes(site, alice, bob, moderator, pass_time):
    others = site.crowd(50)
    site.connect((bob, other) for other in others[:25])
    pass_time(11 * clock.MINUTE)
    site.connect([*((bob, other) for other in others[25:]), *((alice, other) for other in others)])

    assert signals(site, moderator) == {"burst": [alice.id]}
    assert moderator.read("/admin/users/1")["signals"] == ["50 follows within 10 minutes"]


def test_churn_is_undoing_fresh_follows_and_not_tidying_old_ones(
    site, alice, bob, moderator, pass_time
):
    others = site.crowd(20)
    site.connect((bob, other) for other in others)
    pass_time(5 * clock.DAY)
    site.connect((alice, other) for other in others)
    for person in (alice, bob):
        person.post(f"{person.url}/follow/batch", {"unfollow": others})

    assert signals(site, moderator) == {"churn": [alice.id]}


def test_complaints_count_people_and_end_with_a_suspension(site, alice, bob, carol, moderator):
    for n, person in enumerate(site.person("Someone") for _ in range(5)):
        person.block(alice)
        bob.report(carol)
        if n < 3:
            person.report(bob)
    assert signals(site, moderator) == {"complaints": [1, 2]}

    moderator.suspend(alice)
    moderator.suspend(bob)

    assert moderator.read("/admin/signals")["items"] == []


def test_no_signal_tells_moderators_of_reports_about_them(site, cast, moderator):
    for person in cast:
        person.report(moderator)

    assert signals(site, moderator) == {}
