"""A bulk action does just what its page showed. These run as a browser without JavaScript."""

import pytest

from tests.support.clients import HTMX, REASON, refusal


@pytest.fixture
def fans(site, moderator):
    return site.crowd(4)


@pytest.fixture
def browser(moderator):
    return moderator.browser()


@pytest.fixture
def url(moderator, fans):
    return moderator.post("/admin/bulk", {"action": "suspend", "user_ids": fans}).json["url"]


def suspended(moderator):
    return sorted(moderator.ids("/admin/users?status=suspended"))


def words(element):
    return " ".join(element.text.split())


def test_those_spared_on_any_page_are_spared(moderator, browser, fans, url):
    first = browser.page(f"{url}?limit=2")
    first = browser.press(first.find(id=f"spare-{fans[0]}")).page
    second = browser.page(first.select_one("a[rel=next]")["href"])
    second = browser.press(second.find(id=f"spare-{fans[3]}")).page
    assert [words(cell) for cell in second.select(".spare")] == ["Spare", "Spared Put back"]

    browser.submit(second.select_one("#run form"), **REASON)

    assert suspended(moderator) == fans[1:3]


def test_a_page_that_is_out_of_date_runs_nothing(moderator, browser, fans, url):
    old = browser.press(browser.page(url).find(id=f"spare-{fans[0]}")).page
    # As many are spared as before, but not the same.
    moderator.post(f"{url}/exclusions", {"include": fans[:1], "exclude": fans[1:2]})

    reply = browser.submit(old.select_one("#run form"), reason="A wave")

    assert (reply.status_code, suspended(moderator)) == (409, [])
    assert "the preview has changed" in reply.page.select_one("[role=alert]").text
    browser.submit(reply.page.select_one("#run form"))
    assert suspended(moderator) == [fans[0], *fans[2:]]
    assert moderator.read("/admin/audit")["items"][0]["reason"] == "A wave"


def test_a_program_can_send_the_revision_that_it_read(moderator, fans, url):
    read = {"revision": moderator.read(url)["revision"], **REASON}
    moderator.post(f"{url}/exclusions", {"exclude": fans[:1]})
    assert refusal(moderator.post(f"{url}/run", read)) == (409, "preview-changed")

    moderator.post(f"{url}/exclusions", {"include": fans[:1]})
    assert moderator.post(f"{url}/run", read).json["run"]["changed"] == 4


def test_sparing_in_place_brings_the_number_and_the_run_up_to_date(moderator, browser, fans, url):
    reply = browser.press(browser.page(url).find(id=f"spare-{fans[0]}"), HTMX).page

    assert reply.h1.text == "Suspend 3 accounts?"
    browser.submit(reply.select_one("#run form"), **REASON)
    assert suspended(moderator) == fans[1:]


def test_the_action_and_the_filters_outlast_paging_and_cancelling(browser, fans):
    def chosen(page):
        return [option["value"] for option in page.select("#action [selected]")]

    found = browser.page("/admin/users?q=fan&status=active&limit=2")
    assert chosen(found) == []
    preview = browser.submit(found.find(id="selected"), action="restrict", scope="matching").page
    preview = browser.press(preview.find(id=f"spare-{fans[0]}")).page

    back = preview.find("a", string="Cancel")["href"]

    assert back == "/admin/users?action=restrict&q=fan&status=active"
    page = browser.page(f"{back}&limit=2")
    assert chosen(page) == chosen(browser.page(page.find(id="load-more")["href"])) == ["restrict"]


@pytest.mark.every_database
def test_undo_says_how_many_will_change_and_finds_the_others(site, moderator, browser, fans, url):
    moderator.post(f"{url}/run", REASON)
    moderator.lift_suspension(fans[0])
    site.service.delete(f"/users/{fans[1]}")

    reach = browser.page(url).find(id="reach")
    assert words(reach).startswith("This changes back 2 accounts. It leaves alone 2 accounts")
    assert moderator.ids(reach.a["href"]) == fans[:1]

    after = browser.submit(reach.find_parent("form"), **REASON).page
    assert "Changed back 2 accounts, and left 2 alone." in words(after.find(id="bulk-progress"))
    assert moderator.ids(after.find("a", string="Find these accounts")["href"]) == fans[:1]
