import subprocess

import pytest

from follows.errors import SetupError
from follows.factory import create_app
from tests.support.processes import run_follows


def test_a_visitor_learns_nothing_of_a_hosts_users(host):
    ivy = host.social.put(host.people["7"])
    visitor = host.browser()

    buttons = visitor.get(f"/social/buttons?user={ivy}&user=@ivy&user=99").json["items"]

    assert buttons == [buttons[0]] * 3
    assert [buttons[0][name] for name in ("action", "id", "followers")] == ["Follow", None, ""]
    for path in ("users", "@ivy", f"users/{ivy}/followers", "users/99", "@nobody"):
        assert visitor.get(f"/social/{path}").status_code == 401
    assert host.browser("8").get("/social/@ivy").status_code == 200


def test_beside_a_host_the_site_is_for_members_too(make_site):
    assert make_site(sign_in_url="/sso").visitor.get("/users").status_code == 401


def test_git_sees_nothing_of_the_data_and_all_of_the_rest(host, tmp_path):
    host.social.put(host.people["7"])
    (tmp_path / "follows" / "the-hosts.txt").write_text("")

    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    status = subprocess.check_output(["git", "-C", tmp_path, "status", "-s", "-uall"], text=True)

    assert status.split() == ["??", "follows/the-hosts.txt"]


def test_under_https_a_wsgi_server_asks_for_the_number_of_proxies(monkeypatch, tmp_path):
    monkeypatch.setenv("FOLLOWS_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("FOLLOWS_PUBLIC_URL", "https://follows.example")

    with pytest.raises(SetupError, match="FOLLOWS_TRUSTED_PROXIES"):
        create_app()


@pytest.mark.slow
def test_under_https_serve_asks_too_but_other_commands_do_not(tmp_path):
    env = {"FOLLOWS_DATA_DIR": tmp_path, "FOLLOWS_PUBLIC_URL": "https://follows.example"}

    assert "FOLLOWS_TRUSTED_PROXIES" in run_follows("serve", "--port", 0, env=env).stderr
    assert run_follows("key", "create", "app", env=env).returncode == 0


def test_a_mount_leaves_the_proxies_to_its_host(make_host):
    host = make_host({"FOLLOWS_PUBLIC_URL": "https://app.example/social"})

    assert host.browser("7").name() == "Ivy"
