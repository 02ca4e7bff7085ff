import pytest

from follows.store import reads


@pytest.fixture
def cache():
    return "absent"


def test_the_count_is_the_lists_when_a_follow_lands_in_the_middle_of_a_read(
    site, alice, bob, carol, monkeypatch
):
    bob.follow(alice)
    stored_profile, latecomers = reads.stored_profile, [carol]

    def read_and_be_overtaken(user_id):
        profile = stored_profile(user_id)
        if latecomers:
            latecomers.pop().follow(alice)
        return profile

    monkeypatch.setattr(reads, "stored_profile", read_and_be_overtaken)
    page = site.visitor.read(f"{alice.url}/followers")

    assert (page["count"], [item["id"] for item in page["items"]]) == (2, [carol.id, bob.id])
