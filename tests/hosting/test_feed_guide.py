"""The code in docs/feeds.md, and the feed in the README, do what they say."""

import re

import pytest
from flask import abort
from werkzeug.exceptions import NotFound

from follows.host import Follows, Person, Thing
from tests.support import guide

READER, FOLLOWED, MUTED, PRIVATE = 12, 11, 13, 14


def python_in(name):
    text = (guide.CHECKOUT / name).read_text()
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


@pytest.fixture
def names(tmp_path):
    """The guide's globals. The followed author wrote posts 1 to 45, and others the next 150."""
    names = guide.host(tmp_path) | {"abort": abort}
    app, db, post = names["app"], names["db"], names["Post"]
    app.testing = True
    names["social"] = social = Follows(app, identify=lambda: None, sign_in_url="/in", id_type=int)
    exec("\n".join(python_in("docs/feeds.md")), names)
    with app.app_context():
        db.session.add_all(post(author_id=one) for one in [FOLLOWED] * 44 + [MUTED, PRIVATE] * 75)
        db.session.commit()
        social.put(Person(PRIVATE, "Shy", private=True))
        names["me"] = me = social.user(READER)
        me.follow(FOLLOWED)
        me.follow(MUTED)
        me.mute(MUTED)
        yield names
    social.close()
    guide.close(names)


def ids(posts):
    return [post.id for post in posts]


def test_the_feed_is_paged(names):
    assert ids(names["feed"](names["me"])) == list(range(45, 25, -1))
    assert ids(names["feed"](names["me"], before=3)) == [2, 1]


def test_the_readme_shows_the_same_feed(names):
    (code,) = (block for block in python_in("README.md") if "feed_filter" in block)

    exec(code, names | {"current_user": Person(READER, "Otto")}, found := {})

    assert ids(found["posts"]) == list(range(45, 25, -1))


def test_a_sifted_listing_is_paged_without_a_gap_or_a_repeat(names):
    pages, before = [], None
    while before or not pages:
        posts, before = names["latest"](names["me"], before)
        pages.append(ids(posts))

    assert [len(page) for page in pages] == [0, 20, 20, 5]
    assert [one for page in pages for one in page] == list(range(45, 0, -1))


def test_a_muted_authors_post_opens_and_a_private_ones_does_not(names):
    assert names["post_to_show"](names["me"], 46).author_id == MUTED
    with pytest.raises(NotFound):
        names["post_to_show"](names["me"], 47)


def test_a_post_is_announced_to_those_who_want_it(names):
    sent = []
    names["send_alert"] = lambda reader_id, post: sent.append((reader_id, post.id))
    names["me"].follow(Thing("tag:birds", "Birds"), notify=True)

    for post_id in (1, 46, 47):
        names["announce"](names["db"].session.get(names["Post"], post_id), ["birds"])

    assert sent == [(READER, 1)]
