"""The names that people give to tables and columns, folded by `folded`."""

import re


def folded(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def _names(stems: str, endings: str = "") -> tuple[str, ...]:
    return tuple(stem + end for end in ("", *endings.split()) for stem in stems.split())


_OF_A_USER = "id uid userid user uuid accountid account mid nodeid node handle username name"
# Each of these says which end it is, whatever stands beside it.
FOLLOWER = _names("follower snsfrom from source src fan subscriber", _OF_A_USER)
FOLLOWEE = _names("followee followed snsto to target dst dest destination leader", _OF_A_USER)
FOLLOWING = _names("following follows", _OF_A_USER)
# The surest first, as a `source_id` may say where a follow was made. "following" is the other
# end only beside "follower": alone, it has been used for both.
PAIRS = (
    (_names("follower", _OF_A_USER), _names("followee followed", _OF_A_USER)),
    (_names("follower", _OF_A_USER), FOLLOWING),
    (FOLLOWER, FOLLOWEE),
    (("accountid",), ("targetaccountid",)),
)
TIME = (
    *_names("followed created inserted added create add follow", "at on time date"),
    *_names("snsaddtime datecreated timestamp time datetime date since when ts ctime"),
)
# Columns that may mark a row as a request, a block, an ended follow or a follow of a topic.
STANDING = re.compile(
    r"(follow)?status|state|(followable|follower|followee|target|relation|relationship)?type"
    r"|(is)?(accepted|approved|confirmed|pending|requested|active|blocked|blocking|deleted"
    r"|removed|unfollowed|ended)(at)?"
)

USER_KEY = _names("id userid memberid uid mid accountid uuid")
USER_HANDLE = _names("handle username screenname login")
USER_NAME = _names("displayname name usernickname nickname fullname membername")
USER_PORTRAIT = _names("portrait userportrait avatar", "url")
USER_BIO = _names("bio")
USER_PRIVATE = _names("private isprivate protected isprotected locked")
USER_TIME = _names("createdat datejoined joinedat created")
USER_STANDING = re.compile(r"status|(is)?(active|deleted|suspended|banned|disabled)(at)?")

UNREAD_TABLES = re.compile(r"(user|account)?(blocks|blocked|blacklist)|(follow|friend)requests")
FOLLOW_TABLES = _names("shcsns follows follow followers userfollows relationships")
USER_TABLES = _names("users user members member shcmember shcuser shcusers accounts authuser")

# A first row of words like these is a header, even if it does not say which end is which.
HEADER_WORD = re.compile(
    r"(user|member|account|friend|person|node|profile|follow(er|ee|ed|ing|s)?)s?(id|name|[ab])?"
    r"|u?id|name|handle|source|target|from|to"
)
TITLE_WORD = re.compile(
    r"follow(s|ing|ers|ees)|friends|connections|edges|users|list|graph|network|export"
)
ID_COLUMN = re.compile(r"(?i:(.*[\W_])?(u|uu)?id[12]?)|.*[a-z]I[dD]")
