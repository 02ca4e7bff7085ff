"""The code in the guides for hosts, and the least of a host that it needs in order to run."""

import os
import re
from pathlib import Path

import flask_login
from flask import Flask, Response, redirect, render_template_string, request
from flask_sqlalchemy import SQLAlchemy
from flask_wtf import CSRFProtect

CHECKOUT = Path(__file__).parents[2]
PAGES = ("your-app.md", "beside.md", "look.md")
TEXT = "".join((CHECKOUT / "docs" / page).read_text() for page in PAGES)

PAGE = """<!doctype html><html lang="en"><title>Blog</title><link rel="icon" href="/face.svg">
{% macro token() %}<input type="hidden" name="csrf_token" value="{{ csrf_token() }}">{% endmacro %}
<form method="post" action="/logout">{{ token() }}<button>Log out</button></form><main>"""
LOGIN = """<form method="post">{{ token() }}<label>Name <input name="name"></label>
<label>Password <input name="password"></label><button>Log in</button></form>"""
FEED = "{% for post in posts %}<h2>{{ post.title }}</h2>{% endfor %}"
FACE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'


def block(holding):
    """The one block of code that holds these words."""
    blocks = re.findall(r"```\S+\n(.*?)```", TEXT, re.DOTALL)
    (found,) = (code for code in blocks if holding in code)
    return found


def host(folder, url=""):
    """An app with Flask-Login, Flask-WTF and a table `users`. Returns the guide's global names."""
    app = Flask("host", instance_path=str(folder))
    app.config.update(SECRET_KEY="for tests", SQLALCHEMY_DATABASE_URI="sqlite:///host.db")
    db, logins = SQLAlchemy(app), flask_login.LoginManager(app)
    logins.login_view = "login"
    CSRFProtect(app)

    class User(flask_login.UserMixin, db.Model):
        __tablename__ = "users"
        id = db.Column(db.Integer, primary_key=True)
        name = db.Column(db.String)
        portrait_url = f"{url}/face.svg"

    class Post(db.Model):
        id = db.Column(db.Integer, primary_key=True)
        author_id = db.Column(db.Integer)
        title = db.Column(db.String)

    with app.app_context():
        db.create_all()
        if not db.session.get(User, 11):
            db.session.add_all([User(id=11, name="Ivy"), User(id=12, name="Otto")])
            db.session.add(Post(author_id=11, title="A heron at the weir"))
            db.session.commit()
        db.session.close()
        db.engine.dispose()
    logins.user_loader(lambda user_id: db.session.get(User, int(user_id)))
    names = {"app": app, "db": db, "User": User, "Post": Post, "on_sign_out": lambda _: None}

    @app.route("/login", methods=["GET", "POST"])
    def login():
        if request.method == "GET":
            return render_template_string(PAGE + LOGIN)
        flask_login.login_user(
            db.session.scalar(db.select(User).filter_by(name=request.form["name"]))
        )
        return redirect(request.args.get("next", "/feed"))

    @app.post("/logout")
    def logout():
        names["on_sign_out"](flask_login.current_user)
        flask_login.logout_user()
        return redirect("/login")

    @app.get("/posts/1")
    def post():
        author = db.session.get(User, 11)
        return render_template_string(PAGE + names["byline"](author), author=author)

    @app.get("/feed")
    @flask_login.login_required
    def feed():
        return render_template_string(
            PAGE + FEED, posts=names["feed_for"](flask_login.current_user)
        )

    @app.get("/face.svg")
    def face():
        return Response(FACE, mimetype="image/svg+xml")

    return names


def mounted(folder):
    names = host(folder)
    exec(block("social = Follows(app") + block("def feed_for"), names)
    names["byline"] = lambda _: block("{{ follow_button(")
    return names


def mounted_app():
    """For a WSGI server."""
    return mounted(os.environ["HOST_FOLDER"])["app"]


def beside(folder, url, follows_url, key, with_tokens):
    names = host(folder, url)
    names.update(FOLLOWS=follows_url, KEY=key, request=request, redirect=redirect)
    exec("from flask_login import current_user, login_required", names)
    exec(block("def call(") + block("def social_sign_in") + block("def social_token"), names)
    script, element = block("<follow-button").splitlines()
    if with_tokens:
        script = block("data-token-url").replace("https://social.example.com", follows_url)
    db, post = names["db"], names["Post"]

    def feed_for(reader):
        authors = names["authors_for_the_feed"](reader)
        return db.session.scalars(db.select(post).where(post.author_id.in_(authors)))

    def byline(author):
        return script + element.replace("7", str(names["put"](author)["id"]))

    names.update(feed_for=feed_for, byline=byline)
    return names


def close(names):
    with names["app"].app_context():
        names["db"].engine.dispose()
