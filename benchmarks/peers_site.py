"""Counts and pages from django-friendship and django-activity-stream, as quick as they allow.

It runs in the environment that `peers.py` makes. There is no middleware, connections persist, pages
are read as plain values in one join, and no view checks that its user exists.
As a script, it makes the tables and loads the graph from a folder.
"""

import csv
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pymysql  # type: ignore[import-untyped]
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connection, transaction
from django.http import JsonResponse
from django.urls import path

PAGE = 20
FIELDS = ("id", "name", "created_at")


def database(url: str) -> dict[str, Any]:
    parts = urlsplit(url)
    backend = {"sqlite": "sqlite3"}.get(parts.scheme, parts.scheme)
    address = {"HOST": parts.hostname, "PORT": parts.port, "USER": parts.username}
    options = {"postgresql": {"server_side_binding": True, "prepare_threshold": 5}}
    return {
        "ENGINE": f"django.db.backends.{backend}",
        "NAME": parts.path[1:],
        "CONN_MAX_AGE": None,
        "OPTIONS": options.get(backend, {}),
        **{name: value for name, value in address.items() if value},
    }


# Follows uses the same driver.
pymysql.install_as_MySQLdb()
settings.configure(
    ALLOWED_HOSTS=["localhost", "127.0.0.1"],
    SECRET_KEY="only for a benchmark",
    ROOT_URLCONF=__name__,
    MIDDLEWARE=[],
    USE_I18N=False,
    TIME_ZONE="UTC",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    INSTALLED_APPS=[
        "django.contrib.contenttypes",
        "django.contrib.auth",
        "friendship",
        "actstream",
    ],
    DATABASES={"default": database(os.environ["DATABASE_URL"])},
    CACHES={
        "default": {
            "BACKEND": "django.core.cache.backends.redis.RedisCache",
            "LOCATION": os.environ["REDIS_URL"],
            "TIMEOUT": None,
        }
    },
)
app = get_wsgi_application()

User = apps.get_model("auth", "User")
Friendship = apps.get_model("friendship", "Follow")
Stream = apps.get_model("actstream", "Follow")
# This module can be imported only once Django is set up.
from actstream import registry  # type: ignore[import-not-found]  # noqa: E402

registry.register(User)


def newest(follows: Any, follower: str) -> tuple[Any, int]:
    columns = (f"{follower}_id", f"{follower}__first_name", f"{follower}__date_joined")
    return follows.order_by("-id").values_list(*columns)[:PAGE], follows.count()


def friendship_counts(user: Any) -> tuple[int, int]:
    follows = Friendship.objects
    return follows.filter(followee=user).count(), follows.filter(follower=user).count()


def friendship_page(user: Any) -> tuple[Any, int]:
    return newest(Friendship.objects.filter(followee=user), "follower")


def cached_counts(user: Any) -> tuple[int, int]:
    return len(Friendship.objects.followers(user)), len(Friendship.objects.following(user))


def cached_page(user: Any) -> tuple[Any, int]:
    """The cached list has no stated order, so its last entries stand for the newest."""
    everyone = Friendship.objects.followers(user)
    return [(u.id, u.first_name, u.date_joined) for u in everyone[: -PAGE - 1 : -1]], len(everyone)


def stream_counts(user: Any) -> tuple[int, int]:
    return Stream.objects.for_object(user).count(), Stream.objects.filter(user=user).count()


def stream_page(user: Any) -> tuple[Any, int]:
    return newest(Stream.objects.for_object(user), "user")


def routes(prefix: str, counts: Callable[..., Any], page: Callable[..., Any]) -> list[Any]:
    def stats(_: Any, user_id: int) -> Any:
        followers, following = counts(User(pk=user_id))
        return JsonResponse(
            {"user_id": user_id, "followers_count": followers, "following_count": following}
        )

    def followers(_: Any, user_id: int) -> Any:
        rows, count = page(User(pk=user_id))
        items = [dict(zip(FIELDS, row, strict=True)) for row in rows]
        return JsonResponse({"items": items, "count": count})

    user = f"{prefix}/users/<int:user_id>"
    return [path(f"{user}/stats", stats), path(f"{user}/followers", followers)]


urlpatterns = [
    *routes("friendship", friendship_counts, friendship_page),
    *routes("cached", cached_counts, cached_page),
    *routes("stream", stream_counts, stream_page),
]


def insert(model: Any, columns: tuple[str, ...], rows: list[Any], **same: Any) -> None:
    """The ORM would take several times as long."""
    names = [*columns, *same]
    statement = f"INSERT INTO {model._meta.db_table} ({', '.join(names)}) VALUES "
    marks = f"({', '.join(['%s'] * len(names))})"
    with transaction.atomic(), connection.cursor() as cursor:
        for start in range(0, len(rows), 1000):
            some = rows[start : start + 1000]
            values = [value for row in some for value in (*row, *same.values())]
            cursor.execute(statement + ", ".join([marks] * len(some)), values)


def load(folder: Path) -> None:
    call_command("migrate", verbosity=0)
    users, follows = (
        list(csv.reader((folder / name).read_text("utf-8").splitlines()))
        for name in ("users.csv", "follows.csv")
    )
    when = "2024-01-01 00:00:00"
    blank = dict.fromkeys(("password", "last_name", "email"), "")
    flags = {"is_superuser": False, "is_staff": False, "is_active": True}
    people = [(user_id, user_id, name) for user_id, name in users]
    insert(User, ("id", "username", "first_name"), people, date_joined=when, **blank, **flags)
    insert(Friendship, ("follower_id", "followee_id"), follows, created=when)
    kind = apps.get_model("contenttypes", "ContentType").objects.get_for_model(User).id
    same = {"content_type_id": kind, "actor_only": True, "flag": "", "started": when}
    insert(Stream, ("user_id", "object_id"), follows, **same)
    tables = ", ".join(model._meta.db_table for model in (User, Friendship, Stream))
    tuning = {
        "sqlite": ["ANALYZE", "PRAGMA journal_mode = WAL"],
        "mysql": [f"ANALYZE TABLE {tables}"],
        "postgresql": ["VACUUM ANALYZE"],
    }
    with connection.cursor() as cursor:
        for statement in tuning[connection.vendor]:
            cursor.execute(statement)


if __name__ == "__main__":
    load(Path(sys.argv[1]))
