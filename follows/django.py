"""Follows inside a Django project. See docs/your-app.md."""

from collections.abc import Callable
from typing import Any

from django.core.management import BaseCommand
from django.http import HttpRequest, HttpResponseBase
from django.template import Library
from markupsafe import Markup

from follows import host
from follows.host import Counts, Person
from follows.hosting.django_site import DjangoInstallation
from follows.hosting.ids import Id
from follows.settings import Settings

__all__ = ["Follows"]

GetResponse = Callable[[HttpRequest], HttpResponseBase]


class Follows(host.Follows[Id]):
    """Has every call of `follows.host.Follows`. `describe` makes a `Person` of one of your users.

    The sign-in is at LOGIN_URL, and the FOLLOWS_ variables may stand in Django's settings.
    """

    def __init__(
        self,
        describe: Callable[[Any], Person],
        *,
        prefix: str = "/social",
        settings: Settings | None = None,
        id_type: Callable[[str], Id] = str,  # type: ignore[assignment]
    ) -> None:
        super().__init__(prefix=prefix, settings=settings, id_type=id_type)
        self._describe = describe
        self._without_flask = self._in_django = DjangoInstallation(self._options, describe)

    def middleware(self, get_response: GetResponse) -> GetResponse:
        """Serves the pages as `request.user`, so it goes after AuthenticationMiddleware.

        No view runs under the prefix, so Django's CSRF check gives way to that of the pages.
        """

        def answer(request: HttpRequest) -> HttpResponseBase:
            if self._in_django.has_path(request.path_info):
                return self._in_django.answer(request)
            with self.one_request():
                return get_response(request)

        return answer

    def template_tags(self) -> Library:
        """Each tag takes one of your users, a `Person`, a `Thing` or an id."""
        library = Library()

        def follow_button(who: Any, count: bool = True) -> Markup:
            return self.follow_button(self._named(who), count=count)

        def follow_profile_url(who: Any) -> str:
            return self.profile_url(self._named(who))

        def follow_counts(who: Any) -> Counts:
            who = self._named(who)
            return self.counts([who])[who]

        for tag in (follow_button, follow_profile_url, follow_counts):
            library.simple_tag(tag)
        return library

    def command(self) -> type[BaseCommand]:
        """The class for a file management/commands/follows.py."""
        commands = self.cli

        class Command(BaseCommand):  # type: ignore[misc]
            def run_from_argv(self, argv: list[str]) -> None:
                commands(argv[2:], prog_name=f"manage.py {argv[1]}")

        return Command

    def _named(self, who: Any) -> Any:
        return self._describe(who) if getattr(who, "is_authenticated", False) else who
