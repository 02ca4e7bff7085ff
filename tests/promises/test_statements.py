import pytest

from follows.accounts.callers import Actor
from follows.errors import NotFound
from follows.graph import following


@pytest.mark.every_database
@pytest.mark.parametrize("verb", [following.follow, following.unfollow])
def test_an_id_too_large_for_the_database_is_nobody(site, alice, verb):
    with pytest.raises(NotFound, match="no such user"):
        site.run(verb, Actor(alice.id), 2**70)
