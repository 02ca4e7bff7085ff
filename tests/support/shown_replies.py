"""The examples of a document: shell commands, each block with the replies that it shows."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLE = re.compile(r"```sh\n(.*?)```\n(?:```json\n(.*?)```)?", re.DOTALL)
ANY_TEXT = "…"


def examples():
    return EXAMPLE.findall((ROOT / "docs" / "api.md").read_text())


def require_as_shown(replies, shown):
    expected = list(values_in(shown))
    assert shortened(replies, expected) == expected, shortened(replies, expected)


def values_in(text):
    while text := text.strip():
        value, end = json.JSONDecoder().raw_decode(text)
        yield value
        text = text[end:]


def shortened(value, like):
    if isinstance(like, dict):
        return {key: shortened(value[key], like[key]) for key in like}
    if isinstance(like, list):
        return [shortened(*pair) for pair in zip(value, like, strict=True)]
    return like if like == ANY_TEXT and isinstance(value, str) else value
