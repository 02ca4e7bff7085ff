"""`follows.testing.empty` keeps a host's tests away from its data, and from each other."""

import tempfile
import threading

from flask import Flask

from follows import testing
from follows.host import Follows


def test_each_block_is_empty_and_the_real_site_is_untouched(social):
    social.follow(7, 8)

    for _ in range(2):
        with testing.empty(social):
            assert social.counts([8])[8].followers == 0
            assert social.follow_button(8) == ""
            social.user(1).follow(8), social.user(2).follow(8)

    assert list(social.followers(8)) == [7]


def test_it_is_silent_and_leaves_nothing(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("FOLLOWS_DATABASE_URL", f"sqlite:///{tmp_path}/real.db")
    monkeypatch.chdir(tmp_path)
    social, threads = Follows(sign_in_url="/login"), set(threading.enumerate())

    with testing.empty(social):
        social.user(1).follow(2)

    assert tuple(capfd.readouterr()) == ("", "")
    assert not list(tmp_path.iterdir())
    assert set(threading.enumerate()) <= threads


def test_it_covers_the_pages_of_an_app_that_is_made_inside_it(tmp_path):
    social = Follows(identify=lambda: None, sign_in_url="/login")

    with testing.empty(social):
        app = Flask("host", instance_path=str(tmp_path))
        app.config["FOLLOWS_MEMBERS_ONLY"] = False
        social.init_app(app)
        social.user(1).follow(2)
        reply = app.test_client().get(social.profile_url(2), buffered=True)

    assert reply.json["followers_count"] == 1
    assert not list(tmp_path.iterdir())
