"""Words for what is always in English: the admin pages, the command line and JSON."""

import re

# The first that matches applies. Any other word in s, such as "news", is taken for a plural.
_PLURAL_ENDINGS = (
    ("(?<=[Qq]ui)z$", "zzes"),
    ("(?<=s)is$", "es"),
    ("(?<=[^aeiou])y$", "ies"),
    ("(ss|us|x|z|ch|sh)$", r"\1es"),
    ("s?$", "s"),
)


def plural_of(noun: str) -> str:
    ending, new = next(rule for rule in _PLURAL_ENDINGS if re.search(rule[0], noun))
    return re.sub(ending, new, noun, count=1)


def plural(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or plural_of(one)}"
