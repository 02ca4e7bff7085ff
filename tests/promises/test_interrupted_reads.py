"""A write lands between the statements of one read, and the count is still the list's."""

import pytest

from follows.store import reads
from tests.support.rig import be_patient, rigged


@pytest.fixture
def cache():
    return "absent"


@pytest.mark.parametrize("uses_redis", [False, True])
def test_a_follow_between_reading_the_user_and_the_list(site, redis_url, monkeypatch, uses_redis):
    be_patient(monkeypatch)
    stored_profile, fans = reads.stored_profile, [3]

    def read_and_be_overtaken(user_id):
        profile = stored_profile(user_id)
        if fans:
            # Were Redis told, that would cancel the fill and hide a mismatch.
            with rig.holding_back_writes():
                rig.follow(fans.pop(), 1)
        return profile

    with rigged(site.app, redis_url) as rig:
        if not uses_redis:
            site.app.extensions["follows.cache"] = None
        rig.follow(2, 1)
        monkeypatch.setattr(reads, "stored_profile", read_and_be_overtaken)

        assert rig.followers(1) == [3, 2]
