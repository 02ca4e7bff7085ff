import secrets

import pytest


@pytest.fixture
def new_database(engine, tmp_path, request):
    """Each call gives the URL of another database with no tables."""

    def create():
        name = f"empty_{secrets.token_hex(4)}"
        if engine == "sqlite":
            return f"sqlite:///{tmp_path}/{name}.db"
        return request.getfixturevalue(f"{engine}_server").create_database(name)

    return create


@pytest.fixture
def empty_database(new_database):
    return new_database()
