"""Puts a request's path right before it is routed."""

from collections.abc import Iterable
from urllib.parse import unquote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.routing import Map

# While a path is routed, this takes the place of a slash inside an external id.
# No id can hold it, since it is a control character.
SLASH = "\x1f"
# Probes and scrapers do not come through the proxy.
_ALSO_AT_THE_ROOT = ("/healthz", "/readyz", "/metrics")
_NOWHERE = "/outside-the-site"


def below(root: str, path: str) -> str | None:
    """Gives the rest of a path that is under the root, and None for any other path."""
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
        """WSGI turns %2F into a slash, so the path as it was sent is used if a server gives it."""
        path: str = environ["PATH_INFO"]
        sent = (environ.get("RAW_URI") or environ.get("REQUEST_URI") or "").partition("?")[0]
        exact = unquote(sent.replace("%2f", SLASH).replace("%2F", SLASH), "latin-1")[-len(path) :]
        if exact.replace(SLASH, "/") == path:
            return exact
        # Otherwise an external id is taken to last until the next word that some route has.
        segments: list[str] = []
        for segment in path.split("/"):
            ends_it = segment and (segment in self._words or segment.startswith("ext:"))
            if segments and segments[-1].startswith("ext:") and not ends_it:
                segments[-1] += SLASH + segment
            else:
                segments.append(segment)
        return "/".join(segments)
