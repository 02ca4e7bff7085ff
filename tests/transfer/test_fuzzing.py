"""Any input is read or refused with a message. FOLLOWS_FUZZ_FACTOR multiplies the examples."""

import csv
import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymysql.converters import escape_string

from follows.errors import Problem
from follows.transfer import workspace
from follows.transfer.options import DEFAULTS
from follows.transfer.personal import reading
from follows.transfer.progress import silent
from follows.transfer.sources import dump, opening
from follows.transfer.staging import stage
from tests.support import databases
from tests.transfer.graphs import fuzzed, pairs_of

pytestmark = pytest.mark.slow

SEEDS = [
    b"follower,followee,created_at\nivy,jun,2024-03-15 09:00:00\n@Kit,jun,17/03/2024 10:30\n",
    b"% asym\n1 2 .8 1700000000\n2 3 1 1700000001\n3 1 1 0\n",
    b'Account address,Show boosts,Languages\nivy@town.example,true,"en, fr"\njun,false,\n',
    b"CREATE TABLE `users` (`id` int, `name` text, `bio` text, KEY (`id`));\n"
    b"INSERT INTO `users` VALUES (1,'a\\'b',NULL),(2,0x6a756e,'x');\n"
    b"INSERT INTO `follows` (`follower_id`,`followee_id`,`created_at`) VALUES\n(1,2,'2024-01-01');",
    b"-- PostgreSQL database dump\nCOPY public.follows (follower_id, followee_id) FROM stdin;\n"
    b"1\t2\n2\t\\N\n\\.\n-- PostgreSQL database dump complete\n",
    b"SET time_zone = '+02:00';\nCREATE TABLE users (id serial, name text DEFAULT 'x', n AS (1));\n"
    b"CREATE TABLE `follows` (follower int REFERENCES users (id), followee int, ts timestamp);\n"
    b"ALTER TABLE follows ADD PRIMARY KEY (ts);\nINSERT INTO users (name) VALUES ('a'),(DEFAULT);\n"
    b"INSERT INTO follows VALUES (1,2,'2024-01-01');",
    b'[{"follower": {"id": 1}, "followee": 2, "status": "ok"}, {"followee": 1.0, "ts": null}]',
    b'{"from": "ivy", "to": "jun", "time": 1700000000}\n{"from": "jun", "to": "\\u00e9"}\n',
    b'{"users": [{"id": 1, "name": "Ivy"}], "follows": [[1, 2], [2, 1, "2024-01-01"]]}',
]
PIECES = [
    *(bytes([byte]) for byte in b"\"'`\\,;|\t\r\n ()[]#%@{}$-.:/09\x00\x1a\xff"),
    *(
        b"/*",
        b"--",
        b"NULL",
        b"null",
        b"\\u0000",
        b"\\ud800",
        b"9" * 30,
        b"1e999",
        b"sep=",
        b"\xef\xbb\xbf",
        b"\xff\xfe",
    ),
    *(character.encode() for character in "²٣é\u2028\u00a0\u202e🌵"),
]


@st.composite
def damaged(draw):
    data = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(1, 5))):
        start = draw(st.integers(0, len(data)))
        gap = draw(st.sampled_from([0, 0, 1, 3, 10, 1000]))
        piece = draw(st.sampled_from(PIECES) | st.binary(max_size=3))
        data = data[:start] + piece + data[start + gap :]
    return data


@fuzzed(25)
@given(data=damaged(), names=st.none() | damaged())
def test_an_import_accounts_for_every_row_or_changes_nothing(site, load, data, names):
    site.run(databases.empty)
    try:
        summary, _ = load(data, names=names)
    except Problem as refusal:
        said, imported = refusal.message, 0
    else:
        said, imported = "".join(summary.notes), summary.rows - sum(summary.left_out.values())

    assert said.replace("\n", "").isprintable()
    assert len(pairs_of(site)) == imported


@fuzzed(60)
@given(data=damaged() | st.binary(max_size=80))
def test_the_readers_pass_on_only_printable_keys(site, saved, data):
    with (
        site.app.app_context(),
        suppress(Problem),
        workspace.opened() as work,
        opening.opened(str(saved(data)), DEFAULTS, work, silent) as source,
    ):
        stage(work, source, DEFAULTS)
        for follower, followee in work.rows("SELECT follower, followee FROM source_rows"):
            assert (follower + followee).isprintable()


@fuzzed(100)
@given(
    texts=st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1),
    size=st.integers(1, 50),
)
def test_any_text_comes_out_of_a_dump_as_it_went_in(texts, size):
    values = ",".join(f"({n},'{escape_string(text)}')" for n, text in enumerate(texts))
    whole = f"INSERT INTO `t` (`id`,`text`) VALUES {values};"
    pieces = [whole[start : start + size] for start in range(0, len(whole), size)]

    (table,) = dump.Dump("dump", "`", pieces.__iter__, []).tables()

    assert [text for _, text in table.read([1], pytest.fail)] == texts


@fuzzed(200)
@given(data=damaged() | st.binary(max_size=80))
def test_a_personal_list_is_read_or_refused(data):
    with suppress(Problem):
        rows = reading.read(data, "file").rows
        assert rows
        assert all(line > 0 and "\n" not in entry for line, entry, *_ in rows)


@fuzzed(100)
@given(
    people=st.lists(
        st.tuples(
            st.from_regex(r"[a-z][a-z0-9_]{0,9}[0-9]", fullmatch=True),
            st.text("ab ,;\t|\"'é#%", max_size=8),
        ),
        min_size=1,
    ),
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_saved_table_gives_its_handles(people, separator, line_end, encoding):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end)
    writer.writerows([("handle", "name"), *people])

    rows = reading.read(text.getvalue().encode(encoding), "file").rows

    assert [row.entry for row in rows] == [handle for handle, _ in people]
