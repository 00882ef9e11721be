"""Imports run one way, and only the command prints or exits."""

import ast
import re
import sys
import tomllib
from itertools import chain
from pathlib import Path

from checker.extras import LIBRARIES

ROOT = Path(__file__).parent.parent
PACKAGES = ("nqc2ta", "checker", "firmware_models")
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in PACKAGES
    for path in (ROOT / package).rglob("*.py")
}

# A module belongs to the longest name here that it starts with, and imports none from later rows.
LAYERS = [
    ("checker.source", "firmware_models"),
    ("checker.model", "checker.options", "checker.extras"),
    ("checker.formats", "checker.engine"),
    ("checker.reduce",),
    ("checker",),
    ("nqc2ta.rcx",),
    ("nqc2ta.nqc",),
    ("nqc2ta.extract",),
    ("nqc2ta.report",),
    ("nqc2ta.findings",),
    ("nqc2ta.jobs",),
    ("nqc2ta",),
]
MAY_PRINT = {"nqc2ta.command", "nqc2ta.command.progress"}


def layer(module):
    parts = module.split(".")
    prefixes = (".".join(parts[:length]) for length in range(len(parts), 0, -1))
    return next(n for prefix in prefixes for n, row in enumerate(LAYERS) if prefix in row)


def nodes(module):
    return ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8")))


def imports(module):
    for node in nodes(module):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    backwards = [
        (module, imported)
        for module in MODULES
        for imported in imports(module)
        if imported.split(".")[0] in PACKAGES and layer(imported) > layer(module)
    ]
    assert backwards == []


def test_only_the_command_prints_or_exits():
    calls = {
        module
        for module in MODULES
        for node in nodes(module)
        if isinstance(node, ast.Call)
        and ast.unparse(node.func) in ("print", "exit", "sys.exit", "os._exit", "click.echo")
    }
    assert calls == MAY_PRINT


def test_the_dependencies_are_the_libraries_used():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [lines for name, lines in project["optional-dependencies"].items() if name != "dev"]
    names = {re.match(r"\w+", line)[0] for line in chain(project["dependencies"], *extras)}
    declared = names - {"nqc2ta"}
    used = {name.split(".")[0] for module in MODULES for name in imports(module)}
    assert used - set(PACKAGES) - sys.stdlib_module_names == declared


def test_all_collects_the_extras():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    collected = {name for line in extras["all"] for name in re.findall(r"\w+", line)[1:]}
    assert collected == set(extras) - {"all", "dev"}
    assert {name: re.match(r"[\w-]+", extras[name][0])[0] for name in collected} == LIBRARIES
