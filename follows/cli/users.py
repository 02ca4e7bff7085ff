import sys
from typing import get_args

import click

from follows.accounts import links, operator, passwords, users
from follows.cli.arguments import user_id_of
from follows.cli.context import opened_site
from follows.db.records import Role
from follows.errors import Invalid, SetupError
from follows.server import address
from follows.settings import current_settings

_HOST_SIGNS_IN = "Your own app holds the accounts of this site, so such a link would not work."


@click.group("user")
def user_commands() -> None:
    """Make users and sign-in links, and change roles."""


@user_commands.command()
@click.argument("handle")
@click.option("--name", help="The name to show.  [default: the handle]")
@click.option("--role", type=click.Choice(["moderator", "admin"]))
@click.option("--password-stdin", is_flag=True, help="Read a password from standard input.")
def create(handle: str, name: str | None, role: Role | None, password_stdin: bool) -> None:
    """Make a user, and print their id."""
    new = users.NewUser(
        handle.removeprefix("@") if name is None else name,
        handle,
        role=role or "user",
        password_hash=passwords.hashed(_read_password()) if password_stdin else None,
    )
    with opened_site("create"):
        click.echo(operator.create_user(new).id)


@user_commands.command()
@click.argument("handle")
@click.option("--reset", is_flag=True, help="The link sets a new password, and lasts a day.")
def link(handle: str, reset: bool) -> None:
    """Print a one-time sign-in link, good for 10 minutes."""
    with opened_site():
        if current_settings().mounted or (reset and current_settings().sign_in_url):
            raise SetupError(_HOST_SIGNS_IN)
        user_id = user_id_of(handle)
        _print(operator.reset_link(user_id) if reset else links.for_operator("sign-in", user_id))


@user_commands.command("role")
@click.argument("handle")
@click.argument("role", type=click.Choice(get_args(Role)))
def change_role(handle: str, role: Role) -> None:
    """Change a user's role. It ends their sessions, links and keys."""
    with opened_site():
        if current_settings().mounted:
            raise SetupError("Roles come from your app: return Person(role=...) from identify.")
        changed = operator.change_role(user_id_of(handle, may_be_suspended=True), role)
    click.echo(f"The role is now {role}." if changed else f"The role was {role} already.", err=True)


@user_commands.command("first-admin")
def first_admin() -> None:
    """Print a one-time link that makes the first admin, good for an hour."""
    with opened_site("create"):
        if current_settings().sign_in_url:
            raise SetupError(_HOST_SIGNS_IN)
        _print(operator.first_admin_link())


def _print(link: links.Issued) -> None:
    click.echo(address.of_site(current_settings()) + link.path)


def _read_password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    try:
        password = sys.stdin.buffer.read().decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise Invalid("password", "invalid", "The password is not UTF-8 text.") from None
    if "\n" in password or "\0" in password:
        raise Invalid("password", "invalid", "The password must be one line of UTF-8 text.")
    return password
