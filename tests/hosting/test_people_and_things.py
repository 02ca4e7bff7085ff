"""Whatever a host puts in a Person or a Thing, its pages load and its users stay apart."""

import random
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from bs4 import BeautifulSoup
from sqlalchemy import update

from follows.db.connection import write
from follows.db.models import User
from follows.errors import Invalid
from follows.host import Person, Thing
from follows.hosting import people

# Each test builds a site of its own.
pytestmark = pytest.mark.slow

PIECES = [
    "a", "A", "é", "e\u0301", " ", "\u00a0", "\n", "\r\n", "\t", "\x00", "\x85", "\ud800", "\u202e",
    "\u200d", "\u200c", "👩‍💻", "می‌خواهم", "李", "/", "//",
    "\\", ".", "@", "%", "?", "#", "'", '"', "<b>",
    "https://", "https://[img]/", "data:", "javascript:", "\u2100", "\u0315\u0300" * 700, "x" * 600,
    "👩‍💻" * 400, "None", "topic", "admin",
]  # fmt: skip


def head(site):
    return site.service.read("/events/head")["position"]


def button_of(host, who):
    host.people["drawn"] = who
    template = "{{ follow_button(people.drawn) }}{{ follow_profile_url(people.drawn) }}"
    reply = host.browser().get("/page", query_string={"template": template})
    assert reply.status_code == 200
    button = BeautifulSoup(reply.text, "html.parser").find("follow-button")
    return button and button["user"]


@pytest.mark.parametrize(
    "no_id", [None, "None", "", " ", True, 1.5, b"7", (7,), object(), "".upper]
)
def test_what_is_no_id_is_refused(site, no_id):
    with pytest.raises(Invalid, match=r"is not an id|An external id has"):
        site.run(people.put, Person(no_id, "Guest"))


@pytest.mark.parametrize("key", ["id", "pk"])
def test_a_model_is_not_taken_for_its_name(host, key):
    author = type("Author", (), {key: 7, "__str__": lambda _: "Ivy"})()

    with pytest.raises(Invalid, match="Author is not an id"):
        host.social.user(None).can_see(author)


def test_visitors_who_are_given_no_id_share_no_account(host):
    host.people[None] = Person(None, "Guest")

    reply = host.browser().get("/social/users/me")

    assert reply.status_code >= 400
    assert button_of(host, Person(None, "Guest")) is None
    with pytest.raises(Invalid, match="None is not an id"):
        host.social.following(None)


@pytest.mark.every_database
def test_ids_that_differ_are_different_users(site):
    ids = [
        7,
        uuid4(),
        "a",
        "A",
        "a b",
        "a\u00a0b",
        "é",
        "e\u0301",
        "👩‍💻",
        "👩💻",
        "می‌خواهم",
        "میخواهم",
    ]

    users = [site.run(people.put, Thing(one, "Thing")) for one in ids]

    assert [user.external_id for user in users] == [str(one) for one in ids]
    assert len({user.id for user in users}) == len(ids)
    assert site.run(people.find, "a ") is None
    with pytest.raises(Invalid, match="no space at either end"):
        site.run(people.put, Thing("a ", "Thing"))


@pytest.mark.parametrize(
    "portrait",
    ["/a b.png", "//cdn/a.png", "data:,a", "a.png", "/" + "a" * 600, "https://[img]/a.png"],
)
def test_a_bad_portrait_is_dropped_and_logged_once(host, caplog, portrait):
    who = Person(str(uuid4()), "Ivy", portrait_url=portrait)

    [user_id] = {button_of(host, who) for _ in range(3)}

    assert host.browser("8").get(f"/social/users/{user_id}").json["portrait_url"] is None
    [warning] = [line for line in caplog.messages if who.id in line]
    assert "The portrait_url was dropped." in warning


def test_an_id_with_a_space_at_its_end_draws_no_button_and_is_logged_once(host, caplog):
    thing = Thing(f"{uuid4()} ", "Python")

    assert [button_of(host, thing) for _ in range(3)] == [None] * 3
    assert sum("follow_button" in line and thing.id in line for line in caplog.messages) == 1


def test_a_bad_portrait_that_is_stored_already_gives_way_to_initials(site, alice, bob):
    broken = update(User).filter_by(id=bob.id).values(portrait_url="https://[img]/a.png")
    site.run(write, lambda connection: connection.run(broken))

    for path in ("/", "/users", bob.url):
        assert alice.browser().page(path).select("img[src*='[img]']") == []


def any_text(chance):
    return "".join(chance.choices(PIECES, k=chance.choice([0, 1, 1, 2, 3, 6])))


def test_a_hosts_page_loads_with_any_text_in_any_field(host):
    chance = random.Random(1)
    fields = {
        Person: [
            "handle",
            "portrait_url",
            "bio",
            "private",
            "suspended",
            "role",
            "url",
            "editable",
        ],
        Thing: ["kind", "portrait_url", "bio", "url", "editable"],
    }
    owners = {}
    for kind in chance.choices(list(fields), k=120):
        given = {field: any_text(chance) for field in fields[kind] if chance.random() < 0.25}
        who = kind(any_text(chance), any_text(chance), **given)
        if user_id := button_of(host, who):
            assert owners.setdefault(user_id, who.id) == who.id
    assert len(owners) > 10


@pytest.mark.every_database
def test_any_text_in_a_profile_is_stored_and_shown_and_then_stays(make_site):
    site, chance = make_site(sign_in_url="/login", profile_url="/u/{handle}"), random.Random(2)
    reader = site.person("Reader").browser()
    for _ in range(60):
        name, handle, portrait, bio, url = (any_text(chance) for _ in range(5))
        who = Person(chance.randrange(20), name, handle, portrait, bio=bio, url=url)

        user = site.run(people.put, who)
        before = head(site)

        assert (site.run(people.put, who), head(site)) == (user, before)
        assert user.url is None or user.url.startswith(("/", "https://"))
        assert (
            reader.page(f"/users/{user.id}").select_one("main .handle bdi").text
            == f"@{user.handle}"
        )
    links = {link["href"] for link in reader.page("/users").select("main a[href^='/@']")}
    assert len({site.service.read(link)["id"] for link in links}) == len(links) > 10


@pytest.mark.every_database
def test_the_same_call_at_once_makes_one_user_and_deletes_them_once(make_site):
    site = make_site(sign_in_url="/login")

    def at_once(times, function, argument):
        return list(threads.map(lambda _: site.run(function, argument), range(times)))

    with ThreadPoolExecutor(4) as threads:
        for n in range(15):
            who = Person(n, "Ivy", f"ivy{n}", role="moderator" if n % 3 == 0 else None)
            [(_, handle)] = {(user.id, user.handle) for user in at_once(4, people.put, who)}
            assert handle == who.handle
            assert sorted(at_once(2, people.delete, n)) == [False, True]
