"""What mounting does to the host's app, and what of the host's applies under the prefix."""

import subprocess
import sys

import pytest
from flask import Flask, abort, request
from flask_wtf import CSRFProtect
from werkzeug.middleware.proxy_fix import ProxyFix

from follows.host import Follows, Person

THROUGH_A_PROXY = {"X-Forwarded-Proto": "https", "X-Forwarded-Prefix": "/app"}


def behind_proxy_fix(app):
    app.wsgi_app = ProxyFix(app.wsgi_app, x_prefix=1)


def behind_a_function(app):
    inner = ProxyFix(app.wsgi_app, x_prefix=1)
    app.wsgi_app = lambda environ, start_response: inner(environ, start_response)


@pytest.fixture
def app():
    app = Flask("host")
    app.config.update(TESTING=True, SECRET_KEY="for tests")
    return app


@pytest.fixture
def social():
    social = Follows(identify=lambda: Person(7, "Ivy"), sign_in_url="/login")
    yield social
    social.close()


@pytest.mark.parametrize("mounted", ["first", "last"])
@pytest.mark.parametrize("wrap", [behind_proxy_fix, behind_a_function])
def test_the_hosts_middleware_applies_and_its_csrf_check_does_not(app, social, wrap, mounted):
    CSRFProtect(app)
    app.register_error_handler(Exception, lambda _: ("The host's", 418))
    for step in (social.init_app, wrap) if mounted == "first" else (wrap, social.init_app):
        step(app)
    client = app.test_client()

    form = client.get("/social/sign-in", headers=THROUGH_A_PROXY, buffered=True)
    headers = THROUGH_A_PROXY | {"X-CSRF-Token": form.json["csrf_token"]}
    edit = client.patch("/social/users/me", json={"bio": "Hi"}, headers=headers, buffered=True)

    assert form.headers["Set-Cookie"].startswith("__Host-follows.app.social.")
    assert edit.json["bio"] == "Hi"
    assert client.get("/social/nothing", buffered=True).json["code"] == "not-found"
    assert client.get("/nothing").status_code == 418


def test_only_the_wsgi_app_is_wrapped_and_no_after_request_function_runs(app, social):
    behind_proxy_fix(app)
    app.after_request(lambda _: abort(500))
    app.before_request(lambda: abort(403) if request.method != "GET" else None)
    before = {*vars(app), "jinja_env"}

    social.init_app(app)

    assert set(vars(app)) == before
    assert app.test_client().get("/social/users/me", buffered=True).json["name"] == "Ivy"


def test_a_name_that_the_host_does_not_trust_is_refused(app, social):
    if "TRUSTED_HOSTS" not in app.config:
        pytest.skip("This Flask has no TRUSTED_HOSTS")
    app.config["TRUSTED_HOSTS"] = ["localhost"]
    social.init_app(app)

    reply = app.test_client().get("/social/users/me", headers={"Host": "other.test"})

    assert reply.status_code == 400


@pytest.mark.slow
def test_mounting_loads_no_library_that_only_the_site_needs(tmp_path):
    program = """
import sys
from flask import Flask
from follows.host import Follows
app = Flask("host")
Follows(app, identify=lambda: None, sign_in_url="/login")
app.test_client().get("/")
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)

    assert not set(loaded.split()) & {
        *("PIL", "argon2", "duckdb", "charset_normalizer", "waitress", "uvicorn", "granian"),
        *("alembic", "redis", "sqlalchemy", "prometheus_client", "urllib3", "follows.factory"),
    }
    assert list(tmp_path.iterdir()) == []
