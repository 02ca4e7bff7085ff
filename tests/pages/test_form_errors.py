"""A refused form says all that is wrong, in our words, and drops nothing unsaid."""

import io

import pytest

from follows.accounts import passwords
from tests.support import crawling, world
from tests.support.clients import HTML, PASSWORD
from tests.support.pictures import picture

SPANISH = HTML | {"Accept-Language": "es"}


def errors(page):
    return {
        field["name"]: page.find(id=field["aria-describedby"]).text
        for field in page.select("[aria-invalid]")
    }


def status(page):
    return page.select_one("#status").text.strip()


def photo():
    return io.BytesIO(picture()), "me.png"


@pytest.mark.parametrize(
    ("path", "typed", "wrong"),
    [
        ("/sign-up", {"name": " ", "handle": "bob", "password": "short"}, "name handle password"),
        ("/sign-up", {}, "name password"),
        ("/sign-in", {}, "handle password"),
        ("/recover", {}, "handle recovery_code password"),
    ],
)
def test_a_visitors_form_shows_all_its_errors_at_once(site, bob, path, typed, wrong):
    browser = site.browser()

    reply = browser.submit(browser.page(path).select_one("main form"), **typed)

    assert (reply.status_code, list(errors(reply.page))) == (422, wrong.split())


def test_a_users_form_shows_all_its_errors_at_once(site, bob):
    browser = site.person("Dee", password_hash=passwords.hashed(PASSWORD)).browser()

    def refused(path, **typed):
        return browser.submit(browser.page(path).select_one("main form"), **typed).page

    no_picture = (io.BytesIO(b"words"), "me.png")
    profile = refused("/settings", name="", handle="bob", bio="b" * 301, portrait=no_picture)
    assert list(errors(profile)) == ["name", "handle", "bio", "portrait"]
    account = refused("/settings/account", current_password="wrong", new_password="short")
    assert list(errors(account)) == ["current_password", "new_password"]
    report = refused("/reports/new?user_id=2", comment="c" * 1001)
    assert [error.text for error in report.select("main .error")] == [
        "Choose one.",
        "The comment can have at most 1,000 characters.",
    ]


def test_an_empty_field_is_refused_in_the_pages_language_and_is_no_guess(site):
    site.person("Dee", password_hash=passwords.hashed(PASSWORD))
    browser = site.browser()
    form = browser.page("/sign-in").select_one("main form")

    for _ in range(11):
        page = browser.submit(form, SPANISH, handle="dee").page

    assert errors(page) == {"password": "Rellena este campo."}
    browser.submit(form, handle="dee", password=PASSWORD)
    assert browser.handle() == "dee"


@pytest.mark.slow
def test_no_page_for_users_leaves_a_check_to_the_browser(site):
    made = world.populate(site)
    checked = "[required], [minlength], [pattern], [type=email], [type=url], [type=number]"

    for browser in (site.browser(), made.people["owner"].browser()):
        for address, reply in crawling.pages(site.app, browser, []):
            assert reply.mimetype != "text/html" or not reply.page.select(checked), address


def test_handles_and_codes_run_left_to_right(site, alice):
    arabic = HTML | {"Accept-Language": "ar"}
    fields = {
        (path, field["name"]): field.get("dir")
        for path in ("/sign-in", "/sign-up", "/recover", "/settings", "/settings/transfer")
        for browser in [alice.browser() if "settings" in path else site.browser()]
        for field in browser.open("GET", path, arabic).page.select("#handle, #recovery_code, #list")
    }

    assert (len(fields), set(fields.values())) == (6, {"ltr"})


def test_a_dropped_photo_is_named_at_each_refusal_and_at_the_save(alice, bob):
    browser = alice.browser()
    page, told = browser.page("/settings"), "The file me.png was not saved. Choose it again."

    for more in ({"portrait": photo()}, {}):
        page = browser.submit(page.select_one("main form"), handle="bob", bio="Kept", **more).page
        assert page.select_one("#portrait-note").text == told
    form = page.select_one("main form")

    assert status(browser.submit(form, handle="alice").page) == f"Saved. {told}"
    assert alice.read(alice.url)["bio"] == "Kept"
    assert status(browser.submit(form, handle="alice", portrait=photo()).page) == "Saved."


def test_a_dropped_list_is_named_too(alice):
    browser = alice.browser()
    form = browser.page("/settings/transfer").select_one("main form")

    page = browser.submit(form, csrf_token="old", file=(io.BytesIO(b"bob"), "mine.csv")).page

    assert "mine.csv was not saved" in page.select_one("#file-note").text
