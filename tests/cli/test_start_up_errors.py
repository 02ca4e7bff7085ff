"""Whatever stops a command is told in one line, which names the cause."""

import signal
import socket
import subprocess
from functools import partial

import pytest

from follows.db.sqlite.file_locks import file_lock
from follows.settings import VARIABLES
from tests.support.processes import FOLLOWS, environment, run_follows
from tests.support.servers import free_port, wait_until

WRONG_SETTINGS = {
    "DATABASE_URL": "oracle://scott:hunter2@127.0.0.1/x",
    "REDIS_URL": "http://:hunter2@127.0.0.1",
    "FOLLOWS_PUBLIC_URL": "follows.example.com",
    "FOLLOWS_TRUSTED_PROXIES": "yes",
    "FOLLOWS_CORS_ORIGINS": "*",
    "FOLLOWS_DAILY_FOLLOW_LIMIT": "-1",
    "FOLLOWS_FOLLOWING_LIMIT": "7,500",
    "FOLLOWS_FOLLOWING_RATIO": "nan",
    "FOLLOWS_HOURLY_SIGN_UP_LIMIT": "many",
    "FOLLOWS_OPEN_API": "maybe",
    "FOLLOWS_ACCESS_LOG": "2",
    "FOLLOWS_DATA_DIR": "/dev/null/instance",
}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *WRONG_SETTINGS.items(),
        ("DATABASE_URL", "sqlite:///follows.db?timeout=abc"),
        ("FOLLOWS_DATA_DIR", "~nobody-of-this-name/follows"),
    ],
)
def test_a_wrong_setting_is_named(command, monkeypatch, name, value):
    assert name in VARIABLES
    monkeypatch.setenv(name, value)

    status, out, err = command("key", "create", "mine")

    assert (status, out) == (1, "")
    assert name in err.splitlines()[-1]
    assert "hunter2" not in err


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--host", "0.0.0.0"], "set FOLLOWS_PUBLIC_URL"),
        (["--host", "0.0.0.0", "--demo"], "loopback only"),
        (["--host", "a..b"], "not an address or a known host name"),
    ],
)
def test_serve_refuses_before_it_touches_anything(command, tmp_path, args, cause):
    status, _, err = command("serve", *args)

    assert status == 1
    assert cause in err
    assert not (tmp_path / "instance").exists()


def test_serve_refuses_a_port_that_another_program_offers_to_share(command):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as other:
        port = other.getsockname()[1]

        status, _, err = command("serve", "--port", port)

    assert (status, err) == (
        1,
        f"Error: Port {port} is already in use. Choose another with --port.",
    )


def test_serve_names_a_metrics_folder_that_is_missing(command, monkeypatch, tmp_path):
    monkeypatch.setenv("PROMETHEUS_MULTIPROC_DIR", str(tmp_path / "missing"))

    assert "Check PROMETHEUS_MULTIPROC_DIR" in command("serve", "--port", 0).err


@pytest.mark.parametrize("scheme", ["mysql", "postgresql"])
def test_an_unknown_option_of_the_database_url_is_named(command, monkeypatch, scheme):
    monkeypatch.setenv("DATABASE_URL", f"{scheme}://me@127.0.0.1:{free_port()}/x?ssl-mood=on")

    status, _, err = command("check")

    assert status == 1
    assert "DATABASE_URL" in err
    assert "ssl-mood" in err


def test_a_file_that_is_no_database_is_left_as_it_is(command, tmp_path):
    database = tmp_path / "instance" / "follows.db"
    database.parent.mkdir()
    database.write_text("not a database\n" * 500)

    status, _, err = command("user", "create", "ada")

    assert status == 1
    assert f"{database}): file is not a database" in err
    assert "follows restore FILE" in err
    assert database.read_text() == "not a database\n" * 500


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["mysql", "postgresql"])
def test_an_unreachable_database_is_one_line_without_its_password(scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"{scheme}://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/follows"

        done = run_follows("serve", "--port", 0, env={"DATABASE_URL": url})

    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert "DATABASE_URL" in line
    assert "hunter2" not in line


@pytest.mark.slow
def test_a_data_directory_that_cannot_be_made_stops_serve_in_one_line():
    done = run_follows("serve", "--port", 0, env={"FOLLOWS_DATA_DIR": "/dev/null/instance"})

    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert "FOLLOWS_DATA_DIR" in line


@pytest.mark.slow
@pytest.mark.parametrize("interruption", ["Ctrl-C", "closed pipe"])
def test_an_interrupted_command_leaves_no_traceback(tmp_path, interruption):
    env = environment({"FOLLOWS_DATA_DIR": tmp_path, "PYTHONUNBUFFERED": None})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell's background job ignores Ctrl-C, and its children would too.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [*FOLLOWS, "key", "create", "mine"], env=env, preexec_fn=heed, **pipes
    ) as process:
        if interruption == "closed pipe":
            process.stdout.close()
        else:
            with file_lock(tmp_path / "follows.db-migration"):
                wait_until((tmp_path / "follows.db").exists)
                process.send_signal(signal.SIGINT)
                process.wait(30)
        errors = process.stderr.read()

    assert process.returncode != 0
    assert len(errors.strip().splitlines()) == 1, errors
