"""Fixtures. A test runs on SQLite with a warm Redis, unless it is marked otherwise.

`every_database` adds MariaDB and PostgreSQL. `every_cache` adds Redis cold, down and absent.
FOLLOWS_TEST_DATABASE_URL names an empty database of any kind to use instead of all three.
"""

import gc
import os
from pathlib import Path

import pytest

from follows.common import clock
from follows.db.models import db
from follows.factory import create_app
from follows.settings import Settings
from tests.support import programs, servers
from tests.support.site import Site

GIVEN_DATABASE = os.environ.get("FOLLOWS_TEST_DATABASE_URL")
DEFAULT_CACHE = "warm" if programs.find("redis-server") else "absent"


def pytest_generate_tests(metafunc):
    marked = metafunc.definition.get_closest_marker
    if marked("every_database") and "engine" in metafunc.fixturenames and not GIVEN_DATABASE:
        others = [pytest.param(name, marks=pytest.mark.slow) for name in ("mariadb", "postgresql")]
        metafunc.parametrize("engine", ["sqlite", *others])
    if marked("every_cache") and "cache" in metafunc.fixturenames:
        metafunc.parametrize("cache", ["warm", "cold", "down", "absent"])


def pytest_collection_finish():
    # Or each full collection would look through all the modules and tests again.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def engine():
    return "sqlite"


@pytest.fixture
def cache():
    return DEFAULT_CACHE


@pytest.fixture(scope="session")
def redis_server():
    with servers.Redis() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb_server():
    # Tests of durability start servers of their own.
    with servers.MariaDB("--innodb-flush-log-at-trx-commit=0", "--debug-no-sync") as server:
        server.create_database("follows")
        yield server


@pytest.fixture(scope="session")
def postgresql_server():
    with servers.PostgreSQL("-c", "fsync=off") as server:
        server.create_database("follows")
        yield server


@pytest.fixture(scope="session")
def data_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("site")


@pytest.fixture
def database_url(engine, data_dir, request):
    """Shared by the tests of this process, and emptied by `make_site`."""
    if GIVEN_DATABASE:
        return GIVEN_DATABASE
    if engine == "sqlite":
        return f"sqlite:///{data_dir}/follows.db"
    return request.getfixturevalue(f"{engine}_server").url("follows")


@pytest.fixture(scope="session")
def apps():
    """By their settings. An app holds no data, and building one takes longer than most tests."""
    built = {}
    yield built
    for app in built.values():
        with app.app_context():
            db.engine.dispose()
        if cache := app.extensions["follows.cache"]:
            cache.client.close()


@pytest.fixture
def make_site(apps, database_url, data_dir, cache, request):
    """Gives an empty site. Takes any fields of `Settings`."""

    def make(**overrides):
        redis = request.getfixturevalue("redis_server") if cache in ("warm", "cold") else None
        redis_url = (
            redis.url if redis else {"absent": "", "down": f"unix://{data_dir}/none.sock"}[cache]
        )
        settings = Settings(data_dir, database_url, redis_url, **overrides)
        if settings not in apps:
            apps[settings] = create_app(settings)
        return Site(apps[settings], cache, redis)

    return make


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def cast(site):
    """Users 1 to 3, whichever of them a test asks for."""
    return [site.person(name) for name in ("Alice", "Bob", "Carol")]


@pytest.fixture
def alice(cast):
    return cast[0]


@pytest.fixture
def bob(cast):
    return cast[1]


@pytest.fixture
def carol(cast):
    return cast[2]


@pytest.fixture
def moderator(site, cast):
    return site.person("Mo", role="moderator")


@pytest.fixture
def admin(site, cast):
    return site.person("Ad", role="admin")


@pytest.fixture
def pass_time(monkeypatch):
    """Moves the site's clock on by some seconds."""

    def move(seconds):
        earlier = clock.now
        monkeypatch.setattr(clock, "now", lambda: earlier() + seconds)

    return move


@pytest.fixture(scope="session")
def real_graph():
    """The folder of the Advogato graph, which is not part of this repository."""
    if not (folder := os.environ.get("FOLLOWS_REAL_GRAPH")):
        pytest.skip("FOLLOWS_REAL_GRAPH does not name the folder of the Advogato graph")
    return Path(folder)
