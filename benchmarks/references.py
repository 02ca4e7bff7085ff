"""What Follows is compared with: a constant Flask view, and the textbook way to write it.

Both run on the same server as `follows serve`, with the same settings.
"""

from types import SimpleNamespace
from typing import Any

import click
from flask import Flask, Response, request
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy import func, select

from follows.common.clock import as_datetime
from follows.db import engines
from follows.db.models import Follow, User
from follows.server.address import Address, claimed
from follows.server.processes import Processes
from follows.settings import Settings

app = Flask(__name__)
db = SQLAlchemy()


@app.get("/constant")
def constant() -> Response:
    return Response(b'{"ok": true}', content_type="application/json")


@app.get("/users/<int:user_id>/stats")
def stats(user_id: int) -> dict[str, Any]:
    user = db.get_or_404(User, user_id)
    counted = select(func.count()).select_from(Follow)
    return {
        "user_id": user.id,
        "followers_count": db.session.scalar(counted.where(Follow.followee_id == user.id)),
        "following_count": db.session.scalar(counted.where(Follow.follower_id == user.id)),
    }


@app.get("/users/<int:user_id>/is-following/<int:other_id>")
def is_following(user_id: int, other_id: int) -> dict[str, Any]:
    user, other = db.get_or_404(User, user_id), db.get_or_404(User, other_id)
    pair = select(Follow).filter_by(follower_id=user.id, followee_id=other.id)
    return {"following": db.session.scalar(pair) is not None}


@app.get("/users/<int:user_id>/followers")
def followers(user_id: int) -> dict[str, Any]:
    query = (
        select(User)
        .join(Follow, Follow.follower_id == User.id)
        .where(Follow.followee_id == db.get_or_404(User, user_id).id)
        .order_by(Follow.id.desc())
    )
    page = db.paginate(query, per_page=request.args.get("limit", type=int), error_out=False)
    items = [
        {"id": user.id, "name": user.name, "created_at": as_datetime(user.created_at).isoformat()}
        for user in page
    ]
    return {"items": items, "count": page.total}


@click.command()
@click.argument("command", type=click.Choice(["serve"]))
@click.option("--port", type=int, required=True)
@click.option("--workers", type=int, required=True)
@click.option("--threads", type=int, required=True)
def main(command: str, port: int, workers: int, threads: int) -> None:
    """Takes the arguments of `follows serve`, so that it can be started the same way."""
    # Flask-SQLAlchemy adds work to every request, which the constant view must be spared.
    if (settings := Settings.from_environment()).database_url:
        app.config["SQLALCHEMY_DATABASE_URI"] = engines.database_url(settings)
        db.init_app(app)
    app.extensions["follows.worker"] = SimpleNamespace(start=lambda: None)
    Processes(app, claimed(Address("127.0.0.1", port)), workers, threads).run(
        lambda: click.echo("Follows is serving")
    )


if __name__ == "__main__":
    main()
