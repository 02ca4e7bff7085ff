"""Intent, input and the ways back in, for a browser without JavaScript."""

import io

import pytest

from follows.accounts import passwords, sign_in
from follows.common import clock
from tests.support.clients import HTML, PASSWORD, REASON
from tests.support.pictures import picture


@pytest.fixture
def pat(site, cast):
    return site.person("Pat", password_hash=passwords.hashed(PASSWORD))


def status(reply):
    return reply.page.select_one("#status").text.replace("\u2068", "").replace("\u2069", "").strip()


def enter(browser, handle="pat", password=PASSWORD, **fields):
    return browser.post(
        "/sign-in", follow_redirects=True, handle=handle, password=password, **fields
    )


def test_a_visitor_who_pressed_follow_comes_back_following_once(site, bob, pat):
    browser = site.browser()
    form = browser.press(browser.page("/@bob").select_one(".follow button")).page.select_one(
        "main form"
    )

    back = browser.submit(form, handle="pat", password=PASSWORD)

    assert (back.request.path, status(back), pat.list("following")) == (
        "/@bob",
        "You follow Bob.",
        [2],
    )
    pat.unfollow(bob)
    enter(browser)
    assert pat.list("following") == []


def test_nothing_from_elsewhere_causes_a_follow(site, pat):
    browser, foreign = site.browser(), HTML | {"Origin": "https://elsewhere.example"}
    browser.open("POST", "/users/me/follow", foreign, data={"followee_id": 2})
    browser.page("/sign-in?next=/@bob&followee_id=2")

    enter(browser, next="/users/me/follow?followee_id=2&_method=POST")

    assert (browser.handle(), pat.list("following")) == ("pat", [])


def test_a_refused_form_keeps_all_and_says_that_the_picture_was_not(alice):
    browser = alice.browser()
    form = browser.page("/settings").select_one("main form")
    upload = (io.BytesIO(picture()), "me.png")

    page = browser.submit(form, handle="bob", bio="Kept", private="true", portrait=upload).page

    assert page.select_one("#handle-note").text == "That handle is taken."
    assert (page.select_one("#bio").text, page.select_one("#private").has_attr("checked")) == (
        "Kept",
        True,
    )
    assert "choose your picture again" in page.select_one(".save").text
    assert status(browser.submit(page.select_one("main form"), handle="alice")).startswith("Saved.")
    assert alice.read(alice.url)["private"]
    unchanged = browser.page("/settings").select_one("main form")
    assert status(browser.submit(unchanged)) == "Nothing was changed."


def test_a_request_that_was_declined_is_not_said_to_be_withdrawn(alice, bob):
    bob.edit(private=True)
    alice.follow(bob)
    browser = alice.browser()
    button = browser.page("/@bob").select_one(".follow button")
    bob.decline(alice)

    assert status(browser.press(button)) == "Your request to Bob was no longer waiting."


def test_someone_who_asks_again_shows_in_the_header_with_the_new_time(alice, bob, pass_time):
    bob.edit(private=True)
    alice.follow(bob)
    browser = bob.browser()
    browser.page("/users/2/activity")
    bob.decline(alice)
    pass_time(3 * clock.DAY)
    alice.follow(bob)

    page = browser.page("/")

    assert page.select_one("#asking").text.strip() == "1 waiting"
    assert {time.text for time in page.select(".person time")} == {"just now"}


def test_notices_on_a_later_page_are_still_marked_new(site, alice):
    site.fans(alice, 25)
    browser = alice.browser()

    first = browser.page("/users/1/activity")
    second = browser.page(first.select_one("[rel=next]")["href"])

    assert (len(first.select(".new")), len(second.select(".new"))) == (20, 5)
    assert not second.select(".unread") + browser.page("/users/1/activity").select(".new")


def test_a_dismissal_is_undone_and_someone_unfollowed_is_not_suggested(site, alice, bob, carol):
    site.connect([(alice, bob), (bob, carol)])
    browser = alice.browser()
    dismissal = browser.page("/").select_one("#dismiss-3")

    browser.press(browser.press(dismissal).page.select_one("#status button"))

    assert alice.list("suggestions") == [carol.id]
    alice.follow(carol)
    alice.unfollow(carol)
    assert alice.list("suggestions") == []


def test_a_later_page_whose_rows_have_gone_leads_to_the_first(site, alice):
    fans = site.fans(alice, 21)
    browser = alice.browser()
    later = browser.page("/@alice").select_one("[rel=next]")["href"]
    alice.remove_follower(fans[0])

    assert len(browser.page(later).select(".person")) == 20


def test_an_old_handle_leads_on_while_it_is_held(site, alice, bob, moderator, pass_time):
    alice.edit(handle="alicia")
    moderator.post("/admin/users/2/clearing", {"parts": ["handle"], **REASON})

    assert site.visitor.get("/@Alice").location == "/@alicia"
    assert site.visitor.get("/@bob").status_code == 404
    pass_time(31 * clock.DAY)
    assert site.visitor.get("/@alice").status_code == 404


def test_a_cleared_handle_signs_in_and_the_new_one_is_told(site, pat, moderator):
    moderator.post(f"/admin{pat.url}/clearing", {"parts": ["handle"], **REASON})
    browser = site.browser()

    assert f"It is now @{pat.read(pat.url)['handle']}," in status(enter(browser))


def test_strangers_guesses_do_not_lock_out_a_browser_that_has_signed_in(site, pat, monkeypatch):
    monkeypatch.setattr(sign_in, "PER_ACCOUNT", sign_in.PER_ACCOUNT._replace(most=2))
    own, stranger = site.browser(), site.browser()
    enter(own)
    own.post("/sign-out")

    assert [enter(stranger, password="a guess").status_code for _ in range(3)] == [401, 401, 429]
    assert enter(site.browser()).status_code == 429
    assert (enter(own).status_code, own.handle()) == (200, "pat")


def test_a_suspended_user_downloads_their_lists_after_the_right_password(
    site, bob, pat, moderator, pass_time
):
    site.connect([(pat, bob), (3, pat)])
    moderator.suspend(pat)
    site.catch_up()
    browser = site.browser()
    enter(browser, password="a guess")
    assert browser.open("GET", "/suspended/following.csv").status_code == 403

    way = enter(browser).page.select_one("main a[href='/suspended']")["href"]
    files = [
        browser.open("GET", link["href"]).text for link in browser.page(way).select("[download]")
    ]

    assert [[row.split(",")[1] for row in file.splitlines()[1:]] for file in files] == [
        ["bob"],
        ["carol"],
        [],
        [],
    ]
    assert browser.handle() is None
    pass_time(clock.HOUR)
    assert browser.open("GET", "/suspended/following.csv").status_code == 403


def test_a_key_that_another_tab_revoked_is_told_on_the_keys_page(alice):
    browser = alice.browser()
    revocation = browser.page("/settings/keys").select_one(".items form")
    browser.submit(revocation)

    page = browser.submit(revocation).page

    assert (page.h1.text, page.select_one("[role=alert]").text) == (
        "Settings",
        "There is no such key.",
    )
