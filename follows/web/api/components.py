"""The JSON Schemas of structs, adjusted so that a client generated from them works and lasts."""

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Struct, inspect

from follows.web.parsing import JOINED_BY_COMMAS

Json = dict[str, Any]
Shape = type[Struct]

NULL = {"type": "null"}
# This takes the place of `enum` for a field to which a later release may add values.
OPEN_ENUM = "x-extensible-enum"
# A relationship's `state` is the only field of a reply that can never gain a value.
_CLOSED = {"none", "following", "followed_by", "mutual"}
_JSON_TYPES = {bool: "boolean", int: "integer", str: "string"}


def described(
    requests: Iterable[Shape], replies: Iterable[Shape]
) -> tuple[dict[Shape, Json], Json]:
    """Returns a reference for each struct of a request or a reply, and the schemas by name."""
    inputs = _with_nested(requests)
    structs = inputs | _with_nested(replies)
    refs, schemas = msgspec.json.schema_components(
        structs, ref_template="#/components/schemas/{name}"
    )
    for ref, (shape, info) in zip(refs, structs.items(), strict=True):
        properties = schemas[ref["$ref"].rpartition("/")[2]]["properties"]
        for field in info.fields:
            _adjust(properties[field.encode_name], field, is_input=shape in inputs)
    return dict(zip(structs, refs, strict=True)), schemas


def query_parameters(query: Shape) -> list[Json]:
    [schema] = described([query], [])[1].values()
    parameters = []
    for name, field in schema["properties"].items():
        # In a query there is no null: the parameter is left out instead.
        options = [option for option in field.pop("anyOf", [{}]) if option != NULL]
        field = (options[0] if len(options) == 1 else {"anyOf": options}) | field
        parameter = {"name": name, "in": "query", "required": name in schema["required"]}
        style = {"explode": False} if name in JOINED_BY_COMMAS else {}
        parameters.append(parameter | {"schema": field} | style)
    return parameters


def _adjust(schema: Json, field: inspect.Field, is_input: bool) -> None:
    notes = []
    # Generators send a default though nobody chose it, or make its field required.
    default = schema.pop("default", None)
    if is_input and default not in (None, "", [], {}):
        notes.append(f"`{json.dumps(default).strip(chr(34))}` unless given.")
    is_time = any(isinstance(part, inspect.DateTimeType) for part in _parts(field.type, ()))
    for option in _options(schema):
        if is_time and option.get("type") == "string":
            option["format"] = "date-time"
        if option.get("type") == "integer" and option.get("maximum", 2**63) >= 2**31:
            # Generators take an integer without a format for 32 bits.
            option["format"] = "int64"
        if words := option.get("enum"):
            option["type"] = _JSON_TYPES[type(words[0])]
            if option["type"] == "boolean":
                option["const"] = option.pop("enum")[0]
            elif not is_input and len(words) > 1 and set(words) != _CLOSED:
                option[OPEN_ENUM] = option.pop("enum")
                notes.append("A later release may add values.")
    if notes:
        told = [option["description"] for option in _options(schema) if "description" in option]
        schema["description"] = " ".join(told[:1] + notes)


def _options(schema: Json) -> Iterator[Json]:
    """Yields the schema itself, its alternatives and the schema of what it holds."""
    yield schema
    contents = filter(None, [schema.get("items"), schema.get("additionalProperties")])
    for inner in (*schema.get("anyOf", ()), *contents):
        yield from _options(inner)


def _with_nested(shapes: Iterable[Shape]) -> dict[Shape, inspect.StructType]:
    found: dict[Shape, inspect.StructType] = {}
    for info in inspect.multi_type_info(list(shapes)):
        for part in _parts(info, ("fields",)):
            if isinstance(part, inspect.StructType):
                found[part.cls] = part
    return found


def _parts(info: Any, also: Collection[str]) -> Iterator[Any]:
    yield info
    for name in ("type", "types", "item_type", "value_type", *also):
        inner = getattr(info, name, ())
        for part in inner if isinstance(inner, tuple) else [inner]:
            yield from _parts(part, also)
