"""Replies are held to the document by every test's client. These test the document itself."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from follows.factory import create_app
from follows.settings import Settings
from follows.web.api import openapi
from tests.support import world
from tests.support.clients import PASSWORD, refusal

EXAMPLES = int(os.environ.get("FOLLOWS_FUZZ_EXAMPLES", "2"))
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)


def test_every_route_is_described_and_the_document_is_valid(site):
    document = site.visitor.read("/openapi.json")

    assert {(path, method) for path, one in document["paths"].items() for method in one} == {
        (openapi.path_of(rule), method.lower())
        for rule in site.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.endpoint != "static"
    }
    schemathesis.openapi.from_dict(document).validate()


def test_bodies_are_required_and_no_field_has_a_default_for_a_generator_to_send(site):
    document = site.visitor.get("/openapi.json")
    calls = [call for one in document.json["paths"].values() for call in one.values()]

    assert {call["requestBody"]["required"] for call in calls if "requestBody" in call} == {True}
    assert '"default"' not in document.text


@pytest.mark.parametrize("url", ["https://example.org", "http://example.org/social"])
def test_the_document_names_the_sites_own_address_and_cookie(tmp_path, url):
    app = create_app(Settings(tmp_path, redis_url="", public_url=url))
    browser = app.test_client()
    token = browser.get(f"{url}/sign-up").json["csrf_token"]
    body = {"name": "Ivy", "password": PASSWORD}
    signed_up = browser.post(f"{url}/sign-up", json=body, headers={"X-CSRF-Token": token})

    document = browser.get(f"{url}/openapi.json").json
    app.extensions["follows.worker"].stop()
    app.extensions["follows.database"].engine.dispose()

    cookie = document["components"]["securitySchemes"]["session"]["name"]
    assert cookie.endswith(".session")
    assert any(one.startswith(f"{cookie}=") for one in signed_up.headers.getlist("Set-Cookie"))
    assert document["servers"] == [{"url": url}]


def test_a_code_does_not_change_with_pythons_phrases(site):
    past_the_end = site.visitor.http.get("/static/icon.svg", headers={"Range": "bytes=999999-"})

    assert refusal(past_the_end) == (416, "requested-range-not-satisfiable")
    assert refusal(site.visitor.http.put("/users")) == (405, "method-not-allowed")


@pytest.mark.slow
@pytest.mark.parametrize("caller", ["service", "admin"])
def test_generated_calls_get_no_server_error_and_no_undescribed_reply(make_site, caller):
    # Otherwise a long run would get only 429s.
    site = make_site(write_limit=10**6)
    admin = world.populate(site).people["admin"].browser()
    headers, cookies = {"Authorization": f"Bearer {site.service.key}"}, {}
    if caller == "admin":
        cookies = {"follows.session": admin.http.get_cookie("follows.session").value}
        headers = {"X-CSRF-Token": admin.csrf_token()}
    schema = schemathesis.openapi.from_wsgi("/openapi.json", site.app)
    checks.load_all_checks()
    wanted, successes = checks.CHECKS.get_by_names(CHECKS), set()

    def fuzz(operation):
        @seed(1)
        @settings(
            max_examples=EXAMPLES,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of(operation.as_strategy(mode) for mode in GenerationMode), st.data())
        def call(case, data):
            # Generated ids hardly ever exist, and a 404 would hide the rest of the route.
            for name in case.path_parameters or ():
                if name.endswith("_id") and data.draw(st.integers(0, 3)) < 3:
                    case.path_parameters[name] = data.draw(st.sampled_from([1, 2, 3, 7, 8, 9]))
            case.cookies = None
            reply = case.call(headers={**headers, "Accept": "application/json"}, cookies=cookies)
            case.validate_response(reply, checks=wanted)
            if reply.status_code < 300:
                successes.add(operation.label)

        call()

    operations = [found.ok() for found in schema.get_all_operations()]
    # Those that end the session or delete users go last.
    for operation in sorted(
        operations, key=lambda one: (one.method == "delete", "sign" in one.path)
    ):
        # The fuzzer's client would leave the script's file open.
        if operation.path not in ("/sign-out", "/embed.js"):
            fuzz(operation)

    assert len(successes) > 30
