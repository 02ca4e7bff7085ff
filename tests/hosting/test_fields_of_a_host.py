"""What a host sends is not offered for editing, since its next put would undo the edit."""

import pytest
from bs4 import BeautifulSoup

from follows.host import Person
from tests.support.clients import refusal

# Each test builds a site of its own.
pytestmark = pytest.mark.slow


def offered(browser):
    html = browser.get("/social/settings", headers={"Accept": "text/html"}).text
    names = {field["name"] for field in BeautifulSoup(html, "html.parser").select("main [name]")}
    return names & {"name", "handle", "bio", "portrait", "private"}


@pytest.mark.parametrize(("field", "sent", "edit"), [("bio", "", "Mine"), ("private", False, True)])
def test_a_field_is_the_hosts_from_when_it_sends_it_until_it_gives_it_back(host, field, sent, edit):
    ivy = host.browser("7")
    assert offered(ivy) == {"bio", "private"}

    host.social.put(Person("7", "Ivy", **{field: sent}))

    assert offered(ivy) == {"bio", "private"} - {field}
    assert refusal(ivy.send("PATCH", "/users/me", {field: edit})) == (403, "managed-by-host")
    assert ivy.send("PATCH", "/users/me", {field: sent, "unlisted": True}).status_code == 200

    host.people["7"] = Person("7", "Ivy", editable=[field], **{field: sent})

    assert offered(ivy) == {"bio", "private"}
    assert ivy.send("PATCH", "/users/me", {field: edit}).status_code == 200
    assert ivy.get("/social/users/me").json[field] == edit


def test_an_editable_field_gives_a_new_user_their_first_value(host):
    host.people["7"] = Person("7", "Ivy", private=True, editable=["private"])
    ivy = host.browser("7")

    assert ivy.get("/social/users/me").json["private"] is True
    assert "private" in offered(ivy)


def test_it_holds_too_where_the_site_owns_the_accounts(site):
    ivy = site.person("Ivy", external_id="7")
    site.service.open("PUT", "/users/ext:7", {"name": "Ivy", "portrait_url": "/ivy.png"})

    fields = ivy.browser().page("/settings").select("[name=name], [name=handle], [name=portrait]")

    assert [field["name"] for field in fields] == ["handle"]
    assert refusal(ivy.edit(name="Other")) == (403, "managed-by-host")
    assert refusal(ivy.delete(f"{ivy.url}/portrait")) == (403, "managed-by-host")
    assert ivy.edit(handle="other").status_code == 200


def test_an_admin_edits_only_what_the_host_does_not_send_of_a_thing(site, admin):
    thing = site.service.open("PUT", "/users/ext:t", {"name": "Chess", "kind": "topic"}).json
    path = f"/admin/things/{thing['id']}"

    fields = admin.browser().page(path).select("[name=name], [name=bio]")

    assert [field["name"] for field in fields] == ["bio"]
    assert refusal(admin.patch(path, {"name": "Go"})) == (403, "managed-by-host")
    assert admin.patch(path, {"bio": "A game"}).status_code == 200
