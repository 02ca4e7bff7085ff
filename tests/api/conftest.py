import pytest

from follows.db.connection import Connection


class Statements(list):
    """The text and parameters of each, but for those that begin and end a transaction."""

    def run_by(self, client, call, **options):
        """Straight to the app, without the worker's pass or the warming read."""
        method, path = call.split()
        if getattr(client, "key", None):
            options["headers"] = {"Authorization": f"Bearer {client.key}"}
        self.clear()
        assert client.http.open(path, method=method, buffered=True, **options).status_code < 300
        return list(self)


@pytest.fixture
def statements(monkeypatch):
    seen, execute, run_many = Statements(), Connection.execute, Connection.run_many

    def record(self, text, params=None, recurs=False):
        if params is not None:
            seen.append((text, params))
        return execute(self, text, params)

    def record_many(self, statement, rows):
        seen.extend([("many", None)] * bool(rows))
        return run_many(self, statement, rows)

    monkeypatch.setattr(Connection, "execute", record)
    monkeypatch.setattr(Connection, "run_many", record_many)
    return seen
