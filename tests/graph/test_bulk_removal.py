import pytest


@pytest.mark.slow
def test_removing_2000_of_2010_followers_leaves_10_in_count_and_list(site, alice):
    fans = site.fans(alice, 2010)
    assert alice.read("/users/1/followers")["count"] == 2010

    for batch in (fans[10:1010], fans[1010:]):
        alice.post("/users/1/followers/batch", {"remove": batch})

    assert (alice.counts(), alice.list("followers")) == ((10, 0), fans[9::-1])
    assert site.differences() == []
