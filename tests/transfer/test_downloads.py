import csv
import io

import pytest

from follows.transfer.personal import downloads


def rows_of(reply):
    return list(csv.DictReader(io.StringIO(reply.data.decode("utf-8-sig"))))


@pytest.mark.every_database
def test_each_download_holds_its_whole_list_oldest_first(site, alice, bob, carol, monkeypatch):
    monkeypatch.setattr(downloads, "BATCH", 2)
    fans = site.crowd(5)
    for fan in fans:
        site.service.post(f"/users/{fan}/follow", {"followee_id": alice.id})
    alice.follow(bob)
    alice.block(carol)
    alice.post(f"{alice.url}/mutes", {"user_id": bob.id})

    followers, following, blocks, mutes = (
        alice.get(path) for path in alice.read("/settings/transfer").values()
    )

    assert [int(row["id"]) for row in rows_of(followers)] == fans
    assert [(row["handle"], row["name"]) for row in rows_of(following)] == [("bob", "Bob")]
    assert [row["handle"] for row in rows_of(blocks)] == ["carol"]
    assert [(row["handle"], bool(row["muted_at"])) for row in rows_of(mutes)] == [("bob", True)]
    assert blocks.headers["Content-Disposition"] == "attachment; filename=blocks.csv"
    assert blocks.headers["Cache-Control"] == "no-store"


def test_no_name_becomes_a_formula(site, alice):
    names = {
        "=1+1": "'=1+1",
        "+44 20": "'+44 20",
        "-2": "'-2",
        "@SUM(A1)": "'@SUM(A1)",
        "Ivy;=1+1": "Ivy;'=1+1",
        'Zoë "Z", Jr-2': 'Zoë "Z", Jr-2',
    }
    for name in names:
        alice.follow(site.person(name))

    rows = rows_of(alice.get(f"{alice.url}/following.csv"))

    assert [row["name"] for row in rows] == list(names.values())


def test_a_suspended_account_is_listed_by_its_id_alone(site, alice, bob):
    alice.block(bob)
    site.service.post(f"/admin{bob.url}/suspension", {"reason": "spam"})

    rows = rows_of(alice.get(f"{alice.url}/blocks.csv"))

    assert [(row["id"], row["handle"], row["name"]) for row in rows] == [("2", "", "")]


@pytest.mark.parametrize("name", ["followers", "following", "blocks", "mutes"])
def test_downloads_are_for_their_owner_and_services(site, alice, bob, moderator, name):
    callers = (alice, site.service, bob, moderator, site.visitor)

    statuses = [caller.get(f"{alice.url}/{name}.csv").status_code for caller in callers]

    assert statuses == [200, 200, 403, 403, 401]
