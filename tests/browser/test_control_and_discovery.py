from playwright.sync_api import expect

from follows.webhooks import endpoints


def confirm(page, verb):
    page.get_by_role("dialog").get_by_role("button", name=verb).click()


def test_a_private_account_is_asked_and_answers(alice, bob, carol, open_tab):
    owner = open_tab("/settings", bob)
    owner.get_by_label("Private account").check()
    owner.get_by_role("button", name="Save profile").click()
    expect(owner.get_by_role("status")).to_have_text("Saved.")
    asker = open_tab("/@bob", alice)
    asked, withdrew = ("Requested", "You asked"), ("Request to follow", "You withdrew")
    for label, news in (asked, withdrew, asked):
        asker.locator("#follow-profile-2").click()
        expect(asker.locator("#follow-profile-2")).to_have_text(label)
        expect(asker.get_by_role("status")).to_contain_text(news)
    carol.follow(bob)

    owner.goto("/")
    expect(owner.locator("#asking")).to_have_text("2 waiting")
    owner.get_by_label("Accept Alice").click()
    expect(owner.locator("#answered-1")).to_be_focused()
    expect(owner.locator("#waiting")).to_have_text("1")
    owner.get_by_label("Decline Carol").click()

    expect(owner.locator("#waiting")).to_have_text("0")
    expect(owner.locator(".site-header .unread")).to_have_count(0)
    expect(owner.get_by_role("link", name="Review")).to_have_count(0)
    expect(owner.locator("[data-count=followers-2]")).to_have_text("1 follower")

    asker.locator("#follow-profile-2").click()
    expect(asker.get_by_role("status")).to_contain_text("Your request was accepted")
    asker.locator("#follow-profile-2").click()
    expect(asker.get_by_role("dialog")).to_contain_text("you will have to ask")
    assert bob.list("followers") == [1]
    confirm(asker, "Unfollow")
    expect(asker.locator("#follow-profile-2")).to_have_text("Request to follow")
    expect(asker.locator("#follow-profile-2")).to_be_focused()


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

    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_label("Do not suggest Carol")).to_be_focused()
    assert alice.list("suggestions") == [carol.id]


def test_following_suggestions_while_scrolling_skips_none(site, alice, bob, open_tab):
    site.connect([(alice, bob), *((bob, other) for other in site.crowd(45))])
    everyone = alice.list("suggestions")
    page = open_tab("/users/1/suggestions", alice)
    for other in everyone[:5]:
        page.locator(f"#follow-suggestion-{other}").click()
        expect(page.locator(f"#follow-suggestion-{other}")).to_have_text("Following")

    for shown in (20, 40):
        expect(page.locator(".person")).to_have_count(shown)
        page.mouse.wheel(0, 20_000)

    expect(page.locator(".end")).to_be_attached()
    assert page.locator(".person").evaluate_all("rows => rows.map(r => +r.dataset.row)") == everyone


def test_a_topic_is_found_and_followed_with_the_bell_and_someone_is_muted(
    site, alice, bob, open_tab
):
    site.run(endpoints.add, "http://127.0.0.1/never-sent-to")
    chess = site.thing("Chess")
    page = open_tab("/users", alice)
    page.get_by_role("searchbox").fill("che")
    page.get_by_role("link", name="Chess").click()
    expect(page.locator("h1")).to_have_text("Chess")
    page.get_by_label("Follow Chess").click()
    page.get_by_label("Notify me about Chess").click()
    expect(page.locator("#bell")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#bell")).to_be_focused()
    assert site.service.read(f"/users/{chess}/followers/ids?notify=true")["ids"] == [alice.id]

    page.goto("/@bob")
    page.get_by_label("More actions").click()
    page.get_by_role("button", name="Mute").click()
    expect(page.locator(".profile-head .badges")).to_have_text("Muted")
    expect(page.get_by_label("More actions")).to_be_focused()
    page.goto("/settings")
    page.get_by_role("link", name="Mutes").click()
    page.get_by_label("Unmute Bob").click()

    expect(page.get_by_label("Mute Bob", exact=True)).to_be_focused()
    assert alice.list("mutes") == []
