"""Back gives the same rows and place, the present state, and what was ticked and typed."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

NOTE_THE_CACHE = "addEventListener('pageshow', e => { if (e.persisted) sessionStorage.cached = 1 })"


@pytest.fixture(scope="module", params=[False, True], ids=["cache off", "cache on"])
def cached(request):
    return request.param


@pytest.fixture(scope="module")
def chromium(launch, cached):
    switches = ["--disable-back-forward-cache"] if cached else []
    with closing(
        launch(ignore_default_args=switches, args=["--enable-bfcache"] * cached)
    ) as browser:
        yield browser


def leave_by(link):
    link.page.evaluate(NOTE_THE_CACHE)
    with link.page.expect_navigation():
        link.click()


def go_back(page):
    """A page from the cache fires no load, but it then reloads itself."""
    with page.expect_event("load"):
        page.evaluate("setTimeout(() => history.back())")


def scroll_until(page, rows):
    while (shown := page.locator(".person").count()) < rows:
        page.locator(".person").last.scroll_into_view_if_needed()
        page.evaluate("scrollBy(0, 500)")
        expect(page.locator(".person").nth(shown)).to_be_attached()


@pytest.mark.parametrize("path", ["/@bob", "/users?order=newest"])
def test_a_long_list_has_its_rows_and_place_although_others_came(site, alice, bob, open_tab, path):
    site.fans(bob, 70)
    page = open_tab(path, alice)
    scroll_until(page, 60)
    link = page.get_by_role("link", name="Fan 17", exact=True)
    link.evaluate("link => link.scrollIntoView({block: 'center'})")
    top = link.bounding_box()["y"]
    leave_by(link)
    site.connect((late, bob) for late in site.crowd(25, "Late"))

    go_back(page)

    expect(link).to_be_in_viewport()
    assert link.bounding_box()["y"] == pytest.approx(top, abs=2)
    scroll_until(page, 95)
    names = page.locator(".person .name").all_inner_texts()
    assert len(names) == len(set(names))


def test_on_a_slow_link_the_reader_scrolls_on_from_the_old_place(site, alice, bob, open_tab):
    site.fans(bob, 70)
    page = open_tab("/@bob", alice)
    scroll_until(page, 60)
    link = page.get_by_role("link", name="Fan 25", exact=True)
    link.evaluate("link => link.scrollIntoView({block: 'center'})")
    top = link.bounding_box()["y"]
    leave_by(link)
    held = []
    page.route("**/followers?*", lambda route: held.append(route), times=1)

    with page.expect_request("**/followers?*"):
        go_back(page)
    page.evaluate("scrollBy(0, 100)")
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()

    expect(link).to_be_in_viewport()
    page.wait_for_function("() => !document.querySelector('main').style.minHeight")
    assert link.bounding_box()["y"] == pytest.approx(top - 100, abs=2)


def test_activity_keeps_its_new_marks(site, alice, open_tab):
    site.fans(alice, 3)
    page = open_tab("/users/me/activity", alice)
    leave_by(page.get_by_role("link", name="Fan 1"))

    go_back(page)

    expect(page.locator(".new")).to_have_count(3)
    leave_by(page.get_by_role("link", name="Activity"))
    expect(page.locator(".new")).to_have_count(0)


def test_removing_followers_far_down_keeps_the_place(site, alice, open_tab):
    site.fans(alice, 70)
    page = open_tab("/@alice", alice)
    scroll_until(page, 60)
    page.get_by_label("Select Fan 17").evaluate("box => box.scrollIntoView({block: 'center'})")
    page.get_by_label("Select Fan 17").check()
    page.get_by_role("button", name="Remove selected").click()

    leave_by(page.get_by_role("button", name="Remove", exact=True))

    expect(page.get_by_label("Select Fan 18")).to_be_in_viewport()
    expect(page.get_by_label("Select Fan 17")).to_have_count(0)


def test_buttons_counts_and_the_badge_are_the_present_ones(alice, bob, carol, open_tab, cached):
    bob.follow(alice)
    carol.follow(alice)
    page = open_tab("/@alice", alice)
    expect(page.locator("#unread")).to_have_text("2 unread")
    leave_by(page.get_by_role("link", name="Bob"))
    alice.follow(bob)

    go_back(page)

    expect(page.locator("#follow-row-2")).to_have_text("Following")
    expect(page.locator("[data-count=mutuals-1]")).to_have_text("1 mutual")
    expect(page.locator("#unread")).to_have_text("1 unread")
    assert page.evaluate("Boolean(sessionStorage.cached)") == cached


def test_only_the_ticked_are_removed_and_the_dialog_names_them(site, alice, open_tab):
    fans = site.fans(alice, 45)
    page = open_tab("/@alice", alice)
    scroll_until(page, 40)
    for name in ("Fan 20", "Fan 18", "Fan 16", "Fan 15"):
        page.get_by_label(f"Select {name}").check()
    leave_by(page.get_by_role("link", name="Fan 15"))
    alice.block(fans[15])
    alice.block(fans[40])

    go_back(page)
    page.get_by_role("button", name="Remove selected").click()

    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("listitem")).to_contain_text(["Fan 20", "Fan 18", "Fan 16"])
    dialog.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("status")).to_have_text("Removed 3 followers.")
    assert set(fans) - set(alice.list("followers")) == {fans[n] for n in (15, 16, 18, 20, 40)}


def test_what_was_typed_is_still_there_and_a_reload_shows_what_is_stored(alice, open_tab):
    page = open_tab("/settings", alice)
    page.get_by_label("Bio").fill("Half a thought")
    page.get_by_label("Unlisted").check()
    leave_by(page.get_by_role("link", name="Mutes"))
    alice.edit(name="Alicia", private=True)

    go_back(page)

    expect(page.get_by_label("Name", exact=True)).to_have_value("Alicia")
    expect(page.get_by_label("Private account")).to_be_checked()
    expect(page.get_by_label("Bio")).to_have_value("Half a thought")
    expect(page.get_by_label("Unlisted")).to_be_checked()
    page.reload()
    expect(page.get_by_label("Unlisted")).not_to_be_checked()


def test_a_form_is_filled_in_again_after_a_cut_connection_but_not_once_saved(alice, open_tab):
    page = open_tab("/settings", alice)
    save, private = (
        page.get_by_role("button", name="Save profile"),
        page.get_by_label("Private account"),
    )
    private.check()
    page.route("**/users/1?*", lambda route: route.abort(), times=1)
    with page.expect_event("load"):
        save.click()
    go_back(page)
    expect(private).to_be_checked()
    leave_by(save)
    expect(page.get_by_role("status")).to_have_text("Saved.")
    page.wait_for_load_state()
    assert alice.read(alice.url)["private"]
    alice.edit(private=False)

    go_back(page)

    expect(private).not_to_be_checked()
