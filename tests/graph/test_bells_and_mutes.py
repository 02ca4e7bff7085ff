"""The model test takes both through blocks, suspension and deletion. These are the rest."""

import pytest

from follows.common import clock
from tests.support.clients import refusal


def mails(site):
    """Whom a host would write to about whom, going by `notified_id` alone."""
    return [
        (told, ({event["follower_id"], event["followee_id"]} - {told}).pop())
        for event in site.service.read("/events")["items"]
        if (told := event["notified_id"]) is not None
    ]


def test_the_bell_needs_a_follow_and_is_told_to_the_follower_alone(site, alice, bob):
    assert refusal(alice.ring(bob)) == (404, "not-following")
    alice.follow(bob)

    assert alice.ring(bob).json == {"notify": True, "follower_id": 1, "followee_id": 2}

    assert alice.follow(bob).status_code == 200
    assert alice.read("/users/1/relationships/2")["notify"] is True
    assert bob.read("/users/1/relationships/2").keys().isdisjoint({"notify", "muting"})


@pytest.mark.every_database
def test_bells_are_paged_in_the_order_of_their_follows(site, alice):
    fans = site.fans(alice, 6)
    for fan in (fans[4], fans[0], fans[2]):
        site.service.patch(f"/users/{fan}/follow/1", {"notify": True})

    pages = list(site.service.walk("/users/1/followers/ids?notify=true&limit=2"))

    assert [(page["ids"], page["count"]) for page in pages] == [
        ([fans[4], fans[2]], 3),
        ([fans[0]], 3),
    ]
    assert pages[1]["external_ids"] == [None]


def test_a_mute_leaves_follows_and_keeps_someone_out_of_suggestions(site, alice, bob, carol):
    site.connect([(alice, bob), (bob, alice), (bob, carol)])

    for other in (bob, carol):
        alice.mute(other)

    assert alice.counts() == (1, 1)
    assert alice.list("suggestions") == []
    assert bob.read("/users/2/relationships/1")["muting"] is False


@pytest.mark.every_database
def test_mailing_on_notified_id_sends_what_the_activity_pages_show(
    site, cast, moderator, pass_time
):
    alice, bob, carol = cast
    spammer, bore = site.person("Spammer"), site.person("Bore")
    carol.edit(private=True)
    moderator.restrict(spammer)
    alice.mute(bore)

    for follower, followee in ((spammer, alice), (bore, alice), (bob, alice), (bob, carol)):
        follower.follow(followee)
    bob.follow(site.thing("Chess"))
    carol.accept(bob)
    bob.unfollow(alice)
    bob.follow(alice)

    shown = [(one.id, actor) for one in (*cast, spammer, bore) for actor in one.list("activity")]
    assert sorted(mails(site)) == sorted(shown) == [(1, 2), (2, 3), (3, 2)]
    pass_time(8 * clock.DAY)
    bob.unfollow(alice)
    bob.follow(alice)
    assert mails(site)[3:] == [(1, 2)]
