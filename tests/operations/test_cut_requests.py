"""Promise 8: a request that did not arrive whole changes nothing."""

import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from urllib3 import encode_multipart_formdata

from tests.operations import wire
from tests.operations.live import Api
from tests.support.pictures import picture
from tests.support.processes import Served

pytestmark = pytest.mark.slow

FORM, JSON = "application/x-www-form-urlencoded", "application/json"
FRAMINGS = (wire.with_length, wire.in_chunks)


def multipart(**fields):
    return encode_multipart_formdata(fields, "boundary")[::-1]


# Most of them still mean something when they are cut.
REQUESTS = {
    "form": ("POST", "/users/1/follow", FORM, b"followee_id=23"),
    "privacy form": ("POST", "/users/1", FORM, b"_method=PATCH&bio=Hi&private=false&private=true"),
    "JSON": ("POST", "/users/1/follow", JSON, b'{"followee_id": 3}\n\n'),
    "JSON from curl": ("POST", "/users/1/blocks", FORM, b'{"user_id": 4}\n\n'),
    "CSV": (
        "POST",
        "/users/1/import?kind=following",
        "text/csv",
        b"handle\nuser5\nuser6\nuser17\n",
    ),
    "list in a form": (
        "POST",
        "/users/1/import?kind=following",
        *multipart(file=("list.csv", b"handle\nuser7\nuser18\n")),
    ),
    "picture": ("PUT", "/users/1/portrait", "image/png", picture()),
    "picture in a form": (
        "POST",
        "/users/1/portrait",
        *multipart(portrait=("me.png", picture(mode="1"))),
    ),
    "body that no view reads": ("DELETE", "/users/1/follow/9", JSON, b'{"why": "no reason"}'),
}


class Target:
    def __init__(self, served, port, key):
        self.served, self.port, self.key = served, port, key
        # Waitress shows the app only requests that have arrived whole.
        self.sees_cut_requests = port != served.port

    def encoded(self, name, framing):
        method, path, kind, body = REQUESTS[name]
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": kind}
        return framing(method, path, headers, body)

    def data(self):
        with closing(sqlite3.connect(self.served.data_dir / "follows.db")) as database:
            tables = ("users", "follows", "blocks", "portraits")
            return [database.execute(f"SELECT * FROM {table}").fetchall() for table in tables]

    def reset(self):
        api = Api(self.served.url, self.key)
        api.call("PATCH", "/users/1", {"private": True, "bio": ""})
        api.call("DELETE", "/users/1/blocks/4")
        api.call("POST", "/users/1/follow/batch", {"unfollow": list(range(2, 24))})
        api.follow(1, 9)


@pytest.fixture(scope="module")
def served():
    with Served("--no-redis", "--open-api", workers=1) as server:
        for number in range(1, 24):
            Api(server.url).new_user(f"user{number}")
        server.key = server.run("key", "create", "tests", "--user", "user1")
        yield server


@pytest.fixture(scope="module", params=["serve", "gunicorn"])
def target(served, request):
    if request.param == "serve":
        yield Target(served, served.port, served.key)
    else:
        with wire.gunicorn(served.env) as port:
            yield Target(served, port, served.key)


@pytest.mark.parametrize("framing", FRAMINGS)
def test_each_request_changes_something_when_it_is_whole(target, framing):
    target.reset()
    for name in REQUESTS:
        before = target.data()

        with wire.begin(target.port, target.encoded(name, framing)) as client:
            assert wire.reply_on(client)[0] in (200, 201, 204), name

        assert target.data() != before, name


@pytest.mark.parametrize("framing", FRAMINGS)
def test_a_request_cut_at_any_byte_changes_nothing(target, framing):
    target.reset()

    @settings(max_examples=30, derandomize=True, deadline=None, database=None)
    @given(st.data())
    def cut_anywhere(draws):
        before = target.data()
        for name in REQUESTS:
            whole = target.encoded(name, framing)
            # Once the last chunk has come, all of the request has.
            end = len(whole) - (2 if framing is wire.in_chunks else 0)
            body_at = whole.index(b"\r\n\r\n") + 4
            cut = draws.draw(st.integers(body_at, end - 1) | st.integers(1, end - 1), name)

            status, body = wire.send_and_hang_up(target.port, whole[:cut])

            assert target.data() == before
            if not target.sees_cut_requests:
                assert status is None
            elif cut >= body_at:
                assert (status, b"incomplete-request" in body) == (400, True)

    cut_anywhere()


@pytest.mark.parametrize("framing", FRAMINGS)
@pytest.mark.parametrize("body", [b"a=&" * 260_000, b"a=" + b"x" * 2**20], ids=["fields", "bytes"])
def test_a_form_past_the_limits_is_refused(target, framing, body):
    target.reset()
    headers = {"Authorization": f"Bearer {target.key}", "Content-Type": FORM}
    before = target.data()

    whole = framing("POST", "/users/1/follow", headers, b"followee_id=2&" + body)
    with wire.begin(target.port, b"") as client:
        stops_early = len(body) > 2**20 and framing is wire.with_length and target.sees_cut_requests
        client.sendall(whole[:1000] if stops_early else whole)
        assert wire.reply_on(client)[0] == 413

    assert target.data() == before
