import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).parent.parent
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
DEPENDENCIES = PYPROJECT["project"]["dependencies"] + EXTRAS["browser"]
TOOLS = PYPROJECT["build-system"]["requires"] + PYPROJECT["dependency-groups"]["dev"]


def imported_modules():
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


@pytest.mark.parametrize("line", DEPENDENCIES + TOOLS)
def test_a_dependency_has_a_floor_and_stops_before_its_next_major_version(line):
    bounds = {each.operator: Version(each.version) for each in Requirement(line).specifier}
    assert bounds.keys() >= {">=", "<"}
    assert bounds["<"] <= Version(str(bounds[">="].major + 1))


def test_every_third_party_module_that_the_source_imports_is_declared():
    declared = {canonicalize_name(Requirement(line).name) for line in DEPENDENCIES}
    providers = {"playwright": ["playwright"]} | dict(packages_distributions())
    modules = {name.partition(".")[0] for name in imported_modules()}
    third_party = modules - sys.stdlib_module_names - {"mcpsurfr"}
    undeclared = {
        module
        for module in third_party
        if declared.isdisjoint(map(canonicalize_name, providers.get(module, [])))
    }
    assert "mcp" in third_party
    assert not undeclared
