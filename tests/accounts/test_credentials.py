import pytest
from sqlalchemy import select

from follows.db.connection import sql
from follows.db.models import Base
from tests.support.clients import PASSWORD, Client

pytestmark = pytest.mark.every_database

NEW = "battery staple"


def make_key(browser):
    return browser.post("/settings/keys", name="Script").page.select_one("#secret").text


def test_changing_the_password_needs_the_old_one_and_ends_other_sessions(site, pat):
    elsewhere = site.browser()
    elsewhere.post("/sign-in", handle="pat", password=PASSWORD)

    wrong = pat.post("/settings/password", current_password="guess", new_password=NEW)
    assert (wrong.status_code, elsewhere.handle()) == (422, "pat")
    pat.post("/settings/password", current_password=PASSWORD, new_password=NEW)

    assert (pat.handle(), elsewhere.handle()) == ("pat", None)
    assert site.browser().post("/sign-in", handle="pat", password=NEW).status_code == 303


def test_the_recovery_code_works_once_and_ends_sessions_and_keys(site, pat):
    key, typed = make_key(pat), pat.code.lower().replace("-", " ")

    def recover():
        return site.browser().post("/recover", handle="pat", recovery_code=typed, password=NEW)

    assert recover().page.select_one("#secret").text != pat.code
    assert recover().status_code == 401
    assert (pat.handle(), Client(site, key).get("/settings").status_code) == (None, 401)


def test_guesses_at_a_recovery_code_are_throttled(site, pat):
    guess = {"handle": "pat", "recovery_code": "AAAA", "password": NEW}

    statuses = [site.browser().post("/recover", **guess).status_code for _ in range(11)]

    assert statuses == [401] * 10 + [429]


def test_a_personal_key_acts_as_its_user_until_it_is_revoked(site, pat):
    script = Client(site, make_key(pat))
    assert script.read("/settings")["handle"] == "pat"

    pat.submit(pat.page("/settings/keys").select_one(".dialog form"))

    assert script.get("/settings").status_code == 401


def test_no_secret_is_stored_as_it_is(site, pat):
    secrets = [PASSWORD, pat.code, make_key(pat), pat.http.get_cookie("follows.session").value]

    stored = str([site.run(sql.rows, select(table)) for table in Base.metadata.sorted_tables])

    assert "$argon2id$" in stored
    assert [secret for secret in secrets if secret in stored] == []


def test_deleting_ones_account_in_a_browser_needs_the_password(site, pat):
    form = pat.page("/settings/account").select_one("#confirm-deletion form")

    assert pat.submit(form, delete_password="guess").status_code == 422
    assert pat.handle() == "pat"
    pat.submit(form, delete_password=PASSWORD)

    assert (pat.handle(), site.visitor.get("/@pat").status_code) == (None, 404)
