"""`feed_filter` is exact on each kind of column in which a host may keep its authors' ids."""

from contextlib import ExitStack
from uuid import UUID

import pytest
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql
from sqlalchemy.orm import DeclarativeBase, Session, aliased

from follows.db.engines import parse_url
from follows.host import Person, Thing
from follows.hosting import author_columns
from follows.hosting.ids import HostIds

pytestmark = pytest.mark.every_database

IVY, OTTO = UUID(int=0xABC << 100), UUID(int=2)
AWKWARD = [
    "o'brien", "') OR ('1'='1", "back\\slash", "ends in \\", "50%", "%s", "%(a)s", ":name", "?",
    "$1", '"', "a,b", "-- x", "/* x", "__[POSTCOMPILE_param_1]", "{}", "李", "👩‍💻",
    "auth0|7", "a@b.c",
]  # fmt: skip


class HexGuid(sa.TypeDecorator):
    impl = sa.CHAR(32)
    cache_ok = True

    def process_bind_param(self, value, dialect):
        return value.hex

    def process_result_value(self, value, dialect):
        return UUID(value)


class OwnText(sa.TypeDecorator):
    impl = sa.String
    cache_ok = True


@pytest.fixture
def host_database(database_url, engine, tmp_path):
    url = f"sqlite:///{tmp_path}/host.db" if engine == "sqlite" else database_url
    database = sa.create_engine(parse_url(url, "The URL"), isolation_level="AUTOCOMMIT")
    with database.connect() as connection:
        yield connection
    database.dispose()


@pytest.fixture
def posts_by(host_database):
    """Makes a table with a post by each author, and returns its column of authors."""

    def make(kind, authors):
        columns = sa.Column("id", sa.Integer, primary_key=True), sa.Column("author_id", kind)
        table = sa.Table("host_posts", sa.MetaData(), *columns, mysql_charset="utf8mb4")
        table.create(host_database)
        made.callback(table.drop, host_database)
        host_database.execute(sa.insert(table), [{"author_id": one} for one in authors])
        return table.c.author_id

    with ExitStack() as made:
        yield make


@pytest.fixture
def matched(host_database):
    def run(column, ids, id_type=str):
        condition = author_columns.holds_one_of(column, list(map(str, ids)), HostIds(id_type))
        query = sa.select(column).where(condition).order_by(column.table.c.id)
        return host_database.scalars(query).all()

    return run


@pytest.fixture
def case_blind(host_database):
    """The name of such a collation."""
    if host_database.dialect.name != "postgresql":
        return "NOCASE" if host_database.dialect.name == "sqlite" else "utf8mb4_general_ci"
    host_database.exec_driver_sql(
        "CREATE COLLATION IF NOT EXISTS blind"
        " (provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
    )
    return "blind"


def test_a_reader_filters_with_the_orm_and_with_core(host_database, posts_by, make_host):
    social = make_host({"TESTING": True}).social
    column, me = posts_by(sa.Integer, [1, 2, 3, 7, None]), social.user(1)

    class Base(DeclarativeBase):
        pass

    class Post(Base):
        __table__ = column.table

    def authors(column, **options):
        with Session(host_database) as session:
            query = sa.select(column).where(me.feed_filter(column, **options)).order_by(column)
            return session.scalars(query).all()

    assert (authors(column), authors(column, own=True)) == ([], [1])
    for followee in (Person(2, "Otto"), Thing(3, "Birds"), Person("007", "Bond")):
        me.follow(followee)

    assert authors(column) == authors(Post.author_id) == authors(aliased(Post).author_id) == [2]
    assert authors(Post.author_id, own=True) == [1, 2]
    others = sa.select(sa.func.count()).where(~me.feed_filter(column))
    assert host_database.scalar(others) == 3


@pytest.mark.parametrize("kind", [sa.SmallInteger, sa.Integer, sa.BigInteger])
def test_an_id_that_is_no_number_of_the_column_matches_nothing(posts_by, matched, kind):
    column = posts_by(kind, [-5, 0, 7, 8, 9])
    unfit = ["007", "7.0", "+7", "7abc", "-0", "tag:birds", "٧", 2**40, 2**63, 2**70, "9" * 255]

    assert matched(column, unfit) == []
    assert matched(column, [*unfit, 8, -5]) == [-5, 8]


def test_the_largest_numbers_are_told_apart(posts_by, matched):
    column = posts_by(sa.BigInteger, [2**63 - 2, 2**63 - 1])

    assert matched(column, [2**63 - 2, 2**63]) == [2**63 - 2]


@pytest.mark.parametrize("kind", [sa.String(60), sa.Text, OwnText(60)])
def test_text_stays_a_value(posts_by, matched, kind):
    column = posts_by(kind, [*AWKWARD, "7", "007", "50 percent"])

    assert matched(column, AWKWARD) == AWKWARD
    for one in (*AWKWARD, "7", "007"):
        assert matched(column, [one]) == [one]


@pytest.mark.parametrize("kind", [sa.String, OwnText])
def test_a_case_blind_column_is_compared_exactly(posts_by, matched, case_blind, kind):
    authors = ["ivy", "Ivy", "ivy ", "ívy", "o'b", "O'B", "👩", "👨"]
    column = posts_by(kind(20, collation=case_blind), authors)

    assert matched(column, ["ivy", "O'B", "👩"]) == ["ivy", "O'B", "👩"]


@pytest.mark.parametrize(
    ("kind", "stored"),
    [
        (sa.Uuid, lambda one: one),
        (sa.Uuid(native_uuid=False), lambda one: one),
        (sa.Uuid(as_uuid=False), str),
        (sa.String(36), str),
        (sa.CHAR(32), lambda one: one.hex),
        (sa.Text, lambda one: one.hex),
        (HexGuid, lambda one: one),
    ],
)
def test_a_uuid_is_found_however_the_column_keeps_it(posts_by, matched, kind, stored):
    column = posts_by(kind, [stored(IVY), stored(OTTO)])

    assert matched(column, [IVY, "7", "tag:birds"], UUID) == [stored(IVY)]
    assert matched(column, [], UUID) == []


def test_a_databases_own_types_work(posts_by, matched, host_database):
    if host_database.dialect.name == "postgresql":
        host_database.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS citext")
        column = posts_by(postgresql.CITEXT, ["ivy", "Ivy", "o'b", "O'B"])
        assert matched(column, ["Ivy", "o'b"]) == ["Ivy", "o'b"]
    else:
        kind = sa.Uuid if host_database.dialect.name == "sqlite" else sa.UUID
        assert matched(posts_by(kind, [IVY, OTTO]), [IVY.hex]) == [IVY]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "id_of"),
    [(sa.Integer, int), (sa.String(20), "u{}".format), (sa.Uuid, lambda n: UUID(int=n))],
)
def test_there_may_be_more_ids_than_a_database_takes_parameters(
    posts_by, matched, host_database, kind, id_of
):
    column, parameters = posts_by(kind, map(id_of, [1, 65_999, 66_000])), []
    sa.event.listen(host_database, "before_cursor_execute", lambda *a: parameters.extend(a[3]))

    assert matched(column, map(id_of, range(66_000))) == [id_of(1), id_of(65_999)]
    assert parameters == []
