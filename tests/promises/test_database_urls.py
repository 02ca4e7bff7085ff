import pytest

from follows.db import engines
from follows.errors import SetupError
from follows.factory import create_app
from follows.settings import Settings


def test_a_url_with_several_hosts_is_read_and_printed_without_its_password():
    url = engines.parse_url("mariadb://app:se,cr%40et@one:3307,two,[::1]:3308/follows", "URL")

    assert engines.cluster_nodes(url) == [("one", 3307), ("two", 3306), ("::1", 3308)]
    assert url.password == "se,cr@et"
    assert engines.describe(url) == "mysql://app:***@one:3307,two,[::1]:3308/follows"


def test_a_comma_in_a_password_is_no_list_of_hosts():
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
def test_a_wrong_list_of_hosts_is_named_without_the_password(text):
    with pytest.raises(SetupError, match="DATABASE_URL") as caught:
        engines.parse_url(text, "DATABASE_URL")

    assert "secret" not in caught.value.message


@pytest.mark.slow
def test_several_hosts_are_refused_unless_they_are_a_galera_cluster(mariadb_server, tmp_path):
    host = f"127.0.0.1:{mariadb_server.port}"

    with pytest.raises(SetupError, match="not a node of a Galera cluster"):
        create_app(Settings(tmp_path, f"mysql://root@{host},{host}/follows", ""))
