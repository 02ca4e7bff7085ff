"""A host in another process owns the accounts."""

from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.clients import PASSWORD, refusal


@pytest.fixture
def site(make_site):
    return make_site(sign_in_url="https://app.example/sso?from=follows")


def state_of(browser, path="/sign-in?next=/settings"):
    location = browser.open("GET", path).location
    assert location.startswith("https://app.example/sso?from=follows&state=")
    return parse_qs(urlsplit(location).query)["state"][0]


def link_for(person, **body):
    return person.site.service.post(f"{person.url}/sign-in-link", body).json["url"]


def test_the_browser_that_began_is_signed_in_and_goes_on(site, alice):
    browser = site.browser()
    first_tab, _ = state_of(browser), state_of(browser, "/sign-in?next=/users")
    link = link_for(alice, state=first_tab)

    assert browser.open("GET", link).location == "/settings"
    assert browser.handle() == "alice"
    assert browser.open("GET", link).status_code == 410


def test_the_host_may_choose_where_it_leads_on_this_host_only(site, alice):
    browser = site.browser()
    link = link_for(alice, state=state_of(browser), next="/posts/1?a=b")

    assert browser.open("GET", link).location == "/posts/1?a=b"
    elsewhere = site.service.post(f"{alice.url}/sign-in-link", {"next": "//other.example"})
    assert refusal(elsewhere) == (422, "invalid")


@pytest.mark.parametrize(
    "case", ["another browser", "one that began too", "old", "none", "made up"]
)
def test_otherwise_the_link_asks_first(site, alice, pass_time, case):
    browser = site.browser()
    state = state_of(browser)
    if case in ("another browser", "one that began too"):
        browser = site.browser()
    if case == "one that began too":
        state_of(browser)
    if case == "old":
        pass_time(3601)
    link = link_for(alice, state={"none": None, "made up": "é.x"}.get(case, state))

    page = browser.page(link)

    assert browser.handle() is None
    browser.submit(page.select_one("main form"))
    assert browser.handle() == "alice"


@pytest.mark.parametrize(
    ("call", "body"),
    [
        ("GET /sign-up", None),
        ("POST /sign-up", {"name": "New", "password": PASSWORD}),
        ("POST /sign-in", {"handle": "alice", "password": PASSWORD}),
        ("GET /recover", None),
        ("POST /recover", {}),
        ("GET /settings/account", None),
        ("POST /settings/password", {"new_password": PASSWORD}),
        ("POST /settings/recovery-code", {}),
        ("DELETE /users/1", None),
        ("PATCH /users/1", {"name": "Other"}),
        ("PATCH /users/me", {"handle": "other"}),
        ("PUT /users/1/portrait", None),
        ("DELETE /users/1/portrait", None),
    ],
)
def test_what_the_host_manages_is_closed_to_users(alice, call, body):
    assert refusal(alice.open(*call.split(), body)) == (403, "managed-by-host")


def test_the_rest_of_a_profile_is_the_users_and_all_of_it_is_the_hosts(site, alice):
    assert alice.edit(name="Alice", bio="Hello", private=True).json["bio"] == "Hello"
    assert site.service.patch(alice.url, {"name": "Alicia"}).json["name"] == "Alicia"
    assert site.service.delete(alice.url).status_code == 204


def test_what_is_closed_is_not_offered(site, alice):
    browser = alice.browser()
    pages = [site.browser().page("/"), browser.page("/settings")]

    closed = "[href^='/sign-up'], [href$=account], [type=file], [name=name], [name=handle]"
    assert [page.select(closed) for page in pages] == [[], []]
