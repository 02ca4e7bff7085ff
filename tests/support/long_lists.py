"""A site on which a few users have every kind of list, each at a length of their own."""

from sqlalchemy import insert, literal, select, update

from follows.common import clock
from follows.db.connection import write
from follows.db.models import Bell, Block, Follow, FollowRequest, Mute, Notice, User
from follows.transfer.importing import load_graph

# Everyone whom the owners follow follows this user.
STAR = 4
TAGS = (5, 6, 7)
FIRST_FAN = 12

# What follows `/users/ID/`. Each ends so that another parameter can be added with `&`.
LISTS = [
    "followers?",
    "followers?order=oldest",
    "following?",
    "mutuals?",
    "followers/ids?",
    "followers?only=one-way",
    "followers?q=rare",
    "followers?q=fan",
    "following?kind=tag",
    "following?kind=person",
    "following/ids?kind=tag",
    "following/ids?kind=person",
    "following/ids?muted=false",
    "followers/ids?muted=false",
    "followers/ids?notify=true",
    "alerts?",
    "requests?direction=received",
    "requests?direction=sent",
    "activity?",
    "blocks?",
    "mutes?",
]


def load(*lengths):
    """User 1 gets lists of the first length, user 2 of the second, and user 3 of the third.

    Each list is half of a run of fans, chosen by their ids, so the lists overlap by a half or not
    at all. The rows are written directly, and no rule is asked whether they may exist together.
    """
    ends = {owner: FIRST_FAN + 2 * length for owner, length in enumerate(lengths, 1)}
    fans = range(FIRST_FAN, max(ends.values()))
    follows = [(owner, tag) for owner in ends for tag in TAGS] + [(n, STAR) for n in fans[::2]]
    for owner, end in ends.items():
        follows += [(owner, n) for n in range(FIRST_FAN, end, 2)]
        follows += [(n, owner) for n in range(FIRST_FAN, end) if n % 4 < 2]
    load_graph(follows, [(n, "Rare Fan" if n < FIRST_FAN + 6 else "Fan") for n in fans])

    def add_the_rest(connection):
        def add(model, remainders, own, other, **more):
            for owner, end in ends.items():
                values = {own: owner, "created_at": clock.now(), **more}
                chosen = User.id.between(FIRST_FAN, end - 1) & (User.id % 4).in_(remainders)
                rows = select(User.id, *map(literal, values.values())).where(chosen)
                connection.run(insert(model).from_select([other, *values], rows.order_by(User.id)))
            # Many fans have one such row too, as a table is never the owners' alone.
            values = {"created_at": clock.now(), **more}
            rows = select(User.id, User.id - 1, *map(literal, values.values()))
            rows = rows.where(User.id > FIRST_FAN, User.id % 2 == remainders[0] % 2)
            connection.run(insert(model).from_select([own, other, *values], rows))

        connection.run(update(User).where(User.id.in_(TAGS)).values(kind="tag"))
        connection.run(update(User).where(User.id.in_(list(ends))).values(private=True))
        add(Mute, (1, 2), "muter_id", "muted_id")
        add(Block, (1, 3), "blocker_id", "blocked_id")
        add(FollowRequest, (1, 3), "follower_id", "followee_id")
        add(FollowRequest, (2, 3), "followee_id", "follower_id")
        add(Notice, (0, 3), "user_id", "actor_id", kind="follow")
        columns = ["id", "follower_id", "followee_id"]
        rung = select(*(getattr(Follow, name) for name in columns)).where(Follow.followee_id < STAR)
        connection.run(insert(Bell).from_select(columns, rung))

    write(add_the_rest)
