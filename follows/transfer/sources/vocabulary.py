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


def _flag(stems: str) -> re.Pattern[str]:
    """In the usual spellings: is_deleted, del_flag, date_deleted, follow_deleted_at and so on."""
    before = "sns|f|follow(ing)?|friend(ship)?|request|relation(ship)?|soft|date|time|is|has|was"
    return re.compile(rf"({before}){{0,3}}({stems})(at|on|date|time|ts|utc|flag|by|id){{0,2}}")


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
    (_names("follower", _OF_A_USER), _names("followee followed", _OF_A_USER)),
    (_names("follower", _OF_A_USER), FOLLOWING),
    (("followerid", "userid"), ("followableid",)),
    (FOLLOWER, FOLLOWEE),
    (("accountid",), ("targetaccountid",)),
)
PERSON = re.compile("user|account|member|person|people|profile|follow|friend|^[ab]$")
FIELD_OF_FOLLOWERS = re.compile(r"(?i)[^\W_]_(followers?|followed_?by|fans|subscribers)(\.|$)")
TIME = (
    *_names("followed created inserted added create add follow", "at on time date atdate"),
    *_names("snsaddtime datecreated timestamp time datetime date since when ts ctime"),
)

# Columns that may mark a row as a request, a block, an ended follow or a follow of a topic.
_AGREED = "accept(ed)?|approved?|confirm(ed)?|granted|allowed|verified|active|enabled|valid"
_ENDED = (
    f"(un|in|not)({_AGREED}|follow(ed)?)|pending|waiting|(awaiting|needs|requires)approval"
    "|request(ed)?(?!at|on|date|time|by|id)|block(ed|ing)?|del|deleted?|deletion"
    "|removed?|end(ed)?|cancell?ed|rejected|declined|denied|revoked|expired|archived|discarded"
    "|destroyed|trashed|disabled|deactivated|stopped|until|valid(to|until)"
)
_KIND_OF_END = r"(follow(er|ee|ed|ing)|\w+able|target|subject|object|entity|resource|content)type"
_KIND = f"status|state|type|kind|approval(status|state)?|{_KIND_OF_END}"
# A follow has the first set, and the second not. The third holds a word or a code.
AGREED, ENDED, KIND = _flag(f"{_AGREED}|(?<=is)follow(ing|ed)"), _flag(_ENDED), _flag(_KIND)
KIND_OF_END = re.compile(_KIND_OF_END)
STANDING = re.compile("|".join(flag.pattern for flag in (AGREED, ENDED, KIND)))
MUTUAL_STATE = re.compile("(snsfollow)?state")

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
USER_DETAIL = (
    *_names("email password passwordhash pk"),
    *(name for field in ("portrait", "bio", "time") for name in USER_FIELDS[field]),
)
# What a user of this product may be, and no import brings along.
USER_UNREAD = _names("kind unlisted hidelists")
USER_STANDING = _flag("status|active|deleted|suspended|banned|disabled|deactivated|discarded")

UNREAD_TABLES = re.compile(
    r"(.*user|account)?(blocks|blocked|blacklist|mutes)|bells|.*(follow(er)?|friend(ship)?)requests?"
)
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
