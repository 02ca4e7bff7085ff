"""A small blog with users and a login of its own, which has Follows mounted at /social."""

import csv
import os
import secrets
from functools import wraps
from pathlib import Path

from flask import Flask, Response, abort, g, redirect, render_template, request, session, url_for
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy.exc import IntegrityError
from werkzeug.exceptions import NotFound
from werkzeug.security import check_password_hash, generate_password_hash

from follows.host import Follows, Person, Thing, Unavailable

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
# A page is short here, so that a few posts fill it. More rows are read, since some are sifted out.
PAGE, ROWS_READ = 4, 100
LONGEST_TITLE = 200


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
    __table_args__ = (
        # A feed is read from this index.
        db.Index("ix_post_author", "author_id", "id"),
        db.UniqueConstraint("author_id", "title"),
    )

    id = db.Column(db.Integer, primary_key=True)
    author_id = db.Column(db.ForeignKey(Author.id), nullable=False)
    author = db.relationship(Author, lazy="joined")
    title = db.Column(db.String, nullable=False)
    body = db.Column(db.String, nullable=False)
    tag = db.Column(db.String, nullable=False)

    @property
    def topic(self):
        return Thing(f"tag:{self.tag}", self.tag.capitalize(), kind="topic")


class Alert(db.Model):
    reader_id = db.Column(db.ForeignKey(Author.id), primary_key=True)
    post_id = db.Column(db.ForeignKey(Post.id), primary_key=True)


social = Follows(
    app,
    identify=lambda: g.reader and g.reader.person,
    sign_in_url="/login?next={next}",
    id_type=int,
)


@app.before_request
def load_reader():
    g.reader = db.session.get(Author, session["id"]) if "id" in session else None
    g.me = social.user(g.reader and g.reader.id)


@app.after_request
def keep_pages_from_the_next_reader(response):
    # Otherwise Back would show the feed of someone who has logged out.
    if g.get("reader") and response.mimetype == "text/html":
        response.cache_control.no_store = True
    return response


@app.errorhandler(Unavailable)
def try_again(_):
    return "Field Notes cannot tell who may see what just now. Please try again.", 503


@app.errorhandler(OverflowError)
def number_too_large_for_sqlite(_):
    return NotFound()


@app.template_global()
def login_url():
    return url_for("login", next=request.full_path.rstrip("?"))


def for_readers(view):
    return wraps(view)(lambda: view() if g.reader else redirect(login_url()))


def listing(heading, *conditions, sifted=True):
    """One page of posts. Sifting takes out those that the reader may not see, or has muted."""
    query = db.select(Post).where(*conditions).order_by(Post.id.desc()).limit(ROWS_READ)
    if before := request.args.get("before", type=int):
        query = query.where(Post.id < before)
    rows = db.session.scalars(query).all()
    posts = list(g.me.sift(rows, author=lambda post: post.author_id)) if sifted else rows
    # The next page begins after the last post that is shown, or else after the last that was read.
    last = posts[PAGE - 1] if len(posts) > PAGE else rows[-1] if len(rows) == ROWS_READ else None
    return render_template("posts.html", heading=heading, posts=posts[:PAGE], last=last)


@app.get("/")
def index():
    return listing("Latest")


@app.get("/authors/<int:author_id>")
def author(author_id):
    found = db.get_or_404(Author, author_id)
    if not g.me.can_see(author_id):
        return render_template("posts.html", heading=found.name, hidden=found)
    # Whoever comes to an author's own page wants their posts, even if they have muted them.
    return listing(found.name, Post.author_id == author_id, sifted=False)


@app.get("/posts/<int:post_id>")
def post(post_id):
    found = db.get_or_404(Post, post_id)
    if not g.me.can_see(found.author_id):
        abort(404)
    return render_template("post.html", post=found)


@app.get("/feed")
@for_readers
def feed():
    tags = [one.removeprefix("tag:") for one in social.following(g.reader.id, kind="topic")]
    # The filter alone would need no sifting, but a tag can bring anyone's posts.
    return listing("My feed", g.me.feed_filter(Post.author_id, own=True) | Post.tag.in_(tags))


@app.get("/alerts")
@for_readers
def alerts():
    mine = db.select(Alert.post_id).where(Alert.reader_id == g.reader.id)
    return listing("Alerts", Post.id.in_(mine))


@app.route("/write", methods=["GET", "POST"])
@for_readers
def write():
    def form(problem=None):
        page = render_template("write.html", tags=TAGS, longest=LONGEST_TITLE, problem=problem)
        return page, 422 if problem else 200

    if request.method == "GET":
        return form()
    given = {name: request.form[name].strip() for name in ("title", "body", "tag")}
    if not (0 < len(given["title"]) <= LONGEST_TITLE and given["body"] and given["tag"] in TAGS):
        return form(f"A post needs a title of up to {LONGEST_TITLE} characters, text and a tag.")
    try:
        published = publish(Post(author_id=g.reader.id, **given))
    except IntegrityError:
        # The title is taken. After a second press of Publish, that is by this very post.
        db.session.rollback()
        published = db.session.scalar(db.select(Post).filter_by(author_id=g.reader.id, **given))
        if published is None:
            return form("You have used this title before.")
    return redirect(url_for("post", post_id=published.id))


def publish(new):
    db.session.add(new)
    db.session.flush()
    # A larger site would do this in a background job, and send mail.
    told = social.alerts(new.author_id, topics=[new.topic])
    db.session.add_all(Alert(reader_id=reader_id, post_id=new.id) for reader_id in told)
    db.session.commit()
    return new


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


@app.cli.command()
def populate():
    """Fill a new blog with made-up authors. Everyone's password is `notes`."""
    db.create_all()
    if db.session.scalar(db.select(Author)):
        return
    password_hash = generate_password_hash("notes")
    authors = {}
    for row in csv.DictReader(Path(app.root_path, "posts.csv").read_text().splitlines()):
        if (name := row.pop("name")) not in authors:
            authors[name] = Author(name=name, password_hash=password_hash, is_editor=name == "Ines")
        db.session.add(Post(author=authors[name], **row))
    db.session.commit()
