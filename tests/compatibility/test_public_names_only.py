"""Follows uses no private name of a library, since any release of it may change those."""

import ast
import inspect
import re
import textwrap
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
# Documented despite the underscore: those of named tuples and SQLAlchemy's rows, and os._exit.
PUBLIC = {"_asdict", "_fields", "_field_defaults", "_make", "_replace", "_mapping", "_exit"}


def is_private(name):
    return bool(re.fullmatch(r"_\w+(?<!__)", name)) and name not in PUBLIC


def is_ours(module_name):
    return module_name.partition(".")[0] == "follows"


def names_defined_in(tree):
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
                yield name
            case ast.Attribute(ast.Name("self" | "cls"), name, ast.Store()):
                yield name


@cache
def names_defined_by(path):
    return set(names_defined_in(ast.parse(path.read_text())))


def our_files_imported_by(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and is_ours(node.module or ""):
            yield from CHECKOUT.glob(node.module.replace(".", "/") + ".py")


def imported_or_reached(tree):
    """The names that a file uses, apart from its own and those of our files that it imports."""
    own = set(names_defined_in(tree)).union(*map(names_defined_by, our_files_imported_by(tree)))
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (part for alias in names for part in alias.name.split("."))
            case ast.ImportFrom(str(module), names) if not is_ours(module):
                yield from (*module.split("."), *(alias.name for alias in names))
            case ast.Attribute(_, name) if name not in own:
                yield name
            case ast.Call(ast.Name("getattr" | "setattr" | "hasattr"), [_, ast.Constant(name), *_]):
                yield name


@cache
def names_of(base):
    try:
        source = textwrap.dedent(inspect.getsource(base))
    except (OSError, TypeError):
        return set(vars(base))
    return {*vars(base), *re.findall(r"self\.(_\w+)", source)}


def overridden(tree, namespace):
    """The names that a file's classes define, and that a library's base class has too."""
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and node.bases:
            for base in namespace()[node.name].__mro__[1:]:
                if not is_ours(base.__module__):
                    yield from names_of(base) & set(names_defined_in(node))


def private_names(source, namespace):
    tree = ast.parse(source)
    return set(filter(is_private, [*imported_or_reached(tree), *overridden(tree, namespace)]))


@pytest.mark.slow
def test_the_source_uses_only_public_names():
    found = {}
    for path in [*CHECKOUT.glob("follows/**/*.py"), *CHECKOUT.glob("migrations/**/*.py")]:
        module = ".".join(path.relative_to(CHECKOUT).with_suffix("").parts)
        module = module.removesuffix(".__init__")
        if names := private_names(path.read_text(), lambda m=module: vars(import_module(m))):
            found[module] = names

    assert found == {}


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("from flask.globals import _cv_app", "_cv_app"),
        ("import werkzeug._internal", "_internal"),
        ("def f(proxy): proxy._get_current_object()", "_get_current_object"),
        ("def f(connection): connection._sock = None", "_sock"),
        ("def f(connection): getattr(connection, '_sock')", "_sock"),
        ("from queue import Queue\nclass A(Queue):\n def _put(self, item): pass", "_put"),
        ("from threading import Event\nclass A(Event):\n def f(self): self._flag = 1", "_flag"),
    ],
)
def test_each_way_to_a_private_name_is_noticed(source, name):
    namespace = {"__name__": "follows.example"}
    if "class" in source:
        exec(source, namespace)

    assert private_names(source, lambda: namespace) == {name}
