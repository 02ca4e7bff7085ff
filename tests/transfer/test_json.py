import gzip
import json

import pytest

from follows.transfer.sources.tables import BadSource
from tests.transfer.graphs import follows_of, pairs_of, users_of

ROWS = [
    {"follower": "ivy", "followee": "jun", "created_at": "2024-05-01T12:00:00Z"},
    {"created_at": 1_714_564_801, "followee": "jun", "follower": "kit", "tags": [1]},
]
LINES = "".join(json.dumps(row) + "\r\n\r\n" for row in ROWS)
FORMS = {
    "a list": json.dumps(ROWS, indent=2),
    "lines": LINES,
    "lines in utf-16, packed": gzip.compress(LINES.encode("utf-16")),
    "lists": json.dumps([[r["follower"], r["followee"], r["created_at"]] for r in ROWS]),
    "under a name": json.dumps({"count": 2, "items": ROWS}),
    "nested": json.dumps([row | {"follower": {"handle": row["follower"]}} for row in ROWS]),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_json_gives_the_same_graph(site, load, form):
    done = load(FORMS[form], ignore=("tags",))

    assert follows_of(site, "handle") == [
        ("ivy", "jun", 1_714_564_800),
        ("kit", "jun", 1_714_564_801),
    ]
    assert done.remarks == []


def test_users_come_from_the_same_object_and_ids_keep_every_digit(site, load):
    ivy, jun = 10**20 + 1, 2**53 + 1
    users = [{"id": ivy, "name": "Ivy", "private": True}, {"id": jun, "name": "Jun"}]

    load(json.dumps({"users": users, "follows": [{"from": ivy, "to": jun}]}), renumber=True)

    assert pairs_of(site, by="external_id") == [(str(ivy), str(jun))]
    assert users_of(site, "private") == {1: True, 2: False}


def test_names_may_be_json_and_odd_rows_are_reported(site, load):
    done = load(
        '[{"from":1,"to":2}, null, {"from":1,"to":[2,3]}, {"from":2,"to":1}]',
        names='{"id":1,"name":"Zo\\u00eb"}\n{"id":2,"name":"Jun"}\n',
    )

    assert pairs_of(site, by="name") == [("Zoë", "Jun"), ("Jun", "Zoë")]
    assert done.lines("unreadable") == [2, 3]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(ROWS)[:-9], "is cut off, is not valid JSON"),
        ("[]", "not a list of rows"),
        ('{"ivy": ["jun", "kit"]}', "not a list of rows"),
        ('{"follower": "ivy", "following": ["jun"]}', "a list of people"),
    ],
)
def test_json_that_holds_no_rows_is_refused(load, content, cause):
    with pytest.raises(BadSource, match=cause):
        load(content)
