"""The features that a host has turned off with FOLLOWS_DISABLED_FEATURES.

A verb asks only before it makes something new. What is stored keeps its effect, and can be undone.
"""

from follows.accounts.callers import Actor, Caller
from follows.errors import Forbidden
from follows.i18n import _
from follows.settings import Feature, current_settings


def is_on(feature: Feature | None) -> bool:
    """None stands for what cannot be turned off."""
    return feature not in current_settings().disabled_features


def allows(feature: Feature | None, who: Actor | Caller) -> bool:
    """A service that acts for nobody is the host itself, which its own setting does not bind."""
    is_a_user = who.limited if isinstance(who, Actor) else not who.service
    return is_on(feature) or not is_a_user


def require(feature: Feature | None, who: Actor | Caller) -> None:
    if not allows(feature, who):
        raise Forbidden("disabled", _("This site does not offer that."))
