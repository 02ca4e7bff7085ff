import random

import pytest

from follows.errors import Problem
from follows.transfer.personal import addresses, reading

MASTODON = (
    "Account address,Show boosts,Notify on new posts,Languages\n"
    'ivy@town.example,true,false,"en, fr"\njun@city.example,true,false,\n'
)
FORMS = {
    "clean": MASTODON,
    "semicolons": MASTODON.replace(",", ";"),
    "declared separator": "sep=;\n" + MASTODON.replace(",", ";"),
    "tabs in utf-16": MASTODON.replace(",", "\t").encode("utf-16"),
    "windows": MASTODON.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows-1252": MASTODON.replace("fr", "français").encode("cp1252"),
    "old mac": MASTODON.replace("\n", "\r"),
    "capitals": MASTODON.upper(),
    "spaces": MASTODON.replace(",true", " , true").replace("\nj", "\n  j"),
    "title": "Friends,,,\nSaved in May\n\n" + MASTODON,
    "empty rows": MASTODON.replace("\n", "\n,,,\n\n"),
    "no header": MASTODON.partition("\n")[2],
    "one column": "Account address\nivy@town.example\njun@city.example",
    "another column first": "Note,Handle\nx,ivy@town.example\ny,jun@city.example\n",
    "one line": "@ivy@town.example, @jun@city.example",
    "spaces between": "@ivy@town.example @jun@city.example\n",
    "invisible marks and wide letters": "\u200e@ivy@town.example\u200f\nｊｕｎ@city.example\n",
    "profile addresses": "https://town.example/@ivy\nhttps://city.example/users/jun/\n",
}


def read(content):
    return reading.read(content if isinstance(content, bytes) else content.encode(), "file")


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_people(form):
    found = [addresses.parse(row.entry) for row in read(FORMS[form]).rows]

    assert found == [("ivy", "town.example"), ("jun", "city.example")]


def test_every_line_is_a_row_or_is_said_to_be_skipped():
    upload = read("Friends\nNote,Handle\n# old ones\nx,ivy\n\ny,jun,z\n")

    assert [row[:2] for row in upload.rows] == [(4, "ivy"), (6, "y,jun,z")]
    assert upload.skipped == [(1, "Friends"), (2, "Note,Handle"), (3, "# old ones")]


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("blocks.csv", MASTODON, "following"),
        ("list.csv", "Saved in May\nID;Handle;Name;Blocked at\n2;ivy;Ivy;\n", "blocks"),
        ("list.csv", "Account address,Hide notifications\nivy@town.example,true\n", "mutes"),
        ("blocked_accounts (1).csv", "ivy@town.example\n", "blocks"),
        ("list.csv", "ivy@town.example\n", None),
    ],
)
def test_a_list_says_its_kind_by_its_header_or_else_by_its_name(name, content, kind):
    assert reading.read(content.encode(), "file", name).kind == kind


REFUSED = {
    "empty": (b"", "is empty"),
    "binary": (random.Random(1).randbytes(999), "binary file"),
    "archive": (b"PK\x03\x04", "zip archive"),
    "an archive's script": ("window.YTD.follower.part0 = [\n  {\n", "JavaScript file"),
    "json": ('[{"handle": "ivy"}]', "JSON file"),
    "header alone": ("Account address,Show boosts\n", "no handles"),
    "prose": ("Dear Ivy\nSee you in May!\n", "no handles"),
    "cut off": (MASTODON.partition(", fr")[0], "cut off"),
    "unknown columns": ("ivy,jun\nkit,lee\n", "no header says which"),
    "too many rows": ("ivy\n" * 10_001, "at most 10,000 rows"),
    "too large": ("i" * (2**20 + 1), "at most 1 MB"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_refusal_names_its_cause(kind):
    content, cause = REFUSED[kind]

    with pytest.raises(Problem, match=cause):
        read(content)
