"""What is stored for sending, step by step, with no thread and no network."""

import json

import pytest

from follows.common import clock
from follows.db import audit, events
from follows.db.connection import write
from follows.operations import backup
from follows.webhooks import deliveries, endpoints, standing
from follows.webhooks.deliveries import Failure
from follows.worker import housekeeping

# Never sent to: the worker of a `Site` has no dispatcher.
URL = "http://127.0.0.1/hook"


def add(site, *types):
    return site.run(endpoints.add, URL, types)[0]


def drained(site, webhook_id):
    """The messages that a receiver would get, if it accepted each."""
    messages = []
    site.keep_up()
    while webhook_id in site.run(deliveries.due):
        pending = site.run(deliveries.pending, webhook_id)
        while pending:
            messages.append(json.loads(pending.delivery.body))
            pending = site.run(deliveries.accepted, pending)
    return messages


@pytest.mark.every_database
def test_deliveries_are_the_log_from_now_on_in_hundreds(site, alice):
    webhook, start = add(site), site.service.read("/events/head")["position"]
    site.fans(alice, 105)

    messages = drained(site, webhook)

    assert [len(message["data"]["items"]) for message in messages] == [100, 100, 10]
    assert {(*message, message["type"]) for message in messages} == {
        ("type", "timestamp", "data", "events")
    }
    sent = [item for message in messages for item in message["data"]["items"]]
    assert sent == site.service.read(f"/events?after={start}")["items"]


def test_only_the_types_asked_for_are_sent_however_rare(site, alice, bob, monkeypatch):
    monkeypatch.setattr("follows.graph.event_feed._MOST_SIFTED", 4)
    monkeypatch.setattr(deliveries, "MOST_EVENTS", 2)
    webhook = add(site, "follow.created", "mute.created")
    site.crowd(9)
    alice.mute(bob)
    fans = site.fans(alice, 5)
    site.crowd(5)

    sent = [item for message in drained(site, webhook) for item in message["data"]["items"]]

    assert [item["follower_id"] for item in sent] == [None, *fans]


@pytest.mark.every_database
def test_a_retry_is_the_same_whatever_has_happened_since(site):
    webhook = add(site)
    site.service.post("/users", {"name": "Ivy", "external_id": "ivy"})
    first = site.run(deliveries.pending, webhook)
    site.run(deliveries.failed, first, Failure("HTTP 500"))

    site.service.delete("/users/ext:ivy")
    site.run(write, events.append_reset)
    site.catch_up()

    assert site.run(deliveries.pending, webhook).delivery == first.delivery
    assert site.run(endpoints.retry_now, webhook)
    assert [message["type"] for message in drained(site, webhook)] == ["events", "events", "reset"]


def test_retries_come_after_a_second_and_at_last_hourly(site, monkeypatch):
    webhook, now, waits = add(site), 10**12, []
    monkeypatch.setattr(deliveries, "_now_ms", lambda: now)
    monkeypatch.setattr(deliveries, "JITTER", 0)
    site.crowd(1)
    for _ in range(15):
        site.run(deliveries.failed, site.run(deliveries.pending, webhook), Failure("HTTP 500"))
        failed_at = now
        now += 1000
        while not site.run(deliveries.due):
            now = min(failed_at + 2 * (now - failed_at), failed_at + clock.HOUR * 1000)
        waits.append((now - failed_at) // 1000)

    assert waits == [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 3600, 3600, 3600]


def test_retries_have_jitter(site, monkeypatch):
    monkeypatch.setattr(deliveries, "_now_ms", lambda: 0)
    webhook, waits = add(site), set()
    site.crowd(1)
    tenth = site.run(deliveries.pending, webhook)._replace(failures=9)
    for _ in range(10):
        site.run(deliveries.failed, tenth, Failure("HTTP 500"))
        waits.add(site.run(standing.of_all)[0].retry_at)

    assert len(waits) > 1
    assert 512 <= min(waits) <= max(waits) <= 615


@pytest.mark.parametrize(("asked", "waited"), [(7200, 7200), (float("inf"), clock.DAY)])
def test_a_receiver_gets_the_wait_that_it_asks_for_up_to_a_day(site, monkeypatch, asked, waited):
    webhook, now = add(site), 10**12
    monkeypatch.setattr(deliveries, "_now_ms", lambda: now)
    site.crowd(1)

    site.run(deliveries.failed, site.run(deliveries.pending, webhook), Failure("HTTP 429", asked))

    now += waited * 1000 - 1
    assert list(site.run(deliveries.due)) == []
    now += 1
    assert list(site.run(deliveries.due)) == [webhook]


@pytest.mark.every_database
def test_a_pause_ends_a_backlog_after_the_delivery_under_way_and_loses_nothing(site):
    webhook = add(site)
    users = site.crowd(250)
    under_way = site.run(deliveries.pending, webhook)

    site.run(endpoints.pause, audit.COMMAND_LINE, webhook)

    assert site.run(deliveries.accepted, under_way) is None
    assert drained(site, webhook) == []
    site.run(endpoints.resume, audit.COMMAND_LINE, webhook)
    sent = [item for message in drained(site, webhook) for item in message["data"]["items"]]
    assert [item["user_id"] for item in sent] == users[100:]


def test_a_clock_that_is_put_back_delays_no_retry(site, monkeypatch):
    webhook = add(site)
    site.crowd(1)
    site.run(deliveries.failed, site.run(deliveries.pending, webhook), Failure("HTTP 500"))

    monkeypatch.setattr(deliveries, "_now_ms", lambda: (clock.now() - clock.HOUR) * 1000)

    assert list(site.run(deliveries.due)) == [webhook]


@pytest.mark.parametrize("cause", ["restore", "import", "pruning"])
def test_a_position_that_is_gone_is_a_reset_even_under_a_filter(site, cause, pass_time):
    webhook = add(site, "user.created")
    site.crowd(3)
    site.keep_up()
    if cause == "restore":
        site.run(backup.make_safe_to_serve)
    elif cause == "import":
        site.run(write, events.append_reset)
    else:
        pass_time(31 * clock.DAY)
        site.run(housekeeping.sweep)

    *waiting, reset = drained(site, webhook)
    [newcomer] = site.crowd(1)
    [after] = drained(site, webhook)

    position = reset["data"]["position"]
    assert [len(one["data"]["items"]) for one in waiting] == ([] if cause == "pruning" else [3])
    assert (reset["type"], reset["data"]) == ("reset", {"position": position})
    assert [(e["position"], e["user_id"]) for e in after["data"]["items"]] == [
        (position + 1, newcomer)
    ]


@pytest.mark.every_database
def test_a_readers_wrong_position_costs_a_webhook_no_event_and_resets_only_once(site):
    webhook, users = add(site), []
    for _ in range(3):
        users += site.crowd(2)
        wrong = site.service.read("/events/head")["position"] + 1
        assert site.service.get(f"/events?after={wrong}").status_code == 410

    messages = drained(site, webhook)

    assert [message["type"] for message in messages] == ["events", "reset", "events"]
    assert [e["user_id"] for one in messages for e in one["data"].get("items", ())] == users


@pytest.mark.every_database
def test_a_process_that_has_been_overtaken_changes_nothing(site):
    webhook = add(site)
    site.crowd(1)
    stale = site.run(deliveries.pending, webhook)
    drained(site, webhook)
    site.crowd(1)
    present = site.run(deliveries.pending, webhook)

    site.run(deliveries.failed, stale, Failure("HTTP 500"))
    assert site.run(deliveries.accepted, stale) is None

    assert site.run(deliveries.pending, webhook) == present
