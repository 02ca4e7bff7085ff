"""What all tables share. Defaults are the server's, so that bulk imports get them too."""

from typing import Annotated, Any, NoReturn

from flask_sqlalchemy import SQLAlchemy
from flask_sqlalchemy.session import Session
from sqlalchemy import BigInteger, ForeignKey, Integer, LargeBinary, MetaData, String, false, text
from sqlalchemy.dialects import mysql
from sqlalchemy.orm import DeclarativeBase, mapped_column, registry
from sqlalchemy.types import TypeEngine

# SQLite only numbers rows by a column declared INTEGER, which is 64 bits wide there.
BIG = BigInteger().with_variant(Integer(), "sqlite")
IMAGE = LargeBinary().with_variant(mysql.MEDIUMBLOB(), "mysql")


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
        }
    )
    registry = registry(metadata=metadata, type_annotation_map={int: BIG, bytes: IMAGE})


class _RefusingSession(Session):
    """The engine commits each statement, and a change made here would miss counters and cache."""

    def get_bind(self, *_: Any, **__: Any) -> NoReturn:
        raise RuntimeError(
            "Follows does not use db.session or Model.query. Read with `sql` from "
            "follows.db.connection, and write in a function marked `@transactional` from "
            "follows.store.transaction. See docs/contributing.md."
        )


db = SQLAlchemy(model_class=Base, session_options={"class_": _RefusingSession})

Key = Annotated[int, mapped_column(primary_key=True)]
GivenKey = Annotated[int, mapped_column(primary_key=True, autoincrement=False)]
UserId = Annotated[int, mapped_column(ForeignKey("users.id"))]
UserKey = Annotated[
    int, mapped_column(ForeignKey("users.id"), primary_key=True, autoincrement=False)
]
Count = Annotated[int, mapped_column(server_default=text("0"))]
Flag = Annotated[bool, mapped_column(server_default=false())]
Word = Annotated[str, mapped_column(String(32))]
Digest = Annotated[str, mapped_column(String(64))]


def bytewise(length: int) -> TypeEngine[str]:
    """Text that sorts by code point, so that a prefix is an index range on every database."""
    return String(length).with_variant(String(length, collation="C"), "postgresql")


def table(*parts: object, numbered: bool = True) -> tuple[Any, ...]:
    """Table arguments: ids are never reused, and text is full Unicode, compared exactly."""
    options = {
        "sqlite_autoincrement": numbered,
        "sqlite_with_rowid": numbered,
        "mysql_engine": "InnoDB",
        "mysql_charset": "utf8mb4",
        "mysql_collate": "utf8mb4_bin",
    }
    return (*parts, options)
