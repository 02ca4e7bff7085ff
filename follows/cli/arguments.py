from follows.accounts import handles
from follows.errors import Forbidden, NotFound
from follows.store import reads


def user_id_of(handle: str, *, may_be_suspended: bool = False) -> int:
    user_id = handles.owner_id(handle)
    if user_id is None:
        raise NotFound("user-not-found", f"No user has the handle {handle!r}.")
    if not (may_be_suspended or reads.stored_profiles([user_id])[user_id].active):
        raise Forbidden("suspended", f"The user {handle!r} is suspended.")
    return user_id
