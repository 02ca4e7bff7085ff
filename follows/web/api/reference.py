"""Turns the OpenAPI document into what /docs shows: calls by topic, with their fields in words."""

from typing import NamedTuple

from follows.web.api import examples, topics
from follows.web.api.components import Json
from follows.web.api.examples import Schemas
from follows.web.api.topics import Topic
from follows.web.auth import host


class Field(NamedTuple):
    name: str
    type: str
    required: bool
    description: str


class Call(NamedTuple):
    method: str
    path: str
    operation: Json
    query: list[Field]
    body: list[Field]
    statuses: list[str]
    curl: str
    reply: str


def calls_by_topic(document: Json, origin: str) -> dict[Topic, list[Call]]:
    schemas = Schemas(document["components"]["schemas"])
    calls = [
        _call(schemas, origin, method.upper(), path, operation)
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
        if not host.is_its_business(operation["operationId"])
    ]
    found: dict[Topic, list[Call]] = {topic: [] for topic in topics.TOPICS}
    for call in sorted(calls, key=lambda call: topics.place_of(call.operation["operationId"])):
        found[topics.place_of(call.operation["operationId"])[1]].append(call)
    return found


def _call(schemas: Schemas, origin: str, method: str, path: str, operation: Json) -> Call:
    in_query = [p for p in operation["parameters"] if p["in"] == "query"]
    body = schemas.plain(_json_schema(operation.get("requestBody", {})))
    statuses = [status for status in operation["responses"] if status.startswith("2")]
    return Call(
        method,
        path,
        operation,
        [_field(p["name"], schemas.plain(p["schema"]), p["required"]) for p in in_query],
        [
            _field(name, schemas.plain(schema), name in body["required"])
            for name, schema in body.get("properties", {}).items()
        ],
        statuses,
        examples.curl(schemas, origin, method, path, operation),
        examples.reply(operation["operationId"], origin),
    )


def _field(name: str, schema: Json, required: bool) -> Field:
    kind = " | ".join(map(str, schema["enum"])) if "enum" in schema else schema.get("type", "any")
    if words := schema.get("items", {}).get("enum"):
        kind += f" of {' | '.join(words)}"
    if "maximum" in schema and schema["maximum"] < 10**9:
        kind += f", {schema.get('minimum', 0):,} to {schema['maximum']:,}"
    if "maxItems" in schema:
        kind += f", up to {schema['maxItems']:,}"
    return Field(name, kind, required, schema.get("description", ""))


def _json_schema(holder: Json) -> Json:
    schema: Json = holder.get("content", {}).get("application/json", {}).get("schema", {})
    return schema
