"""Makes `edges`: each follow of the source once, oldest first, between numbered people.

It also makes `counts`: what each person has of them.

Each statement holds one join, grouping or sort, so that it can have all of the memory.
"""

from follows.transfer.workspace import Workspace

# `age` packs time, place in the source and line, so that its minimum is the earliest duplicate.
_NUMBERED = """
    CREATE MACRO time_of(age) AS (age >> 80)::BIGINT;
    CREATE MACRO line_of(age) AS (age & ((1::HUGEINT << 40) - 1))::BIGINT;
    CREATE TABLE persons AS SELECT spelling, person FROM spellings JOIN people USING (key);
    CREATE TABLE halfway AS
    SELECT person AS follower, followee,
           (time::HUGEINT << 80) | (source_rows.rowid::HUGEINT << 40) | line AS age
    FROM source_rows JOIN persons ON spelling = source_rows.follower;
    DROP TABLE source_rows;
    CREATE TABLE numbered AS
    SELECT follower, person AS followee, age FROM halfway JOIN persons ON spelling = followee;
    DROP TABLE halfway; DROP TABLE persons; DROP TABLE spellings;
"""
# One pass over both directions of each couple finds duplicates and mutual follows alike.
_COUPLES = """
    CREATE TABLE couples AS
    SELECT least(follower, followee) AS low, greatest(follower, followee) AS high,
           min(if(follower < followee, age, NULL)) AS up,
           min(if(follower > followee, age, NULL)) AS down,
           count(*) > (up IS NOT NULL)::INT + (down IS NOT NULL)::INT AS repeated
    FROM numbered WHERE follower <> followee GROUP BY low, high;
    CREATE TABLE repeats AS FROM couples WHERE repeated;
"""
_SELF_FOLLOWS = """
    INSERT INTO remarks
    SELECT $source, line_of(age), 'self-follow', format('{} is both follower and followee', key)
    FROM numbered JOIN people ON person = follower WHERE follower = followee
"""
_DUPLICATES = """
    INSERT INTO remarks
    SELECT $source, line_of(age), 'duplicate',
           format('the same follow is on line {}', line_of(if(follower < followee, up, down)))
    FROM numbered
    JOIN repeats ON low = least(follower, followee) AND high = greatest(follower, followee)
    WHERE age <> if(follower < followee, up, down)
"""
_EDGES = """
    DROP TABLE numbered; DROP TABLE repeats;
    CREATE TABLE edges AS
    SELECT follower, followee, time_of(age) AS time, mutual, line_of(age) AS line
    FROM (SELECT low AS follower, high AS followee, up AS age, down IS NOT NULL AS mutual
          FROM couples WHERE up IS NOT NULL
          UNION ALL SELECT high, low, down, up IS NOT NULL FROM couples WHERE down IS NOT NULL)
    ORDER BY age;
    DROP TABLE couples;
"""
_COUNTS = """
    CREATE TABLE inward AS SELECT followee AS person, count(*) AS followers FROM edges GROUP BY ALL;
    CREATE TABLE outward AS
    SELECT follower AS person, count(*) AS following, count(nullif(mutual, false)) AS mutuals
    FROM edges GROUP BY ALL;
    CREATE TABLE counts AS
    SELECT person, coalesce(followers, 0) AS followers, coalesce(following, 0) AS following,
           coalesce(mutuals, 0) AS mutuals
    FROM people LEFT JOIN inward USING (person) LEFT JOIN outward USING (person) ORDER BY person;
    DROP TABLE inward; DROP TABLE outward;
"""


def order(work: Workspace, source: str) -> None:
    work.run(_NUMBERED)
    work.run(_COUPLES)
    work.run(_SELF_FOLLOWS, source=source)
    work.run(_DUPLICATES, source=source)
    work.run(_EDGES + _COUNTS)
