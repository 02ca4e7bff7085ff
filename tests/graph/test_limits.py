import pytest

from follows.common import clock
from tests.support.clients import refusal

pytestmark = pytest.mark.every_database


@pytest.fixture
def site(make_site):
    return make_site(daily_follow_limit=3, following_limit=2)


def test_the_daily_limit_counts_requests_but_no_repeats_and_frees_up(site, alice, bob, pass_time):
    shy = [site.person("Shy", private=True) for _ in range(3)]
    site.fans(alice, 4)
    for other in (bob, bob, shy[0], shy[0], shy[1]):
        assert alice.follow(other).status_code < 300

    refused = alice.follow(shy[2])

    assert refusal(refused) == (429, "daily-follow-limit")
    assert clock.DAY - 60 < int(refused.headers["Retry-After"]) <= clock.DAY
    assert alice.follow(bob).status_code == 200
    pass_time(clock.DAY)
    assert alice.follow(shy[2]).status_code == 202


def test_the_total_limit_grows_with_ones_followers(site, alice):
    others = site.crowd(12)
    site.connect((alice, other) for other in others[:10])
    assert refusal(alice.follow(others[10])) == (403, "following-limit")

    site.fans(alice, 10)

    assert [alice.follow(other).status_code for other in others[10:]] == [201, 403]


def test_waiting_requests_cannot_get_round_the_total_limit(site, alice):
    shy = [site.person("Shy", private=True) for _ in range(3)]
    assert [alice.follow(other).status_code for other in shy] == [202, 202, 403]

    shy[0].decline(alice)

    assert alice.follow(shy[2]).status_code == 202


def test_a_service_skips_both_limits_and_a_batch_neither(site, alice, bob):
    batch = {"follow": site.crowd(4)}

    site.service.post("/users/1/follow/batch", batch)
    bob.post("/users/2/follow/batch", batch)

    assert (alice.counts(), bob.counts()) == ((0, 4), (0, 2))
