import pytest
from sqlalchemy import select, update

from follows.accounts import links, sign_in
from follows.db.connection import sql, write
from follows.db.models import AuditEntry, User
from tests.support.clients import Client


def audit_log(site):
    entries = select(AuditEntry.actor, AuditEntry.action, AuditEntry.user_id, AuditEntry.detail)
    return [tuple(row) for row in site.run(sql.rows, entries)]


def token_of(outcome):
    return outcome.out.strip().rpartition("/links/")[2]


def test_key_create_prints_a_service_key_and_nothing_else(follows, site):
    key, *rest = follows("key", "create", "my app").out.split("\n")

    assert rest == [""]
    assert Client(site, key).get("/events").status_code == 200
    assert audit_log(site) == [
        ("command line", "create-key", None, "my app (read, graph, users, events, metrics)")
    ]


def test_a_key_for_external_ids_refuses_numbers_and_is_listed_so(follows, site, alice):
    key = follows("key", "create", "my app", "--external-ids").out.strip()

    assert Client(site, key).get(alice.url).json["code"] == "external-id-expected"
    assert follows("key", "list").out.endswith("\texternal-ids\n")


def test_a_personal_key_acts_as_its_user_only(follows, site, alice, bob):
    client = Client(site, follows("key", "create", "phone", "--user", "@ALICE").out.strip())

    assert client.post(f"{alice.url}/follow", {"followee_id": bob.id}).status_code == 201
    assert client.post(f"{bob.url}/follow", {"followee_id": alice.id}).status_code == 403


def test_user_create_prints_the_id_and_audits_only_a_role(follows, site):
    assert follows("user", "create", "ada").out == "1\n"
    assert (
        follows("user", "create", "mo", "--role", "moderator", "--name", "Mo Møller").out == "2\n"
    )

    assert site.visitor.read("/@mo")["name"] == "Mo Møller"
    assert audit_log(site) == [("command line", "grant-role", 2, "moderator")]


@pytest.mark.parametrize("given", ["{}", "{}\n", "\ufeff{}\r\n"])
def test_a_piped_password_loses_its_line_ending_and_keeps_its_spaces(follows, site, given):
    password = " correct hörse "

    follows("user", "create", "ada", "--password-stdin", stdin=given.format(password).encode())

    assert site.run(sign_in.with_password, "ada", password, "here").user.id == 1


@pytest.mark.parametrize(
    ("args", "stdin", "cause"),
    [
        (["user", "create", "Alice"], b"", "That handle is taken."),
        (["user", "create", "two words"], b"", "A handle has 1 to 30"),
        (["user", "create", "ada", "--password-stdin"], b"", "8 to 256 characters"),
        (["user", "create", "ada", "--password-stdin"], b"one line\nand another\n", "one line"),
        (["user", "create", "ada", "--password-stdin"], b"\xff\xfel\0o\0n\0g\0", "not UTF-8"),
        (["user", "link", "nobody"], b"", "No user has the handle 'nobody'."),
        (["key", "create", "x", "--user", "nobody"], b"", "No user has the handle 'nobody'."),
        (["key", "create", " "], b"", "name"),
    ],
)
def test_bad_input_is_named_and_makes_nothing(follows, site, cast, args, stdin, cause):
    status, out, err = follows(*args, stdin=stdin)

    assert (status, out) == (1, "")
    assert cause in err
    assert site.run(sql.column, select(User.id).order_by(User.id)) == [1, 2, 3]


def test_a_link_signs_its_user_in(follows, site, bob):
    outcome = follows("user", "link", "bob")

    assert "/links/" in outcome.out
    assert site.run(sign_in.with_link, token_of(outcome), "", None, "").user.id == bob.id


def test_a_link_uses_the_public_address(make_site, follows, site):
    site.app = make_site(public_url="https://follows.example.com").app
    follows("user", "create", "ada")

    assert follows("user", "link", "ada").out.startswith("https://follows.example.com/links/")


def test_a_reset_link_is_audited(follows, site, bob):
    token = token_of(follows("user", "link", "bob", "--reset"))

    assert site.run(links.find, token).purpose == "reset"
    assert audit_log(site) == [("command line", "reset-link", bob.id, "")]


def test_a_suspended_user_gets_no_link(follows, site, bob):
    site.run(write, lambda connection: connection.run(update(User).values(status="suspended")))

    assert follows("user", "link", "bob") == (1, "", "Error: The user 'bob' is suspended.")


def test_there_is_a_first_admin_link_only_until_there_is_an_admin(follows, site):
    token = token_of(follows("user", "first-admin"))

    assert site.run(sign_in.with_link, token, "Ada", None, "long enough").user.role == "admin"
    assert "This site has an admin" in follows("user", "first-admin").err


def test_keys_are_limited_listed_and_revoked(follows, site):
    whole = follows("key", "create", "app").out.strip()
    limited = follows("key", "create", "mail", "--scope", "events", "--scope", "read").out.strip()

    listed = follows("key", "list").out

    assert [line.split("\t")[:3] for line in listed.splitlines()] == [
        ["1", "app", "read,graph,users,events,metrics"],
        ["2", "mail", "read,events"],
    ]
    assert Client(site, limited).get("/metrics").json["code"] == "scope"
    assert follows("key", "revoke", 1).status == 0
    assert Client(site, whole).get("/events").status_code == 401
    assert "no such key" in follows("key", "revoke", 1).err


def test_user_role_changes_a_role_once_and_keeps_the_last_admin(follows, site, alice):
    assert "is now admin" in follows("user", "role", "alice", "admin").err
    assert "already" in follows("user", "role", "alice", "admin").err
    assert "last admin" in follows("user", "role", "alice", "user").err

    assert audit_log(site) == [("command line", "grant-role", 1, "admin")]
    assert alice.get("/").status_code == 401


def test_user_role_demotes_a_suspended_moderator(follows, moderator, admin):
    admin.suspend(moderator)

    assert "is now user" in follows("user", "role", "mo", "user").err
    assert "suspended" in follows("user", "role", "mo", "moderator").err
