import pytest
from flask import request
from flask_babel import Babel, get_locale

from follows.common import clock
from follows.i18n.catalogues import Languages
from tests.hosting.conftest import Host
from tests.support.clients import HTML, HTMX, refusal


def opened(browser, path, accepted):
    return browser.open("GET", path, HTML | {"Accept-Language": accepted})


@pytest.mark.parametrize(
    ("accepted", "code"),
    [
        ("es-MX, en;q=0.8", "es"),
        ("fr, zh-Hans-CN;q=0.9, en;q=0.95", "en"),
        ("fr, ZH-cn;q=0.5", "zh"),
        ("es;q=0, fr", "ar"),
        ("*", "ar"),
        ("../es;;,q=", "ar"),
        ("", "ar"),
    ],
)
def test_the_browsers_language_comes_before_the_sites(make_site, accepted, code):
    reply = opened(make_site(language="ar").browser(), "/nothing", accepted)

    assert reply.page.html.attrs == {"lang": code, "dir": "rtl" if code == "ar" else "ltr"}
    assert reply.headers["Content-Language"] == code
    assert "Accept-Language" in reply.vary


def test_a_users_own_choice_comes_first_and_can_be_ended(alice):
    browser = alice.browser()

    def choose(code):
        return browser.submit(browser.page("/settings").select_one("main form"), language=code).page

    assert choose("es").select_one("#status").text.strip() == "Guardado."
    assert opened(browser, "/", "zh").page.html["lang"] == "es"
    assert alice.read(alice.url)["language"] == "es"
    choose("auto")
    assert opened(browser, "/", "zh").page.html["lang"] == "zh"
    assert refusal(alice.edit(language="xx")) == (422, "invalid")


def test_a_hosts_language_comes_before_the_browsers(tmp_path):
    host = Host(tmp_path, {}, language=get_locale)
    Babel(host.app, locale_selector=lambda: request.args.get("l", "es_MX"))
    browser, chinese = host.browser("7"), HTML | {"Accept-Language": "zh"}
    try:
        assert browser.get("/social/", headers=chinese).content_language.to_header() == "es"
        assert ">Seguir<" in browser.get("/page?template={{follow_button('7')}}").text
        browser.send("PATCH", "/users/me", {"language": "ar"})
        assert browser.get("/social/", headers=chinese).content_language.to_header() == "ar"
    finally:
        host.social.close()


def test_json_and_the_admin_pages_stay_english_but_the_embedded_button_does_not(admin, bob):
    admin.edit(language="es")

    assert admin.follow(admin).json["detail"] == "Cannot follow yourself."
    assert opened(admin.browser(), "/admin", "es").page.html["lang"] == "en"
    reply = admin.get(f"/buttons?user={bob.id}")
    assert (reply.json["items"][0]["label"], reply.json["language"]) == ("Seguir", "es")
    assert "Accept-Language" in reply.vary


@pytest.mark.parametrize("code", ["es", "ar", "zh"])
def test_a_name_with_markup_stays_text_in_a_translated_message(site, alice, bob, code):
    name = '<i>"{name}" %s</i>'
    marked = site.person(name)
    site.connect([(alice, marked), (marked, bob)])
    alice.edit(language=code)
    browser = alice.browser()

    known = browser.page(bob.url).select_one(".known")
    reply = browser.post(f"{alice.url}/follow/{marked.id}", HTMX, _method="DELETE").page

    assert name in known.text
    assert name in reply.select_one(".toast").text
    assert name in reply.button["aria-label"]
    assert known.select("i") == reply.select("i") == []


def test_plurals_numbers_and_times_are_the_languages_own():
    english, spanish, arabic = (Languages(code, None).default for code in ("en", "es", "ar"))
    matches = ("{count} match", "{count} matches")

    assert [spanish.counted_text(*matches, n) for n in (1, 12345)] == [
        "1 resultado",
        "12.345 resultados",
    ]
    assert [arabic.counted_text(*matches, n) for n in (2, 3, 11)] == [
        "نتيجتان",
        "3 نتائج",
        "11 نتيجة",
    ]
    ages = (5, 100, 3580, 23.9 * clock.HOUR, 3 * clock.DAY)
    assert [english.ago(clock.now() - int(age)) for age in ages] == [
        *("just now", "1 minute ago", "59 minutes ago", "23 hours ago", "3 days ago")
    ]
    assert spanish.ago(clock.now() - 3 * clock.DAY) == "hace 3 días"
    assert (english.day(0), spanish.month(0)) == ("1 Jan 1970", "enero de 1970")


@pytest.mark.parametrize(
    ("unit", "length", "next_unit"),
    [("minute", clock.MINUTE, 60), ("hour", clock.HOUR, 24), ("day", clock.DAY, 30)],
)
def test_an_age_is_never_rounded_up(monkeypatch, unit, length, next_unit):
    monkeypatch.setattr(clock, "now", lambda: 10**9)
    english = Languages("en", None).default

    for count in range(2, next_unit):
        first, last = count * length, (count + 1) * length - 1
        assert {english.ago(10**9 - age) for age in (first, last)} == {f"{count} {unit}s ago"}
