"""Keeps the data folder out of the repository that it may lie in."""

from contextlib import suppress
from pathlib import Path

# Our files are named one by one, since the folder may hold a project's own files too.
_IGNORED = """\
# Written by Follows. Its database holds the site's secret key, and its users.
/.gitignore
/follows.db*
/redis.lock
/redis.sock
/last-address
"""


def hide_from_git(folder: Path) -> None:
    """A folder that is missing or read-only, or that has rules of its own, is left as it is."""
    with suppress(OSError), (folder / ".gitignore").open("x") as rules:
        rules.write(_IGNORED)
