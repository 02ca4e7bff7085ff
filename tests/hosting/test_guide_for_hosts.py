"""The code in docs/your-app.md runs as it is written."""

import pytest

from follows import testing
from follows.errors import Unavailable
from follows.host import Person
from tests.support import guide

BLOCKS = ("def follow(", "def profile_facts", "def may_comment", "def everyone", "def follows_is_")


@pytest.fixture
def names(tmp_path):
    names = guide.mounted(tmp_path)
    names["app"].config["WTF_CSRF_ENABLED"] = False
    exec("".join(map(guide.block, BLOCKS)), names)
    with testing.empty(names["social"]):
        yield names
    guide.close(names)


def test_a_view_follows_and_shows_a_refusal(names):
    client = names["app"].test_client()
    assert client.post("/authors/11/follow").json["code"] == "unauthenticated"
    client.post("/login", data={"name": "Otto"})

    assert client.post("/authors/11/follow").json == {"outcome": "followed"}
    assert client.post("/authors/12/follow").json["error"] == "Cannot follow yourself."


def test_counts_lists_and_blocks(names):
    social, db = names["social"], names["db"]
    with names["app"].app_context():
        ivy, otto = db.session.scalars(db.select(names["User"]))
        post = db.session.get(names["Post"], 1)
        social.user(12).follow(11)

        facts = names["profile_facts"](otto, ivy)
        assert facts == {"counts": (1, 0), "is_following": True, "followers": [otto], "more": None}
        assert names["may_comment"](otto, post)
        social.user(11).block(12)
        assert not names["may_comment"](otto, post)


def test_the_nightly_sync(names):
    names["social"].put(Person(13, "Gone"))

    assert names["app"].test_cli_runner().invoke(args="sync-follows").output == "Deleted: [13]\n"


def test_an_outage_is_a_503(names):
    @names["app"].get("/away")
    def away():
        raise Unavailable("database-unavailable", "Away.")

    reply = names["app"].test_client().get("/away")

    assert (reply.status_code, reply.text) == (503, "Away.")


def test_the_hosts_own_test(names):
    exec(guide.block("follows.testing.empty("), names)

    with names["app"].app_context():
        names["test_a_follow_is_counted"]()


@pytest.mark.slow
def test_a_follow_table_moves_in(tmp_path, monkeypatch):
    names = guide.mounted(tmp_path)
    with names["app"].app_context(), names["db"].engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE followers (follower_id INT, followed_id INT)")
        connection.exec_driver_sql("INSERT INTO followers VALUES (12, 11)")
    guide.close(names)
    monkeypatch.chdir(tmp_path)

    for line in guide.block("flask follows import").replace("app.db", "host.db").splitlines():
        result = names["app"].test_cli_runner().invoke(args=line.split()[1:])
        assert result.exit_code == 0, result.output

    assert names["social"].user(12).page("following").ids == [11]
    names["social"].close()
