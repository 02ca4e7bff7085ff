"""Who may see which follows. Counts are always public."""

from follows.accounts.callers import Caller
from follows.db.records import Profile
from follows.errors import Forbidden
from follows.graph import ties
from follows.graph.ties import Ties
from follows.i18n import _


def may_see_lists(viewer: Caller, owner: Profile, standing: Ties | None = None) -> bool:
    """`standing` holds the viewer's ties with the owner. If it is missing, it is read if needed."""
    if viewer.user is None:
        return viewer.service or not (owner.private or owner.hide_lists)
    if viewer.user.id == owner.id or viewer.is_moderator:
        return True
    if owner.hide_lists:
        return False
    standing = standing or ties.between(viewer.user.id, owner.id)
    return not standing.blocked_by and (standing.following or not owner.private)


def require_lists(viewer: Caller, owner: Profile) -> None:
    if not may_see_lists(viewer, owner):
        raise _lists_hidden()


def require_pair(viewer: Caller, one: Profile, other: Profile) -> None:
    """Refuses a viewer who may not know whether either of the two follows the other."""
    if viewer.user_id in (one.id, other.id):
        return
    if not (may_see_lists(viewer, one) or may_see_lists(viewer, other)):
        raise _lists_hidden()


def _lists_hidden() -> Forbidden:
    # The words are the same whatever the cause, so that a block is not given away.
    return Forbidden(
        "lists-hidden", _("You cannot see who follows this account, or whom it follows.")
    )
