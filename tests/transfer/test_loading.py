"""What an import makes of its rows, whether it writes at once or in batches."""

import gzip
import random
import sys
import tempfile

import pytest
import sqlalchemy as sa

from follows.db.connection import current_database, sql
from follows.db.models import HourlyTotal
from follows.transfer import importing, workspace
from follows.transfer.writing import at_once, in_batches
from follows.worker import tallies
from tests.transfer.graphs import follows_of, pairs_of, users_of

IVY, JUN = "0b9f5c3e-6d1a-4f57-9c2e-7a8b1d2e3f40", "5e7d2a10-93bc-4e8f-8a61-0c4d5b6a7f92"


@pytest.fixture(params=["at once", "in batches"])
def either_way(request, monkeypatch):
    if request.param == "in batches":
        monkeypatch.setattr(at_once, "disturbs_nobody", lambda: False)
        monkeypatch.setattr(in_batches, "BATCH", 17)


def schema():
    inspector = sa.inspect(current_database().engine)
    return [
        sorted(part["name"] or "" for part in parts(table))
        for table in ("users", "search_terms", "follows")
        for parts in (inspector.get_indexes, inspector.get_foreign_keys)
    ]


@pytest.mark.every_database
def test_a_random_graph_comes_out_as_a_plain_model_has_it(site, either_way):
    chance = random.Random(7)
    times = [0, *range(1_600_000_000, 1_600_000_009)]
    rows = [(chance.randrange(20), chance.randrange(20), chance.choice(times)) for _ in range(300)]
    earliest = {}
    for one, other, time in sorted(rows, key=lambda row: row[2]):
        if one != other:
            earliest.setdefault((one, other), time)
    before = site.run(schema)

    summary = site.run(importing.load_graph, rows, [(n, "Sam") for n in range(20)])

    assert follows_of(site) == [(*pair, time) for pair, time in earliest.items()]
    assert summary.follows == len(earliest) == 300 - sum(summary.left_out.values())
    assert summary.mutual_pairs == sum(pair[::-1] in earliest for pair in earliest) / 2
    assert site.differences() == []
    assert site.run(schema) == before
    assert len(site.visitor.ids("/users?q=sam")) == 20

    newcomer = site.person("Newcomer")
    assert (newcomer.id, newcomer.follow(0).status_code) == (20, 201)
    assert site.visitor.ids("/users/0/followers")[0] == 20


@pytest.mark.every_database
def test_uuids_become_external_ids(site, load, either_way):
    load(
        f"follower_id,followee_id\n{IVY.upper()},{JUN}\n{JUN},{IVY}\n",
        names=f"id,username,name\n{IVY},ivy_l,Ivy\n",
    )

    assert pairs_of(site, by="external_id") == [(IVY, JUN), (JUN, IVY)]
    assert site.service.read(f"/users/ext:{IVY}")["handle"] == "ivy_l"


def test_external_ids_may_hold_joiners(site, load):
    load("follower,followee\nu:می‌خواهم,u:👩‍💻\n", keys="external")

    assert pairs_of(site, by="external_id") == [("u:می‌خواهم", "u:👩‍💻")]


def test_bad_rows_are_reported_and_the_rest_land(site, load):
    rows = [
        "1,2,",
        "3,3,",
        "1,2,",
        "1,9,",
        "x,2,",
        ",2,",
        "2,1,soon",
        f"{2**63},1,",
        "2,3,",
        "3,1,",
    ]

    done = load(
        "from,to,time\n" + "\n".join(rows) + "\n", names="Ivy\nJun\nKit\n", time_column="time"
    )

    assert pairs_of(site) == [(1, 2), (1, 9), (2, 3), (3, 1)]
    assert [(r.line, r.kind, r.reason[:26]) for r in done.remarks] == [
        (3, "self-follow", "3 is both follower and fol"),
        (4, "duplicate", "the same follow is on line"),
        (5, "unknown-member", "9 is not in names.txt, and"),
        (6, "unreadable", "'x' is not a whole number "),
        (7, "unreadable", "it has no follower"),
        (8, "unreadable", "'soon' is not a time"),
        (9, "unreadable", f"'{2**63}' is n"),
    ]


def test_a_given_handle_wins_over_a_derived_one_and_a_change_is_reported(site, load):
    names = "id,name,handle\n1,Ivy,\n2,Jun,ivy\n3,Kit,IVY\n4,Lee,l.ee\n4,Again,\n5,Max,max\n"

    done = load("1 2\n", names=names)

    assert users_of(site, "handle") == {1: "ivy_1", 2: "ivy", 3: "ivy_3", 4: "lee", 5: "max"}
    assert (done.lines("changed-handle"), done.lines("duplicate-member")) == ([4, 5], [6])


def test_an_e_mail_address_does_not_become_a_public_name(site, load):
    load("follower,followee\nivy@mail.example,jun@mail.example\n")

    assert pairs_of(site, by="external_id") == [("ivy@mail.example", "jun@mail.example")]
    assert users_of(site) == {1: "User 1", 2: "User 2"}


def test_a_long_name_is_cut_and_the_summary_says_so(site, load):
    summary, _ = load("1 2\n", names=f"{'Ivy ' * 40}\nJun\u202e\n")

    assert users_of(site) == {1: ("Ivy " * 25).strip(), 2: "Jun"}
    assert "Names that were cut to 100 characters: 1." in summary.notes


def test_readers_of_the_event_log_start_again_after_an_import_at_once(site, load):
    load("1 2\n")

    assert site.service.get("/events?after=0").status_code == 410


@pytest.mark.every_database
def test_an_import_in_batches_logs_ordinary_events(site, load, alice, bob, carol):
    alice.follow(bob)
    carol.edit(private=True)
    site.keep_up()
    head = site.service.read("/events?after=0")["items"][-1]["position"]
    totals = sa.select(HourlyTotal.sign_ups, HourlyTotal.follows)
    site.run(tallies.catch_up)
    before = site.run(sql.rows, totals)

    load("9 1\n9 3\n", merge=True)

    events = site.service.read(f"/events?after={head}")["items"]
    assert [(event["type"], event["reason"]) for event in events] == [
        (kind, "import") for kind in ("user.created", "follow.created", "request.created")
    ]
    site.run(tallies.catch_up)
    assert site.run(sql.rows, totals) == before


def test_a_scratch_folder_may_have_any_name(site, load, tmp_path, monkeypatch):
    (folder := tmp_path / "line=5 [a]*?'").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))

    load('[{"from": 1, "to": 2}, {"from": 3, "to": 3}]')

    assert pairs_of(site) == [(1, 2)]


def test_a_privacy_flag_that_cannot_be_read_makes_nobody_public(site, load):
    summary, _ = load("1 2\n", names="id,name,private\n1,Ivy,ja\n2,Jun,No\n3,Kit,\n4,Lee,1.0\n")

    assert users_of(site, "private") == {1: True, 2: False, 3: False, 4: True}
    assert "Privacy flags that cannot be read, and became private: 1." in summary.notes


@pytest.mark.parametrize(
    ("time", "note"),
    [
        ("2019", "Times such as 2019 were read as seconds from the start of 1970."),
        ("24/01/05", "Dates such as '24/01/05' were read with the day first."),
        ("2460431.5", "Times such as 2460431.5 were read as Julian days."),
        ("1/13/2024", "Dates such as '1/13/2024' were read with the month first."),
    ],
)
def test_the_summary_says_how_a_doubtful_time_was_read(load, time, note):
    summary, _ = load(f"from,to,since\n1,2,{time}\n", dry_run=True)

    assert note in summary.notes


@pytest.mark.slow
def test_keys_that_outgrow_the_memory_go_to_disk(load, monkeypatch):
    monkeypatch.setitem(workspace._SETTINGS, "memory_limit", "100MB")
    rows = (f"{n:x>200},{n:y>200}\n" for n in range(200_000))

    summary, _ = load(gzip.compress("".join(["from,to\n", *rows]).encode(), 1), dry_run=True)

    assert (summary.follows, summary.users) == (200_000, 400_000)


def test_a_key_that_stands_in_for_a_name_is_cut_like_one(site, load):
    load(f"from,to\n{'é' * 200},jun\n", keys="handle")

    assert sorted(users_of(site).values()) == ["jun", "é" * 100]


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name")
def test_a_files_name_need_not_be_utf_8(site, load, saved):
    load(saved("1,2\n3,3\n", "caf\udce9.csv"))

    assert pairs_of(site) == [(1, 2)]
