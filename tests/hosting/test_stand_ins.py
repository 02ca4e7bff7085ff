"""People whom a host names by a bare id before it has described them."""

import pytest

from follows.host import Page, Person, Relationship, Thing
from follows.hosting import people
from tests.hosting.conftest import refusal_of


def test_reading_and_undoing_make_nobody(social, site):
    me = social.user(404)

    assert social.counts([404, "a "]) == {404: (0, 0), "a ": (0, 0)}
    assert me.relationships([7, 405]) == {7: Relationship(), 405: Relationship()}
    assert me.page("followers") == me.page("following", of=405) == Page([])
    assert not any((me.is_following(7), me.unfollow(7), social.user(7).unblock(404)))
    assert site.run(people.find_all, [404, 405]) == {}


def test_a_write_holds_at_once_and_shows_nobody_new(social):
    assert social.user(20).follow(21) == "followed"
    assert social.user(7).block(22)

    assert social.user(7).suggestions() == []
    assert refusal_of(social.user(Person(22, "Troll")).follow, 7) == "cannot-follow"


def test_the_first_put_counts_as_for_a_new_user(social, site):
    social.user(7).follow(21)

    social.put(Person(21, "Una", private=True, editable=["private"]))

    una = site.run(people.find, 21)
    assert (una.name, una.handle, una.private, una.unlisted) == ("Una", "una", True, False)


def test_a_follow_stays_if_they_turn_out_to_be_public(social):
    social.user(7).follow(21)

    social.put(Person(21, "Una", private=False))

    assert social.user(7).is_following(21)


@pytest.mark.every_database
def test_follows_become_requests_if_they_turn_out_to_be_private(social, site):
    social.user(7).follow(21, notify=True)
    social.user(21).follow(7)
    social.user(8).follow(21)
    social.put(Person(8, "Otto", suspended=True))

    social.put_many([Person(21, "Una", private=True), Person(8, "Otto", suspended=False)])

    una = social.user(21)
    assert not any(social.user(reader).can_see(21) for reader in (7, 8))
    assert (social.counts([21])[21], una.page("mutuals").ids) == ((0, 1), [])
    assert sorted(una.page("requests").ids) == [7, 8]
    assert {notice.type for notice in una.notices()} == {"request"}
    assert una.accept(7)
    assert list(social.alerts(21)) == [7]


def test_creating_them_over_http_describes_them_once(social, site):
    social.user(7).follow(21)

    for name in ("Una", "Another"):
        reply = site.service.post("/users", {"name": name, "external_id": "21", "private": True})
        assert (reply.json["name"], reply.json["private"]) == ("Una", True)
    assert social.user(21).page("requests").ids == [7]


def test_an_id_may_turn_out_to_be_a_things(make_social, site):
    social = make_social(str)
    social.user("ivy").follow("tag:birds")

    social.put(Thing("tag:birds", "Birds"))

    assert social.following("ivy", kind="topic") == ["tag:birds"]
    assert site.run(people.find, "tag:birds").handle is None


def test_nobody_stands_in_for_the_deleted_or_for_what_is_no_persons_id(social):
    social.delete(8)

    for other in (8, "tag:birds", "08"):
        assert refusal_of(social.user(7).follow, other) == "user-not-found"
    assert refusal_of(social.user(8).follow, 7) == "user-not-found"
    assert social.user(7).follow(Person(8, "Otto again")) == "followed"
