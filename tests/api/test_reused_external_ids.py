"""A host deletes a user, and gives their external id to a new one."""

import pytest
from sqlalchemy import select

from follows.accounts.tokens import digest
from follows.db.connection import sql
from follows.db.models import DeletedExternalId
from follows.graph import event_feed
from follows.store import jobs


def put(site):
    return site.service.open("PUT", "/users/ext:7", {"name": "Ivy"}).json["id"]


@pytest.mark.every_database
def test_the_old_users_last_events_do_not_name_the_new_one(site, alice, monkeypatch):
    old = put(site)
    alice.follow(old)
    # The follows are left to the worker, as those of a large account are.
    monkeypatch.setattr(jobs, "FINISHED_BEFORE_REPLY", 0)
    assert site.service.delete("/users/ext:7").status_code == 202
    new = put(site)
    site.catch_up()

    events = site.service.read("/events")["items"][-4:]

    def about(event):
        role = "user" if "user_id" in event else "followee"
        return event["type"], event[f"{role}_id"], event[f"{role}_external_id"]

    assert [about(event) for event in events] == [
        ("follow.created", old, "7"),
        ("user.deleted", old, "7"),
        ("user.created", new, "7"),
        ("follow.deleted", old, None),
    ]
    for_a_webhook, _ = site.run(event_feed.of_types, ["follow.deleted"], events[0]["position"], 10)
    assert [event.followee_external_id for event in for_a_webhook] == [None]


def test_a_deleted_id_is_remembered_as_a_digest_until_it_is_put_again(site):
    def remembered():
        return site.run(sql.column, select(DeletedExternalId.digest))

    for _ in range(2):
        put(site)
        assert remembered() == []
        site.service.delete("/users/ext:7")
        assert remembered() == [digest("7")]
