"""Real servers on loopback, each in a temporary directory of its own."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psycopg
import pymysql
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support.programs import require

AS_ROOT = os.geteuid() == 0

_given_ports = set()


def free_port():
    """Below the range of outgoing connections, which could take it before its server does."""
    while True:
        port = 10_000 + secrets.randbelow(22_000)
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            if port not in _given_ports:
                _given_ports.add(port)
                return port


def wait_until(condition, seconds=30, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.02)
    return result


class Server:
    """Use as a context manager. `start` may be called again after `stop` or `kill`."""

    run_as = None
    # A command that stands before each of the server's own.
    prefix = ()
    stop_signal = signal.SIGTERM

    def __init__(self, *options):
        self.options = list(options)
        self.port = free_port()
        self.process = None

    def __enter__(self):
        self.directory = Path(tempfile.mkdtemp(prefix="follows-test-"))
        try:
            if self.run_as:
                shutil.chown(self.directory, self.run_as)
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self.process:
            self.discard()
        shutil.rmtree(self.directory)

    def prepare(self):
        pass

    def run(self, *command):
        done = subprocess.run(
            [*self.prefix, *command],
            capture_output=True,
            text=True,
            user=self.run_as,
            cwd=self.directory,
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        with (self.directory / "log").open("a") as log:
            self.process = subprocess.Popen(
                [*self.prefix, *self.command()],
                stdout=log,
                stderr=log,
                user=self.run_as,
                cwd=self.directory,
                start_new_session=True,
            )
        self.wait_until_started()

    def wait_until_started(self):
        wait_until(self._has_started, 90, type(self).__name__)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(60)

    def discard(self):
        if self.process.poll() is None:
            self.thaw()
            self.stop()

    def kill(self):
        self._signal_all(signal.SIGKILL)
        self.process.wait()

    def freeze(self):
        self._signal_all(signal.SIGSTOP)

    def thaw(self):
        self._signal_all(signal.SIGCONT)

    def _signal_all(self, number):
        if self.process.poll() is not None:
            return
        # Stopped first, so that it starts no child meanwhile. PostgreSQL's leave its group.
        self.process.send_signal(signal.SIGSTOP)
        children = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True)
        for child in children.stdout.split():
            with suppress(ProcessLookupError):
                os.kill(int(child), number)
        os.killpg(self.process.pid, number)

    def _has_started(self):
        assert self.process.poll() is None, (self.directory / "log").read_text()
        try:
            self.ping()
        except (OSError, redis.RedisError, pymysql.Error, psycopg.Error):
            return False
        return True


class Redis(Server):
    def __init__(self, *options, password=None, tls=None):
        """`tls` holds the paths of a self-signed certificate and its key."""
        secured = ["--requirepass", password, "--masterauth", password] if password else []
        super().__init__(*options, *secured)
        self.password, self.tls = password, tls

    @property
    def url(self):
        user = f":{self.password}@" if self.password else ""
        return f"redis{'s' * bool(self.tls)}://{user}127.0.0.1:{self.port}"

    def command(self):
        return [require("redis-server"), *self.listening_options(), "--save", "", *self.options]

    def listening_options(self):
        options = {"bind": "127.0.0.1", "port": self.port}
        if self.tls:
            options |= {"port": 0, "tls-port": self.port, "tls-auth-clients": "no"}
            options |= dict.fromkeys(("tls-cert-file", "tls-ca-cert-file"), self.tls[0])
            options |= {"tls-key-file": self.tls[1], "tls-replication": "yes", "tls-cluster": "yes"}
        return [word for name, value in options.items() for word in (f"--{name}", str(value))]

    def call(self, *command):
        options = {"ssl": True, "ssl_ca_certs": self.tls[0]} if self.tls else {}
        options |= {"password": self.password, "retry": Retry(NoBackoff(), 0)}
        with redis.Redis("127.0.0.1", self.port, **options) as client:
            return client.execute_command(*command)

    def ping(self):
        self.call("PING")


class DatabaseServer(Server):
    def create_database(self, name):
        """Returns its URL."""
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def ping(self):
        self.execute("SELECT 1")


class MariaDB(DatabaseServer):
    def url(self, name):
        return f"mysql://root@127.0.0.1:{self.port}/{name}"

    def prepare(self):
        require("mariadbd")
        self.run(
            require("mariadb-install-db"),
            *self._shared_options(),
            "--auth-root-authentication-method=normal",
            "--skip-test-db",
            "--debug-no-sync",
        )

    def command(self):
        address = ["--bind-address=127.0.0.1", f"--port={self.port}", "--socket=socket"]
        return [require("mariadbd"), *self._shared_options(), *address, *self.options]

    def execute(self, statement):
        connection = pymysql.connect(host="127.0.0.1", port=self.port, user="root", autocommit=True)
        with connection, connection.cursor() as cursor:
            cursor.execute(statement)
            return cursor.fetchall()

    def _shared_options(self):
        user = ["--user=root"] if AS_ROOT and not self.run_as else []
        # One that starts deletes the temporary tables that it finds, another server's too.
        folders = [f"--datadir={self.directory}/data", f"--tmpdir={self.directory}"]
        return ["--no-defaults", *folders, *user]


class PostgreSQL(DatabaseServer):
    # It refuses to run as root.
    run_as = "nobody" if AS_ROOT else None
    stop_signal = signal.SIGINT

    def url(self, name):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def prepare(self):
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8"]
        self.run(require("initdb"), "--no-sync", *options, "data")

    def command(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [require("postgres"), "-D", "data", *address, *self.options]

    def execute(self, statement):
        with closing(psycopg.connect(self.url("postgres"), autocommit=True)) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []
