"""Nothing that a release gave its users goes away or gets another name.

To pin a new name, add its line to released.txt. `python tests/compatibility/surface.py` prints all.
"""

from pathlib import Path

from tests.compatibility import surface

RELEASED = set(Path(__file__).with_name("released.txt").read_text().splitlines())


def test_every_released_name_is_still_there(site):
    assert sorted(RELEASED - surface.everything(site.app)) == []
