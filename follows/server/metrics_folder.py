"""The folder through which server processes add to the same Prometheus totals."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from follows.errors import SetupError
from follows.server.address import Address

VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
# The files are mapped into memory, and on a full disk, touching such a file kills the process.
_IN_MEMORY = "/dev/shm"


@contextmanager
def in_use(claimed: Address) -> Iterator[None]:
    default = _IN_MEMORY if os.access(_IN_MEMORY, os.W_OK) else tempfile.gettempdir()
    parent = Path(os.environ.get(VARIABLE) or default)
    prefix = f"follows-metrics-{claimed.ip}-{claimed.port}-"
    # The address is ours, so these were left by a server that was killed.
    for stale in parent.glob(f"{prefix}*"):
        shutil.rmtree(stale, ignore_errors=True)
    try:
        os.environ[VARIABLE] = tempfile.mkdtemp(prefix=prefix, dir=parent)
    except OSError as error:
        raise SetupError(
            f"Cannot keep metrics in {parent}: {error.strerror}. Check {VARIABLE}."
        ) from None
    try:
        yield
    finally:
        remove()


def remove() -> None:
    shutil.rmtree(os.environ[VARIABLE], ignore_errors=True)
