"""The steps that an import and a comparison share. None of them writes to the site."""

from follows.transfer import matching, ordering, people, review, staging
from follows.transfer.options import Options
from follows.transfer.progress import Progress
from follows.transfer.sources.opening import Source
from follows.transfer.workspace import Workspace


def prepare(work: Workspace, source: Source, options: Options, progress: Progress) -> staging.Plan:
    """Leaves `people`, `edges`, `counts`, `matches` and `remarks` in the workspace."""
    plan = staging.stage(work, source, options)
    progress("Sorting", 0, 3)
    plan = plan._replace(keys=people.identify(work, source, plan, options))
    progress("Sorting", 1, 3)
    ordering.order(work, plan.follows)
    if plan.keys != "id":
        source.notes.extend(review.titles(work, source))
    if options.kind == "follows":
        source.notes.extend(review.implausible(work, source))
    progress("Sorting", 2, 3)
    matching.match(work, plan, options)
    progress("Sorting", 3, 3)
    renumbered = "Users get new ids, and what the source calls them is their external id."
    known_by = "external id" if plan.keys == "external" or plan.has_external_ids else plan.keys
    source.notes.append(renumbered if options.renumber else f"Users are known by {known_by}.")
    return plan._replace(notes=list(dict.fromkeys(source.notes)))
