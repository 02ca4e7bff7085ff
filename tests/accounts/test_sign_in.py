import pytest

from follows.accounts import passwords, sign_in
from follows.common import clock
from follows.errors import TooMany, Unauthenticated
from follows.store.heavy import HeavyWork
from tests.support.clients import HTML, HTMX, PASSWORD


def try_password(site, password, handle="pat", **fields):
    return site.browser().post("/sign-in", handle=handle, password=password, **fields)


@pytest.mark.every_database
def test_one_signs_up_out_and_in_again_with_the_handle_in_any_case(site, pat):
    assert pat.handle() == "pat"
    stolen = pat.http.get_cookie("follows.session").value

    pat.post("/sign-out")
    assert pat.handle() is None
    assert (
        site.visitor.get("/settings", headers={"Cookie": f"follows.session={stolen}"}).status_code
        == 401
    )

    assert pat.post("/sign-in", handle="@PAT", password=PASSWORD).status_code == 303
    assert pat.handle() == "pat"


def test_a_refused_sign_up_keeps_what_was_typed_and_says_why(site, pat):
    reply = site.browser().post("/sign-up", name="Other <b>", handle="Pat", password=PASSWORD)

    assert reply.status_code == 422
    assert reply.page.select_one("#name")["value"] == "Other <b>"
    assert reply.page.select_one("#handle-note").text == "That handle is taken."
    assert PASSWORD not in reply.text


@pytest.mark.parametrize("password", ["short", "x" * 257, "password", "12345678", "aaaaaaaaaa"])
def test_a_password_is_refused_if_it_is_short_long_or_guessed_first(site, password):
    reply = site.browser().post("/sign-up", name="Pat", password=password)

    assert (reply.status_code, len(reply.page.select("#password[aria-invalid]"))) == (422, 1)


def test_a_wrong_password_and_an_unknown_handle_look_the_same(site, pat):
    replies = [try_password(site, "wrong one"), try_password(site, PASSWORD, "nobody")]

    assert {(r.status_code, r.page.select_one("[role=alert]").text) for r in replies} == {
        (401, "The handle or the password is wrong.")
    }


@pytest.mark.every_database
def test_guesses_are_throttled_until_time_has_passed(site, pat, pass_time):
    for _ in range(sign_in.PER_ACCOUNT_AND_ADDRESS.most):
        assert try_password(site, "wrong one").status_code == 401

    refused = try_password(site, PASSWORD)

    assert (refused.status_code, "Retry-After" in refused.headers) == (429, True)
    pass_time(15 * clock.MINUTE)
    assert try_password(site, PASSWORD).status_code == 303


@pytest.fixture
def locked_out(site, pat, monkeypatch):
    """Ten wrong passwords from each of ten addresses, the tests' own among them."""
    with monkeypatch.context() as quickly:
        quickly.setattr(passwords, "matches", lambda *_: False)
        for number in range(100):
            with pytest.raises(Unauthenticated):
                site.run(sign_in.with_password, "pat", "wrong one", f"127.0.0.{number % 10 + 1}")
    assert try_password(site, PASSWORD).status_code == 429


@pytest.mark.every_database
def test_strangers_cannot_lock_out_a_browser_that_has_signed_in_before(site, pat, locked_out):
    other = site.person("Other")
    theirs = site.run(sign_in.remembered, other.id, "")
    shared = site.run(sign_in.remembered, other.id, site.run(sign_in.remembered, 1, "junk"))

    assert site.run(sign_in.with_password, "pat", PASSWORD, "127.0.0.1", shared).user.id == 1
    for known in ("", theirs, "f" * 32, "é" * 32):
        with pytest.raises(TooMany):
            site.run(sign_in.with_password, "pat", PASSWORD, "127.0.0.99", known)


def test_a_known_browser_has_ten_guesses_and_is_forgotten_at_a_reset(site, pat, monkeypatch):
    known = site.run(sign_in.remembered, 1, "")
    monkeypatch.setattr(passwords, "matches", lambda *_: False)

    for refusal in [Unauthenticated] * 10 + [TooMany]:
        with pytest.raises(refusal):
            site.run(sign_in.with_password, "pat", "wrong one", "127.0.0.1", known)
    site.run(sign_in.with_recovery_code, "pat", pat.code, "a new password", "127.0.0.1")

    assert site.run(sign_in.remembered, 1, "") != known


def test_a_reset_clears_the_lock_out(site, pat, locked_out):
    site.browser().post("/recover", handle="pat", recovery_code=pat.code, password="a new password")

    assert try_password(site, "a new password").status_code == 303


def test_a_weak_new_password_is_not_a_wrong_recovery_code(site, pat):
    def recover(password):
        fields = {"handle": "pat", "recovery_code": pat.code, "password": password}
        return pat.post("/recover", **fields).status_code

    assert [recover("password") for _ in range(11)] == [422] * 11
    assert recover("a new password") == 200


def test_a_handle_pasted_with_invisible_marks_signs_in(site, pat):
    assert try_password(site, PASSWORD, "\u202a@pat\u200b\u202c\ufeff ").status_code == 303


def test_a_sign_in_that_met_a_busy_site_is_not_counted_as_a_guess(site, pat, monkeypatch):
    with monkeypatch.context() as busy:
        busy.setattr(passwords, "_HASHING", HeavyWork(at_once=0, in_line=0))
        assert {try_password(site, PASSWORD).status_code for _ in range(10)} == {503}

    assert try_password(site, PASSWORD).status_code == 303


def test_sign_ups_from_one_address_are_throttled_before_any_hashing(make_site, monkeypatch):
    site = make_site(hourly_sign_up_limit=1)
    assert site.browser().post("/sign-up", name="Pat", password=PASSWORD).status_code == 200
    monkeypatch.setattr(passwords, "hashed", lambda *_: pytest.fail("It hashed the password"))

    assert site.browser().post("/sign-up", name="Pat", password=PASSWORD).status_code == 429


@pytest.mark.parametrize(
    ("onward", "expected"),
    [("/@pat", "/@pat"), ("//evil.example", "/"), ("/\\evil.example", "/"), ("https://x.y", "/")],
)
def test_signing_in_leads_on_only_within_the_site(site, pat, onward, expected):
    assert try_password(site, PASSWORD, next=onward).location == expected


def test_a_write_needs_the_sessions_own_csrf_token(site, alice, bob):
    browser = alice.browser()

    for token in ("", "é", bob.browser().csrf_token()):
        assert browser.post("/users/1/follow", followee_id=2, csrf_token=token).status_code == 403
    assert site.browser().open("POST", "/sign-in", data={"handle": "alice"}).status_code == 403
    assert alice.counts() == (0, 0)


def test_an_expired_session_sends_htmx_to_sign_in_and_back(site, alice, bob, pass_time):
    browser = alice.browser()
    button = browser.page("/@bob").select_one(".follow button")
    pass_time(31 * clock.DAY)

    reply = browser.press(button, {**HTMX, "HX-Current-URL": "http://localhost/@bob"})

    assert reply.headers["HX-Redirect"].startswith("/sign-in?next=/@bob?pressed%3D")


def test_one_click_sign_in_is_for_the_demo_alone(site, alice):
    assert site.browser().post("/sign-in/demo", user_id=1).status_code == 404


def test_a_sign_in_form_still_works_after_signing_in_in_another_tab(site, pat, alice):
    browser = site.browser()
    form = browser.page("/sign-in").select_one("form[action='/sign-in']")
    token = form.select_one("[name=csrf_token]")["value"]

    for _ in range(2):
        assert browser.submit(form, handle="pat", password=PASSWORD).status_code == 200

    assert browser.post("/settings/keys", name="Mine", csrf_token=token).status_code == 403


@pytest.mark.parametrize(("came_from", "onward"), [("keys", "/settings/keys"), ("password", "/")])
def test_signing_in_leads_back_only_to_an_address_that_has_a_page(site, came_from, onward):
    headers = HTML | {"Referer": f"http://localhost/settings/{came_from}"}

    assert site.browser().post("/settings/password", headers).location == f"/sign-in?next={onward}"
