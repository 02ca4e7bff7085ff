"""Reads a body or a query into a struct, from JSON or a form, naming every field that is wrong."""

import json
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, inspect
from werkzeug.datastructures import MultiDict

from follows import i18n
from follows.errors import Invalid, Malformed
from follows.i18n import _
from follows.web.api import paging
from follows.web.request import request

S = TypeVar("S", bound=Struct)

DEEPEST = 10
JOINED_BY_COMMAS = ("ids", "topics")
# This stands in for any larger number, so that 1e999999 is never worked out.
_HUGE = 10**30


def read_body(shape: type[S]) -> S:
    if request.mimetype in ("application/x-www-form-urlencoded", "multipart/form-data"):
        return _from_strings(shape, request.form)
    body = json_body()
    result = _convert(shape, body, strict=True)
    known = shape.__struct_encode_fields__
    if body and body.keys().isdisjoint(known):
        # It is most likely a misspelling, which would otherwise pass for a success.
        message = f"The body has none of this call's fields, which are: {', '.join(known)}."
        raise Invalid("body", "unknown-fields", message)
    return result


def read_item(shape: type[S], item: Mapping[str, Any]) -> S:
    """Reads one item of a batch, so that a faulty item need not stop the rest."""
    return _convert(shape, item, strict=True)


def read_query(shape: type[S]) -> S:
    if request.args and "limit" in shape.__struct_fields__:
        paging.refuse_other_paging(shape.__struct_fields__)
    return _from_strings(shape, request.args)


def json_body() -> dict[str, Any]:
    data = request.get_data()
    if not data.strip():
        return {}
    try:
        body = json.loads(
            data, parse_int=_number, parse_float=_number, parse_constant=_refuse_constant
        )
    except RecursionError:
        raise _too_deep() from None
    except (ValueError, ArithmeticError) as error:
        where = (
            f" (line {error.lineno}, column {error.colno})"
            if isinstance(error, json.JSONDecodeError)
            else ""
        )
        raise Malformed("malformed-json", f"The body is not valid JSON{where}.") from None
    _limit_depth(body)
    if not isinstance(body, dict):
        raise Invalid("body", "invalid", "The body must be a JSON object.")
    return body


def _from_strings(shape: type[S], given: MultiDict[str, str]) -> S:
    values: dict[str, Any] = {}
    for field, info in _fields(shape) if given else ():
        if not (texts := given.getlist(field.encode_name)):
            continue
        if _is_list(info):
            # Repeating the parameter keeps a comma inside an external id.
            is_joined = len(texts) == 1 and field.name in JOINED_BY_COMMAS
            parts = texts[0].split(",") if is_joined else texts
            values[field.encode_name] = [part.strip() for part in parts if part.strip()]
        elif texts[-1] or _is_free_text(info):
            # The last wins: a ticked box follows the hidden field that stands for an unticked one.
            values[field.encode_name] = texts[-1]
    return _convert(shape, values, strict=False)


def _convert(shape: type[S], values: Mapping[str, Any], strict: bool) -> S:
    try:
        return msgspec.convert(values, shape, strict=strict)
    except (msgspec.ValidationError, UnicodeError):
        # msgspec stops at the first fault, and words it for programmers.
        faults = [
            fault
            for field, info in _fields(shape)
            if (fault := _fault(field, info, values, strict))
        ]
    first, *first.others = faults or [
        Invalid("body", "invalid", "The body has an unreadable field name.")
    ]
    raise first


def _fault(
    field: msgspec.structs.FieldInfo, info: inspect.Type, values: Mapping[str, Any], strict: bool
) -> Invalid | None:
    name = field.encode_name
    if field.required and values.get(name) is None:
        return Invalid(name, "required", _("The field {name} is required.", name=name))
    try:
        if name in values:
            msgspec.convert(values[name], field.type, strict=strict)
    except (msgspec.ValidationError, UnicodeError):
        if i18n.current().code != "en":
            # What a type asks for is put together from pieces, which cannot be translated.
            return Invalid(name, "invalid", _("The field {name} has a wrong value.", name=name))
        return Invalid(name, "invalid", f"The field {name} must be {_in_words(info)}.")
    return None


@cache
def _fields(shape: type[Struct]) -> list[tuple[msgspec.structs.FieldInfo, inspect.Type]]:
    return [(field, inspect.type_info(field.type)) for field in msgspec.structs.fields(shape)]


def _number(text: str) -> int | float:
    """Reads a JSON number. 2.0 is a whole number too, and Decimal keeps 64-bit ids exact."""
    number = Decimal(text)
    if number and number.adjusted() >= 30:
        return _HUGE if number > 0 else -_HUGE
    return int(number) if number == number.to_integral_value() else float(number)


def _refuse_constant(constant: str) -> None:
    raise ValueError(constant)


def _limit_depth(body: object) -> None:
    level = [body]
    for _depth in range(DEEPEST + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        level = [
            v for item in containers for v in (item.values() if isinstance(item, dict) else item)
        ]
    raise _too_deep()


def _too_deep() -> Malformed:
    return Malformed("too-deep", f"JSON can be nested at most {DEEPEST} levels deep.")


def _in_words(info: inspect.Type) -> str:
    """Says in English what a field's type asks for."""
    match info:
        case inspect.Metadata(extra={"expected": str(words)}):
            return words
        case inspect.Metadata():
            return _in_words(info.type)
        case inspect.UnionType():
            return _in_words(info.types[0])
        case inspect.ListType():
            most = f"up to {info.max_length:,} " if info.max_length else ""
            return f"a list of {most}items, each {_in_words(info.item_type)}"
        case inspect.LiteralType():
            return "one of " + ", ".join(map(str, info.values))
        case inspect.IntType() if info.ge is not None and info.le is not None:
            return f"a whole number from {info.ge:,} to {info.le:,}"
        case inspect.IntType():
            return "a whole number"
        case inspect.BoolType():
            return "true or false"
        case inspect.DateType():
            return "a date such as 2026-01-31"
        case inspect.StrType() if info.max_length:
            return f"text of at most {info.max_length:,} characters"
    return "text"


def _is_list(info: inspect.Type) -> bool:
    return isinstance(_plain(info), inspect.ListType)


def _is_free_text(info: inspect.Type) -> bool:
    """Only free text can be empty. Any other field that a form leaves empty counts as not given."""
    while isinstance(info, inspect.Metadata):
        info = info.type
    return isinstance(info, inspect.StrType) and info.pattern is None


def _plain(info: inspect.Type) -> inspect.Type:
    if isinstance(info, inspect.Metadata):
        return _plain(info.type)
    return _plain(info.types[0]) if isinstance(info, inspect.UnionType) else info
