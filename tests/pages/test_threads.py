import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.clients import HTML


@pytest.mark.slow
def test_pages_drawn_by_several_threads_at_once_are_all_alike(site, alice):
    """Jinja shares a macro's state between threads, so no macro may switch escaping off."""
    site.connect((site.person("<b>Fan</b>", bio="<i>"), alice) for _ in range(10))
    cookie = {
        "Cookie": f"follows.session={alice.browser().http.get_cookie('follows.session').value}"
    }

    def draw(_):
        return site.app.test_client(use_cookies=False).get("/@alice", headers=HTML | cookie).text

    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            pages = set(pool.map(draw, range(150)))
    finally:
        sys.setswitchinterval(usual)

    assert len(pages) == 1
    assert "<b>Fan" not in pages.pop()
