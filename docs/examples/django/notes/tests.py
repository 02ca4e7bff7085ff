"""Run these with `manage.py test notes`."""

from django.contrib.auth.models import User
from django.test import TestCase

import follows.testing
from follows.host import Person
from notes.social import social

HERON = "A heron at the weir"


class NotesTests(TestCase):
    def setUp(self):
        self.enterContext(follows.testing.empty(social))
        self.ivy, self.otto = (User.objects.create_user(name) for name in ("Ivy", "Otto"))
        self.ivy.notes.create(text=HERON)
        self.client.force_login(self.otto)
        self.me = social.user(self.otto.pk)

    def pages_with_the_note(self):
        pages = {"latest": "/", "feed": "/feed/", "author": f"/authors/{self.ivy.pk}/"}
        return {
            name for name, path in pages.items() if HERON.encode() in self.client.get(path).content
        }

    def test_a_follow_fills_the_feed_and_is_counted(self):
        assert self.pages_with_the_note() == {"latest", "author"}

        self.me.follow(self.ivy.pk)

        assert self.pages_with_the_note() == {"latest", "feed", "author"}
        self.assertContains(self.client.get(f"/authors/{self.ivy.pk}/"), "1 follower<")

    def test_a_muted_author_is_only_on_their_own_page(self):
        self.me.follow(self.ivy.pk)
        self.me.mute(self.ivy.pk)

        assert self.pages_with_the_note() == {"author"}

    def test_a_block_hides_the_notes(self):
        self.me.follow(self.ivy.pk)
        social.user(self.ivy.pk).block(self.otto.pk)

        assert self.pages_with_the_note() == set()

    def test_a_private_author_is_read_only_once_they_accept(self):
        social.put(Person(self.ivy.pk, "Ivy", private=True))
        self.me.follow(self.ivy.pk)
        assert self.pages_with_the_note() == set()

        social.user(self.ivy.pk).accept(self.otto.pk)

        assert self.pages_with_the_note() == {"latest", "feed", "author"}

    def test_an_author_who_is_made_inactive_is_suspended(self):
        self.me.follow(self.ivy.pk)

        with self.captureOnCommitCallbacks(execute=True):
            self.ivy.is_active = False
            self.ivy.save()

        assert self.pages_with_the_note() == set()

    def test_a_deleted_user_follows_nobody(self):
        self.me.follow(self.ivy.pk)

        with self.captureOnCommitCallbacks(execute=True):
            self.otto.delete()

        assert social.counts([self.ivy.pk])[self.ivy.pk].followers == 0
