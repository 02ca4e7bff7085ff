import os
import signal
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import pytest
import requests

from tests.support.hosts import gunicorn
from tests.support.servers import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.every_database]

# As in handling_host.py.
RAISES_ON, HANGS_ON = 5, 20


def test_a_handler_gets_every_event_in_order_across_a_failure_and_a_kill(site, database_url):
    def follow(fan):
        assert requests.post(f"{server.url}/follow/{fan}", timeout=30).text == "followed"

    def calls():
        # The worker's lease stays with this process, which does not have the handler.
        site.keep_up()
        assert requests.get(server.url, timeout=30).ok
        path = server.directory / "calls"
        lines = path.read_text().splitlines() if path.exists() else []
        return [tuple(map(int, line.split())) for line in lines]

    site.keep_up()
    host = ("--workers", "3", "--pythonpath", Path(__file__).parent, "handling_host:app")
    with gunicorn(*host, SQL=database_url) as server, ThreadPoolExecutor(6) as clients:
        list(clients.map(follow, range(1, 41)))

        os.kill(wait_until(lambda: dict(calls()).get(HANGS_ON)), signal.SIGKILL)
        wait_until(lambda: len(dict(calls())) == 40, what="another worker to take over")
        list(clients.map(follow, range(41, 61)))
        wait_until(lambda: len(dict(calls())) == 60)
        called = [fan for fan, _ in calls()]

    logged = [
        event["follower_external_id"]
        for event in site.service.read("/events")["items"]
        if event["type"] == "follow.created"
    ]
    assert [str(fan) for fan, _ in groupby(called)] == logged
    assert called.count(RAISES_ON) == called.count(HANGS_ON) == 2
