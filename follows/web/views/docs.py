from flask import Blueprint, Response, current_app

from follows.web import urls
from follows.web.api import openapi, reference
from follows.web.api.components import Json
from follows.web.api.decorator import api
from follows.web.request import request
from follows.web.responses import html_response, json_response

bp = Blueprint("docs", __name__)


@bp.get("/openapi.json")
@api("anyone", replies={200: "application/json"}, scope="nothing")
def description() -> Response:
    """This API, as OpenAPI 3.1."""
    return json_response(_document())


@bp.get("/docs")
@api("anyone", replies={200: "text/html"}, scope="nothing")
def page() -> Response:
    """This API, as a page."""
    return html_response(
        "docs/reference.html", topics=reference.calls_by_topic(_document(), _site_url())
    )


def _document() -> Json:
    if "follows.openapi" not in current_app.extensions:
        current_app.extensions["follows.openapi"] = openapi.document(current_app)
    document = current_app.extensions["follows.openapi"]
    return openapi.as_served(document, _site_url())


def _site_url() -> str:
    return urls.absolute(request.script_root)
