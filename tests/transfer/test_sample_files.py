"""The Advogato graph, and the sample files in the folder `imports` beside it."""

import pytest

from tests.transfer.graphs import pairs_of, users_of


@pytest.fixture
def samples(real_graph):
    if not (folder := real_graph.parent / "imports").is_dir():
        pytest.skip("There is no folder named imports beside FOLLOWS_REAL_GRAPH")
    return folder


@pytest.mark.slow
@pytest.mark.every_database
def test_advogato_gives_its_known_figures(site, load, real_graph):
    summary, _ = load(real_graph / "out.advogato", names=real_graph / "ent.advogato.user.name")

    assert (summary.users, summary.rows, summary.follows) == (6541, 51_127, 47_135)
    assert (summary.left_out["self-follow"], summary.mutual_pairs) == (3992, 7850)
    for handle, figures in {"alan": [46, 721, 92, 56], "fxn": [157, 156, 785, 138]}.items():
        user = site.visitor.read(f"/@{handle}")
        fields = ("id", "followers_count", "following_count", "mutuals_count")
        assert [user[field] for field in fields] == figures
    assert site.visitor.ids("/users/46/followers?limit=3") == [93, 3643, 6515]
    assert site.differences() == []


def test_the_legacy_dump(site, load, samples):
    done = load(samples / "shc_sns.sql")

    assert (done.summary.rows, done.summary.follows, done.summary.users) == (11, 9, 7)
    assert [r.kind for r in done.remarks] == ["duplicate", "self-follow", "unknown-member"]
    mutuals = {user: sorted(site.visitor.ids(f"/users/{user}/mutuals")) for user in (11, 12, 14)}
    assert mutuals == {11: [12, 15], 12: [11, 13], 14: []}
    assert site.visitor.ids("/users/12/followers") == [14, 13, 11, 99]
    assert users_of(site)[14] == "back\\slash); --"


def test_the_list_of_handles(site, load, samples):
    summary, _ = load(samples / "follows.csv")

    followers = site.visitor.read(f"/users/{site.visitor.read('/@brook')['id']}/followers")
    assert (summary.users, summary.follows) == (4, 5)
    assert [item["handle"] for item in followers["items"]] == ["cy", "ada", "dee"]


@pytest.mark.parametrize(
    ("name", "warnings"),
    [("mastodon-following.csv", []), ("mastodon-following-old.csv", ["no-header"])],
)
def test_mastodon_lists_give_guesses(site, alice, samples, name, warnings):
    site.person("Ada")
    site.person("Brook")

    reply = alice.post(
        f"{alice.url}/import/preview?kind=following",
        data=(samples / name).read_bytes(),
        content_type="text/csv",
    )

    assert [item["finding"] for item in reply.json["items"]] == [*["guess"] * 3, "stranger"]
    assert [warning["code"] for warning in reply.json["warnings"]] == warnings


@pytest.mark.parametrize(
    ("name", "options", "pairs"),
    [
        ("function-body.sql", {}, [(1, 2), (2, 1)]),
        ("column-named-key.sql", {}, [(1, 2), (2, 1)]),
        ("users-without-ids.sql", {}, [(1, 2), (3, 2)]),
        ("pairs.json", {}, [(1, 2), (3, 2)]),
        (
            "row-key-as-followee.sql",
            {"follower_column": "follower_id", "followee_column": "user_id"},
            [(11, 10), (12, 10), (12, 11)],
        ),
        (
            "django-followers.sql",
            {"follower_column": "to_user_id", "followee_column": "from_user_id"},
            [(2, 1), (3, 1)],
        ),
    ],
)
def test_doubtful_files_give_the_right_follows(site, load, samples, name, options, pairs):
    load(samples / "doubtful" / name, **options)

    assert pairs_of(site) == pairs
    assert name != "django-followers.sql" or "User 1" not in users_of(site).values()


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("likes.sql", "--where relation=___"),
        ("likes.sql --where relation=follow", "Would import 2 follows"),
        ("blocks.csv", "--where action=___"),
        ("is-follow.sql", "--where is_follow=___"),
        ("states.csv", "--where state=___"),
        ("pairs.csv --names public-users.csv", "--___ is_public"),
        ("pairs.csv --names public-users.csv --user-private is_public=0", "are private: 1."),
        ("marks.csv", "Would import 3 follows"),
        ("joined-emoji.csv", "Would import 3 follows"),
        ("pairs.csv --names one-column-users.csv", "2 follows and 4 users"),
        ("pairs.csv --names first-and-last.csv", "2 follows and 3 users"),
        ("named-twice.sql", "--follower-column ___"),
        ("avatars.json", "--follower-column ___"),
        ("no-follower.csv", "--follower-column ___"),
        ("numbered.csv --names city-users.csv", "--user-id-column ___"),
        ("content-types.sql", "'9' (blog, post)"),
        ("posts-only.sql", "--where followable_type=___"),
        ("app-user-table.sql", "wren follows otto"),
    ],
)
@pytest.mark.slow
def test_meanings_are_asked_about_and_not_guessed(follows, samples, monkeypatch, typed, said):
    monkeypatch.chdir(samples / "meanings")

    done = follows("import", *typed.split(), "--dry-run")

    assert said in (done.out + done.err).replace(" --dry-run", "")
