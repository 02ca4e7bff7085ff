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
    schemas,
    things,
    webhooks,
)

bp = Blueprint("admin", __name__, url_prefix="/admin")
bp.add_app_template_global(schemas.noun_of)
bp.add_app_template_global(schemas.name_of_part)
for views in (
    overview, accounts, actions, things, bulk, reports, audit, administration, keys, webhooks,
):  # fmt: skip
    bp.register_blueprint(views.bp)
