"""Callers of a real server."""

import subprocess
import threading
from contextlib import contextmanager

import requests

from tests.support.servers import wait_until


class Api:
    """Each call has a connection of its own, so that calls spread over the workers."""

    def __init__(self, url, key=None):
        self.url = url
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}

    def call(self, method, path, body=None):
        return requests.request(
            method, self.url + path, json=body, headers=self.headers, timeout=30
        )

    def get(self, path):
        return self.call("GET", path)

    def new_user(self, name="Someone"):
        reply = self.call("POST", "/users", {"name": name})
        assert reply.status_code == 201, reply.text
        return reply.json()["id"]

    def follow(self, follower_id, followee_id):
        return self.call("POST", f"/users/{follower_id}/follow", {"followee_id": followee_id})

    def new_fan(self, followee_id):
        fan = self.new_user("Fan")
        assert self.follow(fan, followee_id).status_code == 201
        return fan

    def followers(self, user_id):
        """Oldest first."""
        return sorted(self.get(f"/users/{user_id}/followers/ids").json()["ids"])


def use_link(link, session=None, **fields):
    """Returns a signed-in `requests.Session`."""
    session = session or requests.Session()
    token = session.get(link).json()["csrf_token"]
    reply = session.post(link, json=fields, headers={"X-CSRF-Token": token})
    assert reply.status_code == 200, reply.text
    return session


@contextmanager
def repeating(write):
    """Calls `write` in the background, at most 5,000 times. Yields the list of its results."""
    results, stop = [], threading.Event()

    def repeat():
        while not stop.wait(0.01) and len(results) < 5000:
            results.append(write())

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        wait_until(lambda: len(results) >= 5, what="the first writes")
        yield results
        assert thread.is_alive()
    finally:
        stop.set()
        thread.join()


def _running():
    """Each process's parent and name. Zombies are left out."""
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat=,comm="], text=True)
    rows = (line.split(None, 3) for line in table.splitlines())
    return {int(pid): (int(parent), name) for pid, parent, state, name in rows if state[0] != "Z"}


def descendants(pid):
    """Names by process id."""
    running, found = _running(), {}
    waiting = [pid]
    while waiting:
        ancestor = waiting.pop()
        children = {i: name for i, (parent, name) in running.items() if parent == ancestor}
        found |= children
        waiting += children
    return found


def still_running(pids):
    return set(pids) & _running().keys()
