"""The site's own SQLite files are neither read nor written, under any name."""

import os
from pathlib import Path

import pytest

from tests.transfer.graphs import pairs_of


@pytest.fixture(params=["path", "symbolic link", "hard link", "its log", "its shared memory"])
def own_file(request, site, alice, bob, data_dir, tmp_path):
    alice.follow(bob)
    database, link = data_dir / "follows.db", tmp_path / "old.db"
    if "link" in request.param:
        (os.link if "hard" in request.param else os.symlink)(database, link)
        return link
    ending = {"its log": "-wal", "its shared memory": "-shm"}.get(request.param, "")
    return Path(f"{database}{ending}")


def test_no_command_takes_it_for_its_file(site, follows, saved, own_file):
    source = saved("8 9\n")

    for arguments in (
        ["import", own_file, "--merge"],
        ["import", f"sqlite:///{own_file}", "--diff"],
        ["import", source, "--names", own_file],
        ["import", source, "--report", own_file],
        ["export", own_file],
    ):
        assert "this site's own database" in follows(*arguments).err, arguments

    assert pairs_of(site) == [(1, 2)]
