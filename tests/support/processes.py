"""Real `follows` processes, which take no setting from the environment that runs the tests."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from follows.errors import SetupError
from follows.server import address
from tests.support.forking import Forked
from tests.support.servers import free_port, wait_until

FOLLOWS = (str(Path(sys.executable).with_name("follows")),)
ALTERED_FOLLOWS = Path(__file__).with_name("altered_follows.py")

_SETTINGS = re.compile("FOLLOWS_.*|DATABASE_URL|REDIS_URL|PROMETHEUS_MULTIPROC_DIR")


def environment(env=None):
    """A value of None in `env` leaves that variable unset."""
    outer = {name: value for name, value in os.environ.items() if not _SETTINGS.fullmatch(name)}
    return {name: str(value) for name, value in (outer | (env or {})).items() if value is not None}


def start(command, env, cwd, **streams):
    """In a session of its own. Benchmarks, and other programs than ours, start the usual way."""
    script = command[1:] if command[0] == sys.executable else command
    is_ours = str(script[0]) in (*FOLLOWS, str(ALTERED_FOLLOWS))
    changes_python = any(name.startswith(("PYTHON", "LC_", "LANG")) for name in env or ())
    in_a_test = "PYTEST_CURRENT_TEST" in os.environ and sys.platform == "linux"
    if is_ours and in_a_test and not changes_python:
        return Forked(script, env=environment(env), cwd=cwd, **streams)
    return subprocess.Popen(
        command, env=environment(env), cwd=cwd, start_new_session=True, **streams
    )


def run_follows(*args, env=None, check=False, program=FOLLOWS, input="", cwd=None, timeout=120):
    """Returns the CompletedProcess, with text.

    Without FOLLOWS_DATA_DIR or `cwd`, the data goes to a directory that is thrown away.
    """
    command = [*program, *map(str, args)]
    with ExitStack() as held:
        scratch = held.enter_context(tempfile.TemporaryDirectory())
        given, out, err = (
            Path(held.enter_context(tempfile.NamedTemporaryFile()).name) for _ in range(3)
        )
        given.write_text(input)
        with given.open() as stdin, out.open("w") as stdout, err.open("w") as stderr:
            process = start(command, env, cwd or scratch, stdin=stdin, stdout=stdout, stderr=stderr)
        held.callback(process.wait)
        held.callback(process.kill)
        status = process.wait(timeout)
        done = subprocess.CompletedProcess(command, status, out.read_text(), err.read_text())
    assert not (check and done.returncode), done.stderr
    return done


class Served:
    """`with Served("--demo", env={"REDIS_URL": ""}) as server:` runs `follows serve --demo`.

    `start` may be called again after `stop` or `kill`, and keeps the port and the data.
    Without FOLLOWS_DATA_DIR, the data is in a directory that goes at the end of the block.
    """

    def __init__(self, *args, env=None, workers=2, program=FOLLOWS):
        self.args = [*map(str, args)]
        self.env = dict(env or {})
        self.workers = workers
        self.program = program
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None

    def __enter__(self):
        self._scratch = tempfile.TemporaryDirectory(prefix="follows-test-")
        self._log = Path(self._scratch.name, "output")
        self._log.touch()
        self.data_dir = Path(
            self.env.setdefault("FOLLOWS_DATA_DIR", Path(self._scratch.name, "instance"))
        )
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        try:
            if self.process:
                self.stop()
        finally:
            if self.process:
                self.kill()
            for left_by_a_kill in self.metrics_folders():
                shutil.rmtree(left_by_a_kill, ignore_errors=True)
            self._scratch.cleanup()

    @property
    def output(self):
        """Standard output and standard error of every start so far."""
        return self._log.read_text()

    def command(self):
        options = ["--port", str(self.port), "--workers", str(self.workers)]
        return [*self.program, "serve", *options, *self.args]

    def start(self):
        self._earlier_output = len(self.output)
        with self._log.open("a") as log, Path(os.devnull).open() as nothing:
            streams = {"stdin": nothing, "stdout": log, "stderr": log}
            self.process = start(self.command(), self.env, self._scratch.name, **streams)
        wait_until(self._has_started, 120, "the server")

    def stop(self):
        """SIGTERM to the parent alone. Returns the exit status."""
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        """SIGKILL to the parent and its workers."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            wait_until(self.port_is_free, what="the workers to go")

    def run(self, *args, **options):
        """Runs a command on this site, which must succeed. Returns its standard output."""
        done = run_follows(*args, env=self.env, check=True, program=self.program, **options)
        return done.stdout.strip()

    def metrics_folders(self):
        return list(Path("/dev/shm").glob(f"follows-metrics-127.0.0.1-{self.port}-*"))

    def port_is_free(self):
        try:
            with address.claimed(address.Address("127.0.0.1", self.port)):
                return True
        except SetupError:
            return False

    def is_ready(self):
        return "Follows is serving" in self.output[self._earlier_output :]

    def _has_started(self):
        assert self.process.poll() is None, self.output
        return self.is_ready()
