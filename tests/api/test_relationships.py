import pytest

from follows.graph import relations
from follows.graph.ties import Ties
from tests.support.clients import refusal


@pytest.mark.every_cache
def test_a_relationship_has_four_states(site, alice, bob):
    def state():
        return site.visitor.read("/users/1/relationships/2")["state"]

    states = [state()]
    for change in (
        lambda: alice.follow(bob),
        lambda: bob.follow(alice),
        lambda: alice.unfollow(bob),
    ):
        change()
        states.append(state())

    assert states == ["none", "following", "mutual", "followed_by"]


def test_requests_and_blocks_are_told_to_the_user_and_to_services_alone(site, alice, bob, carol):
    alice.block(bob)

    for told in (alice, site.service):
        assert told.read("/users/1/relationships/2")["blocking"]
    assert set(carol.read("/users/1/relationships/2")) == {
        "id",
        "state",
        "following",
        "followed_by",
    }
    assert bob.read("/users/2/relationships/1") == {
        "id": 1,
        "state": "none",
        **dict.fromkeys(
            [
                "following",
                "followed_by",
                "requested",
                "requested_by",
                "blocking",
                "muting",
                "notify",
            ],
            False,
        ),
    }


@pytest.mark.every_database
def test_many_relationships_come_in_the_order_asked(site, alice, bob, carol):
    site.connect([(alice, carol), (bob, alice)])

    items = alice.read("/users/1/relationships?ids=3,99,2")["items"]

    assert [item.get("state") for item in items] == ["following", None, "followed_by"]
    assert items[1] == {"id": 99, "visible": False}


def test_a_follow_between_two_hidden_accounts_is_told_only_to_them(site, alice, bob, carol):
    site.connect([(alice, bob), (alice, carol)])
    alice.edit(hide_lists=True)
    bob.edit(private=True)

    assert refusal(carol.get("/users/1/is-following/2")) == (403, "lists-hidden")
    assert bob.read("/users/1/is-following/2")["following"]
    assert bob.read("/users/1/relationships?ids=2")["items"][0]["following"]
    hidden, told = site.visitor.read("/users/1/relationships?ids=2,3")["items"]
    assert (hidden, told["state"]) == ({"id": 2, "visible": False}, "following")


def test_at_most_200_relationships_at_once(alice):
    ids = ",".join(map(str, range(200)))

    assert len(alice.read(f"/users/1/relationships?ids={ids}")["items"]) == 200
    assert alice.get(f"/users/1/relationships?ids={ids},201").status_code == 422


@pytest.mark.every_database
@pytest.mark.parametrize("more_followers", [0, 5])
def test_known_followers_are_those_one_follows(site, alice, bob, carol, more_followers):
    friends = site.fans(bob, 3)
    site.fans(bob, more_followers)
    site.connect((alice, other) for other in [*friends[:2], carol, *site.crowd(2)])

    pages = list(alice.walk("/users/1/known-followers/2?limit=1"))

    assert [page["items"][0]["id"] for page in pages] == friends[1::-1]
    assert {page["count"] for page in pages} == {2}


@pytest.mark.every_database
def test_own_lists_can_be_searched_and_cut_to_one_way_follows(site, alice, bob, carol):
    site.connect([(bob, alice), (carol, alice), (alice, bob)])

    assert alice.ids("/users/1/followers?only=one-way") == [3]
    assert alice.read("/users/1/following?only=one-way")["count"] == 0
    assert alice.ids("/users/1/followers?q=BO") == [2]
    assert alice.ids("/users/1/followers?q=bo&only=one-way") == []
    assert bob.get("/users/1/followers?q=c").status_code == 403


def test_only_a_service_that_acts_for_nobody_is_told_who_is_blocked(site, alice, bob, admin):
    bob.block(alice)
    path = f"{alice.url}/relationships"

    assert site.service.read(f"{path}/{bob.id}")["blocked_by"] is True
    assert site.service.read(f"{path}?ids={admin.id}")["items"][0]["blocked_by"] is False
    acting = site.service.get(f"{path}/{bob.id}", headers={"Follows-Act-As": str(alice.id)})
    others = [client.read(f"{path}/{bob.id}") for client in (alice, bob, admin, site.visitor)]
    assert not any("blocked_by" in told for told in (acting.json, *others))


def test_ties_has_a_field_for_each_end_of_each_relation():
    of_relations = {tie for relation in relations.ALL for tie in relation.ties}

    assert set(Ties.__struct_fields__) == of_relations | {"archived", "notify"}
