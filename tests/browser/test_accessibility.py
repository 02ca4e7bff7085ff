"""axe-core on every page, light and dark, at desktop and phone width."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.support import world

# A path, then what to press there.
PAGES = {
    None: [
        "/", "/users", "/users?q=zzz", "/@owner", "/@confidant", "/users/1/stats", "/sign-in",
        "/sign-up", "/recover", "/links/{link}", "/jobs/{job}", "/docs", "/users/1/followers/ids",
        "/nothing", "/users?kind=topic", "/users/{topic} | #follow-profile-{topic} | #handle",
    ],
    "owner": [
        "/ | .me", "/@owner | .pick input", "/@follower | #profile-menu | text=Remove follower",
        "/@blocked", "/users/1/mutuals", "/users/1/known-followers/2", "/users/1/activity",
        "/users/1/requests", "/users/1/requests?direction=sent", "/users/1/suggestions",
        "/users/1/blocks", "/settings", "/settings/account | text=Delete account", "/settings/keys",
        "/settings/transfer", "/reports/new?user_id=2", "/users/1/mutes", "/users/1/following",
        "/users/{topic} | #bell | .profile:has([aria-pressed=true]) h1",
        "/users/1/suggestions?kind=topic | .round | text=Dismissed",
        "/@guarded | #follow-profile-{guarded}",
    ],
    "admin": [
        "/admin", "/admin/users?status=active | .pick input", "/admin/users/1",
        "/admin/users/{suspended} | text=Clear profile", "/admin/users/1/followers",
        "/admin/reports", "/admin/bulk/{previewed}", "/admin/bulk/{done}", "/admin/audit",
        "/admin/things", "/admin/things/{thing}", "/admin/users/{thing}", "/admin/users/1/reports",
        "/admin/keys", "/admin/webhooks",
    ],
}  # fmt: skip
# Only colours change with the scheme, so a page needs both widths, each in another scheme.
LOOKS = [[("light", 1280), ("dark", 360)], [("dark", 1280), ("light", 360)]]
SPILLING = """() => [...document.querySelectorAll("body, .card, .button, .who, .tabs a, .dialog")]
    .filter(box => box.scrollWidth > box.clientWidth + 1
        || box.getBoundingClientRect().right > innerWidth)
    .map(box => box.outerHTML.slice(0, 120))"""
NAMES = ("W" * 100, "ليلى عبد الرحمن", "🌻🐝")


def faults(page, turn=0):
    found = []
    page.evaluate(Axe().axe_script)
    for scheme, width in LOOKS[turn % 2]:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 900})
        for violation in page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]:
            found.append((scheme, violation["id"], violation["nodes"][0]["html"][:120]))
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.append((width, "scrolls sideways"))
    return found


def spills_with_large_text(page):
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    return page.evaluate(SPILLING)


@pytest.mark.parametrize("who", PAGES)
def test_no_page_has_a_violation_or_scrolls_sideways(site, open_tab, console_errors, who):
    made = world.populate(site)
    site.connect((site.person(name, bio=name), 1) for name in NAMES)
    site.connect((bot, target) for bot in site.crowd(20) for target in (2, 3, 5, 6))
    made.names["suspended"] = site.person("Suspended").id
    made.people["moderator"].suspend(made.names["suspended"])
    topics, guarded = [site.thing(name) for name in ("Chess", "Go")], site.person("Guarded")
    site.connect([(1, topics[0]), (2, topics[1]), (1, guarded)])
    guarded.edit(private=True)
    made.names.update(topic=topics[0], guarded=guarded.id)
    site.catch_up()
    page, found = open_tab("/healthz", made.people.get(who)), {}

    for turn, visit in enumerate(PAGES[who]):
        path, *presses = visit.format(**made.names).split(" | ")
        assert page.goto(path).status == (404 if path == "/nothing" else 200)
        for selector in presses:
            page.locator(selector).first.click()
        found[path] = faults(page, turn)
        if not path.startswith(("/admin", "/docs")):
            found[path] += spills_with_large_text(page)

    assert {path: its for path, its in found.items() if its} == {}
    console_errors[:] = [error for error in console_errors if "404" not in error]


def test_the_pages_that_follow_a_form_have_none_either(alice, open_tab, console_errors):
    page = open_tab("/settings/transfer", alice)
    page.get_by_label("Or paste handles").fill("bob\ncarol@other.example\nnobody")
    page.get_by_role("button", name="Preview").click()
    follow = page.get_by_role("button", name="Follow")
    follow.wait_for()
    assert faults(page) == []
    follow.click()
    follow.wait_for(state="detached")
    assert faults(page) == []
    assert alice.list("following") == [2]

    page.goto("/settings")
    page.get_by_label("Handle").fill("bob")
    page.get_by_role("button", name="Save profile").click()
    page.locator("#handle-note.error").wait_for()
    assert faults(page) == []
    assert "422" in console_errors.pop()

    page.goto("/settings/account")
    page.get_by_role("button", name="Make a new code").click()
    page.locator("#secret").wait_for()
    assert faults(page) == []


def test_pages_in_arabic_are_mirrored_and_have_none(site, open_tab):
    owner = world.populate(site).people["owner"]
    site.connect((site.person(name, bio=name), 1) for name in NAMES)
    page = open_tab("/", owner, locale="ar-EG")

    for turn, path in enumerate(("/", "/settings", "/users/1/requests", "/sign-up", "/@owner")):
        page.goto(path)
        assert faults(page, turn) == [], path

    row = page.locator(".person").first
    assert row.locator(".portrait").bounding_box()["x"] > row.locator("button").bounding_box()["x"]
