import pytest

from tests.support import servers
from tests.support.rig import be_patient, rigged


@pytest.fixture
def cache():
    return "absent"


@pytest.fixture
def redis(redis_server):
    redis_server.call("FLUSHALL")
    return redis_server


@pytest.fixture
def own_redis():
    """For tests that stop it or change its settings."""
    with servers.Redis() as server:
        yield server


@pytest.fixture
def rig(site, redis, monkeypatch):
    be_patient(monkeypatch)
    with rigged(site.app, redis.url) as made:
        yield made
