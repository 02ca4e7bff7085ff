"""Starts `follows` by a fork of a Python that has imported its libraries, which saves a second.

The result is a process like any other, with its own session, environment and files. Run as a
script, this file is that Python. It ends when the tests do.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

# Nothing that reads the environment as it is imported, as prometheus_client does.
LIBRARIES = (
    "alembic.command", "argon2", "babel.dates", "babel.messages.pofile", "flask_migrate",
    "follows.db.connection", "follows.db.models", "follows.common.text", "msgspec", "psycopg",
    "redis",
    "sqlalchemy.dialects.mysql", "sqlalchemy.dialects.postgresql", "sqlalchemy.dialects.sqlite",
    "urllib3", "waitress",
)  # fmt: skip

_asking = threading.Lock()


class Forked:
    """As much of `subprocess.Popen` as the tests use. `command` begins with a Python script."""

    def __init__(self, command, *, env, cwd, stdin, stdout, stderr):
        self.args, self.returncode = command, None
        self._news, theirs = os.pipe()
        request = json.dumps([list(map(str, command)), env, str(cwd)]).encode()
        files = [stdin.fileno(), stdout.fileno(), stderr.fileno(), theirs]
        with _asking:
            socket.send_fds(_parent(), [request], files)
        os.close(theirs)
        self.pid = int(os.read(self._news, 10))

    def poll(self, seconds=0):
        if self.returncode is None:
            news = select.poll()
            news.register(self._news)
            if news.poll(None if seconds is None else seconds * 1000):
                self.returncode = int(os.read(self._news, 10))
                os.close(self._news)
        return self.returncode

    def wait(self, timeout=None):
        if self.poll(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


@cache
def _parent():
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        process = subprocess.Popen([sys.executable, "-P", __file__], stdin=theirs)
    atexit.register(process.wait)
    atexit.register(ours.close)
    return ours


def _fork_for_each_request():
    """Returns only in a new process, with what that is to run."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(fileno=os.dup(0)) as requests:
        while True:
            request, files, *_ = socket.recv_fds(requests, 1 << 20, 4)
            if not request:
                os._exit(0)
            if not os.fork():
                break
            for file in files:
                os.close(file)
    # The tests cannot wait for a process that is not their child, so this one does it for them.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    *streams, news = files
    if pid := os.fork():
        os.write(news, b"%10d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
    os.setsid()
    os.write(news, b"%10d" % os.getpid())
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    for file in files:
        os.close(file)
    return json.loads(request)


if __name__ == "__main__":
    for library in LIBRARIES:
        importlib.import_module(library)
    gc.freeze()
    sys.argv, env, cwd = _fork_for_each_request()
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    # The name that ps shows.
    Path("/proc/self/comm").write_text(Path(sys.argv[0]).name)
    runpy.run_path(sys.argv[0], run_name="__main__")
