"""What an import does not understand, it shows and asks about, once, and it advises no guess."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from follows.transfer.sources.tables import BadSource
from tests.transfer import shapes
from tests.transfer.graphs import fuzzed, pairs_of, sqlite_file, users_of

pytestmark = pytest.mark.slow

PAIRS = "from,to\n1,2\n3,2\n"
NAMES = "1,Ivy\n2,Jun\n3,Kit\n"
FOLLOWS = "INSERT INTO follows (follower_id, followee_id) VALUES (1, 2), (3, 2);\n"
TWO_TABLES = FOLLOWS.replace("follows", "a") + FOLLOWS.replace("follows", "b")
ENDS = "--follower-column {} --followee-column {}"
BLANK_ENDS = ENDS.format("___", "___")


def with_column(name, *values):
    return "from,to,{}\n1,2,{}\n3,2,{}\n4,2,{}\n".format(name, *values)


def users_with(name, *values):
    return "id,name,{}\n1,Ivy,{}\n2,Jun,{}\n3,Kit,{}\n".format(name, *values)


def commands_in(refusal):
    assert (refusal.status, refusal.out) == (1, "")
    lines = refusal.err.splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith("  follows import ")]


# The source, the names, the end of the command that is offered, and what goes into its blanks.
# In each, 1 and 3 follow 2.
OPEN = {
    "a state": (with_column("state", 1, 1, 0), None, "--where state=___", "1"),
    "another language": (
        with_column("关系", "关注", "关注", "拉黑"),
        None,
        "--where '关系=___'",
        "关注",
    ),
    "a topic": (
        with_column("target_type", "User", "User", "Tag"),
        None,
        "--where target_type=___",
        "user",
    ),
    "ended": (with_column("bis", "0000-00-00", "", "2024-05-01"), None, "--where bis=___", ""),
    "zero for never": (with_column("gone", 0, 0, 1714564800), None, "--where gone=___", "0"),
    "a far future": (
        with_column("bis", "9999-12-31", "9999-12-31", "2024-05-01"),
        None,
        "--where bis=___",
        "9999-12-31",
    ),
    "a weight of nothing": (with_column("weight", 1, 1, 0), None, "--where weight=___", "1"),
    "a column with no name": (
        with_column("", "a", "a", "b"),
        None,
        "--where follows.csv.3=___",
        "a",
    ),
    "a missing time": ("from,to,since\n1,2,\n3,2,2024-05-01\n", None, "--___ since", "time-column"),
    "day or month": (
        "from,to,time\n1,2,01/02/2024\n3,2,01/02/2024\n",
        None,
        "--date-order ___",
        "dmy",
    ),
    "row numbers": ("7,1,2\n8,3,2\n9,3,3\n", None, f"{BLANK_ENDS} --___ ___", "2 3 ignore 1"),
    "each end twice": (
        "a,a_id,b,b_id\nivy,1,jun,2\nkit,3,jun,2\n",
        None,
        f"{BLANK_ENDS} --___ ___ --___ ___",
        "a_id b_id ignore a ignore b",
    ),
    "two tables": (TWO_TABLES, None, "--table ___", "a"),
    "two tables of users": (
        shapes.USERS + shapes.USERS.replace("users", "members") + FOLLOWS,
        None,
        "--users-table ___",
        "users",
    ),
    "users under any name": (
        shapes.USERS.replace("users", "leute") + FOLLOWS,
        None,
        "--users-table ___",
        "leute",
    ),
    "users with no column of names": (
        FOLLOWS + "INSERT INTO users (id, first_name) VALUES (1, 'Ivy'), (2, 'Jun'), (3, 'Kit');",
        None,
        "--user-name-column ___",
        "first_name",
    ),
    "blocks": (
        FOLLOWS + "INSERT INTO user_blocks (a, b) VALUES (2, 4);",
        None,
        "--ignore ___",
        "user_blocks",
    ),
    "blocks under any name": (
        FOLLOWS + "CREATE TABLE sperren (wer int REFERENCES u, wen int REFERENCES u);"
        "INSERT INTO sperren VALUES (2, 4);",
        None,
        "--ignore ___",
        "sperren",
    ),
    "names with no header": (
        PAIRS,
        "1,Ivy,x\n2,Jun,y\n3,Kit,z\n",
        "--user-id-column ___ --user-name-column ___",
        "1 2",
    ),
    "an id and a user id": (
        PAIRS,
        "id,user_id,name\n3,1,Ivy\n1,2,Jun\n2,3,Kit\n",
        "--user-id-column ___",
        "user_id",
    ),
    "a number that is no id": (
        PAIRS,
        "handle,town_id\nivy,3\njun,1\nkit,2\n",
        "--user-id-column ___",
        "none",
    ),
    "the wrong id": (
        PAIRS,
        "id,old,name\n7,1,Ivy\n8,2,Jun\n9,3,Kit\n",
        "--user-id-column ___",
        "old",
    ),
    "a boolean": (PAIRS, users_with("offen", "t", "t", "t"), "--___ offen", "ignore"),
    "a few values": (PAIRS, users_with("sicht", "alle", "keine", "alle"), "--___ sicht", "ignore"),
    "some have a time": (
        PAIRS,
        users_with("weg", "", "2024-05-01", "2024-05-02"),
        "--___ weg",
        "ignore",
    ),
    "another script": (PAIRS, "Иван\nМария\nОльга\n".encode("cp1251"), "--encoding ___", "cp1251"),
    "rounded ids": ("from,to\n1.1E+17,1.2E+17\n1.3E+17,1.2E+17\n", None, "--keys ___", "external"),
}


@pytest.mark.parametrize("case", OPEN)
def test_the_command_has_blanks_and_works_once_they_are_filled_in(site, follows, saved, case):
    source, names, ending, answers = OPEN[case]
    typed = [
        "import",
        str(saved(source)),
        *(["--names", str(saved(names, "users.csv"))] if names else []),
    ]

    (offered,) = commands_in(follows(*typed))

    assert offered == typed + shlex.split(ending)
    assert "Fill in the blank" in follows(*offered).err
    assert users_of(site) == {}
    left = answers.split() or [""]
    done = follows(
        *[word.replace("___", left.pop(0)) if "___" in word else word for word in offered]
    )
    assert pairs_of(site) == [(1, 2), (3, 2)], done.err


@pytest.mark.parametrize(
    ("source", "follower", "followee"),
    [
        (shapes.DJANGO_FOLLOWERS, "to_profile_id", "from_profile_id"),
        (shapes.PRISMA_IMPLICIT, "A", "B"),
        (shapes.OWN_KEY_NAMED_LIKE_AN_END, "follower_id", "member_id"),
        (
            "id,user_id,friend_id,created_at\n8,1,2,2024-05-01\n9,3,2,2024-05-01\n",
            "user_id",
            "friend_id",
        ),
    ],
    ids=["django", "prisma", "own key", "no direction"],
)
@pytest.mark.parametrize("live", [False, True])
def test_a_pair_of_ends_is_offered_both_ways(
    site, follows, saved, tmp_path, source, follower, followee, live
):
    is_live = live and "CREATE" in source
    path = sqlite_file(tmp_path / "old.db", source) if is_live else saved(source)

    offered = commands_in(follows("import", path, "--ignore", "choir_profile.user_id"))

    ways = {" ".join(command[-4:]): command for command in offered}
    assert ways.keys() == {ENDS.format(follower, followee), ENDS.format(followee, follower)}
    follows(*ways[ENDS.format(follower, followee)])
    assert pairs_of(site) == [(1, 2), (3, 2)]


def test_one_refusal_shows_all_that_is_open(follows, saved):
    source = saved("""
        CREATE TABLE types (id int, app text, model text);
        INSERT INTO types VALUES (4, 'auth', 'user'), (9, 'blog', 'post');
        CREATE TABLE users (id int, name text, password text, offen bool);
        INSERT INTO users VALUES (1, 'Ivy', 'hunter2', 1), (2, 'Jun', 'swordfish', 0);
        CREATE TABLE follows (user_id int, idol_id int, type_id int REFERENCES types, since date);
        INSERT INTO follows VALUES (1, 2, 4, '01/02/2024'), (2, 1, 4, NULL), (1, 1, 9, NULL);
        INSERT INTO mutes (muter_id, muted_id) VALUES (1, 2);
    """)

    done = follows("import", source, *ENDS.format("user_id", "idol_id").split())

    assert " ".join(commands_in(done)[0][6:]) == (
        "--ignore ___ --date-order ___ --where type_id=___ --___ since --___ offen"
    )
    assert "'4' (auth, user) in 2 rows, '9' (blog, post) in 1 row" in done.err
    assert "--merge --table mutes --as mutes" in done.err
    assert "  id  name  offen\n  1   Ivy   1\n" in done.err


@pytest.mark.parametrize(
    ("source", "one", "other"),
    [
        ("a,b,c\nivy,2,jun\nkit,2,jun\n", "a", "b"),
        ("a,b,c\nivy,/1.png,jun\nkit,https://town.example/1.png,jun\n", "a", "b"),
        ("followee,created_at\n2,1714564800\n", "created_at", "followee"),
        (shapes.OWN_KEY_NAMED_LIKE_AN_END, "follower_id", "followed_id"),
        (shapes.KEYS_AGAINST_NAMES, "follower_id", "target_id"),
    ],
    ids=["a name and an id", "an avatar", "a time", "the row's key", "no declared user"],
)
def test_ends_of_two_kinds_stop_it_whoever_chose_them(site, load, source, one, other):
    with pytest.raises(BadSource, match=r"not one kind of user|not a user|as its users"):
        load(source, follower_column=one, followee_column=other, ignore=("c",))


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("accepted_at", ""),
        ("relation", "follow"),
        ("target_type", "Tag"),
        ("deleted_at", "2024-05-01"),
        ("time", "1"),
    ],
)
def test_a_column_is_asked_about_though_it_never_varies(load, column, value):
    with pytest.raises(BadSource, match=f"The column {column}"):
        load(with_column(column, *[value] * 3))


def test_what_needs_no_question_is_named_in_the_summary(site, load):
    summary, _ = load(
        "CREATE TABLE follows (id int, follower_id int, followee_id int, followee_type text,"
        " weight real, accepted_at date, created_at date, updated_at date);"
        "INSERT INTO follows VALUES (7, 1, 2, 'App\\User', 0.5, '2024-05-01', NULL, NULL);"
        "CREATE TABLE blocks (a int, b int); INSERT INTO posts (id, body) VALUES (1, 'Hello');"
        "INSERT INTO blog_user (id, username, email) VALUES (1, 'ivy', 'i@x'), (2, 'jun', 'j@x');"
    )

    assert pairs_of(site, by="handle") == [("ivy", "jun")]
    assert {
        "Columns of follows not read: id, followee_type, weight, accepted_at, updated_at.",
        "Columns of blog_user not read: email.",
        "Tables not read: blocks, posts.",
        "Users that are private: 0.",
    } <= set(summary.notes)


@pytest.mark.parametrize(
    "source",
    [
        "link_id,follower,followee\n1,1,2\n2,3,2\n",
        "% asym positive\n1 2 2 1700000000\n3 2 3 1700000001\n",
        "1 2 0.5\n3 2 1\n",
        FOLLOWS + "CREATE TABLE notes (a int REFERENCES u, b int REFERENCES u, body text);"
        "INSERT INTO notes VALUES (1, 2, 'Hello');",
    ],
    ids=["a key of any name", "konect", "fractions", "messages"],
)
def test_keys_weights_and_messages_need_no_question(site, load, source):
    load(source)

    assert pairs_of(site) == [(1, 2), (3, 2)]


def test_a_number_that_ignores_a_column_of_the_follows_hides_no_flag_of_the_users(load):
    with pytest.raises(BadSource, match="offen"):
        load("1 2 7\n", names=users_with("offen", 1, 0, 1), ignore=("3",))


def test_privacy_in_a_table_beside_the_users_is_asked_about_and_can_be_brought_in(site, load):
    source = shapes.USERS + FOLLOWS + "INSERT INTO profiles (user_id, is_private) VALUES (2, 1);"
    with pytest.raises(BadSource, match=r"profiles may say who is private \(is_private\)"):
        load(source)

    load(source, ignore=("profiles",))
    load(source, merge=True, users_table="profiles", user_name_column="none")

    assert users_of(site, "private") == {1: False, 2: True, 3: False}


def test_a_view_joins_profiles_to_their_users(site, load, tmp_path):
    script = shapes.USERS + (
        "CREATE TABLE profiles (id int PRIMARY KEY, user_id int REFERENCES users, is_private bool);"
        "INSERT INTO profiles VALUES (7, 2, 1), (8, 1, 0);"
        "CREATE TABLE follows (follower int REFERENCES profiles, followee int REFERENCES profiles);"
        "INSERT INTO follows VALUES (8, 7);"
        "CREATE VIEW people AS SELECT profiles.id, is_private, name"
        " FROM profiles JOIN users ON users.id = user_id;"
    )

    load(sqlite_file(tmp_path / "old.db", script), users_table="people")

    assert pairs_of(site, by="name") == [("Ivy", "Jun")]
    assert users_of(site, "private") == {7: True, 8: False}


def test_the_ids_of_profiles_are_not_taken_for_those_of_their_users(load):
    source = shapes.USERS + (
        "CREATE TABLE profiles (id int PRIMARY KEY, user_id int REFERENCES users);"
        "INSERT INTO profiles VALUES (1, 2), (2, 1);"
        "CREATE TABLE follows (follower int REFERENCES profiles, followee int REFERENCES profiles);"
        "INSERT INTO follows VALUES (1, 2);"
    )

    with pytest.raises(BadSource, match="Are they in another table"):
        load(source)
    with pytest.raises(BadSource, match="ids of profiles, which are not those of users"):
        load(source, users_table="users")


def test_no_question_shows_a_secret(load):
    names = f"id,name,token,api_key\n1,Ivy,{'t' * 32},hunter22\n2,Jun,,\n3,Kit,,\n"

    with pytest.raises(BadSource) as refusal:
        load(PAIRS, names=names)

    assert refusal.value.ways == (["--___", "api_key"],)
    assert "hunter" not in refusal.value.message
    assert "ttt" not in refusal.value.message


def test_a_password_is_not_repeated_in_the_command(follows, monkeypatch):
    def ask(*_, **__):
        raise BadSource("Which?", ["--table", "___"])

    monkeypatch.setattr("follows.transfer.importing.import_graph", ask)

    done = follows("import", "postgresql://old:hunter@2@localhost/app", "--table=a", "--merge")

    assert commands_in(done) == [
        ["import", "postgresql://old:***@localhost/app", "--merge", "--table", "___"]
    ]


FLAGS = [
    ("1", "0"),
    ("t", "f"),
    ("", "x"),
    ("是", "否"),
    ("", "2024-05-01"),
    ("1", "2"),
    ("da", "net"),
]


@fuzzed(40)
@given(
    name=st.text(st.characters(categories=["L", "Nd", "Pc", "So"]), min_size=1, max_size=12)
    | st.sampled_from(
        ["state", "type", "id2", "time", "date", "follow", "weight", "kind", "locked"]
    ),
    values=st.sampled_from(FLAGS).flatmap(st.permutations),
    of_users=st.booleans(),
)
def test_a_flag_with_any_name_is_never_passed_over_unsaid(load, name, values, of_users):
    cells = (name, values[0], values[0], values[1])
    source, names = (PAIRS, users_with(*cells)) if of_users else (with_column(*cells), None)
    try:
        summary, _ = load(source, names=names, dry_run=True)
    except BadSource as refusal:
        said = refusal.message
    else:
        # Only a name that the import knows gets this far, and then it says that it used it.
        said = " ".join(note for note in summary.notes if "was read" in note or "were read" in note)
        said += " weight" if name == "weight" and "0" not in values else ""

    assert name in said or "is not a time" in said
