"""`python -m follows` is the `follows` command, and serves when it is given no other command."""

import sys

from follows.cli.main import main


def run() -> None:
    first = sys.argv[1] if sys.argv[1:] else "-"
    if first.startswith("-") and first not in ("-h", "--help", "--version"):
        sys.argv.insert(1, "serve")
    main()


if __name__ == "__main__":
    run()
