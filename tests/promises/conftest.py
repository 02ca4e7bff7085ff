import secrets

import pytest

from tests.conftest import GIVEN_DATABASE


@pytest.fixture
def redis_url(redis_server):
    return redis_server.url


@pytest.fixture
def new_database(engine, tmp_path, request):
    """The URL of a database that no other test uses, unless the tests were given one."""
    if GIVEN_DATABASE:
        request.getfixturevalue("site")
        return GIVEN_DATABASE
    if engine == "sqlite":
        return f"sqlite:///{tmp_path}/follows.db"
    return request.getfixturevalue(f"{engine}_server").create_database(f"t{secrets.token_hex(4)}")
