"""Every way of asking agrees with a naive reading of the rule, also while jobs are half done."""

import random
from collections import Counter

import pytest
from sqlalchemy import Integer, literal, select, union_all

from follows.accounts import external_ids
from follows.db.connection import sql
from follows.graph import requests, settling
from follows.host import Person, Thing
from follows.hosting.people import HOST
from follows.moderation import sanctions
from follows.settings import Settings
from follows.store import jobs

PEOPLE = range(101, 107)
NEVER_MET = 199
AUTHORS = [*PEOPLE, NEVER_MET]
TOPICS = ["tag:birds", "tag:owls"]
STEPS = 150

posts = union_all(*(select(literal(one, Integer).label("author")) for one in AUTHORS)).subquery()

CLAUSES = {
    "oneself", "oneself, suspended", "never met", "deleted", "suspended", "blocks", "is blocked",
    "private", "private, followed", "muted", "restricted", "restricted, followed", "open",
    "in the feed", "followed, but muted", "followed, but suspended",
    "author's bell", "topic's bell", "two bells", "muted topic", "rang, but not wanted",
    "own topic", "put again", "a job archives", "a job restores", "a job deletes", "a job accepts",
}  # fmt: skip


class Naive:
    """The rule in the contract's words. Here every job is done at once."""

    def __init__(self):
        self.follows, self.requests, self.bells, self.blocks, self.mutes = (set() for _ in range(5))
        self.private, self.restricted, self.suspended, self.deleted = (set() for _ in range(4))
        self.reached = Counter()

    def is_following(self, reader, author):
        return (reader, author) in self.follows and not {reader, author} & self.suspended

    def judge(self, reader, author):
        """Whether the author is visible, and whether wanted."""
        followed = self.is_following(reader, author)
        clauses = [
            ("oneself, suspended", reader == author and author in self.suspended, (True, True)),
            ("oneself", reader == author, (True, True)),
            ("never met", author == NEVER_MET, (True, True)),
            ("deleted", author in self.deleted, (False, False)),
            ("suspended", author in self.suspended, (False, False)),
            ("blocks", (reader, author) in self.blocks, (False, False)),
            ("is blocked", (author, reader) in self.blocks, (False, False)),
            ("private", author in self.private and not followed, (False, False)),
            ("muted", (reader, author) in self.mutes, (True, False)),
            ("restricted", author in self.restricted and not followed, (True, False)),
            ("private, followed", author in self.private, (True, True)),
            ("restricted, followed", author in self.restricted, (True, True)),
            ("open", True, (True, True)),
        ]
        name, _, verdict = next(clause for clause in clauses if clause[1])
        self.reached[name] += 1
        return verdict

    def feed(self, reader):
        found = set()
        for author in (one for one in AUTHORS if (reader, one) in self.follows):
            if not self.is_following(reader, author):
                self.reached["followed, but suspended"] += 1
            elif (reader, author) in self.mutes:
                self.reached["followed, but muted"] += 1
            else:
                self.reached["in the feed"] += 1
                found.add(author)
        return found

    def alerts(self, author, topics):
        told = []
        for reader in PEOPLE:
            rung = [
                one
                for one in (author, *topics)
                if (reader, one) in self.bells and self.is_following(reader, one)
            ]
            heard = [one for one in rung if one == author or (reader, one) not in self.mutes]
            if not heard:
                self.reached["muted topic"] += bool(rung)
            elif reader == author:
                self.reached["own topic"] += 1
            elif not self.judge(reader, author)[1]:
                self.reached["rang, but not wanted"] += 1
            else:
                one_bell = "author's bell" if heard == [author] else "topic's bell"
                self.reached["two bells" if len(heard) > 1 else one_bell] += 1
                told.append(reader)
        return told

    def drop(self, matches, *relations):
        for pairs in (self.follows, self.requests, self.bells, *relations):
            pairs -= {pair for pair in pairs if matches(pair)}

    def accept(self, pairs):
        self.requests -= pairs
        self.follows |= pairs


class Changes:
    """Each makes one change, if it can be made, in the site and in the naive model."""

    def __init__(self, site, social, naive, chance):
        self.site, self.social, self.naive, self.chance = site, social, naive, chance

    def at_random(self):
        """Returns the two users whom it concerns."""
        weights = {
            self.follow: 12, self.unfollow: 1, self.block: 1, self.unblock: 1, self.mute: 3,
            self.accept: 1, self.privacy: 3, self.restriction: 1, self.suspension: 2,
            self.delete: 1,
        }  # fmt: skip
        (change,) = self.chance.choices(list(weights), list(weights.values()))
        one, other = self.chance.sample(PEOPLE, 2)
        if change in (self.follow, self.unfollow, self.mute) and self.chance.random() < 0.3:
            other = self.chance.choice(TOPICS)
        if gone := sorted({one, other} & self.naive.deleted):
            self.put_again(gone[0])
        elif (away := sorted({one, other} & self.naive.suspended)) and self.chance.random() < 0.5:
            self.suspension(away[0], None)
        elif not away:
            change(one, other)
        return one, other

    def follow(self, one, other):
        naive, pair, notify = self.naive, (one, other), self.chance.random() < 0.8
        if {pair, (other, one)} & naive.blocks:
            return
        self.social.user(one).follow(other, notify=notify)
        if pair not in naive.follows | naive.requests:
            must_ask = other in naive.private or one in naive.restricted
            (naive.requests if must_ask else naive.follows).add(pair)
        (naive.bells.add if notify else naive.bells.discard)(pair)

    def unfollow(self, one, other):
        self.social.user(one).unfollow(other)
        self.naive.drop(lambda pair: pair == (one, other))

    def block(self, one, other):
        self.social.user(one).block(other)
        self.naive.drop(lambda pair: set(pair) == {one, other})
        self.naive.blocks.add((one, other))

    def unblock(self, *_):
        for one, other in sorted(self.naive.blocks)[:1]:
            if not {one, other} & self.naive.suspended:
                self.social.user(one).unblock(other)
                self.naive.blocks.remove((one, other))

    def mute(self, one, other):
        me = self.social.user(one)
        (me.unmute if (one, other) in self.naive.mutes else me.mute)(other)
        self.naive.mutes ^= {(one, other)}

    def accept(self, one, _):
        for pair in sorted(pair for pair in self.naive.requests if pair[1] == one):
            if pair[0] not in self.naive.suspended:
                assert self.social.user(one).accept(pair[0])
                self.naive.accept({pair})

    def privacy(self, one, _):
        naive = self.naive
        self.finish_jobs()
        naive.private ^= {one}
        self.social.put(Person(one, "Someone", private=one in naive.private))
        if one not in naive.private:
            waiting = {(a, b) for a, b in naive.requests if b == one and a not in naive.restricted}
            naive.reached["a job accepts"] += len(waiting)
            naive.accept(waiting)

    def restriction(self, one, _):
        self.finish_jobs()
        self.sanction(one, "restrict", "lift-restriction", self.naive.restricted)

    def suspension(self, one, _):
        job = "a job restores" if one in self.naive.suspended else "a job archives"
        self.naive.reached[job] += any(one in pair for pair in self.naive.follows)
        self.sanction(one, "suspend", "lift-suspension", self.naive.suspended)

    def delete(self, one, _):
        naive = self.naive
        naive.reached["a job deletes"] += any(one in pair for pair in naive.follows)
        self.social.delete(one)
        naive.drop(lambda pair: one in pair, naive.blocks, naive.mutes)
        naive.private.discard(one)
        naive.restricted.discard(one)
        naive.deleted.add(one)

    def put_again(self, one):
        self.social.put(Person(one, "Someone"))
        self.naive.deleted.remove(one)
        self.naive.reached["put again"] += 1

    def sanction(self, one, impose, lift, under):
        (user_id,) = self.site.run(external_ids.owner_ids, [str(one)]).values()
        self.site.run(sanctions.decide, HOST, user_id, lift if one in under else impose, "Testing")
        under ^= {one}

    def finish_jobs(self):
        """A request that is not yet accepted stays one, if the reason to accept it ends."""
        while self.site.run(self.site.worker.work):
            pass


def check_reader(site, social, naive, reader):
    me, verdicts = social.user(reader), [naive.judge(reader, author) for author in AUTHORS]
    feed = naive.feed(reader)

    def in_the_feed(**options):
        return set(
            site.run(sql.column, select(posts).where(me.feed_filter(posts.c.author, **options)))
        )

    assert in_the_feed() == feed
    assert in_the_feed(own=True) == feed | {reader} - {None}
    assert [me.can_see(author) for author in AUTHORS] == [visible for visible, _ in verdicts]
    wanted = [author for author, verdict in zip(AUTHORS, verdicts, strict=True) if verdict[1]]
    assert list(me.sift(AUTHORS, author=int)) == wanted
    ids = ",".join(f"ext:{author}" for author in AUTHORS)
    reply = site.service.read(f"/visible?ids={ids}" + f"&reader=ext:{reader}" * bool(reader))
    assert [(item["visible"], item["wanted"]) for item in reply["items"]] == verdicts
    if reader in set(PEOPLE) - naive.suspended - naive.deleted:
        assert set(social.following(reader, kind="person")) == feed
        listed = site.service.read(f"/users/ext:{reader}/following/ids?muted=false&kind=person")
        assert set(map(int, listed["external_ids"])) == feed


def check_author(site, social, naive, author, topics):
    told = naive.alerts(author, topics)

    assert sorted(social.alerts(author, topics=topics)) == told
    gone = naive.suspended | naive.deleted
    # Someone whose request a job has yet to accept is on no list of followers.
    asking = (
        set(social.user(author).page("requests").ids) if author in set(PEOPLE) - gone else set()
    )
    ringers = set(naive.alerts(author, [])) - asking
    assert set(social.followers(author, notify=True)) == ringers
    path = f"/users/ext:{author}/alerts?limit=2&topics={','.join(f'ext:{t}' for t in topics)}"
    if author in {NEVER_MET} | gone:
        assert site.service.get(path).status_code == 404
    else:
        pages = list(site.service.walk(path))
        assert sorted(int(one) for page in pages for one in page["external_ids"]) == told
        assert {page["count"] for page in pages} == {len(told)}


@pytest.mark.slow
@pytest.mark.every_database
@pytest.mark.parametrize("cache", ["absent"])
def test_every_answer_follows_the_rule(site, database_url, make_host, monkeypatch):
    # Every job is left to the worker, which moves one row at a time.
    monkeypatch.setattr(jobs, "FINISHED_BEFORE_REPLY", -1)
    monkeypatch.setattr(settling, "BATCH", 1)
    monkeypatch.setattr(requests, "_NEXT_ACCEPTABLE", requests._NEXT_ACCEPTABLE.limit(1))
    settings = Settings(database_url=database_url)
    social = make_host({"TESTING": True}, id_type=int, settings=settings).social
    social.put_many([*(Person(one, "Someone") for one in PEOPLE), *(Thing(t, t) for t in TOPICS)])
    chance, naive = random.Random(28), Naive()
    changes = Changes(site, social, naive, chance)

    for _ in range(STEPS):
        one, other = changes.at_random()
        for reader in (one, chance.choice([*PEOPLE, NEVER_MET, None])):
            check_reader(site, social, naive, reader)
        for author in (one, other if other in PEOPLE else NEVER_MET):
            check_author(site, social, naive, author, chance.sample(TOPICS, chance.randint(0, 2)))
        if chance.random() < 0.3:
            site.run(site.worker.work)

    assert set(+naive.reached) == CLAUSES
