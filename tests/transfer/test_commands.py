import csv
import json
import sqlite3
from contextlib import closing

import pytest

from tests.support import databases
from tests.support.processes import run_follows
from tests.transfer.graphs import follows_of, users_of


def test_the_summary_says_how_the_file_was_read_and_what_was_left_out(follows, saved):
    done = follows("import", saved("1 2\n2 1\n3 3\n1 2\n", "edges.txt"))

    assert done.status == 0
    assert "edges.txt has no header. It was read as follower (column 1), then followee" in done.out
    assert "Read 4 rows, with 1 mutual pair.\nImported 2 follows and 3 users.\n" in done.out
    assert "  1 duplicate\n    edges.txt, line 4: the same follow is on line 1\n" in done.out


def test_a_dry_run_lists_every_row_as_json_and_in_a_report(site, follows, saved, tmp_path):
    source = saved("from,to\nu-1,u-2\n" + "=1+1,=1+1\n" * 5)

    done = follows("import", source, "--dry-run", "--json", "--report", tmp_path / "report.csv")

    summary = json.loads(done.out)
    assert (summary["dry_run"], summary["follows"]) == (True, 1)
    assert [remark["line"] for remark in summary["remarks"]] == [3, 4, 5, 6, 7]
    report = list(csv.DictReader((tmp_path / "report.csv").read_text().splitlines()))
    assert [row["reason"][:5] for row in report] == ["'=1+1"] * 5
    assert users_of(site) == {}


def test_diff_lists_both_sides_in_the_terms_of_the_source(site, follows, saved, alice, bob, carol):
    alice.follow(bob)
    carol.follow(alice)

    done = follows("import", saved("alice bob\nbob ivy\n"), "--diff")

    assert (done.status, done.out.split()) == (
        1,
        ["only_in,follower,followee", "source,bob,ivy", "site,carol,alice"],
    )
    assert "In both: 1. Only in the source: 1. Only on the site: 1." in done.err
    assert len(users_of(site)) == 3


def test_diff_finds_nothing_after_a_renumbering_import(follows, saved, alice):
    source = saved("1 2\n2 3\n3 3\n")
    follows("import", source, "--renumber")

    done = follows("import", source, "--renumber", "--diff", "--json")

    assert done.status == 0
    assert (json.loads(done.out)["in_both"], json.loads(done.out)["differences"]) == (2, [])


@pytest.mark.every_database
def test_an_export_reads_back_to_the_same_graph(site, follows, load, tmp_path):
    load("from,to,time\n5,7,1700000000\n7,5,0\n9,5,1700000000\n")
    site.service.post("/users/9/follow", {"followee_id": 7})
    before = follows_of(site)

    done = follows("export", tmp_path / "all.csv")
    printed = follows("export").out
    site.run(databases.empty)
    load(tmp_path / "all.csv")

    assert "Exported 4 follows. This is not a backup" in done.err
    assert printed.startswith("follower_id,followee_id,created_at\n7,5,1970-01-01T00:00:00Z\n")
    assert printed == (tmp_path / "all.csv").read_text()
    assert follows_of(site) == before


def test_output_never_replaces_the_database_or_a_source(site, follows, saved, data_dir, alice):
    source = saved("8 9\n")
    backup = source.with_name("backup.db")
    with closing(sqlite3.connect(backup)) as connection:
        connection.execute("CREATE TABLE users (id)")

    for arguments in (
        ["export", backup],
        ["export", data_dir / "follows.db"],
        ["import", source, "--report", source],
        ["import", f"sqlite:///{source}", "--report", source],
    ):
        assert "Name another file" in follows(*arguments).err

    assert (source.read_text(), len(users_of(site))) == ("8 9\n", 3)


@pytest.mark.slow
def test_a_source_can_come_through_a_pipe():
    done = run_follows("import", "-", input="1 2\n2 3\n", env={"REDIS_URL": ""}, check=True)

    assert "Imported 2 follows and 3 users." in done.stdout
