import pytest

from follows.accounts import credentials, handles, passwords
from tests.support.clients import PASSWORD


@pytest.fixture
def dee(site):
    dee = site.person("Dee", password_hash=passwords.hashed(PASSWORD))
    dee.edit(handle="deirdre")
    return dee


@pytest.mark.every_database
def test_the_old_handle_signs_in_while_it_is_held(site, dee, pass_time):
    browser = site.browser()

    page = browser.post("/sign-in", follow_redirects=True, handle="@Dee", password=PASSWORD).page

    assert "You changed your handle to @deirdre." in page.select_one("#status").text
    pass_time(handles.HELD_SECONDS)
    assert site.browser().post("/sign-in", handle="dee", password=PASSWORD).status_code == 401


def test_it_recovers_the_account_too(site, dee):
    browser, code = site.browser(), site.run(credentials._store_new_code, dee.id)

    browser.post("/recover", handle="dee", recovery_code=code, password="battery staple")

    assert browser.handle() == "deirdre"


@pytest.mark.slow
def test_it_gives_a_guesser_no_more_tries(site, dee):
    browser = site.browser()

    for _ in range(10):
        browser.post("/sign-in", handle="deirdre", password="a guess")

    assert browser.post("/sign-in", handle="dee", password=PASSWORD).status_code == 429
