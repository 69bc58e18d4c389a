"""Every version of some code with one small mechanical change."""

import ast
import copy

OPERATORS = [
    (ast.Add, ast.Sub, ast.Mult),
    (ast.Mult, ast.Div, ast.Pow),
    (ast.MatMult, ast.Mult),
    (ast.Mod, ast.FloorDiv),
    (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
    (ast.In, ast.NotIn),
    (ast.And, ast.Or),
]
NAMES = [
    ("min", "max", "sum", "mean"),
    ("argmin", "argmax"),
    ("minimum", "maximum"),
    ("log", "log2", "log10", "exp", "sqrt"),
    ("tanh", "sin", "sigmoid"),
    ("sigmoid_slope", "tanh_slope"),
    ("zeros", "ones"),
    ("zeros_like", "ones_like"),
    ("cumsum", "cumprod"),
    ("corrcoef", "cov"),
]


def mutants(code, first_line):
    """The changed code. Lines before ``first_line`` are left alone."""
    tree = ast.parse(code)
    nodes = list(ast.walk(tree))
    variables = {n.arg for n in nodes if isinstance(n, ast.arg)} - {"self"}
    variables |= {n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
    found = set()
    for parent in nodes:
        for field, value in ast.iter_fields(parent):
            children = value if isinstance(value, list) else [value]
            for k, child in enumerate(children):
                if getattr(child, "lineno", getattr(parent, "lineno", 0)) < first_line:
                    continue
                for other in _changes(child, variables):
                    changed = [*children[:k], other, *children[k + 1 :]]
                    setattr(parent, field, changed if isinstance(value, list) else other)
                    found.add(ast.unparse(ast.fix_missing_locations(tree)))
                setattr(parent, field, value)
    return sorted(found - {ast.unparse(tree)})


def _but(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _others(thing, families):
    return [other for family in families if thing in family for other in family if other != thing]


def _changes(node, variables):
    yield from (operator() for operator in _others(type(node), OPERATORS))
    if isinstance(node, ast.stmt):
        yield ast.Pass()
    match node:
        case ast.Constant(int() | float() as x):
            yield from (ast.Constant(y) for y in {x + 1, x - 1, 2 * x, x / 2, 0} if y != x)
        case ast.Constant(str() as text):
            yield from map(ast.Constant, [text[:-1], text[::-1]])
        case ast.Name(name, ast.Load()):
            yield from (_but(node, id=other) for other in _others(name, [*NAMES, variables]))
            if name in variables:
                yield ast.UnaryOp(ast.USub(), node)
                yield ast.Attribute(node, "T")
                yield ast.Call(ast.Name("abs"), [node], [])
        case ast.Attribute(inner, name):
            yield inner
            yield from (_but(node, attr=other) for other in _others(name, NAMES))
        case ast.BinOp(left, _, right):
            yield from [left, right, _but(node, left=right, right=left)]
        case ast.UnaryOp(_, inner) | ast.Subscript(inner, _, ast.Load()):
            yield inner
        case ast.BoolOp(_, parts):
            yield from parts
        case ast.IfExp(_, yes, no):
            yield from [yes, no, _but(node, body=no, orelse=yes)]
        case ast.If() | ast.For():
            yield _but(node, body=node.body[::-1])
        case ast.AugAssign(target, _, value):
            yield ast.Assign([target], value)
        case ast.Slice():
            yield from (_but(node, **{end: None}) for end in ("lower", "upper", "step"))
        case ast.Call(function, arguments):
            yield from [*arguments, _but(node, args=arguments[::-1]), _but(node, keywords=[])]
            if getattr(function, "attr", "") == "norm":
                yield from (_but(node, args=[*arguments, ast.Constant(p)]) for p in (1, 2, 1e999))
        case ast.Tuple(parts) | ast.List(parts):
            yield _but(node, elts=parts[::-1])
        case ast.Dict(keys, values):
            for k in range(len(keys)):
                yield ast.Dict(keys[:k] + keys[k + 1 :], values[:k] + values[k + 1 :])
