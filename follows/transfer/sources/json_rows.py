"""JSON and JSON Lines, read by DuckDB. Every value stays text, so that no type is guessed."""

import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any

import duckdb
from more_itertools import flatten

from follows.transfer.sources.layout import MOST_COLUMNS, SAMPLE_LINES
from follows.transfer.sources.tables import BadSource, Reject, Row, Table
from follows.transfer.sources.texts import Text
from follows.transfer.workspace import Workspace, exact_path

_FILE = "read_json_objects($path, format = 'auto', hive_partitioning = false)"
_LIST_INSIDE = f"(SELECT unnest(json_extract(json, $list)::JSON[]) AS json FROM {_FILE})"


def tables(text: Text, work: Workspace, of_follows: bool) -> list[Table]:
    """The file is a list of rows, or one object that holds such lists under their names."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=work.folder, delete=False) as copy:
        copy.writelines(text.checked_pieces())
    path = exact_path(copy.name)
    try:
        shape, count = _shape(work, _FILE, path=path)
        inside = shape.items() if count == 1 and isinstance(shape, dict) else ()
        lists = [key for key, value in inside if isinstance(value, list) and _are_rows(value[0])]
        if of_follows and not lists:
            _refuse_other_shapes(text.name, shape, count)
        found = [_table(work, n, _LIST_INSIDE, path=path, list=_pointer(n)) for n in lists]
        return found or [_table(work, text.name, _FILE, path=path)]
    except duckdb.InvalidInputException as error:
        cause = str(error).rpartition('", at ')[2] if '", at ' in str(error) else ""
        raise BadSource(
            f"{text.name} is cut off, is not valid JSON, or has an object of over 16 MB"
            + (f" (at {cause.partition('. ')[0]})." if cause else ". Give it one row on each line.")
        ) from None


def _table(work: Workspace, name: str, rows: str, **params: str) -> Table:
    shape, _ = _shape(work, rows, **params)
    sample, columns = None, dict(_leaves(shape))
    if isinstance(shape, list):
        query = f"SELECT json_extract_string(json, '$[*]') FROM {rows} LIMIT {SAMPLE_LINES}"
        sample = [[cell or "" for cell in row or ()] for (row,) in work.rows(query, **params)]
        columns = {str(n + 1): f"/{n}" for n in range(max(map(len, sample)))}
    if not 2 <= len(columns) <= MOST_COLUMNS:
        raise BadSource(
            f"{name} is JSON, but not a list of rows. Give it one for each follow, such as "
            '{"follower": "ivy", "followee": "jun"} or ["ivy", "jun"].'
        )
    pointers = list(columns.values())

    def read(wanted: Sequence[int], _: Reject) -> Iterator[Row]:
        query = f"SELECT json_extract_string(json, $cells) FROM {rows}"
        found = flatten(work.batches(query, cells=[pointers[n] for n in wanted], **params))
        return ((line, *cells) for line, (cells,) in enumerate(found, 1))

    return Table(name, list(columns), read, sample=sample)


def _refuse_other_shapes(name: str, shape: Any, count: int) -> None:
    fields = shape if isinstance(shape, dict) else {}
    lists = [key for key, value in fields.items() if isinstance(value, list)]
    if "model" in fields and "fields" in fields:
        what = "Django's dumpdata, which mixes models"
    elif count == 1 and lists and len(lists) == len(fields):
        what = "a map from each user to a list"
    elif any(re.search("(?i)follow|friend|subscri|fans", key) for key in lists):
        what = "a list of people, each with a list of others"
    else:
        return
    raise BadSource(
        f"{name} is {what}, and not a list of rows. docs/moving-in.md has a one-line recipe for "
        'it, under "Other shapes", which pipes its rows to: follows import -'
    )


def _shape(work: Workspace, rows: str, **params: str) -> tuple[Any, int]:
    """What all rows of the usual type have between them, and how many those are."""
    query = f"SELECT json_group_structure(json), count(*) AS n FROM {rows} GROUP BY json_type(json)"
    found = work.rows(f"{query} ORDER BY n DESC LIMIT 1", **params)
    return (json.loads(found[0][0]), found[0][1]) if found else (None, 0)


def _are_rows(shape: Any) -> bool:
    # A list of references, such as MongoDB's {"$oid": ...}, holds no rows.
    return isinstance(shape, list) or (isinstance(shape, dict) and len(shape) > 1)


def _leaves(shape: Any, name: str = "", pointer: str = "") -> Iterator[tuple[str, str]]:
    """{"follower": {"id": 1}} has the column follower.id."""
    if isinstance(shape, dict):
        for key, inner in shape.items():
            yield from _leaves(inner, f"{name}.{key}" if name else key, pointer + _pointer(key))
    elif pointer:
        yield name, pointer


def _pointer(key: str) -> str:
    return "/" + key.replace("~", "~0").replace("/", "~1")
