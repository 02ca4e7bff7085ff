from dataclasses import replace

import pytest

from follows.host import Follows, Person
from follows.settings import Settings
from tests.support.clients import HTML

# Each test builds a site of its own.
pytestmark = pytest.mark.slow

IVY = Person("7", "Ivy")


def site_name(host):
    page = host.browser().get("/social/", headers=HTML).text
    return page.partition("</title>")[0].rpartition("· ")[2]


def test_our_own_addresses_win_over_the_common_ones():
    common = {"DATABASE_URL": "sqlite:///a.db", "REDIS_URL": "redis://127.0.0.1"}
    ours = {"FOLLOWS_DATABASE_URL": "sqlite:///b.db", "FOLLOWS_REDIS_URL": ""}

    settings = Settings.from_environment(ours | common)

    assert (settings.database_url, settings.redis_url) == ("sqlite:///b.db", "")


def test_the_variables_set_what_settings_was_not_given(make_host, monkeypatch, tmp_path):
    monkeypatch.setenv("FOLLOWS_DATABASE_URL", f"sqlite:///{tmp_path}/named.db")
    monkeypatch.setenv("FOLLOWS_SITE_NAME", "From the environment")
    host = make_host({"FOLLOWS_MEMBERS_ONLY": False}, settings=Settings(site_name="Follows"))

    assert site_name(host) == "Follows"
    assert host.browser().get("/social/users").status_code == 200
    assert (tmp_path / "named.db").exists()


def test_a_changed_copy_of_settings_keeps_to_the_hosts_folder(make_host, tmp_path):
    settings = replace(Settings(), members_only=False)
    host = make_host({"FOLLOWS_SITE_NAME": "Notes"}, settings=settings)

    assert site_name(host) == "Notes"
    assert host.browser().get("/social/users").status_code == 200
    assert (tmp_path / "follows" / "follows.db").exists()


def test_settings_are_read_at_first_use(host):
    host.app.config["FOLLOWS_SITE_NAME"] = "Later"

    assert site_name(host) == "Later"


@pytest.mark.parametrize("used_first", [False, True])
@pytest.mark.parametrize("named_in", ["nowhere", "the config", "the environment"])
def test_a_test_never_reaches_the_real_site(make_host, monkeypatch, tmp_path, named_in, used_first):
    place = {"FOLLOWS_DATABASE_URL": f"sqlite:///{tmp_path}/real.db"}
    config = place if named_in == "the config" else {}
    if named_in == "the environment":
        monkeypatch.setenv(*place.popitem())
    real, tested = make_host(config), make_host(config)
    real.social.put(IVY)
    if used_first:
        tested.social.put(IVY)

    tested.app.config["TESTING"] = True

    assert tested.social.delete("7") is False
    assert real.social.delete("7") is True


def test_nor_does_a_test_config_that_copied_the_hosts_own_url(make_host, monkeypatch, tmp_path):
    url = f"sqlite:///{tmp_path}/real.db"
    monkeypatch.setenv("DATABASE_URL", url)
    real = make_host({"FOLLOWS_DATABASE_URL": url})
    real.social.put(IVY)

    tested = make_host({"FOLLOWS_DATABASE_URL": url, "TESTING": True})

    assert tested.social.delete("7") is False
    assert real.social.delete("7") is True


def test_a_temporary_site_goes_when_it_is_closed(make_host, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    host = make_host({"TESTING": True})
    host.social.put(IVY)

    host.social.close()

    assert list(tmp_path.iterdir()) == []


def test_each_test_may_name_a_folder_of_its_own(host, tmp_path):
    for name in ("one", "two"):
        host.app.config.update(TESTING=True, FOLLOWS_DATA_DIR=tmp_path / name)

        assert host.social.put(Person(name, name)) == 1
        assert (tmp_path / name / "follows.db").exists()


@pytest.mark.parametrize("variable", ["FOLLOWS_DATA_DIR", "FOLLOWS_DATABASE_URL"])
def test_a_second_site_never_opens_the_firsts_data(make_host, monkeypatch, tmp_path, variable):
    monkeypatch.setenv(variable, f"{'sqlite:///' * variable.endswith('URL')}{tmp_path}/first")
    host = make_host()
    forum = Follows(host.app, prefix="/forum", identify=host.identify, sign_in_url="/login")
    host.social.put(IVY)
    try:
        assert forum.delete("7") is False
    finally:
        forum.close()
