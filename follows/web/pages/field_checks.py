"""What the verbs ask of each field, for `checks` on `@api`."""

from functools import partial

from follows.accounts import handles, passwords, typed_text, users
from follows.web.pages.forms import Checks
from follows.web.request import request

NAME_AND_BIO: Checks = {
    "name": partial(typed_text.required_line, "name", longest=users.LONGEST_NAME),
    "bio": partial(typed_text.paragraphs, "bio", longest=users.LONGEST_BIO),
}
PROFILE: Checks = {
    **NAME_AND_BIO,
    "handle": lambda typed: handles.require_usable(typed, request.caller.user_id),
}
NEW_PASSWORD: Checks = {
    name: partial(passwords.require_strong, field=name) for name in ("password", "new_password")
}
NEW_ACCOUNT: Checks = {
    **NAME_AND_BIO,
    **NEW_PASSWORD,
    # An empty one is made from the name.
    "handle": lambda typed: handles.require_usable(typed) if typed else None,
}
