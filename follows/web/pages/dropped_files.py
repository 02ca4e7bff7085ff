"""No page can choose a file for its reader, so a refused form loses the one that was chosen.

Its name then travels with the form as `dropped.FIELD`. The form asks for the file at each refusal,
and if it is saved without one, the message says so.
"""

from follows.common import text
from follows.i18n import _
from follows.web.request import request

PREFIX = "dropped."
_LONGEST_NAME = 60


def name_in(field: str) -> str:
    """The name of the file that was chosen for this field, just now or before a refusal."""
    sent = request.files.get(field)
    name = sent.filename if sent and sent.filename else request.form.get(PREFIX + field, "")
    return text.cut(text.one_line(name), _LONGEST_NAME)


def with_a_word_of_them(message: str) -> str:
    """Adds a sentence if a file was dropped earlier, and not chosen again."""
    fields = [key.removeprefix(PREFIX) for key in request.form if key.startswith(PREFIX)]
    missing = [name_in(field) for field in fields if not request.files.get(field)]
    told = [_("The file {name} was not saved. Choose it again.", name=name) for name in missing]
    return " ".join([message, *told[:1]])
