"""A host that is not Flask passes requests to `wsgi_app`."""

import pytest
from click.testing import CliRunner
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.test import Client

from follows.errors import SetupError
from follows.host import Follows, Person

IVY = {"follows.person": Person(7, "Ivy")}


@pytest.mark.parametrize("dispatched", [False, True])
def test_the_pages_are_served_as_the_person_in_the_environ(social, dispatched):
    app = (
        DispatcherMiddleware(None, {"/social": social.wsgi_app}) if dispatched else social.wsgi_app
    )
    client = Client(app)
    token = client.get("/social/sign-in", environ_base=IVY, buffered=True).json["csrf_token"]

    reply = client.post(
        "/social/users/me/follow",
        json={"followee_id": social.put(Person(8, "Otto"))},
        headers={"X-CSRF-Token": token},
        environ_base=IVY,
        buffered=True,
    )

    assert reply.status_code == 201
    assert social.user(7).is_following(8)
    assert client.get("/social", environ_base=IVY, buffered=True).json["user"]["name"] == "Ivy"


def test_a_visitor_is_sent_to_the_hosts_login(social):
    client, path = Client(social.wsgi_app), social.profile_url(8)

    reply = client.get(path, headers={"Accept": "text/html"}, buffered=True)
    while reply.location.startswith("/social"):
        reply = client.get(reply.location, headers={"Accept": "text/html"}, buffered=True)

    assert reply.location.startswith("/login?next=")
    assert client.get("/users/1", buffered=True).status_code == 404


def test_the_environ_names_the_language(social):
    environ = IVY | {"follows.language": "es"}

    page = Client(social.wsgi_app).get(
        "/social/", headers={"Accept": "text/html"}, environ_base=environ, buffered=True
    )

    assert 'lang="es"' in page.text


def test_the_commands_run_on_the_same_site(social, tmp_path):
    social.follow(7, 8)

    result = CliRunner().invoke(social.cli, ["export", str(tmp_path / "all.csv")])

    assert result.exit_code == 0
    assert len((tmp_path / "all.csv").read_text().splitlines()) == 2


def test_a_forgotten_init_app_opens_no_site():
    with pytest.raises(SetupError, match="sign_in_url"):
        Follows().counts([7])
    with pytest.raises(RuntimeError, match="init_app"):
        Follows(identify=lambda: None, sign_in_url="/login").counts([7])
