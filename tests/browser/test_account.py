from playwright.sync_api import expect

from tests.support.clients import PASSWORD, Client


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_an_account_from_its_first_password_to_its_deletion(site, alice, open_tab):
    page = open_tab("/settings/account", alice)
    page.get_by_label("New password").fill("forgotten soon")
    press(page, "Save password")
    page.get_by_label("Your password", exact=True).fill("forgotten soon")
    press(page, "Make a new code")
    code = page.locator("#secret").inner_text()
    page.get_by_label("Your account").click()
    press(page, "Sign out")
    expect(page.get_by_role("status")).to_have_text("You have signed out.")

    page.goto("/recover")
    for label, value in (("Handle", "alice"), ("Recovery code", code), ("New password", PASSWORD)):
        page.get_by_label(label).fill(value)
    press(page, "Set the password")
    expect(page.locator("h1")).to_have_text("Save your recovery code")

    page.goto("/settings/keys")
    page.get_by_label("What is the key for?").fill("Script")
    press(page, "Make a key")
    assert Client(site, page.locator("#secret").inner_text()).read("/settings")["id"] == 1

    page.goto("/settings/account")
    press(page, "Delete account")
    page.get_by_label("Confirm with your password").fill(PASSWORD)
    press(page, "Delete for good")
    expect(page.get_by_role("status")).to_have_text("Your account has been deleted.")
    assert site.visitor.get("/@alice").status_code == 404


def test_a_double_click_or_a_reload_makes_no_second_account_or_key(site, open_tab):
    page = open_tab("/sign-up")
    page.get_by_label("Name").fill("Pat")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign up").evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 20) }"
    )
    expect(page.locator("h1")).to_have_text("Save your recovery code")
    page.wait_for_url(lambda url: "next=" in url)
    page.reload()
    expect(page.get_by_role("link", name="Make a new code")).to_be_visible()

    page.goto("/settings/keys")
    page.get_by_label("What is the key for?").fill("Script")
    press(page, "Make a key")
    expect(page.locator("#secret")).to_be_visible()
    page.wait_for_load_state()
    page.reload()

    expect(page.get_by_label("Revoke Script")).to_have_count(1)
    assert site.visitor.ids("/users?q=pat") == [1]


def test_a_language_that_was_chosen_before_leaving_is_saved_after_back(alice, open_tab):
    page = open_tab("/settings", alice)
    page.get_by_label("Language").select_option("es")
    page.get_by_role("link", name="Blocks").click()
    page.wait_for_url("**/blocks")

    page.go_back()

    expect(page.get_by_label("Language")).to_have_value("es")
    page.get_by_role("button", name="Save profile").click()
    expect(page.locator("html")).to_have_attribute("lang", "es")


def test_an_empty_form_is_refused_in_the_language_that_a_visitor_chose(open_tab, console_errors):
    page = open_tab("/sign-in", locale="en-GB")
    page.get_by_role("button", name="español").click()

    page.get_by_role("button", name="Iniciar sesión").click()

    expect(page.locator("main .error")).to_have_text(["Rellena este campo."] * 2)
    expect(page.locator("#handle")).to_be_focused()
    assert "422" in console_errors.pop()
