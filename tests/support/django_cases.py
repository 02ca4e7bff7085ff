"""Tests that need Django set up. The example's manage.py runs them, in a process of their own."""

from unittest import mock

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.template import Context, Template
from django.test import Client, TestCase, TransactionTestCase, override_settings
from django.urls import set_script_prefix
from notes.social import person, social

from follows.django import Follows
from follows.host import Thing

JSON = {"HTTP_ACCEPT": "application/json"}
heard = []


@social.on_event("follow.created")
def hear(event):
    heard.append(User.objects.get(pk=event.follower_id).username)


def reads_the_form(get_response):
    return lambda request: (request.POST, get_response(request))[1]


def before_follows(middleware):
    return override_settings(
        MIDDLEWARE=[*settings.MIDDLEWARE[:-1], middleware, settings.MIDDLEWARE[-1]]
    )


def render(template, **context):
    return Template(template).render(Context(context))


class Mounted(TestCase):
    """These leave out `follows.testing.empty`, as a host's older tests do."""

    def setUp(self):
        self.ivy, self.otto = (User.objects.create_user(name) for name in ("Ivy", "Otto"))
        self.client = Client(enforce_csrf_checks=True)
        self.client.force_login(self.otto)

    @before_follows(f"{__name__}.reads_the_form")
    def test_a_form_that_a_middleware_has_read_arrives_and_a_handler_uses_the_orm(self):
        ivy_id = social.put(person(self.ivy))
        token = self.client.get(f"/social/buttons?user={ivy_id}", **JSON).json()["csrf_token"]
        form = f"followee_id={ivy_id}&csrf_token={token}"

        self.client.post("/social/users/me/follow", form, "application/x-www-form-urlencoded")
        with mock.patch.object(connection, "close") as close:
            social.drain()

        assert heard == ["Otto"]
        close.assert_not_called()

    @before_follows("django.middleware.locale.LocaleMiddleware")
    def test_the_pages_speak_djangos_language(self):
        self.client.cookies[settings.LANGUAGE_COOKIE_NAME] = "es"

        page = self.client.get("/social/settings", HTTP_ACCEPT="text/html")

        self.assertContains(page, '<html lang="es"')

    def test_an_asset_costs_django_no_statement(self):
        with self.assertNumQueries(0):
            assert self.client.get("/social/embed.js").status_code == 200

    def test_a_host_name_that_django_does_not_allow_is_refused(self):
        with override_settings(MIDDLEWARE=settings.MIDDLEWARE[-1:]):
            assert Client().get("/social/healthz", HTTP_HOST="other.invalid").status_code == 400

    def test_a_path_that_only_begins_alike_is_djangos(self):
        assert "X-Request-ID" not in self.client.get("/socialite")

    def test_a_page_has_one_script(self):
        for author in (self.ivy, self.otto):
            author.notes.create(text="Owls")

        page = self.client.get("/")

        self.assertContains(page, "<follow-button", 2)
        self.assertContains(page, "embed.js", 1)

    def test_the_tags_take_things_and_mind_the_script_prefix(self):
        self.addCleanup(set_script_prefix, "/")
        set_script_prefix("/club/")
        birds = Thing("tag:birds", "Birds")

        drawn = render(
            "{% follow_profile_url it %} {% follow_counts it as c %}{{ c.followers }}", it=birds
        )

        assert drawn == f"/club/social/users/{social.put(birds)} 0"


class OutsideATransaction(TransactionTestCase):
    def test_a_handlers_connection_is_renewed(self):
        social.close()
        ivy, otto = (User.objects.create_user(name) for name in ("Ivy", "Otto"))
        social.user(ivy.pk).follow(otto.pk)

        with mock.patch.object(connection, "close_if_unusable_or_obsolete") as renew:
            social.drain()

        assert (heard.pop(), renew.call_count) == ("Ivy", 2)


class WhichSite(TestCase):
    def test_a_test_that_overrides_the_allowed_hosts_still_gets_a_temporary_site(self):
        other = Follows(person)
        self.addCleanup(other.close)

        with override_settings(ALLOWED_HOSTS=["example.com"]):
            other.user(1).follow(2)

        assert list(settings.BASE_DIR.iterdir()) == []
