"""The way through a host's login and back: on another origin, and after the hour has passed."""

from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from flask import Flask, redirect, request, session
from playwright.sync_api import expect
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from follows.host import Follows, Person
from tests.support.loopback import served
from tests.support.servers import free_port

PAGE = '<!doctype html><link rel="icon" href="data:,">'
BUTTON = '<script src="/social/embed.js" defer></script><follow-button user="{}" count>'
HOURS = 3 * 3600


def single_sign_on():
    app = Flask("sso")
    app.get("/")(lambda: f'{PAGE}<a href="{request.args["back"]}">Log in</a>')
    return app


def host_app(sso_url):
    """Its login is on another origin, and lets in whoever presses the link there."""
    app = Flask("host")
    app.config.update(SECRET_KEY="for tests", TESTING=True)

    @app.get("/login")
    def login():
        back = f"{request.host_url}back?{urlencode(request.args)}"
        return redirect(f"{sso_url}?{urlencode({'back': back})}")

    @app.get("/back")
    def back():
        session["in"] = True
        return redirect(request.args["next"])

    app.get("/post/<user>")(lambda user: PAGE + BUTTON.format(user))
    return app


@pytest.fixture
def running():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def sso_url(running):
    return running.enter_context(served(single_sign_on())).replace("127.0.0.1", "localhost")


@pytest.fixture
def page(chromium, running):
    return running.enter_context(chromium.new_context()).new_page()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).first


@pytest.mark.parametrize("pressed_on", ["the host's page, for members only", "our public page"])
def test_a_follow_survives_a_login_on_another_origin(running, sso_url, page, pressed_on):
    app, is_public = host_app(sso_url), pressed_on == "our public page"
    if is_public:
        app.config["FOLLOWS_MEMBERS_ONLY"] = False
    otto = Person(8, "Otto")
    social = Follows(app, identify=lambda: otto if session else None, sign_in_url="/login")
    running.callback(social.close)
    ivy = social.put(Person(7, "Ivy"))
    page.goto(running.enter_context(served(app)) + f"/{'social/users' if is_public else 'post'}/1")
    follow = button(page, "Follow Ivy" if is_public else "Follow")
    expect(follow).to_be_visible()
    if not is_public:
        expect(page.get_by_text("follower")).to_have_count(0)

    follow.click()
    page.get_by_role("link", name="Log in").click()

    expect(button(page, "Unfollow Ivy (following)")).to_be_visible()
    assert (ivy, social.following(8)) == (1, ["7"])


@pytest.fixture
def hosts_place():
    return "our origin"


@pytest.fixture
def beside(hosts_place, running, sso_url, page, make_site, pass_time):
    """Otto has been handed over. The host shares our origin, or is another site altogether."""
    port, app = free_port(), host_app(sso_url)
    url = f"http://127.0.0.1:{port}"
    host_url = url
    if hosts_place == "another site":
        host_url = f"http://localhost:{(host_port := free_port())}"
    site = make_site(public_url=f"{url}/social", sign_in_url=f"{host_url}/hand-over")
    made = SimpleNamespace(url=url, ivy=site.person("Ivy"), otto=site.person("Otto"))
    made.who, made.wren = made.otto, site.person("Wren")
    as_the_host = {"base_url": f"{url}/social"}
    made.bio = lambda person: site.service.get(person.url, **as_the_host).json["bio"]
    made.end_sessions = lambda person: site.service.delete(f"{person.url}/sessions", **as_the_host)

    @app.get("/hand-over")
    def hand_over():
        if not session:
            return redirect(f"/login?{urlencode({'next': request.full_path})}")
        link = site.service.post(f"{made.who.url}/sign-in-link", dict(request.args), **as_the_host)
        return redirect(link.json["url"])

    def wait_for_hours():
        pass_time(HOURS)
        page.clock.fast_forward(HOURS * 1000)

    made.wait_for_hours = wait_for_hours
    running.enter_context(served(DispatcherMiddleware(app, {"/social": site.app}), port))
    if host_url != url:
        running.enter_context(served(app, host_port))
    page.clock.install()
    page.goto(f"{url}/social/@ivy")
    page.get_by_role("link", name="Log in").click()
    expect(button(page, "Follow Ivy")).to_be_visible()
    return made


@pytest.mark.parametrize("hosts_place", ["our origin", "another site"])
def test_a_login_that_lasts_is_never_interrupted(beside, page):
    beside.wait_for_hours()
    button(page, "Follow Ivy").click()
    expect(button(page, "Unfollow Ivy (following)")).to_be_visible()

    beside.wait_for_hours()
    button(page, "Unfollow Ivy (following)").click()
    expect(button(page, "Follow Ivy")).to_be_visible()

    beside.wait_for_hours()
    page.goto(f"{beside.url}/social/settings")
    page.get_by_label("Bio").fill("Typed over lunch")
    beside.wait_for_hours()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#status")).to_contain_text("Saved")
    assert beside.bio(beside.otto) == "Typed over lunch"


def test_on_one_origin_a_press_renews_without_leaving_the_page(beside, page):
    for path in ("/social/@ivy", f"/post/{beside.ivy.id}"):
        page.goto(beside.url + path)
        pressed = page.get_by_role("button", name="ollow Ivy").first
        before = pressed.get_attribute("aria-label")
        page.evaluate("window.stayed = true")
        beside.wait_for_hours()

        pressed.click()

        expect(pressed).not_to_have_attribute("aria-label", before)
        assert page.evaluate("window.stayed")
    beside.wait_for_hours()
    page.reload()
    expect(page.get_by_text("0 followers")).to_be_visible()


@pytest.mark.parametrize("path", ["/social/@ivy", "/post/1"])
def test_signing_out_in_another_browser_leaves_this_one_working(beside, page, path):
    page.goto(beside.url + path)
    expect(button(page, "Follow Ivy")).to_be_visible()
    assert beside.end_sessions(beside.otto).status_code == 204

    button(page, "Follow Ivy").click()

    expect(button(page, "Unfollow Ivy (following)")).to_be_visible()


@pytest.mark.parametrize("path", ["/social/@ivy", "/post/1"])
def test_a_follow_after_a_lapse_is_not_for_whoever_logs_in_next(beside, page, path):
    page.goto(beside.url + path)
    expect(button(page, "Follow Ivy")).to_be_visible()
    page.context.clear_cookies(name="session")
    beside.wait_for_hours()
    button(page, "Follow Ivy").click()
    beside.who = beside.wren

    page.get_by_role("link", name="Log in").click()

    expect(page.get_by_role("status")).to_contain_text("signed in as \u2068Wren")
    expect(page.get_by_text("0 followers")).to_be_visible()


@pytest.mark.parametrize("then", ["the same person", "someone else"])
def test_a_login_that_lapses_ends_the_access_here(beside, page, then):
    page.goto(f"{beside.url}/social/settings")
    page.get_by_label("Bio").fill("Typed over lunch")
    page.context.clear_cookies(name="session")
    beside.wait_for_hours()

    page.get_by_role("button", name="Save").click()

    expect(page.get_by_role("link", name="Log in")).to_be_visible()
    assert beside.bio(beside.otto) == ""
    is_same = then == "the same person"
    beside.who = beside.otto if is_same else beside.ivy
    page.get_by_role("link", name="Log in").click()
    expect(page.locator("#status")).to_contain_text("Saved" if is_same else "as \u2068Ivy")
    bios = [beside.bio(one) for one in (beside.otto, beside.ivy)]
    assert bios == ["Typed over lunch" * is_same, ""]
