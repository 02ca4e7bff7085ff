"""The admin pages tell what really happened, and a refused form keeps what was entered."""

import math

import pytest

from follows.db.connection import current_database
from tests.support.clients import REASON, Client

TOO_LONG = "x" * 1001


def news(reply):
    return reply.page.select_one("#status").text.strip()


@pytest.mark.parametrize(
    ("path", "form", "fields", "first", "again"),
    [
        ("/users/1", "#suspend-1", {}, "Suspended.", "this account is suspended already."),
        ("/users/1", "#restrict", {}, "Restricted.", "this account is restricted already."),
        ("/users/1", "#grant", {"role": "moderator"}, "The role is now moderator.",
         "the role is moderator already."),
        ("/users/1", "#clear", {"parts": ["name", "handle", "bio"]},
         "Cleared the name and handle. The handle is now @user_1.", "there was nothing to clear."),
        ("", "#sign-ups", {}, "Sign-ups are closed.", "sign-ups are closed already."),
    ],
)  # fmt: skip
def test_a_repeat_says_that_nothing_changed(admin, path, form, fields, first, again):
    browser = admin.browser()
    form = browser.page(f"/admin{path}").select_one(f"{form} form")

    said = [news(browser.submit(form, **fields, **REASON)) for _ in range(2)]

    assert said == [first, f"Nothing changed: {again}"]
    assert len(admin.read(f"/admin/audit?actor={admin.id}")["items"]) == 1


def test_json_says_whether_an_action_changed_anything(alice, moderator):
    assert [moderator.suspend(alice).json["changed"] for _ in range(2)] == [True, False]


def test_every_refused_reason_is_shown_again_in_its_own_form_alone(site, alice, bob, admin):
    bob.follow(alice)
    bob.report(alice)
    assert site.service
    previewed, done = (
        admin.post("/admin/bulk", {"action": "restrict", "user_ids": [3]}).json["url"]
        for _ in range(2)
    )
    admin.post(f"{done}/run", REASON)
    browser = admin.browser()
    paths = ["", "/users/1", "/users/1/followers", "/reports", "/keys"]
    pages = [browser.page(path) for path in [*(f"/admin{p}" for p in paths), previewed, done]]
    forms = [form for page in pages for form in page.select("form:has([name=reason])")]
    assert len(forms) == 17

    for form in forms:
        reply = browser.submit(form, reason=TOO_LONG, role="user", parts="bio", name="Key")

        (refused,) = reply.page.select("[aria-invalid=true]")
        assert (reply.status_code, refused["value"]) == (422, TOO_LONG)
        assert refused["id"] == form.select_one("[name=reason]")["id"]
        assert "1,000" in reply.page.find(id=refused["aria-describedby"]).text


def test_an_empty_clear_or_note_is_refused_in_its_form(moderator):
    browser = moderator.browser()
    page = browser.page("/admin/users/1")

    clear = browser.submit(page.select_one("#clear form")).page
    note = browser.submit(page.select_one(".note-form"), note=" ").page

    assert [error.text[:20] for error in clear.select("#clear .error")] == [
        "Choose what to clear",
        "The reason cannot be",
    ]
    assert note.select_one(".note-form .error").text.startswith("The note cannot be blank.")


def test_a_preview_of_nobody_leads_back_to_the_same_search(site, moderator):
    site.crowd(2)
    browser = moderator.browser()
    form = browser.page("/admin/users?q=fan&limit=1").select_one("#selected")

    reply = browser.submit(form, action="restrict")

    assert news(reply) == "No account is selected, or none matches."
    assert reply.page.select_one("#selected [selected]").text == "Restrict"
    assert len(browser.page(reply.page.select_one("a[rel=next]")["href"]).select("tbody tr")) == 1


def test_the_overview_warns_when_the_database_takes_no_writes(site, moderator, monkeypatch):
    browser = moderator.browser()
    assert "takes no writes" not in browser.page("/admin").text

    # As after a refused write. The tests of the promises make real servers refuse one.
    monkeypatch.setattr(site.run(current_database), "_unwritable_until", math.inf)

    assert "takes no writes" in browser.page("/admin").select_one(".notice.danger").text


def test_the_keys_page_makes_a_scoped_key_and_shows_its_use(site, admin):
    browser = admin.browser()
    form = browser.page("/admin/keys").select_one("form:has([name=scopes])")

    made = browser.submit(form, name="Charts", scopes=["metrics"], **REASON).page
    assert "No use on record" in made.select_one(".log").text
    key = Client(site, made.select_one("#secret").text)
    assert [key.get(path).status_code for path in ("/metrics", "/events")] == [200, 403]
    site.catch_up()

    row = browser.page("/admin/keys").select_one(".log li")
    assert ([scope.text for scope in row.select(".badge")], "Last used" in row.text) == (
        ["metrics"],
        True,
    )


def test_what_a_host_owns_is_not_offered(make_site):
    site = make_site(sign_in_url="https://host.example/login")
    site.person("Alice")
    browser = site.person("Ad", role="admin").browser()

    dialogs = [browser.page(path).select("dialog") for path in ("/admin", "/admin/users/1")]

    assert [[dialog["id"] for dialog in its] for its in dialogs] == [
        [],
        ["suspend-1", "restrict", "clear", "grant", "delete"],
    ]


def test_the_keys_form_shows_all_its_faults_at_once(admin):
    browser = admin.browser()
    form = browser.page("/admin/keys").select_one("form:has([name=scopes])")

    page = browser.submit(form, scopes=["staff"], external_ids="true").page

    assert len(page.select("main .error")) == 3
    assert [box["value"] for box in page.select("main [checked]")] == ["staff", "true"]


def test_enter_sends_no_form_that_acts(site, alice, bob, admin):
    """Enter presses a form's first submit button, unless that is disabled."""
    bob.follow(alice)
    bob.report(alice)
    assert site.service
    previewed, done = (
        admin.post("/admin/bulk", {"action": "restrict", "user_ids": [3]}).json["url"]
        for _ in range(2)
    )
    admin.post(f"{done}/run", REASON)
    paths = ["", "/users/1", "/users/1/followers", "/reports", "/keys", "/webhooks", "/things"]
    paths.append(f"/things/{site.thing('Bees')}")

    for path in [*(f"/admin{path}" for path in paths), previewed, done]:
        page = admin.browser().page(path)
        assert page.select("main input[form]") == []
        for form in page.select("main form[method=post]:has(input:not([type=hidden]))"):
            first = form.select_one("[type=submit], button:not([type])")
            assert first.has_attr("disabled"), (path, form["action"])


def test_a_suspended_moderator_is_demoted_and_stays_suspended(moderator, admin):
    admin.suspend(moderator)
    browser = admin.browser()
    form = browser.page(f"/admin{moderator.url}").select_one("#grant form")
    assert [option["value"] for option in form.select("option")] == ["user"]

    assert news(browser.submit(form, role="user", **REASON)) == "The role is now user."

    now = admin.read(f"/admin{moderator.url}")
    assert (now["role"], now["status"]) == ("user", "suspended")
