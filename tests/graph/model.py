"""The rules of the graph in plain Python, for the state machine to compare the site with."""

from dataclasses import dataclass, field


@dataclass
class User:
    status: str = "active"
    private: bool = False
    hide_lists: bool = False
    restricted: bool = False
    kind: str = "person"


@dataclass
class Model:
    """Methods return the status that the API should give."""

    users: dict
    # Pairs, oldest first. A follow is live while both its users are active.
    follows: list = field(default_factory=list)
    requests: list = field(default_factory=list)
    blocks: list = field(default_factory=list)
    mutes: list = field(default_factory=list)
    # Of follows, and of requests that asked for one.
    bells: set = field(default_factory=set)

    def active(self, *ids):
        return all(self.users[i].status == "active" for i in ids)

    def exists(self, user_id):
        return self.users[user_id].status != "deleted"

    def follow(self, a, b):
        if a == b:
            return 422
        if not self.active(b):
            return 404
        if (a, b) in self.blocks or (b, a) in self.blocks:
            return 403
        if (a, b) in self.follows:
            return 200
        if (a, b) in self.requests:
            return 202
        asks = self.users[b].private or self.users[a].restricted
        self.bells.discard((a, b))
        (self.requests if asks else self.follows).append((a, b))
        return 202 if asks else 201

    def follow_and_ring(self, a, b):
        if (status := self.follow(a, b)) < 300:
            self.bells.add((a, b))
        return status

    def ring(self, a, b):
        if not self.active(b) or (a, b) not in self.follows:
            return 404
        self.bells.add((a, b))
        return 200

    def silence(self, a, b):
        if (status := self.ring(a, b)) == 200:
            self.bells.remove((a, b))
        return status

    def mute(self, a, b):
        if a == b or not self.exists(b):
            return 422 if a == b else 404
        if (a, b) in self.mutes:
            return 200
        self.mutes.append((a, b))
        return 201

    def unmute(self, a, b):
        return 204 if _drop(self.mutes, (a, b)) else 404

    def unfollow(self, a, b):
        return 204 if _drop(self.follows, (a, b)) or _drop(self.requests, (a, b)) else 404

    def remove_follower(self, a, b):
        return 204 if _drop(self.follows, (b, a)) else 404

    def accept(self, a, b):
        if self.decline(a, b) == 404:
            return 404
        self.follows.append((b, a))
        return 200

    def decline(self, a, b):
        return 204 if self.active(b) and _drop(self.requests, (b, a)) else 404

    def block(self, a, b):
        if a == b:
            return 422
        if not self.exists(b):
            return 404
        if (a, b) in self.blocks:
            return 200
        for pairs in (self.follows, self.requests):
            _drop(pairs, (a, b))
            _drop(pairs, (b, a))
        self.blocks.append((a, b))
        return 201

    def unblock(self, a, b):
        return 204 if _drop(self.blocks, (a, b)) else 404

    def edit(self, a, private, hide_lists):
        if self.users[a].private and not private:
            for asker in [b for b, asked in self.requests if asked == a]:
                if not self.users[asker].restricted:
                    self.requests.remove((asker, a))
                    self.follows.append((asker, a))
        self.users[a].private, self.users[a].hide_lists = private, hide_lists

    def delete(self, a):
        self.users[a].status = "deleted"
        for pairs in (self.follows, self.requests, self.blocks, self.mutes):
            pairs[:] = [pair for pair in pairs if a not in pair]

    def sanction(self, a, action):
        """Returns whether it changed anything."""
        name, value = {
            "suspend": ("status", "suspended"),
            "lift-suspension": ("status", "active"),
            "restrict": ("restricted", True),
            "lift-restriction": ("restricted", False),
        }[action]
        if not self.exists(a) or getattr(self.users[a], name) == value:
            return False
        setattr(self.users[a], name, value)
        return True

    def lists(self, a):
        live = [pair for pair in self.follows[::-1] if self.active(*pair)]
        following = [y for x, y in live if x == a]
        return {
            "followers": [x for x, y in live if y == a],
            "following": following,
            "mutuals": [y for y in following if (y, a) in live],
        }

    def audiences(self, a):
        """The narrowed id lists, as a service gets them."""
        followers, following, _ = self.lists(a).values()
        return {
            "followers/ids?notify=true": [
                x for x in followers if (x, a) in self.bells and (x, a) not in self.mutes
            ],
            "following/ids?muted=false": [y for y in following if (a, y) not in self.mutes],
            "following/ids?kind=topic": [y for y in following if self.users[y].kind == "topic"],
        }

    def private_lists(self, a):
        waiting = [pair for pair in self.requests[::-1] if self.active(*pair)]
        return {
            "requests": [x for x, y in waiting if y == a],
            "requests?direction=sent": [y for x, y in waiting if x == a],
            "blocks": [y for x, y in self.blocks[::-1] if x == a],
            "mutes": [y for x, y in self.mutes[::-1] if x == a],
        }

    def may_see_lists(self, viewer, a):
        """`viewer` is None for a visitor."""
        owner = self.users[a]
        if viewer == a:
            return True
        if owner.hide_lists or (a, viewer) in self.blocks:
            return False
        return not owner.private or (viewer, a) in self.follows


def _drop(pairs, pair):
    found = pair in pairs
    if found:
        pairs.remove(pair)
    return found
