"""A form writes only what was changed in it. Refused, it is shown again with that and the reason.

A field that edits a stored value has a hidden twin, `was.NAME`, with the value that was shown.
"""

from collections.abc import Callable, Mapping
from typing import Any

from flask import g

from follows.errors import Invalid, Problem, Unauthenticated
from follows.i18n import _
from follows.web.request import request

# By a field's name, a function that takes its text and raises `Invalid` if that will not do.
# That of a file gets no text, and reads the upload itself.
Checks = Mapping[str, Callable[[str], object]]


def can_be_put_right(problem: Problem) -> bool:
    if isinstance(problem, Unauthenticated) and problem.code != "wrong-credentials":
        return False
    # The error handler has its own conditions for a wrong token.
    return request.answer == "page" and problem.code != "csrf"


def add_other_faults(problem: Invalid, checks: Checks) -> None:
    """A verb stops at its first fault, but a person should learn of them all at once."""
    known = {fault.field for fault in (problem, *problem.others)}
    for name, check in checks.items():
        was_sent = name in request.form or name in request.files
        if name not in known and was_sent and was_changed(name):
            try:
                check(request.form.get(name, ""))
            except Invalid as fault:
                problem.others.append(fault)


def require_filled(*names: str) -> None:
    """For fields that no verb judges alone. An empty one would count as a wrong guess."""
    if request.answer != "page":
        return
    empty = [name for name in names if not request.form.get(name)]
    if empty:
        first, *first.others = [Invalid(name, "required", _("Fill this in.")) for name in empty]
        raise first


def was_changed(name: str) -> bool:
    """A program sends no `was.NAME`, so each of its fields counts as changed."""
    given = request.form.getlist(name)
    return not given or given[-1] != request.form.get(f"was.{name}")


def changed(fields: dict[str, Any]) -> dict[str, Any]:
    """Leaves out the untouched fields, so that an old tab does not put old values back."""
    return {name: value for name, value in fields.items() if was_changed(name)}


def typed(name: str, stored: object) -> object:
    """Gives what was typed in a field if its form was refused, and else the stored value."""
    given = request.form.getlist(name) if request.problem else []
    return given[-1] if given and was_changed(name) else stored


def field_error(name: str) -> str:
    if not request.problem:
        return ""
    g.setdefault("fields_shown", set()).add(name)
    return next((fault.message for fault in _faults() if fault.field == name), "")


def unshown_error() -> str:
    """Gives an error whose field the page lacks. The layout asks after all fields are drawn."""
    return next((f.message for f in _faults() if f.field not in g.get("fields_shown", ())), "")


def _faults() -> tuple[Invalid, ...]:
    problem = request.problem
    return (problem, *problem.others) if isinstance(problem, Invalid) else ()
