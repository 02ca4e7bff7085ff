"""Flask, remembering what it would otherwise work out again for each request."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache, partial
from typing import Any, cast
from wsgiref.types import WSGIEnvironment

import flask
from werkzeug.datastructures import Headers
from werkzeug.exceptions import HTTPException
from werkzeug.routing import Map, MapAdapter, Rule

from follows.web.request import request as present_request

_MOST_HOSTS = 100
_MOST_ADDRESSES = 20_000
# Longer text, such as a search, is seldom seen twice.
_LONGEST_PART = 32
_LONGEST_PATH = 64


class _Adapter(MapAdapter):
    def match(self, *args: Any, **options: Any) -> Any:
        if args or options != {"return_rule": True} or len(self.path_info) > _LONGEST_PATH:
            return super().match(*args, **options)
        try:
            rule, arguments = _route(self.map, self.default_method, self.path_info)
        except HTTPException:
            # A redirect needs the host and the query too.
            return super().match(**options)
        return rule, dict(arguments)


@lru_cache(_MOST_ADDRESSES)
def _route(routes: Map, method: str, path: str) -> tuple[Rule, Mapping[str, Any]]:
    return MapAdapter(routes, "", "/", "", "http", path, method).match(return_rule=True)


class _Rule(Rule):
    def _compile_builder(self, append_unknown: bool = True) -> Callable[..., tuple[str, str]]:
        """Not until the route is linked to. To do it for all was most of building an app."""
        compiled = cache(partial(super()._compile_builder, append_unknown))
        return lambda rule, /, **values: compiled()(rule, **values)


class Application(flask.Flask):
    url_rule_class = _Rule

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._adapters: dict[tuple[str, str, str], tuple[str, MapAdapter]] = {}
        self._address = lru_cache(_MOST_ADDRESSES, typed=True)(self._build_address)
        self.ensure_sync = lru_cache(512)(super().ensure_sync)  # type: ignore[method-assign]

    def create_url_adapter(self, request: flask.Request | None) -> MapAdapter | None:
        if request is None or not (given := request.environ.get("HTTP_HOST")):
            return super().create_url_adapter(request)
        site = (request.scheme, given, request.root_path)
        if site not in self._adapters:
            adapter = cast(MapAdapter, super().create_url_adapter(request))
            if len(self._adapters) < _MOST_HOSTS and not adapter.websocket:
                self._adapters[site] = (request.host, adapter)
            return adapter
        request.host, like = self._adapters[site]
        where = (like.server_name, like.script_name, like.subdomain, like.url_scheme)
        query = request.query_string.decode(errors="replace")
        return _Adapter(self.url_map, *where, request.path, request.method, query)

    def url_for(self, endpoint: str, /, **values: Any) -> str:  # type: ignore[override]
        if endpoint.startswith(".") or not flask.has_request_context():
            return super().url_for(endpoint, **values)
        for name, value in values.items():
            is_short = type(value) is int or (type(value) is str and len(value) <= _LONGEST_PART)
            if name.startswith("_") or not (is_short or value is None):
                return super().url_for(endpoint, **values)
        return self._address(present_request.root_path, endpoint, **values)

    def _build_address(self, _root: str, endpoint: str, /, **values: Any) -> str:
        return super().url_for(endpoint, **values)


class Reply(flask.Response):
    """For a body of bytes and no `Location`, whose headers Werkzeug need not copy and put right."""

    def get_wsgi_headers(self, environ: WSGIEnvironment) -> Headers:
        return self.headers if self.status_code == 200 else super().get_wsgi_headers(environ)
