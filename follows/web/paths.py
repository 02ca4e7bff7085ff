"""Puts a request's path right before it is routed."""

from collections.abc import Iterable
from urllib.parse import unquote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.routing import Map

# Stands for a slash inside an external id, which can hold no control character.
SLASH = "\x1f"
# Probes and scrapers do not come through the proxy.
_ALSO_AT_THE_ROOT = ("/healthz", "/readyz", "/metrics")
_NOWHERE = "/outside-the-site"


def below(root: str, path: str) -> str | None:
    """The rest of a path that is under the root."""
    return path[len(root) :] or "/" if f"{path}/".startswith(f"{root}/") else None


class Paths:
    def __init__(self, app: WSGIApplication, routes: Map, root: str) -> None:
        self._app, self._root = app, root
        self._words = {word for rule in routes.iter_rules() for word in rule.rule.split("/")}
        self._words |= {"me", *(f"{name}.csv" for name in self._words)}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if self._root and not environ.get("SCRIPT_NAME"):
            path = environ.get("PATH_INFO", "")
            outside = path if path in _ALSO_AT_THE_ROOT else _NOWHERE
            environ.update(SCRIPT_NAME=self._root, PATH_INFO=below(self._root, path) or outside)
        if "/ext:" in environ.get("PATH_INFO", ""):
            environ["PATH_INFO"] = self._with_whole_external_ids(environ)
        return self._app(environ, start_response)

    def _with_whole_external_ids(self, environ: WSGIEnvironment) -> str:
        """WSGI decodes %2F. Not every server also tells how the path was sent."""
        path: str = environ["PATH_INFO"]
        sent = (environ.get("RAW_URI") or environ.get("REQUEST_URI") or "").partition("?")[0]
        exact = unquote(sent.replace("%2f", SLASH).replace("%2F", SLASH), "latin-1")[-len(path) :]
        if exact.replace(SLASH, "/") == path:
            return exact
        # Then an external id goes on up to the next word of a route.
        segments: list[str] = []
        for segment in path.split("/"):
            ends_it = segment and (segment in self._words or segment.startswith("ext:"))
            if segments and segments[-1].startswith("ext:") and not ends_it:
                segments[-1] += SLASH + segment
            else:
                segments.append(segment)
        return "/".join(segments)
