"""For load balancers and monitoring. These answer the same whatever the caller accepts."""

from typing import Literal

from flask import Blueprint, Response
from msgspec import Struct

from follows.operations import health, metrics_page
from follows.web.api.decorator import api
from follows.web.responses import json_response
from follows.webhooks import standing

bp = Blueprint("operations", __name__)


class Alive(Struct):
    status: Literal["alive"]


@bp.get("/healthz")
@api("anyone", replies={200: Alive}, scope="nothing")
def alive() -> Response:
    """The process is alive, even if the database is not."""
    return json_response(Alive("alive"))


@bp.get("/readyz")
@api("anyone", replies={200: health.Health}, scope="nothing")
def ready() -> Response:
    """The site can serve. 503 without a database that takes writes. Redis is never needed."""
    return json_response(health.readiness())


@bp.get("/metrics")
@api("service", replies={200: "text/plain"}, scope="metrics")
def prometheus() -> Response:
    """Prometheus metrics, summed over the workers of this server."""
    text = metrics_page.text(standing.Gauges())
    return Response(text, content_type="text/plain; version=0.0.4; charset=utf-8")
