"""`social.user(id)` may do just what that user may do on the pages."""

from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

import pytest

from follows.host import Person, Refused, Relationship, Thing, Unavailable
from tests.hosting.conftest import refusal_of


@pytest.mark.every_database
def test_a_follow_is_made_counted_and_ended(social):
    me = social.user(7)

    assert [me.follow(8), me.follow("8")] == ["followed", "already-following"]
    assert (me.is_following(8), social.user(8).is_following(7)) == (True, False)
    assert social.counts([7, 8]) == {7: (0, 1), 8: (1, 0)}

    assert [me.unfollow(8), me.unfollow(8)] == [True, False]
    assert social.counts([8])[8].followers == 0


def test_a_private_account_answers_its_requests(social):
    ivy, otto, pia = map(social.user, (7, 8, 9))
    assert ivy.follow(9) == otto.follow(9) == "requested"
    assert pia.relationships([7])[7] == Relationship(requested_by=True)

    assert [pia.accept(7), pia.decline(8), pia.accept(8)] == [True, True, False]

    assert pia.page("followers").ids == [7]
    assert [pia.remove_follower(7), pia.remove_follower(7)] == [True, False]


def test_a_block_binds_both_and_is_shown_only_to_the_blocker(social):
    ivy, otto = social.user(7), social.user(8)
    otto.follow(7)

    assert [ivy.block(8), ivy.block(8)] == [True, False]

    assert [social.is_blocked(*pair) for pair in ((7, 8), (8, 7), (7, 9))] == [True, True, False]
    assert refusal_of(otto.follow, 7) == "cannot-follow"
    assert ivy.relationships([8])[8] == Relationship(blocking=True)
    assert otto.relationships([7])[7] == Relationship()
    assert [ivy.unblock(8), ivy.unblock(8), social.is_blocked(7, 8)] == [True, False, False]


def test_mutes_and_bells_narrow_the_ids(social):
    me = social.user(7)
    me.follow(8, notify=True)
    assert list(social.followers(8, notify=True)) == [7]

    assert me.mute(8)
    assert me.relationships([8])[8] == Relationship(following=True, muting=True, notify=True)
    assert social.following(7) == []
    assert me.unmute(8)
    assert social.following(7) == [8]


def test_a_report_is_filed_and_may_block(social):
    me = social.user(7)

    assert me.report(8, "spam", "Adverts", block=True) > 0

    assert social.is_blocked(7, 8)
    assert refusal_of(me.report, 8, "dull") == "invalid"
    assert refusal_of(me.report, 7, "spam") == "self-report"


def test_a_visitor_reads_what_is_public_and_writes_nothing(social):
    social.follow(7, 8)
    visitor = social.user(None)

    assert visitor.page("followers", of=8).ids == [7]
    assert (visitor.is_following(8), visitor.relationships([8])[8]) == (False, Relationship())
    for write in (visitor.follow, visitor.unfollow, visitor.block):
        assert refusal_of(write, 8) == "unauthenticated"
    assert refusal_of(visitor.notices) == "unauthenticated"


def test_a_suspended_user_does_nothing_and_is_not_there_for_others(social):
    social.follow(7, 8)
    social.put(Person(7, "Ivy", suspended=True))
    ivy, otto = social.user(7), social.user(8)

    assert {refusal_of(ivy.follow, 9), refusal_of(ivy.unfollow, 8)} == {"suspended"}
    assert refusal_of(ivy.page, "blocks") == "suspended"
    assert refusal_of(otto.follow, 7) == "user-not-found"
    assert social.counts([7, 8]) == {7: (0, 0), 8: (0, 0)}
    assert otto.page("following", of=7).ids == []


@pytest.mark.parametrize(
    ("setting", "code"),
    [
        ("write_limit", "too-many-writes"),
        ("daily_follow_limit", "daily-follow-limit"),
        ("following_limit", "following-limit"),
    ],
)
def test_limits_bind_a_user_and_not_the_app(make_social, setting, code):
    social = make_social(**{setting: 2})
    me = social.user(1)
    me.follow(2), me.follow(3)

    assert refusal_of(me.follow, 4) == code
    assert social.follow(1, Person(4, "Four")) == "followed"


def test_what_is_turned_off_is_refused(social, make_social):
    social.user(7).mute(9)
    off = frozenset(("mutes", "bells", "reports", "discovery"))
    me = make_social(disabled_features=off).user(7)

    assert refusal_of(me.mute, 8) == refusal_of(me.follow, 8, notify=True) == "disabled"
    assert refusal_of(me.report, 8, "spam") == refusal_of(me.suggestions) == "disabled"
    assert me.unmute(9)


def test_a_refusal_is_in_the_hosts_language(make_social):
    spoken = ["en"]
    me = make_social(language=lambda: spoken[0]).user(Person(7, "Ivy"))
    with pytest.raises(Refused, match=r"^Cannot follow yourself\.$"):
        me.follow(7)

    spoken[0] = "es-MX"
    with pytest.raises(Refused, match="No puedes seguir"):
        me.follow(7)


def test_an_outage_is_no_refusal(make_host, tmp_path):
    (tmp_path / "follows").mkdir()
    (tmp_path / "follows" / "follows.db").write_text("This is no database. " * 100)

    with pytest.raises(Unavailable):
        make_host().social.is_blocked(7, 8)


@pytest.mark.parametrize(
    ("id_type", "one", "other"), [(str, "a", "b"), (UUID, UUID(int=1), UUID(int=2))]
)
def test_people_come_out_in_the_hosts_type_and_things_as_text(make_social, id_type, one, other):
    social = make_social(id_type)
    me = social.user(one)
    me.follow(other), me.follow(Thing(5, "Birds"))

    assert me.page("following").ids == social.following(one) == ["5", other]
    assert list(social.counts([str(other), 5])) == [other, "5"]
    assert me.relationships([other])[Person(other, "Other")].following


def test_a_person_whose_id_could_not_come_out_again_is_refused(social):
    assert refusal_of(social.put, Person("07", "Bond")) == "invalid"
    assert refusal_of(social.put, Person("ivy", "Ivy")) == "invalid"


def test_one_id_in_place_of_a_list_is_a_mistake(social):
    with pytest.raises(TypeError, match=r"as in \['78'\]"):
        social.counts("78")


@pytest.mark.every_database
def test_many_threads_share_one_object(make_social):
    social = make_social()

    def follow_and_look(n):
        me = social.user(n)
        return me.follow(100), me.is_following(100)

    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(follow_and_look, range(16))) == {("followed", True)}
    assert social.counts([100])[100].followers == 16


def test_a_report_may_have_no_comment_and_suggestions_have_a_limit(social):
    assert social.user(7).report(8, "spam", None) > 0
    assert refusal_of(social.user(7).suggestions, 51) == "invalid"
