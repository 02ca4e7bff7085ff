"""A database server that allows fewer connections than there are threads."""

import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from follows.db.connection import Connection, current_database
from tests.conftest import GIVEN_DATABASE
from tests.support.running import Running

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(bool(GIVEN_DATABASE), reason="It makes a user of the database server"),
    pytest.mark.parametrize("engine", ["mariadb", "postgresql"]),
]


@pytest.fixture
def url_allowing_four(engine, request):
    server, name = request.getfixturevalue(f"{engine}_server"), f"t{secrets.token_hex(4)}"
    url = server.create_database(name)
    if engine == "mariadb":
        server.execute(f"CREATE USER {name}@localhost WITH MAX_USER_CONNECTIONS 4")
        server.execute(f"GRANT ALL ON {name}.* TO {name}@localhost")
        return url.replace("root@", f"{name}@")
    server.execute(f"CREATE USER {name} CONNECTION LIMIT 4")
    server.execute(f"ALTER DATABASE {name} OWNER TO {name}")
    return url.replace("postgres@", f"{name}@")


def test_open_connections_go_on_serving_and_others_wait_their_turn(url_allowing_four, tmp_path):
    def hold_a_connection():
        with closing(Connection(current_database())):
            time.sleep(0.05)

    def visit(fan):
        site.run(hold_a_connection)
        return site.follow(fan, star), site.call("GET", f"/users/{fan}/following").status_code

    with Running(tmp_path, url_allowing_four) as site, ThreadPoolExecutor(12) as threads:
        star, *fans = site.new_users(37)

        assert set(threads.map(visit, fans)) == {(201, 200)}
        assert not site.run(current_database).outage.ongoing
