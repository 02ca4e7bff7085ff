import pytest
from playwright.sync_api import expect


def act(page, name, verb):
    page.get_by_role("button", name=name).click()
    page.get_by_role("dialog").get_by_label("Reason").fill("Spam")
    page.get_by_role("dialog").get_by_role("button", name=verb).click()


def test_a_report_is_read_acted_on_and_resolved(alice, bob, moderator, open_tab):
    alice.report(bob, comment="Sells watches")
    page = open_tab("/admin", moderator)
    page.get_by_role("link", name="Open the queue").click()
    expect(page.get_by_text("Sells watches")).to_be_visible()

    act(page, "Suspend @bob", "Suspend")
    expect(page.locator(".case .badge")).to_have_text("Suspended")
    act(page, "Resolve the reports", "Resolve")

    expect(page.get_by_text("No open reports")).to_be_visible()
    page.get_by_role("link", name="Audit log").click()
    expect(page.locator(".log b")).to_have_text(["Resolved reports", "Suspended"])


def test_selected_rows_are_previewed_and_one_is_spared(site, moderator, open_tab):
    fans = site.crowd(3)
    page = open_tab("/admin/users?q=fan", moderator)

    page.get_by_label("Select all on this page").check()
    page.get_by_label("What to do").select_option("Restrict")
    page.get_by_role("button", name="Preview for selected").click()
    for name in ("Spare @fan_0", "Spare @fan_1", "Put back @fan_0"):
        page.get_by_role("button", name=name).click()
    expect(page.get_by_role("status")).to_contain_text("Put back. The preview now holds 2.")
    act(page, "Restrict 2 accounts", "Restrict")

    expect(page.locator("#bulk-progress")).to_have_text("Done. Restricted 2 accounts.")
    assert moderator.ids("/admin/users?status=restricted") == [fans[2], fans[0]]


def test_ticks_and_the_action_outlast_loading_more_and_another_search(site, moderator, open_tab):
    fans = site.crowd(3)
    page = open_tab("/admin/users?q=fan&limit=2", moderator)

    page.get_by_label("Select @fan_2").check()
    page.get_by_label("What to do").select_option("Restrict")
    page.get_by_role("link", name="Load more").click()
    page.get_by_label("Select @fan_0").check()
    page.get_by_role("searchbox").fill("carol")
    page.get_by_role("searchbox").press("Enter")
    expect(page.locator("#found h2")).to_have_text("1 account")
    page.get_by_label("Select all on this page").check()
    page.get_by_role("button", name="Preview for selected").click()

    expect(page.locator("h1")).to_have_text("Restrict 3 accounts?")
    assert moderator.ids("/admin/bulk/1") == [3, fans[0], fans[2]]
    page.get_by_role("link", name="Cancel").click()
    expect(page.get_by_role("searchbox")).to_have_value("carol")
    expect(page.get_by_label("What to do")).to_have_value("restrict")


def test_a_refused_dialog_opens_again_with_its_reason(alice, moderator, open_tab, console_errors):
    page = open_tab("/admin/users/1", moderator)

    act(page, "Clear profile", "Clear")

    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_text("Choose what to clear.")).to_be_in_viewport()
    dialog.get_by_label("Handle").check()
    dialog.get_by_role("button", name="Clear").click()
    expect(page.get_by_role("status")).to_contain_text("The handle is now @user_1.")
    assert "422" in console_errors.pop()


@pytest.mark.parametrize("scripts", [True, False])
def test_enter_on_a_tick_box_or_a_select_sends_nothing(site, alice, admin, open_tab, scripts):
    page, sent = open_tab("/admin/users/1", admin, java_script_enabled=scripts), []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))

    for opener, label in (("Clear profile", "Handle"), ("Change role", "Role")):
        page.get_by_role("button", name=opener).click()
        page.get_by_role("dialog").get_by_label("Reason").fill("Rude")
        page.get_by_role("dialog").get_by_label("Reason").press("Enter")
        page.get_by_role("dialog").get_by_label(label, exact=True).press("Enter")
        page.reload()
    page.goto(f"/admin/things/{site.thing('Bees')}")
    page.get_by_label("Unlisted").press("Enter")
    assert sent == []

    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_have_text("Nothing changed.")
