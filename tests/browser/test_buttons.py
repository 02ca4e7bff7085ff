"""The buttons of rows and profiles all send one form, with JavaScript and without."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.parametrize("with_script", [True, False])


def press(page, name, news):
    page.get_by_role("button", name=name, exact=True).click()
    expect(page.get_by_role("status")).to_contain_text(news)


def test_each_button_in_a_list_acts_on_its_own_row(site, alice, bob, carol, open_tab, with_script):
    alice.edit(private=True)
    dan = site.person("Dan")
    for asker in (bob, dan):
        asker.follow(alice)
    page = open_tab("/users", alice, java_script_enabled=with_script)

    press(page, "Follow Carol", "You follow")
    press(page, "Follow Bob", "Bob")
    press(page, "Unfollow Carol (following)", "any more")
    page.goto("/users/me/requests")
    press(page, "Decline Dan", "You declined")
    press(page, "Accept Bob", "follows you")

    assert (alice.list("following"), alice.list("followers")) == ([bob.id], [bob.id])


def test_a_profiles_menu_and_dialogs_keep_the_open_list(
    site, alice, bob, open_tab, console_errors, with_script
):
    site.connect([(alice, bob), (bob, alice)])
    bob.edit(private=True)
    page = open_tab(f"{bob.url}/following", alice, java_script_enabled=with_script)

    def choose(item):
        page.get_by_label("More actions").click()
        page.locator("#profile .menu-items").get_by_role("button", name=item).click()

    def confirm(name, news):
        page.get_by_role("dialog").get_by_role("button", name=name).click()
        expect(page.get_by_role("status")).to_contain_text(news)

    choose("Mute")
    expect(page.get_by_role("status")).to_contain_text("You muted")
    choose("Remove follower")
    confirm("Remove", "no longer follows you")
    page.get_by_role("button", name="Unfollow Bob").click()
    confirm("Unfollow", "any more")
    choose("Block")
    confirm("Block", "You blocked")

    expect(page.locator(".tabs [aria-current]")).to_have_text("0 following")
    assert (alice.counts(), alice.list("mutes"), alice.list("blocks")) == ((0, 0), [2], [2])
    # A whole page of a list that has become hidden has that status.
    console_errors[:] = [error for error in console_errors if "403" not in error]
