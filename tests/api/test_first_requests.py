"""A new process builds its statements on first use, often in several threads at once."""

import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from follows.store import list_queries

SIDES = ("followers", "following", "mutuals")


@pytest.fixture
def hasty_threads():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(usual)


def texts_in_a_fresh_module():
    build, together = runpy.run_path(list_queries.__file__)["members_query"], Barrier(len(SIDES))

    def text(side):
        together.wait()
        return str(build(side))

    with ThreadPoolExecutor(len(SIDES)) as threads:
        return list(threads.map(text, SIDES))


@pytest.mark.slow
def test_lists_that_are_first_read_together_get_the_right_statements(hasty_threads):
    expected = [str(list_queries.members_query(side)) for side in SIDES]

    for _ in range(100):
        assert texts_in_a_fresh_module() == expected
