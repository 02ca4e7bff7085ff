"""An entry of the audit log says enough to be understood later."""

import io

import pytest

from follows.accounts import operator, sign_in
from tests.support.clients import PASSWORD, REASON
from tests.support.pictures import picture

pytestmark = pytest.mark.every_database


def entries(admin):
    """Oldest first."""
    return [(e["action"], e["detail"]) for e in admin.read("/admin/audit")["items"][::-1]]


def test_making_a_thing_with_a_picture_is_no_edit_and_an_edit_says_what_changed(admin):
    browser = admin.browser()
    form = browser.page("/admin/things").select_one("main form")
    made = browser.submit(form, name="Bees", kind="topic", portrait=(io.BytesIO(picture()), "a"))
    form = browser.page(made.page.find("a", string="Edit")["href"]).select_one("main form")

    browser.submit(form, bio="Stripes", remove_portrait="true")
    browser.submit(form, name="Wasps")
    browser.submit(form)

    assert entries(admin) == [
        ("create-thing", "topic"),
        ("edit-thing", "description, picture"),
        ("edit-thing", "name (it was “Bees”)"),
    ]


def test_a_things_picture_that_is_changed_by_its_own_route_is_logged_too(site, admin):
    path = f"/users/{site.thing('Bees')}/portrait"

    admin.open("PUT", path, data=picture(), content_type="image/png")
    admin.delete(path)

    assert entries(admin) == [("edit-thing", "picture")] * 2


def test_the_log_names_a_deleted_thing_but_no_deleted_person(site, alice, admin):
    topic, unlogged = site.thing("Bees"), site.thing("Ants")
    admin.suspend(topic)
    admin.delete("/admin/users/1", REASON)
    for thing in (topic, unlogged):
        site.service.delete(f"/users/{thing}")

    text = admin.browser().page("/admin/audit").main.text

    assert f"deleted topic “Bees” #{topic}" in text
    assert "deleted account #1" in text
    assert "Ants" not in admin.browser().page(f"/admin/users/{unlogged}/reports").text
    assert site.visitor.get(f"/users/{topic}").status_code == 404
    assert admin.ids("/admin/users?q=bees") == []


def test_a_new_key_is_logged_with_its_scopes(admin):
    browser = admin.browser()
    form = browser.page("/admin/keys").select_one("form:has([name=scopes])")

    browser.submit(form, name="Sync", scopes=["users", "staff"], **REASON)

    assert entries(admin) == [("create-key", "Sync (users, staff)")]


def test_the_first_admin_is_in_the_log(site):
    link = site.run(operator.first_admin_link)
    first = site.run(sign_in.with_link, link.token, "Ada", None, PASSWORD).user

    (entry,) = site.person("Mo", role="moderator").read("/admin/audit")["items"]

    assert (entry["action"], entry["user_id"], entry["detail"]) == ("grant-role", first.id, "admin")
