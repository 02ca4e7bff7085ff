"""Many people cost few statements."""

import pytest
from flask import render_template_string

from follows.host import Person, Thing
from follows.hosting import host_page, people
from tests.hosting.conftest import refusal_of, statements

ROW = """{% for who in crowd %}{{ follow_button(who) }}<a href="{{ follow_profile_url(who) }}">
{{ social.counts([who.id])[who.id].followers }}</a>{% endfor %}"""


def crowd(size, name="Fan"):
    return [Person(n, name) for n in range(100, 100 + size)]


@pytest.fixture(autouse=True)
def _however_slow_the_machine(monkeypatch):
    monkeypatch.setattr(host_page, "SECONDS", 600)


@pytest.mark.every_database
def test_new_people_are_made_fifty_to_a_transaction(social):
    with statements() as first:
        social.put_many(iter(crowd(200)))
    with statements() as again:
        social.put_many(crowd(200))

    assert len(first) <= 4 * 14
    assert len(again) == 1


@pytest.mark.every_database
def test_people_made_together_are_as_those_made_one_by_one(social, site):
    social.delete(8)
    whos = [
        Person(8, "Otto"), Person(20, "Ivy"), Person(21, "Ivy"), Person(22, "M", "Mary.Jane"),
        Thing("tag:a", "A"), Person(23, "Big", "Ivy"), Person(24, "Mo", role="moderator"),
        Person(25, "Twin", "twin"), Person(26, "Twin", "twin"), Person(27, "A"), Person(27, "B"),
    ]  # fmt: skip

    social.put_many(whos)

    made = site.run(people.find_all, [who.id for who in whos])
    assert [user.handle for user in made.values()] == [
        "otto_2", "ivy_2", "ivy_3", "Mary.Jane", None, "Ivy", "mo", "twin_2", "twin", "a",
    ]  # fmt: skip
    assert (made["24"].role, made["27"].name) == ("moderator", "B")
    assert [user.id for user in made.values()] == sorted(user.id for user in made.values())


@pytest.mark.parametrize("wrong", [Person(7.5, "Half"), Person(None, "?"), Thing(7, "Seven")])
def test_one_refusal_does_not_stop_the_others(social, site, wrong):
    assert refusal_of(social.put_many, [Person(20, "A"), wrong, Person(21, "B")])

    assert list(site.run(people.find_all, [20, 21])) == ["20", "21"]


@pytest.mark.every_database
def test_any_number_of_ids_is_read_a_thousand_at_a_time(social):
    social.follow(7, 8)
    with statements() as seen:
        counts, ties = social.counts(range(3000)), social.user(7).relationships(range(3000))

    assert (counts[8].followers, ties[8].following, len(counts), len(ties)) == (1, True, 3000, 3000)
    assert len(seen) <= 10


@pytest.mark.parametrize("first", ["put_many", "counts"])
def test_a_page_of_fifty_costs_one_statement(make_host, first):
    host = make_host({"TESTING": True}, id_type=int)
    host.social.put_many(fans := crowd(50))

    with host.app.test_request_context(), statements() as seen:
        getattr(host.social, first)(fans if first == "put_many" else [one.id for one in fans])
        page = render_template_string(ROW, crowd=fans, social=host.social)

    assert (page.count("<follow-button"), page.count("<script"), len(seen)) == (50, 1, 1)


def test_so_it_does_without_flask(social):
    social.put_many(fans := crowd(50))

    with statements() as seen:
        social.counts(fans)
        page = "".join(social.follow_button(who) + social.profile_url(who.id) for who in fans)
    with social.one_request(), statements() as in_a_request:
        social.put_many(fans)
        rows = [social.follow_button(who) + str(social.counts([who])) for who in fans]

    assert (page.count("<follow-button"), len(seen)) == (50, 1)
    assert ("".join(rows).count("<script"), len(in_a_request)) == (1, 1)


def test_a_request_sees_its_own_writes(social):
    with social.one_request():
        assert social.counts([8])[8].followers == 0
        social.user(7).follow(8)
        assert social.counts([8])[8].followers == 1
        social.put(Person(7, "Ivy", suspended=True))
        assert social.counts([8])[8].followers == 0
        social.delete(8)
        assert social.follow_button(8) == ""


def test_outside_a_request_counts_are_always_read(social, site, make_social):
    assert social.counts([8])[8].followers == 0
    with host_page.one_request():
        make_social().follow(7, 8)

    assert social.counts([8])[8].followers == 1


def test_sync_names_those_that_only_follows_has_and_deletes_them_if_asked(social, site, alice):
    social.put(Thing("tag:birds", "Birds")), social.follow(8, 7)
    social.put(Person(9, "Pia", role="admin"))

    assert social.sync([Person(7, "Ivy"), Person(10, "Rex")]) == [8, 9]
    assert social.counts([7])[7].followers == 1
    assert social.sync([Person(7, "Ivy"), Person(10, "Rex")], delete=True) == [8, 9]

    assert list(site.run(people.find_all, [7, 8, 9, 10, "tag:birds"])) == ["7", "10", "tag:birds"]
    assert social.counts([7])[7].followers == 0
    assert alice.counts() == (0, 0)


def test_sync_spares_whoever_is_made_while_it_runs(social):
    def everyone():
        yield from (Person(7, "Ivy"), Person(8, "Otto"))
        social.put(Person(10, "Just signed up"))

    assert social.sync(everyone(), delete=True) == [9]
    assert social.delete(10)


@pytest.mark.parametrize("given", [[], [Thing("t", "T")], [Person(7, "Ivy"), Person(None, "?")]])
def test_sync_deletes_nobody_after_an_empty_or_a_wrong_list(social, given):
    assert refusal_of(social.sync, iter(given), delete=True)

    assert social.sync([]) == [7, 8, 9]
