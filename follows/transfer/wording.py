"""An import's summary, in words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from follows.common.english import plural
from follows.transfer.summary import AboutUser, LeftOut, Remark, Summary

EXAMPLES = 3

_LABELS: dict[LeftOut | AboutUser, tuple[str, str]] = {
    "self-follow": ("self-follow", "self-follows"),
    "duplicate": ("duplicate", "duplicates"),
    "unreadable": ("unreadable row", "unreadable rows"),
    "not-a-follow": ("row that is no follow", "rows that are no follows"),
    "already-following": ("follow that the site has", "follows that the site has"),
    "blocked": ("follow across a block", "follows across a block"),
    "unavailable-user": (
        "follow of or by a deleted or suspended user",
        "follows of or by deleted or suspended users",
    ),
    "request": ("follow that is a request instead", "follows that are requests instead"),
    "unknown-member": ("unknown member", "unknown members"),
    "duplicate-member": ("repeated member", "repeated members"),
    "unreadable-member": ("unreadable member", "unreadable members"),
    "changed-handle": ("changed handle", "changed handles"),
}


def lines(summary: Summary, remarks: Iterable[Remark]) -> Iterator[str]:
    examples: dict[str, list[Remark]] = defaultdict(list)
    for remark in remarks:
        if len(examples[remark.kind]) < EXAMPLES:
            examples[remark.kind].append(remark)

    yield from sorted(summary.notes, key=lambda note: note.startswith("Warning"))
    if summary.examples:
        yield "Check that these are the right way round:"
        yield from (f"  {example}" for example in summary.examples)
        yield "The most followed:"
        yield from (f"  {u.name}, {plural(u.followers, 'follower')}" for u in summary.most_followed)
    yield (
        f"Read {plural(summary.rows, 'row')}, with {plural(summary.mutual_pairs, 'mutual pair')}."
    )
    yield (
        f"{'Would import' if summary.dry_run else 'Imported'} "
        f"{plural(summary.follows, 'follow')} and {plural(summary.users, 'user')}."
    )
    if summary.merged_users:
        yield f"The site already had {plural(summary.merged_users, 'user')} of the source."
    if summary.done_earlier:
        yield f"The interrupted run had dealt with {plural(summary.done_earlier, 'row')}."
    sections = {"Left out:": summary.left_out.items(), "Users:": summary.about_users.items()}
    for heading, counts in sections.items():
        if any(count for _, count in counts):
            yield heading
        for kind, count in counts:
            if count:
                yield f"  {plural(count, *_LABELS[kind])}"
            for remark in examples[kind]:
                yield f"    {remark.source}, line {remark.line}: {remark.reason}"
    if any(count > EXAMPLES for counts in sections.values() for _, count in counts):
        yield "--report FILE and --json list every row, with its line and reason."
    if summary.dry_run:
        yield "This was a dry run. Nothing was written."
