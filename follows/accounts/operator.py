"""What the person at the command line may do to accounts."""

from follows.accounts import links, roles, users
from follows.db import audit, site
from follows.db.records import Profile, Role
from follows.errors import Conflict
from follows.store.transaction import Transaction, transactional


@transactional
def create_user(tx: Transaction, new: users.NewUser) -> Profile:
    user = users.add(tx, new)
    if new.role != "user":
        audit.append(tx, audit.COMMAND_LINE, "grant-role", "", user_id=user.id, detail=new.role)
    return user


@transactional
def change_role(tx: Transaction, user_id: int, role: Role) -> bool:
    """Returns whether it was another."""
    site.take_turn(tx)
    return roles.grant(tx, audit.COMMAND_LINE, tx.user(user_id), role, "")


@transactional
def reset_link(tx: Transaction, user_id: int) -> links.Issued:
    tx.active_person(user_id)
    audit.append(tx, audit.COMMAND_LINE, "reset-link", "", user_id=user_id)
    return links.issue(tx, "reset", user_id)


@transactional
def first_admin_link(tx: Transaction) -> links.Issued:
    if roles.site_has_admin(tx):
        raise Conflict(
            "has-admin", "This site has an admin. To sign in, run: follows user link HANDLE"
        )
    return links.issue(tx, "first-admin", None)
