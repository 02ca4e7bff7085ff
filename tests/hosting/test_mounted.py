import logging
import threading
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pytest
import requests
from bs4 import BeautifulSoup
from flask import Flask

import follows.testing
from follows.errors import NotFound, SetupError
from follows.host import Follows, Person, Thing
from tests.support import guide
from tests.support.clients import HTML, refusal

# Each test builds a site of its own.
pytestmark = pytest.mark.slow


def drawn(host, template):
    reply = host.browser().get("/page", query_string={"template": template})
    return BeautifulSoup(reply.text, "html.parser")


def test_the_hosts_sign_in_sign_out_and_renaming_count_at_once(host):
    browser = host.browser()
    seen = [browser.name()]
    for who in ("7", "8", "nobody"):
        browser.get(f"/as/{who}")
        seen.append(browser.name())
    host.people["nobody"] = Person("8", "Otto " + "long " * 40)

    assert seen == [None, "Ivy", "Otto", None]
    assert browser.name() == ("Otto " + "long " * 19).strip()


def test_it_keeps_to_its_own_cookies_database_and_logging(make_host, tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{tmp_path}/the-hosts.db")
    monkeypatch.setenv("REDIS_URL", f"unix://{tmp_path}/the-hosts.sock")
    monkeypatch.setattr(logging.getLogger("follows"), "handlers", [])
    monkeypatch.setattr(logging.root, "handlers", [])
    browser = make_host().browser("7")

    reply = browser.get("/social/users/me", headers=HTML)

    (cookie,) = reply.headers.getlist("Set-Cookie")
    assert cookie.startswith("follows.social.visitor=")
    assert "Path=/social;" in cookie
    assert [path.name for path in tmp_path.iterdir()] == ["follows"]
    assert browser.get("/social/readyz").json["redis"] == "off"
    assert logging.getLogger("follows").handlers == []
    assert "Content-Security-Policy" not in browser.get("/socialite").headers


def test_a_csrf_token_is_of_one_person_in_one_browser(host):
    ivy = host.social.put(host.people["7"])
    browser, other = host.browser("8"), host.browser("8")
    headers = {"X-CSRF-Token": browser.get("/social/sign-in").json["csrf_token"]}
    call = {"json": {"followee_id": ivy}, "headers": headers, "buffered": True}

    assert refusal(other.client.post("/social/users/me/follow", **call)) == (403, "csrf")
    assert browser.client.post("/social/users/me/follow", **call).status_code == 201
    browser.get("/as/7")
    assert refusal(browser.client.post("/social/users/me/follow", **call)) == (403, "csrf")


def test_feeds_leave_out_the_muted_and_fan_out_finds_the_bells(host):
    social, otto = host.social, host.browser("8")
    ivy, tag = social.put(host.people["7"]), social.put(Thing("tag:a/b", "Birds"))
    otto.follow(ivy, notify=True)
    otto.follow(tag)

    assert social.following("8") == ["tag:a/b", "7"]
    assert social.following(8, kind="topic") == ["tag:a/b"]
    assert list(social.followers("7", notify=True)) == ["8"]
    assert list(social.followers("tag:a/b", notify=True)) == []
    otto.send("POST", "/users/me/mutes", {"user_id": ivy})
    assert (social.following("8"), list(social.followers("7"))) == (["tag:a/b"], ["8"])
    assert (social.delete("8"), social.delete("8")) == (True, False)
    assert (social.following("8"), list(social.followers("7"))) == ([], [])


def test_buttons_put_their_people_first_and_share_one_script(host):
    page = drawn(
        host,
        "{{ follow_button(people['7']) }}{{ follow_button('7', count=false) }}"
        "{{ follow_button('unknown') }}<p>{{ follow_profile_url(people['8']) }}</p>",
    )

    assert [script["src"] for script in page("script")] == ["/social/embed.js"]
    assert [button.attrs for button in page("follow-button")] == [
        {"user": "1", "count": ""},
        {"user": "1"},
    ]
    assert (page.a["href"], page.p.text) == ("/social/users/1", "/social/users/2")


def test_roles_come_from_the_host_and_a_button_does_not_take_them_away(host):
    plain, browser = host.people["7"], host.browser("7")
    host.people["7"] = replace(plain, role="admin")
    assert browser.get("/social/admin").status_code == 200

    host.social.put(plain)
    assert host.browser("7").get("/social/users/me").json["role"] == "admin"
    host.people["7"] = plain
    assert browser.get("/social/admin").status_code == 403


def test_someone_suspended_reads_as_a_visitor_and_is_not_sent_round_in_circles(host):
    ivy, otto = host.social.put(host.people["7"]), host.browser("8")
    host.people["8"] = replace(host.people["8"], suspended=True)

    assert otto.name() is None
    assert refusal(otto.follow(ivy)) == (403, "suspended")
    page = otto.get("/social/settings", headers=HTML, follow_redirects=True)
    assert "This account is suspended" in page.text


@pytest.mark.parametrize("way", ["straight back", "another way", "an hour later"])
def test_a_visitors_follow_is_made_at_once_after_the_hosts_sign_in_or_never(
    make_host, pass_time, way
):
    host = make_host({"FOLLOWS_MEMBERS_ONLY": False})
    host.social.put(host.people["7"])
    browser = host.browser()
    page = BeautifulSoup(browser.get("/social/@ivy", headers=HTML).text, "html.parser")
    fields = {
        field["name"]: field["value"] for field in page.select("#press input, .follow button")
    }

    pressed = browser.client.post(
        page.select_one(".follow button")["formaction"], data=fields, headers=HTML, buffered=True
    )
    login, _, onward = browser.get(pressed.location, headers=HTML).location.partition("?next=")
    pass_time(3600 * (way == "an hour later"))
    browser.get("/as/8")
    onward = "/social/@ivy" if way == "another way" else unquote(onward)
    page = browser.get(onward, headers=HTML, follow_redirects=True)

    said = {"straight back": "You follow", "another way": "", "an hour later": "press it again"}
    assert (login, page.request.query_string) == ("/login", b"")
    assert host.social.following("8") == ["7"] * (way == "straight back")
    assert said[way] in BeautifulSoup(page.text, "html.parser").select_one("#status").text


def test_two_copies_in_one_app_share_nothing(host):
    forum = Follows(host.app, prefix="/forum", identify=host.identify, sign_in_url="/login")
    try:
        otto = host.browser("8")
        forum.put(Thing("chess", "Chess"))
        assert otto.follow(host.social.put(host.people["7"])).status_code == 201
        assert otto.follow(1, "/forum").status_code == 201

        assert (host.social.following("8"), forum.following("8")) == (["7"], ["chess"])
        onward = host.browser().get("/forum/sign-in?next=/a", headers=HTML).location
        assert onward == "/login?next=%2Fa"
    finally:
        forum.close()


def test_the_host_makes_follows_by_the_usual_rules(host):
    social, ivy = host.social, host.people["7"]

    outcomes = [
        social.follow(ivy, who) for who in (Thing("t", "T"), "t", Person(9, "Shy", private=True))
    ]

    assert outcomes == ["followed", "already-following", "requested"]
    assert social.following(7) == ["t"]
    with pytest.raises(NotFound):
        social.follow(7, "unknown")


def test_an_import_takes_the_hosts_own_ids(host, tmp_path):
    (edges := tmp_path / "edges.csv").write_text("follower_id,followee_id\n8,7\n")

    imported = host.app.test_cli_runner().invoke(args=["follows", "import", str(edges)])

    assert "User 8 follows User 7" in imported.output
    assert (host.browser("8").name(), host.social.following(8)) == ("Otto", ["7"])


def test_commands_run_on_the_mounted_site(host):
    host.social.put(host.people["7"])
    run = host.app.test_cli_runner().invoke

    key = run(args="follows key create script").stdout.strip()

    found = host.browser().get("/social/users/ext:7", headers={"Authorization": f"Bearer {key}"})
    assert found.json["name"] == "Ivy"
    assert "No differences" in run(args="follows check").output
    assert run(args="follows db check").exit_code == 0
    assert "holds the accounts" in run(args="follows user link ivy").output
    assert "Person(role=...)" in run(args="follows user role ivy admin").output
    assert "Your own app serves" in run(args="follows serve").output


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"prefix": "/"}, "prefix"),
        ({"prefix": "social"}, "prefix"),
        ({"identify": None}, "identify"),
        ({"sign_in_url": ""}, "sign_in_url"),
    ],
)
def test_a_wrong_option_is_named(options, named):
    social = Follows(identify=lambda: None, sign_in_url="/login")
    with pytest.raises(SetupError, match=named):
        social.init_app(Flask("host"), **options)


def test_a_site_for_tests_leaves_no_thread_or_file(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = set(threading.enumerate())
    names = {"requests": requests}
    exec(guide.block("follows.testing.site()"), names)

    names["test_a_new_user_has_no_followers"]()
    with follows.testing.site(site_name="Mine") as site, requests.Session() as kept_open:
        assert "Mine" in kept_open.get(site.url, headers=HTML, timeout=30).text

    assert set(threading.enumerate()) <= before
    assert list(Path(tmp_path).iterdir()) == []


def test_the_readme_shows_the_guides_code():
    readme = (guide.CHECKOUT / "README.md").read_text()

    assert guide.block("social = Follows(app") in readme
    assert guide.block("{{ follow_button(").splitlines()[-1] in readme
