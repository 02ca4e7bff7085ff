"""`on_event` and `drain` in one process. tests/promises/ has them under gunicorn."""

import functools
import time
from dataclasses import fields
from typing import get_args

import pytest
from flask import current_app, has_app_context

from follows import testing
from follows.common import clock
from follows.db import events
from follows.db.connection import write
from follows.graph import event_feed
from follows.host import Event, Follows, Person, Thing
from follows.hosting.events import EventType
from follows.settings import Settings
from follows.webhooks import deliveries, standing
from tests.support import guide
from tests.support.servers import wait_until

IVY, OTTO, KIT = Person(7, "Ivy"), Person(8, "Otto"), Person(9, "Kit")


@pytest.fixture
def social(make_host):
    return make_host({"TESTING": True}, id_type=int).social


@pytest.fixture
def beside(site, database_url, make_host):
    """A host on the database of `site`, whose admin and worker see its handlers from outside."""
    settings = Settings(database_url=database_url)
    return make_host({"TESTING": True}, id_type=int, settings=settings).social


def heard_by(social, *types, name="listener"):
    heard = []
    social.on_event(*types, name=name)(heard.append)
    return heard


def test_events_come_in_order_in_the_hosts_ids_and_its_app_context(social):
    seen = []

    @social.on_event("follow.created")
    @social.on_event("block.created", "follow.updated")
    def tell(event):
        seen.append((event, current_app.name))

    social.follow(IVY, OTTO)
    social.follow(IVY, Thing("12", "Birds", "topic"))
    social.user(8).block(7)
    assert seen == []
    social.drain()
    social.drain()

    (follow, topic, block), apps = zip(*seen, strict=True)
    assert (follow.follower_id, follow.followee_id, follow.notified_id) == (7, 8, 8)
    assert (topic.type, topic.followee_id, topic.notified_id) == ("follow.created", "12", None)
    assert (block.blocker_id, block.blocked_id, block.follower_id) == (8, 7, None)
    assert set(apps) == {"host"}


def test_the_guides_handler_mails_once_for_a_follow_that_is_made_twice(social):
    sent = []
    names = {"__name__": "app", "social": social, "send_mail": lambda **mail: sent.append(mail)}
    exec(guide.block("def tell("), names)

    social.follow(IVY, OTTO)
    social.user(7).unfollow(8)
    social.follow(IVY, OTTO)
    social.drain()

    assert sent == [{"to": 8, "about": 7, "subject": "follow.created"}]


def test_a_handler_starts_at_the_head_and_misses_nothing_made_just_after(social):
    social.follow(IVY, OTTO)
    heard = heard_by(social)
    social.follow(OTTO, IVY)
    social.delete(8)
    social.drain()

    assert [(event.type, event.follower_id or event.user_id) for event in heard[:2]] == [
        ("follow.created", 8),
        ("user.deleted", 8),
    ]
    assert {(event.follower_id, event.followee_id) for event in heard[2:]} == {(7, 8), (8, 7)}


def test_a_handler_may_write_and_an_empty_site_has_it_too():
    social, contexts = Follows(sign_in_url="/login", id_type=int), []

    @social.on_event("follow.created")
    def follow_back(event):
        contexts.append(has_app_context())
        social.follow(event.followee_id, event.follower_id)

    for _ in range(2):
        with testing.empty(social):
            social.follow(IVY, OTTO)
            social.drain()
            assert social.user(8).is_following(7)

    assert contexts == [False] * 4


def test_drain_raises_what_a_handler_raised_and_tries_that_event_again(social):
    tries, other = [], heard_by(social, "follow.created")

    @social.on_event("follow.created")
    def flaky(event):
        tries.append(event.followee_id)
        if len(tries) == 2:
            raise KeyError("no mail today")

    for followee in (OTTO, KIT, Person(10, "Lu")):
        social.follow(IVY, followee)
    with pytest.raises(KeyError, match="no mail"):
        social.drain()
    assert len(other) == 3
    social.drain()

    assert tries == [8, 9, 9, 10]


@pytest.mark.every_database
def test_an_admin_sees_a_failure_and_pauses_the_handler_or_skips_the_event(admin, beside):
    tries = []

    @beside.on_event("follow.created", name="mail")
    def mail(event):
        tries.append(event.followee_id)
        assert event.followee_id != 8, "<no address>"

    beside.follow(IVY, OTTO)
    beside.follow(IVY, KIT)
    with pytest.raises(AssertionError):
        beside.drain()
    browser = admin.browser()
    page = browser.page("/admin/webhooks")
    assert "Handler mail" in page.text
    assert "AssertionError: <no address>" in page.text

    admin.open("PUT", "/admin/webhooks/1/pause")
    skip = page.select_one("form[action$='/skip']")
    assert "is skipped" in browser.submit(skip).text
    assert "Nothing was skipped" in browser.submit(skip).text
    beside.drain()
    assert tries == [8]

    admin.delete("/admin/webhooks/1/pause")
    beside.drain()
    assert tries == [8, 9]
    assert [entry["action"] for entry in admin.read("/admin/audit")["items"]].count(
        "skip-event"
    ) == 1


def test_a_handler_that_is_gone_is_shown_logged_and_holds_no_event(
    site, admin, beside, pass_time, caplog
):
    heard_by(beside, name="old.name")
    beside.follow(IVY, OTTO)
    beside.close()
    site.keep_up()
    assert not site.run(deliveries.due)
    assert not admin.read("/admin/webhooks")["items"][0]["unattended"]

    pass_time(31 * clock.DAY)
    site.run(standing.warn_of_unattended)

    assert "follows webhook remove 1" in admin.browser().page("/admin/webhooks").text
    assert "No process is running the handler old.name" in caplog.text
    assert site.run(write, events.prune) > 0


def test_only_a_handler_that_asks_hears_of_a_reset(site, beside):
    everything, follows = heard_by(beside), heard_by(beside, "follow.created", name="follows")
    beside.drain()
    site.run(write, events.append_reset)
    beside.follow(IVY, OTTO)
    beside.drain()

    assert (everything[0].type, follows[-1:]) == ("reset", everything[-1:])
    assert {event.type for event in follows} == {"follow.created"}


@pytest.mark.slow
def test_a_slow_handler_keeps_its_turn_and_any_page_of_the_host_starts_it(make_host):
    runs, hosts = [], [make_host(), make_host()]

    def slow(event):
        runs.append(event.followee_id)
        time.sleep(5.5 if len(runs) == 1 else 0)

    for host in hosts:
        host.social.on_event("follow.created")(slow)
        host.browser("7")
    writer = make_host().social
    wait_until(lambda: all(host.social._installation().site.is_running for host in hosts))
    writer.follow(IVY, OTTO)
    writer.follow(IVY, KIT)

    wait_until(lambda: "9" in runs)
    assert runs == ["8", "9"]


def test_mistakes_are_refused_when_the_handler_is_declared(social):
    async def later(event):
        pass

    social.on_event()(lambda event: 1)
    with pytest.raises(ValueError, match="Another handler is called"):
        social.on_event()(lambda event: 2)
    with pytest.raises(ValueError, match=r"'follow.made' is none of follow.created"):
        social.on_event("follow.made")
    with pytest.raises(ValueError, match="Name types of event"):
        social.on_event(later)
    with pytest.raises(TypeError, match="cannot be async"):
        social.on_event()(later)
    with pytest.raises(ValueError, match="a name="):
        social.on_event()(functools.partial(print))


def test_a_host_can_name_every_type_and_read_every_role():
    assert set(get_args(EventType)) == set(event_feed.TYPES)
    ours = {name for name in event_feed.Event.__struct_fields__ if "external" not in name}
    assert {field.name for field in fields(Event)} == ours
