"""Pages promise nothing that will not happen, and do not speak of a thing as of a person."""

import re

import pytest

from follows.web.pages import filters
from follows.webhooks import endpoints

OF_A_PERSON = re.compile(
    r"\b(account|person|someone|who is|they|them|handle|bio|portrait|user)\b", re.I
)


def status(reply):
    return re.sub("[\u2068\u2069]", "", reply.page.select_one("#status").text.strip())


def button(page, label):
    return next(one for one in page("button") if one.text.strip() == label)


def notices(person):
    return [(item["id"], item["type"]) for item in person.read(f"{person.url}/activity")["items"]]


@pytest.fixture
def with_bells(site):
    site.run(endpoints.add, "http://127.0.0.1/never-sent-to")


def test_the_bell_of_someone_muted_promises_nothing(alice, bob, with_bells):
    alice.follow(bob)
    alice.mute(bob)
    browser = alice.browser()

    reply = browser.press(browser.page("/@bob").select_one("#bell"))

    assert status(reply) == "The bell for Bob is on, but is silent until you unmute."
    assert "The bell is silent" in browser.page("/@bob").text
    alice.unmute(bob)
    assert "The bell is silent" not in browser.page("/@bob").text


@pytest.mark.every_database
def test_a_mute_takes_their_notices_away_and_each_count_agrees_with_its_list(
    site, alice, bob, carol, moderator
):
    bob.follow(alice)
    alice.edit(private=True)
    carol.follow(alice)
    moderator.restrict(spammer := site.person("Spammer"))
    spammer.follow(alice)
    browser = alice.browser()
    assert browser.page("/users").select_one("#unread").text.split() == ["2", "unread"]

    alice.mute(bob)
    alice.mute(carol)

    page = browser.page("/users/1/requests")
    assert (notices(alice), alice.read("/users/1/activity")["count"]) == ([], 0)
    assert page.select_one("#unread").text.strip() == ""
    assert page.select_one("#asking").text.split() == ["2", "waiting"]
    assert (page.select_one("#waiting").text, len(page.select(".person"))) == ("2", 2)


@pytest.mark.every_database
def test_an_acceptance_is_shown_only_while_its_follow_lasts(alice, bob):
    bob.edit(private=True)
    alice.follow(bob)
    bob.accept(alice)
    assert notices(alice) == [(bob.id, "accepted")]

    bob.remove_follower(alice)
    alice.follow(bob)

    assert notices(alice) == []
    assert alice.browser().page("/users").select_one("#unread").text.strip() == ""
    bob.accept(alice)
    assert notices(alice) == [(bob.id, "accepted")]


def test_a_public_account_is_told_why_it_has_a_request(alice, bob, moderator):
    moderator.restrict(bob)
    bob.follow(alice)
    browser, paths = alice.browser(), ("/", "/users/1/requests", "/@bob")

    assert [browser.page(path).text.count("restricted has to ask") for path in paths] == [1, 1, 1]
    alice.edit(private=True)
    assert not any("restricted" in browser.page(path).text for path in paths)


def test_nothing_said_of_a_thing_is_said_of_a_person(site, alice, moderator, with_bells):
    chess, hidden = site.thing("Chess"), site.thing("Go", hide_lists=True)
    browser, said = alice.browser(), []
    paths = [
        *(f"/users/{chess}{rest}" for rest in ("", "/stats", "/following", "/mutuals")),
        f"/users/{hidden}",
        f"/users/1/known-followers/{chess}",
        f"/reports/new?user_id={chess}",
        "/users?kind=topic",
        "/users?kind=topic&q=zzz",
    ]

    for label in ("Follow", "Mute", "Unmute", ""):
        page = browser.page(f"/users/{chess}")
        said.append(status(browser.press(button(page, label) if label else page.find(id="bell"))))
    mains = [browser.page(path).main for path in paths]
    moderator.suspend(chess)
    mains += browser.page("/users/1/following").select(".people")
    for main in mains:
        said += [main.get_text(" "), *(one["aria-label"] for one in main.select("[aria-label]"))]

    assert [found for text in said for found in OF_A_PERSON.findall(text)] == []
    assert not any("following anyone" in text or "Mutuals" in text for text in said)
    assert browser.page("/users?kind=topic").select_one(".end").text == "That’s all."


def test_a_thing_links_to_the_host_only_by_its_own_address(make_site):
    site = make_site(profile_url="/authors/{external_id}")
    site.person("Ivy", external_id="7")
    site.thing("Birds", external_id="tag:birds")
    site.thing("Bees", external_id="tag:bees", url="/tags/bees")

    pages = (site.browser().page(f"/users/{user_id}") for user_id in (1, 2, 3))

    links = [[link["href"] for link in page.select(".profile-head .hint a")] for page in pages]
    assert links == [["/authors/7"], [], ["/tags/bees"]]


def test_kinds_have_their_english_plurals(site):
    plurals = {
        "class": "Classes", "quiz": "Quizzes", "campus": "Campuses", "thesis": "Theses",
        "news": "News", "story": "Stories", "day": "Days", "branch": "Branches",
        "book-club": "Book clubs", "waltz": "Waltzes", "tags": "Tags",
    }  # fmt: skip

    assert {kind: site.run(filters.kind_names, kind) for kind in plurals} == plurals


def test_pages_that_show_someone_unlisted_ask_not_to_be_indexed(site, alice):
    paths = ("/@alice", "/users/1", "/users/1/following", "/users/1/mutuals", "/users/1/stats")

    def hidden(path):
        return bool(site.browser().page(path).select("meta[name=robots][content=noindex]"))

    assert not any(map(hidden, (*paths, "/users")))
    alice.edit(unlisted=True)
    assert all(map(hidden, (*paths, "/users?q=alice")))
