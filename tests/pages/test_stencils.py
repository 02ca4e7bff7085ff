"""A part that is filled in from a stencil is the part that its template would have drawn."""

from random import Random

import pytest

from follows import i18n
from follows.accounts.callers import Caller
from follows.db.records import Profile
from follows.graph.ties import Ties
from follows.web import language
from follows.web.auth import csrf
from follows.web.pages import header, rows
from follows.web.pages.context import Row
from follows.web.pages.stencils import Stencils
from follows.web.request import request

TEXTS = ["Ada", "<b>'O\"&", "100% %s {x}", "佐藤花子", "שרה לוי", "🙂", "stand_in_token", "x" * 100]


def anyone(chance):
    kind = chance.choice(["person", "person", "book-club"])
    return Profile(
        id=chance.choice([1, 2, 1234, 2**62 + chance.randrange(12)]),
        handle=chance.choice(["ada", "a_1"]) if kind == "person" else None,
        name=chance.choice(TEXTS),
        bio=chance.choice(["", *TEXTS]),
        portrait_url=chance.choice([None, "https://elsewhere.example/a.png", "/a.png?a=1&b=%20"]),
        portrait_version=chance.choice([None, None, "abc123"]),
        private=chance.random() < 0.5,
        status=chance.choice(["active", "active", "suspended"]),
        kind=kind,
        role=chance.choice(["user", "admin"]),
    )


def parts(user, ties, viewer):
    return [
        rows.people([Row(user, ties)]),
        rows.people([Row(user, ties)], "pickable_follower"),
        rows.profile_top(user, ties, "following", ties.following),
        viewer and header.signed_in(viewer),
    ]


def drawn_directly(_stencils, drawing, card, *rest):

    return drawing(card, request.caller.user_id, csrf.token(), *rest)


@pytest.mark.parametrize("cache", ["absent"])
def test_a_stencil_gives_what_its_template_does(site, monkeypatch):
    chance = Random(1)
    for _ in range(150):
        user, viewer = anyone(chance), chance.choice([None, anyone(chance), anyone(chance)])
        ties = Ties(*(chance.random() < 0.25 for _ in Ties.__struct_fields__))
        with site.app.test_request_context(chance.choice(["/users", "/admin", "/settings"])):
            request.caller = Caller(viewer, unread_notices=chance.choice([0, 3]))
            languages = language.of_the_site()
            i18n.speak(languages.best([chance.choice(list(languages.names()))]))
            filled_in = parts(user, ties, viewer)
            with monkeypatch.context() as patch:
                patch.setattr(Stencils, "draw", drawn_directly)
                assert filled_in == parts(user, ties, viewer)
