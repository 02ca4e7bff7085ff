"""What a person meant outlasts a sign-in, a search, a refusal and an old tab."""

import pytest
from playwright.sync_api import expect

from follows.accounts import passwords, pictures
from follows.common import clock
from tests.support.clients import PASSWORD
from tests.support.pictures import picture


@pytest.fixture
def pat(site, cast):
    return site.person("Pat", password_hash=passwords.hashed(PASSWORD))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def sign_in(page):
    page.get_by_label("Handle").fill("pat")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")


def test_a_visitors_follow_outlasts_the_headers_sign_up_link_and_a_reload(site, bob, open_tab):
    page = open_tab("/users", java_script_enabled=False)
    page.get_by_label("Follow Bob").click()
    expect(page.locator(".notice")).to_contain_text("you will follow Bob")
    page.get_by_role("banner").get_by_role("link", name="Sign up").click()
    page.get_by_label("Name").fill("Pat")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign up")
    expect(page.get_by_role("link", name="I have saved it")).to_have_attribute("href", "/@bob")

    page.reload()

    expect(page.get_by_role("status")).to_contain_text("no new account was made")
    assert bob.list("followers") == site.visitor.ids("/users?q=pat") == [4]


def test_a_follow_and_a_bio_outlast_an_expired_session(pat, open_tab, pass_time):
    page = open_tab("/@bob", pat)
    pass_time(31 * clock.DAY)
    page.get_by_label("Follow Bob").click()
    expect(page.get_by_role("status")).to_contain_text("Your session has ended")
    sign_in(page)
    expect(page.locator("#follow-profile-2")).to_have_text("Following")

    page.goto("/settings")
    page.get_by_label("Bio").fill("Long in the writing")
    pass_time(62 * clock.DAY)
    press(page, "Save profile")
    expect(page.get_by_role("status")).to_contain_text("nothing was changed")
    sign_in(page)

    expect(page.get_by_label("Bio")).to_have_value("Long in the writing")


def test_tabs_from_before_a_sign_in_say_so_and_work_at_the_second_try(
    pat, open_tab, console_errors
):
    form = open_tab("/settings", pat)
    form.get_by_label("Bio").fill("Kept")
    profile, other = form.context.new_page(), form.context.new_page()
    profile.goto("/@bob")
    other.goto("/sign-in")
    sign_in(other)
    other.wait_for_url("/")

    press(form, "Save profile")
    expect(form.get_by_role("alert")).to_contain_text("before you last signed in")
    press(form, "Save profile")
    expect(form.get_by_role("status")).to_have_text("Saved.")
    profile.get_by_label("Follow Bob").click()
    expect(profile.get_by_role("status")).to_contain_text("before you last signed in")
    profile.wait_for_load_state()
    profile.get_by_label("Follow Bob").click()

    expect(profile.locator("#follow-profile-2")).to_have_text("Following")
    assert pat.read(pat.url)["bio"] == "Kept"
    assert "403" in console_errors.pop()


def test_one_button_saves_all_that_was_changed_and_nothing_else(alice, open_tab, tmp_path):
    page = open_tab("/settings", alice)
    alice.edit(name="Alicia", hide_lists=True)
    page.get_by_label("Private account").check()
    page.get_by_label("Bio").fill("Hello")
    chooser, file = page.get_by_label("Picture"), {"name": "me.png", "mimeType": "image/png"}
    (too_large := tmp_path / "large.png").write_bytes(bytes(pictures.MOST_BYTES + 1))
    chooser.set_input_files(too_large)
    press(page, "Save profile")
    expect(page.locator("#portrait-note.error")).to_contain_text("at most 20 MB")
    chooser.set_input_files(file | {"buffer": picture()})

    press(page, "Save profile")

    expect(page.get_by_role("status")).to_have_text("Saved.")
    expect(page.locator("img.portrait.large")).to_have_js_property("naturalWidth", 256)
    user = alice.read(alice.url)
    assert [user[f] for f in ("name", "bio", "private", "hide_lists")] == [
        "Alicia",
        "Hello",
        True,
        True,
    ]


@pytest.mark.parametrize("scripts", [True, False])
def test_a_wrong_password_in_a_dialog_is_told_in_view(pat, open_tab, console_errors, scripts):
    phone = {"width": 360, "height": 640}
    page = open_tab("/settings/account", pat, viewport=phone, java_script_enabled=scripts)
    press(page, "Delete account")
    page.get_by_label("Confirm with your password").fill("not this one")

    press(page, "Delete for good")

    expect(page.get_by_text("That is not your current password.")).to_be_in_viewport()
    console_errors.clear()


def test_ticks_outlast_a_search_and_the_count_of_matches_follows_a_press(
    site, alice, bob, carol, open_tab
):
    site.connect([(bob, alice), (carol, alice)])
    fans = site.fans(alice, 2)
    page = open_tab("/@alice", alice)
    page.get_by_label("Select Bob").check()
    page.get_by_label("I do not follow back").check()
    expect(page.locator("#matches")).to_have_text("4 matches")
    expect(page.get_by_label("Select Bob")).to_be_checked()
    page.get_by_label("Follow back Carol").click()
    expect(page.locator("#matches")).to_have_text("3 matches")
    page.get_by_label("Search your followers").fill("fan")
    expect(page.locator(".person .name")).to_have_text(["Fan 1", "Fan 0"])
    page.get_by_label("Select Fan 0").check()

    press(page, "Remove selected")
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_contain_text(["Bob", "Fan 0"])
    press(page, "Remove")

    expect(page.get_by_role("status")).to_have_text("Removed 2 followers.")
    assert alice.list("followers") == [fans[1], carol.id]
