"""A host's page loads whatever has become of Follows."""

import sqlite3
import time
from contextlib import closing

import pytest
from flask import render_template_string
from sqlalchemy import NullPool, create_engine

from follows.db import engines
from follows.host import Person

BUTTONS = """{% for n in range(20, 30) %}{{ follow_button(Person(n, "New")) }}
{{ follow_profile_url(Person(n, "New")) }}{% endfor %}"""


def draw(host, template=BUTTONS):
    return host.browser().get("/page", query_string={"template": template}).text


@pytest.mark.parametrize("trouble", ["damaged", "no folder", "a wrong setting"])
def test_a_site_that_cannot_open_is_tried_once_a_page(host, tmp_path, caplog, trouble):
    folder = tmp_path / "follows"
    if trouble == "damaged":
        folder.mkdir()
        (folder / "follows.db").write_text("This is no database. " * 100)
    elif trouble == "no folder":
        folder.write_text("")
    else:
        host.app.config["FOLLOWS_FOLLOWING_LIMIT"] = "many"

    assert draw(host).split() == ["/social/"] * 10
    assert caplog.text.count("follow_button failed") == 1
    assert "follow_profile_url failed" not in caplog.text


def test_buttons_come_back_with_the_database(host, tmp_path):
    (in_the_way := tmp_path / "follows").write_text("")
    assert "<follow-button" not in draw(host)

    in_the_way.unlink()

    assert draw(host).count("<follow-button") == 10


@pytest.mark.slow
def test_a_locked_database_costs_a_page_one_wait(host, tmp_path):
    host.social.put(Person(1, "Known"))
    with closing(sqlite3.connect(tmp_path / "follows" / "follows.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        began = time.monotonic()

        assert draw(host).split() == ["/social/"] * 10
        assert time.monotonic() - began < 14


@pytest.mark.slow
def test_so_does_a_backups_lock_on_a_database_server(make_host, mariadb_server):
    mariadb_server.create_database("drawing")
    url = mariadb_server.url("drawing")
    host = make_host({"FOLLOWS_DATABASE_URL": url})
    host.social.put(Person(1, "Known"))
    with create_engine(engines.parse_url(url, "url"), poolclass=NullPool).connect() as backup:
        backup.exec_driver_sql("FLUSH TABLES WITH READ LOCK")
        began = time.monotonic()

        assert draw(host).split() == ["/social/"] * 10
        assert time.monotonic() - began < 14


def test_one_wrong_button_leaves_the_others(host):
    wrong = "{{ follow_button(Person(1, 'A', role='king')) }}{{ follow_button(nothing) }}"

    assert draw(host, wrong + BUTTONS).count("<follow-button") == 10


def test_a_button_is_drawn_outside_a_request_too(host):
    with host.app.app_context():
        assert render_template_string(BUTTONS).count("<follow-button") == 10
