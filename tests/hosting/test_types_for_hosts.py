from pathlib import Path

import pytest
from mypy import api

HOST = """
from typing import Literal, assert_type
from follows.host import Follows, Me, Page

social = Follows(sign_in_url="/login", id_type=int)
me: Me[int] = social.user(7)
assert_type(Follows(sign_in_url="/login").user(7).page("followers"), Page[str])
assert_type(me.page("followers").ids, list[int])
assert_type(me.page("following", kind="person").ids, list[int])
assert_type(me.page("following").ids, list[int | str])
assert_type(social.following(7, kind="person"), list[int])
assert_type(social.counts([7])[7].followers, int)
assert_type(me.relationships([8])[8].blocking, bool)
assert_type(me.suggestions()[0].id, int)
assert_type(me.notices()[0].type, Literal["follow", "request", "accepted"])
assert_type(social.sync([]), list[int])
plain: Follows = Follows(sign_in_url="/login")
me.page("fans")  # type: ignore[call-overload]
me.report(8, "dull")  # type: ignore[arg-type]
if me.follow(8) == "folowed":  # type: ignore[comparison-overlap]
    pass
"""


@pytest.mark.slow
def test_a_host_that_runs_mypy_strict_gets_its_own_ids(monkeypatch, tmp_path):
    monkeypatch.chdir(Path(__file__).parents[2])

    (host := tmp_path / "a_host.py").write_text(HOST)

    report, errors, status = api.run(["--strict", "--follow-imports=silent", str(host)])

    assert status == 0, report + errors
