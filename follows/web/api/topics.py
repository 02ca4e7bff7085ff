"""The order of /docs: the seven core calls, and then a host's tasks."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from follows.graph.relations import ONE_SIDED

_ONE_SIDED_CALLS = " ".join(f"{relation.plural}.*" for relation in ONE_SIDED)


class Topic(NamedTuple):
    anchor: str
    title: str
    introduction: str
    # Patterns of operation ids, in the order shown. A call goes to the first topic that names it.
    calls: str


TOPICS = (
    Topic(
        "core",
        "The core calls",
        "These seven are a whole follow feature. Everything after them is optional.",
        "users.create follows.follow follows.unfollow users.stats "
        "lists.people.followers lists.people.following relationships.is_following",
    ),
    Topic(
        "users",
        "Keep users in step",
        "Name users by your own ids, and send each change as it happens.",
        "upserts.* users.edit users.delete portraits.* admin.actions.suspend "
        "admin.actions.lift_suspension",
    ),
    Topic(
        "delegation",
        "Hand a user over",
        "Give a user’s browser or phone a token, or send them to this site’s pages.",
        "delegation.*",
    ),
    Topic(
        "people",
        "Show people and buttons",
        "Profiles, search, and what a Follow button should read.",
        "users.show* people.* relationships.* lists.people.* lists.known_followers embed.* "
        "suggestions.*",
    ),
    Topic(
        "feeds",
        "Build feeds and notices",
        "Whose posts to show a user, and whom to tell about a post.",
        "feeds.* lists.* follows.set_bell home.activity home.mark_read home.follower_history",
    ),
    Topic(
        "events",
        "Follow the events",
        "Poll the log, or have it sent to you: `follows webhook add URL`.",
        "events.* admin.webhooks.* jobs.*",
    ),
    Topic(
        "safety",
        "Protect users",
        "Requests to private accounts, blocks, mutes and reports.",
        f"requests.* follows.* {_ONE_SIDED_CALLS} reports.*",
    ),
    Topic(
        "transfer",
        "Change many at once",
        "Batches, and the lists that a user takes along or brings.",
        "batches.* transfer.*",
    ),
    Topic(
        "sessions",
        "Sign up and sign in",
        "For a site that keeps its own accounts and passwords.",
        "sessions.* users.settings credentials.* suspended.*",
    ),
    Topic("admin", "Moderate", "The JSON twins of the moderators’ pages.", "admin.*"),
    Topic("operations", "Run the site", "For load balancers, monitoring and tools.", "*"),
)

_PATTERNS = [(topic, pattern) for topic in TOPICS for pattern in topic.calls.split()]


def place_of(operation_id: str) -> tuple[int, Topic]:
    """Returns the call's rank among all calls, and its topic."""
    return next(
        (rank, topic)
        for rank, (topic, pattern) in enumerate(_PATTERNS)
        if fnmatchcase(operation_id, pattern)
    )
