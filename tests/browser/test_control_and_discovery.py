from playwright.sync_api import expect


def confirm(page, verb):
    page.get_by_role("dialog").get_by_role("button", name=verb).click()


def test_a_private_account_is_asked_and_answers(alice, bob, carol, open_tab):
    owner = open_tab("/settings", bob)
    owner.get_by_label("Private account").check()
    owner.get_by_role("button", name="Save privacy").click()
    expect(owner.get_by_role("status")).to_have_text("Saved.")
    asker = open_tab("/@bob", alice)
    asked, withdrew = ("Requested", "You asked"), ("Request to follow", "You withdrew")
    for label, news in (asked, withdrew, asked):
        asker.locator("#follow-profile-2").click()
        expect(asker.locator("#follow-profile-2")).to_have_text(label)
        expect(asker.get_by_role("status")).to_contain_text(news)
    carol.follow(bob)

    owner.goto("/")
    owner.get_by_label("Accept Alice").click()
    expect(owner.locator("#answered-1")).to_be_focused()
    expect(owner.locator("#waiting")).to_have_text("1")
    owner.get_by_label("Decline Carol").click()

    expect(owner.locator("#waiting")).to_have_text("0")
    expect(owner.get_by_role("link", name="Review")).to_have_count(0)
    expect(owner.locator("[data-count=followers-2]")).to_have_text("1 follower")
    assert bob.list("followers") == [1]


def test_the_menu_removes_a_follower_blocks_and_reports(alice, bob, moderator, open_tab):
    bob.follow(alice)
    page = open_tab("/@bob", alice)

    page.get_by_label("More actions").click()
    page.get_by_role("button", name="Remove follower").click()
    confirm(page, "Remove")
    expect(page.locator("[data-count=following-2]")).to_have_text("0 following")
    expect(page.get_by_label("More actions")).to_be_focused()

    page.get_by_label("More actions").click()
    page.get_by_role("link", name="Report").click()
    page.get_by_label("Harassment").check()
    page.get_by_label("Also block").check()
    page.get_by_role("button", name="Send report").click()
    expect(page.get_by_role("status")).to_contain_text("Thank you")

    page.goto("/users/1/blocks")
    page.get_by_label("Unblock Bob").click()
    expect(page.get_by_role("status")).to_contain_text("You unblocked")
    assert (alice.list("blocks"), moderator.read("/admin")["open_reports"]) == ([], 1)


def test_own_followers_are_filtered_and_removed_together(site, alice, bob, carol, open_tab):
    site.connect([(bob, alice), (carol, alice), (alice, bob)])
    site.fans(alice, 2)
    page = open_tab("/@alice", alice)

    page.get_by_label("I do not follow back").check()
    expect(page.locator(".person .name")).to_have_text(["Fan 1", "Fan 0", "Carol"])
    page.get_by_label("Search your followers").press_sequentially("fan")
    expect(page.locator(".person .name")).to_have_text(["Fan 1", "Fan 0"])
    for name in ("Fan 0", "Fan 1"):
        page.get_by_label(f"Select {name}").check()
    page.get_by_role("button", name="Remove selected").click()
    confirm(page, "Remove")

    expect(page.get_by_role("status")).to_have_text("Removed 2 followers.")
    assert alice.list("followers") == [3, 2]


def test_search_answers_as_one_types_and_can_be_linked_to(site, cast, open_tab):
    site.person("Zoë Berg")
    page = open_tab("/users")

    page.get_by_role("searchbox").press_sequentially("zoe")

    expect(page.locator(".person .name")).to_have_text(["Zoë Berg"])
    expect(page.get_by_role("searchbox")).to_be_focused()
    expect(page).to_have_url("/users?q=zoe")


def test_home_offers_to_follow_back_and_drops_a_dismissed_suggestion(
    site, alice, bob, carol, open_tab
):
    site.connect([(bob, alice), (bob, carol)])
    page = open_tab("/", alice)

    page.locator("#follow-row-2").click()
    expect(page.locator("#follow-suggestion-2")).to_have_text("Following")
    page.get_by_label("Do not suggest Carol").click()

    expect(page.get_by_role("status")).to_contain_text("not be suggested again")
    assert alice.list("suggestions") == []
