import flask_migrate
import pytest

from follows.accounts import handles
from follows.common import clock
from follows.db import schema
from tests.operations.conftest import empty_database, new_database  # noqa: F401
from tests.operations.test_schema import execute, opened
from tests.support.clients import REASON, refusal

pytestmark = pytest.mark.every_database


def test_a_released_handle_leads_to_its_owner_while_it_is_held(site, cast, moderator, pass_time):
    for person in cast:
        person.edit(handle=f"{person.handle}_2")
    moderator.suspend(2)
    site.service.delete("/users/3")

    def leads():
        return [site.run(handles.moved_to, old) for old in ("@Alice", "bob", "carol", "carol_2")]

    assert leads() == [1, None, None, None]
    pass_time(31 * clock.DAY)
    assert leads() == [None] * 4


def test_a_cleared_handle_only_signs_its_owner_in(site, alice, bob, moderator, pass_time):
    moderator.post("/admin/users/1/clearing", {"parts": ["handle"], **REASON})

    assert site.run(handles.moved_to, "alice") is None
    for person in (alice, bob, moderator):
        assert refusal(person.edit(handle="alice")) == (422, "taken")
    pass_time(31 * clock.DAY)
    site.catch_up()
    assert site.run(handles.signing_in, "alice") == 1
    bob.edit(handle="alice")
    assert site.run(handles.signing_in, "alice") == 2


@pytest.mark.slow
def test_the_releases_cleared_handles_leave_the_moderators_name(empty_database):  # noqa: F811
    names = ["Mo", "User 2", "User 3", "Spam King", "User 5", "User 6"]
    # When the moderator, user 1, cleared whose handle, and when they edited their own profile.
    clearings, own_edits = [(100, 2), (201, 3), (300, 4), (400, 5), (400, 6)], [50, 300, 500]
    held_at = {"own": 50, "spam": 100, "late": 200, "mo": 300, "spam_king": 300}
    held_at |= {"one_of_two": 400, "other_of_two": 400, "own_beside_a_bio": 500}
    with opened(empty_database):
        with schema.locked(create=True):
            flask_migrate.upgrade(revision="0001")
        for name in names:
            execute(f"INSERT INTO users (name, created_at) VALUES ('{name}', 0)")
        entries = [*((*one, "handle, name") for one in clearings), (500, 2, "bio")]
        for at, user, parts in entries:
            execute(
                "INSERT INTO audit_log (actor_id, actor, action, user_id, detail, reason,"
                f" created_at) VALUES (1, '', 'clear-profile', {user}, '{parts}', 'Rude', {at})"
            )
        for at in own_edits:
            execute(
                f"INSERT INTO events (type, user_id, created_at) VALUES ('user.updated', 1, {at})"
            )
        for handle, at in held_at.items():
            execute(
                "INSERT INTO held_handles (handle, user_id, expires_at)"
                f" VALUES ('{handle}', 1, {at + handles.HELD_SECONDS})"
            )

        schema.ensure_current(migrate=True)

        def holders(which):
            rows = f"FROM held_handles WHERE {which} ORDER BY handle"
            found = execute(f"SELECT handle {rows}"), execute(f"SELECT user_id {rows}")
            return dict(zip(*found, strict=True))

        assert holders("NOT cleared") == {"own": 1, "mo": 1, "own_beside_a_bio": 1}
        assert holders("cleared") == {
            "spam": 2, "late": 3, "spam_king": 4, "one_of_two": None, "other_of_two": None,
        }  # fmt: skip
