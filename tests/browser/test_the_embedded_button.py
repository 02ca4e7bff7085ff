"""On a page of the same origin, which has a strict policy, no htmx and no inline script."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from follows.accounts import sign_in

PAGE = """<!doctype html><html lang="en"><title>Host</title>
<link rel="icon" href="/static/icon.svg">
<script src="/embed.js" defer></script><main><h1>Host</h1>{}</main>"""
HEADERS = {"Content-Type": "text/html", "Content-Security-Policy": "default-src 'self'"}


@pytest.fixture
def with_buttons(open_tab):
    def open_(person, *users, **options):
        page = open_tab("/users", person, **options)
        html = PAGE.format("".join(map(element, users)))
        page.route("**/host*", lambda route: route.fulfill(body=html, headers=HEADERS))
        page.calls = []
        page.on("request", lambda call: "/buttons" in call.url and page.calls.append(call.url))
        page.goto("/host")
        return page

    return open_


def element(user):
    return f'<follow-button user="{user}" count><a href="/users">Link</a></follow-button>'


def test_every_state_is_drawn_from_one_request_and_passes_axe(
    site, with_buttons, alice, bob, carol
):
    asked, shy = (site.person(name, private=True) for name in ("Asked", "<b>Shy</b>"))
    blocked = site.person("Blocked")
    alice.follow(bob)
    carol.follow(alice)
    alice.follow(asked)
    alice.block(blocked)

    page = with_buttons(alice, 1, "@bob", 3, asked.id, shy.id, blocked.id, "@nobody")

    labels = [
        "Edit profile",
        "Following",
        "Follow back",
        "Requested",
        "Request to follow",
        "Unblock",
    ]
    expect(page.get_by_role("button")).to_have_text(labels, use_inner_text=True)
    expect(page.get_by_role("button", name="Request to follow <b>Shy</b>")).to_be_visible()
    assert len(page.calls) == 1
    assert Axe().run(page).response["violations"] == []


def test_two_for_one_user_stay_in_step_and_a_later_one_works(with_buttons, alice, bob):
    page = with_buttons(alice, bob.id, "@bob")
    page.evaluate("addEventListener('follows:change', (e) => (window.seen = e.detail))")
    buttons = page.get_by_role("button")

    expect(buttons).to_have_count(2)
    buttons.first.focus()
    page.keyboard.press("Enter")

    expect(page.get_by_role("button", name="Unfollow Bob (following)")).to_have_count(2)
    expect(page.get_by_text("1 follower", exact=True)).to_have_count(2)
    expect(buttons.first).to_be_focused()
    expect(page.get_by_role("status").first).to_contain_text("Bob")
    assert page.evaluate("[seen.id, seen.following, seen.followers_count]") == [bob.id, True, 1]

    page.evaluate("(html) => document.body.insertAdjacentHTML('beforeend', html)", element(bob.id))
    expect(buttons).to_have_count(3)
    buttons.last.dblclick()
    expect(page.get_by_role("button", name="Follow Bob", exact=True)).to_have_count(3)
    assert alice.list("following") == []


def test_a_cut_connection_and_a_refusal_are_said(with_buttons, alice, bob, console_errors):
    page = with_buttons(alice, bob.id)
    button, status = page.get_by_role("button"), page.get_by_role("status")
    expect(button).to_be_visible()

    page.context.set_offline(True)
    button.click()
    expect(status).to_contain_text("could not be reached")
    page.context.set_offline(False)
    bob.block(alice)
    button.click()
    expect(status).to_contain_text("follow this account")
    bob.unblock(alice)
    expect(button).not_to_have_attribute("aria-disabled", "true")
    button.click()

    expect(page.get_by_role("button", name="Unfollow Bob (following)")).to_be_visible()
    console_errors.clear()


def sign_in_as(site, page, url, person):
    session = site.run(sign_in.without_proof, person.id).session
    page.context.add_cookies([{"name": "follows.session", "value": session, "url": url}])


def test_a_stale_requested_keeps_the_follow_and_needs_no_second_call(with_buttons, alice, bob):
    bob.edit(private=True)
    alice.follow(bob)
    page = with_buttons(alice, bob.id)
    expect(page.get_by_role("button")).to_contain_text("Requested")
    bob.accept(alice)
    page.route("**/buttons?*", lambda route: route.abort())

    page.get_by_role("button").click()

    expect(page.get_by_role("button", name="Unfollow Bob (following)")).to_be_visible()
    assert alice.list("following") == [bob.id]


@pytest.mark.parametrize("touch", [False, True])
def test_an_old_tab_does_nothing_as_another_user_and_works_for_the_same(
    site, url, with_buttons, alice, bob, carol, console_errors, touch
):
    page = with_buttons(alice, carol.id, has_touch=touch)
    button = page.get_by_role("button")
    press = button.tap if touch else button.click
    expect(button).to_be_visible()
    sign_in_as(site, page, url, bob)

    press()

    expect(page.get_by_role("status")).to_contain_text("signed in as \u2068Bob")
    assert carol.list("followers") == []
    sign_in_as(site, page, url, bob)
    button.press("Enter")
    expect(button).to_contain_text("Following")
    assert carol.list("followers") == [bob.id]
    console_errors.clear()


def test_a_follow_that_was_given_up_reaches_nobody(site, url, with_buttons, alice, bob):
    page = with_buttons(None, bob.id)
    page.get_by_role("button").click()
    page.wait_for_url("**/sign-in?*")
    sign_in_as(site, page, url, alice)

    page.goto("/host", wait_until="networkidle")

    expect(page.get_by_role("button", name="Follow Bob", exact=True)).to_be_visible()
    assert bob.list("followers") == []


def test_an_id_too_long_for_a_scripts_numbers_names_the_right_person(site, with_buttons, alice):
    _, wanted = (
        site.service.post("/users", {"name": name, "id": 2**53 + n}).json["id"]
        for n, name in enumerate(("Stranger", "Wanted"))
    )
    page = with_buttons(alice, wanted - 1, wanted)
    page.evaluate("addEventListener('follows:change', (e) => (window.seen = e.detail))")

    page.get_by_role("button", name="Follow Wanted").click()

    expect(page.get_by_role("button", name="Unfollow Wanted (following)")).to_have_count(1)
    expect(page.get_by_role("button", name="Follow Stranger", exact=True)).to_be_visible()
    assert page.evaluate("seen.id") == str(wanted)
    page.get_by_role("button", name="Unfollow Wanted (following)").click()
    expect(page.get_by_role("button", name="Follow Wanted", exact=True)).to_be_visible()
    assert alice.list("following") == []
