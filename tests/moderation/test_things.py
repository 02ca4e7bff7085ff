import io
import re

from tests.support.clients import REASON, refusal
from tests.support.pictures import picture


def test_an_admin_makes_a_thing_with_a_picture_and_edits_it(site, alice, admin):
    browser = admin.browser()
    form = browser.page("/admin/things").select_one("main form")
    upload = (io.BytesIO(picture()), "bees.png")

    made = browser.submit(form, name="Bees", kind=" Book Club", portrait=upload).page

    (thing,) = admin.read("/admin/users?kind=book-club")["items"]
    assert alice.follow(thing["id"]).status_code == 201
    assert site.visitor.get(thing["portrait_url"]).mimetype == "image/webp"
    form = browser.page(made.find("a", string="Edit")["href"]).select_one("main form")
    admin.patch(f"/admin/things/{thing['id']}", {"name": "Wasps"})

    saved = browser.submit(form, bio="Stripes", remove_portrait="true").page

    now = site.visitor.read(f"/users/{thing['id']}")
    assert (now["name"], now["bio"], now["portrait_url"]) == ("Wasps", "Stripes", None)
    assert saved.select_one("#status").text == "Saved."
    assert browser.submit(form).page.select_one("#status").text == "Nothing changed."


def test_a_refused_thing_keeps_what_was_typed_and_nothing_is_made(admin):
    browser = admin.browser()
    form = browser.page("/admin/things").select_one("main form")
    not_a_picture = {"kind": "topic", "portrait": (io.BytesIO(b"text"), "a.png")}

    for fields in ({"kind": "Person"}, {"kind": "a/b"}, {"kind": ""}, not_a_picture):
        page = browser.submit(form, name="Bees", **fields).page

        assert page.select_one("[aria-invalid=true]")["name"] == list(fields)[-1]
        assert page.select_one("#name")["value"] == "Bees"
    assert admin.read("/admin/things") == {"kinds": []}


def test_a_things_form_shows_all_its_faults_at_once(site, admin):
    browser = admin.browser()

    def faulty(path, **fields):
        form = browser.page(path).select_one("main form")
        wrong = {"name": " ", "bio": "x" * 301, "portrait": (io.BytesIO(b"text"), "a.png")}
        page = browser.submit(form, **wrong, **fields).page
        assert page.select_one("#bio").text == wrong["bio"]
        assert page.select_one("#bio-note").text.startswith("The description can have")
        return [field["name"] for field in page.select("[aria-invalid=true]")]

    assert faulty("/admin/things", kind="a/b") == ["name", "kind", "bio", "portrait"]
    assert faulty(f"/admin/things/{site.thing('Bees')}") == ["name", "bio", "portrait"]


def test_no_admin_page_speaks_of_a_thing_as_of_a_person(site, alice, admin):
    club = site.thing("Bees", "book-club", bio="Stripes")
    alice.follow(club)
    for category in ("spam", "impersonation", "offensive"):
        alice.report(club, category=category)
    browser, url = admin.browser(), f"/admin/users/{club}"
    bulk = admin.post("/admin/bulk", {"action": "suspend", "user_ids": [club]}).json["url"]
    paths = [url, f"{url}/followers", f"{url}/reports", "/admin/reports", bulk]
    pages = [browser.page(path) for path in paths]
    pages.append(browser.submit(pages[0].select_one("#clear form"), parts="bio", **REASON).page)
    pages.append(browser.submit(pages[4].select_one("#run form"), **REASON).page)
    pages.append(browser.submit(pages[0].select_one(f"#suspend-{club} form"), **REASON).page)
    last = browser.submit(pages[0].select_one("#delete form"), **REASON).page

    personal = re.compile(r"\b(?:account|profile|bio|portrait|someone|signed|joined|owner)", re.I)
    for page in pages:
        for entry in page.select(".log li:has([href*='/bulk/'])"):
            entry.decompose()
        assert personal.findall(page.main.text + page.select_one("#status").text) == []
    assert last.select_one("#status").text == "The book club has been deleted."


def test_only_what_makes_sense_is_offered_for_a_thing(site, alice, admin):
    topic = site.thing("Bees")
    alice.follow(topic)
    alice.report(topic)
    browser = admin.browser()

    page = browser.page(f"/admin/users/{topic}")

    offered = page.select(".actions.start > .button")
    assert [button.text for button in offered] == ["Edit", "Suspend", "Clear details", "Delete"]
    assert [box["value"] for box in page.select("[name=parts]")] == ["name", "bio", "portrait"]
    assert refusal(admin.restrict(topic)) == (403, "not-a-person")
    assert refusal(admin.get("/admin/things/1")) == (404, "thing-not-found")
    both = {"action": "restrict", "user_ids": [topic, 1]}
    assert admin.post("/admin/bulk", both).json["left_out"] == 1
    admin.post(f"/admin/users/{topic}/notes", {"note": "Popular"})
    paths = ["users", f"users/{topic}", f"users/{topic}/followers", "users/1/following", "reports"]
    assert [p for p in [*paths, "audit"] if "None" in str(browser.page(f"/admin/{p}").main)] == []


def test_a_site_without_things_shows_only_an_admins_way_to_make_one(site, moderator, admin):
    def traces(person):
        pages = [person.browser().page(f"/admin{path}") for path in ("", "/users", "/audit")]
        selector = "[href*=thing], [value*=thing], [name=kind]"
        return [found.name for page in pages for found in page.select(selector)]

    assert (traces(moderator), traces(admin)) == ([], ["a"])
    site.thing("Bees")
    assert traces(moderator) == ["select", "option", "option"]
