"""During an upgrade, servers of release 1.0 share Redis with these, and run their own scripts."""

import subprocess
from contextlib import contextmanager, nullcontext
from itertools import product
from pathlib import Path
from unittest import mock

import pytest

from follows.cache import client
from follows.db.records import Window
from follows.store import reads
from follows.store.transaction import transactional
from tests.support import programs

RELEASE = "a9d24d3"


@pytest.fixture(scope="module")
def as_the_release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scripts")
    for name in client._SCRIPTS:
        command = [programs.require("git"), "show", f"{RELEASE}:follows/cache/scripts/{name}.lua"]
        shown = subprocess.run(command, capture_output=True, cwd=Path(__file__).parent)
        if shown.returncode:
            pytest.skip("This checkout lacks the history of the release")
        (folder / f"{name}.lua").write_bytes(shown.stdout)
    scripts = {path.stem: client._Script(path) for path in folder.iterdir()}

    @contextmanager
    def running_them():
        with mock.patch.dict(client._SCRIPTS, scripts):
            yield

    return running_them


def test_neither_believes_what_the_other_stored(rig, as_the_release):
    for storing, other in ((as_the_release, nullcontext), (nullcontext, as_the_release)) * 2:
        with storing():
            rig.warm(1)
        with other():
            assert rig.cached_followers(1) is None


@pytest.mark.slow
def test_neither_serves_a_stale_answer_whichever_reads_and_writes(rig, as_the_release):
    followers = []
    steps = list(product([as_the_release, nullcontext], ["read", "write"]))
    for sequence in product(steps, repeat=3):
        rig.keep_up()
        for server, step in sequence:
            with server():
                if step == "write":
                    (rig.unfollow if followers else rig.follow)(2, 1)
                    followers = [] if followers else [2]
                else:
                    assert rig.followers(1) == followers


def test_a_row_of_a_list_shows_an_edit_that_the_release_made(rig, as_the_release):
    def names():
        return [e.card.name for e in rig.run(reads.page, 1, "followers", Window())[1].entries]

    @transactional
    def rename(tx, name):
        tx.edit(tx.user(2), name=name)

    rig.follow(2, 1)
    rig.warm(1)
    with as_the_release():
        rig.follow(2, 3)
        rig.run(rename, "Renamed")
        rig.followers(1)

    assert names() == names() == ["Renamed"]
