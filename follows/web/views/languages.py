"""A visitor's choice of language. A user's is a field of their profile."""

from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct

from follows.web import language
from follows.web.api.decorator import api
from follows.web.responses import respond

bp = Blueprint("languages", __name__)


class LanguageChoice(Struct):
    language: Annotated[str, Meta(description="A code, or `auto`.", examples=["es"])]


@bp.post("/language")
@api("browser", replies={204: None})
def choose(body: LanguageChoice) -> Response:
    """Choose the language of the pages in this browser, which keeps it in a cookie."""
    language.remember(language.checked(body.language))
    return respond(None, status=204)
