"""Keeps our tables on PostgreSQL closed to the roles that anyone can take."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

# Gives a REVOKE for each of the tables, and each sequence of theirs, that one of the roles may use.
# The role with the id 0 is PUBLIC.
_REVOKES = """
    WITH tables AS (SELECT to_regclass(name) AS id FROM unnest(ARRAY[{names}]) AS name)
    SELECT DISTINCT concat(
        'REVOKE ALL ON ', CASE relkind WHEN 'S' THEN 'SEQUENCE ' END, pg_class.oid::regclass,
        ' FROM ', coalesce(rolname, 'PUBLIC'), ' CASCADE'
    )
    FROM pg_class CROSS JOIN aclexplode(relacl) LEFT JOIN pg_roles ON pg_roles.oid = grantee
    WHERE (grantee = 0 OR rolname IN ('anon', 'authenticated'))
      AND grantee <> relowner AND pg_has_role(relowner, 'USAGE')
      AND pg_class.oid IN (
        SELECT id FROM tables UNION SELECT objid FROM pg_depend JOIN tables ON refobjid = id
      )
"""


def revoke_public_access(
    execute: Callable[[str], Iterable[Sequence[Any]]], tables: Iterable[str]
) -> None:
    """Supabase grants every new table to the roles of its public API, and ours hold secrets."""
    names = ", ".join(f"'{name}'" for name in [*tables, "alembic_version"])
    for (revoke,) in list(execute(_REVOKES.format(names=names))):
        execute(revoke)
