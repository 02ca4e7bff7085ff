"""The steps that an import and a comparison share. None of them writes to the site."""

from typing import NamedTuple

from follows.transfer import matching, ordering, people, review, staging
from follows.transfer.options import KeyKind, Options
from follows.transfer.progress import Progress
from follows.transfer.sources.opening import Source
from follows.transfer.workspace import Workspace


class Plan(NamedTuple):
    staged: staging.Staged
    kind: KeyKind
    # It is the same for any run that has the same rows and users to write.
    fingerprint: str
    notes: list[str]


def prepare(work: Workspace, source: Source, options: Options, progress: Progress) -> Plan:
    """Leaves `people`, `edges`, `counts`, `matches` and `remarks` in the workspace."""
    staged = staging.stage(work, source, options)
    progress("Sorting", 0, 3)
    kind = people.identify(work, source, staged, options)
    fingerprint = work.digest(kind, options.renumber, options.kind)
    progress("Sorting", 1, 3)
    ordering.order(work, staged)
    if kind != "id":
        source.notes.extend(review.titles(work, source))
    if options.kind == "follows":
        source.notes.extend(review.implausible(work, source))
    progress("Sorting", 2, 3)
    matching.match(work, kind, staged, options)
    progress("Sorting", 3, 3)
    renumbered = "Users get new ids, and what the source calls them is their external id."
    known_by = "external id" if kind == "external" or staged.has_external_ids else kind
    source.notes.append(renumbered if options.renumber else f"Users are known by {known_by}.")
    return Plan(staged, kind, fingerprint, list(dict.fromkeys(source.notes)))
