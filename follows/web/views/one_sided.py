"""The three routes of each one-sided relation. For blocks, they are these:

GET    /users/1/blocks      blocks.index     gives Blocks, a list of BlockedUser
POST   /users/1/blocks      blocks.block     takes NewBlock, and gives Blocked
DELETE /users/1/blocks/2    blocks.unblock
"""

from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple, get_args

from flask import Blueprint, Response
from msgspec import UNSET, Meta, defstruct

from follows.accounts import features
from follows.accounts.callers import Actor, Caller
from follows.common.clock import as_datetime
from follows.graph import one_sided, private_lists
from follows.graph.relations import OneSided
from follows.transfer.personal import moving
from follows.web.api import paging, schemas, user_ids
from follows.web.api.decorator import api
from follows.web.api.paging import ListQuery
from follows.web.pages import buttons, context, relation_words
from follows.web.responses import respond


class Shapes(NamedTuple):
    """The structs of one relation's JSON."""

    new: Any
    added: Any
    item: Any
    page: Any


def _shapes(relation: OneSided) -> Shapes:
    source, target = relation.roles
    new = defstruct(f"New{relation.name.title()}", [("user_id", user_ids.UserRef)])
    added_fields: list[Any] = [
        (relation.ties[0], Literal[True]),
        (f"{source}_id", int),
        ("user_id", Annotated[int, Meta(examples=[2])]),
        (f"{source}_external_id", user_ids.ExternalIdBeside, UNSET),
        ("user_external_id", user_ids.ExternalIdBeside, UNSET),
    ]
    item = defstruct(
        f"{target.title()}User",
        [(relation.time_field, datetime)],
        bases=(schemas.Person,),
        kw_only=True,
    )
    page_fields: list[Any] = [
        ("items", list[Annotated[Any, schemas.one_of(item, schemas.UnavailableUser)]]),
        ("count", schemas.Length),
        ("next_cursor", str | None),
    ]
    added = defstruct(target.title(), added_fields)
    return Shapes(new, added, item, defstruct(relation.plural.title(), page_fields))


def _blueprint(words: relation_words.Words) -> Blueprint:
    relation, shapes = words.relation, _shapes(words.relation)
    name = relation.name

    @api("user", replies={200: shapes.page})
    def index(caller: Caller, actor: Actor, query: ListQuery) -> Response:
        page = private_lists.of(relation, actor, query.window_counted_for_json())
        items = [
            schemas.person(
                shapes.item,
                entry.card,
                caller.sees_external_ids,
                **{relation.time_field: as_datetime(entry.at)},
            )
            if entry.card.active
            else schemas.unavailable(entry.card)
            for entry in page.entries
        ]
        can_import = relation.plural in get_args(moving.Kind) and features.is_on(relation.feature)
        return respond(
            shapes.page(items, page.count, paging.as_cursor(page.next_cursor)),
            page="settings/relation.html",
            partial="settings/_relation_rows.html" if query.cursor else "",
            context=lambda: context.listing(page) | {"words": words, "can_import": can_import},
        )

    @api("user", replies={201: shapes.added, 200: shapes.added})
    def add(actor: Actor, body: shapes.new) -> Response:  # type: ignore[name-defined]
        other_id = user_ids.resolve(body.user_id)
        is_new = one_sided.add(relation, actor, other_id)
        status, outcome = (201, f"{name}.added") if is_new else (200, f"{name}.already_added")
        result = shapes.added(True, actor.id, other_id)
        return buttons.respond_with(result, status, other_id, outcome)

    @api("user", replies={204: None})
    def remove(actor: Actor, other_id: int) -> Response:
        outcome = buttons.outcome_of(
            lambda: one_sided.remove(relation, actor, other_id),
            f"{name}.removed",
            missing=f"{name}.already_removed",
        )
        return buttons.respond_with(None, 204, other_id, outcome)

    # The API reference shows a view's docstring.
    index.__doc__, add.__doc__, remove.__doc__ = words.api_list, words.api_add, words.api_remove
    bp, path = Blueprint(relation.plural, __name__), f"/users/<user:user_id>/{relation.plural}"
    bp.add_url_rule(path, "index", index)
    bp.add_url_rule(path, name, add, methods=["POST"])
    bp.add_url_rule(f"{path}/<user:other_id>", f"un{name}", remove, methods=["DELETE"])
    return bp


blueprints = [_blueprint(words) for words in relation_words.BY_NAME.values()]
