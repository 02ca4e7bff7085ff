"""Words for what is always in English: the admin pages, the command line and JSON."""


def plural(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
