"""What a person is told after a press. The sentence says what happened, not what was asked."""

from follows.db.records import Card
from follows.graph import ties
from follows.i18n import _, translatable
from follows.web.pages import relation_words
from follows.web.request import request

_SENTENCES = {
    "followed": translatable("You follow {name}."),
    "already-following": translatable("You already follow {name}."),
    "requested": translatable("You asked to follow {name}."),
    "already-requested": translatable("You have already asked to follow {name}."),
    "unfollowed": translatable("You do not follow {name} any more."),
    "withdrawn": translatable("You withdrew your request to {name}."),
    "was-accepted": translatable("Your request was accepted, so you follow {name}."),
    "not-requested": translatable("Your request to {name} was no longer waiting."),
    "not-following": translatable("You were not following {name}."),
    "now-private": translatable("{name} is private now, so nothing was changed. Please try again."),
    "removed": translatable("{name} no longer follows you."),
    "not-followed": translatable("{name} was not following you."),
    "bell-on": translatable("You will hear at once from {name}."),
    "bell-on-for-a-thing": translatable("You will hear at once about {name}."),
    "bell-on-but-muted": translatable("The bell for {name} is on, but is silent until you unmute."),
    "bell-off": translatable("The bell for {name} is off."),
    "accepted": translatable("{name} follows you."),
    "declined": translatable("You declined the request from {name}."),
    "already-accepted": translatable("{name} already follows you."),
    "no-request": translatable("The request from {name} was no longer waiting."),
    "dismissed": translatable("{name} will not be suggested again."),
    "undismissed": translatable("{name} can be suggested again."),
} | {
    f"{name}.{outcome}": getattr(words, outcome)
    for name, words in relation_words.BY_NAME.items()
    for outcome in ("added", "already_added", "removed", "already_removed")
}


def of(outcome: str, other: Card) -> str:
    """Gives the sentence for a verb's outcome, in the reader's language."""
    if outcome == "bell-on" and ties.between(request.caller.user_id or 0, other.id).muting:
        outcome = "bell-on-but-muted"
    elif outcome == "bell-on" and not other.is_person:
        outcome = "bell-on-for-a-thing"
    sentence = _(_SENTENCES[outcome], name=name_of(other))
    # It may begin with "this account", in place of a name.
    return sentence[0].upper() + sentence[1:]


def name_of(user: Card) -> str:
    if not user.active:
        return _("this account") if user.is_person else _("this page")
    # Isolated as <bdi> would, so that a right-to-left name cannot reorder the sentence.
    return f"\u2068{user.name}\u2069"
