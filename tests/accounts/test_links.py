import pytest

from follows.accounts import operator
from follows.common import clock
from tests.support.clients import PASSWORD, REASON

pytestmark = pytest.mark.every_database


@pytest.fixture
def link(site, alice):
    return site.service.post("/users/1/sign-in-link").json["url"]


def test_a_link_is_used_up_by_the_button_and_not_by_being_opened(site, link):
    site.browser().page(link)
    browser = site.browser()
    form = browser.page(f"{link}?next=/@bob").select_one("main form")
    assert browser.handle() is None

    arrived = browser.submit(form)

    assert (browser.handle(), arrived.request.path) == ("alice", "/@bob")
    assert site.browser().post(link).status_code == 410


def test_a_services_link_lasts_ten_minutes(site, link, pass_time):
    pass_time(10 * clock.MINUTE)

    assert site.browser().post(link).status_code == 410


def test_a_session_from_a_link_sets_no_credentials_and_dies_with_the_key(site, link, admin):
    browser = site.browser()
    browser.post(link)
    assert browser.post("/settings/password", new_password=PASSWORD).status_code == 403
    assert browser.post("/settings/keys", name="Mine").status_code == 403

    admin.delete(f"/admin/keys/{admin.ids('/admin/keys')[0]}", REASON)

    assert (browser.handle(), site.service.get("/events").status_code) == (None, 401)


def test_a_service_cannot_touch_a_user_who_has_a_role(site, moderator):
    replies = [
        site.service.post(f"{moderator.url}/sign-in-link"),
        site.service.patch(moderator.url, {"name": "X"}),
        site.service.delete(f"{moderator.url}/portrait"),
        site.service.delete(moderator.url),
        site.service.post(f"/admin{moderator.url}/suspension", REASON),
    ]

    assert {reply.status_code for reply in replies} == {403}


def test_only_the_first_use_of_any_first_admin_link_makes_an_admin(site):
    first, second = (site.run(operator.first_admin_link).path for _ in range(2))
    browser = site.browser()

    browser.post(first, name="Root", password=PASSWORD)

    assert browser.page("/admin/keys").h1.text == "Service keys"
    assert site.browser().post(second, name="Late", password=PASSWORD).status_code == 410
