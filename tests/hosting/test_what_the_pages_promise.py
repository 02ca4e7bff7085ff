"""Where a host owns the content, Private and Block say what they cover."""

import pytest

from follows.host import Person

# Each test builds a site of its own.
pytestmark = pytest.mark.slow

HTML = {"Accept": "text/html"}
PAGES = [
    ("/users/2", "A block covers follows and these pages."),
    ("/users/me/blocks", "A block covers follows and these pages."),
    ("/settings", "It may not hide what you post on the main site."),
]


@pytest.mark.parametrize(("path", "words"), PAGES)
def test_only_a_hosts_pages_speak_of_the_main_site(host, alice, path, words):
    host.social.put_many([host.people["7"], Person(8, "Otto")])

    in_a_host = host.browser("7").get(f"/social{path}", headers=HTML)
    alone = alice.get(path, headers=HTML)

    assert (in_a_host.status_code, alone.status_code) == (200, 200)
    assert words in in_a_host.text
    assert "main site" not in alone.text
