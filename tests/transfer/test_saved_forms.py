"""One graph, saved in the ways that people and programs save it."""

import bz2
import gzip
import lzma
from datetime import UTC, datetime

import pytest

from follows.transfer.sources import texts
from follows.transfer.sources.tables import BadSource
from tests.transfer.graphs import follows_of, pairs_of, users_of

pytestmark = pytest.mark.slow

ROWS = [
    ("ivy", "jun", datetime(2023, 5, 17, 14, 30, tzinfo=UTC)),
    ("kit", "jun", datetime(2023, 1, 2, 9, 5, tzinfo=UTC)),
    ("jun", "ivy", datetime(2023, 11, 30, 23, 0, tzinfo=UTC)),
]
GRAPH = sorted(((one, other, int(at.timestamp())) for one, other, at in ROWS), key=lambda r: r[2])


def written(spell=lambda at: f"{at:%Y-%m-%d %H:%M:%S}"):
    lines = [f'{one},{other},"{spell(at)}"\n' for one, other, at in ROWS]
    return "follower,followee,created_at\n" + "".join(lines)


CLEAN = written().replace('"', "")
FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "blanks": CLEAN.replace(",", "  "),
    "spaces around cells": CLEAN.replace(",", " , "),
    "capitals": CLEAN.upper(),
    "full-width letters": CLEAN.replace("jun", "ｊｕｎ", 1),
    "at signs": CLEAN.replace("jun", "@Jun", 1),
    "windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "no last line end": CLEAN.strip(),
    "title": "Who follows whom,,\nSaved in May\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "comments": "# saved in May\n" + CLEAN + "# the end\n",
    "a column of padding": CLEAN.replace("\n", ",\n"),
    "no header": CLEAN.partition("\n")[2],
    "header twice": CLEAN.replace("kit", "follower,followee,created_at\nkit"),
    "columns reversed": "".join(",".join(r.split(",")[::-1]) + "\n" for r in CLEAN.splitlines()),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "rfc 3339": written(datetime.isoformat),
    "an offset": written(lambda at: at.astimezone(UTC).strftime("%a, %d %b %Y %H:%M:%S +0000")),
    "unix seconds": written(lambda at: int(at.timestamp())),
    "unix milliseconds": written(lambda at: int(at.timestamp() * 1000)),
    "digits alone": written(lambda at: f"{at:%Y%m%d%H%M}"),
    "day first": written(lambda at: f"{at:%d.%m.%Y %H:%M}"),
    "month first": written(lambda at: f"{at:%m/%d/%Y %I:%M %p}"),
    "month names": written(lambda at: f"{at:%B %d, %Y %H:%M}"),
    "spreadsheet days": written(lambda at: at.timestamp() / 86_400 + 25_569),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_graph(site, load, form):
    done = load(FORMS[form])

    assert follows_of(site, by="handle") == GRAPH
    assert done.remarks == []


def test_a_date_that_reads_both_ways_is_not_guessed_at(site, load):
    source = "follower,followee,date\n1,2,01/02/1970\n"

    with pytest.raises(BadSource, match=r"(?s)'01/02/1970' on line 2 .*--date-order"):
        load(source)
    load(source, date_order="dmy")

    assert follows_of(site) == [(1, 2, 31 * 86_400)]


@pytest.mark.parametrize(
    "source",
    [
        "# Directed graph\n# FromNodeId\tToNodeId\n0\t5\n5\t7\n",
        "% asym positive\n% 2 3 3\n0 5 .8\n5 7 1\n",
        "source,target\n0.0,5.0\n005,7\n",
    ],
    ids=["snap", "konect", "as a spreadsheet writes numbers"],
)
def test_edge_lists_keep_their_ids(site, load, source):
    load(source)

    assert follows_of(site) == [(0, 5, 0), (5, 7, 0)]


@pytest.mark.parametrize(
    "names",
    [
        "Zoë Ng\n\nRenée, Jr\n",
        "1 Zoë Ng\n3 Renée, Jr\n",
        'id,name\n1,Zoë Ng\n3,"Renée, Jr"\n',
        "ID;Name\r\n1;Zoë Ng\r\n3;Renée, Jr\r\n".encode("cp1252"),
    ],
)
def test_names_come_by_line_by_id_or_as_a_table(site, load, names):
    load("1 3\n", names=names)

    assert users_of(site) == {1: "Zoë Ng", 3: "Renée, Jr"}
    assert site.visitor.ids("/users?q=renee") == [3]


def test_names_in_another_script_need_their_encoding_named(site, load):
    names = "林月\n王小雨\n".encode("gb18030")

    with pytest.raises(BadSource, match=r"(?s)names\.txt is .*--encoding"):
        load("1 2\n", names=names)
    load("1 2\n", names=names, encoding="gb18030")

    assert users_of(site) == {1: "林月", 2: "王小雨"}


def test_lines_are_counted_across_blocks_and_inside_quotes(site, load, monkeypatch):
    monkeypatch.setattr(texts, "HEAD", 16)

    done = load(
        'from,to,note\n1,2,a\n2,2,b\n2,3,c\n3,4,"two\nlines"\n\n# aside\n4,4,d\n5,5,e\n',
        ignore=("note",),
    )

    assert pairs_of(site) == [(1, 2), (2, 3), (3, 4)]
    assert done.lines("self-follow") == [3, 9, 10]


def test_a_name_with_the_separator_in_it_is_reported_instead_of_split(site, load):
    done = load("ivy jun\nkit jun\nmary ann jun\njun ivy\n")

    assert done.lines("unreadable") == [3]
    assert sorted(users_of(site).values()) == ["ivy", "jun", "kit"]


@pytest.mark.parametrize("name", ["José Núñez", "Zoë", "Þór", "Määttä"])
def test_a_single_western_name_is_not_taken_for_another_script(site, load, name):
    load("1 2\n", names=f"{name}\nKit\n".encode("cp1252"))

    assert users_of(site) == {1: name, 2: "Kit"}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_one_late_accent_is_read_and_shown(site, load, monkeypatch, encoding):
    monkeypatch.setattr(texts, "HEAD", 1000)
    names = "".join(f"{n},Sam\n" for n in range(2, 300)) + "1,Renée\n"

    summary, _ = load("1 2\n", names=names.encode(encoding))

    assert users_of(site)[1] == "Renée"
    said = f"names.txt was read as {encoding} (see --encoding). It has 'Renée'."
    assert (said in summary.notes) == (encoding != "utf-8")


@pytest.mark.parametrize("shift", range(4))
def test_a_character_across_the_end_of_the_sample_is_still_utf_8(site, load, monkeypatch, shift):
    monkeypatch.setattr(texts, "HEAD", 16)

    load("1 2\n", names=f"Sam{'m' * shift}\n{'林月' * 9}\n")

    assert users_of(site)[2] == "林月" * 9


@pytest.mark.parametrize(
    "setting", ["/*!40101 SET NAMES cp1251 */", "SET client_encoding = 'WIN1251'"]
)
def test_a_dump_is_read_in_the_encoding_that_it_declares(site, load, setting):
    dump = f"{setting};\nINSERT INTO users (id, name) VALUES (1, 'Иван'), (2, 'Ольга');\n"
    dump += "INSERT INTO follows (follower_id, followee_id) VALUES (1, 2);\n"

    load(dump.encode("cp1251"))

    assert users_of(site) == {1: "Иван", 2: "Ольга"}
