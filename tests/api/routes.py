"""Every route, with a call that succeeds and the callers for whom it does."""

from typing import NamedTuple

from tests.support.clients import PASSWORD, REASON

ROLES = ("owner", "follower", "stranger", "blocked", "moderator", "admin")
SESSIONS = frozenset(ROLES)
KEYS = frozenset(f"{role}'s key" for role in ROLES)
# The owner, signed in by a service's link.
HANDED_OVER = "handed over"
# A service key with the scopes `users` and `staff`.
STAFF = "scope staff"

SERVICE = frozenset({"service"})
USERS = SESSIONS | KEYS | {HANDED_OVER}
ANYONE = USERS | SERVICE | {"visitor"}
BROWSERS = SESSIONS | {HANDED_OVER, "visitor"}


def both(*roles):
    return frozenset(name for role in roles for name in (role, f"{role}'s key"))


OWNER = both("owner") | {HANDED_OVER}
SELF = OWNER | SERVICE
ADMINS = both("admin")
MODERATORS = both("moderator", "admin")

# Who may see the owner's lists, by the owner's privacy.
LISTS = {
    "public": ANYONE - both("blocked"),
    "private": SELF | MODERATORS | both("follower"),
    "hidden": SELF | MODERATORS,
}


class Row(NamedTuple):
    call: str
    allowed: frozenset | dict
    status: int = 200
    body: dict | None = None
    # What the others get, if it is not 401 for a visitor and 403 for the rest.
    refused: dict = {}  # noqa: RUF012


def lists(call):
    return Row(call, LISTS, refused={"visitor": 403})


def form(call, status, body):
    """A key carries no CSRF token."""
    return Row(call, BROWSERS, status, body)


NEW_PASSWORD = {"password": "battery staple"}

ROWS = [
    Row("GET /", ANYONE),
    Row("GET /static/icon.svg", ANYONE),
    form("POST /language", 204, {"language": "auto"}),
    Row("GET /users", ANYONE),
    Row("POST /users", SERVICE, 201, {"name": "New"}),
    Row("GET /users/1", ANYONE),
    Row("GET /@owner", ANYONE),
    Row("GET /users/1/stats", ANYONE),
    Row("GET /users/1/portrait", ANYONE),
    Row("PATCH /users/1", SELF, 200, {"bio": "New"}),
    Row("DELETE /users/1", SELF, 204, {"delete_password": PASSWORD}),
    Row("PUT /users/1/portrait", SELF, 422),
    Row("POST /users/1/portrait", SELF, 422),
    Row("DELETE /users/1/portrait", SELF, 204),
    Row("POST /users/1/sign-in-link", SERVICE, 201),
    # User 5 is the moderator.
    Row("POST /users/5/sign-in-link", frozenset({STAFF}), 201),
    Row("PATCH /users/5", both("moderator") | {STAFF}, 200, {"bio": "New"}),
    Row("DELETE /users/5", both("moderator"), 204),
    Row("POST /users/1/tokens", SERVICE, 201),
    Row("DELETE /users/1/sessions", SELF, 204),
    Row("PUT /users/ext:new", SERVICE, 201, {"name": "New"}),
    Row("POST /users/batch", SERVICE, 200, {"items": []}),
    lists("GET /users/1/followers"),
    lists("GET /users/1/following"),
    lists("GET /users/1/mutuals"),
    lists("GET /users/1/followers/ids"),
    lists("GET /users/1/following/ids"),
    lists("GET /users/1/is-following/7"),
    lists("GET /users/1/relationships/7"),
    Row("GET /users/1/relationships?ids=7", ANYONE),
    Row("GET /users/1/followers?q=c", SELF),
    Row("GET /users/1/known-followers/2", SELF),
    Row("POST /users/1/follow", SELF, 201, {"followee_id": 3}),
    Row("PATCH /users/1/follow/7", SELF, 200, {"notify": True}),
    Row("GET /users/1/followers/ids?notify=true", SERVICE),
    Row("GET /users/1/alerts", SERVICE),
    Row("GET /visible?ids=1&reader=2", SERVICE),
    Row("POST /users", SERVICE | ADMINS, 201, {"name": "Chess", "kind": "topic"}),
    Row("DELETE /users/1/follow/7", SELF, 204),
    Row("DELETE /users/1/followers/2", SELF, 204),
    Row("POST /users/1/follow/batch", SELF, 200, {"follow": [3]}),
    Row("POST /users/1/followers/batch", SELF, 200, {"remove": [2]}),
    Row("GET /users/1/requests", SELF),
    Row("POST /users/1/requests/8/accept", SELF),
    Row("DELETE /users/1/requests/8", SELF, 204),
    Row("GET /users/1/blocks", SELF),
    Row("POST /users/1/blocks", SELF, 201, {"user_id": 3}),
    Row("DELETE /users/1/blocks/4", SELF, 204),
    Row("GET /users/1/mutes", SELF),
    Row("POST /users/1/mutes", SELF, 201, {"user_id": 3}),
    Row("DELETE /users/1/mutes/4", SELF, 204),
    Row("GET /users/1/following/ids?muted=false", SELF),
    Row("GET /users/1/suggestions", SELF),
    Row("DELETE /users/1/suggestions/2", SELF, 204),
    Row("PUT /users/1/suggestions/2", SELF, 204),
    Row("GET /users/1/activity", SELF),
    Row("POST /users/1/activity/read", SELF, 204),
    Row("GET /users/1/history", SELF),
    Row("GET /users/1/followers.csv", SELF),
    Row("GET /users/1/blocks.csv", SELF),
    Row("GET /users/1/mutes.csv", SELF),
    Row("POST /users/1/import/preview", SELF, 200, {"list": "stranger", "kind": "blocks"}),
    Row("POST /users/1/import", SELF, 200, {"list": "stranger", "kind": "mutes"}),
    Row("GET /reports/new?user_id=9", USERS),
    Row("POST /reports", USERS, 201, {"user_id": 9, "category": "spam"}, {"service": 422}),
    Row("POST /reports", SELF, 201, {"user_id": 9, "category": "spam", "reporter_id": 1}),
    Row("GET /suspended", frozenset(), refused={"visitor": 403}),
    Row("GET /suspended/following.csv", frozenset(), refused={"visitor": 403}),
    Row("GET /sign-up", ANYONE),
    Row("GET /sign-in", ANYONE),
    Row("GET /recover", ANYONE),
    Row("GET /links/$link", ANYONE),
    form("POST /sign-up", 201, {"name": "New", **NEW_PASSWORD}),
    form("POST /sign-in", 200, {"handle": "owner", "password": PASSWORD}),
    form("POST /recover", 200, {"handle": "owner", "recovery_code": "$code", **NEW_PASSWORD}),
    form("POST /links/$link", 200, {}),
    Row("POST /sign-in/demo", ANYONE, 404, {"user_id": 1}),
    Row("POST /sign-out", ANYONE, 204),
    Row("GET /settings", USERS),
    Row("GET /settings/account", USERS),
    Row("GET /settings/keys", USERS),
    Row("GET /settings/transfer", USERS),
    Row("POST /settings/password", SESSIONS, 422, {"new_password": ""}),
    Row("POST /settings/recovery-code", SESSIONS, 201, {"password": PASSWORD}),
    Row("POST /settings/keys", SESSIONS, 201, {"name": "New"}),
    Row("DELETE /settings/keys/1", OWNER, 204, refused=dict.fromkeys(USERS, 404)),
    Row("GET /admin", MODERATORS),
    Row("GET /admin/signals", MODERATORS),
    Row("POST /admin/signals/scan", MODERATORS),
    Row("PATCH /admin/sign-ups", MODERATORS, 200, {"open": False, **REASON}),
    Row("GET /admin/users", MODERATORS),
    Row("GET /admin/users/1", MODERATORS),
    Row("GET /admin/users/1/followers", MODERATORS),
    Row("GET /admin/users/1/following", MODERATORS),
    Row("GET /admin/users/1/portrait", MODERATORS),
    Row("GET /admin/users/1/reports", MODERATORS),
    Row("GET /admin/things", ADMINS),
    Row("POST /admin/things", ADMINS, 201, {"name": "Bees", "kind": "topic"}),
    Row("GET /admin/things/$thing", ADMINS),
    Row("PATCH /admin/things/$thing", ADMINS, 200, {"name": "Wasps"}),
    Row("POST /admin/users/1/suspension", MODERATORS | SERVICE, 200, REASON),
    Row("DELETE /admin/users/1/suspension", MODERATORS | SERVICE, 200, REASON),
    Row("POST /admin/users/5/suspension", ADMINS, 200, REASON),
    Row("POST /admin/users/1/restriction", MODERATORS, 200, REASON),
    Row("DELETE /admin/users/8/restriction", MODERATORS, 200, REASON),
    Row("DELETE /admin/users/1/follow/7", MODERATORS, 204, REASON),
    Row("POST /admin/users/1/clearing", MODERATORS, 200, {"parts": ["bio"], **REASON}),
    Row("POST /admin/users/5/clearing", ADMINS, 200, {"parts": ["bio"], **REASON}),
    Row("POST /admin/users/1/notes", MODERATORS, 204, {"note": "Seen"}),
    Row("POST /admin/users/1/verdict", MODERATORS, 200, {"outcome": "resolved", **REASON}),
    Row("POST /admin/bulk", MODERATORS, 201, {"action": "suspend", "user_ids": [1]}),
    Row("GET /admin/bulk/$previewed", MODERATORS),
    Row("POST /admin/bulk/$previewed/exclusions", MODERATORS, 200, {"exclude": [9]}),
    Row("POST /admin/bulk/$previewed/run", MODERATORS, 200, REASON),
    Row("POST /admin/bulk/$done/undo", MODERATORS, 200, REASON),
    Row("GET /admin/reports", MODERATORS),
    Row("GET /admin/reports/1/portrait", MODERATORS),
    Row("GET /admin/audit", MODERATORS),
    Row("PUT /admin/users/1/role", ADMINS, 200, {"role": "moderator", **REASON}),
    Row("POST /admin/users/1/reset-link", frozenset({"admin"}), 201, REASON),
    Row("DELETE /admin/users/1", ADMINS, 204, REASON),
    Row("GET /admin/keys", ADMINS),
    Row("POST /admin/keys", frozenset({"admin"}), 201, {"name": "New", **REASON}),
    Row("DELETE /admin/keys/$spare_key", ADMINS, 204, REASON),
    Row("GET /admin/webhooks", ADMINS),
    Row("POST /admin/webhooks/1/retry", ADMINS),
    Row("POST /admin/webhooks/1/skip", ADMINS, body={"position": 1}),
    Row("PUT /admin/webhooks/1/pause", ADMINS),
    Row("DELETE /admin/webhooks/1/pause", ADMINS),
    Row("GET /events", SERVICE),
    Row("GET /events/head", SERVICE),
    Row("GET /jobs/$job", ANYONE),
    Row("GET /metrics", SERVICE),
    Row("GET /healthz", ANYONE),
    Row("GET /readyz", ANYONE),
    Row("GET /openapi.json", ANYONE),
    Row("GET /docs", ANYONE),
    Row("GET /embed.js", ANYONE),
    Row("GET /buttons?user=1", ANYONE),
    Row(
        "POST /buttons",
        OWNER,
        body={"user_id": 3, "shown": "none", "viewer": "1"},
        refused=dict.fromkeys(USERS - OWNER, 409),
    ),
]


# The columns for limited callers. Each gets what the caller that it stands for gets, except on
# routes that need a scope which it lacks.
EVERY_SCOPE = "read graph users reports events metrics"
LIMITED = {
    "scope read": ("service", "read"),
    "scope graph": ("service", "read graph"),
    "scope users": ("service", "read users reports"),
    STAFF: ("service", "read users reports"),
    "scope events": ("service", "events"),
    "scope metrics": ("service", "metrics"),
    "acting as the owner": ("owner's key", EVERY_SCOPE),
    "acting as the owner, with scope read": ("owner's key", "read"),
    "the owner's token": ("owner's key", "read graph reports"),
    # Without their role, an admin is a stranger to the owner.
    "acting as the admin": ("stranger's key", EVERY_SCOPE),
    "the admin's token": ("stranger's key", "read graph reports"),
}
# The first pattern that matches a call gives the scopes that it needs.
NEEDS = {
    r"GET /($|static|embed|docs|openapi|healthz|readyz|jobs|sign-|recover|links)": "",
    r"POST /(sign-|recover|links)": "",
    r"GET /events": "events",
    r"GET /metrics": "metrics",
    r"\w+ /settings/": "own",
    r"GET ": "read",
    r"POST /reports": "reports",
    r"POST /buttons": "graph",
    r"POST /users/1/tokens": "users graph",
    r"\w+ /users/\d+/(follow|import|requests|blocks|mutes|suggestions|activity)": "graph",
    r"": "users",
}
