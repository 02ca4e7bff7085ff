"""An import's summary, in words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from follows.common.english import plural
from follows.transfer.summary import AboutUser, LeftOut, Remark, Summary

EXAMPLES = 3

# In each, {} stands for "follow" or the like, in the singular or the plural.
_LABELS: dict[LeftOut | AboutUser, str] = {
    "self-follow": "self-{}",
    "duplicate": "duplicate{s}",
    "unreadable": "unreadable row{s}",
    "not-a-follow": "row{s} of another kind",
    "already-following": "follow{s} that the site has",
    "already-there": "{} that the site has",
    "blocked": "{} across a block",
    "unavailable-user": "{} with a deleted or suspended user",
    "request": "follow{s} taken as a request",
    "follow": "request{s} taken as a follow",
    "unknown-member": "unknown member{s}",
    "duplicate-member": "repeated member{s}",
    "unreadable-member": "unreadable member{s}",
    "changed-handle": "changed handle{s}",
}


def lines(summary: Summary, remarks: Iterable[Remark]) -> Iterator[str]:
    examples: dict[str, list[Remark]] = defaultdict(list)
    for remark in remarks:
        if len(examples[remark.kind]) < EXAMPLES:
            examples[remark.kind].append(remark)

    noun = summary.rows_are.removesuffix("s")
    yield from sorted(summary.notes, key=lambda note: note.startswith("Warning"))
    if summary.examples:
        yield "Check that these are the right way round:"
        yield from (f"  {example}" for example in summary.examples)
    if summary.most_followed:
        yield "The most followed:"
        yield from (f"  {u.name}, {plural(u.followers, 'follower')}" for u in summary.most_followed)
    pairs = f", with {plural(summary.mutual_pairs, 'mutual pair')}" if noun == "follow" else ""
    yield f"Read {plural(summary.rows, 'row')}{pairs}."
    yield (
        f"{'Would import' if summary.dry_run else 'Imported'} "
        f"{plural(summary.follows, noun)} and {plural(summary.users, 'user')}."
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
                one, many = (_LABELS[kind].format(noun + s, s=s) for s in ("", "s"))
                yield f"  {plural(count, one, many)}"
            for remark in examples[kind]:
                yield f"    {remark.source}, line {remark.line}: {remark.reason}"
    if any(count > EXAMPLES for counts in sections.values() for _, count in counts):
        yield "--report FILE and --json list every row, with its line and reason."
    if summary.dry_run:
        yield "This was a dry run. Nothing was written."
