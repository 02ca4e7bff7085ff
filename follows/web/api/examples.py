"""An example of each call, as a curl command, with its reply. The tests run every one.

Most commands are made from the schemas, and the tables hold those for which the schemas do not say
enough. The replies are real ones, which tests/api/test_reference.py records and checks.
"""

import json
import re
import shlex
from functools import cache
from pathlib import Path
from typing import Any

from follows.settings import current_settings
from follows.web.api.components import NULL, OPEN_ENUM, Json

PASSWORD = "purple kettle drum"
REPLIES = Path(__file__).with_name("sample_replies.json")
# In a recorded reply, this stands for the address of the site.
SITE = "https://follows.example.com"

BODIES: dict[str, Json] = {
    "users.edit": {"bio": "Birds and bicycles."},
    "upserts.put": {"name": "Ivy Lane", "handle": "ivy"},
    "delegation.sign_in_link": {"next": "/settings"},
    "transfer.preview_list": {"kind": "mutes", "list": "bob\ncarol"},
    "transfer.import_list": {"kind": "mutes", "list": "bob\ncarol"},
    "reports.create": {"user_id": 2, "category": "spam", "reporter_id": 1},
    "sessions.sign_up": {"name": "Noor Reed", "handle": "noor", "password": PASSWORD},
    "sessions.sign_in_with_password": {"handle": "noor", "password": PASSWORD},
    "sessions.recover": {"handle": "noor", "recovery_code": "$CODE", "password": PASSWORD},
    "sessions.use_link": {},
    "credentials.change_password": {"current_password": PASSWORD, "new_password": "green tin owl"},
    "credentials.replace_recovery_code": {"password": PASSWORD},
    "admin.actions.clear_profile": {"parts": ["bio"], "reason": "Spam"},
    "admin.actions.add_note": {"note": "Warned by mail."},
    "admin.administration.grant_role": {"role": "moderator", "reason": "Joins the team"},
    "admin.administration.reset_link": {"reason": "Lost the password"},
    "admin.bulk.preview": {"action": "restrict", "user_ids": [1, 2]},
    "admin.bulk.undo": {"reason": "A mistake"},
    "admin.actions.lift_suspension": {"reason": "Appeal upheld"},
    "admin.actions.lift_restriction": {"reason": "Appeal upheld"},
    "admin.keys.revoke": {"reason": "No longer used"},
    "admin.things.create": {"name": "Chess", "kind": "topic"},
    "admin.things.edit": {"bio": "Openings and endgames."},
    "admin.keys.create": {"name": "Prometheus", "scopes": ["metrics"], "reason": "Monitoring"},
}
QUERIES = {
    "people.index": "q=ali",
    "relationships.index": "ids=2,3",
    "feeds.visible": "ids=2,3&reader=1",
    "embed.buttons": "user=2&user=@carol",
    "events.index": "after=0",
    "reports.form": "user_id=2",
}
_IN_PATHS = {"handle": "alice", "external_id": "u-17", "token": "$TOKEN", "key_id": "$ID"}
_SAMPLES: Json = {"integer": 1, "number": 1.0, "boolean": False, "string": "text", "null": None}


class Schemas:
    """The named schemas of an OpenAPI document, from which it makes sample values."""

    def __init__(self, named: Json) -> None:
        self._named = named

    def plain(self, schema: Json) -> Json:
        """Follows references, and chooses the first of any alternatives."""
        if "$ref" in schema:
            return self.plain(self._named[schema["$ref"].rpartition("/")[2]])
        if "anyOf" in schema:
            rest = {key: value for key, value in schema.items() if key != "anyOf"}
            return self.plain(schema["anyOf"][0]) | rest
        return schema

    def sample(self, schema: Json) -> Any:
        plain = self.plain(schema)
        if known := plain.get("examples"):
            return known[0]
        if NULL in schema.get("anyOf", ()):
            return None
        if words := plain.get("enum") or plain.get(OPEN_ENUM):
            return words[0]
        if plain.get("type") == "object":
            fields = plain.get("properties", {})
            shown = plain.get("required") or list(fields)[:1]
            return {name: self.sample(fields[name]) for name in shown}
        if plain.get("type") == "array":
            return [self.sample(plain.get("items", {}))]
        return _SAMPLES.get(plain.get("type", "null"))


def reply(name: str, origin: str) -> str:
    """The JSON that a call's example gets, or nothing if it gets none."""
    if name not in _replies():
        return ""
    return json.dumps(_replies()[name], indent=2, ensure_ascii=False).replace(SITE, origin)


@cache
def _replies() -> Json:
    replies: Json = json.loads(REPLIES.read_bytes())
    return replies


def curl(schemas: Schemas, origin: str, method: str, path: str, operation: Json) -> str:
    name = operation["operationId"]
    user_ids = iter(["$ID"] if name.startswith("admin.things.") else "123")
    values = {
        p["name"]: _IN_PATHS.get(p["name"])
        or (next(user_ids) if "anyOf" in p["schema"] else schemas.sample(p["schema"]))
        for p in operation["parameters"]
        if p["in"] == "path"
    }
    url = origin + path.format(**values) + (f"?{QUERIES[name]}" if name in QUERIES else "")
    first, parts = "", [" ".join(["curl", *["-X", method] * (method != "GET"), _quoted(url)])]
    # Anyone may sign out, but only with its cookie does that end a session.
    if operation["security"] == [{"session": []}] or name == "sessions.sign_out":
        form = shlex.quote(f"{origin}/sign-in")
        first = f"CSRF=$(curl -s -b cookies -c cookies {form} | cut -d'\"' -f4)\n"
        parts.append('-b cookies -c cookies -H "X-CSRF-Token: $CSRF"')
    elif operation["security"] == [{"suspended": []}]:
        parts.append("-b cookies")
    elif {} not in operation["security"] or _is_for_members(operation):
        parts.append('-H "Authorization: Bearer $KEY"')
    content = operation.get("requestBody", {}).get("content", {})
    if body := content.get("application/json"):
        sample = body["example"] if "example" in body else schemas.sample(body["schema"])
        parts.append(f"-d {_quoted(json.dumps(sample))}")
    elif content:
        parts.append('-H "Content-Type: image/png" --data-binary @portrait.png')
    return first + " \\\n  ".join(parts)


def _is_for_members(operation: Json) -> bool:
    return bool(current_settings().members_only and operation["x-scope"] == "read")


def _quoted(text: str) -> str:
    """Quotes text for the shell, but leaves each `$NAME` for the shell to fill in."""
    pieces = enumerate(re.split(r"(\$[A-Z]+)", text))
    return "".join(f'"{piece}"' if n % 2 else shlex.quote(piece) for n, piece in pieces if piece)
