"""What a field's type asks for, in words for an error message."""

from msgspec import inspect


def in_words(info: inspect.Type) -> str:
    match info:
        case inspect.Metadata(extra={"expected": str(words)}):
            return words
        case inspect.Metadata():
            return in_words(info.type)
        case inspect.UnionType():
            return in_words(info.types[0])
        case inspect.ListType():
            most = f"up to {info.max_length:,} " if info.max_length else ""
            return f"a list of {most}items, each {in_words(info.item_type)}"
        case inspect.LiteralType():
            return "one of " + ", ".join(map(str, info.values))
        case inspect.IntType() if info.ge is not None and info.le is not None:
            return f"a whole number from {info.ge:,} to {info.le:,}"
        case inspect.IntType():
            return "a whole number"
        case inspect.BoolType():
            return "true or false"
        case inspect.DateType():
            return "a date such as 2026-01-31"
        case inspect.StrType() if info.max_length:
            return f"text of at most {info.max_length:,} characters"
    return "text"


def is_list(info: inspect.Type) -> bool:
    return isinstance(_plain(info), inspect.ListType)


def is_free_text(info: inspect.Type) -> bool:
    """Any other field that a form leaves empty counts as not given."""
    while isinstance(info, inspect.Metadata):
        info = info.type
    return isinstance(info, inspect.StrType) and info.pattern is None


def _plain(info: inspect.Type) -> inspect.Type:
    if isinstance(info, inspect.Metadata):
        return _plain(info.type)
    return _plain(info.types[0]) if isinstance(info, inspect.UnionType) else info
