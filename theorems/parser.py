"""Text to sympy objects. The text is parsed and walked, never evaluated as Python."""

import ast
import difflib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from theorems import vocabulary
from theorems.domain import Domain, conjuncts, definedness, domain_of, gather
from theorems.errors import InputError
from theorems.vocabulary.core import entry, integral, over_outcomes, size, summed
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.logic import same
from theorems.vocabulary.node import Law, Node, exact, rebuild

MAX_LENGTH = 100_000
MAX_DEPTH = 100
MAX_BITS = 40_000

_SYMPY = """Abs And Ei Eq Heaviside Implies Max Min Ne Not Or Piecewise Rational acos acosh asin asinh atan
    atanh beta binomial cbrt ceiling cos cosh digamma erf erfc erfi erfinv exp expint factorial floor gamma
    log loggamma lowergamma polygamma sign sin sinh sqrt tan tanh uppergamma zeta"""
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sp, name) for name in _SYMPY.split()},
    **{name: getattr(vocabulary, name) for name in vocabulary.__all__ if not name.startswith("Any")},
    "abs": sp.Abs,
    "ln": sp.log,
    "max": sp.Max,
    "min": sp.Min,
    "len": size,
    "Integral": lambda body, limits: integral(body, *limits),
    "Sum": lambda body, limits: summed(body, *limits),
}
CONSTANTS = {"pi": sp.pi, "oo": sp.oo, "inf": sp.oo, "EulerGamma": sp.EulerGamma, "Catalan": sp.Catalan}
_RELATIONS = {ast.Eq: sp.Eq, ast.NotEq: sp.Ne, ast.Lt: sp.Lt, ast.LtE: sp.Le, ast.Gt: sp.Gt, ast.GtE: sp.Ge}
_LAMBDA = "Lambd_"  # as long as the keyword that it hides, so that columns stay true


@dataclass(frozen=True)
class Problem:
    """An expression or statement as a command receives it."""

    expr: sp.Basic
    given: tuple[Boolean, ...]
    domain: Domain
    defined: tuple[Boolean, ...]  # where its logarithms, roots and quotients are real and finite


def parse(text: str) -> sp.Basic:
    """The expression, statement or distribution that the text writes.

    >>> parse("crps(Normal(mu, 0.5), y)^2")
    crps(Normal(mu, 1/2), y)**2
    """
    return _Reader(text).read()


def read(source: str | sp.Basic, given: str | Boolean | Iterable[str | Boolean] = ()) -> Problem:
    """Text or a sympy object, with the conditions that narrow its domain."""
    parts: list[sp.Basic] = []

    def one(item: Any) -> sp.Basic:
        if not isinstance(item, str):
            return exact(item)
        reader = _Reader(item)
        value = reader.read()
        parts.extend(reader.parts)
        return value

    expr = one(source)
    conditions = [one(item) for item in ([given] if isinstance(given, str | sp.Basic) else given)]
    for condition in conditions:
        if not isinstance(condition, Boolean) or isinstance(condition, sp.Symbol):
            raise InputError(f"a condition must be a comparison such as x > 0, not {condition}")
    expr, *conditions = _with_pmv_equalities([expr, *conditions])
    everything = [expr, *conditions, *parts]
    defined = conjuncts(found for part in everything for found in gather(part, definedness))
    return Problem(expr, conjuncts(conditions), domain_of(*everything), defined)


def _with_pmv_equalities(exprs: list[sp.Basic]) -> list[sp.Basic]:
    """Read `p == q` as a relation between pmvs wherever the rest makes p or q one."""

    def bare(node: sp.Basic) -> bool:
        return isinstance(node, sp.Eq | sp.Ne) and all(isinstance(side, sp.Symbol) for side in node.args)

    def convert(node: sp.Basic, change: Callable[[Relational], Boolean]) -> sp.Basic:
        return change(node) if bare(node) else rebuild(node, [convert(arg, change) for arg in node.args])

    if not any(bare(node) for expr in exprs for node in expr.atoms(Relational)):
        return exprs
    kinds = domain_of(*(convert(expr, lambda _: sp.Dummy() > 0) for expr in exprs)).kinds

    def compare(node: Relational) -> Boolean:
        return _equal(type(node), *node.args) if Kind.PMV in map(kinds.get, node.args) else node

    return [convert(expr, compare) for expr in exprs]


def _equal(relation: type, first: sp.Basic, second: sp.Basic) -> Boolean:
    return same(first, second) if relation is sp.Eq else ~same(first, second)


class _Reader:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"the text has {len(text)} characters; the limit is {MAX_LENGTH}")
        self.text = " ".join(text.replace("^", "**").split())
        self.source = re.sub(r"\blambda\b", _LAMBDA, self.text).encode()
        self.parts: list[sp.Basic] = []  # as written: sympy may cancel a part that narrows the domain
        self.indices: list[str] = []

    def read(self) -> sp.Basic:
        try:
            tree = ast.parse(self.source, mode="eval")
        except SyntaxError as error:
            raise self.error(f"syntax error: {error.msg}", (error.offset or len(self.text) + 1) - 1) from None
        except (RecursionError, MemoryError, ValueError):
            raise InputError(f"the text is nested more than {MAX_DEPTH} deep") from None
        return self.visit(tree.body, 0)

    def error(self, message: str, column: int) -> InputError:
        start = max(0, column - 60)
        return InputError(f"{message}\n  {self.text[start : column + 40]}\n  {' ' * (column - start)}^")

    def visit(self, node: ast.expr, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise self.error(f"the text is nested more than {MAX_DEPTH} deep", node.col_offset)
        try:
            return self.build(node, lambda child: self.visit(child, depth + 1))
        except (TypeError, ValueError, AttributeError) as error:
            if "\n" in str(error) and isinstance(error, InputError):
                raise
            raise self.error(" ".join(str(error).split()), node.col_offset) from None

    def build(self, node: ast.expr, visit: Callable[[ast.expr], Any]) -> Any:
        match node:
            case ast.Constant(value=bool(truth)):
                return sp.sympify(truth)
            case ast.Constant(value=int(whole)):
                return _bounded(sp.Integer(whole))
            case ast.Constant(value=float()):
                return _decimal(self.source[node.col_offset : node.end_col_offset].decode())
            case ast.Name(id=name):
                return CONSTANTS.get(name) or sp.Symbol("lambda" if name == _LAMBDA else name)
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return sp.Tuple(*map(visit, items))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return _number(visit(operand)) * (-1 if isinstance(sign, ast.USub) else 1)
            case ast.UnaryOp(operand=operand):
                return sp.Not(_condition(visit(operand)))
            case ast.BoolOp(op=op, values=values):
                return (sp.And if isinstance(op, ast.And) else sp.Or)(*(_condition(visit(v)) for v in values))
            case ast.BinOp(left=left, op=op, right=right):
                return self.operate(op, visit(left), visit(right))
            case ast.Compare(left=left, ops=ops, comparators=rest) if all(
                type(op) in _RELATIONS for op in ops
            ):
                sides = [visit(side) for side in (left, *rest)]
                return sp.And(*map(_compare, (_RELATIONS[type(op)] for op in ops), sides, sides[1:]))
            case ast.Subscript(value=vector, slice=index):
                return entry(visit(vector), visit(index))
            case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
                return self.call(name, args, visit)
        raise InputError("this is not part of the expression syntax")

    def operate(self, op: ast.operator, left: Any, right: Any) -> Any:
        if isinstance(op, ast.BitAnd | ast.BitOr):
            return (sp.And if isinstance(op, ast.BitAnd) else sp.Or)(_condition(left), _condition(right))
        left, right = _number(left), _number(right)
        match op:
            case ast.Add():
                return _bounded(left + right)
            case ast.Sub():
                return _bounded(left - right)
            case ast.Mult():
                return _bounded(left * right)
            case ast.Div():
                return _bounded(left * self.power(right, sp.S.NegativeOne))
            case ast.Pow():
                return self.power(left, right)
        raise InputError("this operator is not part of the expression syntax")

    def power(self, base: sp.Expr, power: sp.Expr) -> sp.Expr:
        if base == 0 and power.is_negative:
            raise InputError("division by zero")
        _refuse_huge_power(base, power)
        if not base.is_number:
            self.parts.append(sp.Pow(base, power, evaluate=False))
        return base**power

    def call(self, name: str, nodes: list[ast.expr], visit: Callable[[ast.expr], Any]) -> Any:
        if name != "sum" and name not in FUNCTIONS:
            near = difflib.get_close_matches(name, [*FUNCTIONS, "sum"], n=1)
            raise InputError(f"unknown function {name}" + (f"; did you mean {near[0]}?" if near else ""))
        before = len(self.parts)
        value = self.sum(nodes, visit) if name == "sum" else self.apply(name, [visit(node) for node in nodes])
        if name in ("sum", "Piecewise", "when") or (isinstance(value, Node) and value.binding is not None):
            del self.parts[before:]  # they hold only in their own branch or scope
        if isinstance(value, Node):
            self.parts.append(value)
        return value

    def apply(self, name: str, args: list[Any]) -> Any:
        function = FUNCTIONS[name]
        if function is sp.sqrt and len(args) == 1:
            return self.power(_number(args[0]), sp.S.Half)
        if function is sp.exp and len(args) == 1:
            for logarithm in args[0].atoms(sp.log):
                _refuse_huge_power(logarithm, args[0])
        if name in (
            "gamma",
            "loggamma",
            "factorial",
            "binomial",
            "zeta",
            "digamma",
            "polygamma",
            "beta",
        ) and any(arg.is_Rational and abs(arg) > 3000 for arg in args):
            return function(*args, evaluate=False)  # sympy would expand it exactly
        if function in (sp.log, sp.asin, sp.acos, sp.atanh, sp.acosh) and len(args) == 1:
            self.parts.append(function(_number(args[0]), evaluate=False))
        return function(*args)

    def sum(self, nodes: list[ast.expr], visit: Callable[[ast.expr], Any]) -> sp.Expr:
        """`sum(p)`, `sum(p[i]**2)` over the index i, j or k, or `sum(... for i in range(n))`."""
        match nodes:
            case [ast.GeneratorExp(elt=body, generators=[loop])] if not loop.ifs:
                match loop.iter:
                    case ast.Call(func=ast.Name(id="range"), args=[*start, stop]) if len(start) < 2:
                        return summed(
                            visit(body),
                            visit(loop.target),
                            *map(visit, start) if start else [0],
                            visit(stop) - 1,
                        )
            case [ast.Name() | ast.List() as whole]:
                i = sp.Symbol("i")
                return over_outcomes(entry(visit(whole), i), i, visit(whole))
            case [body]:
                names = sorted({n.id for n in ast.walk(body) if isinstance(n, ast.Name)} & set("ijk"))
                index = sp.Symbol(
                    next((n for n in names if n not in self.indices), None) or (names or "i")[-1]
                )
                self.indices.append(index.name)
                summand = _number(visit(body))
                self.indices.pop()
                for term in sp.ordered(summand.atoms(entry)):
                    if index in term.index.free_symbols:
                        return over_outcomes(summand, index, term.vector)
        raise InputError("write a sum as sum(p[i]**2), or as sum(k**2 for k in range(n))")


def _number(value: Any) -> sp.Expr:
    if not isinstance(value, sp.Expr):
        raise InputError(f"expected a number here, not {value}")
    return value


def _condition(value: Any) -> Boolean:
    if not isinstance(value, Boolean) or isinstance(value, sp.Symbol):
        raise InputError(f"expected a condition here, not {value}")
    return value


def _compare(relation: type, left: Any, right: Any) -> Boolean:
    if relation in (sp.Eq, sp.Ne) and any(isinstance(side, sp.Tuple | Law) for side in (left, right)):
        return _equal(relation, left, right)
    return relation(_number(left), _number(right), evaluate=False)


def _bits(number: sp.Rational) -> int:
    return max(abs(number.p).bit_length(), number.q.bit_length())


def _too_large() -> InputError:
    return InputError(f"this number would have more than {MAX_BITS} bits")


def _bounded(value: sp.Expr) -> sp.Expr:
    if value.has(sp.nan, sp.zoo):
        raise InputError("this has no value")
    if value.is_Rational and _bits(value) > MAX_BITS:
        raise _too_large()
    return value


def _decimal(literal: str) -> sp.Expr:
    if abs(int(literal.lower().partition("e")[2] or 0)) * 3 > MAX_BITS:
        raise _too_large()
    return _bounded(exact(Fraction(literal)))


def _refuse_huge_power(base: sp.Expr, power: sp.Expr) -> None:
    growth = max((_bits(number) - 1 for number in base.atoms(sp.Rational)), default=0)
    if growth * max((abs(number) for number in power.atoms(sp.Rational)), default=1) > MAX_BITS:
        raise _too_large()
