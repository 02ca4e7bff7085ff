"""The Django and Express examples, as a visitor meets them."""

from datetime import UTC, datetime, timedelta

import pytest
import requests
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.support import examples
from tests.support.servers import wait_until


def log_in(page, name):
    page.get_by_label("name").fill(name)
    page.get_by_label("Password").fill("notes")
    button(page, "Log in").click()


def button(within, name):
    return within.get_by_role("button", name=name, exact=True).first


def test_in_django_a_visitor_follows_and_reads_their_feed(tmp_path, open_tab):
    with examples.django_as_it_is_run(tmp_path) as django:
        page = open_tab(f"{django.url}/authors/1/")

        button(page, "Follow").click()
        log_in(page, "Otto")

        expect(button(page, "Unfollow Ivy (following)")).to_be_visible()
        expect(page.get_by_role("link", name="1 follower")).to_be_visible()
        assert page.url == f"{django.url}/authors/1/"
        page.get_by_role("link", name="Feed").click()
        expect(page.locator("article header > a")).to_have_text(["Ivy", "Ivy"])
        page.get_by_role("link", name="Ivy").first.click()
        page.get_by_role("link", name="1 follower").click()
        button(page, "Unfollow Ivy (following)").click()
        expect(button(page, "Follow Ivy")).to_be_visible()

        page.goto(f"{django.url}/social/settings/transfer")
        file = {"name": "following.csv", "mimeType": "text/csv", "buffer": "Zoë".encode()}
        page.get_by_label("Choose a file").set_input_files(file)
        button(page, "Preview").click()
        page.get_by_role("checkbox", name="Zoë").check()
        button(page, "Follow those ticked").click()
        expect(page.locator("#import .badge")).to_have_text(["Following"])

        page.goto(f"{django.url}/feed/")
        expect(page.locator("article header > a")).to_have_text(["Zoë"])
        button(page, "Log out").click()
        expect(page.get_by_role("link", name="Log in")).to_be_visible()
        page.goto(f"{django.url}/social/@Ivy")
        expect(page.get_by_label("Username")).to_be_visible()


@pytest.fixture(scope="module")
def express():
    with examples.express() as running:
        yield running


def logged_in(open_tab, express, name):
    page = open_tab(f"{express.url}/login")
    log_in(page, name)
    expect(button(page, "Log out")).to_be_visible()
    return page


def test_beside_express_a_visitor_follows_and_the_followee_hears(express, open_tab, console_errors):
    page = open_tab(express.url)

    button(page.get_by_role("listitem").filter(has_text="Ivy"), "Follow").click()
    log_in(page, "Otto")

    expect(button(page, "Unfollow Ivy (following)")).to_be_visible()
    assert page.url == f"{express.url}/"
    page.get_by_role("link", name="Ivy").click()
    expect(page.locator("li > div a")).to_have_text(["Otto"])
    expect(page.locator("li > div a")).to_have_attribute("href", "/members/m-42")
    ivy = logged_in(open_tab, express, "Ivy")
    wait_until(lambda: "Otto followed you." in ivy.request.get(express.url).text(), what="news")

    button(page, "Log out").click()
    expect(button(page, "Follow")).to_be_visible()
    assert page.request.get(f"{express.url}/social/users/me").status == 401
    # That is how the buttons learned that the session had ended.
    assert "401" in console_errors.pop()


def test_a_session_that_has_run_out_is_renewed_by_a_press(express, open_tab, console_errors):
    page = logged_in(open_tab, express, "Ivy")
    expect(button(page, "Follow Zoë")).to_be_visible()
    examples.run_sql(express, "UPDATE sessions SET expires_at = expires_at - 3601")

    button(page, "Follow Zoë").click()

    expect(button(page, "Unfollow Zoë (following)")).to_be_visible()
    assert "401" in console_errors.pop()


def test_the_next_person_at_a_browser_is_themselves(express, open_tab):
    page = logged_in(open_tab, express, "Ivy")
    page.context.clear_cookies(name="member")

    page.goto(f"{express.url}/login?next=//elsewhere.invalid/")
    log_in(page, "Zoë")

    page.wait_for_url(f"{express.url}/social/**")
    assert page.request.get(f"{express.url}/social/users/me").json()["name"] == "Zoë"


def test_only_a_fresh_delivery_that_is_signed_is_taken(express):
    ((secret,),) = examples.run_sql(express, "SELECT secret FROM webhooks")
    body, now = '{"type": "events", "data": {"items": []}}', datetime.now(UTC)

    def status(sent=body, at=now, signature=None):
        headers = {
            "Content-Type": "application/json",
            "webhook-id": "1",
            "webhook-timestamp": str(int(at.timestamp())),
            "webhook-signature": signature or Webhook(secret).sign("1", at, body),
        }
        return requests.post(f"{express.url}/social-events", sent, headers=headers).status_code

    assert status() == 204
    assert status(sent=f"{body} ") == 400
    assert status(at=now - timedelta(minutes=6)) == 400
    assert status(signature="v1,short") == 400
    assert requests.post(f"{express.url}/social-events").status_code == 400
