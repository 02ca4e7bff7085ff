import threading
from contextlib import contextmanager

import pytest
from flask import Flask, render_template_string, request, session
from sqlalchemy import Engine, event

from follows.host import Follows, Person, Refused
from follows.settings import Settings


class Host:
    """A Flask app with Follows at /social. Its users are whoever `people` holds."""

    def __init__(self, folder, config, **options):
        self.app = app = Flask("host", instance_path=str(folder))
        app.config.update({"SECRET_KEY": "for tests", "PROPAGATE_EXCEPTIONS": True, **config})
        self.people = {"7": Person("7", "Ivy", handle="ivy"), "8": Person("8", "Otto")}
        options = {"sign_in_url": "/login?next={next}", **options}
        self.social = Follows(app, identify=self.identify, **options)

        @app.get("/as/<who>")
        def sign_in(who):
            session["id"] = who
            return ""

        @app.get("/page")
        def page():
            return render_template_string(request.args["template"], people=self.people)

    def identify(self):
        return self.people.get(session.get("id"))

    def browser(self, who=None):
        client = self.app.test_client()
        if who:
            client.get(f"/as/{who}")
        return Browser(client)


class Browser:
    def __init__(self, client):
        self.client = client

    def get(self, path, **options):
        return self.client.get(path, buffered=True, **options)

    def send(self, method, path, json=None, root="/social"):
        headers = {"X-CSRF-Token": self.get(f"{root}/sign-in").json["csrf_token"]}
        return self.client.open(
            root + path, method=method, json=json, headers=headers, buffered=True
        )

    def follow(self, user_id, root="/social", **more):
        return self.send("POST", "/users/me/follow", {"followee_id": user_id, **more}, root)

    def name(self, root="/social"):
        user = self.get(f"{root}/").json["user"]
        return user and user["name"]


@pytest.fixture
def make_host(tmp_path):
    made = []

    def make(config=None, **options):
        made.append(Host(tmp_path, config or {}, **options))
        return made[-1]

    yield make
    for host in made:
        host.social.close()


@pytest.fixture
def host(make_host):
    return make_host()


@pytest.fixture
def make_social(site):
    """A `Follows` with no Flask host, on the same empty database as `site`."""
    made = []

    def make(id_type=int, language=None, **more):
        shared = site.app.extensions["follows.settings"]
        settings = Settings(shared.data_dir, shared.database_url, shared.redis_url, **more)
        options = {"settings": settings, "id_type": id_type, "language": language}
        made.append(Follows(sign_in_url="/login", **options))
        return made[-1]

    yield make
    for social in made:
        social.close()


@pytest.fixture
def social(make_social):
    """Ivy is 7, Otto is 8, and Pia, who is private, is 9."""
    social = make_social()
    social.put_many([Person(7, "Ivy"), Person(8, "Otto"), Person(9, "Pia", private=True)])
    return social


def refusal_of(call, *args, **options):
    with pytest.raises(Refused) as raised:
        call(*args, **options)
    return raised.value.code


@contextmanager
def statements():
    """Those of this thread, so not the worker's."""
    seen, thread = [], threading.get_ident()

    def record(_connection, _cursor, text, *_):
        if threading.get_ident() == thread:
            seen.append(text)

    event.listen(Engine, "before_cursor_execute", record)
    try:
        yield seen
    finally:
        event.remove(Engine, "before_cursor_execute", record)
