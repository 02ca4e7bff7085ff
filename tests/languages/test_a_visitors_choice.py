from follows.accounts import passwords
from tests.support.clients import HTML, PASSWORD


def spoken(browser, path="/users"):
    return browser.page(path).html["lang"]


def choose(browser, code):
    came_from = HTML | {"Referer": "http://localhost/users?q=b"}
    return browser.submit(browser.page("/").select_one("footer form"), came_from, language=code)


def save(browser, code):
    return browser.submit(browser.page("/settings").select_one("main form"), language=code).page


def test_a_visitor_chooses_a_language_on_any_page_and_stays_there(site):
    browser = site.browser()
    offered = [button["value"] for button in browser.page("/sign-in").select("footer button")]

    reply = choose(browser, "ar")

    assert sorted(offered) == ["ar", "en", "es", "zh"]
    assert (reply.request.full_path, reply.page.html["dir"]) == ("/users?q=b", "rtl")
    assert (spoken(browser, "/sign-up"), spoken(site.browser())) == ("ar", "en")
    assert choose(browser, "tlh").status_code == 422


def test_the_choice_outlasts_signing_up_and_settings_can_end_it(site):
    browser = site.browser()
    choose(browser, "es")

    browser.post("/sign-up", name="Dee", password=PASSWORD)

    assert spoken(browser) == "es"
    assert browser.page("/settings").select_one("option[selected]")["value"] == "es"
    assert save(browser, "auto").select_one("#status").text.strip() == "Saved."
    assert spoken(browser) == "en"


def test_a_users_language_outlasts_signing_out_but_does_not_bind_the_next_user(site, alice):
    site.person("Dee", password_hash=passwords.hashed(PASSWORD))
    alice.edit(language="zh")
    browser = alice.browser()

    assert browser.post("/sign-out", follow_redirects=True).page.html["lang"] == "zh"
    browser.post("/sign-in", handle="dee", password=PASSWORD)
    assert spoken(browser) == "en"


def test_a_setting_that_was_ended_elsewhere_ends_in_this_browser_too(alice):
    browser = alice.browser()
    save(browser, "es")

    alice.edit(language="")

    assert spoken(browser) == "en"
    browser.post("/sign-out")
    assert spoken(browser) == "en"
