"""Named parameters, for statements that are built once and run often."""

from typing import Any

from sqlalchemy import BigInteger, BindParameter, String, bindparam


def number(name: str) -> BindParameter[int]:
    return bindparam(name, type_=BigInteger)


# For `column.in_(IDS)`. The caller passes a list as `ids`.
IDS: BindParameter[Any] = bindparam("ids", expanding=True, type_=BigInteger)
# The same for handles and the like, which are passed as `ids` too.
TEXTS: BindParameter[Any] = bindparam("ids", expanding=True, type_=String)
