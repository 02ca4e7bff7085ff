"""What stands between a site and a hosted database: a pooler, and TLS."""

import shutil
import subprocess
from contextlib import closing, contextmanager

import psycopg

from tests.support.programs import require
from tests.support.servers import AS_ROOT, Server


class PgBouncer(Server):
    """In transaction mode, and taking its few connections in turn, so that clients share them."""

    run_as = "nobody" if AS_ROOT else None

    def __init__(self, target_port):
        super().__init__()
        self.target_port = target_port

    def url(self, name):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def prepare(self):
        (self.directory / "users.txt").write_text('"postgres" ""\n')
        (self.directory / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.target_port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = trust\nauth_file = users.txt\nadmin_users = postgres\n"
            "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n"
        )

    def command(self):
        return [require("pgbouncer"), "pgbouncer.ini"]

    def ping(self):
        with closing(psycopg.connect(self.url("postgres"))) as connection:
            connection.execute("SELECT 1")

    @contextmanager
    def paused(self):
        """It leaves the server, and its clients wait without losing their connections."""
        with closing(psycopg.connect(self.url("pgbouncer"), autocommit=True)) as console:
            console.execute("PAUSE")
            yield
            console.execute("RESUME")

    def discard(self):
        self.kill()


class Authority:
    """A certificate authority in `folder`."""

    def __init__(self, folder):
        self.folder = folder
        self.certificate, self._key = self._make("authority")

    def issue(self, name, owner=None):
        """The paths of a certificate that is valid for 127.0.0.1 alone, and of its key."""
        files = self._make(
            name,
            *("-CA", self.certificate, "-CAkey", self._key),
            *("-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"),
        )
        if owner:
            shutil.chown(files[1], owner)
        return files

    def _make(self, name, *options):
        certificate, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
        command = [require("openssl"), *request.split(), "-keyout", key, "-out", certificate]
        subprocess.run([*command, *options], check=True, capture_output=True)
        return certificate, key
