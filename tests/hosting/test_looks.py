import re

import pytest

from tests.api.routes import ROWS
from tests.support import guide, world
from tests.support.clients import HTML, refusal

# Each test builds a site of its own.
pytestmark = pytest.mark.slow


def test_pages_wear_the_hosts_name_logo_styles_and_link(make_site):
    site = make_site(
        site_name="Field <Notes>",
        logo_url="https://cdn.example/logo.svg",
        home_url="https://app.example/",
        stylesheet_url="https://styles.example/social.css",
        profile_url="https://app.example/u/{external_id}",
    )
    ivy, local = site.person("Ivy", external_id="a/b c"), site.person("Local")

    reply = site.browser().open("GET", ivy.url)

    page, brand = reply.page, reply.page.select_one(".brand")
    assert page.title.text.endswith("Field <Notes>")
    assert (brand["href"], brand.img["src"]) == (
        "https://app.example/",
        "https://cdn.example/logo.svg",
    )
    assert page.select("link[rel=stylesheet]")[-1]["href"] == "https://styles.example/social.css"
    assert page.select("main a[href='https://app.example/u/a%2Fb%20c']")
    assert not site.browser().page(local.url).select("main a[href^='https:']")
    policy = reply.headers["Content-Security-Policy"]
    assert "img-src 'self' https://cdn.example;" in policy
    assert "style-src 'self' https://styles.example;" in policy
    assert "script-src 'self';" in policy


def test_portraits_are_shown_from_the_named_origins_alone(make_site):
    site = make_site(image_origins=frozenset({"https://cdn.example"}))
    shown = ["https://cdn.example/1.png", "/faces/2.png", "http://localhost/3.png"]
    for url in (*shown, "https://cdn.example.net/4.png", "http://cdn.example/5.png"):
        site.person("Ivy", portrait_url=url)

    reply = site.browser().open("GET", "/users")

    assert {image["src"] for image in reply.page.select("main img")} == set(shown)
    assert "img-src 'self' https://cdn.example;" in reply.headers["Content-Security-Policy"]


def test_the_hosts_layout_extends_ours_and_the_documented_blocks_and_variables_exist(
    make_site, tmp_path
):
    more = """{% block header %}<p id=ours></p>{% endblock %}
        {% block extra_head %}<meta name=ours>{% endblock %}"""
    (tmp_path / "base.html").write_text(guide.block("default/base.html") + more)
    site = make_site(templates_dir=tmp_path)

    page = site.browser().page(site.person("Ivy").url)

    assert (page.h1.text, page.footer.text) == ("Ivy", "About us")
    assert page.select("#ours")
    assert page.select("meta[name=ours]")
    assert not page.select(".site-header")
    styles = site.visitor.get("/static/css/base.css").text
    named = set(re.findall("`(--[a-z-]+)`", guide.TEXT)) - {"--follows-accent"}
    assert {name for name in named if f"{name}:" not in styles} == set()


def test_more_host_names_can_be_allowed(make_site):
    site = make_site(public_url="https://example.com/social", allowed_hosts=frozenset({"inner"}))

    def status(name, path="/social/users"):
        return site.visitor.get(path, headers={"Host": name}).status_code

    assert [status(name) for name in ("example.com", "inner:8000", "other")] == [200, 200, 400]
    assert [status("other", path) for path in ("/healthz", "/social/healthz")] == [200, 200]
    assert status("inner", "/users") == 404


def test_external_ids_can_be_public(make_site):
    site = make_site(public_external_ids=True)
    ivy, otto = site.person("Ivy", external_id="7"), site.person("Otto", external_id="8")

    assert otto.follow("ext:7").status_code == 201
    assert site.visitor.read("/users/ext:7/followers")["items"][0]["external_id"] == "8"
    assert site.visitor.read("/buttons?user=ext:7")["items"][0]["id"] == ivy.id


def test_a_members_only_site_tells_a_visitor_nothing_about_users(make_site):
    site = make_site(members_only=True)
    people = world.populate(site).people
    about_users = [row.call[4:] for row in ROWS if re.match("GET /(users|@)", row.call)]

    assert {refusal(site.visitor.get(path))[0] for path in about_users} == {401}
    assert {site.visitor.get(path, headers=HTML).location[:8] for path in about_users} == {
        "/sign-in"
    }
    assert not site.browser().page("/").select(".person")
    portrait = people["follower"].browser().open("GET", "/users/1/portrait")
    assert (portrait.status_code, "private" in portrait.cache_control) == (200, True)
