"""The WSGI app, for `flask run` and any other server."""

from follows.factory import create_app

app = create_app()
