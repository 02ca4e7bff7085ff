"""Nothing is pressed unseen: behind a dialog or a menu, by Enter, or from an old tab."""

import pytest
from playwright.sync_api import expect

from follows.accounts import sign_in

PHONE = {"has_touch": True, "is_mobile": True, "viewport": {"width": 360, "height": 740}}
WAYS = {"mouse": {}, "touch": PHONE, "no scripts": {"java_script_enabled": False}}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def middle_of(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def press_at(page, way, point):
    (page.touchscreen.tap if way == "touch" else page.mouse.click)(*point)


@pytest.mark.parametrize("way", WAYS)
def test_a_press_beside_a_menu_or_a_dialog_only_closes_it(alice, bob, open_tab, way):
    alice.follow(bob)
    page = open_tab("/@bob", alice, **WAYS[way])
    following, menu = middle_of(page.locator("#follow-profile-2")), page.locator("#profile-menu")
    writes = []
    page.on("request", lambda call: call.method == "POST" and writes.append(call.url))

    menu.click()
    press_at(page, way, following)
    expect(button(page, "Mute")).to_be_hidden()
    menu.click()
    button(page, "Block").click()
    expect(button(page, "Cancel")).to_be_focused()
    for _ in range(4):
        page.keyboard.press("Tab")
        assert page.locator(":focus:not(dialog *)").count() == 0
    press_at(page, way, following)

    expect(page.get_by_role("dialog")).to_be_hidden()
    assert (writes, alice.list("following")) == ([], [bob.id])


def test_a_menu_closes_when_the_focus_leaves_it(alice, open_tab):
    page = open_tab("/@bob", alice)
    page.locator("#profile-menu").click()
    button(page, "Block").focus()

    page.keyboard.press("Tab")

    expect(button(page, "Mute")).to_be_hidden()


@pytest.mark.parametrize("way", ["mouse", "no scripts"])
def test_enter_on_a_tick_box_removes_nobody(alice, bob, carol, open_tab, way):
    bob.follow(alice)
    carol.follow(alice)
    page = open_tab("/@alice", alice, **WAYS[way])
    page.get_by_label("Select Bob").check()

    page.get_by_label("Select Bob").press("Enter")

    page.get_by_label("Select Bob").uncheck()
    page.get_by_label("Select Carol").check()
    button(page, "Remove selected").click()
    button(page, "Remove").click()
    expect(page.get_by_role("status")).to_have_text("Removed 1 follower.")
    assert alice.list("followers") == [bob.id]


def test_enter_on_a_reports_category_files_nothing(alice, moderator, open_tab):
    page = open_tab("/reports/new?user_id=2", alice)
    spam = page.get_by_role("radio").first
    spam.check()

    spam.press("Enter")

    page.get_by_role("link", name="Cancel").click()
    expect(page.locator("#profile")).to_be_visible()
    assert moderator.read("/admin/reports")["items"] == []


def test_a_failure_is_not_hidden_behind_the_dialog(alice, open_tab, console_errors):
    page = open_tab("/@bob", alice)
    page.locator("#profile-menu").click()
    button(page, "Block").click()
    page.context.set_offline(True)

    page.get_by_role("dialog").get_by_role("button", name="Block").click()

    expect(page.get_by_role("status")).to_contain_text("could not be reached")
    expect(page.get_by_role("dialog")).to_be_hidden()
    console_errors.clear()


@pytest.mark.parametrize("way", ["mouse", "touch"])
def test_old_tabs_do_nothing_as_the_next_user(
    site, url, alice, bob, carol, open_tab, console_errors, way
):
    form = open_tab("/settings", alice, **WAYS[way])
    form.get_by_label("Bio").fill("Alice's words")
    profile = form.context.new_page()
    profile.goto("/@carol")
    session = site.run(sign_in.without_proof, bob.id).session
    form.context.add_cookies([{"name": "follows.session", "value": session, "url": url}])

    for page, name in ((form, "Save profile"), (profile, "Follow Carol")):
        with page.expect_event("load"):
            button(page, name).tap() if way == "touch" else button(page, name).click()
        expect(page.get_by_role("status")).to_contain_text("signed in as \u2068Bob")

    expect(form.get_by_label("Bio")).to_have_value("")
    assert (bob.read(bob.url)["bio"], carol.list("followers")) == ("", [])
    assert all("403" in error for error in console_errors)
    console_errors.clear()


def test_home_agrees_with_each_answer_and_a_followed_suggestion_has_no_cross(
    site, alice, bob, carol, open_tab
):
    alice.edit(private=True)
    bob.follow(alice)
    carol.follow(alice)
    site.fans(star := site.person("Star"), 2)
    page = open_tab("/", alice)
    recent, chart = page.locator("#recent"), page.locator(".you .chart")
    before = chart.inner_html()

    button(page, "Decline Carol").click()
    expect(recent.locator(".name")).to_have_text(["Bob"])
    button(page, "Accept Bob").click()
    expect(recent).not_to_contain_text("Asked to follow you")
    assert chart.inner_html() != before

    page.locator(f"#follow-suggestion-{star.id}").click()
    expect(button(page, "Do not suggest Star")).to_be_hidden()
