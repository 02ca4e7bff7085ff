"""Rebuild the search index, and widen text to hold characters of several code points"""

import re
import unicodedata
from itertools import islice

import regex
import sqlalchemy as sa
from alembic import context, op
from anyascii import anyascii

revision = "0002"
down_revision = "0001"

USERS_AT_ONCE = 2000
BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TERM = sa.String(500).with_variant(sa.String(500, collation="C"), "postgresql")
WIDER = {
    "users": {"name": sa.String(1000), "bio": sa.String(3000)},
    "reports": {"name": sa.String(1000), "bio": sa.String(3000), "comment": sa.Text()},
    "api_keys": {"name": sa.String(1000)},
    "audit_log": {"actor": sa.String(1020), "detail": sa.String(1000), "reason": sa.Text()},
}


def upgrade() -> None:
    """Each step can be run again, as MySQL keeps those before an interruption."""
    if context.is_offline_mode() and context.get_starting_revision_argument():
        raise NotImplementedError("Rebuilding search reads the users, so run this without --sql.")
    # SQLite ignores lengths.
    if op.get_context().dialect.name != "sqlite":
        widen()
    op.drop_table("search_terms", if_exists=True)
    terms = op.create_table(
        "search_terms",
        sa.Column("term", TERM, primary_key=True),
        sa.Column("user_id", BIG, sa.ForeignKey("users.id"), primary_key=True, autoincrement=False),
        sa.Index("ix_search_terms_user_id_term", "user_id", "term"),
        sqlite_with_rowid=False,
        mysql_engine="InnoDB",
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_bin",
    )
    if not context.is_offline_mode():
        fill(terms)


def downgrade() -> None:
    raise NotImplementedError("Longer text would not fit. Restore a backup instead.")


def widen() -> None:
    for table, columns in WIDER.items():
        for name, kind in columns.items():
            default = "" if (table, name) == ("users", "bio") else None
            op.alter_column(
                table, name, type_=kind, existing_nullable=False, existing_server_default=default
            )


def fill(terms: sa.Table) -> None:
    connection = op.get_bind()
    users = sa.table("users", *map(sa.column, ("id", "name", "handle", "status")))
    batch = (
        sa.select(users.c.id, users.c.name, users.c.handle, users.c.status)
        .where(users.c.id > sa.bindparam("after", type_=sa.BigInteger))
        .order_by(users.c.id)
        .limit(USERS_AT_ONCE)
    )
    after = -1
    while people := connection.execute(batch, {"after": after}).all():
        after = people[-1].id
        rows = [
            {"term": term, "user_id": user_id}
            for user_id, name, handle, status in people
            if status != "deleted"
            for term in search_terms(name, handle)
        ]
        if rows:
            connection.execute(terms.insert(), rows)
    # A new table has no statistics. SQLite does well without them.
    if analyze := {"mysql": "ANALYZE TABLE", "postgresql": "ANALYZE"}.get(connection.dialect.name):
        connection.exec_driver_sql(f"{analyze} search_terms")


# The rest is `follows.text.search_terms` as of this revision, and must not follow its changes.
_WORD = re.compile("[A-Za-z0-9]+")
_APOSTROPHES = "'‘’ʼ´`"
# Stands where a word may start though nothing shows it. Cleaned text never holds it.
_SEAM = "\x01"
_UNSPACED = r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_SEAMS = regex.compile(
    # Around each character of a script without spaces, after O' and the like, and after the
    # Arabic article and "Abd".
    rf"(?<=\w)(?={_UNSPACED})(?!\p{{M}})|(?<={_UNSPACED})(?=\p{{Latin}})"
    rf"|(?<=\w[{_APOSTROPHES}])(?=\w\w)|(?<=\b(?:ال|عبد|عبدال))(?=\w\w)"
)
# A quick test that spares most names the pattern above.
_MAY_HAVE_SEAMS = re.compile(f"[{_APOSTROPHES}\u0600-\U0010ffff]")
# Each kind of place where a search may start, and how many of that kind are indexed.
_STARTS = (
    (re.compile(f"[A-Za-z0-9][A-Za-z0-9{_SEAM}]*"), 15),
    (re.compile(f"(?<=[a-z]){_SEAM}*[A-Z]"), 6),
    (re.compile(f"{_SEAM}[A-Za-z0-9]"), 12),
)
_OPTIONAL_MARKS = regex.compile(r"[\p{Mn}&&[\p{scx=Arabic}\p{scx=Hebrew}]]", regex.VERSION1)
_UMLAUTS = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "Ø": "Oe"}
)


def search_terms(name: str, handle: str | None) -> set[str]:
    runs = _runs(name)
    if not name.isascii() and (respelled := _plainly(name).translate(_UMLAUTS)) != name:
        runs |= _runs(respelled)
    if handle:
        # Most handles only repeat the name, or add a number to it.
        added = f"{handle}_".removeprefix("_".join(_words(name)) + "_")
        runs |= _runs(handle if added.strip("_0123456789") else added)
    hints = " ".join(sorted({run.partition("#")[0][:4] for run in runs}))
    return {f"{run} {hints}" for run in runs}


def _runs(text: str) -> set[str]:
    seamed = _SEAMS.sub(_SEAM, text) if _MAY_HAVE_SEAMS.search(text) else text
    folded, runs = _fold(seamed), set()
    for pattern, most in _STARTS:
        for start in islice(pattern.finditer(folded), most):
            first, *later = _WORD.findall(folded[start.start() :].replace(_SEAM, "").lower())
            run = (first + "".join(later))[:30]
            runs.add(f"{run}#{len(first)}" if later and len(later[0]) > 2 else run)
    return runs


def _fold(text: str) -> str:
    return anyascii(text).replace("'", "")


def _words(text: str) -> list[str]:
    return [word[:30] for word in _WORD.findall(_fold(text).lower())]


def _plainly(text: str) -> str:
    return _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKC", text))
