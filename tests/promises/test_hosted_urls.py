"""URLs as providers print them, with servers of the test's own in the place of theirs."""

import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from follows.db import engines, schema
from follows.db.connection import Connection, current_database
from follows.db.models import db
from follows.errors import SetupError
from follows.factory import create_bare_app
from follows.settings import Settings
from tests.support import servers
from tests.support.hosted import Authority
from tests.support.proxy import Proxy

USES_TLS = {
    "mysql": "SELECT variable_value <> '' FROM information_schema.session_status"
    " WHERE variable_name = 'SSL_CIPHER'",
    "postgresql": "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
}
slow = pytest.mark.slow


@pytest.fixture(scope="module")
def authority():
    # Not under pytest's own folder, which PostgreSQL's user may not enter.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Authority(Path(folder))


@pytest.fixture(scope="module")
def files(authority, tmp_path_factory):
    certificate, key = authority.issue("client")
    stranger = Authority(tmp_path_factory.mktemp("stranger")).certificate
    return {"ca": authority.certificate, "stranger": stranger, "cert": certificate, "key": key}


@pytest.fixture(scope="module")
def mariadb(authority):
    certificate, key = authority.issue("mariadb")
    tls = [f"--ssl-ca={authority.certificate}", f"--ssl-cert={certificate}", f"--ssl-key={key}"]
    with servers.MariaDB(*tls, "--debug-no-sync") as server:
        server.create_database("follows")
        server.execute("CREATE USER carded@localhost REQUIRE X509")
        server.execute("GRANT ALL ON follows.* TO carded@localhost")
        yield server


@pytest.fixture(scope="module")
def postgresql(authority):
    certificate, key = authority.issue("postgresql", servers.PostgreSQL.run_as)
    tls = ["--ssl=on", f"--ssl_cert_file={certificate}", f"--ssl_key_file={key}"]
    with servers.PostgreSQL(*tls) as server:
        server.execute("""CREATE USER "app.project" PASSWORD 'p@ss/word'""")
        rules = server.directory / "data" / "pg_hba.conf"
        rules.write_text('host all "app.project" all scram-sha-256\n' + rules.read_text())
        server.execute("SELECT pg_reload_conf()")
        yield server


def outcome(url):
    """Either "tls", "plain", or the message that a command would stop with."""
    try:
        with create_bare_app(Settings(Path("/unused"), url, "")).app_context():
            try:
                with schema.locked(create=False), closing(Connection(current_database())) as it:
                    return "tls" if it.execute(USES_TLS[it.dialect])[0][0] else "plain"
            finally:
                db.engine.dispose()
    except SetupError as error:
        return error.message


@slow
@pytest.mark.parametrize(
    ("host", "options", "expected"),
    [
        ("127.0.0.1", "", "tls"),
        ("127.0.0.1", "reconnect=true", "tls"),
        ("127.0.0.1", "ssl=true", "tls"),
        ("127.0.0.1", "ssl=false", "plain"),
        ("127.0.0.1", "ssl_disabled=false", "tls"),
        ("127.0.0.1", "ssl_disabled=true", "plain"),
        ("127.0.0.1", "ssl-mode=REQUIRED", "tls"),
        ("127.0.0.1", "ssl-mode=DISABLED", "plain"),
        ("127.0.0.1", "useSSL=true&verifyServerCertificate=false", "tls"),
        ("127.0.0.1", "ssl_ca={ca}", "tls"),
        ("127.0.0.1", "ssl_ca={ca}&ssl_verify_cert=true", "tls"),
        ("127.0.0.1", "ssl_ca={ca}&ssl_verify_cert=true&ssl_verify_identity=true", "tls"),
        ("127.0.0.1", "ssl-mode=VERIFY_IDENTITY&ssl-ca={ca}", "tls"),
        ("127.0.0.1", "ssl_ca={stranger}", "certificate verify failed"),
        ("127.0.0.1", "ssl_ca={stranger}&ssl_verify_cert=true", "certificate verify failed"),
        ("127.0.0.1", "ssl_ca={stranger}&ssl-mode=REQUIRED", "certificate verify failed"),
        ("127.0.0.1", "ssl_ca={stranger}&ssl_verify_cert=false", "tls"),
        ("127.0.0.1", "ssl_verify_cert=true", "certificate verify failed"),
        ("localhost", "ssl_ca={ca}", "Hostname mismatch"),
        ("localhost", "ssl_ca={ca}&ssl_verify_identity=true", "Hostname mismatch"),
        ("localhost", "ssl_ca={ca}&ssl-mode=VERIFY_IDENTITY", "Hostname mismatch"),
        ("localhost", "ssl_ca={ca}&ssl-mode=VERIFY_CA", "tls"),
        ("localhost", "ssl_ca={ca}&ssl_verify_identity=false", "tls"),
        ("localhost", "ssl_ca={ca}&ssl_check_hostname=false", "tls"),
    ],
)
def test_a_mysql_url_means_what_it_says(mariadb, files, host, options, expected):
    url = f"mysql://root@{host}:{mariadb.port}/follows?{options.format(**files)}"

    assert_outcome(url, expected)


def assert_outcome(url, expected):
    found = outcome(url)
    assert found == expected if expected in ("tls", "plain") else expected in found, found


@slow
def test_a_client_certificate_is_shown_to_mysql(mariadb, files):
    url = f"mysql://carded@127.0.0.1:{mariadb.port}/follows?ssl_ca={files['ca']}"

    assert_outcome(url, "Access denied")
    assert_outcome(f"{url}&ssl_cert={files['cert']}&ssl_key={files['key']}", "tls")


@slow
def test_mysql_is_reached_over_a_unix_socket(mariadb):
    socket = mariadb.directory / "data" / "socket"

    assert_outcome(f"mysql://root@localhost/follows?unix_socket={socket}&ssl=false", "plain")


@slow
@pytest.mark.parametrize("options", ["ssl=true", "ssl-mode=REQUIRED", "sslmode=require"])
@pytest.mark.parametrize("name", ["mariadb", "postgresql"])
def test_a_server_without_tls_is_refused_when_the_url_asks_for_it(request, name, options):
    url = request.getfixturevalue(f"{name}_server").url("follows")

    assert_outcome(f"{url}?{options}", "required")


@slow
@pytest.mark.parametrize(
    ("host", "options", "expected"),
    [
        pytest.param("127.0.0.1", "", "tls", id="Heroku"),
        pytest.param("127.0.0.1", "sslmode=require&channel_binding=require", "tls", id="Neon"),
        pytest.param("127.0.0.1", "sslmode=require&supa=base-pooler.x", "tls", id="Supabase"),
        pytest.param("127.0.0.1", "pgbouncer=true&connection_limit=1", "tls", id="for Prisma"),
        pytest.param("127.0.0.1", "sslmode=verify-full&sslrootcert={ca}", "tls", id="RDS"),
        ("127.0.0.1", "ssl=true", "tls"),
        ("127.0.0.1", "sslmode=no-verify", "tls"),
        ("127.0.0.1", "sslmode=disable", "plain"),
        ("127.0.0.1", "options=-c%20search_path%3Dpublic&application_name=mine", "tls"),
        ("127.0.0.1", "sslmode=verify-full&sslrootcert={stranger}", "certificate verify failed"),
        ("localhost", "sslmode=verify-full&sslrootcert={ca}&hostaddr=127.0.0.1", "does not match"),
        ("localhost", "sslmode=verify-ca&sslrootcert={ca}", "tls"),
    ],
)
def test_a_postgresql_url_means_what_it_says(postgresql, files, host, options, expected):
    address = f"app.project:p%40ss%2Fword@{host}:{postgresql.port}"

    assert_outcome(f"postgres://{address}/postgres?{options.format(**files)}", expected)


@slow
@pytest.mark.parametrize("name", ["mariadb", "postgresql"])
def test_connect_timeout_gives_a_database_the_time_to_wake(request, name):
    server = request.getfixturevalue(f"{name}_server")
    with Proxy(server.port) as relay:
        relay.greeting_delay = 2.3
        url = server.url("follows").replace(f":{server.port}/", f":{relay.port}/")

        assert_outcome(f"{url}?connect_timeout=15", "plain")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("ssl-mode=sometimes", "ssl-mode as one of disable, prefer, require"),
        ("ssl_disabled=perhaps", "ssl_disabled as true or false"),
        ("ssl=true&ssl_disabled=true", "both on and off"),
        ("ssl_verify_identity=true&ssl-mode=DISABLED", "both on and off"),
        ("connect_timeout=soon", "connect_timeout in whole seconds"),
        ("ssl_ca=/nowhere/ca.pem", "/nowhere/ca.pem: No such file"),
    ],
)
def test_an_option_that_cannot_be_followed_is_named(options, cause):
    message = outcome(f"mysql://app:secret@127.0.0.1:{servers.free_port()}/follows?{options}")

    assert "DATABASE_URL" in message
    assert cause in message
    assert "secret" not in message


@pytest.mark.parametrize("scheme", ["mysql", "postgresql"])
def test_a_url_that_was_read_reads_the_same_again(scheme):
    url = engines.parse_url(f"{scheme}://app@127.0.0.1/follows?ssl=true&ssl_ca=ca.pem", "URL")

    assert engines.parse_url(url.render_as_string(), "URL") == url
