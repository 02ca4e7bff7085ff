from follows import clock
from follows.accounts import throttle
from follows.db.records import Profile
from follows.errors import Forbidden
from follows.settings import current_settings
from follows.store.transaction import Transaction


def spend_follow(tx: Transaction, follower: Profile) -> None:
    """Counts one new follow or request, or refuses it. The follower's lock makes this exact."""
    settings = current_settings()
    # Rounded first, or 1.1 times 10 would be a little over 11.
    earned = int(round(settings.following_ratio * follower.followers_count, 6))
    most = max(settings.following_limit, earned)
    if follower.following_count >= most:
        message = f"You can follow at most {most:,} accounts. Unfollow some first."
        raise Forbidden("following-limit", message)
    daily = settings.daily_follow_limit
    message = f"You can follow {daily:,} accounts in 24 hours."
    throttle.spend(tx, throttle.Limit("daily-follow-limit", daily, clock.DAY, message), follower.id)
