"""A small blog with users and a login of its own, which has Follows mounted at /social."""

import os
import secrets
from pathlib import Path

from flask import Flask, Response, abort, g, redirect, render_template, request, session, url_for
from flask_sqlalchemy import SQLAlchemy
from werkzeug.security import check_password_hash, generate_password_hash

from follows.host import Follows, Person, Thing

instance = Path(os.environ.get("BLOG_INSTANCE") or Path(__file__).with_name("instance")).resolve()
instance.mkdir(exist_ok=True)
if not (instance / "secret").exists():
    (instance / "secret").write_text(secrets.token_hex())

app = Flask(__name__, instance_path=str(instance))
app.config.update(
    SECRET_KEY=(instance / "secret").read_text(),
    SESSION_COOKIE_SAMESITE="Lax",
    SQLALCHEMY_DATABASE_URI="sqlite:///blog.db",
    # The blog is public, so visitors may see its profiles and counts too.
    FOLLOWS_MEMBERS_ONLY=False,
    # These make Follows look like the blog.
    FOLLOWS_SITE_NAME="Field Notes",
    FOLLOWS_LOGO_URL="/static/logo.svg",
    FOLLOWS_STYLESHEET_URL="/static/social.css",
    FOLLOWS_PROFILE_URL="/authors/{external_id}",
)
db = SQLAlchemy(app)

TAGS = ("birds", "gardens", "weather")


class Author(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    name = db.Column(db.String, unique=True, nullable=False)
    password_hash = db.Column(db.String, nullable=False)
    is_editor = db.Column(db.Boolean, default=False)

    @property
    def person(self):
        portrait = url_for("portrait", author_id=self.id)
        role = "admin" if self.is_editor else "user"
        return Person(self.id, self.name, handle=self.name, portrait_url=portrait, role=role)


class Post(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    author_id = db.Column(db.ForeignKey(Author.id), nullable=False)
    author = db.relationship(Author)
    title = db.Column(db.String, nullable=False)
    body = db.Column(db.String, nullable=False)
    tag = db.Column(db.String, nullable=False)

    @property
    def topic(self):
        return Thing(f"tag:{self.tag}", self.tag.capitalize(), kind="topic")


class Alert(db.Model):
    reader_id = db.Column(db.ForeignKey(Author.id), primary_key=True)
    post_id = db.Column(db.ForeignKey(Post.id), primary_key=True)


@app.before_request
def load_reader():
    g.reader = db.session.get(Author, session["id"]) if "id" in session else None


@app.after_request
def keep_pages_from_the_next_reader(response):
    # Otherwise Back would show the feed of someone who has logged out.
    if g.get("reader") and response.mimetype == "text/html":
        response.cache_control.no_store = True
    return response


social = Follows(
    app,
    prefix="/social",
    identify=lambda: g.reader and g.reader.person,
    sign_in_url="/login?next={next}",
)


def listing(heading, *conditions, **more):
    posts = db.session.scalars(db.select(Post).where(*conditions).order_by(Post.id.desc())).all()
    return render_template("posts.html", heading=heading, posts=posts, **more)


@app.get("/")
def index():
    return listing("Latest")


@app.get("/authors/<int:author_id>")
def author(author_id):
    return listing(db.get_or_404(Author, author_id).name, Post.author_id == author_id)


@app.get("/posts/<int:post_id>")
def post(post_id):
    return render_template("post.html", post=db.get_or_404(Post, post_id))


@app.get("/feed")
def feed():
    if not g.reader:
        return redirect(url_for("login", next=request.path))
    authors = [int(one) for one in social.following(g.reader.id, kind="person")]
    tags = [one.removeprefix("tag:") for one in social.following(g.reader.id, kind="topic")]
    return listing("From people I follow", Post.author_id.in_(authors) | Post.tag.in_(tags))


@app.get("/alerts")
def alerts():
    if not g.reader:
        return redirect(url_for("login", next=request.path))
    mine = db.select(Alert.post_id).where(Alert.reader_id == g.reader.id)
    return listing("Alerts", Post.id.in_(mine))


@app.route("/write", methods=["GET", "POST"])
def write():
    if not g.reader:
        return redirect(url_for("login", next=request.path))
    if request.method == "GET":
        return render_template("write.html", tags=TAGS)
    if request.form["tag"] not in TAGS:
        abort(400)
    new = Post(author=g.reader, **{name: request.form[name] for name in ("title", "body", "tag")})
    db.session.add(new)
    db.session.flush()
    # A larger site would do this in a background job, and send mail.
    told = {
        *social.followers(g.reader.id, notify=True),
        *social.followers(new.topic.id, notify=True),
    }
    db.session.add_all(Alert(reader_id=int(one), post_id=new.id) for one in told)
    db.session.commit()
    return redirect(url_for("post", post_id=new.id))


@app.route("/login", methods=["GET", "POST"])
def login():
    if request.method == "GET":
        return render_template("login.html")
    found = db.session.scalar(
        db.select(Author).filter_by(name=request.form["name"].strip().title())
    )
    if not (found and check_password_hash(found.password_hash, request.form["password"])):
        return render_template("login.html", wrong=True), 401
    session["id"] = found.id
    onward = request.args.get("next", "")
    # Browsers read //host and /\\host as other sites.
    is_local = onward[:1] == "/" and onward[1:2] not in ("/", "\\") and onward.isprintable()
    return redirect(onward if is_local else url_for("index"))


@app.post("/logout")
def logout():
    session.clear()
    return redirect(url_for("index"))


@app.get("/portraits/<int:author_id>.svg")
def portrait(author_id):
    return Response(
        render_template("portrait.svg", hue=author_id * 67 % 360), mimetype="image/svg+xml"
    )


POSTS = (
    ("Ivy", "birds", "A heron at the weir", "It stood so still that the ducks forgot about it."),
    (
        "Otto",
        "gardens",
        "Beans up the drainpipe",
        "I ran out of canes, and the beans did not mind.",
    ),
    (
        "Wren",
        "weather",
        "Fog until noon",
        "The hill across the valley came back one tree at a time.",
    ),
    ("Ivy", "gardens", "Leave the seed heads", "The goldfinches will tidy them for you by March."),
    ("Ines", "birds", "Swifts, a week early", "Three of them over the bakery, screaming as usual."),
)


@app.cli.command()
def populate():
    """Fill a new blog with made-up authors. Everyone's password is `notes`."""
    db.create_all()
    if db.session.scalar(db.select(Author)):
        return
    password_hash = generate_password_hash("notes")
    authors = {}
    for name, tag, title, body in POSTS:
        if name not in authors:
            authors[name] = Author(name=name, password_hash=password_hash, is_editor=name == "Ines")
        db.session.add(Post(author=authors[name], tag=tag, title=title, body=body))
    db.session.commit()
