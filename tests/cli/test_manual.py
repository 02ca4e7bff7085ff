"""The manual leaves out no command, option, setting or metric."""

import re
import subprocess
from pathlib import Path

import click
import pytest
from prometheus_client.parser import text_string_to_metric_families

from follows.cli.main import COMMANDS, cli
from follows.settings import VARIABLES

DOCS = Path(__file__).parents[2] / "docs"
COMMANDS_PAGE = (DOCS / "commands.md").read_text()
SETTINGS_PAGE = (DOCS / "settings.md").read_text()
OPERATING_PAGE = (DOCS / "operating.md").read_text()
DESCRIBED_ELSEWHERE = ("import", "export", "db")


def words_of(command, path):
    if isinstance(command, click.Group):
        return [
            word
            for name, below in command.commands.items()
            for word in words_of(below, f"{path} {name}")
        ]
    return [path, *(p.opts[0] for p in command.params if isinstance(p, click.Option))]


@pytest.mark.parametrize("name", [name for name in COMMANDS if name not in DESCRIBED_ELSEWHERE])
def test_every_command_and_option_is_described(name):
    words = words_of(cli.get_command(None, name), f"follows {name}")

    assert [word for word in words if word not in COMMANDS_PAGE] == []


def test_every_setting_is_described():
    assert [name for name in VARIABLES if f"| `{name}` |" not in SETTINGS_PAGE] == []


def test_every_metric_is_described(site):
    families = text_string_to_metric_families(site.service.get("/metrics").text)
    names = [family.name.removesuffix("_created") for family in families]

    assert names
    assert [name for name in names if f"`{name}" not in OPERATING_PAGE] == []


def test_the_line_that_reads_the_services_settings_skips_comments_and_quotes(tmp_path):
    (tmp_path / "env").write_text('# The site\n\nA=x?y=1&z=$2\n; B=off\nC="Our app"\nD=two words\n')
    line = re.search(r"(?m)^mapfile .*", OPERATING_PAGE)[0].replace("/etc/follows.env", "env")

    script = line + '; env -i "${settings[@]}"'
    printed = subprocess.check_output(["bash", "-c", script], cwd=tmp_path, text=True)

    assert printed.splitlines() == ["A=x?y=1&z=$2", "C=Our app", "D=two words"]
