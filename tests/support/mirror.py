class Mirror:
    """Knows the graph from `/events` alone."""

    def __init__(self):
        self.position, self.follows, self.reasons = 0, set(), set()
        self.bells, self.mutes = set(), set()

    def catch_up(self, server):
        while items := server.read(f"/events?after={self.position}&limit=50")["items"]:
            for event in items:
                self.apply(event)

    def apply(self, event):
        self.position += 1
        assert event["position"] == self.position
        pair = event["follower_id"], event["followee_id"]
        if event["type"] in ("follow.created", "follow.deleted"):
            assert (pair in self.follows) == (event["type"] == "follow.deleted"), event
            self.follows ^= {pair}
            self.reasons.add(event["reason"])
            self.bells.discard(pair)
        elif event["type"] == "follow.updated":
            assert pair in self.follows, event
            assert (pair in self.bells) != event["notify"], event
            self.bells ^= {pair}
        elif event["type"].startswith("mute."):
            pair = event["muter_id"], event["muted_id"]
            assert (pair in self.mutes) == (event["type"] == "mute.deleted"), event
            self.mutes ^= {pair}
