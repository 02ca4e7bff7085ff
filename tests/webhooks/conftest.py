import pytest

from follows.webhooks import endpoints
from follows.worker import background
from tests.promises.conftest import new_database  # noqa: F401
from tests.support.receiver import Receiver
from tests.support.running import Running


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def running(receiver, tmp_path, new_database, monkeypatch):  # noqa: F811
    """A site with its real worker, which stops before the receiver does."""
    monkeypatch.setattr(background, "PASS_SECONDS", 0.03)
    with Running(tmp_path, new_database) as running:

        def send_to(receiver, *types, url=None):
            webhook_id, receiver.secret = running.run(endpoints.add, url or receiver.url, types)
            return webhook_id

        running.send_to = send_to
        yield running
