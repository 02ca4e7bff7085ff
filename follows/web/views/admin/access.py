"""The caller, once their role has been checked."""

from follows.accounts import callers
from follows.accounts.callers import Caller
from follows.web.request import request


def moderator() -> Caller:
    callers.require_moderator(request.caller)
    return request.caller


def moderator_or_service() -> Caller:
    return request.caller if request.caller.service else moderator()


def admin() -> Caller:
    callers.require_admin(request.caller)
    return request.caller


def admin_in_person() -> Caller:
    """For making credentials, which no key may do."""
    callers.require_own_session(admin())
    return request.caller
