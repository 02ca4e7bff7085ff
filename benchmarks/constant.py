"""A view that does nothing, which shows what the server and Flask allow at best."""

from flask import Flask, Response

app = Flask(__name__)


@app.get("/constant")
def constant() -> Response:
    return Response(b'{"ok": true}', content_type="application/json")
