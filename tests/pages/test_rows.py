"""Rows are cached for all readers, and yet each reader gets their own."""

from random import Random

import pytest
from flask import get_template_attribute

from follows import i18n
from follows.db.records import Profile
from follows.graph.ties import Ties
from follows.web import language
from follows.web.pages.context import Row
from follows.web.pages.rows import plain_rows

HOSTS_ROW = """
{% from "default/macros/people.html" import portrait as our_portrait, list_end as our_end %}
{% set portrait, list_end = our_portrait, our_end %}
{% macro kind_links() %}{{ kwargs and varargs and "" }}{% endmacro %}
{% macro person(row) %}<li class="person">{{ request.caller.user.name }}</li>{% endmacro %}
"""


def buttons(page):
    return {
        row.select_one(".name").text: row.button and row.button.text
        for row in page.select(".person")
    }


def test_each_reader_gets_their_own_buttons_and_no_row_holds_a_token(site, alice, bob, carol):
    site.connect([(alice, carol), (carol, bob)])

    pages = [reader.browser().page("/users") for reader in (alice, bob, site)]

    assert [buttons(page) for page in pages] == [
        {"Alice": None, "Bob": "Follow", "Carol": "Following"},
        {"Alice": "Follow", "Bob": None, "Carol": "Follow back"},
        {"Alice": "Follow", "Bob": "Follow", "Carol": "Follow"},
    ]
    for page in pages:
        token = page.select_one("form#press [name=csrf_token]")["value"]
        assert token not in str(page.main)


def test_a_row_shows_a_change_at_once(alice, bob):
    browser = alice.browser()
    browser.page("/users")

    bob.edit(name="Robert", private=True)

    assert buttons(browser.page("/users"))["Robert"] == "Request to follow"


@pytest.mark.parametrize("cache", ["absent"])
def test_a_cached_row_is_what_its_macro_draws_in_any_language_and_place(site):
    chance = Random(1)
    user = Profile(7, "ada", "<b>Ada", portrait_url="http://localhost/a.png", status="active")
    for _ in range(100):
        ties = Ties(following=chance.random() < 0.5)
        row = Row(user, ties, chance.choice(["visitor", "self", "other"]))
        name = chance.choice(["person", "pickable_follower"])
        base = chance.choice(["http://localhost", "http://localhost/social", "http://127.0.0.1"])
        with site.app.test_request_context(base_url=base):
            i18n.speak(language.of_the_site().best([chance.choice(["en", "ar"])]))

            assert plain_rows([row], name) == get_template_attribute("macros/people.html", name)(
                row
            )


def test_a_hosts_own_row_may_ask_who_is_reading(make_site, tmp_path):
    (tmp_path / "macros").mkdir()
    (tmp_path / "macros/people.html").write_text(HOSTS_ROW)
    site = make_site(templates_dir=tmp_path)
    ivy, otto, _pat = (site.person(name) for name in ("Ivy", "Otto", "Pat"))

    pages = [reader.browser().page("/users") for reader in (ivy, otto)]

    assert [{row.text for row in page.select(".person")} for page in pages] == [{"Ivy"}, {"Otto"}]


def test_buttons_work_in_a_hosts_layout(make_site, tmp_path):
    (tmp_path / "base.html").write_text(
        '{% extends "default/base.html" %}{% block header %}Ours{{ super() }}{% endblock %}'
        "{% block footer %}{% endblock %}"
    )
    site = make_site(templates_dir=tmp_path)
    ivy, otto = site.person("Ivy"), site.person("Otto")
    browser = ivy.browser()

    page = browser.press(browser.page("/users").select_one(".person button")).page

    assert ivy.list("following") == [otto.id]
    assert page.select(".site-header")
