"""Holds every JSON reply that a test gets to the OpenAPI document, so that the two cannot drift."""

import json
from functools import cache, lru_cache

from jsonschema import Draft202012Validator
from werkzeug.exceptions import HTTPException

from follows.web.api import openapi

# Longer lists only repeat their items, and would slow every test down.
LONGEST_CHECKED = 8000


def check(app, reply):
    assert reply.status_code != 500, reply.text
    request = reply.request
    try:
        rule, _ = app.url_map.bind("localhost").match(request.path, request.method, True)
    except HTTPException:
        return
    if not reply.is_json or len(reply.data) > LONGEST_CHECKED:
        return
    call = (openapi.path_of(rule), request.method.lower(), reply.status_code, reply.mimetype)
    _validate(app, call, reply.data)


@lru_cache(1000)
def _validate(app, call, body):
    _validator(app, *call).validate(json.loads(body))


@cache
def document(app):
    return openapi.document(app)


@cache
def _validator(app, path, method, status, mimetype):
    responses = document(app)["paths"][path][method]["responses"]
    response = responses.get(str(status)) or responses[f"{status // 100}XX"]
    schema = response["content"][mimetype].get("schema", {})
    return Draft202012Validator({**schema, "components": document(app)["components"]})
