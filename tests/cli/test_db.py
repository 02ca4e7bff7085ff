"""`follows db`, and the commands that must not create a database."""

import pytest

from tests.support.processes import Served, run_follows


@pytest.mark.parametrize("args", [["db", "current"], ["db", "stamp"], ["restore"]])
def test_looking_at_a_missing_database_does_not_create_it(command, tmp_path, args):
    status, _, err = command(*args)

    assert status == 1
    assert f"There is no database at {tmp_path}/instance/follows.db" in err
    assert not (tmp_path / "instance").exists()


@pytest.mark.slow
def test_with_no_migrate_a_site_is_served_only_after_an_upgrade(tmp_path):
    env = {"FOLLOWS_DATA_DIR": tmp_path, "REDIS_URL": ""}

    refused = run_follows("serve", "--no-migrate", "--port", 0, env=env)
    upgraded = run_follows("db", "upgrade", env=env, check=True)

    assert refused.returncode == 1
    assert refused.stderr.endswith("follows db upgrade\n")
    assert upgraded.stderr == f"Created the database: SQLite, {tmp_path}/follows.db\n"
    with Served("--no-migrate", env=env, workers=1) as server:
        assert server.run("db", "current").endswith("(head)")


@pytest.mark.slow
def test_going_back_from_the_first_revision_is_refused(tmp_path):
    env = {"FOLLOWS_DATA_DIR": tmp_path}
    run_follows("db", "upgrade", "0001", env=env, check=True)

    refused = run_follows("db", "downgrade", "base", env=env)

    assert refused.returncode == 1
    assert "would delete all data" in refused.stderr
    assert run_follows("db", "current", env=env).stdout.strip() == "0001"


@pytest.mark.slow
def test_a_script_can_create_the_tables_but_not_rebuild_search(tmp_path):
    env = {"FOLLOWS_DATA_DIR": tmp_path}

    script = run_follows("db", "upgrade", "0002", "--sql", env=env, check=True)
    refused = run_follows("db", "upgrade", "0001:0002", "--sql", env=env)

    assert "term VARCHAR(500)" in script.stdout
    assert refused.returncode == 1
    assert "without --sql" in refused.stderr
