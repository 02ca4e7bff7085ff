"""In a file with no header, a title of two words cannot always be told from a follow."""

from follows.transfer.sources.tables import quoted
from follows.transfer.workspace import Workspace

_FIRST_FOLLOW = "SELECT line, follower, followee FROM edges ORDER BY line LIMIT 1"
_WHO = "SELECT key, member IS NOT NULL FROM people WHERE person = $person"
_ELSEWHERE = "SELECT 1 FROM edges WHERE $person IN (follower, followee) AND line > $line LIMIT 1"


def warnings(work: Workspace, source: str) -> list[str]:
    """A title gives itself away by naming someone whom nothing else names."""
    for line, *ends in work.rows(_FIRST_FOLLOW):
        for person in ends:
            key, is_listed = work.rows(_WHO, person=person)[0]
            if not is_listed and not work.scalar(_ELSEWHERE, person=person, line=line):
                return [
                    f"Warning: line {line:,} of {source} was read as a follow, but may be a "
                    f"title, as no other follow names {quoted(key)}."
                ]
    return []
