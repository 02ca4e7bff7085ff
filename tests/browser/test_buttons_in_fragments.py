"""A host's page has no button of its own, and fetches one later."""

from contextlib import closing

import pytest
from flask import Flask, render_template_string
from playwright.sync_api import expect

from follows.host import Follows, Person
from tests.support.loopback import served

# What the host's layout has, and how its script puts the fragment in.
WAYS = {
    "innerHTML": ("{{ follow_script() }}", "main.innerHTML = html"),
    "as htmx does": ("", "main.append(document.createRange().createContextualFragment(html))"),
    "as jQuery does": (
        "",
        """main.innerHTML = html;
        const text = await (await fetch(main.querySelector("script").src)).text();
        main.append(Object.assign(document.createElement("script"), {text}))""",
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_button_that_is_fetched_later_works(chromium, way):
    layout, insert = WAYS[way]
    app = Flask("host")
    app.config.update(SECRET_KEY="for tests", TESTING=True)
    app.add_url_rule("/", "page", lambda: render_template_string(f"{layout}<main></main>"))
    fragment = "{{ follow_button(Person(7, 'Ivy')) }}"
    app.add_url_rule("/fragment", "fragment", lambda: render_template_string(fragment))
    social = Follows(app, identify=lambda: Person(8, "Otto"), sign_in_url="/login")

    with closing(social), served(app) as url, chromium.new_context() as context:
        page = context.new_page()
        page.goto(url)
        page.locator("main").evaluate(
            f"async main => {{ const html = await (await fetch('/fragment')).text(); {insert} }}"
        )
        page.get_by_role("button", name="Follow Ivy").click()

        expect(page.get_by_role("button", name="Unfollow Ivy (following)")).to_be_visible()
        assert social.following(8) == ["7"]
