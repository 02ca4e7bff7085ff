"""Runs the commands of docs/moving-in.md and docs/cut-over.md as they are written."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from follows.transfer.sources.tables import BadSource
from tests.support.processes import Served, environment
from tests.support.programs import require
from tests.transfer.graphs import LEGACY_TABLES

pytestmark = pytest.mark.slow

DOCS = Path(__file__).parents[2] / "docs"
FIRST_STEPS, CUT_OVER = (
    re.findall(r"```sh\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    for page in ("moving-in.md", "cut-over.md")
)


def run(steps, folder, **settings):
    env = environment({"REDIS_URL": "", "no_proxy": "*", **settings})
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
    done = subprocess.run(
        ["sh", "-ec", "\n".join(steps)], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def test_the_first_import_is_exported_and_compared(tmp_path):
    done = run(FIRST_STEPS, tmp_path)

    assert "In both: 2. Only in the source: 0. Only on the site: 0." in done.stderr
    assert "Imported 0 mutes and 0 users." in done.stdout


def person(number, name, *following):
    return {
        "_id": {"$oid": number},
        "username": name,
        "following": [{"$oid": n} for n in following],
    }


SHAPES = {
    "people.json": (
        "a list of people",
        [person("a1", "ivy", "b2"), person("b2", "jun"), person("c3", "kit", "b2")],
    ),
    "map.json": ("a map from each user", {"jun": [], "ivy": ["jun"], "kit": ["jun"]}),
    "dumpdata.json": (
        "Django's dumpdata",
        [
            *(
                {"model": "auth.user", "pk": pk, "fields": {"username": name}}
                for pk, name in enumerate(("ivy", "jun", "kit"), 1)
            ),
            *(
                {
                    "model": f"blog.{model}",
                    "pk": pk,
                    "fields": {"user": pk, "author": 4 - pk if model == "note" else 2},
                }
                for model in ("note", "follow")
                for pk in (1, 3)
            ),
        ],
    ),
}


@pytest.mark.parametrize("name", SHAPES)
def test_another_shape_is_named_and_its_recipe_works(tmp_path, load, name):
    require("jq")
    shape, content = SHAPES[name]
    (tmp_path / name).write_text(json.dumps(content))
    (recipe,) = re.findall(rf"(?m)^jq .* {name} .*", (DOCS / "moving-in.md").read_text())

    with pytest.raises(BadSource, match=f'{shape}.*"Other shapes"'):
        load(tmp_path / name)
    done = run([recipe], tmp_path)

    assert "  ivy follows jun\n  kit follows jun\nThe most" in done.stdout


def test_a_cut_over_loses_no_change_that_is_made_meanwhile(tmp_path, mariadb_server):
    for program in ("curl", "mariadb", "mariadb-dump"):
        require(program)
    client = f"[client]\nuser=root\nhost=127.0.0.1\nport={mariadb_server.port}\n"
    (tmp_path / ".my.cnf").write_text(client + "default-character-set=utf8mb4\n")
    mariadb_server.execute("CREATE DATABASE shop CHARACTER SET utf8mb4")

    def change(*statements):
        return f"mariadb shop <<'SQL'\n{';'.join(statements)}\nSQL"

    def follow(row, one, other):
        return f"INSERT INTO shc_sns VALUES ({row}, {one}, {other}, 1700000000, 1)"

    record, snapshot, load, replay, compare, switch = CUT_OVER
    steps = [
        change(*LEGACY_TABLES, "INSERT INTO shc_member VALUES (1, 'Ivy', ''), (2, 'Jun', '')"),
        change(follow(1, 1, 2), follow(2, 1, 2), follow(3, 2, 1)),
        record,
        change(follow(4, 2, 3)),
        snapshot,
        change("DELETE FROM shc_sns WHERE sns_id IN (1, 3)", follow(5, 1, 1)),
        load,
        change("""INSERT INTO shc_member VALUES (4, '林 "K" $HOME', '')""", follow(6, 4, 1)),
        replay,
        compare,
        change(follow(7, 1, 4)),
        switch,
        'follows export; curl -sS "$SITE/users/4"',
    ]
    with Served(env={"REDIS_URL": ""}, workers=1) as server:
        addresses = {"SITE": server.url, "OLD_URL": mariadb_server.url("shop")}
        done = run(steps, tmp_path, HOME=tmp_path, **addresses, **server.env)
    mariadb_server.execute("DROP DATABASE shop")

    assert re.findall(r"^(\d,\d),", done.stdout, re.MULTILINE) == ["1,2", "2,3", "4,1", "1,4"]
    assert r'"name":"林 \"K\" $HOME"' in done.stdout
