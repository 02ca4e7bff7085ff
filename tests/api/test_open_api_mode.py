import pytest

from tests.support.clients import refusal


@pytest.fixture
def site(make_site):
    return make_site(open_api=True, daily_follow_limit=1)


def test_the_three_documented_writes_need_no_key_and_know_no_limit(site, alice):
    anyone = site.visitor

    assert anyone.post("/users", {"name": "Dee"}).status_code == 201
    assert [anyone.post("/users/4/follow", {"followee_id": n}).status_code for n in (1, 2)] == [
        201,
        201,
    ]
    assert anyone.delete("/users/4/follow/1").status_code == 204


def test_nothing_else_is_opened(site, alice):
    replies = [
        site.visitor.patch("/users/1", {"name": "X"}),
        site.visitor.delete("/users/1"),
        site.visitor.post("/users/1/blocks", {"user_id": 2}),
        site.visitor.post("/users/1/follow/batch", {"follow": [2]}),
        site.visitor.post("/users/1/sign-in-link"),
        site.visitor.get("/users/1/requests"),
        site.visitor.get("/events"),
    ]

    assert {reply.status_code for reply in replies} == {401}
    assert site.visitor.post("/users", {"name": "X", "id": 9}).status_code == 403


def test_nobody_acts_for_a_user_with_a_password_or_a_role(site, moderator):
    guarded = site.person("Pat", password_hash="x")

    for user in (guarded, moderator):
        assert site.visitor.post(f"{user.url}/follow", {"followee_id": 1}).status_code == 401


def test_another_sites_page_is_refused(site):
    reply = site.visitor.post("/users", {"name": "X"}, headers={"Origin": "https://evil.example"})

    assert refusal(reply) == (403, "foreign-origin")


def test_it_is_off_by_default(make_site):
    assert make_site().visitor.post("/users", {"name": "X"}).status_code == 401
