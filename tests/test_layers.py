"""Imports run one way: verify to numeric to theorems."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


@pytest.mark.parametrize(("package", "above"), [("theorems", {"numeric", "verify"}), ("numeric", {"verify"})])
def test_a_package_imports_none_above_it(package, above):
    sources = list((ROOT / package).rglob("*.py"))
    assert sources
    assert [path for path in sources if above & set(imported_packages(path))] == []
