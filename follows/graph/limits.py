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


class Allowance:
    """Of follows and requests. Make it after the follower's lock, which makes it exact."""

    def __init__(self, tx: Transaction, follower_id: int) -> None:
        most = current_settings().daily_follow_limit
        message = translatable("You can follow {most} accounts in 24 hours.")
        daily = throttle.Limit("daily-follow-limit", most, clock.DAY, message)
        self._waiting = tx.soon(_WAITING, user=follower_id)
        self._spend_of_today = throttle.ready_to_spend(tx, daily, follower_id)

    def spend(self, follower: Profile) -> None:
        """Counts one more, or refuses it."""
        settings = current_settings()
        # Rounded first, or 1.1 times 10 would be a little over 11.
        earned = int(round(settings.following_ratio * follower.followers_count, 6))
        most = max(settings.following_limit, earned)
        # Accepting is never refused, so a request takes up its place while it waits.
        if follower.following_count + self._waiting()[0][0] >= most:
            message = _(
                "You can follow or ask to follow {most} accounts in all. Unfollow some first.",
                most=most,
            )
            raise Forbidden("following-limit", message)
        self._spend_of_today()
