"""Rows that may be a title or a header, or be cut off."""

import gzip

import pytest

from follows.transfer.sources.tables import BadSource
from tests.transfer.graphs import pairs_of, users_of


def warnings(done):
    return [note for note in done.summary.notes if note.startswith("Warning")]


@pytest.mark.parametrize(
    "source",
    [
        "My follows\nIvy Jun\nJun Kit\n",
        "my follows\nivy jun\njun kit\n",
        "ivy,followers\njun,ivy\nkit,ivy\n",
        "FRIENDS\tEXPORT\nIVY\tJUN\n",
    ],
)
def test_an_evident_title_stops_the_import(site, load, source):
    with pytest.raises(BadSource, match="If line 1 is a title, remove it"):
        load(source)

    assert users_of(site) == {}


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("book club\nivy jun\njun kit\n", 1),
        ("Ivy Smith\nIvy Jun\nJun Ivy\n", 1),
        ("Saved\n\nbook club\nivy jun\njun ivy\nkit ivy\n", 3),
        ("book club\nivy jun\nbook club\njun kit\n", 1),
        ("book club\nu-1 u-2\nu-2 u-3\n", 1),
    ],
)
def test_a_first_row_with_a_stranger_in_it_gets_a_warning(load, source, line):
    (warning,) = warnings(load(source, dry_run=True))

    assert f"line {line} of follows.csv" in warning
    assert "may be a title" in warning


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("ivy jun\njun kit\nkit ivy\n", None),
        ("list jun\njun list\n", None),
        ("follower,followee\nbook,club\nivy,jun\n", None),
        ("8 9\n1 2\n", None),
        ("ivy jun\nkit lee\n", "handle,name\nivy,Ivy\njun,Jun\n"),
        ("1,2\n# the end", None),
        ("1,2\n  ", None),
    ],
)
def test_a_file_that_leaves_no_doubt_gets_no_warning(load, source, names):
    assert warnings(load(source, names=names)) == []


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_last_row_with_no_line_end_is_loaded_with_a_warning(site, follows, saved, pack):
    done = follows("import", saved(pack(b"from,to\n1,2\n12,3")))

    assert (done.status, pairs_of(site)) == (0, [(1, 2), (12, 3)])
    assert "Warning: line 3 of follows.csv ('12,3') has no line end" in done.out
    assert done.out.count("cut off") == 1


@pytest.mark.parametrize("names", ["Ivy\nJu", "1 Ivy\n2 Ju", "id,name\n2,Ju"])
def test_a_last_name_with_no_line_end_gets_the_warning_too(load, names):
    (warning,) = warnings(load("1 2\n", names=names))

    assert "line 2 of names.txt" in warning
    assert "cut off" in warning


def test_rows_above_the_header_are_reported(site, load):
    done = load("Saved in May\n1,2\nfrom,to\n2,3\n3,4\n")

    assert pairs_of(site) == [(2, 3), (3, 4)]
    assert [(r.line, r.reason) for r in done.remarks] == [(2, "it stands above the header")]


@pytest.mark.parametrize("first", ["ada,bo", "follower,followee"])
def test_a_header_among_the_rows_gets_a_warning(load, first):
    source = f"{first}\nbo,ada\nbo,cy\ncy,ada\ncy,bo\nFollowee_ID,Follower_ID\nivy,ada\n"

    (warning,) = warnings(load(source))

    assert "line 6 of follows.csv was read as a follow, but looks like a header" in warning


def test_the_summary_shows_whom_the_first_line_of_names_stands_for(load):
    summary, _ = load("1 2\n", names="\nOur people\nIvy\nJun\n")

    assert "Line N of names.txt names user N, so user 2 is 'Our people'." in summary.notes


def test_beneath_a_header_a_line_with_the_right_cells_is_no_comment(site, load):
    done = load("from,to\n# saved in May\nivy,jun\n#kit,jun\n%lee,ivy\n# the end,\njun,ivy\n")

    assert (done.summary.rows, len(pairs_of(site))) == (4, 4)


def test_a_joiner_inside_a_name_is_no_invisible_character(load):
    done = load("from,to\nSam 👩\u200d💻,jun\nمی\u200cنا,jun\nivy,jun\u200b\nkit,jun\n")

    assert (done.summary.follows, done.lines("unreadable")) == (3, [4])


@pytest.mark.parametrize(
    "names", ["username\nivy\njun\nkit\n", "username,first,last\nivy,A,B\njun,C,D\nkit,E,F\n"]
)
def test_a_header_of_users_is_no_user(site, load, names):
    load("from,to\nivy,jun\n", names=names)

    assert sorted(users_of(site, "handle").values()) == ["ivy", "jun", "kit"]


@pytest.mark.parametrize("footer", ["(2 rows)", "Total,,,,"])
def test_a_footer_is_reported_and_raises_no_question(load, footer):
    rows = "id,from,to,created_at,updated_at\n7,1,2,45366,45366\n8,3,2,45368,45369\n"

    done = load(f"{rows}{footer}\n")

    assert (done.summary.follows, done.lines("unreadable")) == (2, [4])


def test_a_stray_line_in_a_dump_takes_no_rows_with_it(site, load):
    insert = "INSERT INTO follows (follower_id, followee_id) VALUES ({}, 2);\n"

    load(f"mysqldump: [Warning] Using a password can be insecure.\n{insert}{insert}".format(1, 3))

    assert pairs_of(site) == [(1, 2), (3, 2)]
