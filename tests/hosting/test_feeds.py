"""What feeds, sifting and alerts cost, and how they fail. test_who_sees_whom.py has the rule."""

from itertools import count, islice
from uuid import UUID

import pytest
import sqlalchemy as sa

from follows.accounts import external_ids
from follows.db.connection import Connection
from follows.graph import alerts
from follows.host import Person, Refused, Thing, Unavailable
from follows.hosting import feeds
from follows.settings import Settings
from follows.store.transaction import transactional
from tests.support.servers import free_port

AUTHOR = sa.column("author_id", sa.Integer)


@pytest.fixture
def social(make_host):
    social = make_host({"TESTING": True}).social
    social.put_many(Person(n, f"Person {n}") for n in range(1, 10))
    return social


@pytest.fixture
def reads(monkeypatch):
    seen, rows = [], Connection.rows
    monkeypatch.setattr(Connection, "rows", lambda *a, **k: seen.append(a[1]) or rows(*a, **k))
    return seen


def inside(social, function, *args):
    with social._front.call():
        return function(*args)


def test_sifting_a_thousand_rows_takes_four_statements_and_keeps_their_order(social, reads):
    me = social.user(1)
    me.mute(2)
    social.delete(3)
    reads.clear()

    kept = list(me.sift(range(1000, 0, -1), author=int))

    assert kept == [*range(1000, 3, -1), 1]
    assert len(reads) == 4


def test_sifting_reads_no_more_than_it_needs(social, reads):
    endless = count(1)
    sifted = social.user(1).sift(endless, author=int)
    assert reads == []

    assert list(islice(sifted, 20)) == list(range(1, 21))
    assert next(endless) == feeds.FIRST_BATCH + 1


def test_a_row_without_an_author_is_refused(social):
    with pytest.raises(Refused, match="None is not an id"):
        list(social.user(1).sift([None], author=lambda row: row))


def test_what_is_no_typed_column_is_refused(social):
    for wrong in ("author_id", sa.column("author_id")):
        with pytest.raises(TypeError, match="column that has a type"):
            social.user(1).feed_filter(wrong)


def test_an_author_who_is_described_is_put_first(social):
    assert not social.user(1).can_see(Person(50, "Shy", private=True))


def test_a_live_user_wins_over_the_digest_of_a_deleted_one(social):
    inside(social, transactional(external_ids.remember_deleted), "2", 9)

    assert social.user(None).can_see(2)


def test_a_uuid_is_known_in_either_spelling(social):
    shy, gone = UUID(int=1), UUID(int=2)
    social.put_many([Person(shy, "Shy", private=True), Person(gone, "Gone")])
    social.delete(gone)

    assert list(social.user(1).sift([shy.hex, gone.hex, gone], author=str)) == []
    assert social.user(shy).can_see(shy.hex)


def test_alerts_are_read_lazily_and_name_each_reader_once(social, reads, monkeypatch):
    monkeypatch.setattr(feeds, "ALERTS_AT_ONCE", 2)
    monkeypatch.setattr(alerts, "_PARTS_AT_ONCE", 2)
    topics = [Thing(f"tag:{n}", "Tag") for n in range(3)]
    for reader in range(2, 10):
        for source in (1, topics[reader % 3]):
            social.user(reader).follow(source, notify=True)
    reads.clear()

    walk = social.alerts(1, topics=[*topics, "tag:unknown"])
    assert reads == []
    told = list(islice(walk, 2))
    for reader in (9, 2):
        social.user(reader).unfollow(1)
    social.user(3).follow(topics[1], notify=True)
    social.user(4).mute(1)

    assert told + list(walk) == ["9", "8", "7", "6", "5", "3", "2"]


def test_one_topic_in_place_of_a_list_is_refused(social):
    with pytest.raises(TypeError, match="Give a list"):
        social.alerts(1, topics="tag:birds")


def test_nothing_is_guessed_while_the_database_is_away(make_host):
    settings = Settings(database_url=f"postgresql://nobody@127.0.0.1:{free_port()}/follows")
    social = make_host({"TESTING": True}, settings=settings).social

    for call in (
        lambda: social.user(1).feed_filter(AUTHOR),
        lambda: social.user(None).can_see(2),
        lambda: list(social.user(1).sift([2], author=int)),
        lambda: list(social.alerts(2)),
    ):
        with pytest.raises(Unavailable):
            call()


@pytest.mark.parametrize("spelling", ["9", "09", "+9", " 9"])
def test_another_spelling_of_a_number_is_no_stranger(make_social, spelling):
    social = make_social(int)
    social.put_many([Person(7, "Ivy"), Person(9, "Pia", private=True)])

    assert not social.user(7).can_see(spelling)
    assert social.user(spelling).can_see(9)
    social.user(9).block(7)
    assert social.is_blocked(7, spelling)
