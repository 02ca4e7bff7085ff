"""Overnight, 3,000 new accounts each follow the same people. This runs on a real server.

`benchmarks.clean_up` does the same with 50 of them.
"""

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from follows.accounts import sign_in
from follows.db.connection import write
from follows.db.models import User
from tests.support.processes import Served

PATIENCE_MS = 300_000
STARS = 6


@pytest.fixture
def database_url(tmp_path):
    return f"sqlite:///{tmp_path}/follows.db"


@pytest.fixture
def cache():
    """The server has a Redis of its own."""
    return "absent"


@pytest.fixture
def stars(site, cast):
    """Each has two true followers, old accounts: one from before the night, one from after."""
    people = [site.person(f"Star {n}") for n in range(STARS)]
    site.connect((cast[0], star) for star in people)
    site.run(write, lambda connection: connection.run(update(User).values(created_at=1)))
    bots = site.crowd(3000, "Bot")
    for start in range(0, len(bots), 500):
        site.connect((bot, star) for bot in bots[start : start + 500] for star in people)
    site.connect((cast[1], star) for star in people)
    return people


@pytest.fixture
def server(stars, database_url):
    with Served(env={"DATABASE_URL": database_url}) as served:
        yield served


@pytest.fixture
def url(server):
    return server.url


def test_a_volunteer_notices_stops_and_undoes_it(site, stars, moderator, server, open_tab):
    page = open_tab("/admin", moderator)

    def lists():
        return [page.request.get(f"{star.url}/followers/ids").json()["ids"] for star in stars]

    before = lists()
    assert {len(ids) for ids in before} == {3002}

    page.get_by_role("button", name="Scan now").click()
    expect(page.locator(".signal.wave")).to_contain_text("3,000 accounts")
    page.get_by_role("link", name="Review 3,000 accounts").click()
    page.get_by_label("What to do").select_option("Suspend")
    page.get_by_role("button", name="Preview for all 3,000 that match").click()
    page.get_by_role("button", name="Suspend 3,000 accounts").click()
    page.get_by_label("Reason").fill("A wave of spam")
    page.get_by_role("dialog").get_by_role("button", name="Suspend").click()
    expect(page.locator("#bulk-progress")).to_contain_text("Done.", timeout=PATIENCE_MS)

    assert lists() == [[2, 1]] * STARS
    for star in stars:
        assert (star.counts(), star.list("activity")) == ((2, 0), [2, 1])
    session = site.run(sign_in.without_proof, stars[0].id).session
    home = page.request.get(
        "/", headers={"Accept": "text/html", "Cookie": f"follows.session={session}"}
    )
    assert ("Star 0" in home.text(), "Bot" in home.text()) == (True, False)
    server.run("check")

    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("dialog")).to_contain_text("This changes back 3,000 accounts.")
    page.get_by_role("dialog").get_by_label("Reason").fill("It was a school class")
    page.get_by_role("dialog").get_by_role("button", name="Undo").click()
    expect(page.locator("#bulk-progress")).to_contain_text("Undone.", timeout=PATIENCE_MS)

    assert lists() == before
    server.run("check")
    assert len(moderator.read("/admin/audit?actor=mo")["items"]) == 2
