import pytest

from follows.host import Page, Person, Suggestion, Thing
from tests.hosting.conftest import refusal_of


@pytest.mark.every_cache
def test_a_list_is_paged_by_cursor_or_offset(social):
    for n in range(20, 25):
        social.follow(Person(n, "Fan"), 8)
    me = social.user(7)

    first = me.page("followers", of=8, limit=3, cursor="")
    rest = me.page("followers", of=8, limit=3, cursor=first.next_cursor)

    assert (first.ids, first.count) == ([24, 23, 22], 5)
    assert rest == me.page("followers", of=8, limit=3, offset=3) == Page([21, 20], 5, None)


def test_each_list_has_its_people(social):
    me = social.user(7)
    social.put(Person(7, "Ivy", private=True))
    me.follow(8), me.follow(9), me.follow(Thing("tag:birds", "Birds")), me.block(10), me.mute(11)
    social.user(8).follow(7), me.accept(8), social.user(12).follow(7), social.user(8).follow(13)

    names = ("followers", "following", "mutuals", "requests", "sent-requests", "blocks", "mutes")
    assert [me.page(name).ids for name in names] == [
        [8], ["tag:birds", 8], [8], [12], [9], [10], [11],
    ]  # fmt: skip
    assert me.page("known-followers", of=13).ids == [8]
    assert me.page("following", kind="person") == Page([8], 1)


@pytest.mark.parametrize("reader", [7, 404, None])
@pytest.mark.parametrize("name", ["followers", "following", "mutuals", "known-followers", "blocks"])
def test_a_private_accounts_lists_are_closed_to_a_stranger(social, reader, name):
    code = refusal_of(social.user(reader).page, name, of=9)

    if name == "blocks" or (name == "known-followers" and reader is None):
        assert code == ("forbidden" if reader else "unauthenticated")
    else:
        assert code == "lists-hidden"


def test_a_follower_sees_them_and_someone_blocked_does_not(social):
    social.follow(7, 9), social.user(9).accept(7), social.user(7).block(8)

    assert social.user(7).page("followers", of=9).ids == [7]
    assert refusal_of(social.user(8).page, "following", of=7) == "lists-hidden"


@pytest.mark.parametrize(
    "wrong",
    [
        {"name": "fans"}, {"limit": 0}, {"limit": 1001}, {"cursor": "x"}, {"cursor": "9" * 19},
        {"offset": -1}, {"offset": 10_000}, {"cursor": "5", "offset": 1}, {"kind": "topic"},
    ],
)  # fmt: skip
def test_a_wrong_page_is_refused(social, wrong):
    asked = {"name": "followers", **wrong}

    assert refusal_of(social.user(7).page, **asked) in ("invalid", "too-deep")


def test_suggestions_name_their_reason(social):
    social.follow(7, 8), social.follow(8, Person(10, "Rex"))

    assert social.user(7).suggestions() == [Suggestion(10, "followed-by", [8], 1)]
    assert {one.id for one in social.user(404).suggestions()} == {8, 10}


def test_notices_stay_unread_until_they_are_marked(social):
    social.follow(7, 9), social.follow(8, 9)
    pia = social.user(9)
    assert [(n.id, n.type, n.unread) for n in pia.notices(1)] == [(8, "request", True)]

    pia.mark_notices_read()

    assert [(n.id, n.unread) for n in pia.notices()] == [(8, False), (7, False)]
    assert social.user(404).notices() == []
