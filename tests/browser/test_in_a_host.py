"""The same flows in the example blog, and in each kind of host that the guide describes."""

from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support import guide, hosts


@contextmanager
def the_blog(_):
    with hosts.blog() as blog:
        yield blog.url, f"{blog.url}/social"


@contextmanager
def mounted_under_gunicorn(folder):
    guide.close(guide.host(folder))
    app = "tests.support.guide:mounted_app()"
    with hosts.gunicorn(app, HOST_FOLDER=folder, FOLLOWS_SITE_NAME="Field Notes") as server:
        yield server.url, f"{server.url}/social"


def behind_nginx(folder):
    return hosts.beside(folder, with_tokens=False)


def on_another_origin(folder):
    return hosts.beside(folder, with_tokens=True)


@pytest.fixture
def host(request, tmp_path):
    with request.param(tmp_path) as (url, social):
        yield SimpleNamespace(url=url, social=social, kind=request.param)


def log_in(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill("notes")
    page.get_by_role("button", name="Log in").click()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).first


@pytest.mark.parametrize(
    "host", [the_blog, mounted_under_gunicorn, behind_nginx, on_another_origin], indirect=True
)
def test_a_visitor_follows_from_a_post_and_signs_out_again(host, open_tab):
    page = open_tab(f"{host.url}/posts/1")

    # The blog is public. The others are for members, so a visitor's button names nobody.
    is_public = host.kind is the_blog
    button(page, "Follow Ivy" if is_public else "Follow").click()
    log_in(page, "Otto")

    expect(button(page, "Unfollow Ivy (following)")).to_be_visible()
    assert page.url == f"{host.url}/posts/1"
    expect(page.get_by_text("1 follower", exact=True)).to_be_visible()
    page.goto(f"{host.url}/feed")
    expect(page.get_by_text("A heron at the weir")).to_be_visible()

    page.goto(f"{host.social}/sign-in?next={host.social.partition('/social')[1]}/@ivy")
    expect(page.locator(".brand")).to_have_text("Field Notes")
    if host.kind is not mounted_under_gunicorn:
        expect(page.locator("#profile img.large")).not_to_have_js_property("naturalWidth", 0)
    button(page, "Unfollow Ivy (following)").click()
    expect(button(page, "Follow Ivy")).to_be_visible()
    page.goto(f"{host.url}/feed")
    expect(page.get_by_text("A heron at the weir")).to_have_count(0)

    button(page, "Log out").click()
    expect(page.get_by_role("link", name="Log in").or_(page.get_by_label("Name"))).to_be_visible()
    page.goto(f"{host.social}/@ivy")
    if not is_public:
        log_in(page, "Otto")
        expect(button(page, "Follow Ivy")).to_be_visible()
        return
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()

    # On our own page too, a Follow outlives the way through the host's sign-in.
    button(page, "Follow Ivy").click()
    log_in(page, "Otto")
    expect(button(page, "Unfollow Ivy (following)")).to_be_visible()


@pytest.mark.parametrize("host", [on_another_origin], indirect=True)
def test_with_tokens_an_old_tab_acts_neither_as_the_last_user_nor_as_the_next(
    host, open_tab, console_errors
):
    old = open_tab(f"{host.url}/login?next=/posts/1")
    log_in(old, "Otto")
    expect(button(old, "Follow Ivy")).to_be_visible()
    older, other = old.context.new_page(), old.context.new_page()
    older.goto(f"{host.url}/posts/1")
    expect(button(older, "Follow Ivy")).to_be_visible()
    other.goto(f"{host.url}/login?next=/feed")
    log_in(other, "Ivy")
    other.wait_for_url("**/feed")

    button(old, "Follow Ivy").click()

    expect(old.get_by_text("signed in as")).to_contain_text("Ivy")
    expect(old.get_by_text("0 followers")).to_be_visible()
    old.context.clear_cookies()
    button(older, "Follow Ivy").click()
    expect(older.get_by_label("Password")).to_be_visible()
    console_errors.clear()


@pytest.mark.parametrize("host", [the_blog], indirect=True)
def test_our_pages_lead_back_and_out_and_back_then_shows_no_feed(host, open_tab):
    page = open_tab(f"{host.url}/login?next=/social")
    log_in(page, "Otto")
    page.get_by_label("Your account").click()
    expect(page.get_by_role("link", name="Back to the main site").first).to_have_attribute(
        "href", "/"
    )
    page.get_by_role("link", name="Sign out").click()
    page.get_by_role("link", name="Feed").click()
    button(page, "Log out").click()
    expect(page.get_by_role("link", name="Log in")).to_be_visible()

    page.go_back()

    expect(page.get_by_label("Password")).to_be_visible()


@pytest.mark.parametrize("host", [the_blog], indirect=True)
def test_in_the_blog_a_tag_fills_the_feed_and_the_bell_brings_word(host, open_tab):
    otto, ivy = (open_tab(f"{host.url}/login?next=/posts/1") for _ in range(2))
    log_in(otto, "Otto")
    log_in(ivy, "Ivy")

    button(otto, "Follow Birds").click()
    button(otto, "Follow Ivy").click()
    expect(otto.get_by_text("1 follower", exact=True)).to_have_count(2)
    otto.get_by_role("link", name="Ivy").click()
    otto.locator("#bell").click()
    expect(otto.locator("#status")).to_contain_text("Ivy")
    ivy.goto(f"{host.url}/write")
    ivy.get_by_label("Title").fill("Owls")
    ivy.get_by_label("Text").fill("Two of them.")
    button(ivy, "Publish").click()
    expect(ivy.locator("h1")).to_have_text("Owls")

    otto.goto(f"{host.url}/alerts")
    expect(otto.locator("h2")).to_have_text(["Owls"])
    otto.goto(f"{host.url}/feed")
    expect(otto.get_by_text("Swifts, a week early")).to_be_visible()
