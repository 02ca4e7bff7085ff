from collections.abc import Callable

# It is told the stage, how much of it is done, and how much there is, if that is known.
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    pass
