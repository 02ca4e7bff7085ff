"""What `@api` declares is enforced, and a bug is handed to Flask's own machinery."""

import pytest
from flask import Flask, got_request_exception
from msgspec import Struct

from follows.factory import create_app
from follows.settings import Settings
from follows.web.api.decorator import api
from follows.web.auth.access import RULES
from follows.web.responses import respond
from tests.support.clients import refusal
from tests.support.site import Site


class Count(Struct):
    n: int


@pytest.fixture
def site(tmp_path):
    """An app of its own, which can still take new routes."""
    app: Flask = create_app(Settings(tmp_path, redis_url=""))
    yield Site(app)
    app.extensions["follows.database"].engine.dispose()


def test_a_view_whose_access_refuses_the_caller_is_never_entered(site, alice, bob):
    entered = []

    def view():
        entered.append(True)
        return respond(None, status=204)

    closed = RULES.keys() - {"anyone"}
    for access in closed:
        guarded = api(access, replies={204: None})(view)
        site.app.add_url_rule(f"/{access}/<user:user_id>", access, guarded, methods=["POST"])

    by_visitor = {site.visitor.http.post(f"/{access}/1").status_code for access in closed}
    key = {"Authorization": f"Bearer {bob.key}"}
    open_to_bob = {a for a in closed if bob.http.post(f"/{a}/1", headers=key).status_code == 204}

    assert by_visitor == {401, 403, 404}
    assert open_to_bob == {"credentials", "signed-in"}
    assert len(entered) == 2


def test_a_body_is_parsed_after_the_access_is_checked_and_before_the_view(site, alice):
    @site.app.post("/doubled")
    @api("signed-in", replies={200: Count})
    def doubled(body: Count):
        return respond(Count(2 * body.n))

    assert refusal(site.visitor.post("/doubled", {"n": "x"})) == (401, "unauthenticated")
    assert refusal(alice.post("/doubled", {"n": "x"})) == (422, "invalid")
    assert alice.post("/doubled", {"n": 2}).json == {"n": 4}


def test_a_bug_reaches_error_trackers_and_test_mode(site, caplog):
    site.app.add_url_rule("/bug/<secret>", "bug", lambda secret: 1 / 0)
    seen = []

    with got_request_exception.connected_to(lambda _, exception: seen.append(exception), site.app):
        reply = site.visitor.http.get("/bug/hush")

    assert refusal(reply) == (500, "internal-error")
    assert [type(error) for error in seen] == [ZeroDivisionError]
    assert [record.message for record in caplog.records if record.exc_info] == ["GET bug failed"]
    site.app.testing = True
    with pytest.raises(ZeroDivisionError):
        site.visitor.http.get("/bug/hush")
