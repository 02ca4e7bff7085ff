"""The files in docs/examples, changed only in their paths, ports and host name."""

import io
import os
import subprocess
from pathlib import Path
from urllib.parse import urljoin

import pytest
import requests
from PIL import Image
from requests.adapters import HTTPAdapter

from tests.operations.live import use_link
from tests.support import hosts, programs
from tests.support.processes import FOLLOWS, Served
from tests.support.servers import free_port

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def adapted(name, replacements):
    text = (EXAMPLES / name).read_text()
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, str(new))
    return text


class Nginx(hosts.Nginx):
    def __init__(self):
        super().__init__()
        self.plain_port = free_port()
        settings = {
            "FOLLOWS_PUBLIC_URL": self.url,
            "FOLLOWS_TRUSTED_PROXIES": 1,
            "FOLLOWS_HOURLY_SIGN_UP_LIMIT": 1,
        }
        self.follows = Served("--no-redis", env=settings, workers=1)

    @property
    def url(self):
        return f"https://localhost:{self.port}"

    def prepare(self):
        self.run(
            *(programs.require("openssl"), "req", "-x509", "-nodes", "-subj", "/CN=localhost"),
            *("-newkey", "rsa:2048", "-keyout", "privkey.pem", "-out", "fullchain.pem"),
            *("-addext", "subjectAltName=DNS:localhost"),
        )
        example = adapted(
            "nginx.conf",
            {
                "/etc/letsencrypt/live/follows.example.com": self.directory,
                "/var/log/nginx": self.directory,
                "https://follows.example.com": self.url,
                "follows.example.com": "localhost",
                "127.0.0.1:8000": f"127.0.0.1:{self.follows.port}",
                "listen 80;": f"listen 127.0.0.1:{self.plain_port};",
                "listen 443 ": f"listen 127.0.0.1:{self.port} ",
            },
        )
        self.configure(example)

    def browser(self, address="127.0.0.1"):
        session = requests.Session()
        session.trust_env = False
        session.verify = str(self.directory / "fullchain.pem")
        session.headers["Origin"] = self.url
        adapter = HTTPAdapter()
        adapter.init_poolmanager(1, 1, source_address=(address, 0))
        session.mount("https://", adapter)
        return session

    def logs(self):
        return "".join((self.directory / name).read_text() for name in ("log", "follows.log"))


@pytest.fixture(scope="module")
def nginx():
    with Nginx() as proxy, proxy.follows:
        yield proxy


def post(browser, url, **options):
    token = browser.get(urljoin(url, "/sign-in")).json()["csrf_token"]
    headers = {"X-CSRF-Token": token, **options.pop("headers", {})}
    return browser.post(url, headers=headers, **options)


def test_plain_http_leads_to_the_site_over_tls(nginx):
    with nginx.browser() as browser:
        reply = browser.get(f"http://localhost:{nginx.plain_port}/docs?a=1")
        style = browser.get(f"{nginx.url}/static/css/base.css")

    assert (reply.status_code, reply.url) == (200, f"{nginx.url}/docs?a=1")
    assert "max-age" in reply.headers["Strict-Transport-Security"]
    assert "Content-Encoding" not in reply.headers
    assert style.headers["Content-Encoding"] == "gzip"


def test_a_link_signs_in_with_secure_cookies_and_is_not_logged(nginx):
    user_id = nginx.follows.run("user", "create", "ada")
    link = nginx.follows.run("user", "link", "ada")
    noise = io.BytesIO()
    Image.frombytes("RGB", (1300, 1300), os.urandom(3 * 1300 * 1300)).save(noise, "PNG")

    with use_link(link, nginx.browser()) as browser:
        assert {cookie.secure for cookie in browser.cookies} == {True}
        portrait = {"portrait": ("large.png", noise.getvalue())}
        upload = post(browser, f"{nginx.url}/users/{user_id}/portrait", files=portrait)
        nginx.follows.stop()
        try:
            assert browser.get(link).status_code == 502
        finally:
            nginx.follows.start()

    assert upload.status_code == 200, upload.text
    assert '"POST /links/..." 200' in nginx.logs()
    assert link.rpartition("/")[2] not in nginx.logs()


def test_callers_are_throttled_by_their_own_address_whatever_they_claim(nginx):
    def sign_up(address, claimed):
        form = {"name": "Someone", "password": "long enough"}
        with nginx.browser(address) as browser:
            headers = {"X-Forwarded-For": claimed}
            return post(browser, f"{nginx.url}/sign-up", json=form, headers=headers).status_code

    assert sign_up("127.0.0.2", claimed="192.0.2.1") == 201
    assert sign_up("127.0.0.2", claimed="192.0.2.2") == 429
    assert sign_up("127.0.0.3", claimed="192.0.2.1") == 201


def test_systemd_finds_nothing_wrong_with_the_unit(tmp_path):
    if not (analyze := programs.find("systemd-analyze")):
        pytest.skip("This system does not use systemd")
    unit = tmp_path / "follows.service"
    unit.write_text(adapted(unit.name, {"/opt/follows/bin/follows": FOLLOWS[0]}))

    done = subprocess.run([analyze, "verify", unit], capture_output=True, text=True)

    # An unknown directive is only a warning, and other units may have warnings of their own.
    assert done.returncode == 0, done.stderr
    assert unit.name not in done.stderr
