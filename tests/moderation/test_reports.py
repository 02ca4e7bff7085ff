import pytest

from follows.moderation import reports
from tests.support.clients import HTML, REASON, refusal
from tests.support.pictures import picture

pytestmark = pytest.mark.every_database


def test_a_report_keeps_the_profile_as_it_was(alice, bob, moderator):
    bob.edit(bio="Rude")
    bob.open("PUT", "/users/2/portrait", data=picture(), content_type="image/png")
    portrait = alice.get("/users/2/portrait").data

    assert alice.report(bob, comment="See the bio").status_code == 201
    bob.edit(name="Saint", bio="")
    bob.delete("/users/2/portrait")

    profile = moderator.read("/admin/reports")["items"][0]["reports"][0]["profile"]
    assert (profile["name"], profile["bio"]) == ("Bob", "Rude")
    assert moderator.get(profile["portrait_url"]).data == portrait


def test_one_can_block_and_report_someone_who_blocked_first(alice, bob):
    bob.block(alice)
    browser = alice.browser()
    link = browser.page("/@bob").select_one("a[href^='/reports/new']")["href"]

    browser.submit(browser.page(link).select_one("main form"), category="harassment", block="true")

    assert alice.list("blocks") == [2]


def test_the_queue_is_grouped_and_a_verdict_spares_later_reports(alice, bob, carol, moderator):
    def queue(status="open"):
        cases = moderator.read(f"/admin/reports?status={status}")["items"]
        return [(case["user"]["id"], case["count"]) for case in cases]

    bob.report(alice)
    seen = alice.report(carol).json["id"]
    bob.report(carol)
    assert queue() == [(3, 2), (1, 1)]

    moderator.post("/admin/users/3/verdict", {"outcome": "dismissed", "up_to": seen, **REASON})
    moderator.post("/admin/users/1/verdict", {"outcome": "resolved", **REASON})

    assert (queue(), queue("dismissed"), queue("resolved")) == ([(3, 1)], [(3, 1)], [(1, 1)])


def test_the_queue_ranks_by_reporters_and_a_walk_outlasts_verdicts(site, cast, moderator):
    alice, bob, _ = cast
    pestered, first, second, shunned = site.crowd(4)
    for n, reported in enumerate((pestered, pestered, pestered, first, second, shunned)):
        alice.report(reported, comment=str(n))
    bob.report(shunned)

    walked = []
    for page in moderator.walk("/admin/reports?limit=1"):
        walked.append(page["items"][0]["user"]["id"])
        moderator.post(f"/admin/users/{walked[-1]}/verdict", {"outcome": "resolved", **REASON})

    assert walked == [shunned, pestered, first, second]


def test_every_report_can_be_read_and_a_verdict_closes_only_those_shown(alice, bob, moderator):
    for n in range(22):
        alice.report(bob, comment=f"Number {n}")
    browser = moderator.browser()
    queue = browser.page("/admin/reports")
    everything = browser.page(queue.select_one(".case .pager a")["href"])
    assert (len(queue.select(".quoted")), len(everything.select(".quoted"))) == (20, 22)

    after = browser.submit(queue.select_one("#resolved-2 form"), **REASON).page

    assert after.select_one("#status").text == "Resolved 20 reports. 2 others are still open."
    assert [comment.text for comment in after.select(".quoted")] == ["Number 1", "Number 0"]
    pages = moderator.walk("/admin/users/2/reports?status=resolved&limit=15")
    assert [(len(page["items"]), page["count"]) for page in pages] == [(15, 20), (5, 20)]


def test_an_identical_open_report_is_stored_once(alice, bob, moderator):
    bob.open("PUT", "/users/2/portrait", data=picture(), content_type="image/png")

    def stored():
        return moderator.read("/admin/users/2/reports")["count"]

    assert len({alice.report(bob).json["id"] for _ in range(25)}) == stored() == 1
    alice.report(bob, block=True)
    assert (stored(), alice.list("blocks")) == (1, [2])
    bob.edit(bio="New evidence")
    alice.report(bob)
    assert stored() == 2
    moderator.post("/admin/users/2/verdict", {"outcome": "dismissed", **REASON})
    alice.report(bob)
    assert stored() == 3


def test_one_reporter_cannot_push_another_off_the_page(alice, bob, carol, moderator):
    carol.report(bob, comment="He threatened me")
    for n in range(25):
        alice.report(bob, comment=f"Number {n}")
    browser = moderator.browser()
    for path in ("/admin/users/2", "/admin/reports"):
        page = browser.page(path)
        assert page.select(".quoted")[-1].text == "He threatened me"

    after = browser.submit(page.select_one("#resolved-2 form"), **REASON).page

    assert [comment.text[-1] for comment in after.select(".quoted")] == list("543210")


def test_closing_the_last_pages_only_case_leads_to_the_others(alice, bob, carol, moderator):
    alice.report(bob)
    alice.report(carol)
    browser = moderator.browser()
    last = browser.page("/admin/reports?limit=1").select_one("a[rel=next]")["href"]
    form = browser.page(last).select_one("#dismissed-3 form")

    after = browser.submit(form, HTML | {"Referer": f"http://localhost{last}"}, **REASON).page

    assert after.select_one(".case .name").text == "Bob"
    assert after.select_one("#status").text == "Dismissed 1 report."


def test_a_report_about_a_moderator_is_for_admins(alice, moderator, admin):
    alice.report(moderator)

    assert moderator.read("/admin/reports")["items"] == []
    assert moderator.read(f"/admin{moderator.url}")["reports"] == []
    assert moderator.read(f"/admin{moderator.url}/reports")["count"] == 0
    assert admin.read("/admin")["open_reports"] == 1


def test_a_verdict_or_a_note_on_a_moderator_is_for_admins_too(alice, bob, moderator, admin):
    for user in (bob, moderator):
        alice.report(user)
        admin.post(f"/admin{user.url}/verdict", {"outcome": "dismissed", **REASON})
        admin.post(f"/admin{user.url}/notes", {"note": "Alice complained"})

    def subjects(reader):
        return [entry["user_id"] for entry in reader.read("/admin/audit")["items"]]

    assert (subjects(moderator), subjects(admin)) == ([2, 2], [4, 4, 2, 2])
    assert moderator.read(f"/admin{moderator.url}")["actions"] == []


def test_another_admin_decides_on_reports_about_an_admin(site, alice, admin):
    other = site.person("Other", role="admin")
    verdict = (f"/admin{admin.url}/verdict", {"outcome": "dismissed", "reason": "Alice is wrong"})
    alice.report(admin)

    assert admin.read("/admin/reports")["items"] == []
    assert admin.read("/admin")["open_reports"] == 0
    assert refusal(admin.post(*verdict)) == (403, "forbidden")
    assert other.read(f"/admin{admin.url}")["reports"][0]["reporter_id"] == alice.id
    assert other.post(*verdict).json["closed"] == 1

    assert len(other.read("/admin/audit")["items"]) == 1
    assert admin.read("/admin/audit")["items"] == []
    assert admin.read(f"/admin{admin.url}/reports")["items"] == []


def test_the_only_admin_reads_reports_about_themselves_without_the_reporter(alice, admin):
    alice.report(admin, comment="Too strict")

    for path in ("/admin/reports", f"/admin{admin.url}", f"/admin{admin.url}/reports"):
        page = admin.browser().page(path)
        assert "Too strict" in page.text
        assert "Alice" not in page.text
        assert '"reporter_id":null' in admin.get(path).text
    [report] = admin.read(f"/admin{admin.url}/reports")["items"]
    assert report["created_at"].endswith("T00:00:00Z")
    assert admin.post(f"/admin{admin.url}/verdict", {"outcome": "resolved", **REASON}).json[
        "closed"
    ]
    assert len(admin.read("/admin/audit")["items"]) == 1


def test_a_service_reports_on_a_users_behalf_and_a_user_on_nobodys(site, alice, bob):
    report = {"user_id": 3, "category": "spam"}

    assert site.service.post("/reports", report).status_code == 422
    assert site.service.post("/reports", {**report, "reporter_id": 1}).status_code == 201
    assert bob.post("/reports", {**report, "reporter_id": 1}).status_code == 403


def test_bad_reports_and_too_many_are_refused(alice, bob, monkeypatch):
    monkeypatch.setattr(reports, "DAILY_LIMIT", reports.DAILY_LIMIT._replace(most=1))

    assert refusal(alice.report(alice)) == (422, "self-report")
    assert refusal(alice.report(bob, category="boring")) == (422, "invalid")
    assert refusal(alice.report(bob, comment="x" * 1001)) == (422, "too-long")
    assert [alice.report(bob, comment=text).status_code for text in "aab"] == [201, 201, 429]
