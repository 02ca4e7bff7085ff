import pytest

from follows.transfer import importing
from follows.transfer.options import Options
from tests.cli.conftest import command, follows  # noqa: F401
from tests.transfer.graphs import Imported


def pytest_collection_modifyitems(items):
    """Each import starts DuckDB, so the everyday tests keep only the plain cases."""
    for item in items:
        if "load" in item.fixturenames and item.path.name != "test_loading.py":
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a file, and gives its path."""

    def save(content, name="follows.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def load(site, saved):
    """Imports a path, a URL or a file's content. Keywords are those of `Options`."""

    def run(source, *, dry_run=False, progress=lambda *_: None, names=None, **options):
        if isinstance(source, bytes) or (isinstance(source, str) and "://" not in source[:20]):
            source = saved(source)
        if isinstance(names, str | bytes):
            names = saved(names, "names.txt")
        remarks = []
        summary = site.run(
            importing.import_graph,
            source,
            Options(names=names, **options),
            dry_run=dry_run,
            progress=progress,
            report=lambda _, rows: remarks.extend(rows),
        )
        site.keep_up()
        return Imported(summary, remarks)

    return run
