"""Which notices a user is shown. The activity page and the unread count must agree on it."""

from sqlalchemy import or_, select

from follows.db.models import Follow, Mute, Notice
from follows.db.planner import found, missing

_MUTED = select(Mute.id).where(Mute.muter_id == Notice.user_id, Mute.muted_id == Notice.actor_id)
_STILL_FOLLOWS = select(Follow.id).where(
    Follow.follower_id == Notice.user_id, Follow.followee_id == Notice.actor_id
)

# "Your request was accepted" is true only while the follow that came of it lasts.
_IS_STILL_TRUE = or_(Notice.kind != "accepted", found(_STILL_FOLLOWS))

IS_SHOWN = ~Notice.hidden & missing(_MUTED) & _IS_STILL_TRUE
