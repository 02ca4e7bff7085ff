"""Served under a SCRIPT_NAME, the site names no address outside it."""

import re
from string import Template
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup

from follows.accounts import links
from tests.api.routes import ROWS
from tests.support import world
from tests.support.clients import HTML, HTMX

ROOT = "http://localhost/social/"
ATTRIBUTES = ("href", "src", "action", "formaction", "hx-get", "hx-post")


def addresses_in(reply):
    for header in ("Location", "HX-Redirect", "Link"):
        yield from re.findall("^<?([^>]+)", reply.headers.get(header, ""))
    if reply.mimetype == "text/html":
        page = BeautifulSoup(reply.text, "html.parser")
        yield from (tag[name] for name in ATTRIBUTES for tag in page.select(f"[{name}]"))
    elif reply.is_json and not reply.request.path.endswith("openapi.json"):
        yield from re.findall('"((?:http://localhost)?/[^"]*)"', reply.text)


@pytest.mark.slow
@pytest.mark.parametrize("who", ["visitor", "owner", "admin", "service"])
def test_no_link_form_redirect_header_or_asset_leaves_the_path(site, who):
    made = world.populate(site)
    site.fans(1, 25)
    http, headers = site.app.test_client(), {}
    if who == "service":
        headers = {"Authorization": f"Bearer {site.service.key}"}
    elif who != "visitor":
        link = site.run(links.for_operator, "sign-in", made.people[who].id).path
        form = http.get(link, base_url=ROOT).json
        http.post(link, base_url=ROOT, headers={"X-CSRF-Token": form["csrf_token"]})
    headers["X-CSRF-Token"] = http.get("/recover", base_url=ROOT).json["csrf_token"]
    outside, seen = set(), set()

    def visit(method, path, answer, body=None):
        reply = http.open(
            path, base_url=ROOT, method=method, headers=headers | answer, data=body, buffered=True
        )
        assert reply.status_code < 500, path
        for address in filter(None, addresses_in(reply)):
            url = urljoin(ROOT + path[1:], address)
            onward = parse_qs(urlsplit(url).query).get("next", [])
            outside.update(
                (path, one) for one in (url, *onward) if not urljoin(ROOT, one).startswith(ROOT)
            )
            seen.add(url)

    calls = [(*Template(row.call).substitute(made.names).split(), row.body) for row in ROWS]
    # The owner comes to every page before anything is deleted, and stays signed in.
    for method, path, body in sorted(
        calls, key=lambda call: (call[0] == "DELETE", call[0] != "GET")
    ):
        if method == "GET":
            for answer in (HTML, HTMX, {}):
                visit(method, path + "?limit=2" * ("?" not in path), answer)
        elif not re.match("/(sign-|links|recover)|(/admin)?/users/1$", path):
            for answer in (HTMX, HTML):
                visit(method, path, answer, body)

    assert outside == set()
    assert len(seen) > {"visitor": 20, "service": 8}.get(who, 60)
