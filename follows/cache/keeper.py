"""A small program that keeps the private Redis running for as long as `serve` does.

Usage: keeper.py LOCK_FILE PROGRAM [ARGUMENT...]

It stops when its standard input closes, which the kernel sees to even if `serve` is killed.
Of several keepers for one site, the one with the lock runs Redis and the others stand by.
"""

import fcntl
import select
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import IO

PAUSE_SECONDS = 0.2
# A server that fails sooner than this would only fail again.
SHORTEST_RUN_SECONDS = 1
STOP_SECONDS = 5


def main(lock_file: str, *command: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with Path(lock_file).open("w") as lock:
        while not _take(lock):
            _pause()
        while _run_until_it_ends(command):
            pass


def _take(lock: IO[str]) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _run_until_it_ends(command: tuple[str, ...]) -> bool:
    """Returns whether to start it again."""
    started = time.monotonic()
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    try:
        while server.poll() is None:
            _pause()
        return server.returncode < 0 or time.monotonic() - started > SHORTEST_RUN_SECONDS
    finally:
        _stop(server)


def _stop(server: subprocess.Popen[bytes]) -> None:
    server.terminate()
    try:
        server.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        server.kill()
        server.wait()


def _pause() -> None:
    if select.select([sys.stdin], [], [], PAUSE_SECONDS)[0]:
        sys.exit()


if __name__ == "__main__":
    main(*sys.argv[1:])
