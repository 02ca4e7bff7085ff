"""On whose behalf the caller of this request may act."""

from follows.accounts import callers
from follows.accounts.callers import VISITOR, Actor
from follows.errors import Forbidden
from follows.settings import current_settings
from follows.web.request import request


def acting_as(user_id: int, *, documented_write: bool = False) -> Actor:
    """Open API mode lifts the need for a key from the documented writes alone."""
    return callers.acting_as(request.caller, user_id, open_api=documented_write and is_open_call())


def is_open_call() -> bool:
    if request.caller is not VISITOR or request.answer != "json" or not current_settings().open_api:
        return False
    if request.headers.get("Origin", request.site_origin) != request.site_origin:
        raise Forbidden("foreign-origin", "Open API mode takes no calls from other sites' pages.")
    return True
