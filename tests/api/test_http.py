"""What holds on every route."""

import pytest

from tests.support.clients import HTML, HTMX, Client, refusal

FORM = "application/x-www-form-urlencoded"


def test_one_url_gives_json_a_partial_or_a_page(site, alice):
    def answer(headers):
        reply = site.browser().open("GET", "/users/1/followers", headers)
        assert {"Accept", "Authorization", "HX-Request-Type"} <= set(reply.vary)
        return "json" if reply.is_json else "page" if reply.page.html else "partial"

    assert [answer({}), answer({"Accept": "*/*"})] == ["json", "json"]
    assert answer({**HTML, "Authorization": f"Bearer {alice.key}"}) == "json"
    assert [answer(HTML), answer({**HTMX, "HX-Request-Type": "full"})] == ["page", "page"]
    assert [answer(HTMX), answer({"HX-Request": "true"})] == ["partial", "partial"]
    assert answer({"HX-Request": "true", "HX-History-Restore-Request": "true"}) == "page"


def test_unknown_fields_are_ignored_unless_no_field_is_known(alice):
    misspelt = alice.post("/users/1/follow/batch", {"followee_ids": [2]})

    assert refusal(misspelt) == (422, "unknown-fields")
    assert "follow, unfollow" in misspelt.json["detail"]
    assert alice.edit(bio="Hello", colour="green").json["bio"] == "Hello"


def test_a_key_makes_cookies_count_for_nothing(alice, bob):
    browser = alice.browser()

    as_bob = browser.open("GET", "/settings", {"Authorization": f"Bearer {bob.key}"})
    as_nobody = browser.open("GET", "/settings", {"Authorization": "Bearer wrong"})

    assert (as_bob.json["id"], as_nobody.status_code) == (2, 401)


def test_bad_credentials_are_401_even_on_a_public_route_and_say_how_to_get_a_key(site, alice):
    reply = Client(site, "fs_wrong").get("/users/1/stats")

    assert (reply.status_code, reply.mimetype) == (401, "application/problem+json")
    assert "follows key create" in reply.json["detail"]
    assert reply.headers["WWW-Authenticate"] == "Bearer"


def test_json_that_curl_labels_as_a_form_is_read_as_json(alice, bob):
    reply = alice.post("/users/1/follow", data='{"followee_id": 2}', content_type=FORM)

    assert reply.status_code == 201


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b'{"name": ', (400, "malformed-json")),
        (b"\xff\xfe\xfd", (400, "malformed-json")),
        (b'{"name": NaN}', (400, "malformed-json")),
        (b"[]", (422, "invalid")),
        (b'{"name": 1e999999}', (422, "invalid")),
        (b'{"name": "\\ud800"}', (422, "required")),
        (b'{"a": ' + b"[" * 11 + b"]" * 11 + b"}", (400, "too-deep")),
        (b"[" * 100_000, (400, "too-deep")),
        (b'{"name": "' + b"x" * 2**20 + b'"}', (413, "too-large")),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_body_gets_a_named_problem(site, body, expected):
    assert refusal(site.service.post("/users", data=body, mimetype="application/json")) == expected


def test_a_422_names_every_wrong_field(alice):
    reply = alice.patch("/users/1", {"name": 5, "private": "maybe"})

    assert [error["field"] for error in reply.json["errors"]] == ["name", "private"]


@pytest.mark.every_cache
def test_an_etag_gives_304_until_the_answer_changes(site, alice, bob):
    known = {"If-None-Match": site.visitor.get("/users/2/followers").headers["ETag"]}

    same = site.visitor.get("/users/2/followers", headers=known)
    alice.follow(bob)

    assert (same.status_code, same.data) == (304, b"")
    assert site.visitor.get("/users/2/followers", headers=known).status_code == 200


def test_cors_is_off_by_default(site):
    reply = site.visitor.get("/users", headers={"Origin": "https://app.example"})

    assert "Access-Control-Allow-Origin" not in reply.headers


def test_cors_admits_named_origins_and_never_cookies(make_site):
    site = make_site(cors_origins=frozenset({"https://app.example"}))

    asked = site.visitor.open("OPTIONS", "/users", headers={"Origin": "https://app.example"})
    other = site.visitor.get("/users", headers={"Origin": "https://other.example"})

    assert asked.headers["Access-Control-Allow-Origin"] == "https://app.example"
    assert "Authorization" in asked.headers["Access-Control-Allow-Headers"]
    assert "Access-Control-Allow-Credentials" not in asked.headers
    assert "Access-Control-Allow-Origin" not in other.headers


@pytest.mark.parametrize("user", ["me", "ext:u-1", "999"])
@pytest.mark.parametrize("members_only", [False, True])
def test_a_preflight_passes_however_the_user_is_named(make_site, user, members_only):
    site = make_site(cors_origins=frozenset({"https://app.example"}), members_only=members_only)

    for path in (f"/users/{user}/follow", f"/users/1/follow/{user}"):
        asked = site.visitor.http.options(path, headers={"Origin": "https://app.example"})
        assert (asked.status_code, asked.data) == (200, b"")


def test_a_request_id_is_echoed_if_it_is_plain_and_made_otherwise(site):
    def reply_id(given):
        return site.visitor.get("/nothing", headers={"X-Request-ID": given}).headers["X-Request-ID"]

    assert reply_id("abc-123") == "abc-123"
    assert reply_id("a b").isalnum()
    assert reply_id("") != reply_id("")


@pytest.mark.parametrize("headers", [{}, HTML])
def test_only_loopback_names_are_served_without_a_public_url(site, headers):
    def status(host):
        return site.visitor.get("/users", headers={**headers, "Host": host}).status_code

    assert [status(host) for host in ("127.0.0.1:8000", "[::1]", "app.localhost")] == [200] * 3
    assert [status(host) for host in ("evil.example", "localhost.evil.example")] == [400] * 2


def test_a_public_url_sets_the_host_and_secure_cookies(make_site):
    site = make_site(public_url="https://follows.example")

    reply = site.visitor.get("/sign-in", headers={"Host": "follows.example"})

    assert reply.headers["Set-Cookie"].startswith("__Host-follows.visitor=")
    assert {"Secure", "HttpOnly", "SameSite=Lax"} <= set(reply.headers["Set-Cookie"].split("; "))
    assert "max-age" in reply.headers["Strict-Transport-Security"]
    assert refusal(site.visitor.get("/users")) == (400, "unknown-host")


def test_a_wrong_method_lists_the_right_ones(site):
    reply = site.visitor.delete("/users/1/stats")

    assert (reply.status_code, reply.headers["Allow"]) == (405, "GET, HEAD, OPTIONS")
