"""Random operations and cache flushes, after each of which every read must match the model."""

import os

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.graph.model import Model, User
from tests.support.clients import REASON
from tests.support.mirror import Mirror

RUNS = int(os.environ.get("FOLLOWS_FUZZ_EXAMPLES", "2"))
IDS = (1, 2, 3, 4)
TOPIC = 5
OPPOSITE = {"suspend": "lift-suspension", "restrict": "lift-restriction"}
OPPOSITE |= {lift: impose for impose, lift in OPPOSITE.items()}
PARTINGS = ("unfollow", "remove_follower", "block")

chances = st.randoms(use_true_random=True)
partings = st.sampled_from(PARTINGS)
someone = st.sampled_from(IDS)
anything = st.sampled_from([*IDS, TOPIC])
sanctions = st.sampled_from(sorted(OPPOSITE))


class Graph(RuleBasedStateMachine):
    def __init__(self, site):
        super().__init__()
        self.site = site
        self.people = {i: site.person(f"Person {i}") for i in IDS}
        site.thing("Chess")
        self.mirror = Mirror()
        self.moderator = site.person("Mo", role="moderator")
        self.model = Model({i: User() for i in IDS} | {TOPIC: User(kind="topic")})
        # The last bulk action: its URL, what it did, and to whom that still stands.
        self.bulk = None
        self.steps = 0

    def act(self, verb, a, b):
        expected = getattr(self.model, verb)(a, b) if self.model.active(a) else 401
        one = self.people[a]
        calls = {
            "silence": lambda b: one.ring(b, notify=False),
            "follow_and_ring": lambda b: one.post(
                f"{one.url}/follow", {"followee_id": b, "notify": True}
            ),
        }
        assert (calls.get(verb) or getattr(one, verb))(b).status_code == expected

    @initialize(chance=chances)
    def begin_with_some_follows_and_requests(self, chance):
        self.edit(chance.choice(IDS), private=True, hide_lists=False)
        for _ in range(12):
            self.act(chance.choice(["follow", "follow_and_ring"]), *chance.sample(IDS, 2))
        self.act("follow_and_ring", chance.choice(IDS), TOPIC)
        self.act("mute", *chance.sample(IDS, 2))

    @rule(
        verb=st.sampled_from(["follow_and_ring", "ring", "silence", "mute", "unmute"]),
        a=someone,
        b=anything,
    )
    def tune(self, verb, a, b):
        self.act(verb, a, b)

    @rule(a=someone, b=anything)
    def follow(self, a, b):
        self.act("follow", a, b)

    @rule(verb=partings, a=someone, b=anything)
    def part(self, verb, a, b):
        self.act(verb, a, b)

    @precondition(lambda self: self.model.follows and self.model.requests)
    @rule(chance=chances)
    def part_those_who_are_tied(self, chance):
        """A random pair seldom has a request between them, or a follow that is set aside."""
        for pairs in (self.model.requests, self.model.follows):
            if pairs:
                a, b = chance.choice(pairs)
                a, b = (a, b) if b == TOPIC else chance.sample([a, b], 2)
                self.sanction(b, chance.choice(["suspend", "lift-suspension"]))
                self.act(chance.choice(PARTINGS), a, b)
                self.sanction(b, "lift-suspension")

    @precondition(lambda self: self.model.requests)
    @rule(verb=st.sampled_from(["accept", "decline"]), data=st.data())
    def answer(self, verb, data):
        self.act(verb, *data.draw(st.sampled_from(self.model.requests))[::-1])

    @precondition(lambda self: self.model.blocks)
    @rule(data=st.data())
    def unblock(self, data):
        self.act("unblock", *data.draw(st.sampled_from(self.model.blocks)))

    @rule(a=someone, private=st.booleans(), hide_lists=st.booleans())
    def edit(self, a, private, hide_lists):
        if self.model.active(a):
            self.people[a].edit(private=private, hide_lists=hide_lists)
            self.model.edit(a, private, hide_lists)

    @precondition(lambda self: all(map(self.model.exists, IDS)) and self.steps > 10)
    @rule(a=anything)
    def delete(self, a):
        expected = 204 if self.model.exists(a) else 404
        assert self.site.service.delete(f"/users/{a}").status_code == expected
        self.model.delete(a)

    @rule(a=anything, action=sanctions)
    def sanction(self, a, action):
        reply = getattr(self.moderator, action.replace("-", "_"))(a)
        status = 403 if (a, action) == (TOPIC, "restrict") else 200
        assert reply.status_code == (status if self.model.exists(a) else 404)
        if status == 200:
            self.model.sanction(a, action)
        if self.bulk and self.bulk[1] in (action, OPPOSITE[action]):
            self.bulk[2].discard(a)

    @rule(ids=st.sets(someone, min_size=1, max_size=2), action=sanctions)
    def sanction_in_bulk(self, ids, action):
        preview = self.moderator.post("/admin/bulk", {"action": action, "user_ids": sorted(ids)})
        changed = {a for a in ids if self.model.sanction(a, action)}
        reply = self.moderator.post(f"{preview.location}/run", REASON)
        assert reply.status_code == (200 if changed else 409)
        self.bulk = (preview.location, action, changed) if changed else self.bulk

    @precondition(lambda self: self.bulk)
    @rule()
    def undo(self):
        (url, action, changed), self.bulk = self.bulk, None
        assert self.moderator.post(f"{url}/undo", REASON).status_code == 200
        for a in changed:
            self.model.sanction(a, OPPOSITE[action])

    @precondition(lambda self: self.site.cache == "warm")
    @rule(data=st.data())
    def lose_keys(self, data):
        keys = sorted(self.site.redis.call("KEYS", "*"))
        kept = data.draw(st.integers(1, 4))
        for key in keys[data.draw(st.integers(0, kept - 1)) :: kept]:
            self.site.redis.call("DEL", key)
        self.site.keep_up()

    @invariant()
    def every_read_matches(self):
        self.steps += 1
        active = [a for a in IDS if self.model.active(a)]
        # The viewer takes turns, so that a step stays quick.
        viewer = [None, *active][self.steps % (len(active) + 1)]
        client = self.people[viewer] if viewer else self.site.visitor
        for a in (*IDS, TOPIC):
            if self.model.active(a) and active:
                self.compare(client, viewer, a, active[self.steps % len(active)])
            elif not self.model.active(a):
                assert client.get(f"/users/{a}/followers").status_code == 404
        for name, ids in self.model.private_lists(viewer).items() if viewer else ():
            assert client.list(name) == ids
        owner = viewer or TOPIC
        for path, ids in self.model.audiences(owner).items() if self.model.active(owner) else ():
            told = self.site.service.read(f"/users/{owner}/{path}")
            assert (told["ids"], told["count"]) == (ids, len(ids))

    @invariant()
    def the_events_tell_the_same(self):
        self.mirror.catch_up(self.site.service)
        live = {pair for pair in self.model.follows if self.model.active(*pair)}
        assert self.mirror.follows == live
        assert self.mirror.bells == self.model.bells & live
        assert self.mirror.mutes == set(self.model.mutes)

    def compare(self, client, viewer, a, b):
        lists, sees = self.model.lists(a), self.model.may_see_lists(viewer, a)
        stats = client.read(f"/users/{a}/stats")
        for side, ids in lists.items():
            assert stats[f"{side}_count"] == len(ids)
            reply = client.get(f"/users/{a}/{side}")
            assert reply.status_code == (200 if sees else 403)
            if sees:
                assert reply.json["count"] == len(ids)
                assert [(item["id"], item["mutual"]) for item in reply.json["items"]] == [
                    (i, i in lists["mutuals"]) for i in ids
                ]
        told = client.get(f"/users/{a}/relationships/{b}").json
        if sees or self.model.may_see_lists(viewer, b):
            assert told["following"] == (b in lists["following"])
            assert told["followed_by"] == (b in lists["followers"])
        else:
            assert told["code"] == "lists-hidden"

    def teardown(self):
        assert self.site.differences() == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("engine", "cache"),
    [("sqlite", cache) for cache in ("warm", "cold", "down", "absent")]
    + [(engine, cache) for engine in ("mariadb", "postgresql") for cache in ("warm", "down")],
)
def test_the_site_behaves_as_the_model_does(make_site, engine, cache):
    # A seed for each combination, so that together they cover more ground.
    machine = seed(f"{engine} {cache}")(lambda: Graph(make_site(write_limit=10_000)))
    run_state_machine_as_test(
        machine,
        settings=settings(
            max_examples=RUNS,
            stateful_step_count=20,
            database=None,
            # Shrinking would take minutes, and 20 steps are few enough to read.
            phases=[Phase.generate],
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
