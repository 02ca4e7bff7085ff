from django.conf import settings
from django.db.models.signals import post_delete, post_save
from django.db.transaction import on_commit
from django.dispatch import receiver

from follows.django import Follows
from follows.host import Person


def person(user):
    name = user.get_full_name() or user.username
    return Person(user.pk, name, user.username, suspended=not user.is_active)


social = Follows(person, id_type=int)
middleware = social.middleware
register = social.template_tags()


@receiver(post_save, sender=settings.AUTH_USER_MODEL)
def user_saved(instance, **_):
    on_commit(lambda: social.put(person(instance)), robust=True)


@receiver(post_delete, sender=settings.AUTH_USER_MODEL)
def user_deleted(instance, **_):
    # Django has cleared the instance's key by the time of the commit.
    user_id = instance.pk
    on_commit(lambda: social.delete(user_id), robust=True)
