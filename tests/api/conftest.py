import pytest
from sqlalchemy import Engine, event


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
def statements():
    seen = Statements()

    def record(_connection, _cursor, text, params, context, _many):
        if context.compiled is not None:
            seen.append((text, params))

    event.listen(Engine, "before_cursor_execute", record)
    yield seen
    event.remove(Engine, "before_cursor_execute", record)
