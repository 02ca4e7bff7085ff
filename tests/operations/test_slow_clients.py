"""Promise 8: under `follows serve` with no proxy, no client holds up the others."""

import select
import socket
import sqlite3
import sys
import time
from contextlib import ExitStack, closing

import pytest
import requests

from tests.operations import wire
from tests.support.clients import PASSWORD
from tests.support.processes import Served
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow

FANS = 15_000
STALL_SECONDS = 3
ESTABLISHED = 1


def follows_with(**limits):
    code = f"from follows.server import connections; vars(connections).update({limits})"
    return (sys.executable, "-c", f"{code}; from follows.cli.main import main; main()")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """User 1 has 6 MB of followers, which is more than the kernel takes off a server's hands."""
    edges = tmp_path_factory.mktemp("graph") / "follows.csv"
    edges.write_text("".join(f"{fan},1\n" for fan in range(2, FANS + 2)))
    with Served("--no-redis", "--open-api", workers=1) as served:
        served.run("import", edges)
        with closing(sqlite3.connect(served.data_dir / "follows.db")) as database, database:
            database.execute("UPDATE users SET name = ?", ["\N{HERB}" * 100])
        key = {"Authorization": f"Bearer {served.run('key', 'create', 'tests')}"}
        served.key = key
        served.stalls = {
            "upload": wire.with_length("PUT", "/users/1/portrait", key, bytes(200_000))[:-100],
            "chunks": wire.in_chunks("POST", "/users", key, b'{"name": "Ada"}')[:-9],
            "download": wire.head("GET", "/users/1/followers.csv", key),
            "headers": wire.head("GET", "/healthz")[:-9],
            "silence": b"",
        }
        yield served


@pytest.fixture(scope="module")
def impatient(server):
    program = follows_with(STALL_SECONDS=STALL_SECONDS, MOST_CONNECTIONS=20)
    with Served("--no-redis", "--open-api", env=server.env, workers=1, program=program) as served:
        yield served


def is_dropped(client):
    """Without reading, which would be progress."""
    return client.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 1)[0] != ESTABLISHED


@pytest.mark.parametrize("kind", ["upload", "download"])
def test_others_are_served_while_a_hundred_clients_stall(server, kind):
    with ExitStack() as stack:
        stalled = [
            stack.enter_context(wire.begin(server.port, server.stalls[kind])) for _ in range(100)
        ]
        if kind == "download":
            # Downloads are heavy work, so those that find the line full are told to come back.
            assert {client.recv(12) for client in stalled} == {b"HTTP/1.1 200", b"HTTP/1.1 503"}

        assert requests.get(f"{server.url}/healthz", timeout=20).ok
        assert requests.post(f"{server.url}/users", json={"name": "Ada"}, timeout=20).ok
    assert "Traceback" not in server.output


def test_others_are_served_while_requests_wait_for_the_database(server):
    write = wire.with_length("POST", "/users", server.key, b'{"name": "Ada"}')
    with closing(sqlite3.connect(server.data_dir / "follows.db")) as database, ExitStack() as stack:
        database.execute("BEGIN IMMEDIATE")
        waiting = [stack.enter_context(wire.begin(server.port, write)) for _ in range(10)]

        assert requests.get(f"{server.url}/users/1/stats", timeout=20).ok
        assert select.select(waiting, [], [], 0)[0] == []

        database.rollback()
        assert {wire.reply_on(client)[0] for client in waiting} == {201}


def test_a_reply_with_no_body_is_sent_at_once(server):
    tag = requests.get(f"{server.url}/users/2").headers["ETag"]

    with requests.Session() as session:
        assert session.head(f"{server.url}/users/2", timeout=20).headers["ETag"] == tag
        unchanged = session.get(f"{server.url}/users/2", headers={"If-None-Match": tag}, timeout=20)
        assert unchanged.status_code == 304


def test_a_client_that_makes_no_progress_is_dropped(server, impatient):
    with ExitStack() as stack:
        stalled = {
            kind: stack.enter_context(wire.begin(impatient.port, sent))
            for kind, sent in server.stalls.items()
        }

        for kind, client in stalled.items():
            wait_until(lambda c=client: is_dropped(c), what=f"the {kind} to be dropped")
    assert "Traceback" not in impatient.output


def test_a_slow_client_that_makes_progress_is_served_to_the_end(server, impatient):
    upload = wire.with_length("POST", "/users", {}, b'{"name": "A slow sender"}')
    download = f"{impatient.url}/users/1/followers.csv"
    with (
        wire.begin(impatient.port, upload[:-20]) as sender,
        requests.get(download, headers=server.key, stream=True, timeout=30) as reader,
    ):
        pieces, text = reader.iter_content(100_000), b""
        for byte in upload[-20:]:
            time.sleep(STALL_SECONDS / 14)
            sender.sendall(bytes([byte]))
            text += next(pieces)

        assert wire.reply_on(sender)[0] == 201
        assert (text + b"".join(pieces)).count(b"\r\n") == FANS + 1


def test_when_every_connection_is_taken_the_longest_stalled_makes_room(server, impatient):
    with ExitStack() as stack:
        stalled = [
            stack.enter_context(wire.begin(impatient.port, server.stalls["headers"]))
            for _ in range(30)
        ]

        assert requests.get(f"{impatient.url}/healthz", timeout=20).ok
        assert sum(map(is_dropped, stalled)) >= 11


def test_when_stalled_uploads_fill_the_room_the_longest_stalled_gives_way(server):
    program = follows_with(MOST_WAITING_BYTES=500_000)
    with ExitStack() as stack:
        small = stack.enter_context(
            Served("--no-redis", env=server.env, program=program, workers=1)
        )
        idle, *stalled = (
            stack.enter_context(wire.begin(small.port, sent))
            for sent in [b"", *[server.stalls["upload"]] * 5]
        )

        wait_until(lambda: sum(map(is_dropped, stalled)) == 3, 10, "three to be dropped")
        assert not is_dropped(idle)


@pytest.mark.parametrize("start", [b"GET /healthz?", b"GET /healthz HTTP/1.1\r\nX-Long: "])
def test_the_address_and_headers_are_refused_at_the_stated_limit(server, start):
    def reply_to_a_head_of(size):
        end = b" HTTP/1.1" * start.endswith(b"?") + b"\r\nHost: localhost\r\n\r\n"
        with wire.begin(server.port, start.ljust(size - len(end), b"x") + end) as client:
            return wire.reply_on(client)

    assert reply_to_a_head_of(131_071)[0] == 200
    for size in (131_072, 140_000):
        status, message = reply_to_a_head_of(size)
        assert (status, b"131072" in message) == (431, True)


def test_headers_without_an_end_are_refused(server):
    with wire.begin(server.port, b"GET / HTTP/1.1\r\nX-Long: " + b"x" * 131_072) as client:
        assert wire.reply_on(client)[0] == 431


def test_a_client_that_offers_http_2_keeps_its_body_and_its_connection(server):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
    with wire.begin(server.port, b"") as client:
        for framing in (wire.with_length, wire.in_chunks):
            client.sendall(framing("POST", "/users", offer, b'{"name": "Duke"}'))
            assert wire.reply_on(client)[0] == 201


def test_a_query_may_hold_letters_that_curl_does_not_encode(server):
    sent = wire.with_length("POST", "/users?from=Zürich", {}, '{"name": "Zoë"}'.encode())

    status, body = wire.send_and_hang_up(server.port, sent)

    assert (status, "Zoë" in body.decode()) == (201, True)


def test_requests_sent_in_a_row_are_all_answered(server):
    with wire.begin(server.port, wire.head("GET", "/healthz") * 200) as client:
        client.shutdown(socket.SHUT_WR)
        assert b"".join(iter(lambda: client.recv(4096), b"")).count(b"200 OK") == 200

    assert requests.get(f"{server.url}/healthz", timeout=20).ok
    assert "Traceback" not in server.output


def test_another_apps_cookie_with_an_accent_does_not_hide_ours(server):
    form = requests.get(f"{server.url}/sign-up")
    ((name, value),) = form.cookies.items()
    cookie = f"city=Zürich; {name}={value}".encode()
    headers = {"Cookie": cookie, "X-CSRF-Token": form.json()["csrf_token"]}

    reply = requests.post(form.url, json={"name": "Urs", "password": PASSWORD}, headers=headers)

    assert reply.status_code == 201
