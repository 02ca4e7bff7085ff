"""Turns the OpenAPI document into what /docs shows: fields in words, and examples."""

import json
import re
import shlex
from typing import Any, NamedTuple

from follows.web.api.openapi import Json

_SAMPLES: Json = {"integer": 1, "number": 1.0, "boolean": False, "string": "text", "null": None}
_PLACEHOLDER = re.compile(r"{(\w+)}")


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


def calls_by_topic(document: Json, origin: str) -> dict[str, list[Call]]:
    schemas = _Schemas(document["components"]["schemas"])
    topics: dict[str, list[Call]] = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            call = _call(schemas, origin, method.upper(), path, operation)
            topics.setdefault(operation["tags"][0], []).append(call)
    return topics


class _Schemas:
    def __init__(self, named: Json) -> None:
        self._named = named

    def plain(self, schema: Json) -> Json:
        """With references followed, and the first of any alternatives chosen."""
        if "$ref" in schema:
            return self.plain(self._named[schema["$ref"].rpartition("/")[2]])
        if "anyOf" in schema:
            rest = {key: value for key, value in schema.items() if key != "anyOf"}
            return self.plain(schema["anyOf"][0]) | rest
        return schema

    def field(self, name: str, schema: Json, required: bool) -> Field:
        plain = self.plain(schema)
        kind = " | ".join(map(str, plain["enum"])) if "enum" in plain else plain.get("type", "any")
        if "maximum" in plain and plain["maximum"] < 10**9:
            kind += f", {plain.get('minimum', 0):,} to {plain['maximum']:,}"
        if "maxItems" in plain:
            kind += f", up to {plain['maxItems']:,}"
        return Field(name, kind, required, plain.get("description", ""))

    def sample(self, schema: Json) -> Any:
        plain = self.plain(schema)
        if known := plain.get("examples") or plain.get("enum"):
            return known[0]
        if {"type": "null"} in schema.get("anyOf", ()):
            return None
        if plain.get("type") == "object":
            fields = plain.get("properties", {})
            shown = plain.get("required") or list(fields)[:1]
            return {name: self.sample(fields[name]) for name in shown}
        if plain.get("type") == "array":
            return [self.sample(plain.get("items", {}))]
        if plain.get("format") == "date-time" or plain.get("format") == "date":
            return "2026-01-31T09:30:00Z"[: 10 if plain["format"] == "date" else None]
        return _SAMPLES.get(plain.get("type", "null"))


def _call(schemas: _Schemas, origin: str, method: str, path: str, operation: Json) -> Call:
    in_query = [p for p in operation["parameters"] if p["in"] == "query"]
    body = schemas.plain(_json_schema(operation.get("requestBody", {})))
    statuses = [status for status in operation["responses"] if status.startswith("2")]
    reply = _json_schema(operation["responses"][statuses[0]])

    user_ids = iter("123")
    values = {
        p["name"]: next(user_ids) if "anyOf" in p["schema"] else str(schemas.sample(p["schema"]))
        for p in operation["parameters"]
        if p["in"] == "path"
    }
    url = origin + _PLACEHOLDER.sub(
        lambda found: "alice" if found[1] == "handle" else values[found[1]], path
    )
    needed = "&".join(f"{p['name']}=2,3" for p in in_query if p["required"])
    words = [
        "curl",
        *["-X", method] * (method != "GET"),
        shlex.quote(f"{url}?{needed}" if needed else url),
    ]
    if operation["security"] == [{"session": []}]:
        words.append('\\\n  -b "session=$SESSION" -H "X-CSRF-Token: $TOKEN"')
    elif {} not in operation["security"]:
        words.append('\\\n  -H "Authorization: Bearer $KEY"')
    if body:
        words.append(f"\\\n  -d {shlex.quote(json.dumps(schemas.sample(body)))}")
    elif "requestBody" in operation:
        media_type = next(iter(operation["requestBody"]["content"]))
        words.append(f'\\\n  -H "Content-Type: {media_type}" --data-binary @FILE')

    return Call(
        method,
        path,
        operation,
        [schemas.field(p["name"], p["schema"], p["required"]) for p in in_query],
        [
            schemas.field(name, schema, name in body["required"])
            for name, schema in body.get("properties", {}).items()
        ],
        statuses,
        " ".join(words),
        json.dumps(schemas.sample(reply), indent=2) if reply else "",
    )


def _json_schema(holder: Json) -> Json:
    schema: Json = holder.get("content", {}).get("application/json", {}).get("schema", {})
    return schema
