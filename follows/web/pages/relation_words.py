"""What the pages and the API reference say of each one-sided relation, such as a block."""

from typing import NamedTuple

from follows.graph.relations import BLOCK, MUTE, OneSided
from follows.i18n import translatable


class Button(NamedTuple):
    add: str
    remove: str
    # These are the accessible names.
    add_named: str
    remove_named: str


class Words(NamedTuple):
    """Pages translate these when they show them. `{name}` is the other user's."""

    relation: OneSided
    # The API reference describes the three calls with these, in English only.
    api_list: str
    api_add: str
    api_remove: str
    # The profile's menu and the list show this. A block has none, as the follow button undoes it.
    button: Button | None
    # After a press, the user is told one of these.
    added: str
    already_added: str
    removed: str
    already_removed: str
    # The list has a tab in Settings.
    tab: str
    heading: str
    empty: str
    how_to_add: str
    # It can be downloaded, and the import page knows such a file when it gets one.
    download: str
    download_hint: str
    is_its_list: str
    # A sentence under the list's heading may explain it.
    hint: str = ""


_ALL = (
    Words(
        BLOCK,
        api_list="Whom this user blocks.",
        api_add="Block someone.\n\n"
        "It ends follows and requests in both directions. The other person is not told.",
        api_remove="Unblock. It restores no follow.",
        button=None,
        added=translatable("You blocked {name}."),
        already_added=translatable("You already block {name}."),
        removed=translatable("You unblocked {name}."),
        already_removed=translatable("You were not blocking {name}."),
        tab=translatable("Blocks"),
        heading=translatable("Blocked accounts"),
        empty=translatable("You block nobody"),
        how_to_add=translatable("To block someone, open the menu on their profile."),
        download=translatable("Download blocks"),
        download_hint=translatable("Everyone you block"),
        is_its_list=translatable("This is a list of blocked accounts."),
    ),
    Words(
        MUTE,
        api_list="Whom this user mutes.",
        api_add="Mute someone, who is not told.\n\n"
        "Follows stay. They give no notice, are not suggested, and can be left out of a feed.",
        api_remove="Unmute.",
        button=Button(
            add=translatable("Mute"),
            remove=translatable("Unmute"),
            add_named=translatable("Mute {name}"),
            remove_named=translatable("Unmute {name}"),
        ),
        added=translatable("You muted {name}. Nobody is told."),
        already_added=translatable("You already mute {name}."),
        removed=translatable("You unmuted {name}."),
        already_removed=translatable("You were not muting {name}."),
        tab=translatable("Mutes"),
        heading=translatable("Muted"),
        empty=translatable("You mute nobody"),
        how_to_add=translatable("To mute someone, open the menu on their profile."),
        download=translatable("Download mutes"),
        download_hint=translatable("All that you mute"),
        is_its_list=translatable("This is a list of muted accounts."),
        hint=translatable(
            "You get no notices from them, and they are not suggested. "
            "Follows stay, and they are not told."
        ),
    ),
)
BY_NAME = {words.relation.name: words for words in _ALL}
