"""What a person is told after a press. Each sentence belongs to an outcome, not to a request."""

from follows.db.records import Card
from follows.i18n import _, later

_SENTENCES = {
    "followed": later("You follow {name}."),
    "already-following": later("You already follow {name}."),
    "requested": later("You asked to follow {name}."),
    "already-requested": later("You have already asked to follow {name}."),
    "unfollowed": later("You do not follow {name} any more."),
    "withdrawn": later("You withdrew your request to {name}."),
    "was-accepted": later("Your request was accepted, so you follow {name}."),
    "not-requested": later("Your request to {name} was no longer waiting."),
    "not-following": later("You were not following {name}."),
    "removed": later("{name} no longer follows you."),
    "not-followed": later("{name} was not following you."),
    "bell-on": later("You will hear at once from {name}."),
    "bell-off": later("The bell for {name} is off."),
    "accepted": later("{name} follows you."),
    "declined": later("You declined the request from {name}."),
    "already-accepted": later("{name} already follows you."),
    "no-request": later("The request from {name} was no longer waiting."),
    "blocked": later("You blocked {name}."),
    "already-blocking": later("You already block {name}."),
    "unblocked": later("You unblocked {name}."),
    "not-blocking": later("You were not blocking {name}."),
    "muted": later("You muted {name}, who is not told."),
    "already-muting": later("You already mute {name}."),
    "unmuted": later("You unmuted {name}."),
    "not-muting": later("You were not muting {name}."),
    "dismissed": later("{name} will not be suggested again."),
    "undismissed": later("{name} can be suggested again."),
}


def of(outcome: str, other: Card) -> str:
    sentence = _(_SENTENCES[outcome], name=name_of(other))
    return sentence[0].upper() + sentence[1:]


def name_of(user: Card) -> str:
    # Isolated as <bdi> would, so that a right-to-left name cannot reorder the sentence.
    return f"\u2068{user.name}\u2069" if user.active else _("this account")
