"""The commands, the admin page and the metrics."""

import pytest

from follows.webhooks import deliveries, endpoints
from follows.webhooks.deliveries import Failure
from tests.cli.conftest import command, follows  # noqa: F401
from tests.support.clients import refusal

# Never sent to: the worker of a `Site` has no dispatcher.
URL = "https://ivy:hunter2@127.0.0.1:8443/hook?key=hunter2"
SHOWN = "https://127.0.0.1:8443/hook?…"


@pytest.fixture
def webhook(follows):  # noqa: F811
    return lambda *args: follows("webhook", *args)


@pytest.fixture
def failing(site, admin, pass_time):
    """The secret of a webhook that has failed twice, and is five minutes behind."""
    webhook_id, secret = site.run(endpoints.add, URL)
    site.crowd(1)
    for _ in range(2):
        site.run(deliveries.failed, site.run(deliveries.pending, webhook_id), Failure("HTTP 502"))
    pass_time(300)
    return secret


def test_add_prints_the_secret_alone_and_list_never_does(webhook, site):
    assert not site.run(endpoints.any_exist)

    added = webhook("add", URL, "--type", "follow.deleted", "--type", "follow.created")

    assert added.out.startswith("whsec_")
    assert len(added.out.split()) == 1
    assert added.err == f"Added webhook 1, to {SHOWN}.\n"
    assert webhook("list").out == f"1\t{SHOWN}\tfollow.created,follow.deleted\t0 s behind\tok\n"
    assert site.run(endpoints.any_exist)


def test_adding_one_twice_says_so(webhook):
    first, second = webhook("add", URL), webhook("add", URL)

    assert first.out != second.out
    assert "Webhook 1 sends there too" in second.err


def test_adding_and_removing_are_audited(webhook, admin):
    webhook("add", URL)

    assert webhook("remove", 1).status == 0

    assert webhook("remove", 1) == (1, "", "Error: There is no such webhook.")
    assert [(e["action"], e["detail"]) for e in admin.read("/admin/audit")["items"]] == [
        ("remove-webhook", f"1: {SHOWN}"),
        ("add-webhook", f"1: {SHOWN}"),
    ]


@pytest.mark.parametrize(
    "url",
    [
        "",
        "127.0.0.1/hunter2",
        "ftp://ivy:hunter2@127.0.0.1/",
        "http:///hunter2",
        "http://ivy:hunter2/x@127.0.0.1/",
        "http://127.0.0.1:99999/?hunter2",
        "http://127.0.0.1 /hunter2",
        "http://127.0.0.1/" + "hunter2" * 300,
    ],
    ids=lambda url: url[:40],
)
def test_a_url_that_cannot_work_is_refused_without_being_quoted(webhook, url):
    refused = webhook("add", url)

    assert (refused.status, refused.out) == (1, "")
    assert refused.err.startswith("Error: The URL")
    assert "hunter2" not in refused.err
    assert webhook("list").out == ""


def test_lag_and_the_last_error_show_and_secrets_do_not(site, admin, failing, webhook):
    [described] = admin.read("/admin/webhooks")["items"]
    page = admin.browser().page("/admin/webhooks").text
    metrics, listed = site.service.get("/metrics").text, webhook("list").out

    assert (described["url"], described["last_error"]) == (SHOWN, "HTTP 502")
    assert described["lag_seconds"] >= 300
    assert all(words in page for words in (SHOWN, "HTTP 502", "5 min behind", "Failed 2 times"))
    assert 'follows_webhook_lag_seconds{webhook="1"} 3' in metrics
    assert 'follows_webhook_failures{webhook="1"} 2' in metrics
    assert 'last_error_timestamp_seconds{error="HTTP 502",webhook="1"}' in metrics
    assert listed.endswith("failing: HTTP 502\n")
    everything = f"{described}{page}{metrics}{listed}{admin.browser().page('/admin')}"
    assert "hunter2" not in everything
    assert failing[6:] not in everything


def test_an_admin_retries_now(site, admin, failing, monkeypatch):
    now = deliveries._now_ms()
    monkeypatch.setattr(deliveries, "_now_ms", lambda: now)
    site.run(deliveries.failed, site.run(deliveries.pending, 1), Failure("HTTP 502"))
    browser = admin.browser()
    form = browser.page("/admin/webhooks").select_one("form[action$=retry]")
    assert list(site.run(deliveries.due)) == []

    assert "will be tried again now" in browser.submit(form).text
    assert list(site.run(deliveries.due)) == [1]

    site.run(deliveries.accepted, site.run(deliveries.pending, 1))
    assert "no failed delivery" in browser.submit(form).text
    assert refusal(admin.post("/admin/webhooks/2/retry")) == (404, "webhook-not-found")


def test_the_commands_pause_and_resume_and_say_what_they_did(site, admin, failing, webhook):
    assert webhook("pause", 1).err == "Webhook 1 is paused.\n"
    assert webhook("pause", 1).err == "Webhook 1 was paused already.\n"
    assert webhook("list").out.endswith("paused: an admin paused it\n")
    assert 'follows_webhook_paused{webhook="1"} 1' in site.service.get("/metrics").text

    assert webhook("resume", 1).err == "Webhook 1 is resumed.\n"
    assert webhook("resume", 1).err == "Webhook 1 was not paused.\n"
    assert list(site.run(deliveries.due)) == [1]
    assert webhook("pause", 2) == (1, "", "Error: There is no such webhook.")
    actions = [entry["action"] for entry in admin.read("/admin/audit")["items"]]
    assert [one for one in actions if "key" not in one] == [
        f"{verb}-webhook" for verb in ("resume", "pause", "add")
    ]


def test_an_admin_pauses_and_resumes_on_the_page(site, admin, failing):
    browser = admin.browser()
    pause = browser.page("/admin/webhooks").select_one("form[action$=pause]")

    assert "The webhook is paused." in browser.submit(pause).text
    assert "paused already" in browser.submit(pause).text
    assert admin.read("/admin/webhooks")["items"][0]["paused_because"] == "asked"

    resume = browser.page("/admin/webhooks").select_one("form[action$=pause]")
    assert "The webhook is resumed." in browser.submit(resume).text
    assert list(site.run(deliveries.due)) == [1]
    assert "Resumed a webhook" in browser.page("/admin/audit").text
