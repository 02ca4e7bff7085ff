"""FOLLOWS_DISABLED_FEATURES. A service is not bound by it, so it stores what users then undo."""

from typing import get_args

import pytest

from follows import testing
from follows.errors import SetupError
from follows.host import Follows, Person, Refused
from follows.settings import Feature, Settings
from tests.support.clients import refusal

ALL = frozenset(get_args(Feature))
DISABLED = (403, "disabled")
WITH_BELL = "Account address,Show boosts,Notify on new posts\nbob,true,true\n"


@pytest.fixture
def site(make_site):
    # The demo offers the bell without a host.
    return make_site(disabled_features=ALL, demo=True)


def calls(alice, bob, carol):
    imported = {"kind": "mutes", "list": "carol"}
    return {
        "private": [alice.edit(private=True)],
        "bells": [
            alice.ring(bob),
            alice.post(f"{alice.url}/follow", {"followee_id": carol.id, "notify": True}),
        ],
        "mutes": [
            alice.mute(bob),
            alice.post(f"{alice.url}/import/preview", imported),
            alice.post(f"{alice.url}/import", imported),
        ],
        "discovery": [
            alice.get("/users"),
            alice.get("/users?q=bob"),
            alice.site.visitor.get("/users"),
            alice.site.service.get("/users", headers={"Follows-Act-As": str(alice.id)}),
            alice.get(f"{alice.url}/suggestions"),
            alice.delete(f"{alice.url}/suggestions/{carol.id}"),
        ],
        "reports": [alice.get(f"/reports/new?user_id={bob.id}"), alice.report(bob)],
    }


@pytest.mark.parametrize("feature", sorted(ALL))
def test_each_refuses_its_own_calls_and_no_others(make_site, feature):
    site = make_site(disabled_features=frozenset({feature}))
    alice, bob, carol = (site.person(name) for name in ("Alice", "Bob", "Carol"))
    alice.follow(bob)

    replies = calls(alice, bob, carol)

    assert {refusal(reply) for reply in replies.pop(feature)} == {DISABLED}
    assert all(reply.status_code < 300 for others in replies.values() for reply in others)


def test_looking_someone_up_and_a_services_calls_go_on(site, alice, bob):
    assert alice.ids("/users?handle=bob") == alice.ids(f"/users?ids={bob.id}") == [bob.id]
    assert site.service.ids("/users?q=bob") == [bob.id]
    assert alice.block(bob).status_code == 201


def test_an_imported_follow_is_made_without_its_bell(alice, bob):
    alice.post(f"{alice.url}/import", {"kind": "following", "list": WITH_BELL})

    standing = alice.read(f"{alice.url}/relationships/{bob.id}")
    assert (standing["following"], standing["notify"]) == (True, False)


def test_the_python_interface_refuses_the_same():
    social = Follows(sign_in_url="/login", settings=Settings(disabled_features=ALL))
    with testing.empty(social):
        social.put_many([Person(1, "Ivy"), Person(2, "Otto")])
        me = social.user(1)

        for call in (
            lambda: me.follow(2, notify=True),
            lambda: me.mute(2),
            lambda: me.report(2, "spam"),
            me.suggestions,
        ):
            with pytest.raises(Refused) as raised:
                call()
            assert raised.value.code == "disabled"
        assert me.follow(2) == "followed"


def store_each(site, alice, bob):
    site.service.patch(alice.url, {"private": True})
    site.service.post(f"{alice.url}/follow", {"followee_id": bob.id, "notify": True})
    site.service.post(f"{alice.url}/mutes", {"user_id": bob.id})


def test_what_is_stored_keeps_its_effect_and_can_be_undone(site, alice, bob, carol):
    store_each(site, alice, bob)

    assert carol.follow(alice).status_code == 202
    assert alice.read(f"{alice.url}/following/ids?muted=false")["ids"] == []
    assert site.service.read(f"{bob.url}/followers/ids?notify=true")["count"] == 0
    assert alice.edit(private=True, bio="Still private").status_code == 200
    assert alice.unmute(bob).status_code == 204
    assert site.service.read(f"{bob.url}/followers/ids?notify=true")["ids"] == [alice.id]
    assert alice.ring(bob, False).status_code == alice.edit(private=False).status_code == 200
    assert refusal(alice.edit(private=True)) == refusal(alice.ring(bob)) == DISABLED


def offers(browser, alice, bob):
    """What the pages offer of the features, by the addresses and fields that they hold."""
    paths = ["/", bob.url, f"{alice.url}/mutuals", "/settings", "/settings/transfer"]
    pages = "".join(str(browser.page(path).body) for path in paths)
    marks = {
        "private": ['name="private"'],
        "bells": ['id="bell"'],
        "mutes": ["/mutes", 'value="mutes"'],
        "discovery": ['href="/users"', "/suggestions", 'name="unlisted"'],
        "reports": ["/reports"],
    }
    return {feature for feature in marks if any(mark in pages for mark in marks[feature])}


def test_pages_offer_them_all_by_default(make_site):
    site = make_site(demo=True)
    alice, bob = site.person("Alice"), site.person("Bob")
    alice.follow(bob)

    assert offers(alice.browser(), alice, bob) == ALL


def test_pages_offer_only_the_undoing(site, alice, bob):
    browser = alice.browser()
    store_each(site, alice, bob)
    assert offers(browser, alice, bob) == {"private", "bells", "mutes"}

    browser.press(browser.page(bob.url).select_one("#bell"))
    browser.press(browser.page(f"{alice.url}/mutes").select_one(".follow button"))
    form = browser.page("/settings").select_one("[name=private]").find_parent("form")
    browser.submit(form, private="false")

    assert offers(browser, alice, bob) == set()
    assert not site.browser().page("/").select('a[href="/users"], .people')


@pytest.mark.parametrize("text", ["mutes,bells", " Bells mutes", str(["bells", "mutes"])])
def test_the_setting_is_a_list(text):
    settings = Settings.from_environment({"FOLLOWS_DISABLED_FEATURES": text})

    assert settings.disabled_features == {"bells", "mutes"}


def test_a_misspelt_feature_stops_start_up():
    with pytest.raises(SetupError, match=r"FOLLOWS_DISABLED_FEATURES .*mutes.* not 'mute'"):
        Settings(disabled_features={"mute"})
