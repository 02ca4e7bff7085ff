"""Every form of every page is filled in and sent as it is drawn, each on a fresh copy of a site.

Forms are found by following links, and by looking at what each form leads to, so a new one needs
no new test. If it refuses "Some words" in a field, give that field a value in `TYPED`.
"""

import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import Error as PlaywrightError

from tests.support import crawling, world
from tests.support.clients import PASSWORD
from tests.support.pictures import picture

# By the field's name, its `autocomplete` or its type. A name may have a route before it.
TYPED = {
    "sessions.sign_in_with_password handle": "owner",
    "sessions.recover handle": "owner",
    "recovery_code": "{code}",
    "handle": "another",
    "list": "follower\nstranger\nnobody",
    "language": "en",
    "q": "o",
    "current-password": PASSWORD,
    "new-password": "battery staple",
    "number": "",
    "date": "2020-01-01",
    "url": "http://127.0.0.1/never-sent-to",
}
# Each must be found, or the crawl has lost its way.
LANDMARKS = {
    None: ["sessions.sign_up", "sessions.use_link", "follows.follow", "GET people.index"],
    "owner": ["users.delete", "blocks.block", "requests.accept", "transfer.import_list", "“Undo”"],
    "moderator": ["admin.bulk.run", "admin.actions.add_note"],
    "admin": ["admin.things.edit", "admin.webhooks"],
}
READER = "[document.documentElement.lang, document.querySelector('meta[name=viewer]')?.content]"
FILL_IN = Path(__file__).with_name("fill_in.js").read_text()


@pytest.fixture
def cache():
    return "absent"


@pytest.fixture
def database_url(data_dir):
    """SQLite alone can be put back in a millisecond."""
    return f"sqlite:///{data_dir}/follows.db"


def populate(site):
    """`world`, with someone in each state that has a button of its own."""
    made = world.populate(site)
    owner, moderator, admin = (made.people[name] for name in ("owner", "moderator", "admin"))
    guarded, asked, suspended = (site.person(name) for name in ("Guarded", "Asked", "Suspended"))
    site.person("Locked", private=True)
    site.connect([(owner, guarded), (owner, site.thing("Chess")), (guarded, asked)])
    site.connect((bot, target) for bot in site.crowd(3) for target in (2, 3))
    guarded.edit(private=True)
    asked.edit(private=True)
    owner.follow(asked)
    moderator.suspend(suspended)
    reset = admin.browser().post("/admin/users/2/reset-link", {}, reason="Asked for").json["url"]
    site.catch_up()
    made.unlinked = [urlsplit(reset).path, "/links/{link}".format(**made.names)]
    return made


def first_places(site, made, who):
    """Without scripts and with them: by what each sender does, the first page that has one."""
    browser = made.people[who].browser() if who else site.browser()
    found = {False: {}, True: {}}
    for address, reply in crawling.pages(site.app, browser, made.unlinked):
        # A profile links to its lists, even if the reader may not open them.
        assert reply.status_code in (200, 403), address
        for has_scripts in found if reply.mimetype == "text/html" else ():
            for action in senders_in(site, reply.page, address, has_scripts):
                found[has_scripts].setdefault(action, address)
    return found


def senders_in(site, page, address, has_scripts):
    for unseen in page("noscript") if has_scripts else ():
        unseen.decompose()
    return crawling.senders(site.app, page, address)


def send(tab, number, action, typed):
    """Fills the form in, opens its menu or dialog, sends it, and waits for the answer."""
    sender = tab.locator(crawling.CANDIDATES).nth(number)
    plan = sender.evaluate(FILL_IN, {"typed": typed, "route": action.split()[1]})
    if plan["picture"]:
        file = {"name": "me.png", "mimeType": "image/png", "buffer": picture()}
        tab.set_input_files("[data-wants-picture]", file)
    *openers, last = (tab.locator(f"[data-step='{n}']") for n in range(plan["steps"]))
    for opener in openers:
        opener.click()

    def is_the_answer(reply):
        is_sent = reply.request.method == "POST" or action.startswith("GET")
        return reply.request.resource_type in ("document", "fetch") and is_sent

    with tab.expect_response(is_the_answer) as answer:
        last.press("Enter") if plan["byEnter"] else last.click()
    reply = answer.value
    if reply.request.is_navigation_request() or {"hx-redirect", "hx-refresh"} & {*reply.headers}:
        tab.wait_for_selector("html:not([data-left])", state="attached")
        tab.wait_for_load_state()
    else:
        tab.wait_for_selector(".htmx-request", state="detached")


def journeys_through(site, tab, places, known, typed, put_back, has_scripts):
    """Sends each sender, and then those that it leads to. Gives each journey's refusals."""
    cookies, refusals, taken = tab.context.cookies(), [], {}
    tab.on("response", lambda r: r.status >= 400 and refusals.append(f"{r.status} {r.url}"))

    def on_this_page():
        return senders_in(site, BeautifulSoup(tab.content(), "html.parser"), tab.url, has_scripts)

    journeys = [(address, action) for action, address in places.items() if action not in known]
    known = {*known, *places}
    for journey in journeys:
        address, *actions = journey
        put_back()
        tab.context.clear_cookies()
        tab.context.add_cookies(cookies)
        tab.goto(address)
        refusals.clear()
        reader = tab.evaluate(READER)
        try:
            for action in actions:
                send(tab, on_this_page()[action], action, typed)
        except PlaywrightError as error:
            refusals.append(error.message)
        taken[journey] = refusals.copy()
        # In another language, or as someone else, the known forms would seem new.
        if tab.evaluate(READER) == reader:
            led_to = [action for action in on_this_page() if action not in known]
            journeys += [(*journey, action) for action in led_to]
            known.update(led_to)
    return taken


def test_no_form_is_refused_as_it_is_drawn(site, data_dir, open_tab):
    made = populate(site)
    typed = {key: text.format(**made.names) for key, text in TYPED.items()}
    tabs = {
        (who, on): open_tab(
            "/healthz", made.people.get(who), java_script_enabled=on, reduced_motion="reduce"
        )
        for who in LANDMARKS
        for on in (True, False)
    }
    # Each role has the forms of the one below it, which are not sent again.
    known, faults = {True: set(), False: set()}, []

    with (
        closing(sqlite3.connect(data_dir / "follows.db", timeout=20)) as live,
        closing(sqlite3.connect(":memory:")) as fresh,
    ):
        live.backup(fresh)
        put_back = partial(fresh.backup, live)
        for who, landmarks in LANDMARKS.items():
            put_back()
            for on, places in first_places(site, made, who).items():
                taken = journeys_through(
                    site, tabs[who, on], places, known[on], typed, put_back, on
                )
                sent = [journey[-1] for journey in taken]
                known[on].update(sent if who else ())
                faults += [(who, on, journey, got) for journey, got in taken.items() if got]
                faults += [(who, on, "missed", m) for m in landmarks if m not in " ".join(sent)]

    assert not faults, "\n".join(map(str, faults))
