"""What a person is told after a press. Each sentence belongs to an outcome, not to a request."""

from follows.db.records import Card

_SENTENCES = {
    "followed": "You follow {name}.",
    "already-following": "You already follow {name}.",
    "requested": "You asked to follow {name}.",
    "already-requested": "You have already asked to follow {name}.",
    "unfollowed": "You do not follow {name} any more.",
    "withdrawn": "You withdrew your request to {name}.",
    "was-accepted": "Your request was accepted, so you follow {name}.",
    "not-requested": "Your request to {name} was no longer waiting.",
    "not-following": "You were not following {name}.",
    "removed": "{name} no longer follows you.",
    "not-followed": "{name} was not following you.",
    "bell-on": "You will hear at once from {name}.",
    "bell-off": "The bell for {name} is off.",
    "accepted": "{name} follows you.",
    "declined": "You declined the request from {name}.",
    "already-accepted": "{name} already follows you.",
    "no-request": "The request from {name} was no longer waiting.",
    "blocked": "You blocked {name}.",
    "already-blocking": "You already block {name}.",
    "unblocked": "You unblocked {name}.",
    "not-blocking": "You were not blocking {name}.",
    "muted": "You muted {name}, who is not told.",
    "already-muting": "You already mute {name}.",
    "unmuted": "You unmuted {name}.",
    "not-muting": "You were not muting {name}.",
    "dismissed": "{name} will not be suggested again.",
    "undismissed": "{name} can be suggested again.",
}


def of(outcome: str, other: Card) -> str:
    sentence = _SENTENCES[outcome].format(name=name_of(other))
    return sentence[0].upper() + sentence[1:]


def name_of(user: Card) -> str:
    # Isolated as <bdi> would, so that a right-to-left name cannot reorder the sentence.
    return f"\u2068{user.name}\u2069" if user.active else "this account"
