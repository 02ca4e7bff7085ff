"""The present app and its `g`. Each use of Flask's proxies costs a microsecond, and these less."""

from collections.abc import Callable
from typing import Any, cast

from flask.ctx import AppContext, _AppCtxGlobals
from flask.globals import app_ctx

_present: Callable[[], AppContext] = cast(Any, app_ctx)._get_current_object


def extensions() -> dict[str, Any]:
    return _present().app.extensions


def scratch() -> _AppCtxGlobals | None:
    """Flask's `g`, or None outside an app."""
    try:
        return _present().g
    except RuntimeError:
        return None
