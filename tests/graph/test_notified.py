"""A host that mails on `notified_id` alone, through any run of changes."""

import random

import pytest

from follows.common import clock
from tests.support.clients import id_of


@pytest.mark.slow
def test_a_mail_goes_out_for_each_new_notice_and_for_nothing_else(site, moderator, pass_time):
    chance, people = random.Random(3), [site.person(name) for name in "ABCD"]
    steps = [
        *[lambda a, b: a.follow(b), lambda a, b: a.accept(b)] * 4,
        *[lambda a, b: a.unfollow(b), lambda a, b: a.unmute(b), lambda a, b: a.unblock(b)] * 2,
        lambda a, b: a.post(f"{a.url}/follow/batch", {"follow": [id_of(p) for p in people]}),
        lambda a, b: a.decline(b),
        lambda a, b: a.mute(b),
        lambda a, b: a.block(b),
        lambda a, _: a.edit(private=chance.random() < 0.6),
        lambda a, _: moderator.restrict(a),
        *[lambda a, _: moderator.lift_restriction(a)] * 2,
        lambda a, _: (moderator.suspend(a), moderator.lift_suspension(a)),
        lambda *_: pass_time(4 * clock.DAY),
    ]

    def shown():
        pages = {one.id: site.service.read(f"{one.url}/activity")["items"] for one in people}
        return {(i, item["id"], item["type"] == "accepted") for i in pages for item in pages[i]}

    position, mailed = 0, set()
    for _ in range(300):
        chance.choice(steps)(*chance.sample(people, 2))
        log = site.service.read(f"/events?after={position}")
        position = log["position"]
        mails = {
            (to, event["follower_id"] + event["followee_id"] - to, to == event["follower_id"])
            for event in log["items"]
            if (to := event["notified_id"])
        }
        mailed |= mails
        assert mails <= shown() <= mailed
    assert len(mailed) > 8
