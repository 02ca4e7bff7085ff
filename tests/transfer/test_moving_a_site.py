"""An export is imported to the same site, in our ids and in a host's."""

import json
from uuid import UUID

import pytest

from follows.host import Person
from follows.transfer import importing
from follows.transfer.sources.tables import BadSource
from follows.transfer.writing import at_once
from tests.hosting.conftest import host, make_host  # noqa: F401
from tests.support import databases
from tests.transfer.graphs import pairs_of, users_of

pytestmark = pytest.mark.slow

KINDS = ("follows", "requests", "blocks", "mutes")
IVY, JUN = (
    UUID("0b9f5c3e-6d1a-4f57-9c2e-7a8b1d2e3f40"),
    UUID("5e7d2a10-93bc-4e8f-8a61-0c4d5b6a7f92"),
)
EXPORT_OF_1_1 = "follower_id,followee_id,created_at\n2,1,2024-05-01T12:00:00Z\n"


def build(site, hosted):
    """The host's ids are numbers too, and run the other way from ours."""
    names = ("Ivy", "=Jun; -'-", "'@Kit", "NULL", "Max")
    ivy, jun, kit, lee, spam = (
        site.person(name, bio="- one\n- two", **{"external_id": str(5 - n)} if hosted and n else {})
        for n, name in enumerate(names)
    )
    birds = site.thing("Ivy", **{"external_id": "-birds"} if hosted else {})
    for one, other in ((ivy, jun), (jun, ivy), (kit, jun), (ivy, birds), (lee, ivy)):
        assert one.follow(other).status_code == 201
    jun.edit(private=True), kit.edit(hide_lists=True, unlisted=True)
    site.person("Mo", role="moderator").restrict(lee)
    lee.follow(jun), lee.follow(kit), ivy.block(spam), spam.block(kit), kit.mute(ivy)
    site.service.post(f"/admin{spam.url}/suspension", {"reason": "spam"})
    site.keep_up()


def exported(follows, folder):
    for kind in ("users", *KINDS):
        assert follows("export", folder / f"{kind}.csv", "--as", kind).status == 0
    return {kind: (folder / f"{kind}.csv").read_text() for kind in ("users", *KINDS)}


def import_all(follows, folder, *options):
    for kind in KINDS:
        done = follows(
            "import",
            folder / f"{kind}.csv",
            "--as",
            kind,
            "--names",
            folder / "users.csv",
            *options,
        )
        assert done.status == 0, done.err


@pytest.mark.every_database
@pytest.mark.parametrize(
    ("hosted", "at_one_go"), [(False, False), (True, True)], ids=["our ids", "a host's ids"]
)
def test_a_whole_site_moves_to_an_empty_one(
    site, follows, tmp_path, monkeypatch, hosted, at_one_go
):
    build(site, hosted)
    before = exported(follows, tmp_path)
    site.run(databases.empty)
    monkeypatch.setattr(at_once, "disturbs_nobody", lambda: at_one_go)

    import_all(follows, tmp_path, "--merge")
    import_all(follows, tmp_path, "--diff")

    assert [before[kind].count("\n") - 1 for kind in KINDS] == [5, 2, 2, 1]
    assert exported(follows, tmp_path) == before
    assert [user for user, private in users_of(site, "private").items() if private] == [2]
    site.keep_up()
    assert site.differences() == []


def test_a_site_with_users_and_no_follows_moves_too(site, follows, tmp_path, alice):
    alice.edit(private=True)
    before = exported(follows, tmp_path)
    site.run(databases.empty)

    follows("import", tmp_path / "follows.csv", "--names", tmp_path / "users.csv")

    assert exported(follows, tmp_path) == before


def test_it_finds_the_hosts_users_where_they_have_other_ids_of_ours(site, follows, tmp_path):
    build(site, hosted=True)
    before = pairs_of(site, by="external_id")
    exported(follows, tmp_path)
    site.run(databases.empty)
    for external_id in ("3", "stranger", "4"):
        site.person("Early", external_id=external_id)

    import_all(follows, tmp_path, "--merge")
    import_all(follows, tmp_path, "--diff")

    assert pairs_of(site, by="external_id") == [(a or "id:1", b or "id:1") for a, b in before]


def test_flask_follows_export_and_import_give_the_same_graph(host, tmp_path):  # noqa: F811
    run, file = host.app.test_cli_runner().invoke, str(tmp_path / "all.csv")
    for number in (3, 1, 2):
        host.social.put(Person(number, f"Sam {number}"))
    host.social.follow(1, 3)
    run(args=["follows", "export", file])

    done = run(args=["follows", "import", file, "--merge", "--json"])

    assert json.loads(done.stdout)["left_out"]["already-following"] == 1
    assert [host.social.following(number) for number in (1, 2, 3)] == [["3"], [], []]


def test_an_export_with_no_external_ids_asks_whose_ids_it_holds(host, saved):  # noqa: F811
    run, file = host.app.test_cli_runner().invoke, str(saved(EXPORT_OF_1_1))

    asked = run(args=["follows", "import", file])
    done = run(args=["follows", "import", file, "--keys", "id"])

    assert "Whose ids are they?" in asked.output
    assert asked.output.endswith(f" follows import {file} --keys ___\n")
    assert "Users are known by id." in done.output


def test_numbers_ask_whose_they_are_where_a_host_owns_the_accounts(make_site):
    site = make_site(sign_in_url="https://town.example/login")

    with site.app.app_context(), pytest.raises(BadSource, match="Whose ids"):
        importing.load_graph([(8, 7)])


def test_numbers_ask_whose_they_are_where_they_are_external_ids_too(site, load):
    site.person("Ivy", external_id="2")

    with pytest.raises(BadSource, match="Whose ids"):
        load("1 2\n", merge=True)


SPELLINGS = [str, lambda one: one.hex, lambda one: str(one).upper(), lambda one: one.hex.upper()]


@pytest.mark.parametrize(
    ("in_source", "in_host", "known_before"),
    [(1, 0, False), (3, 0, True), (1, 1, False), (2, 2, False), (0, 3, True)],
)
def test_a_hosts_uuids_are_found_again_in_any_spelling(
    site, load, in_source, in_host, known_before
):
    ivy, jun = map(SPELLINGS[in_host], (IVY, JUN))

    def put():
        for one in (ivy, jun):
            site.service.open("PUT", f"/users/ext:{one}", {"name": "Sam"})

    if known_before:
        put()
    load("from,to\n{},{}\n".format(*map(SPELLINGS[in_source], (IVY, JUN))), merge=True)

    assert site.service.read(f"/users/ext:{ivy}/is-following/ext:{jun}")["following"]
    put()
    assert (pairs_of(site, by="external_id"), len(users_of(site))) == ([(ivy, jun)], 2)
