from datetime import datetime

from flask import Blueprint, Response, url_for
from msgspec import Struct

from follows.accounts.callers import Caller
from follows.common.clock import as_datetime
from follows.common.english import plural
from follows.db import site
from follows.moderation import actions, bulk, reports, trends
from follows.moderation.signals import board
from follows.moderation.signals.findings import Kind
from follows.operations import health
from follows.store import reads
from follows.web.api.decorator import api
from follows.web.responses import respond
from follows.web.views.admin import schemas
from follows.web.views.admin.bulk import BulkAction, shaped
from follows.webhooks import standing

bp = Blueprint("overview", __name__)

TARGETS_SHOWN = 6
BULK_ACTIONS_SHOWN = 5


class OverviewQuery(Struct):
    span: trends.Span = "hours"


class Totals(Struct):
    start: datetime
    sign_ups: int
    follows: int
    unfollows: int


class Signal(Struct):
    """`url` lists its accounts. `target_ids` are whom a wave follows."""

    id: int
    kind: Kind
    summary: str
    accounts: int
    target_ids: list[int]
    found_at: datetime
    url: str


class Signals(Struct):
    items: list[Signal]


class Gain(Struct):
    user: schemas.ManagedUser
    gained: int


class Overview(Struct):
    totals: list[Totals]
    signals: list[Signal]
    open_reports: int
    fastest_growing: list[Gain]
    bulk_actions: list[BulkAction]
    sign_ups_open: bool
    health: health.Health
    failing_webhooks: int
    paused_webhooks: int


class SignUps(Struct):
    open: bool
    changed: bool


class SignUpsChange(schemas.Reasoned):
    open: bool


@bp.get("")
@api("moderator", replies={200: Overview})
def show(caller: Caller, query: OverviewQuery) -> Response:
    """The state of the site: 48 hours or 30 days of totals, signals, and what needs attention."""
    periods, signals, growing = trends.totals(query.span), board.current(), trends.fastest_growing()
    latest, webhooks = bulk.latest(BULK_ACTIONS_SHOWN), standing.of_all()
    result = Overview(
        [Totals(as_datetime(period.start), *period[1:]) for period in periods],
        [_shaped(signal) for signal in signals],
        reports.totals(caller)[0],
        [Gain(schemas.managed(user), gained) for user, gained in growing],
        shaped(*latest),
        site.sign_ups_open(),
        health.health(),
        sum(bool(one.failures) and not one.paused_because for one in webhooks),
        sum(bool(one.paused_because) for one in webhooks),
    )
    targets = [i for signal in signals for i in signal.evidence.target_ids[:TARGETS_SHOWN]]
    return respond(
        result,
        page="admin/overview.html",
        context=lambda: {
            "span": query.span,
            "periods": periods,
            "signals": signals,
            "growing": growing,
            "people": reads.stored_profiles([*targets, *(action.actor_id for action in latest)]),
            "targets_shown": TARGETS_SHOWN,
        },
    )


@bp.get("/signals")
@api("moderator", replies={200: Signals})
def signals() -> Response:
    """What the last scan found."""
    return respond(
        Signals([_shaped(signal) for signal in board.current()]),
        redirect=url_for("admin.overview.show"),
    )


@bp.post("/signals/scan")
@api("moderator", replies={200: Signals})
def scan() -> Response:
    """Scan now, without waiting for the worker."""
    board.scan()
    result = Signals([_shaped(signal) for signal in board.current()])
    found = plural(len(result.items), "signal") if result.items else "nothing unusual"
    message = f"The scan found {found}."
    return respond(result, redirect=url_for("admin.overview.show"), message=message)


@bp.patch("/sign-ups")
@api("moderator", replies={200: SignUps}, form="admin.overview.show")
def set_sign_ups(caller: Caller, body: SignUpsChange) -> Response:
    """Close or reopen sign-ups. Services can still create users."""
    changed = actions.set_sign_ups(caller, body.open, body.reason)
    state = "open" if body.open else "closed"
    message = (
        f"Sign-ups are {state}." if changed else f"Nothing changed: sign-ups are {state} already."
    )
    return respond(
        SignUps(body.open, changed), redirect=url_for("admin.overview.show"), message=message
    )


def _shaped(signal: board.Shown) -> Signal:
    return Signal(
        signal.id,
        signal.kind,
        signal.evidence.summary,
        signal.active_members,
        signal.evidence.target_ids,
        as_datetime(signal.found_at),
        url_for("admin.accounts.index", signal=signal.id),
    )
