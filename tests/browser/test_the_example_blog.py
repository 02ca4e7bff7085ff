"""No page of the example blog shows a post to someone who should not get it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import requests
from playwright.sync_api import expect

from tests.support import hosts

AUTHORS = ("Ivy", "Otto", "Wren", "Ines")


@pytest.fixture
def blog():
    with hosts.blog() as running:
        yield running.url


@pytest.fixture
def log_in(blog, open_tab):
    def open_as(name, start="/", **options):
        page = open_tab(blog + start, **options)
        page.get_by_role("link", name="Log in").click()
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill("notes")
        page.get_by_role("button", name="Log in").click()
        expect(page.get_by_role("button", name="Log out")).to_be_visible()
        return page

    return open_as


def publish(page, blog, title, tag="birds"):
    page.goto(f"{blog}/write")
    page.get_by_label("Title").fill(title)
    page.get_by_label("Text").fill("Seen today.")
    page.get_by_label("Tag").select_option(tag)
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("h1")).to_have_text(title)
    return page.url


def titles(page, url):
    """Of the whole listing, through each Load more."""
    page.goto(url)
    found = page.locator("h2").all_text_contents()
    while (more := page.get_by_role("link", name="Load more")).count():
        with page.expect_navigation():
            more.click()
        found += page.locator("h2").all_text_contents()
    return found


def test_a_post_reaches_only_those_who_should_get_it(blog, log_in, open_tab, console_errors):
    ivy, otto, wren, ines = map(log_in, AUTHORS)
    visitor = open_tab(blog)

    def call(page, method, path, **body):
        """The JSON twin of a button on the pages under /social."""
        token = page.request.get(f"{blog}/social/sign-in").json()["csrf_token"]
        options = {"method": method, "data": body or None, "headers": {"X-CSRF-Token": token}}
        reply = page.request.fetch(f"{blog}/social{path}", **options)
        assert reply.ok, reply.text()
        return reply

    def reached(page, title):
        places = {"front": "/", "feed": "/feed", "alerts": "/alerts", "author": "/authors/1"}
        found = {name for name, path in places.items() if title in titles(page, blog + path)}
        page.goto(posts[title])
        return found | ({"post"} if title in page.content() else set())

    visitor.goto(f"{blog}/posts/1")
    ivy_id, birds_id = (
        int(one.get_attribute("user")) for one in visitor.locator("follow-button").all()
    )
    for page in (otto, wren):
        call(page, "POST", "/users/me/follow", followee_id=birds_id, notify=True)
    call(wren, "POST", "/users/me/follow", followee_id=ivy_id)
    otto_id = call(otto, "GET", "/users/me").json()["id"]
    posts = {"Owls": publish(ivy, blog, "Owls")}
    everywhere = {"front", "feed", "alerts", "author", "post"}
    assert reached(otto, "Owls") == everywhere

    call(otto, "POST", "/users/me/mutes", user_id=ivy_id)
    posts["Rooks"] = publish(ivy, blog, "Rooks")
    assert reached(otto, "Owls") == {"author", "post"}
    call(otto, "DELETE", f"/users/me/mutes/{ivy_id}")
    assert reached(otto, "Rooks") == everywhere - {"alerts"}

    call(ivy, "POST", "/users/me/blocks", user_id=otto_id)
    assert reached(otto, "Owls") == set()
    call(ivy, "DELETE", f"/users/me/blocks/{otto_id}")

    assert reached(visitor, "Owls") == {"front", "author", "post"}
    call(ivy, "PATCH", "/users/me", private=True)
    assert reached(otto, "Owls") == reached(visitor, "Owls") == set()
    assert reached(wren, "Owls") == everywhere

    call(ines, "POST", f"/admin/users/{ivy_id}/suspension", reason="Spam")
    assert reached(wren, "Owls") == set()
    assert reached(ivy, "Owls") == everywhere - {"alerts"}
    console_errors[:] = [error for error in console_errors if "404" not in error]


def test_writing_and_paging_survive_a_careless_reader(blog, log_in, console_errors):
    ivy = log_in("Ivy", "/?before=3", viewport={"width": 360, "height": 700})
    assert ivy.url == f"{blog}/?before=3"

    assert ivy.request.get(f"{blog}/?before={2**70}").status == 404

    ivy.goto(f"{blog}/write")
    ivy.get_by_label("Title").fill("   ")
    ivy.get_by_label("Text").fill("Kept")
    ivy.get_by_role("button", name="Publish").click()
    expect(ivy.get_by_role("alert")).to_contain_text("needs a title")
    expect(ivy.get_by_label("Text")).to_have_value("Kept")
    console_errors[:] = [error for error in console_errors if "422" not in error]

    publish(ivy, blog, "w" * 200)
    for url in (ivy.url, blog):
        ivy.goto(url)
        assert ivy.evaluate("document.documentElement.scrollWidth") <= 360

    cookies = {cookie["name"]: cookie["value"] for cookie in ivy.context.cookies()}

    def press_publish(body):
        form = {"title": "Owls", "body": body, "tag": "birds"}
        with closing(requests.post(f"{blog}/write", form, cookies=cookies, timeout=30)) as reply:
            return reply.status_code, reply.url

    with ThreadPoolExecutor(3) as presses:
        assert set(presses.map(press_publish, ["Two."] * 3)) == {(200, f"{blog}/posts/7")}
    assert press_publish("Three.")[0] == 422
    assert titles(ivy, f"{blog}/feed") == [
        "Owls", "w" * 200, "Leave the seed heads", "A heron at the weir",
    ]  # fmt: skip
    ivy.goto(f"{blog}/posts/5")
    ivy.get_by_role("button", name="Follow Ines").click()
    expect(ivy.get_by_role("button", name="Unfollow Ines")).to_be_visible()
    assert titles(ivy, f"{blog}/feed")[2::2] == ["Swifts, a week early", "A heron at the weir"]
    expect(ivy.get_by_text("That is all.")).to_be_visible()
