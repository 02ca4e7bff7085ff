"""Throttles count by the client's address, however a proxy spells it."""

import pytest

from tests.support.clients import PASSWORD


@pytest.mark.parametrize(
    ("first", "same", "other"),
    [
        ("203.0.113.10:50001", "203.0.113.10:50002", "203.0.113.11:50001"),
        ("203.0.113.10", "[::ffff:203.0.113.10]:443", "[::ffff:203.0.113.11]:443"),
        ("[2001:db8::1]:50001", "[2001:db8::2]:50002", "[2001:db8:1::1]:50001"),
        ("[2001:db8::1]", "2001:db8::1:50002", "2001:db8:1::1"),
        ("unknown:50001", "unknown:50002", "203.0.113.10"),
    ],
)
def test_a_port_does_not_make_another_address(make_site, first, same, other):
    site = make_site(trusted_proxies=1, hourly_sign_up_limit=1)

    def sign_up(address):
        headers = {"X-Forwarded-For": address}
        return site.browser().post("/sign-up", headers, name="Ivy", password=PASSWORD).status_code

    assert [sign_up(first), sign_up(same), sign_up(other)] == [201, 429, 201]
