import pytest

from tests.support.clients import HTMX


def button(page):
    return page.select_one(".profile-top .follow .button")


def names(page):
    return [name.text for name in page.select(".person .name")]


def test_the_button_says_what_it_will_do(site, alice, bob):
    browser, labels = alice.browser(), []
    for change in (
        lambda: None,
        lambda: bob.follow(alice),
        lambda: alice.follow(bob),
        lambda: (alice.unfollow(bob), bob.edit(private=True)),
        lambda: alice.follow(bob),
        lambda: alice.block(bob),
    ):
        change()
        pressed = button(browser.page("/@bob"))
        assert ("Bob" in pressed["aria-label"], pressed["id"]) == (True, "follow-profile-2")
        labels.append(pressed.text.strip())

    assert labels == [
        "Follow",
        "Follow back",
        "Following",
        "Request to follow",
        "Requested",
        "Unblock",
    ]
    assert button(browser.page("/@alice")).text == "Edit profile"
    assert button(site.browser().page("/@bob"))["aria-label"] == "Request to follow Bob"


@pytest.mark.every_cache
def test_htmx_gets_the_button_counts_and_list_even_if_another_tab_was_first(alice, bob):
    browser = alice.browser()
    follow = button(browser.page("/@bob"))

    for _ in range(2):
        followed = browser.press(follow, HTMX)
        assert (followed.status_code, button(followed.page).text.strip()) == (200, "Following")
        assert followed.page.select_one("[data-count=followers-2]").text == "1 follower"
        assert names(followed.page) == ["Alice"]
    for _ in range(2):
        undone = browser.press(button(followed.page), HTMX)
        assert (undone.status_code, button(undone.page).text.strip()) == (200, "Follow")
        assert undone.page.select_one("[data-count=followers-2]").text == "0 followers"


def test_a_plain_form_is_redirected_back_with_news(alice, bob):
    browser = alice.browser()
    came_from = {"Accept": "text/html", "Referer": "http://localhost/users?q=bo"}

    reply = browser.post("/users/1/follow", came_from, followee_id=2)

    assert (reply.status_code, reply.location) == (303, "/users?q=bo")
    assert "You follow" in browser.page(reply.location).select_one("#status").text


def test_a_refusal_goes_to_the_status_area_and_not_over_the_button(alice, bob):
    bob.block(alice)

    reply = alice.browser().post("/users/1/follow", HTMX, followee_id=2)

    assert (reply.status_code, reply.headers["HX-Retarget"]) == (403, "#status")


def test_load_more_is_a_real_link_and_the_list_has_an_end(site, alice):
    site.fans(alice, 21)
    browser = site.browser()

    more = browser.page("/@alice").select_one("a[rel=next]")["href"]

    for page in (browser.page(more), browser.open("GET", more, HTMX).page):
        assert (names(page), page.select_one(".end").text) == (["Fan 0"], "That’s everyone.")


def test_empty_private_hidden_and_unmatched_lists_each_read_differently(site, alice, bob, carol):
    bob.edit(private=True)
    carol.edit(hide_lists=True)
    carol.follow(alice)
    paths = ("/users/1/following", "/@bob", "/@carol", "/users/1/followers?q=zzz")

    headings = [alice.browser().page(path).select_one(".empty-heading").text for path in paths]

    assert len(set(headings)) == 4


def test_a_profile_names_followers_one_knows(site, alice, bob):
    site.connect((alice, fan) for fan in site.fans(bob, 5))

    line = alice.browser().page("/@bob").select_one(".known > :last-child").text

    assert line == "Followed by Fan 4, Fan 3 and 3 others you follow"


def test_the_badge_counts_unread_notices_until_the_page_is_opened(site, alice):
    site.fans(alice, 2)
    browser = alice.browser()
    assert browser.page("/").select_one(".unread").text == "2 unread"

    assert len(browser.page("/users/1/activity").select(".fresh")) == 2

    assert not browser.page("/").select(".unread")


def test_going_public_warns_of_the_requests_it_accepts(alice, bob):
    alice.edit(private=True)
    bob.follow(alice)

    assert "accepts the 1 request" in alice.browser().page("/settings").select_one(".warning").text


def test_users_text_stays_text_and_nothing_comes_from_another_host(site, alice, admin):
    markup = '"><img src=x onerror=alert(1)>{{7*7}}'
    alice.edit(name=markup, bio=markup)
    site.connect([(alice, admin), (admin, alice)])
    admin.report(alice, comment=markup)
    admin.post("/admin/users/1/notes", {"note": markup})
    paths = ["/", "/@alice", "/users", f"{admin.url}/followers", "/reports/new?user_id=1"]
    paths += [f"/admin/{x}" for x in ("users", "users/1", "users/4/followers", "reports", "audit")]

    for path in paths:
        reply = admin.browser().open("GET", path)
        assert markup in reply.page.text
        assert not reply.page.select(
            "[onerror], [style], script:not([src]), [src*='//'], [href*='//']"
        )
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
