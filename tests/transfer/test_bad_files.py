import gzip
import random

import pytest

from tests.transfer.graphs import users_of

DUMP = (
    "-- MariaDB dump 10.19\nCREATE TABLE `follows` (`follower_id` int, `followee_id` int);\n"
    "INSERT INTO `follows` VALUES (1,2),(2,3);\n"
)
FILES = {
    "empty": (b"", "is empty"),
    "blank": (b"\xef\xbb\xbf \r\n\r\n", "is empty"),
    "header alone": ("follower,followee\n", "holds no follows"),
    "one column": ("ivy\njun\n", "needs a follower and a followee"),
    "binary": (random.Random(1).randbytes(4000), "binary file"),
    "workbook": (b"PK\x03\x04" + bytes(40), "save the sheet as CSV"),
    "an archive's script": ("window.YTD.follower.part0 = [\n  {\n", "Twitter (X) archive"),
    "a personal list": ("Account address,Show boosts\nivy@town.example,true\n", "under Settings"),
    "json": ('[{"follower": 1}]', "JSON"),
    "cut-off gzip": (gzip.compress(b"1 2\n" * 999)[:-9], "cut off"),
    "cut-off row": ("from,to,time\n1,2,2024-01-01\n2,3,2024-01-02\n3,1", "middle of line 4"),
    "cut-off statement": (DUMP[:-5], "cut off"),
    "dump with no end": (DUMP, "cut off"),
    "cut-off sqlite": (b"SQLite format 3\0" + b"\x10" * 90, "Cannot read the source"),
    "open quote": ('from,to\n1,2\n2,"3\n3,4\n4,5\n', "Line 3 of follows.csv opens a quote"),
    "endless line": (gzip.compress(b"1" * 5_000_000), "longer than 1,048,576 characters"),
    "endless row": ("a," * 400_000, "more than 1,000 columns"),
    "a sentence": ("This is not a graph.\n", "more than two columns"),
    "a foreign header": ("Von,Nach\nivy,jun\n", "(Von, Nach) do not say who follows whom"),
    "rounded ids": ("from,to\n1.23457E+17,1.23458E+17\n", "a spreadsheet may have rounded"),
    "no direction": ("user_id,friend_id\n1,2\n", "--follower-column"),
    "wrong time": ("from,to,time\n1,2,soon\n2,3,later\n", "On line 2, 'soon' is not a time"),
    "ids and handles": ("from,to\n1,ivy\n2,jun\n", "not one kind of user"),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_bad_file_gets_one_message_and_changes_nothing(site, follows, saved, kind):
    content, cause = FILES[kind]

    done = follows("import", saved(content))

    assert (done.status, done.out, done.err.count("Error: ")) == (1, "", 1)
    assert cause in done.err
    assert users_of(site) == {}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--names", "absent.txt"], "Cannot read absent.txt: No such file"),
        (["--timezone", "Mars/Olympus"], "not a time zone"),
        (["--encoding", "base64"], "not an encoding"),
        (["--merge", "--renumber"], "not both"),
        (["--follower-column", "3", "--followee-column", "1"], "has no column 3"),
        (["--report", "absent/report.csv"], "Cannot write"),
    ],
)
def test_a_bad_option_is_named(site, follows, saved, options, cause):
    done = follows("import", saved("1 2\n"), *options)

    assert done.status
    assert cause in done.err
    assert users_of(site) == {}


def test_names_of_other_people_altogether_are_refused(follows, saved):
    done = follows("import", saved("1 2\n"), "--names", saved("id,name\n8,Ivy\n", "users.csv"))

    assert "users.csv lists none of the users in follows.csv" in done.err


def test_a_header_above_a_name_a_line_does_not_shift_every_name(site, follows, saved):
    follows("import", saved("1 2\n"), "--names", saved("Name\nIvy\nJun\n", "users.csv"))

    assert users_of(site) == {1: "Ivy", 2: "Jun"}
