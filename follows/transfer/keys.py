"""The cells by which a source names its users, and whose ids those are."""

import re
from collections.abc import Sequence
from typing import Any

from follows.accounts import external_ids
from follows.common import text
from follows.settings import current_settings
from follows.transfer.options import BLANK, KeyKind, Options
from follows.transfer.sources.cells import cell_text, quoted
from follows.transfer.sources.tables import BadSource, Table

MISSING = frozenset(("", "NULL", "\\N"))
# A spreadsheet may write 12 as 12.0.
NUMBER = r"0*([0-9]+)([.,]00?)?"

_ROUNDED = re.compile(r"\d{1,3}([., ]\d{3})+|\d([.,]\d+)?[Ee]\+\d+")
_LIST_OR_OBJECT = re.compile(r'\[.*\]|\{".*\}')


def texts(cells: Sequence[Any]) -> list[str]:
    try:
        return list(map(str.strip, cells))
    except TypeError:
        return [cell_text(cell).strip() for cell in cells]


def of(cells: Sequence[Any]) -> list[str]:
    """Full-width letters, or an accent stored apart from its letter, do not make another user."""
    keys = texts(cells)
    return keys if "".join(keys).isascii() else [*map(text.normalised, keys)]


def are_plain(keys: list[str]) -> bool:
    """A quick test of a whole batch. If it holds, `fault` would find nothing."""
    joined, short = "".join(keys), max(map(len, keys), default=0) <= external_ids.LONGEST
    has_brackets = "[" in joined or "{" in joined
    return short and MISSING.isdisjoint(keys) and joined.isprintable() and not has_brackets


def fault(role: str, key: str) -> str | None:
    if key in MISSING:
        return f"it has no {role}"
    if len(key) > external_ids.LONGEST:
        return f"the {role} is longer than {external_ids.LONGEST} characters"
    if _LIST_OR_OBJECT.fullmatch(key):
        return f"the {role} is a list or an object in place of a value"
    # Persian and emoji need joiners inside a word. Any other invisible character is an accident.
    is_visible = re.sub("(?<=[^\0-~])[\u200c\u200d](?=.)", "", key).isprintable()
    return None if is_visible else f"the {role} {quoted(key)} has an invisible character"


def share_of_numbers(keys: list[str]) -> float:
    return sum(bool(re.fullmatch(NUMBER, key)) for key in keys) / len(keys) if keys else 1


def kind(table: Table, keys: list[str], is_export: bool, options: Options) -> KeyKind | None:
    """Judges by the first keys. None means words, which may be handles or external ids."""
    if options.keys:
        return options.keys
    settings, numbers = current_settings(), share_of_numbers(keys)
    if len(rounded := [*filter(_ROUNDED.fullmatch, keys)]) * 3 > len(keys):
        doubt = f"has ids such as {quoted(rounded[0])}, which a spreadsheet may have rounded"
    elif options.renumber and numbers > 1 / 2:
        return "id"
    elif settings.mounted and is_export:
        doubt = "looks like the output of `follows export`, which holds this site's own ids"
    elif settings.mounted:
        return "external"
    elif numbers <= 1 / 3:
        return None
    elif numbers <= 1 / 2:
        doubt = "names users by numbers and by words alike"
    elif settings.sign_in_url or external_ids.owner_ids(sorted(set(keys))[:1000]):
        doubt = "names users by numbers, and this site's users also have ids from another app"
    else:
        return "id"
    raise BadSource(
        f"{table.name} {doubt}. Whose ids are they? Say id for those of Follows, external for "
        "your app's, or handle.",
        ["--keys", BLANK],
    )
