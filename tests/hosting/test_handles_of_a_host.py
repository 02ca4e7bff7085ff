"""A user is shown, found and linked by the handle that their host gives them."""

from urllib.parse import quote

import pytest

from follows.transfer.personal import finding
from follows.transfer.personal.reading import Listed
from tests.support.clients import REASON

# Each test builds a site of its own.
pytestmark = pytest.mark.slow

HOSTED = {"sign_in_url": "/login"}


@pytest.fixture
def site(make_site, request):
    return make_site(profile_url="/u/{handle}", **getattr(request, "param", HOSTED))


def put(site, external_id, handle):
    return site.service.open(
        "PUT", f"/users/ext:{external_id}", {"name": "X", "handle": handle}
    ).json


def head(site):
    return site.service.read("/events/head")["position"]


def link(site, user):
    found = site.person("Reader").browser().page(f"/users/{user['id']}").select_one(".hint a")
    return found and found["href"]


@pytest.mark.every_database
@pytest.mark.parametrize("site", [HOSTED, {}], indirect=True, ids=["hosted", "alone"])
def test_handles_that_differ_only_in_spelling_stay_apart(site, alice):
    spellings = ["mary.jane", "mary_jane", "Ivy", "ivy", "otto", "Otto", "Иван", "o'b<i>@x.example"]
    users = {handle: put(site, n, handle) for n, handle in enumerate(spellings)}
    before = head(site)

    assert [put(site, n, handle) for n, handle in enumerate(spellings)] == list(users.values())
    assert head(site) == before
    browser = alice.browser()
    for handle, user in users.items():
        escaped = quote(handle, safe="")
        page = browser.page(f"/@{escaped}")
        assert user["handle"] == handle
        assert page.select_one("main .handle bdi").text == f"@{handle}"
        assert page.select_one(".hint a")["href"] == f"/u/{escaped}"
        assert alice.ids(f"/users?handle={escaped}") == [user["id"]]
        assert alice.ids(f"/users?q={escaped}")[0] == user["id"]
        assert (
            alice.ids(f"/users?q=https://site.example/@{escaped}")[:1] == [user["id"]]
            or "<" in handle
        )
    shown = {row.text for row in browser.page("/users").select("main .handle bdi")}
    assert shown >= {f"@{handle}" for handle in spellings}


def test_a_handle_is_found_in_another_case_too(site, alice):
    ivy = put(site, 1, "Ivy")

    assert alice.read("/@IVY")["id"] == alice.read("/@ivy")["id"] == ivy["id"]


@pytest.mark.every_database
@pytest.mark.parametrize("freed_by", ["renaming", "deleting", "a change that we have not heard of"])
def test_a_freed_handle_goes_to_its_new_user_at_once(site, alice, freed_by):
    put(site, 1, "ivy")
    if freed_by == "renaming":
        put(site, 1, "ivy_old")
    elif freed_by == "deleting":
        site.service.delete("/users/ext:1")

    new = put(site, 2, "ivy")

    assert new["handle"] == "ivy"
    assert alice.read("/@ivy")["id"] == new["id"]
    assert link(site, new) == "/u/ivy"


def test_two_users_can_swap_their_handles(site):
    put(site, 1, "ivy"), put(site, 2, "otto")

    assert [put(site, 1, "otto")["handle"], put(site, 2, "ivy")["handle"]] == ["otto", "ivy"]


def test_two_users_with_one_handle_do_not_take_turns_at_it(site):
    put(site, 1, "ivy"), put(site, 2, "ivy")
    before = head(site)

    first, second = put(site, 1, "ivy"), put(site, 2, "ivy")

    assert (first["handle"], second["handle"], head(site)) == ("ivy_2", "ivy", before)
    assert link(site, first) is None
    put(site, 2, "otto")
    assert put(site, 1, "ivy")["handle"] == "ivy"


def test_a_key_without_staff_takes_no_handle_from_a_moderator(site, moderator):
    assert put(site, 1, "mo")["handle"] == "mo_2"


def test_a_spelling_that_a_moderator_cleared_stays_away(site, moderator):
    user = put(site, 1, "Rude.Word")
    moderator.post(f"/admin/users/{user['id']}/clearing", {"parts": ["handle"], **REASON})

    assert put(site, 1, "Rude.Word")["handle"] == f"user_{user['id']}"
    assert link(site, user) is None


@pytest.mark.every_database
def test_a_user_with_the_longest_handle_can_be_reported_and_deleted(site, alice):
    user = put(site, 1, "A." * 75)

    assert user["handle"] == "A." * 75
    assert alice.report(user["id"]).status_code == 201
    assert site.service.delete("/users/ext:1").status_code == 204


def test_a_pasted_list_finds_each_by_their_spelling(site):
    spellings = ["mary.jane", "mary_jane", "ivy", "Ivy"]
    ids = [put(site, n, handle)["id"] for n, handle in enumerate(spellings)]

    found = site.run(
        finding.find, [Listed(n, one) for n, one in enumerate(spellings)], "", "secret"
    )

    assert [(one.finding, one.user_id) for one in found] == [("match", one) for one in ids]


def test_a_handle_that_was_made_here_is_no_link_to_the_host(site):
    assert link(site, put(site, 1, None)) is None
