"""A page costs no more for a longer list, and a count is either right or null."""

import secrets
from itertools import product

import pytest

from follows.accounts import search
from follows.graph import alerts, counting, lists
from tests.conftest import GIVEN_DATABASE
from tests.support import long_lists
from tests.support.long_lists import LISTS, STAR
from tests.support.rows_read import gather_statistics, rows_read

pytestmark = pytest.mark.parametrize("cache", ["absent"])

SHORT, LONG = 1, 2


@pytest.fixture
def database_url(engine, tmp_path, request):
    """A new one, as plans depend on the statistics that other tests leave behind."""
    if GIVEN_DATABASE or engine == "sqlite":
        return GIVEN_DATABASE or f"sqlite:///{tmp_path}/follows.db"
    server = request.getfixturevalue(f"{engine}_server")
    return server.create_database(f"lists_{secrets.token_hex(4)}")


@pytest.fixture
def limit_to(monkeypatch):
    def lower(most):
        monkeypatch.setattr(counting, "MOST_COUNTED", most)
        monkeypatch.setattr(alerts, "MOST_COUNTED", most)
        monkeypatch.setattr(lists, "GLANCED_AT", most)
        monkeypatch.setattr(search, "FEW_MATCHES", most)

    return lower


def browser_of(site, user_id):
    browser = site.browser()
    browser.http.set_cookie(*site.session_cookie(user_id))
    return browser


def ids_in(page):
    return page["ids"] if "ids" in page else [item["id"] for item in page["items"]]


def walked(service, path):
    """The entries of every page, and the counts that the pages gave."""
    entries, counts, cursor = [], set(), ""
    while cursor is not None:
        page = service.get(f"{path}&limit=13{cursor and f'&cursor={cursor}'}").json
        entries += ids_in(page)
        counts.add(page["count"])
        cursor = page["next_cursor"]
    return entries, counts


@pytest.mark.slow
@pytest.mark.every_database
def test_a_count_is_its_lists_length_or_null_beyond_the_limit(site, limit_to):
    site.run(long_lists.load, 20, 60)
    service, whole, uncounted = site.service, {}, set()
    for owner, ending in product((SHORT, LONG), LISTS):
        page = service.get(f"/users/{owner}/{ending}&limit=1000").json
        whole[owner, ending] = ids_in(page)
        assert page["count"] == len(ids_in(page)) > 2, ending
    limit_to(25)

    for (owner, ending), entries in whole.items():
        path = f"/users/{owner}/{ending}"
        found, counts = walked(service, path)
        assert found == entries, path
        assert counts in ({len(entries)}, {None}), path
        if counts == {None}:
            uncounted.add((owner, ending))
        if "order" not in ending:
            skipping = service.get(f"{path}&order=oldest&offset=1&limit=2").json
            assert ids_in(skipping) == entries[::-1][1:3], path

    assert whole[LONG, "following/ids?kind=tag"] == [7, 6, 5]
    assert whole[LONG, "followers?q=rare"] == [17, 16, 13, 12]
    assert whole[SHORT, "following/ids?muted=false"] == [*range(48, 11, -4), 7, 6, 5]
    costly = ("q=fan", "muted", "notify", "alerts", "requests", "activity", "blocks", "mutes")
    assert uncounted == {(LONG, one) for one in LISTS if any(part in one for part in costly)}


def test_things_are_found_in_a_list_also_when_the_site_has_many(site, alice, bob, limit_to):
    tags = [site.thing(f"Tag {n}", kind="tag") for n in range(5)]
    site.connect((alice, other) for other in (tags[3], bob, tags[1], tags[2]))

    def first(kind):
        page = alice.get(f"{alice.url}/following?kind={kind}&limit=1&offset=0").json
        return ids_in(page), page["count"]

    assert (first("tag"), first("person")) == (([tags[2]], 3), ([bob.id], 1))
    limit_to(3)
    assert (first("tag"), first("person")) == (([tags[2]], None), ([bob.id], 1))


def test_pages_say_when_a_list_was_not_counted(site, limit_to):
    site.run(long_lists.load, 20, 60)
    limit_to(25)
    short, long = browser_of(site, SHORT), browser_of(site, LONG)

    assert short.page("/").select_one("#waiting").text == "20"
    assert long.page("/").select_one("#waiting").text == "10,000+"
    assert long.page(f"/users/{LONG}/requests").select_one("#waiting").text == "10,000+"
    assert "any request that is waiting" in long.page("/settings").text
    matches = long.page(f"/users/{LONG}/followers?q=fan").select_one("#matches")
    assert matches.text == "At least 20 matches"
    assert "and 18 others" in short.page(f"/users/{STAR}").select_one(".known").text
    link = long.page(f"/users/{STAR}").select_one(".known")
    assert link.text.strip().endswith("Followers you know")
    assert site.service.get(link["href"]).json["count"] == 60


@pytest.mark.slow
@pytest.mark.every_database
def test_a_page_reads_no_more_of_a_list_ten_times_as_long(site, statements, limit_to):
    site.run(long_lists.load, 600, 6000)
    site.run(gather_statistics)
    # Both lists are past the limits, as a list of 20,000 and one of 200,000 are past the real ones.
    limit_to(200)
    browsers = {owner: browser_of(site, owner) for owner in (SHORT, LONG)}

    def read_by(client, path):
        html = {} if client is site.service else {"headers": {"Accept": "text/html"}}
        ran = statements.run_by(client, f"GET {path}", **html)
        return sum(site.run(rows_read, *one) for one in ran if one[0].startswith("SELECT"))

    read = {
        ending: [read_by(site.service, f"/users/{one}/{ending}&limit=20") for one in browsers]
        for ending in LISTS
    }
    for path in ("/", "/settings", f"/users/{STAR}"):
        read[path] = [read_by(browser, path) for browser in browsers.values()]
    directory = ("/", "/users", "/users?order=newest", "/users?order=oldest", "/users?kind=tag")
    visited = {path: read_by(site.browser(), path) for path in directory}

    assert {path: two for path, two in read.items() if two[1] > 1.5 * two[0] + 50} == {}
    # A walk through all 12,000 users would be as dear for both lists. Home rightly reads more.
    assert {path: two for path, two in read.items() if two[0] > 12_000 and path != "/"} == {}
    assert {path: rows for path, rows in visited.items() if rows > 500} == {}
