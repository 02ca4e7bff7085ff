"""The real worker, sending to real receivers."""

import re
import threading

import pytest

from follows.db import audit
from follows.webhooks import endpoints, standing
from follows.worker import lease
from tests.support import shown_replies
from tests.support.loopback import served
from tests.support.receiver import Receiver, hang, status
from tests.support.running import Running
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow


def senders():
    return [thread for thread in threading.enumerate() if "follows-webhook" in thread.name]


def test_a_refused_delivery_is_sent_again_after_a_second(running, receiver, caplog):
    running.send_to(receiver, url=receiver.url.replace("//", "//ivy:hunter2@") + "?key=hunter2")
    receiver.script = [status(503)]
    [early] = running.new_users(1)
    receiver.wait_for_tries(1)
    [late] = running.new_users(1)

    assert [event["user_id"] for event in receiver.wait_for_events(2)] == [early, late]
    refused, again, _ = receiver.tries
    assert (again.id, again.body) == (refused.id, refused.body)
    assert again.at - refused.at > 0.99
    [one] = running.run(standing.of_all)
    assert (one.failures, one.last_error) == (0, "HTTP 503")
    assert "Webhook 1 is failing: HTTP 503" in caplog.text
    assert "hunter2" not in caplog.text


def test_an_endpoint_that_hangs_delays_nothing_else_nor_the_stop(running, receiver, monkeypatch):
    monkeypatch.setattr("follows.webhooks.posting.DEADLINE_SECONDS", 600)
    with Receiver() as stuck:
        stuck.answer = hang
        running.send_to(stuck)
        running.send_to(receiver)
        for count in (1, 2, 3):
            running.new_users(1)
            stuck.wait_for_tries(1)
            receiver.wait_for_events(count)
        assert running.is_ready()

        running.worker.stop()

        assert (len(stuck.tries), senders()) == (1, [])
        assert [one.failures for one in running.run(standing.of_all)] == [0, 0]


def test_a_removed_webhook_is_sent_no_more(running, receiver):
    with Receiver() as removed:
        webhook = running.send_to(removed)
        running.send_to(receiver)
        running.new_users(1)
        removed.wait_for_events(1)
        wait_until(lambda: running.run(standing.of_all)[0].last_delivered_at)

        running.run(endpoints.remove, webhook)
        running.new_users(1)

        receiver.wait_for_events(2)
        assert len(removed.tries) == 1


def test_410_pauses_a_webhook_until_it_is_resumed(running, receiver, caplog):
    webhook = running.send_to(receiver)
    receiver.script = [status(410)]
    users = running.new_users(1)
    wait_until(lambda: "follows webhook resume 1" in caplog.text)
    users += running.new_users(1)
    assert (running.run(standing.of_all)[0].paused_because, len(receiver.tries)) == ("gone", 1)

    running.run(endpoints.resume, audit.COMMAND_LINE, webhook)

    assert [event["user_id"] for event in receiver.wait_for_events(2)] == users


def test_deliveries_use_the_same_few_threads(running, receiver):
    running.send_to(receiver)
    seen = set()
    for count in range(1, 9):
        running.new_users(1)
        receiver.wait_for_events(count)
        seen |= set(senders())

    assert 1 <= len(seen) <= 2


def test_only_the_holder_of_the_lease_sends(running, receiver, monkeypatch):
    wait_until(lambda: running.worker.holds_lease)
    first = running.run(lease.current).holder
    monkeypatch.setattr(lease, "claim", lambda holder, _: holder == first)
    with Running(running.settings.data_dir, running.settings.database_url) as other:
        running.send_to(receiver)
        for count in range(1, 6):
            other.new_users(1)
            receiver.wait_for_events(count)

        assert len(receiver.tries) == 5


def test_the_documented_receiver_tells_whom_an_event_notified(running, monkeypatch, capsys):
    text = (shown_replies.ROOT / "docs" / "webhooks.md").read_text()
    host = {"__name__": __name__}
    with served(lambda *call: host["app"](*call)) as url:
        monkeypatch.setenv(
            "FOLLOWS_WEBHOOK_SECRET", running.run(endpoints.add, f"{url}/follows")[1]
        )
        exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], host)

        for name in ("ivy", "jun"):
            running.call("PUT", f"/users/ext:{name}", {"name": name})
        running.follow(1, 2)
        wait_until(lambda: host["position"] == 3)

    assert capsys.readouterr().out == "Tell jun of follow.created\n"
