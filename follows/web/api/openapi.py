"""Builds the OpenAPI document from the routes, and the types that their views name."""

import inspect
import re
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

import msgspec
from flask import Flask
from msgspec import Struct
from werkzeug.routing import Rule

from follows.web.api.decorator import Content, Endpoint
from follows.web.api.schemas import ALTERNATIVES
from follows.web.api.user_ids import UserRef
from follows.web.auth.access import RULES
from follows.web.errors import ProblemDetails

Json = dict[str, Any]

_VARIABLE = re.compile(r"<(?:(\w+)(?:\((.*?)\))?:)?(\w+)>")
_REF = "#/components/schemas/{name}"
_SECURITY: dict[str, list[Json]] = {
    "anyone": [{}, {"key": []}, {"session": []}],
    "browser": [{"session": []}],
    "demo": [{"session": []}],
    "session": [{"session": []}],
    "admin-session": [{"session": []}],
    "service": [{"key": []}],
}
_SCHEMES = {
    "key": {"type": "http", "scheme": "bearer", "description": "A service key or a personal key."},
    "session": {
        "type": "apiKey",
        "in": "cookie",
        "name": "session",
        "description": "Writes also need the header X-CSRF-Token.",
    },
}


def document(app: Flask) -> Json:
    routes = [
        (rule, view, vars(view)["endpoint"])
        for rule in app.url_map.iter_rules()
        if "endpoint" in vars(view := app.view_functions[rule.endpoint])
    ]
    contents = [c for _, _, e in routes for c in (e.body, *e.replies.values())]
    shapes = [ProblemDetails, *ALTERNATIVES, *(c for c in contents if isinstance(c, type))]
    _, schemas = msgspec.json.schema_components(dict.fromkeys(shapes), ref_template=_REF)
    paths: dict[str, Json] = {}
    for rule, view, endpoint in routes:
        methods = sorted((rule.methods or set()) - {"HEAD", "OPTIONS"})
        for method in methods:
            operation = _operation(rule, inspect.getdoc(view) or "", endpoint, method)
            if method != methods[0]:
                operation["operationId"] += f".{method.lower()}"
            paths.setdefault(path_of(rule), {})[method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "Follows", "version": version("follows")},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": _SCHEMES},
    }


def path_of(rule: Rule) -> str:
    return _VARIABLE.sub(r"{\3}", rule.rule)


def _operation(rule: Rule, docstring: str, endpoint: Endpoint, method: str) -> Json:
    summary, _, description = docstring.partition("\n\n")
    responses = {
        str(status): {"description": HTTPStatus(status).phrase, **_content(content)}
        for status, content in endpoint.replies.items()
    }
    if method == "GET":
        responses["304"] = {"description": "Not changed since the ETag in If-None-Match"}
    problem = {"application/problem+json": {"schema": {"$ref": _REF.format(name="ProblemDetails")}}}
    responses["4XX"] = {"description": "Refused. `code` says why", "content": problem}
    responses["503"] = {"description": "The database is unavailable", "content": problem}
    operation = {
        "operationId": ".".join([rule.endpoint, *(rule.defaults or {}).values()]),
        "tags": [rule.endpoint.partition(".")[0]],
        "summary": summary.removesuffix("."),
        "description": description,
        "x-access": RULES[endpoint.access].words,
        "security": _SECURITY.get(endpoint.access, [{"key": []}, {"session": []}]),
        "parameters": [*_path_parameters(rule), *_query_parameters(endpoint.query)],
        "responses": responses,
    }
    if endpoint.body or endpoint.uploads:
        operation["requestBody"] = _content(endpoint.body or endpoint.uploads[0])
    return operation


def _content(content: Content) -> Json:
    if content is None:
        return {}
    if isinstance(content, str):
        return {"content": {content: {}}}
    return {
        "content": {"application/json": {"schema": {"$ref": _REF.format(name=content.__name__)}}}
    }


def _path_parameters(rule: Rule) -> list[Json]:
    schemas = {"user": msgspec.json.schema(UserRef), "id": {"type": "integer", "minimum": 0}}
    parameters = []
    for converter, choices, name in _VARIABLE.findall(rule.rule):
        schema = schemas.get(converter, {"type": "string"})
        if converter == "any":
            schema = {"enum": re.findall(r"[\w-]+", choices)}
        parameters.append({"name": name, "in": "path", "required": True, "schema": schema})
    return parameters


def _query_parameters(query: type[Struct] | None) -> list[Json]:
    if query is None:
        return []
    schema = msgspec.json.schema_components([query])[1][query.__name__]
    parameters = []
    for name, field in schema["properties"].items():
        # In a query there is no null: the parameter is left out instead.
        options = [option for option in field.pop("anyOf", [{}]) if option != {"type": "null"}]
        field = {k: v for k, v in field.items() if v is not None} | (
            options[0] if len(options) == 1 else {"anyOf": options}
        )
        parameter = {
            "name": name,
            "in": "query",
            "required": name in schema["required"],
            "schema": field,
        }
        parameters.append(parameter | ({"explode": False} if name == "ids" else {}))
    return parameters
