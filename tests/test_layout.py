"""The package stays easy to find one's way in."""

import ast
import graphlib
import sys
from pathlib import Path

import pytest

import numrnn as nr

PACKAGE = Path(nr.__file__).parent
LEVELS = [
    "_support", "core", "cells memory tasks", "model", "rules", "training", "checks proofs",
    "analysis", "plots", "__init__", "experiments course testing", "cli", "__main__",
]  # fmt: skip
LEVEL = {name: k for k, names in enumerate(LEVELS) for name in names.split()}
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imports(source):
    """Every module of the package that is imported, in a function or for type checking too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in MODULES)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "relative imports would go unseen"
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield from [each for each in (name, node.module) if each in MODULES][:1]


GRAPH = {name: set(imports(path.read_text(encoding="utf-8"))) for name, path in MODULES.items()}


def test_hidden_imports_are_seen():
    source = "def f():\n    import numrnn.cli\nif X:\n    from numrnn.model import Model, storage"
    assert set(imports(source)) == {"numrnn.cli", "numrnn.model", "numrnn.model.storage"}


def test_there_is_no_import_cycle():
    graphlib.TopologicalSorter(GRAPH).prepare()


def test_imports_run_one_way():
    def part(module):
        return [*module.split("."), "__init__"][1]

    against = [
        (module, imported)
        for module in GRAPH
        for imported in GRAPH[module]
        if part(imported) != part(module) and LEVEL[part(imported)] >= LEVEL[part(module)]
    ]
    assert against == []


def test_only_the_public_face_is_loose():
    assert {path.stem for path in PACKAGE.glob("*.py")} == {"__init__", "__main__", "testing"}


@pytest.mark.parametrize("seeds", [None, 3])
def test_an_lstm_gradient_passes_through_ten_files(seeds):
    model = nr.Model("lstm", task="dyck1", hidden=3, seeds=seeds)
    batch, entered = model.task.batch(["(())", "()"]), set()
    usual = sys.getprofile()
    sys.setprofile(lambda frame, *_: entered.add(Path(frame.f_code.co_filename)))
    try:
        nr.gradient(model, batch)
    finally:
        sys.setprofile(usual)
    argument_checks = {"arguments", "limits", "preconditions", "batch"}
    files = {f for f in entered if PACKAGE in f.parents and f.stem not in argument_checks}
    assert PACKAGE / "cells" / "lstm.py" in files
    assert len(files) <= 10, sorted(files)
