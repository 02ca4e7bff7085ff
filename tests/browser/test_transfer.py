import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("scripts", [True, False], ids=["htmx", "no JavaScript"])
def test_a_list_is_uploaded_previewed_followed_and_downloaded(alice, bob, open_tab, scripts):
    page = open_tab("/settings/transfer", alice, java_script_enabled=scripts)
    listed = b"Account address,Show boosts\nbob,true\ncarol@town.example,true\nzed,true\n"
    page.get_by_label("Choose a file").set_input_files(
        {"name": "following.csv", "mimeType": "text/csv", "buffer": listed}
    )
    page.get_by_role("button", name="Preview").click()

    expect(page.get_by_role("checkbox", name="Bob")).to_be_checked()
    expect(page.get_by_role("checkbox", name="Carol")).not_to_be_checked()
    assert page.url.endswith("/settings/transfer") == scripts
    assert alice.counts() == (0, 0)

    page.get_by_role("checkbox", name="Bob").press("Enter")
    page.get_by_role("checkbox", name="Bob").uncheck()
    page.get_by_role("checkbox", name="Carol").check()
    page.get_by_role("button", name="Follow those ticked").click()

    expect(page.locator("#import .badge")).to_have_text(["Not chosen", "Following", "Not found"])
    if scripts:
        expect(page.get_by_role("heading", name="You followed 1 account")).to_be_focused()

    page.get_by_role("link", name="Import another").click()
    page.wait_for_selector("#file")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download following").click()
    assert "3,carol,Carol," in download.value.path().read_text(encoding="utf-8")


@pytest.mark.parametrize("scripts", [True, False], ids=["htmx", "no JavaScript"])
def test_a_list_of_blocks_is_asked_about_and_all_its_guesses_are_ticked(alice, open_tab, scripts):
    page = open_tab("/settings/transfer", alice, java_script_enabled=scripts)
    listed = b"bob@town.example\ncarol@town.example\n"
    page.get_by_label("Choose a file").set_input_files(
        {"name": "blocked_accounts.csv", "mimeType": "text/csv", "buffer": listed}
    )
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Preview as blocks").click()
    page.get_by_role("button", name="Tick all", exact=True).click()
    expect(page.get_by_role("checkbox", name="Carol")).to_be_checked()
    page.get_by_role("button", name="Block those ticked").click()

    expect(page.get_by_role("heading", name="You blocked 2 accounts")).to_be_visible()
    assert (alice.list("blocks"), alice.counts()) == ([3, 2], (0, 0))
