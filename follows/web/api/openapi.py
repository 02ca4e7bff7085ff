"""Builds the OpenAPI document from the routes, and the types that their views name."""

import inspect
import re
from http import HTTPStatus
from importlib.metadata import version

from flask import Flask
from werkzeug.routing import Rule

from follows.web.api import components, examples, user_ids
from follows.web.api.components import Json, Shape
from follows.web.api.decorator import Content, Endpoint
from follows.web.api.schemas import ALTERNATIVES
from follows.web.auth import cookies
from follows.web.auth.access import RULES, scope_of
from follows.web.errors import ProblemDetails
from follows.webhooks.deliveries import EventsDelivery, ResetDelivery

_VARIABLE = re.compile(r"<(?:(\w+)(?:\((.*?)\))?:)?(\w+)>")
# Generators know no other type of bytes, such as an image's own.
_BYTES: Json = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_KEY: Json = {"key": []}
_SESSION: Json = {"session": []}
_SECURITY: dict[str, list[Json]] = {
    "anyone": [{}, _KEY, _SESSION],
    "browser": [_SESSION],
    "demo": [_SESSION],
    "session": [_SESSION],
    "admin-session": [_SESSION],
    "service": [_KEY],
}
# What a service key must have, for each need that it can meet.
_SCOPES = {name: name for name in ("read", "graph", "users", "events", "metrics")}
_SCOPES["reports"] = "users"


def document(app: Flask) -> Json:
    """Returns the part that is the same wherever the site is served. `as_served` adds the rest."""
    routes = [
        (rule, view, vars(view)["endpoint"])
        for rule in app.url_map.iter_rules()
        if "endpoint" in vars(view := app.view_functions[rule.endpoint])
    ]
    replies = [c for _, _, e in routes for c in e.replies.values() if isinstance(c, type)]
    refs, schemas = components.described(
        requests=[endpoint.body for _, _, endpoint in routes if endpoint.body],
        replies=[ProblemDetails, EventsDelivery, ResetDelivery, *ALTERNATIVES, *replies],
    )
    paths: dict[str, Json] = {}
    for rule, view, endpoint in routes:
        methods = sorted((rule.methods or set()) - {"HEAD", "OPTIONS"})
        for method in methods:
            operation = _operation(rule, inspect.getdoc(view) or "", endpoint, method, refs)
            if method != methods[0]:
                operation["operationId"] += f".{method.lower()}"
            paths.setdefault(path_of(rule), {})[method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "Follows", "version": version("follows")},
        "paths": paths,
        "webhooks": {"delivery": {"post": _delivery(refs)}},
        "components": {"schemas": schemas},
    }


def as_served(document: Json, url: str) -> Json:
    schemes = {
        "key": {
            "type": "http",
            "scheme": "bearer",
            "description": "A service key, a personal key or a token. "
            "With the header `Follows-Act-As: ID`, a service key makes the call as that user.",
        },
        "session": {
            "type": "apiKey",
            "in": "cookie",
            "name": cookies.full_name("session"),
            "description": "Writes also need the header X-CSRF-Token.",
        },
        "suspended": {"type": "apiKey", "in": "cookie", "name": cookies.full_name("suspended")},
    }
    return document | {
        "servers": [{"url": url}],
        "components": document["components"] | {"securitySchemes": schemes},
    }


def path_of(rule: Rule) -> str:
    return _VARIABLE.sub(r"{\3}", rule.rule)


def _operation(
    rule: Rule, docstring: str, endpoint: Endpoint, method: str, refs: dict[Shape, Json]
) -> Json:
    name = ".".join([rule.endpoint, *(rule.defaults or {}).values()])
    summary, _, description = docstring.partition("\n\n")
    responses = {
        str(status): {"description": HTTPStatus(status).phrase, **_content(content, refs)}
        for status, content in endpoint.replies.items()
    }
    if method == "GET":
        responses["304"] = {"description": "Not changed since the ETag in If-None-Match"}
    problem = {"application/problem+json": {"schema": refs[ProblemDetails]}}
    responses["4XX"] = {"description": "Refused. `code` says why", "content": problem}
    if method != "GET":
        unmet = "The condition in the header If-Match or If-None-Match does not hold"
        responses["412"] = {"description": unmet, "content": problem}
    responses["503"] = {"description": "The database is unavailable", "content": problem}
    query = components.query_parameters(endpoint.query) if endpoint.query else []
    operation: Json = {
        "operationId": name,
        "tags": [rule.endpoint.partition(".")[0]],
        "summary": summary.removesuffix("."),
        "description": description,
        "x-access": RULES[endpoint.access].words,
        "x-scope": _SCOPES.get(endpoint.scope or scope_of(endpoint.access, method)),
        "security": _SECURITY.get(endpoint.access, [_KEY, _SESSION]),
        "parameters": [*_path_parameters(rule), *query],
        "responses": responses,
    }
    if rule.endpoint.startswith("suspended."):
        # `@api` admits anyone to these views, which check a cookie of their own.
        operation["x-access"] = "A suspended user who has just tried to sign in"
        operation["security"] = [{"suspended": []}]
    if rule.endpoint == "delegation.make_token":
        # A token changes relationships, so the key that makes it must be allowed to.
        operation["x-scope"] += " graph"
    if endpoint.body:
        example = {"example": examples.BODIES[name]} if name in examples.BODIES else {}
        content = {"application/json": {"schema": refs[endpoint.body], **example}}
        operation["requestBody"] = {"required": True, "content": content}
    elif endpoint.uploads:
        operation["requestBody"] = {"required": True, "content": _BYTES}
    return operation


def _content(content: Content, refs: dict[Shape, Json]) -> Json:
    if content is None:
        return {}
    if isinstance(content, str):
        return {"content": {content: {}} | (_BYTES if content.startswith("image/") else {})}
    return {"content": {"application/json": {"schema": refs[content]}}}


def _path_parameters(rule: Rule) -> list[Json]:
    schemas = {
        "user": user_ids.IN_A_PATH,
        "id": {"type": "integer", "format": "int64", "minimum": 0},
    }
    parameters = []
    for converter, choices, name in _VARIABLE.findall(rule.rule):
        schema = schemas.get(converter, {"type": "string"})
        if converter == "any":
            schema = {"type": "string", "enum": re.findall(r"[\w-]+", choices)}
        parameters.append({"name": name, "in": "path", "required": True, "schema": schema})
    return parameters


def _delivery(refs: dict[Shape, Json]) -> Json:
    schema = {"oneOf": [refs[EventsDelivery], refs[ResetDelivery]]}
    return {
        "summary": "Events, sent to each URL that `follows webhook add` has named",
        "description": "Signed as Standard Webhooks says. It comes at least once, and in order.",
        "parameters": [
            {"name": name, "in": "header", "required": True, "schema": {"type": "string"}}
            for name in ("webhook-id", "webhook-timestamp", "webhook-signature")
        ],
        "requestBody": {"required": True, "content": {"application/json": {"schema": schema}}},
        "responses": {"2XX": {"description": "Accepted. Anything else is tried again"}},
    }
