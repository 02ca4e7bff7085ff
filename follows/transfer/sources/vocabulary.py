"""The names that people give to tables and columns, folded by `folded`."""

import re


def folded(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def bare(table: str) -> str:
    """Without its schema."""
    return folded(table.rpartition(".")[2])


def _names(stems: str, endings: str = "") -> tuple[str, ...]:
    names = (stem + end for end in ("", *endings.split()) for stem in stems.split())
    # An id is a better key than a name that stands beside it.
    return tuple(sorted(names, key=lambda name: not name.endswith("id"))) if endings else (*names,)


_OF_A_USER = (
    "id uid userid user uuid oid accountid account profileid memberid personid customuserid mid "
    "nodeid node handle username name"
)
# Each of these says which end it is, whatever stands beside it.
FOLLOWER = _names("follower snsfrom from source src fan subscriber", _OF_A_USER)
FOLLOWEE = _names("followee followed snsto to target dst dest destination leader", _OF_A_USER)
FOLLOWING = _names("following follows", _OF_A_USER)
# The surest first, as a `source_id` may say where a follow was made. "following" is the other
# end only beside "follower": alone, it has been used for both.
PAIRS = (
    ("follows", _names("follower", _OF_A_USER), _names("followee followed", _OF_A_USER)),
    ("follows", _names("follower", _OF_A_USER), FOLLOWING),
    ("follows", ("followerid", "userid"), ("followableid",)),
    ("blocks", _names("blocker", _OF_A_USER), _names("blocked blockee", _OF_A_USER)),
    ("blocks", ("userid",), ("blockedid", "blockeduserid")),
    ("mutes", _names("muter", _OF_A_USER), _names("muted mutee", _OF_A_USER)),
    ("mutes", ("userid",), ("mutedid", "muteduserid")),
    ("requests", _names("requester", _OF_A_USER), _names("requested requestee", _OF_A_USER)),
    ("follows", FOLLOWER, FOLLOWEE),
    ("follows", ("accountid",), ("targetaccountid",)),
)
# Django names a table after a field. These fields list those who act on the field's owner.
INWARD_FIELD = re.compile(r"(?i)[^\W_]_(followers?|\w+ed_?by|fans|subscribers|blockers)(\.|$)")
TIME = (
    *(
        stem + end
        for stem in _names("followed created inserted added create add follow started")
        for end in _names("at on time date atdate")
    ),
    *_names("created inserted added started"),
    *_names("snsaddtime datecreated timestamp time datetime date since when ts ctime"),
)

OWN_KEY = ("", "id", "uuid", "pk", "idoid", "snsid", "followid", "unnamed0")
BOOKKEEPING = re.compile("(date|time|last)?(creat|insert|updat|modif)")
TYPE_OF_USERS = re.compile(r"(?i)(^|[\\.:/])(user|member|account|person|profile)s?$")
# These ask even where the values give no cause, as when every row has a time of deletion.
STANDING = re.compile("delet|remov|end|unfollow|expir|until|block|mute|request|status|priva|visib")

USER_KEY = _names("id userid memberid uid mid accountid uuid idoid")
USER_HANDLE = _names("handle username screenname login")
USER_NAME = _names("displayname name usernickname nickname fullname membername")
USER_FIELDS = {
    "name": USER_NAME,
    "handle": USER_HANDLE,
    "portrait": _names("portrait userportrait avatar portraiturl userportraiturl avatarurl"),
    "bio": _names("bio aboutme"),
    "private": _names("private isprivate protected isprotected locked"),
    "time": _names("createdat datejoined joinedat created membersince"),
}

OTHER_TABLES = {
    "blocks": re.compile("block|blacklist|denylist"),
    "mutes": re.compile("mute|muting|ignore"),
    "requests": re.compile("(follow|friend).*request|^requests?$|pendingfollow"),
}
FOLLOW_TABLE = re.compile("follow|^shcsns$|^relationships$")
USER_TABLES = _names("users user members member shcmember shcuser shcusers accounts authuser")
APPS_USER_TABLE = re.compile("(user|member|account)s?$")
BESIDE_USERS = re.compile("(profile|setting|preference)s?$|privacy")
PRIVACY = re.compile("priva|protected|public$|visib|^(is)?locked")

# A first row of words like these is a header, even if it does not say which end is which.
HEADER_WORD = re.compile(
    r"(user|member|account|friend|person|node|profile|follow(er|ee|ed|ing|s)?)s?(id|name|[ab])?"
    r"|u?id|name|handle|source|target|from|to"
)
TITLE_WORD = re.compile(
    r"follow(s|ing|ers|ees)|friends|connections|edges|users|list|graph|network|export"
)
ID_COLUMN = re.compile(r"(?i:(.*[\W_])?(u|uu)?id[12]?)|.*[a-z]I[dD]")
