"""The moderators' pages, and their JSON twins."""

from flask import Blueprint

from follows.web.views.admin import (
    accounts,
    actions,
    administration,
    audit,
    bulk,
    keys,
    overview,
    reports,
    things,
    webhooks,
)

bp = Blueprint("admin", __name__, url_prefix="/admin")
for views in (
    overview, accounts, actions, things, bulk, reports, audit, administration, keys, webhooks,
):  # fmt: skip
    bp.register_blueprint(views.bp)
