import secrets

import pytest


@pytest.fixture
def empty_database(engine, tmp_path, request):
    """The URL of a database with no tables, for this test alone."""
    if engine == "sqlite":
        return f"sqlite:///{tmp_path}/follows.db"
    server = request.getfixturevalue(f"{engine}_server")
    return server.create_database(f"empty_{secrets.token_hex(4)}")
