import pytest
from playwright.sync_api import expect

from tests.support.clients import PASSWORD

BUTTON = "#follow-profile-2"
FOLLOWERS = "[data-count=followers-2]"


def test_a_newcomer_signs_up_follows_scrolls_and_unfollows(site, bob, open_tab):
    site.fans(bob, 65)
    page = open_tab("/@bob")
    page.get_by_label("Follow Bob").click()
    page.get_by_role("link", name="Create an account").click()
    page.get_by_label("Name").fill("Pat")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign up").click()
    page.get_by_role("link", name="I have saved it").click()
    expect(page).to_have_url("/@bob")
    expect(page.locator(FOLLOWERS)).to_have_text("66 followers")
    page.evaluate("window.neverReloaded = true")
    page.locator(BUTTON).click()
    expect(page.locator(FOLLOWERS)).to_have_text("65 followers")

    # Slow enough for the second click to land on the button that the first one brought.
    page.locator(BUTTON).hover()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator(BUTTON)).to_have_text("Following")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.locator(FOLLOWERS)).to_have_text("66 followers")
    for shown in (20, 40, 60):
        expect(page.locator(".person")).to_have_count(shown)
        page.mouse.wheel(0, 20_000)
    expect(page.locator(".end")).to_have_text("That’s everyone.")
    assert len(set(page.locator(".person .handle").all_inner_texts())) == bob.counts()[0] == 66

    page.locator(BUTTON).click()
    expect(page.locator(FOLLOWERS)).to_have_text("65 followers")
    page.locator(BUTTON).dblclick()
    expect(page.locator(FOLLOWERS)).to_have_text("66 followers")
    assert page.evaluate("window.neverReloaded")


def test_the_button_works_by_keyboard_and_keeps_its_focus_and_width(alice, open_tab):
    page = open_tab("/@bob", alice)
    button = page.locator(BUTTON)
    width = button.bounding_box()["width"]
    button.focus()

    for key, label, news in (("Enter", "Following", "You follow"), ("Space", "Follow", "any more")):
        page.keyboard.press(key)
        expect(button).to_have_text(label)
        expect(button).to_be_focused()
        expect(page.get_by_role("status")).to_contain_text(news)
        assert button.bounding_box()["width"] == width


def test_a_rows_button_updates_the_counts_and_the_badge(alice, bob, open_tab):
    bob.follow(alice)
    page = open_tab("/@alice", alice)

    page.get_by_label("Follow back Bob").click()

    expect(page.locator("[data-count=mutuals-1]")).to_have_text("1 mutual")
    expect(page.locator(".person .badges")).to_have_text("Mutual")
    expect(page.locator("#follow-row-2")).to_be_focused()


def test_following_paging_and_blocking_work_without_javascript(site, alice, bob, open_tab):
    site.fans(bob, 20)
    page = open_tab("/@bob", alice, java_script_enabled=False)

    page.locator(BUTTON).click()
    expect(page.locator(FOLLOWERS)).to_have_text("21 followers")
    page.get_by_role("link", name="Load more").click()
    expect(page.locator(".person .name")).to_have_text("Fan 0")
    page.locator(BUTTON).click()
    expect(page.locator(FOLLOWERS)).to_have_text("20 followers")
    page.get_by_label("More actions").click()
    page.get_by_role("button", name="Block").click()
    page.get_by_role("dialog").get_by_role("button", name="Block").click()

    expect(page.locator(BUTTON)).to_have_text("Unblock")


@pytest.mark.parametrize(
    ("fault", "news"),
    [
        (lambda route: route.abort("connectionrefused"), "could not be reached"),
        (lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"), "not answering"),
    ],
    ids=["gone", "behind a proxy"],
)
def test_a_server_that_has_gone_away_is_told_and_the_button_works_later(
    alice, open_tab, console_errors, fault, news
):
    page = open_tab("/@bob", alice)
    page.route("**/follow?*", fault)

    page.locator(BUTTON).click()
    expect(page.get_by_role("status")).to_contain_text(news)
    expect(page.locator(BUTTON)).to_have_text("Follow")
    page.unroute("**/follow?*")
    page.locator(BUTTON).click()

    expect(page.locator(BUTTON)).to_have_text("Following")
    console_errors.clear()


def test_a_refusal_is_announced_and_leaves_the_button(alice, bob, open_tab, console_errors):
    page = open_tab("/@bob", alice)
    bob.block(alice)

    page.locator(BUTTON).click()

    expect(page.get_by_role("status")).to_have_text("You cannot follow this account.")
    expect(page.locator(BUTTON)).to_have_text("Follow")
    assert "403" in console_errors.pop()


def test_a_failure_to_load_more_goes_when_it_is_tried_again(
    site, alice, bob, open_tab, console_errors
):
    site.fans(bob, 25)
    page = open_tab("/@bob", alice)
    page.route("**/followers?*", lambda route: route.abort())
    page.mouse.wheel(0, 20_000)
    expect(page.get_by_role("status")).to_contain_text("could not be reached")
    page.unroute("**/followers?*")

    page.get_by_role("link", name="Load more").dispatch_event("click")

    expect(page.locator(".person")).to_have_count(25)
    expect(page.get_by_role("status")).to_have_text("")
    console_errors.clear()
