"""With the back/forward cache on and off."""

from playwright.sync_api import expect

from tests.browser.test_back import cached, chromium, go_back, leave_by  # noqa: F401


def test_a_moderators_ticks_stay_on_the_same_accounts(site, moderator, open_tab):
    fans = site.crowd(5)
    page = open_tab("/admin/users?q=fan&limit=3", moderator)
    page.get_by_label("Select @fan_3").check()
    page.get_by_label("What to do").select_option("Restrict")
    page.get_by_role("link", name="Load more").click()
    page.get_by_label("Select @fan_1").check()
    leave_by(page.get_by_role("link", name="Fan 2"))
    site.person("Fan Club")

    go_back(page)

    expect(page.get_by_label("Select @fan_1")).to_be_checked()
    page.get_by_role("button", name="Preview for selected").click()
    expect(page.locator("h1")).to_have_text("Restrict 2 accounts?")
    assert moderator.ids("/admin/bulk/1") == [fans[1], fans[3]]


def test_someone_spared_on_the_second_page_is_spared_after_back(site, moderator, open_tab):
    fans = site.crowd(4)
    url = moderator.post("/admin/bulk", {"action": "suspend", "user_ids": fans}).json["url"]
    page = open_tab(f"{url}?limit=2", moderator)
    page.get_by_role("button", name="Spare @fan_0").press("Enter")
    expect(page.get_by_role("button", name="Put back @fan_0")).to_be_focused()
    leave_by(page.get_by_role("link", name="Next page"))
    page.get_by_role("button", name="Spare @fan_3").click()
    expect(page.locator("h1")).to_have_text("Suspend 2 accounts?")

    go_back(page)

    page.get_by_role("button", name="Suspend 2 accounts").click()
    page.get_by_label("Reason").fill("A wave")
    page.get_by_label("Reason").press("Enter")
    assert moderator.ids("/admin/users?status=suspended") == []
    page.get_by_role("dialog").get_by_role("button", name="Suspend").click()
    expect(page.locator("#bulk-progress")).to_have_text("Done. Suspended 2 accounts.")
    assert moderator.ids("/admin/users?status=suspended") == [fans[2], fans[1]]
