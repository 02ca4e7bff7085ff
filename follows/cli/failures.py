"""One sentence for whatever stopped a command."""

from follows.common.logs import first_line, root_cause
from follows.errors import Problem, Unavailable


def explained(error: Exception) -> str:
    cause = root_cause(error)
    if isinstance(error, Unavailable) and cause is not error:
        return f"{error.message} The cause: {first_line(cause)}."
    if isinstance(error, Problem):
        return error.message
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    # Imported here, so that `--help` and `--version` do not wait for SQLAlchemy.
    from follows.db.faults import is_damage

    if is_damage(cause):
        return f"The database is damaged: {cause}. Put a backup back with: follows restore FILE"
    return (
        f"{type(cause).__name__}: {first_line(cause)}. "
        "To see where this came from, set FOLLOWS_TRACEBACK=1."
    )
