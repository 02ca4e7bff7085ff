"""A session that a host handed over lasts an hour."""

from urllib.parse import parse_qs, urlsplit

import pytest

from follows.accounts import sign_in
from tests.support.clients import refusal


@pytest.fixture
def site(make_site):
    return make_site(sign_in_url="https://app.example/sso", members_only=False)


def hand_over(browser, person, path="/sign-in"):
    (state,) = parse_qs(urlsplit(browser.open("GET", path).location).query)["state"]
    link = person.site.service.post(f"{person.url}/sign-in-link", {"state": state}).json["url"]
    return browser.open("GET", link)


def test_after_an_hour_a_page_goes_through_the_host_and_comes_back(site, alice, pass_time):
    browser = site.browser()
    hand_over(browser, alice)
    pass_time(3500)
    assert browser.open("GET", "/users?q=a").status_code == 200

    pass_time(101)

    assert refusal(browser.http.get("/users/me")) == (401, "session-expired")
    onward = browser.open("GET", "/users?q=a").location
    assert hand_over(browser, alice, onward).location == "/users?q=a"
    assert browser.page("/users").select_one("#status").text == ""
    assert browser.handle() == "alice"


def test_a_host_is_asked_once_and_not_at_all_after_a_sign_out(site, alice, bob, pass_time):
    lapsed, signed_out = site.browser(), site.browser()
    hand_over(lapsed, alice)
    hand_over(signed_out, bob)
    site.service.delete(f"{bob.url}/sessions")
    assert signed_out.open("GET", "/users").status_code == 200
    pass_time(3601)

    assert "app.example" in lapsed.open("GET", lapsed.open("GET", "/users").location).location

    assert lapsed.open("GET", "/users").status_code == 200
    assert (lapsed.handle(), signed_out.handle()) == (None, None)


def test_a_long_session_ends_when_a_host_takes_the_accounts_over(make_site, site, alice):
    alone = make_site()
    long_session = alone.run(sign_in.without_proof, alone.person("Old").id).session
    browser = site.browser()

    browser.http.set_cookie("follows.session", long_session)

    assert refusal(browser.http.get("/users/me")) == (401, "session-expired")


@pytest.mark.parametrize("origin", ["http://localhost", "https://other.example"])
def test_only_a_form_of_our_own_page_is_sent_again(site, alice, pass_time, origin):
    browser = site.browser()
    hand_over(browser, alice)
    form = {"csrf_token": browser.http.get("/sign-in").json["csrf_token"], "bio": "<Kept>"}
    headers = {"Accept": "text/html", "Origin": origin, "Referer": "http://localhost/settings"}
    pass_time(3601)

    refused = browser.http.patch(alice.url, data=form, headers=headers)
    page = browser.page(hand_over(browser, alice, refused.location).location)

    held = {field["name"]: field["value"] for field in page.select("#held-form input")}
    assert held == (form | {"_method": "PATCH"} if "localhost" in origin else {})
    assert not browser.page("/settings").select("#held-form")
