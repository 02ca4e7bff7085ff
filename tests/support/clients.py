"""Callers of an app under test: API clients, people, and a browser without JavaScript."""

from bs4 import BeautifulSoup

from tests.support import described

HTML = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
HTMX = {"HX-Request": "true", "HX-Request-Type": "partial", "Accept": "text/html"}
PASSWORD = "correct horse"
REASON = {"reason": "For the test"}


def refusal(reply):
    """The status and the code."""
    return reply.status_code, reply.json["code"]


def id_of(user):
    return getattr(user, "id", user)


class Client:
    def __init__(self, site, key=None):
        self.site, self.key = site, key
        self.http = site.app.test_client(use_cookies=False)

    def open(self, method, path, json=None, headers=(), **options):
        headers = {**({"Authorization": f"Bearer {self.key}"} if self.key else {}), **dict(headers)}
        if json is not None:
            options["json"] = json
        self.site.before_request()
        if method == "GET" and self.site.cache == "warm":
            self.http.get(path, headers=headers, buffered=True, **options)
        reply = self.http.open(path, method=method, headers=headers, buffered=True, **options)
        described.check(self.site.app, reply)
        return reply

    def get(self, path, **options):
        return self.open("GET", path, **options)

    def post(self, path, json=None, **options):
        return self.open("POST", path, json, **options)

    def patch(self, path, json=None, **options):
        return self.open("PATCH", path, json, **options)

    def delete(self, path, json=None, **options):
        return self.open("DELETE", path, json, **options)

    def read(self, path):
        reply = self.get(path)
        assert reply.status_code == 200, reply.text
        return reply.json

    def walk(self, path):
        """Every page of a list, by its Link headers."""
        while path:
            reply = self.get(path)
            assert reply.status_code == 200, reply.text
            yield reply.json
            path = reply.headers.get("Link", "<>").partition(">")[0][1:]

    def ids(self, path):
        return [item["id"] for item in self.read(path)["items"]]


class Person(Client):
    """Acts through the JSON API with a personal key."""

    def __init__(self, site, key, user):
        super().__init__(site, key)
        self.id, self.handle, self.name = user.id, user.handle, user.name
        self.url = f"/users/{user.id}"

    def follow(self, other):
        return self.post(f"{self.url}/follow", {"followee_id": id_of(other)})

    def unfollow(self, other):
        return self.delete(f"{self.url}/follow/{id_of(other)}")

    def remove_follower(self, other):
        return self.delete(f"{self.url}/followers/{id_of(other)}")

    def accept(self, other):
        return self.post(f"{self.url}/requests/{id_of(other)}/accept")

    def decline(self, other):
        return self.delete(f"{self.url}/requests/{id_of(other)}")

    def block(self, other):
        return self.post(f"{self.url}/blocks", {"user_id": id_of(other)})

    def unblock(self, other):
        return self.delete(f"{self.url}/blocks/{id_of(other)}")

    def mute(self, other):
        return self.post(f"{self.url}/mutes", {"user_id": id_of(other)})

    def unmute(self, other):
        return self.delete(f"{self.url}/mutes/{id_of(other)}")

    def ring(self, other, notify=True):
        return self.patch(f"{self.url}/follow/{id_of(other)}", {"notify": notify})

    def edit(self, **fields):
        return self.patch(self.url, fields)

    def suspend(self, other):
        return self.post(f"/admin/users/{id_of(other)}/suspension", REASON)

    def lift_suspension(self, other):
        return self.delete(f"/admin/users/{id_of(other)}/suspension", REASON)

    def restrict(self, other):
        return self.post(f"/admin/users/{id_of(other)}/restriction", REASON)

    def lift_restriction(self, other):
        return self.delete(f"/admin/users/{id_of(other)}/restriction", REASON)

    def report(self, other, **fields):
        return self.post("/reports", {"user_id": id_of(other), "category": "spam", **fields})

    def counts(self):
        """Followers, then following."""
        stats = self.read(f"{self.url}/stats")
        return stats["followers_count"], stats["following_count"]

    def list(self, name):
        return self.ids(f"{self.url}/{name}")

    def browser(self):
        """Signed in as this person."""
        browser = Browser(self.site)
        browser.http.set_cookie(*self.site.session_cookie(self.id))
        return browser


class Browser:
    """Keeps cookies. Replies have their parsed HTML as `page`."""

    def __init__(self, site):
        self.site = site
        self.http = site.app.test_client()

    def open(self, method, path, headers=HTML, **options):
        self.site.before_request()
        reply = self.http.open(path, method=method, headers=headers, buffered=True, **options)
        if reply.mimetype == "text/html":
            reply.page = BeautifulSoup(reply.text, "html.parser")
        return reply

    def page(self, path):
        reply = self.open("GET", path, follow_redirects=True)
        assert reply.status_code == 200, reply.text
        return reply.page

    def handle(self):
        """Of whoever is signed in, or None."""
        user = self.open("GET", "/", {}).json.get("user")
        return user and user["handle"]

    def csrf_token(self):
        return self.page("/recover").select_one("meta[name=csrf-token]")["content"]

    def post(self, path, headers=HTML, follow_redirects=False, **fields):
        data = {"csrf_token": self.csrf_token(), **fields}
        return self.open("POST", path, headers, data=data, follow_redirects=follow_redirects)

    def submit(self, form, headers=HTML, **fields):
        """Sends a form of a page as it stands, with `fields` filled in, and follows redirects."""
        data = {}
        for field in form.select("input[name], textarea[name]"):
            if field.get("type") not in ("checkbox", "radio", "file") or field.has_attr("checked"):
                value = field.text if field.name == "textarea" else field.get("value", "")
                data.setdefault(field["name"], []).append(value)
        options = {"data": data | fields, "content_type": form.get("enctype")}
        return self.open("POST", form["action"], headers, follow_redirects=True, **options)

    def press(self, button, headers=HTML):
        """Presses a button that sends the page's one form. A partial lacks it, so it is fetched."""
        page = list(button.parents)[-1]
        form = page.find("form", id=button["form"]) or self.page("/recover").find(id=button["form"])
        data = {
            field["name"]: field["value"] for field in [*form("input"), button] if field.get("name")
        }
        return self.open("POST", button["formaction"], headers, data=data, follow_redirects=True)
