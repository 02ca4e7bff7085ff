"""A host app that has users of its own."""

import pytest

from tests.support.clients import refusal


@pytest.fixture
def service(site):
    for name in ("a", "b"):
        site.service.post("/users", {"name": name.upper(), "external_id": f"user {name}"})
    site.service.post("/users/ext:user a/follow", {"followee_id": "ext:user b"})
    return site.service


@pytest.mark.every_database
def test_a_known_external_id_is_200_with_that_user_and_case_matters(service):
    again = service.post("/users", {"name": "Other", "external_id": "user a"})

    assert (again.status_code, again.json["id"], again.json["name"]) == (200, 1, "A")
    assert service.post("/users", {"name": "Other", "external_id": "USER A"}).status_code == 201


@pytest.mark.every_database
def test_later_users_are_numbered_on_from_a_chosen_id(service):
    assert service.post("/users", {"name": "Big", "id": 2**53 + 1}).json["id"] == 2**53 + 1
    assert service.post("/users", {"name": "Next"}).json["id"] == 2**53 + 2
    assert refusal(service.post("/users", {"name": "Late", "id": 1})) == (422, "taken")


@pytest.mark.every_cache
def test_external_ids_are_in_every_list_that_a_service_reads(service):
    assert service.read("/users/ext:user b/followers")["items"][0]["external_id"] == "user a"
    assert service.read("/users/ext:user b/followers/ids")["external_ids"] == ["user a"]
    assert service.ids("/users?ids=ext:user b,ext:none,1") == [2, 1]
    assert service.read("/users/1/relationships?ids=ext:user b")["items"][0]["following"]
    event = service.read("/events")["items"][-1]
    assert (event["follower_external_id"], event["followee_external_id"]) == ("user a", "user b")


def test_an_external_id_with_a_slash_or_a_comma_can_be_looked_up(service):
    made = service.post("/users", {"name": "C", "external_id": "org/7,c"}).json

    assert service.ids("/users?external_id=org/7,c") == [made["id"]]
    assert service.post("/users/1/follow", {"followee_id": "ext:org/7,c"}).status_code == 201


@pytest.mark.every_cache
def test_nobody_else_sees_or_uses_an_external_id(site, service):
    carol = site.person("Carol")

    for path in ("/users/1", "/users/2/followers", "/users/2/followers/ids", "/users?q=a"):
        service.get(path)
        assert "user a" not in carol.get(path).text
    assert carol.get("/users/ext:user a").status_code == 403
    assert carol.follow("ext:nobody").status_code == 403
    assert site.visitor.get("/users/ext:user a").status_code == 401


def test_creating_a_known_user_again_tells_of_a_suspension(site):
    new = {"name": "Eve", "external_id": "e1"}
    assert site.service.post("/users", new).json["suspended"] is False

    site.service.post("/admin/users/ext:e1/suspension", {"reason": "Spam"})

    assert site.service.post("/users", new).json["suspended"] is True
