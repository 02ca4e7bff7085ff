"""Every later release must open the databases in kept/ whole.

They are SQLite dumps. For a server, that release's migrations make the tables, and the rows are
copied in.
"""

import json
import sqlite3
from collections import Counter
from contextlib import closing
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import flask_migrate
import pytest
from sqlalchemy import MetaData, select, text

from follows.accounts import sign_in
from follows.common import clock
from follows.db.models import Base, db
from follows.factory import create_app, create_bare_app
from follows.settings import Settings
from tests.support.clients import Client
from tests.support.site import Site

KEPT = Path(__file__).with_name("kept")
ALICE, BOB, CAROL, DAN, EVE, FRANK, GRACE, ADMIN = range(1, 9)

every_release = pytest.mark.parametrize("release", [path.stem for path in KEPT.glob("*.sql")])


@pytest.fixture
def database(release, empty_database, tmp_path):
    """An engine on the database as that release left it."""
    with create_bare_app(Settings(tmp_path, empty_database)).app_context():
        engine = db.engine
        path = engine.url.database if engine.name == "sqlite" else ":memory:"
        with closing(sqlite3.connect(path)) as kept:
            kept.executescript((KEPT / f"{release}.sql").read_text("utf-8"))
            if engine.name != "sqlite":
                copy_to_server(kept, engine)
    yield engine
    engine.dispose()


def copy_to_server(kept, engine):
    (revision,) = kept.execute("SELECT version_num FROM alembic_version").fetchone()
    flask_migrate.upgrade(revision=revision)
    kept.row_factory = sqlite3.Row
    with engine.connect() as connection:
        for table in tables_of(engine):
            connection.execute(table.delete())
            if found := [dict(row) for row in kept.execute(f"SELECT * FROM {table.name}")]:
                connection.execute(table.insert(), found)
        for name, last in kept.execute("SELECT * FROM sqlite_sequence"):
            if engine.name == "postgresql" and last:
                sequence = f"pg_get_serial_sequence('{name}', 'id')"
                connection.execute(text(f"SELECT setval({sequence}, {last})"))


@pytest.fixture
def secrets(release):
    return json.loads((KEPT / f"{release}.json").read_text())


@pytest.fixture
def open_site(database, empty_database, secrets, tmp_path, monkeypatch):
    """At the time it was made, so that its sessions and links have not expired."""
    monkeypatch.setattr(clock, "now", lambda: secrets["made_at"])
    apps = []

    def migrate_and_open():
        apps.append(create_app(Settings(tmp_path, empty_database, redis_url="")))
        return Site(apps[-1], keep_data=True)

    yield migrate_and_open
    for app in apps:
        with app.app_context():
            db.engine.dispose()


def tables_of(database):
    metadata = MetaData()
    metadata.reflect(database)
    return [table for table in metadata.sorted_tables if table.name != "alembic_version"]


def rows(database, columns):
    with database.connect() as connection:
        return {
            table: Counter(map(tuple, connection.execute(select(*its))))
            for table, its in columns.items()
        }


@pytest.mark.parametrize("release", [version("follows")])
def test_this_release_has_one_with_every_table_in_use(database):
    stored = rows(database, {table.name: table.columns for table in tables_of(database)})

    # A table that was added since is not in it.
    assert [table for table in Base.metadata.tables if table in stored and not stored[table]] == []


@every_release
@pytest.mark.every_database
def test_migrating_keeps_every_value(database, open_site):
    # An upload's address now comes from its route, as the next test sees.
    columns = {
        table.name: [column for column in table.columns if str(column) != "users.portrait_url"]
        for table in tables_of(database)
    }
    # It is made from the users' names, and may be made anew.
    del columns["search_terms"]
    before = rows(database, columns)

    open_site()

    after = rows(database, columns)
    assert [table for table in columns if before[table] - after[table]] == []
    if database.name == "sqlite":
        with database.connect() as connection:
            assert connection.execute(text("PRAGMA foreign_key_check")).all() == []


@every_release
@pytest.mark.every_database
def test_its_users_sign_in_and_find_everything_as_they_left_it(open_site, secrets):
    site = open_site()
    alice, service = (Client(site, secrets[f"{kind}_key"]) for kind in ("personal", "service"))
    browser = site.browser()
    browser.http.set_cookie("follows.session", secrets["session"])

    assert site.run(sign_in.with_password, "alice", secrets["password"], "").user.id == ALICE
    assert "Eve" in browser.page(f"/users/{ALICE}/blocks").text
    assert site.visitor.read(secrets["link"])["purpose"] == "sign-in"
    assert service.read("/users/ext:b-2")["name"] == "Bøb O'Neil 李 🌱"
    assert alice.ids(f"/users/{ALICE}/followers") == [CAROL, BOB]
    assert alice.ids(f"/users/{ALICE}/mutuals") == [BOB]
    assert alice.ids(f"/users/{ALICE}/requests?direction=sent") == [CAROL]
    for query, user_id in {"franklin": FRANK, "oneil": BOB, "neil": BOB, "李": BOB}.items():
        assert alice.ids(f"/users?q={query}") == [user_id]
    portrait = alice.get(f"/users/{ALICE}/portrait")
    assert portrait.mimetype == "image/webp"
    assert alice.read(f"/users/{ALICE}")["portrait_url"] == (
        f"http://localhost/users/{ALICE}/portrait?v={sha256(portrait.data).hexdigest()[:12]}"
    )
    assert [alice.get(f"/users/{gone}").status_code for gone in (DAN, GRACE)] == [404, 404]
    assert {service.read(f"/users/{i}")["kind"] for i in (ALICE, BOB, ADMIN)} == {"person"}
    assert service.read("/events")["items"][0]["type"] == "user.created"
    assert site.differences() == []


@every_release
def test_it_carries_on_from_there(open_site, secrets, database):
    with database.connect() as connection:
        last_id = connection.scalar(text("SELECT max(id) FROM users"))
    site = open_site()
    service = Client(site, secrets["service_key"])

    lifted = service.delete(f"/admin/users/{DAN}/suspension", {"reason": "A mistake."})
    newcomer = service.post("/users", {"name": "Frank"}).json
    site.catch_up()

    assert lifted.status_code < 300, lifted.text
    assert service.ids(f"/users/{ALICE}/followers") == [CAROL, DAN, BOB]
    assert newcomer["id"] == last_id + 1
    assert newcomer["handle"] != "frank"
    assert site.differences() == []
