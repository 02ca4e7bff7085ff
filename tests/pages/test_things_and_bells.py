from follows.webhooks import endpoints

PAGES = ("/", "/users", "/users?q=b", "/users/1/following", "/users/1/suggestions")


def names(page):
    return [name.text for name in page.select(".person .name")]


def test_a_site_with_no_things_shows_no_trace_of_them(site, alice, bob):
    alice.follow(bob)
    browser = alice.browser()

    assert not any("kind=" in str(browser.page(path)) for path in PAGES)
    site.connect([(bob, site.thing("Chess"))])
    assert all("kind=topic" in str(browser.page(path)) for path in PAGES)


def test_things_are_listed_apart_found_together_and_filtered(site, alice, bob):
    bowls = site.thing("Bowls")
    site.connect([(alice, bob), (alice, bowls)])
    browser = alice.browser()

    assert "Bowls" not in names(browser.page("/users"))
    assert names(browser.page("/users?kind=topic")) == ["Bowls"]
    assert sorted(names(browser.page("/users?q=bo"))) == ["Bob", "Bowls"]
    filters = browser.page("/users/1/following").select(".kinds a")
    assert {link.text: names(browser.page(link["href"])) for link in filters} == {
        "All": ["Bowls", "Bob"],
        "People": ["Bob"],
        "Topics": ["Bowls"],
    }


def test_a_things_page_has_its_kind_and_followers_and_nothing_of_a_persons(site, alice):
    club = site.thing("Tuesday readers", kind="book-club")
    alice.follow(club)

    page = alice.browser().page(f"/users/{club}")

    assert page.title.text == "Tuesday readers · Follows"
    assert page.select_one(".profile-head .handle").text.strip() == "Book club"
    assert [tab.text for tab in page.select(".tabs a")] == ["1 follower"]
    assert names(page) == ["Alice"]


def test_the_bell_is_offered_only_where_a_host_can_act_on_it(site, alice, bob):
    alice.follow(bob)
    browser = alice.browser()

    assert not browser.page("/@bob").select("#bell")
    site.run(endpoints.add, "http://127.0.0.1/never-sent-to")
    assert not browser.page("/@carol").select("#bell")
    browser.press(browser.page("/@bob").select_one("#bell"))
    assert alice.read("/users/1/relationships/2")["notify"]
