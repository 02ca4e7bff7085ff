"""The reason that a moderator must give for each action."""

from follows.accounts import typed_text
from follows.common import text
from follows.errors import Invalid

LONGEST = 1000


def required(typed: str, field: str = "reason") -> str:
    reason = typed_text.paragraphs(field, typed, LONGEST)
    if text.is_blank(reason):
        raise Invalid(field, "required", f"The {field} cannot be blank. It goes in the audit log.")
    return reason
