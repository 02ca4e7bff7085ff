"""The Django example, under its own test runner and under real servers."""

import socket

import pytest
import requests

from tests.support import examples, guide

pytestmark = pytest.mark.slow

JSON = {"Accept": "application/json"}


def test_its_tests_pass_and_leave_the_real_site_alone(tmp_path):
    real = {"FOLLOWS_DATABASE_URL": f"sqlite:///{tmp_path}/real.db"}
    cases = ("notes", "tests.support.django_cases")

    output = examples.manage(tmp_path, "test", *cases, **real)

    assert "Ran 15 tests" in output
    assert list(tmp_path.iterdir()) == []


def test_the_guide_shows_the_examples_glue():
    assert guide.block("from follows.django") == (examples.DJANGO / "notes/social.py").read_text()


@pytest.fixture(
    scope="module", params=[examples.django_under_gunicorn, examples.django_under_uvicorn]
)
def django(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("django")
    with request.param(folder) as server:
        server.folder = folder
        yield server


@pytest.fixture
def otto(django):
    """He is logged in to Django, and sends the CSRF token of Follows."""
    with requests.Session() as browser:
        token = browser.get(f"{django.url}/login/").cookies["csrftoken"]
        form = {"username": "Otto", "password": "notes", "csrfmiddlewaretoken": token}
        browser.post(f"{django.url}/login/", form)
        browser.headers.update(JSON)
        reply = browser.get(f"{django.url}/social/buttons?user=@Ivy")
        browser.headers["X-CSRF-Token"] = reply.json()["csrf_token"]
        yield browser


def test_a_write_needs_the_token_of_follows_and_not_djangos(django, otto):
    url = f"{django.url}/social/users/me/mutes"
    zoe = otto.get(f"{django.url}/social/@Zoë").json()
    body = {"user_id": zoe["id"]}

    assert otto.post(url, json=body, headers={"X-CSRF-Token": None}).json()["code"] == "csrf"
    assert otto.post(url, json=body).status_code == 201
    assert "frost" not in otto.get(django.url).text
    assert "Zoë" in otto.get(f"{url}.csv").text


def test_a_visitor_is_sent_to_djangos_login(django):
    page = requests.get(f"{django.url}/social/users/me", headers={"Accept": "text/html"})

    assert page.url == f"{django.url}/login/?next=%2Fsocial%2Fusers%2Fme"


def test_our_cookie_keeps_its_attributes(otto):
    (cookie,) = (one for one in otto.cookies if one.name == "follows.social.visitor")

    assert cookie.path == "/social"
    assert cookie.has_nonstandard_attr("HttpOnly")
    assert cookie.get_nonstandard_attr("SameSite") == "Lax"


def test_a_chunked_body_arrives_and_a_cut_one_changes_nothing(django, otto):
    url = f"{django.url}/social/users/me"
    typed = {"Content-Type": "application/json"}
    otto.patch(url, data=iter([b'{"bio":', b'"Mushrooms"}']), headers=typed)

    request = otto.prepare_request(requests.Request("PATCH", url, json={"bio": "Cut"}))
    headers = {**request.headers, "Host": "127.0.0.1", "Content-Length": len(request.body) + 1}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    with socket.create_connection(("127.0.0.1", django.port), timeout=30) as client:
        client.sendall(f"PATCH {request.path_url} HTTP/1.1\r\n{head}\r\n".encode() + request.body)
        client.shutdown(socket.SHUT_WR)
        client.recv(1000)

    assert otto.get(url).json()["bio"] == "Mushrooms"


def test_the_commands_reach_the_same_site(django):
    assert "of 3 users" in examples.manage(django.folder, "follows", "check")
