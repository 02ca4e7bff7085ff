"""A press counts only while what it showed holds: who was signed in, whom it named, its state."""

import pytest

from follows.accounts import passwords
from follows.accounts.callers import Actor
from follows.common import clock
from follows.graph import shown
from tests.support.clients import HTML, HTMX, PASSWORD


@pytest.fixture
def pat(site, cast):
    return site.person("Pat", password_hash=passwords.hashed(PASSWORD))


def status(reply):
    said = reply.page.select_one("#status, [hx-target='#status']").text
    return "".join(filter(str.isprintable, said)).strip()


def on(path, headers=HTML):
    return headers | {"Referer": f"http://localhost{path}"}


def sign_in(browser, page):
    return browser.submit(page.select_one("main form"), handle="pat", password=PASSWORD)


def press_follow(browser, handle):
    return browser.press(browser.page(f"/@{handle}").select_one(".follow button")).page


# What was done before the button was drawn and after, then what the press says and shows.
CHANGES = {
    "accepted": (
        lambda a, b: (b.edit(private=True), a.follow(b)),
        lambda a, b: b.accept(a),
        ("Your request was accepted, so you follow Bob.", "Following"),
    ),
    "gone private": (
        lambda a, b: a.follow(b),
        lambda a, b: b.edit(private=True),
        ("Bob is private now, so nothing was changed. Please try again.", "Following"),
    ),
    "asked again": (
        lambda a, b: a.follow(b),
        lambda a, b: (b.remove_follower(a), b.edit(private=True), a.follow(b)),
        ("You have already asked to follow Bob.", "Requested"),
    ),
    "blocked": (lambda a, b: None, lambda a, b: a.block(b), ("You already block Bob.", "Unblock")),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_stale_button_changes_nothing_and_shows_the_truth(alice, bob, change):
    before, meanwhile, expected = CHANGES[change]
    before(alice, bob)
    browser = alice.browser()
    button = browser.page("/@bob").select_one(".follow button")
    meanwhile(alice, bob)

    reply = browser.press(button, HTMX)

    assert (status(reply), reply.page.select_one("#follow-profile-2").text) == expected


@pytest.mark.every_database
def test_the_state_is_read_in_the_transaction_of_the_write(site, alice, bob, monkeypatch):
    readers, between = [], shown.ties.between

    def noting(user_id, other_id, reader):
        readers.append(reader)
        return between(user_id, other_id, reader)

    monkeypatch.setattr(shown.ties, "between", noting)

    assert site.run(shown.press, "none", Actor(alice.id), bob.id) == "followed"
    assert readers[0] is readers[1]


def test_the_embedded_button_is_held_to_its_state_and_viewer(alice, bob, carol):
    def press(who, state):
        return who.post("/buttons", {"user_id": bob.id, "shown": state, "viewer": str(alice.id)})

    bob.edit(private=True)
    assert press(alice, "none").json["items"][0]["state"] == "requested"
    bob.accept(alice)

    [button] = press(alice, "requested").json["items"]

    assert (button["state"], button["followers_count"]) == ("following", 1)
    assert "was accepted" in button["news"]
    assert press(carol, "none").json["code"] == "other-viewer"
    assert bob.list("requests") == []


def test_the_json_api_ignores_a_shown_state(alice, bob):
    alice.follow(bob)

    assert alice.delete("/users/1/follow/2?shown=requested").status_code == 204
    assert alice.list("following") == []


def test_an_old_settings_tab_is_not_offered_to_whoever_is_signed_in_now(alice, pat):
    browser = alice.browser()
    form = browser.page("/settings").select_one("main form")
    sign_in(browser, browser.page("/sign-in"))

    reply = browser.submit(form, on("/settings"), bio="Alice's words")

    assert status(reply) == "You are now signed in as Pat (@pat), so nothing was changed."
    assert reply.page.select_one("#bio").text == ""
    assert [one.read(one.url)["bio"] for one in (alice, pat)] == ["", ""]


def test_an_old_tab_of_a_page_of_ones_own_leads_to_the_new_users(alice, bob, pat):
    bob.follow(alice)
    browser = alice.browser()
    button = browser.page("/users/1/activity").select_one(".follow button")
    sign_in(browser, browser.page("/sign-in"))

    reply = browser.press(button, on("/users/1/activity", HTMX))

    assert reply.headers["HX-Redirect"] == "/users/me/activity"
    assert pat.list("following") == []


def test_back_after_signing_out_leads_the_next_person_to_their_own_page(site, pat):
    browser = site.browser()

    reply = sign_in(browser, browser.page("/users/1/activity"))

    assert (reply.status_code, reply.request.path) == (200, "/users/me/activity")


def test_a_follow_that_was_given_up_reaches_nobody(site, pat):
    browser = site.browser()
    press_follow(browser, "bob")

    page = browser.page("/sign-in?next=/@bob")
    sign_in(browser, page)

    assert (page.select(".notice"), browser.handle(), pat.list("following")) == ([], "pat", [])


def test_each_tab_follows_whom_its_form_named_however_late(site, alice, bob, pass_time):
    browser = site.browser()
    first = press_follow(browser, "alice")
    sign_up = browser.page(first.select_one(".asides a:last-child")["href"])
    press_follow(browser, "bob")
    pass_time(3 * clock.HOUR)

    browser.submit(sign_up.select_one("main form"), name="Pat", password=PASSWORD)

    assert "Alice" in sign_up.select_one(".notice").text
    assert (alice.counts()[0], bob.counts()[0]) == (1, 0)


def test_a_follow_after_a_session_has_ended_is_only_for_the_same_user(alice, pat, pass_time):
    browser = alice.browser()
    button = browser.page("/@bob").select_one(".follow button")
    pass_time(31 * clock.DAY)

    reply = sign_in(browser, browser.press(button, on("/@bob")).page)

    assert "signed in as Pat" in status(reply)
    assert pat.list("following") == []


def test_sign_up_makes_no_second_account_and_says_how_to_get_a_new_code(site):
    browser = site.browser()
    form = browser.page("/sign-up").select_one("main form")
    code = browser.submit(form, name="Pat", password=PASSWORD).page

    again = browser.page(code.select_one("meta[name=reloads-as]")["content"])
    browser.post("/sign-up", name="Second", password=PASSWORD)

    assert not again.select("main form")
    assert again.find("a", string="Make a new code")["href"] == "/settings/account"
    assert (browser.handle(), site.visitor.ids("/users?q=second")) == ("pat", [])


def test_a_suggestion_that_was_followed_is_not_dismissed(site, alice, bob, carol):
    site.connect([(alice, bob), (bob, carol)])
    browser = alice.browser()
    dismissal = browser.page("/").select_one("#dismiss-3")
    alice.follow(carol)

    reply = browser.press(dismissal, HTMX)

    assert reply.page.select_one(".follow button").text == "Following"


def test_removing_nobody_is_said_plainly(alice, bob):
    bob.follow(alice)
    browser = alice.browser()

    reply = browser.submit(browser.page("/@alice").select_one("#removal"), on("/@alice"))

    assert status(reply) == "Nobody was selected, so nobody was removed."


def test_a_press_on_someone_who_has_gone_draws_the_page_without_them(alice, bob):
    browser = alice.browser()
    button = browser.page("/users").select_one("#follow-row-2")
    bob.delete(bob.url)

    reply = browser.press(button, on("/users"))

    assert (reply.request.path, status(reply)) == ("/users", "There is no such user.")
    assert not reply.page.select("[data-row='2']")
    assert browser.press(button, on("/users", HTMX)).headers["HX-Refresh"] == "true"


def test_the_bell_keeps_the_lists_filter(site, alice, bob):
    site.connect([(alice, bob), *((bob, one) for one in site.crowd(21, "Friend"))])
    alice.ring(bob)
    browser, path = alice.browser(), "/users/2/following?kind=person"

    reply = browser.press(browser.page(path).select_one("#bell"), on(path, HTMX))

    assert reply.page.select_one("#matches").text == "21 matches"
    assert "kind=person&cursor=" in reply.page.select_one("[rel=next]")["href"]
