from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from follows.errors import Unavailable
from follows.store import heavy


def take_a_turn(work):
    with work.turn():
        return "done"


def test_one_caller_waits_in_line_and_the_next_is_refused_at_once(monkeypatch):
    monkeypatch.setattr(heavy, "WAIT_SECONDS", 60)
    work = heavy.HeavyWork(at_once=1, in_line=1)

    with ThreadPoolExecutor() as pool:
        with work.turn():
            outcomes = as_completed([pool.submit(take_a_turn, work) for _ in range(2)], 30)
            assert next(outcomes).exception().code == "busy"

        assert next(outcomes).result() == "done"


def test_the_wait_has_an_end_and_a_failure_gives_its_turn_back(monkeypatch):
    monkeypatch.setattr(heavy, "WAIT_SECONDS", 0.01)
    work = heavy.HeavyWork(at_once=1, in_line=1)

    for _ in range(3):
        with pytest.raises(Unavailable, match="busy with other requests"), work.turn():
            take_a_turn(work)

    assert take_a_turn(work) == "done"
