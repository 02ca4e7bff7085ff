"""The SQL with which each kind of database sets a connection up and begins a transaction."""

import sqlalchemy

LOCK_WAIT_SECONDS = 5
# A server ends the transaction of a process that has said nothing for this long, and so frees
# the locks of one that was stopped or cut off.
IDLE_TRANSACTION_SECONDS = 10
# MySQL, unlike MariaDB, can only end a silent connection, in a transaction or not.
IDLE_CONNECTION_SECONDS = 60
WAL_BYTES = 32 << 20

_POSTGRESQL_SETTINGS = (
    f"lock_timeout = '{LOCK_WAIT_SECONDS}s'",
    f"idle_in_transaction_session_timeout = '{IDLE_TRANSACTION_SECONDS}s'",
    "jit = off",
    # With old statistics it would walk the users in id order to find the owner of one key.
    "enable_mergejoin = off",
)
# A pooler lends PostgreSQL's connections to others too, so there the settings are made for each
# transaction. Sent with its BEGIN, they cost no round trip.
_FOR_A_POOLER = "".join(f"; SET LOCAL {setting}" for setting in _POSTGRESQL_SETTINGS)

# MySQL takes /*M! ... */ for a comment, and MariaDB runs it.
ON_CONNECT = {
    "sqlite": [
        "PRAGMA journal_mode = WAL",
        # A commit is on the disk before any reader sees it.
        "PRAGMA synchronous = FULL",
        "PRAGMA foreign_keys = ON",
        f"PRAGMA journal_size_limit = {WAL_BYTES}",
    ],
    "mysql": [
        "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
        f"SET innodb_lock_wait_timeout = {LOCK_WAIT_SECONDS},"
        # The wait for a whole table, which is otherwise a day or a year.
        f" lock_wait_timeout = {LOCK_WAIT_SECONDS},"
        f" wait_timeout = {IDLE_CONNECTION_SECONDS},"
        f" /*M! wait_timeout = DEFAULT, idle_transaction_timeout = {IDLE_TRANSACTION_SECONDS}, */"
        # Trying each id of a list on each index takes five times as long as the query.
        " eq_range_index_dive_limit = 10",
    ],
    "postgresql": ["; ".join(f"SET {setting}" for setting in _POSTGRESQL_SETTINGS)],
    "pooler": [],
}

BEGIN_WRITE = {
    "sqlite": ["BEGIN IMMEDIATE"],
    "mysql": ["START TRANSACTION"],
    "postgresql": ["BEGIN ISOLATION LEVEL READ COMMITTED"],
    "pooler": [f"BEGIN ISOLATION LEVEL READ COMMITTED{_FOR_A_POOLER}"],
}

BEGIN_SNAPSHOT = {
    "sqlite": ["BEGIN"],
    "mysql": [
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
        "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
    ],
    "postgresql": ["BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"],
    "pooler": [f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY{_FOR_A_POOLER}"],
}

# Run inside a transaction that may rightly take hours, and pause between its statements.
NO_TIME_LIMITS = {
    "sqlite": [],
    "mysql": ["SET /*M! idle_transaction_timeout = 0, */ wait_timeout = 86400"],
    "postgresql": [
        "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0"
    ],
}

# Whether it is read-only, and then what tells this run of this server from any other.
WHICH_SERVER = {
    # The upper bits of a short UUID are the server's id and the time of its start.
    "mysql": sqlalchemy.text("SELECT @@read_only, @@hostname, @@port, UUID_SHORT() >> 24"),
    "postgresql": sqlalchemy.text(
        "SELECT pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean,"
        " extract(epoch FROM pg_postmaster_start_time()), oid"
        " FROM pg_database WHERE datname = current_database()"
    ),
}
