"""What `backup` and `restore` do with files. Under writes, see tests/operations."""

import gzip
import shutil
import sqlite3
from contextlib import closing

import pytest

from follows.factory import create_app
from follows.settings import Settings


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return [row[0] for row in connection.execute(statement)]


def handles(path):
    return execute(path, "SELECT handle FROM users ORDER BY id")


def spoil_users_table(path):
    (page,) = execute(path, "SELECT rootpage FROM sqlite_master WHERE name = 'users'")
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    create_app(Settings(folder, redis_url=""))
    execute(
        folder / "follows.db", "INSERT INTO users (handle, name, created_at) VALUES ('ada', 'A', 0)"
    )
    return folder / "follows.db"


@pytest.fixture
def live(original, tmp_path):
    (tmp_path / "instance").mkdir()
    return shutil.copy(original, tmp_path / "instance" / "follows.db")


@pytest.fixture
def saved(command, live, tmp_path):
    path = tmp_path / "Monday's backup #1?.db"
    assert command("backup", path).status == 0
    return path


def test_a_backup_is_one_file_that_only_its_owner_reads(saved, tmp_path):
    assert handles(saved) == ["ada"]
    assert saved.stat().st_mode & 0o777 == 0o600
    assert {path.name for path in tmp_path.iterdir()} == {"instance", saved.name}


def test_backup_neither_creates_nor_migrates(command, live, tmp_path):
    execute(live, "UPDATE alembic_version SET version_num = '9999'")
    assert command("backup", tmp_path / "copy").status == 0
    assert execute(tmp_path / "copy", "SELECT * FROM alembic_version") == ["9999"]

    live.unlink()
    assert f"There is no database at {live}" in command("backup", tmp_path / "other").err
    assert not live.exists()


def test_backup_replaces_a_backup_but_no_other_file(command, live, saved, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("keep me")
    execute(live, "UPDATE users SET handle = 'later'")

    assert "is not a backup" in command("backup", notes).err
    assert "is the database itself" in command("backup", live).err
    assert command("backup", saved).status == 0

    assert notes.read_text() == "keep me"
    assert handles(saved) == ["later"]


def test_a_damaged_database_does_not_replace_a_good_backup(command, live, saved):
    spoil_users_table(live)

    assert "is damaged" in command("backup", saved).err
    assert handles(saved) == ["ada"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(b""), "is not a whole backup"),
        (lambda path: path.write_text("follower_id,followee_id\n1,2\n"), "follows import"),
        (lambda path: path.write_bytes(gzip.compress(path.read_bytes())), "Unpack it"),
        (lambda path: path.write_bytes(path.read_bytes()[:200_000]), "is not a whole backup"),
        (spoil_users_table, "is damaged"),
        (lambda path: execute(path, "UPDATE alembic_version SET version_num = '9'"), "newer"),
    ],
)
def test_a_bad_file_is_refused_and_changes_nothing(command, live, saved, spoil, cause):
    spoil(saved)
    before = live.read_bytes()

    status, _, err = command("restore", saved)

    assert status == 1
    assert cause in err
    assert live.read_bytes() == before


@pytest.mark.slow
def test_restore_keeps_the_replaced_data_and_reuses_no_user_id(command, live, saved):
    assert command("user", "create", "later").out == "2\n"
    untouched = saved.read_bytes()

    assert command("restore", saved).status == 0

    assert handles(live) == ["ada"]
    assert handles(live.with_name("follows.db.before-restore-1")) == ["ada", "later"]
    assert command("user", "create", "next").out == "3\n"
    assert saved.read_bytes() == untouched


@pytest.mark.slow
@pytest.mark.parametrize("readable", [True, False])
def test_a_linked_database_is_restored_where_the_link_leads(
    command, live, saved, tmp_path, readable
):
    (tmp_path / "volume").mkdir()
    file = shutil.copy(saved, tmp_path / "volume" / "site.db")
    live.unlink()
    live.symlink_to(file)
    execute(file, "UPDATE users SET handle = 'later'")
    if not readable:
        file.write_text("spoilt")

    assert command("restore", saved).status == 0

    assert live.resolve() == file
    assert handles(file) == ["ada"]
    if readable:
        assert handles(live.with_name("follows.db.before-restore-1")) == ["later"]
    else:
        assert file.with_name("site.db.before-restore-1").read_text() == "spoilt"


@pytest.mark.slow
@pytest.mark.parametrize(
    "lose",
    [
        lambda path: shutil.rmtree(path.parent),
        lambda path: path.write_text("garbage" * 1000),
        spoil_users_table,
    ],
)
def test_restore_brings_back_a_lost_or_damaged_database(command, live, saved, lose):
    lose(live)

    assert command("restore", saved).status == 0

    assert handles(live) == ["ada"]
    assert command("check").status == 0


def test_a_damaged_page_is_reported_as_damage(command, live):
    spoil_users_table(live)

    assert "The database is damaged" in command("check").err


def test_a_database_server_is_pointed_to_its_own_tools(command, monkeypatch, tmp_path):
    monkeypatch.setenv("DATABASE_URL", "postgres://me:hunter2@127.0.0.1/follows")

    status, _, err = command("backup", tmp_path / "copy")

    assert status == 1
    assert "pg_dump" in err
    assert "hunter2" not in err


def test_a_site_that_started_afresh_does_not_replace_the_old_sites_backup(command, live, saved):
    execute(live, "UPDATE site SET cache_id = 'another'")
    execute(live, "DELETE FROM users")

    assert "a backup of another site" in command("backup", saved).err
    assert handles(saved) == ["ada"]


@pytest.mark.slow
def test_what_was_revoked_stays_so_and_what_to_redo_is_listed(command, live, tmp_path):
    for handle in ("ben", "cy", "di"):
        command("user", "create", handle, "--role", "moderator")
    for name in ("leaked", "kept"):
        command("key", "create", name)
        command("webhook", "add", f"http://127.0.0.1/{name}")
    command("key", "create", "personal", "--user", "di")
    command("backup", tmp_path / "saved")
    command("key", "revoke", 1)
    command("key", "create", "newer")
    command("webhook", "remove", 1)
    command("webhook", "pause", 2)
    command("user", "role", "di", "user")
    execute(live, "UPDATE users SET status = 'suspended' WHERE handle = 'ben'")
    execute(live, "UPDATE users SET status = 'deleted', handle = NULL WHERE handle = 'cy'")

    printed = command("restore", tmp_path / "saved").out

    assert execute(live, "SELECT name FROM api_keys") == ["kept"]
    assert command("webhook", "list").out.split("\t")[::4] == ["2", "paused: an admin paused it\n"]
    assert printed.splitlines()[-3:] == [
        "  User 3 (@cy) was deleted.",
        "  User 2 (@ben) was suspended.",
        "  User 4 (@di) had a change of role.",
    ]

    command("restore", live.with_name("follows.db.before-restore-1"))

    assert execute(live, "SELECT name FROM api_keys") == ["kept", "newer"]
