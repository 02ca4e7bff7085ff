import pytest

from tests.support.clients import PASSWORD


@pytest.fixture
def pat(site):
    """A browser that has just signed up. Its recovery code is in `code`."""
    browser = site.browser()
    reply = browser.post("/sign-up", name="Pat", password=PASSWORD)
    browser.code = reply.page.select_one("#secret").text
    return browser
