"""Finds the servers and the browser that tests run."""

import os
import shutil
from pathlib import Path

import pytest


def find(name):
    postgresql = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [os.environ.get("PATH", ""), "/usr/sbin", *map(str, postgresql)]
    return shutil.which(name, path=os.pathsep.join(folders))


def require(name):
    return find(name) or missing(f"{name} is not installed")


def missing(reason):
    """CI must not pass by skipping."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
