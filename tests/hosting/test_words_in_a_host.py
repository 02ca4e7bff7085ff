"""Where a host owns the accounts, our pages ask nobody to do what they cannot."""

import io

from bs4 import BeautifulSoup

from follows.host import Person
from tests.support.clients import HTML
from tests.support.pictures import picture


def page(browser, path):
    return BeautifulSoup(browser.get(path, headers=HTML, follow_redirects=True).text, "html.parser")


def test_an_empty_directory_invites_nobody_to_sign_up(make_host):
    host = make_host({"FOLLOWS_MEMBERS_ONLY": False})

    text = page(host.browser(), "/social/users").text

    assert "Nobody is here yet" in text
    assert "sign up" not in text.lower()


def test_someone_suspended_is_not_asked_to_sign_in(host):
    host.social.put(Person("7", "Ivy", suspended=True))
    host.people["7"] = Person("7", "Ivy", suspended=True)
    browser = host.browser("7")

    for path in ("/social/", "/social/users", "/social/settings", "/social/nothing"):
        shown = page(browser, path)
        assert "sign in" not in shown.text.lower(), path
        assert shown.select_one("header a[href='/social/suspended']"), path


def test_settings_saved_after_the_login_ended_keep_their_text_and_name_the_photo(host):
    browser = host.browser("7")
    form = page(browser, "/social/settings").select_one("main form")
    bio = "أحب مراقبة الطيور، " * 15
    typed = {one["name"]: one["value"] for one in form.select("[type=hidden]")}
    typed |= {"bio": bio, "portrait": (io.BytesIO(picture()), "me.png")}
    headers = HTML | {"Origin": "http://localhost", "Referer": "http://localhost/social/settings"}

    browser.get("/as/nobody")
    browser.client.post(form["action"], data=typed, headers=headers, buffered=True)
    browser.get("/as/7")
    held = page(browser, "/social/settings").select_one("#held-form")
    again = {one["name"]: one["value"] for one in held("input")}
    browser.client.post(held["action"], data=again, headers=headers, buffered=True)

    saved = page(browser, "/social/settings")
    assert saved.select_one("#bio").text == bio.strip()
    assert saved.select_one("#status").text.strip() == (
        "Saved. The file me.png was not saved. Choose it again."
    )
