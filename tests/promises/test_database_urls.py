import re
import sys

import pytest

from follows.db import engines
from follows.errors import SetupError
from follows.factory import create_app
from follows.settings import Settings
from tests.support.servers import free_port


def test_a_url_with_several_servers_is_read_and_printed_without_its_password():
    url = engines.parse_url("mariadb://app:se,cr%40et@one:3307,two,[::1]:3308/follows", "URL")

    assert engines.cluster_nodes(url) == [("one", 3307), ("two", 3306), ("::1", 3308)]
    assert url.password == "se,cr@et"
    assert engines.describe(url) == "mysql://app:***@one:3307,two,[::1]:3308/follows"


def test_a_comma_in_a_password_is_no_list_of_servers():
    url = engines.parse_url("mysql://app:a,b/c@one/follows", "URL")

    assert (url.host, url.password, engines.cluster_nodes(url)) == ("one", "a,b/c", [])


@pytest.mark.parametrize(
    "text",
    [
        "mysql://app:secret@one,/follows",
        "mysql://app:secret@one:port,two/follows",
        "mysql://app:secret@one,two",
        "postgresql://app:secret@one,two/follows",
    ],
)
def test_a_wrong_list_of_servers_is_named_without_the_password(text):
    with pytest.raises(SetupError, match="DATABASE_URL") as caught:
        engines.parse_url(text, "DATABASE_URL")

    assert "secret" not in caught.value.message


@pytest.mark.parametrize("password", ["hun@ter2", "@hun@ter2@", "hun@ter2/x?y", "h/un@ter2:9,x"])
@pytest.mark.parametrize("rest", ["one/follows", "one:3307,two/follows?program_name=a@b/c"])
def test_a_password_may_hold_an_at_sign(password, rest):
    url = engines.parse_url(f"mysql://app:{password}@{rest}", "URL")

    assert url.password == password
    assert engines.describe(url) == f"mysql://app:***@{rest.partition('?')[0]}"


@pytest.mark.parametrize("scheme", ["mysql", "postgresql"])
@pytest.mark.parametrize("rest", ["127.0.0.1:{port}/follows", "127.0.0.1:{port}", "127.0.0.1:x/y"])
def test_no_part_of_such_a_password_is_printed(scheme, rest, tmp_path, caplog):
    url = f"{scheme}://app:hun@ter2@{rest.format(port=free_port())}"

    with pytest.raises(SetupError) as caught:
        create_app(Settings(tmp_path, url, ""))

    assert not re.search("hun|ter2", caught.value.message + caplog.text)


@pytest.mark.parametrize(("scheme", "driver"), [("mysql", "pymysql"), ("postgresql", "psycopg")])
def test_a_missing_driver_is_named_with_its_extra(scheme, driver, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, driver, None)

    with pytest.raises(SetupError, match=rf"pip install .*\[{scheme}\]"):
        create_app(Settings(tmp_path, f"{scheme}://app@127.0.0.1:{free_port()}/follows", ""))


@pytest.mark.slow
def test_several_servers_are_refused_unless_they_are_a_galera_cluster(mariadb_server, tmp_path):
    host = f"127.0.0.1:{mariadb_server.port}"

    with pytest.raises(SetupError, match="not a node of a Galera cluster"):
        create_app(Settings(tmp_path, f"mysql://root@{host},{host}/follows", ""))
