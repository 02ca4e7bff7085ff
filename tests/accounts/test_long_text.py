"""Normalising a long run of accents takes seconds, so no input may get that far."""

import unicodedata

import pytest

from follows.common import text
from follows.transfer import importing
from follows.transfer.options import Options
from tests.support.clients import PASSWORD

ACCENTS = "a" + "\u0315\u0300" * 3000


@pytest.fixture(autouse=True)
def _only_short_text_is_normalised(monkeypatch):
    lengths, normalize = [0], unicodedata.normalize

    def watched(form, given):
        lengths.append(len(given))
        return normalize(form, given)

    monkeypatch.setattr(unicodedata, "normalize", watched)
    yield
    assert max(lengths) <= 1000


def test_a_visitors_forms(site):
    for path in ("/sign-in", "/sign-up", "/recover"):
        for field in ("handle", "name", "password", "recovery_code", "next"):
            fields = {"handle": "ivy", "name": "Ivy", "password": PASSWORD, "recovery_code": "x"}
            value = f"//{ACCENTS}" if field == "next" else ACCENTS
            assert site.browser().post(path, **fields | {field: value}).status_code < 500


def test_searches_and_look_ups(alice, admin):
    for path in (
        "/@", "/users?q=", "/users?handle=", "/users/1/followers?q=", "/embed/buttons?user=@",
        "/admin/users?q=", "/admin/users?follows=", "/admin/audit?user=",
    ):  # fmt: skip
        assert admin.get(path + ACCENTS).status_code < 500


def test_profiles(site, alice):
    for field in ("name", "handle", "bio", "portrait_url", "url"):
        body = {"name": "Ivy", field: f"https://{ACCENTS}/" if "url" in field else ACCENTS}
        assert alice.patch(alice.url, body).status_code < 500
        assert site.service.open("PUT", f"/users/ext:{field}", body).status_code < 500
        assert site.service.post("/users", body).status_code < 500


def test_a_personal_list(alice):
    for listed in (ACCENTS, f"bob\n{ACCENTS}", f"handle,name\n{ACCENTS},{ACCENTS}"):
        reply = alice.post("/users/1/import/preview", {"kind": "blocks", "list": listed})
        assert reply.status_code < 500


@pytest.mark.slow
def test_an_import(site, tmp_path):
    source = tmp_path / "follows.csv"
    source.write_text(f"follower,followee\nivy,jun\nivy,{ACCENTS}\njun,kit\n")

    site.run(importing.import_graph, str(source), Options())

    assert site.service.read("/users?handle=jun")["items"][0]["followers_count"] == 1


def test_the_longest_name_is_still_normalised():
    assert text.normalised("ｅ\u0301" * 500) == "é" * 500
