"""How many accounts a user may follow, in all and in a day."""

from sqlalchemy import func, select

from follows.accounts import throttle
from follows.common import clock
from follows.db.models import FollowRequest
from follows.db.parameters import number
from follows.db.records import Profile
from follows.errors import Forbidden
from follows.i18n import _, translatable
from follows.settings import current_settings
from follows.store.transaction import Transaction

_WAITING = select(func.count()).where(FollowRequest.follower_id == number("user"))


def spend_follow(tx: Transaction, follower: Profile) -> None:
    """Counts one more follow or request, or refuses it. The follower's lock makes it exact."""
    settings = current_settings()
    # Rounded first, or 1.1 times 10 would be a little over 11.
    earned = int(round(settings.following_ratio * follower.followers_count, 6))
    most = max(settings.following_limit, earned)
    # Accepting is never refused, so a request takes up its place while it waits.
    if follower.following_count + tx.scalar(_WAITING, user=follower.id) >= most:
        message = _(
            "You can follow or ask to follow {most} accounts in all. Unfollow some first.",
            most=most,
        )
        raise Forbidden("following-limit", message)
    message = translatable("You can follow {most} accounts in 24 hours.")
    daily = throttle.Limit("daily-follow-limit", settings.daily_follow_limit, clock.DAY, message)
    throttle.spend(tx, daily, follower.id)
