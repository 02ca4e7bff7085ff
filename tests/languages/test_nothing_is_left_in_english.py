"""Every page in a pseudo-language, which puts each message in brackets. Its dates are Greek."""

import io
import re
from string import Template

import pytest
from babel.messages.pofile import read_po, write_po
from bs4 import BeautifulSoup
from flask import render_template, template_rendered

from follows.common.paths import bundled
from follows.i18n.catalogues import OURS
from tests.api.routes import ROWS
from tests.support import world
from tests.support.clients import HTML, HTMX, PASSWORD

SPOKEN = ("aria-label", "title", "placeholder", "alt", "data-undo", "data-pick", "data-too-large")
SPOKEN += ("data-unreachable", "data-not-answering", "data-copied")
# What users and the site have named, and times as machines write them.
THEIR_OWN = re.compile(
    r"\b(Owner|Follower|Stranger|Blocked|Mo|Ad|Confidant|Asker|Spare|Bees|New|Follows|tests"
    r"|nobody|[A-Z])\b|@\w+|[\d-]+T[\d:]+Z"
)
MORE_PAGES = [
    "/nothing", "/users?limit=x", "/users?q=zzz", "/users?q=bee", "/users?kind=topic",
    "/@confidant", "/@follower", "/@blocked", "/@asker", "/users/10", "/users/1/followers?q=zzz",
    "/users/1/requests?direction=sent", "/users/1/suggestions?kind=topic", "/users/3/mutuals",
    "/users/1/mutes?cursor=99", "/suspended",
]  # fmt: skip
REFUSED_FORMS = [
    ("/sign-up", {"name": " ", "password": PASSWORD}),
    ("/sign-up", {"name": "New", "password": "password"}),
    ("/sign-in", {"handle": "owner", "password": "wrong"}),
    ("/recover", {"handle": "owner", "recovery_code": "0", "password": PASSWORD}),
    ("/users/1", {"_method": "PATCH", "handle": "-"}),
    ("/users/1", {"_method": "PATCH", "bio": "0" * 301}),
    ("/users/1/follow", {"followee_id": 1}),
    ("/users/1/import/preview", {"kind": "following", "list": "[{}]"}),
    ("/users/1/import/preview", {"kind": "mutes", "list": "handle,blocked_at\nspare,0"}),
    (
        "/users/1/import/preview",
        {"kind": "following", "list": "spare\nnobody\n@mo@follows.example"},
    ),
]


@pytest.fixture
def site(make_site, tmp_path):
    with (OURS / "messages.pot").open("rb") as template:
        catalogue = read_po(template, "el")
    for message in catalogue:
        if message.id:
            forms = [f"⟦{form}⟧" for form in (message.id if message.pluralizable else [message.id])]
            message.string = tuple(forms) if message.pluralizable else forms[0]
    catalogue.fuzzy = False
    write_po(written := io.BytesIO(), catalogue)
    (tmp_path / "el.po").write_bytes(written.getvalue())
    return make_site(language="el", locale_dir=tmp_path)


def untranslated(html):
    page = BeautifulSoup(html, "html.parser")
    for part in page.select("pre, code, .path, option[lang], button[lang], .portrait"):
        part.extract()
    texts = [page.get_text("|"), *(tag.get(name, "") for tag in page(True) for name in SPOKEN)]
    text = "|".join(texts)
    while (shorter := re.sub("⟦[^⟦⟧]*⟧", "", text)) != text:
        text = shorter
    return set(re.findall("[A-Za-z][A-Za-z ]+", THEIR_OWN.sub("", text)))


def test_the_check_finds_english():
    html = '<p title="Left">⟦Follow <b>⟦x⟧</b>⟧ Owner</p><p>Also left</p>'

    assert untranslated(html) == {"Left", "Also left"}


@pytest.mark.slow
def test_no_page_partial_or_refusal_has_text_that_was_not_translated(site):
    made = world.populate(site)
    owner, found, drawn = made.people["owner"], {}, set()
    owner.edit(private=True)
    left_out = re.compile("/admin|/docs|DELETE /users/1$")
    rows = [row for row in ROWS if not left_out.search(row.call)]
    calls = [(*Template(row.call).substitute(made.names).split(), row.body or {}) for row in rows]
    calls += [("GET", path, {}) for path in MORE_PAGES]
    calls += [("POST", path, form) for path, form in REFUSED_FORMS]
    calls.sort(key=lambda call: call[0] != "GET")

    with template_rendered.connected_to(lambda _, template, **__: drawn.add(template.name)):
        for method, path, form in calls:
            for browser, headers in (
                (owner.browser(), HTMX),
                (owner.browser(), HTML),
                (site.browser(), HTML),
            ):
                if method == "GET":
                    reply = browser.open("GET", path, headers, follow_redirects=True)
                else:
                    reply = browser.post(path, headers, True, **{"_method": method, **form})
                if reply.mimetype == "text/html" and (left := untranslated(reply.text)):
                    found[method, path] = left
        site.service.post("/admin/users/1/suspension", {"reason": "For the test"})
        (browser := site.browser()).post("/sign-in", handle="owner", password=PASSWORD)
        if left := untranslated(str(browser.page("/suspended"))):
            found["suspended"] = left
        # Only a site whose accounts a host owns leads to this page.
        with site.app.test_request_context(headers=HTML):
            site.app.preprocess_request()
            if left := untranslated(render_template("sessions/send_again.html", fields=[])):
                found["send again"] = left

    assert found == {}
    pages = {
        str(path.relative_to(bundled("templates")))
        for path in bundled("templates").glob("*/[a-z]*")
    }
    not_pages = re.compile("admin/|docs/|macros/|.*/layout")
    assert {page for page in pages - drawn if not not_pages.match(page)} == set()
