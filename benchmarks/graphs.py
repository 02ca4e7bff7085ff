"""The generated graph that the benchmarks share."""

import random
from pathlib import Path

ROWS_PER_USER = 10
_SYLLABLES = ("a", "bel", "da", "en", "ko", "li", "mar", "no", "ré", "sa", "ti", "van", "yu", "zo")


def skewed_id(chance: random.Random, users: int) -> int:
    """A tenth of all draws fall on the first thousandth of the users."""
    return 1 + int(users * chance.random() ** 3)


def word(chance: random.Random) -> str:
    return "".join(chance.choices(_SYLLABLES, k=3)).title()


def generate(folder: Path, rows: int) -> tuple[Path, Path]:
    """Follows and names. They are in no order of time, and a seventh of them return a follow."""
    chance, users = random.Random(1), max(rows // ROWS_PER_USER, 2)
    follows, names = folder / "follows.csv", folder / "users.csv"
    with names.open("w", encoding="utf-8") as file:
        file.write("id,name\n")
        file.writelines(f"{i},{word(chance)} {word(chance)}\n" for i in range(1, users + 1))
    with follows.open("w") as file:
        file.write("follower_id,followee_id,created_at\n")
        one, other = 1, 2
        for row in range(rows):
            if row % 7 == 6:
                one, other = other, one
            else:
                one, other = chance.randint(1, users), skewed_id(chance, users)
            file.write(f"{one},{other},{1_500_000_000 + chance.getrandbits(27)}\n")
    return follows, names
