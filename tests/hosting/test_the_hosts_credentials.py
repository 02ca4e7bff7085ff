import pytest
from flask import request

from tests.support.clients import HTML, refusal

# Each test builds a site of its own.
pytestmark = pytest.mark.slow


@pytest.mark.parametrize("credentials", ["Basic aXZ5Om5vdGVz", "Bearer the.hosts.token"])
def test_credentials_that_are_not_ours_go_to_identify(make_host, monkeypatch, credentials):
    def identify(host):
        return host.people["7"] if request.headers.get("Authorization") == credentials else None

    monkeypatch.setattr(type(make_host()), "identify", identify)
    browser, headers = make_host().browser(), {"Authorization": credentials}

    page = browser.get("/social/users/me", headers=HTML | headers)

    assert (page.status_code, page.mimetype, "Ivy" in page.text) == (200, "text/html", True)
    assert browser.get("/social/static/site.js", headers=headers).status_code == 200
    # A browser sends these by itself, so they are no proof that its user meant a write.
    edit = browser.client.patch("/social/users/me", json={}, headers=headers, buffered=True)
    assert refusal(edit) == (403, "csrf")


def test_a_wrong_key_of_ours_is_still_refused(host):
    reply = host.browser("7").get("/social/users/me", headers={"Authorization": "Bearer fs_wrong"})

    assert refusal(reply) == (401, "invalid-key")


def test_beside_a_host_its_basic_password_is_passed_over(make_site):
    browser = make_site(sign_in_url="/sso").person("Ivy").browser()

    reply = browser.http.get("/users/me", headers={"Authorization": "Basic aXZ5Om5vdGVz"})

    assert reply.json["name"] == "Ivy"


def test_a_site_alone_leaves_an_apps_cookies_as_they_are(site):
    browser = site.browser()
    for name in ("session", "visitor", "flash"):
        browser.http.set_cookie(name, "the app's")

    reply = browser.open("GET", "/sign-in")

    assert [one.partition("=")[0] for one in reply.headers.getlist("Set-Cookie")] == [
        "follows.visitor"
    ]
