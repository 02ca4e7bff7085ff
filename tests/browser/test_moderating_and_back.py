"""With the back/forward cache on and off."""

from playwright.sync_api import expect

from tests.browser.test_back import cached, chromium, go_back, leave_by  # noqa: F401


def test_a_moderators_ticks_stay_on_the_same_accounts(site, moderator, open_tab):
    fans = site.crowd(5)
    page = open_tab("/admin/users?q=fan&limit=3", moderator)
    page.get_by_label("Select @fan_3").check()
    page.get_by_role("link", name="Load more").click()
    page.get_by_label("Select @fan_1").check()
    leave_by(page.get_by_role("link", name="Fan 2"))
    site.person("Fan Club")

    go_back(page)

    expect(page.get_by_label("Select @fan_1")).to_be_checked()
    page.get_by_role("button", name="Preview for selected").click()
    expect(page.locator("h1")).to_have_text("Suspend 2 accounts?")
    assert moderator.ids("/admin/bulk/1") == [fans[1], fans[3]]
