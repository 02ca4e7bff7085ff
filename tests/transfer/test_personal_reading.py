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
    "profile addresses": "https://town.example/@ivy\nhttps://city.example/users/jun/\n",
}


def read(content):
    return reading.read(content if isinstance(content, bytes) else content.encode(), "file")


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_people(form):
    found = [addresses.parse(row.entry) for row in read(FORMS[form]).rows]

    assert found == [("ivy", "town.example"), ("jun", "city.example")]


def test_a_handle_that_is_also_a_header_word_is_still_a_handle():
    assert read("ivy\n\naccount\njun").rows == [(1, "ivy"), (3, "account"), (4, "jun")]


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
    "blocks": ("Saved in May\nID;Handle;Name;Blocked at\n2;ivy;Ivy;\n", "blocked or muted"),
    "mutes": ("Account address,Hide notifications\nivy@town.example,true\n", "blocked or muted"),
    "too many rows": ("ivy\n" * 10_001, "at most 10,000 rows"),
    "too large": ("i" * (2**20 + 1), "at most 1 MB"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_refusal_names_its_cause(kind):
    content, cause = REFUSED[kind]

    with pytest.raises(Problem, match=cause):
        read(content)
