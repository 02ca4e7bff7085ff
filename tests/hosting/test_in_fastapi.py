"""The guide's code for FastAPI runs as it is written, under uvicorn."""

import re
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import requests

from follows import testing
from tests.support import guide
from tests.support.servers import free_port, wait_until

pytestmark = pytest.mark.slow

IVY, OTTO = SimpleNamespace(id=11, name="Ivy"), SimpleNamespace(id=12, name="Otto")
AS_A_PAGE = {"headers": {"Accept": "text/html"}}


def host(folder):
    """Returns the guide's global names. FastAPI is imported here, to keep collection quick."""
    from fastapi import FastAPI, Request
    from fastapi.templating import Jinja2Templates
    from starlette.middleware.sessions import SessionMiddleware

    app, templates = FastAPI(), Jinja2Templates(folder)
    app.add_middleware(SessionMiddleware, secret_key="for tests")
    (folder / "post.html").write_text(guide.block("{{ follow_button("))

    def current_user(request):
        return OTTO if request.session.get("user") == OTTO.id else None

    @app.get("/login")
    def log_in(request: Request):
        request.session["user"] = OTTO.id

    @app.get("/post")
    def post(request: Request):
        return templates.TemplateResponse(request, "post.html", {"author": IVY})

    names = {"app": app, "templates": templates, "current_user": current_user}
    exec(guide.block("WSGIMiddleware"), names)
    return names


@contextmanager
def served(app):
    import uvicorn

    server = uvicorn.Server(uvicorn.Config(app, port=free_port(), log_config=None, ws="none"))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        wait_until(lambda: server.started, what="uvicorn")
        yield f"http://127.0.0.1:{server.config.port}"
    finally:
        server.should_exit = True
        thread.join()


def test_a_visitor_is_sent_to_the_login_and_then_follows(tmp_path):
    names = host(tmp_path)
    social = names["social"]
    with testing.empty(social), served(names["app"]) as url, requests.Session() as browser:
        (ivy_id,) = re.findall(r'<follow-button user="(\d+)"', browser.get(f"{url}/post").text)
        profile = f"/social/users/{ivy_id}"
        assert browser.get(url + profile, **AS_A_PAGE).url == f"{url}/login?next={profile}"

        token = browser.get(f"{url}/social/buttons?user={ivy_id}").json()["csrf_token"]
        follow = {"url": f"{url}/social/users/me/follow", "json": {"followee_id": ivy_id}}

        assert browser.post(**follow).status_code == 403
        assert browser.post(**follow, headers={"X-CSRF-Token": token}).status_code == 201
        assert social.following(OTTO.id, kind="person") == [IVY.id]
        assert "Unfollow" in browser.get(url + profile, **AS_A_PAGE).text
        assert "Ivy" in browser.get(f"{url}/social/users/me/following.csv").text
