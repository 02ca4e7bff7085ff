"""Chromium, on the site under test. A console error fails the test, unless it is expected."""

import logging
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from follows.accounts import sign_in
from tests.support import programs
from tests.support.loopback import served

expect.set_options(timeout=20_000)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def launch():
    # The shell is the same Chromium without its window, which each new context would draw.
    path = programs.find("chromium-headless-shell") or programs.find("chromium-browser")
    path = path or programs.require("chromium")
    with sync_playwright() as playwright:
        yield partial(playwright.chromium.launch, executable_path=path)


@pytest.fixture(scope="session")
def chromium(launch):
    """With the back/forward cache off, as Playwright starts it."""
    with closing(launch()) as browser:
        yield browser


@pytest.fixture
def url(site):
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with served(site.app) as address:
        yield address


@pytest.fixture
def console_errors():
    """A test that expects some takes them out."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def open_tab(chromium, site, url, console_errors):
    """`open_tab(path, person)` gives a page. Other arguments are for the browser's context."""

    def open_(path, person=None, **options):
        context = opened.enter_context(chromium.new_context(base_url=url, **options))
        if person:
            session = site.run(sign_in.without_proof, person.id).session
            context.add_cookies([{"name": "follows.session", "value": session, "url": url}])
        page = context.new_page()
        page.on("pageerror", lambda error: console_errors.append(str(error)))
        page.on(
            "console", lambda m: m.type in ("error", "warning") and console_errors.append(m.text)
        )
        page.goto(path)
        return page

    with ExitStack() as opened:
        yield open_
