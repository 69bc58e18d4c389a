"""Mechanical alterations of the arithmetic in a module, each put in place for a while."""

import ast
import contextlib
import gc
import inspect
import sys
import types
from pathlib import Path
from typing import NamedTuple

import numpy as np

SWAPS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult}
FUNCTIONS = (ast.FunctionDef, ast.Lambda)


class Mutant(NamedTuple):
    function: types.FunctionType
    code: types.CodeType
    description: str

    @contextlib.contextmanager
    def in_place(self):
        """Whoever has imported the function runs the altered code."""
        original, self.function.__code__ = self.function.__code__, self.code
        names = self.function.__globals__.values()
        constants = [(a, a.copy()) for a in names if isinstance(a, np.ndarray)]
        try:
            yield
        finally:
            self.function.__code__ = original
            for array, kept in constants:  # altered code may have written into one
                array[...] = kept


def code_run_by(call):
    """The code of every function that ``call`` enters."""
    entered, usual = set(), sys.getprofile()
    sys.setprofile(lambda frame, event, _: entered.add(frame.f_code))
    try:
        call()
    finally:
        sys.setprofile(usual)
    return entered


def mutants(path, wanted):
    """Every mutant of those functions in the file whose code is among the ``wanted``."""
    tree = ast.parse(Path(path).read_text(encoding="utf-8"))
    live = {
        f.__code__: f
        for f in gc.get_objects()
        if type(f) is types.FunctionType and f.__code__ in wanted
    }
    futures = [node for node in tree.body if getattr(node, "module", "") == "__future__"]
    for statement in tree.body:
        for piece in _pieces(statement):
            module = ast.Module([*futures, piece], [])
            originals = _functions_in(compile(module, str(path), "exec"))
            for description in _alter_in_turn(piece) if _known(originals, live) else ():
                altered = compile(ast.fix_missing_locations(module), str(path), "exec")
                for old, new in zip(originals, _functions_in(altered)):
                    for code in _known([old], live):
                        if new != old and new.co_freevars == old.co_freevars:
                            yield Mutant(live[code], new, f"{Path(path).name}:{description}")


def _known(codes, live):
    def place(code):
        return code.co_filename, code.co_firstlineno, code.co_name, code.co_varnames, code.co_names

    return [code for code in live if place(code) in map(place, codes)]


def _pieces(statement):
    """A class once for each of its methods, so that only one of them is compiled at a time."""
    if not isinstance(statement, ast.ClassDef):
        return [statement]
    return [ast.ClassDef(**vars(statement) | {"body": [each]}) for each in statement.body]


def _functions_in(code):
    """The outermost functions of a module or class."""
    inner = [each for each in code.co_consts if isinstance(each, types.CodeType)]
    return [
        function
        for each in inner
        for function in ([each] if each.co_flags & inspect.CO_NEWLOCALS else _functions_in(each))
    ]


def _alter_in_turn(node, inside=False):
    """Changes the tree in place, yields what was changed, and changes it back."""
    for field, content in ast.iter_fields(node):
        if field in ("annotation", "returns", "decorator_list") or isinstance(node, ast.Raise):
            continue
        within = inside or (isinstance(node, FUNCTIONS) and field == "body")
        for k, child in enumerate(content if isinstance(content, list) else [content]):
            if not isinstance(child, ast.AST):
                continue
            for new in _alterations(child, node, field) if within else ():
                ast.copy_location(new, child)
                changed = [*content[:k], new, *content[k + 1 :]] if content is not child else new
                setattr(node, field, changed)
                yield f"{child.lineno}: {ast.unparse(child)}  →  {ast.unparse(new)}"
                setattr(node, field, content)
            yield from _alter_in_turn(child, within)


def _alterations(node, parent, field):
    is_entry = isinstance(parent, ast.Dict) and field == "values"
    is_result = field in ("value", "body") and isinstance(
        parent, ast.Assign | ast.AugAssign | ast.Return | ast.Lambda
    )
    if isinstance(node, ast.BinOp) or (
        (is_entry or is_result)
        and isinstance(node, ast.Name | ast.Call | ast.Constant | ast.Subscript)
    ):
        for factor in (-1, 1.01, 0):
            yield ast.BinOp(ast.Constant(factor), ast.Mult(), node)
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right)
        if type(node.op) in SWAPS:
            yield ast.BinOp(node.left, SWAPS[type(node.op)](), node.right)
        if not isinstance(node.op, ast.Add | ast.Mult):
            yield ast.BinOp(node.right, node.op, node.left)
    if isinstance(node, ast.AugAssign):
        yield from (ast.Pass(), ast.Assign([node.target], node.value))
        if type(node.op) in SWAPS:
            yield ast.AugAssign(node.target, SWAPS[type(node.op)](), node.value)
    if isinstance(node, ast.Call) and len(node.args) == 1 and type(node.args[0]) is not ast.Starred:
        yield node.args[0]
    if isinstance(node, ast.Dict) and all(node.keys) and len(node.keys) > 1:
        yield ast.Dict(node.keys, [*node.values[1:], node.values[0]])
        for k in range(len(node.keys)):
            yield ast.Dict(
                node.keys[:k] + node.keys[k + 1 :], node.values[:k] + node.values[k + 1 :]
            )
