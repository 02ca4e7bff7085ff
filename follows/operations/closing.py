from flask import Flask

from follows.db.models import db


def close(app: Flask) -> None:
    """For a site that ends before its process does: no thread or connection stays behind."""
    app.extensions["follows.worker"].stop()
    if cache := app.extensions["follows.cache"]:
        cache.client.close()
    with app.app_context():
        db.engine.dispose()
