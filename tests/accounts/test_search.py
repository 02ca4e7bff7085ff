import random
import re
import unicodedata
from urllib.parse import quote

import flask_migrate
import pytest
from anyascii import anyascii
from sqlalchemy import insert, select

from follows import factory
from follows.accounts import search, users
from follows.common import text
from follows.db import schema
from follows.db.connection import sql, write
from follows.db.models import SearchTerm, User, db
from follows.settings import Settings
from follows.store import heavy
from follows.store.transaction import transactional
from tests.support.clients import refusal

# A name, a handle that gives nothing away unless it is the point, and what finds them.
CALLED = [
    ("Siobhán O’Brien", "q1", "Brien", "O'Brien", "obrien", "o brien", "siobhan brien"),
    ("Jeanne d'Arc", "q2", "arc", "d’Arc"),
    ("Zoë van der Berg", "q3", "berg", "vanderberg", "van der berg", "Berg, Zoë"),
    ("Jean-Luc McDonald", "q4", "luc", "jeanluc", "jean luc", "donald", "mc donald"),
    ("Kim Min-ji", "q5", "minji", "min ji kim"),
    ("Jörg Müller", "q6", "muller", "mueller", "joerg", "MÜLLER"),
    ("Birdwatcher", "greenheron", "green heron", "green_heron", "@greenheron"),
    ("Blue Jay", "q7", "bluejay"),
    ("Red", "red_kite", "kite", "redkite"),
    ("佐藤花子", "q8", "花子", "佐藤", "佐藤 花子", "花子　佐藤"),
    ("山田 太郎", "q9", "山田太郎", "太郎"),
    ("欧阳娜娜", "q10", "娜娜", "歐陽", "ouyang"),
    ("すずきいちろう", "q11", "いちろう", "イチロウ", "ｽｽﾞｷ", "suzuki"),
    ("ルーク・スカイ", "q12", "ルーク", "スカイ"),
    ("이서연", "q13", "서연", "이 서연", unicodedata.normalize("NFD", "서연")),
    ("أحمد الحسن", "q14", "احمد", "حسن", "الحسن", "أَحْمَد"),
    ("عبدالرحمن", "q15", "عبد الرحمن", "الرحمن"),
    ("مُصْطَفَى", "q16", "مصطفى"),
    ("דָּוִד", "q17", "דוד"),
    ("Фёдор Римский-Корсаков", "q18", "федор", "корсаков", "КОРСАКОВ Фёдор", "korsakov"),
    ("นายสมชาย ใจดี", "q19", "สมชาย", "ใจดี", "สมชายใจดี"),
    ("प्रिया शर्मा", "q20", "शर्मा", "प्रि", "priya"),
    ("राम प्रसाद", "q21", "रामप्रसाद"),
    ("Γιώργος", "q22", "ΓΙΩΡΓΟΣ", "giorgos"),
    ("𝓠𝓾𝓲𝓷𝓷 🌱", "q23", "quinn", "🌱"),
]
FAMILY = "👨‍👩‍👧‍👦"
KISS = "👩🏽‍❤️‍💋‍👨🏿"


def add(site, *people):
    new = [users.NewUser(name, handle) for name, handle, *_ in people]
    return site.run(transactional(lambda tx: [users.add(tx, one).id for one in new]))


def found(site, query, *conditions):
    return [user.id for user in site.run(search.people, query, *conditions).users]


@pytest.mark.every_database
def test_people_are_found_by_the_names_they_are_called(site):
    ids = add(site, *CALLED)

    wanted = {
        query: [user_id]
        for user_id, (_, _, *queries) in zip(ids, CALLED, strict=True)
        for query in queries
    }
    assert {query: found(site, query) for query in wanted} == wanted


@pytest.mark.every_database
@pytest.mark.parametrize("few_matches", [1, 2000])
def test_lists_and_the_admins_finder_search_alike(site, alice, moderator, monkeypatch, few_matches):
    monkeypatch.setattr(search, "FEW_MATCHES", few_matches)
    brien, heron, spaced, hanako = ids = add(
        site, CALLED[0], CALLED[6], ("Green Heron", "gh"), CALLED[9]
    )
    site.connect((user_id, alice) for user_id in ids)

    for query, expected in {
        "Brien": [brien],
        "green heron": [spaced, heron],
        "花子": [hanako],
        "https://example.org/@greenheron": [spaced, heron],
    }.items():
        assert alice.ids(f"{alice.url}/followers?q={quote(query)}") == expected
    for query, expected in {"Brien": [brien], "green heron": [spaced, heron]}.items():
        assert moderator.ids(f"/admin/users?q={quote(query)}") == expected
        assert moderator.ids(f"/admin/users?q={quote(query)}&min_following=1") == expected


def test_a_pasted_address_finds_its_owner(site):
    _, ada = add(site, ("Bob", "bob"), ("Countess", "ada_l"))

    for address in (
        "@ada_l@mastodon.example",
        " Ada_L@mastodon.example ",
        "https://example.org/@ada_l",
        "http://127.0.0.1:8000/social/%40ada_l?tab=1#top",
        "example.org/@ada_l@other.example/",
        "https://example.org/users/ada_l",
        "https://example.org/profile/ada_l.example.social",
        "https://example.org/ada_l",
        f"https://example.org/social/users/{ada}/followers",
        f"/users/{ada}",
    ):
        assert site.visitor.ids(f"/users?q={quote(address)}") == [ada], address
    for address in ("https://example.org/", "/users/" + "9" * 30, "/users/77", "http://[", "@@"):
        assert site.visitor.ids(f"/users?q={quote(address)}") == [], address


def test_letters_that_run_on_by_chance_are_no_match(site):
    adams, anna, _ = add(site, ("Ann Adams", None), ("Anna Li", None), ("Ольга", None))

    assert found(site, "anna") == [anna]
    assert found(site, "annadams") == found(site, "ann ad") == [adams]
    assert found(site, "dams") == found(site, "ga") == []


def test_the_very_characters_rank_above_others_that_sound_alike(site):
    lisa, li = add(site, ("Lisa", None), ("李明", None))
    site.fans(lisa, 1)

    assert (found(site, "李"), found(site, "li")) == ([li, lisa], [lisa, li])


def test_those_who_are_left_out_take_no_place_among_the_candidates(site, moderator, monkeypatch):
    monkeypatch.setattr(search, "CANDIDATES", 2)
    *spam, shy, shyer, real = add(site, *(("Sam", f"sam_{n}") for n in range(5)))
    for user_id in spam:
        moderator.suspend(user_id)
    listed = User.id.not_in([shy, shyer])

    assert found(site, "sam", listed) == [real]
    assert found(site, "sam_2", listed) == [shy]
    assert [user.id for user in site.run(search.directory, "newest", None, 2, listed)] == [
        real,
        moderator.id,
    ]


def test_too_many_searches_at_once_are_told_to_try_again(site, moderator, monkeypatch):
    monkeypatch.setattr(heavy, "WAIT_SECONDS", 0)

    with search.SEARCHES.turn(), search.SEARCHES.turn():
        assert refusal(site.visitor.get("/users?q=alice")) == (503, "busy")
        assert site.visitor.ids("/users?handle=alice") == [1]
        assert moderator.ids("/admin/users?q=alice") == [1]
    assert site.visitor.ids("/users?q=alice") == [1]


def test_a_name_needs_no_handle_and_makes_few_terms():
    assert text.search_terms("Ann Adams", None) == {"annadams#3 adam anna", "adams adam anna"}
    assert text.search_terms("Ann Adams", "ann_adams") == text.search_terms("Ann Adams", None)


def odd_names(count):
    chance = random.Random(14)
    parts = [*"".join(name for name, *_ in CALLED), *" -'_.`´™ßǅ", "Mc", "AB", FAMILY]
    for _ in range(count):
        name = "".join(chance.choices(parts, k=chance.choice([2, 5, 12, 100])))
        yield name, chance.choice(["a_b_c", "user_1", "_", "_".join(text.words(name))[:30]])


def terms_of_the_first_release(name, handle):
    folded = anyascii(name).replace("'", "")
    words = re.findall("[A-Za-z0-9]+", folded)[:10]
    inner = re.findall("(?<=[a-z])[A-Z][a-z0-9]*", folded)[:6]
    return {word[:30].lower() for word in (*words, *inner, *handle.split("_")) if word}


def test_whatever_the_first_release_indexed_still_starts_a_term():
    for name, handle in odd_names(300):
        terms = text.search_terms(name, handle)
        first_words = [re.match(r"(\w+)#?(\d*)", term).groups() for term in terms]
        first_words = [run[: int(length or 30)] for run, length in first_words]

        assert max(map(len, terms), default=0) <= 500
        for word in terms_of_the_first_release(name, handle):
            assert any(first.startswith(word) for first in first_words), (name, handle, word)


@pytest.mark.slow
@pytest.mark.every_database
def test_a_database_of_the_first_release_opens_with_search_rebuilt(engine, tmp_path, request):
    url = f"sqlite:///{tmp_path}/follows.db"
    if engine != "sqlite":
        url = request.getfixturevalue(f"{engine}_server").create_database("first_release")
    named = [(name, handle) for name, handle, *_ in CALLED]
    named += [(name[:100], f"odd_{n}") for n, (name, _) in enumerate(odd_names(100))]
    named += [("Filler", f"filler_{n}") for n in range(2000)]
    people = {n * 2**21: one for n, one in enumerate(named, 1)}
    rows = [
        {"id": user_id, "name": name, "handle": handle, "status": "active", "created_at": 0}
        for user_id, (name, handle) in people.items()
    ]
    rows[-1]["status"] = "suspended"
    rows.append({"id": 5, "name": "Gone", "handle": None, "status": "deleted", "created_at": 0})

    with factory.create_bare_app(Settings(database_url=url, redis_url="")).app_context():
        request.addfinalizer(db.engine.dispose)
        flask_migrate.upgrade(revision="0001")
        with db.engine.connect() as connection:
            columns = ", ".join(rows[0])
            values = ", ".join(f":{name}" for name in rows[0])
            connection.execute(db.text(f"INSERT INTO users ({columns}) VALUES ({values})"), rows)
        write(lambda connection: connection.run(insert(SearchTerm), term="stale", user_id=2**21))

        schema.ensure_current(migrate=True)

        assert set(sql.rows(select(SearchTerm.user_id, SearchTerm.term))) == {
            (user_id, term) for user_id, one in people.items() for term in text.search_terms(*one)
        }
        assert [user.handle for user in search.people("Brien siobhan").users] == ["q1"]


@pytest.mark.every_database
def test_limits_count_the_characters_that_a_reader_sees(site, alice, bob, admin):
    name, bio, remark = KISS * 100, KISS * 300, KISS * 1000

    assert alice.edit(bio="a" * 280 + FAMILY * 5).status_code == 200
    assert alice.edit(name=name, bio=bio).status_code == 200
    assert [alice.read(alice.url)[field] for field in ("name", "bio")] == [name, bio]
    report = {"user_id": alice.id, "category": "spam", "comment": remark}
    assert bob.post("/reports", report).status_code == 201
    assert admin.post(f"/admin/users/{bob.id}/suspension", {"reason": remark}).status_code < 300
    assert refusal(alice.edit(bio="a" * 296 + FAMILY * 5)) == (422, "too-long")
    assert refusal(alice.edit(name="e\u0301" * 101)) == (422, "too-long")


def test_piled_up_marks_meet_a_limit_of_their_own(alice):
    reply = alice.edit(name="e" + "\u0301" * 1000)

    assert "at most 1,000 code points" in reply.json["errors"][0]["message"]


def test_text_is_cut_between_characters():
    assert text.cut(f"a{FAMILY}b", 2) == f"a{FAMILY}"
    assert text.cut("ab" + "\u0301" * 30, 2) == "a"


@pytest.mark.every_database
@pytest.mark.parametrize("candidates", [2, 300])
def test_a_name_that_is_spelled_as_the_query_comes_first(site, monkeypatch, candidates):
    monkeypatch.setattr(search, "CANDIDATES", candidates)
    popular = ["Carl", "Cat", "C++", "C", "Éloïse", "Elena", "Ela", "Gordon"]
    names = [*popular, "C# jobs", "C#", "Ёлка", "Go"]
    ids = dict(
        zip(names, add(site, *((name, f"q{n}") for n, name in enumerate(names))), strict=True)
    )
    site.connect((ids["Gordon"], ids[name]) for name in popular[:-1])
    site.connect([(ids["Carl"], ids["Gordon"])])

    assert found(site, "c#")[:2] == [ids["C#"], ids["C# jobs"]]
    firsts = {"C++": "C++", "Ёл": "Ёлка", "ел": "Ёлка", "élo": "Éloïse", "go": "Go"}
    assert {query: found(site, query)[0] for query in firsts} == {
        query: ids[name] for query, name in firsts.items()
    }


def test_arabic_letters_that_are_typed_for_one_another_find_each_other(site):
    layla, ali, amina = add(site, ("ليلي", "q1"), ("علي مصطفى", "q2"), ("آمنة", "q3"))

    for query in ("على", "علی", "على مصطفى", "علي مصطفي", "مصطفي على"):
        assert found(site, query)[:1] == [ali], query
    assert (found(site, "ليلى"), found(site, "امنه")) == ([layla], [amina])
