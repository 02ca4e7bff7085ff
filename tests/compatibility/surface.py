"""Lists the names that users rely on, one a line. As a script, it prints them."""

import ast
import dataclasses
import inspect
import pkgutil
import re
import tempfile
from pathlib import Path

import click

import follows
from follows import errors, host, settings
from follows.cli.main import cli
from follows.factory import create_app

PYTHON_NAMES = (
    "follows.factory:create_app",
    *(f"follows.host:{name}" for name in host.__all__),
    "follows.django:Follows",
    "follows.settings:Settings",
    "follows.testing:empty",
    "follows.testing:site",
    "follows.testing:Site",
    "follows.transfer.importing:import_graph",
    "follows.transfer.importing:load_graph",
    "follows.transfer.options:Options",
)


def routes(app):
    for rule in app.url_map.iter_rules():
        # A client never sees what a path's variables are called.
        path = re.sub("<[^>]*>", "*", rule.rule)
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            yield f"route {method} {path}"


def operations(app):
    """A generated client has a method named after each."""
    for path, calls in app.test_client().get("/openapi.json").json["paths"].items():
        for method, call in calls.items():
            yield f"operation {method.upper()} {path} {call['operationId']}"


def error_codes():
    """Those given to an error in the source. Any hyphenated word counts, as some are in tables."""
    for source in Path(follows.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_text())):
            match node:
                case ast.Call(ast.Name("Invalid"), [_, ast.Constant(code), *_]):
                    yield f"error {code}"
                case ast.Call(ast.Name(name), [ast.Constant(code), _, *_]) if hasattr(errors, name):
                    yield f"error {code}"
                case ast.Constant(str(code)) if re.fullmatch("[a-z]+(-[a-z]+)+", code):
                    yield f"error {code}"


def commands(command=cli, words="follows"):
    yield f"command {words}"
    for option in command.params:
        # The flags of `follows db` are those of whichever Flask-Migrate is installed.
        if isinstance(option, click.Option) and not words.startswith("follows db"):
            yield from (f"command {words} {flag}" for flag in option.opts + option.secondary_opts)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{words} {name}")


def python_names(name, value):
    """With its parameters, and a class with its public members."""
    yield f"python {name}"
    if dataclasses.is_dataclass(value):
        parameters = [field.name for field in dataclasses.fields(value)]
    else:
        parameters = inspect.signature(value).parameters
    yield from (f"python {name}({key})" for key in parameters)
    for key, member in inspect.getmembers(value, inspect.isfunction):
        if not key.startswith("_"):
            yield from python_names(f"{name}.{key}", member)


def everything(app):
    found = {*routes(app), *operations(app), *error_codes(), *commands()}
    found |= {f"setting {variable}" for variable in settings.VARIABLES}
    for name in PYTHON_NAMES:
        found |= {*python_names(name, pkgutil.resolve_name(name))}
    return {line for line in found if not line.endswith("(self)")}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        site = create_app(settings.Settings(data_dir=Path(folder), redis_url=""))
        print(*sorted(everything(site)), sep="\n")
