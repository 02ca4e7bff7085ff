import pytest

pytestmark = pytest.mark.every_database


def reasons(person):
    items = person.read(f"{person.url}/suggestions")["items"]
    return {item["id"]: (item["reason"], [u["id"] for u in item["followed_by"]]) for item in items}


def test_each_suggestion_has_its_reason(site, alice, bob, carol):
    fan, star, stranger = site.crowd(3)
    site.connect([(alice, bob), (bob, carol), (fan, alice), (stranger, star)])

    assert reasons(alice) == {
        carol.id: ("followed-by", [bob.id]),
        fan: ("follows-you", []),
        star: ("popular", []),
    }


def test_someone_whom_more_of_ones_people_follow_comes_first(site, alice, bob, carol):
    once, twice = site.crowd(2)
    site.connect([(alice, bob), (alice, carol), (bob, once), (bob, twice), (carol, twice)])

    assert alice.list("suggestions") == [twice, once]


def test_a_newcomer_gets_the_most_followed(site, alice, bob, carol):
    site.fans(bob, 1)
    site.fans(carol, 2)

    assert alice.list("suggestions") == [3, 2]


def test_a_dismissed_suggestion_stays_away(site, alice, bob, carol):
    site.connect([(alice, bob), (bob, carol)])

    assert [alice.delete("/users/1/suggestions/3").status_code for _ in range(2)] == [204, 204]

    assert alice.list("suggestions") == []
