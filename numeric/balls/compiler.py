"""Turns an expression in primitives into a tree of closures.

The environment holds one frame for the free variables and one more for each enclosing binder. A part is
computed once, and kept in the frame of the innermost variable that it depends on.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import count
from operator import add, mul
from typing import Any

import sympy as sp
from flint import fmpq
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from numeric.balls.arithmetic import (
    UNKNOWN,
    ZERO,
    Infinity,
    Number,
    Truth,
    bounded,
    compare,
    hull,
    is_finite,
    is_zero,
    log_ratio,
)
from numeric.balls.functions import CONSTANTS, FUNCTIONS
from theorems.vocabulary.core import entry, size, summed, weigh
from theorems.vocabulary.distribution import coordinate
from theorems.vocabulary.logic import every, finite

Environment = tuple[dict[int, Any], ...]
Code = Callable[[Environment], Any]

_SIGNS = {"==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_keys = count(1000_000)  # a frame's smaller keys are its variables


class Scope:
    """The variables of one frame, and the code of the parts that are kept in it."""

    def __init__(self, variables: Sequence[sp.Basic], outer: "Scope | None" = None) -> None:
        self.outer = outer
        self.level: int = outer.level + 1 if outer else 0
        self.variables = set(variables)
        self.compiled: dict[sp.Basic, Code] = {v: _lookup(self.level, k) for k, v in enumerate(variables)}

    def compile(self, expr: sp.Basic) -> Code:
        if expr not in self.compiled:
            if self.outer and self.variables.isdisjoint(expr.free_symbols):
                return self.outer.compile(expr)
            self.compiled[expr] = _constant(expr) if expr.is_Atom else _kept(self._build(expr), self.level)
        return self.compiled[expr]

    def _build(self, expr: sp.Basic) -> Code:
        for kind in type(expr).__mro__:
            if kind in BUILDERS:
                return BUILDERS[kind](expr, self)
            if kind in OPERATIONS:
                return _call(OPERATIONS[kind], [self.compile(arg) for arg in expr.args])
        return lambda _: None if isinstance(expr, sp.logic.boolalg.Boolean) else UNKNOWN


def _lookup(level: int, key: int) -> Code:
    return lambda env: env[level][key]


def _constant(atom: sp.Basic) -> Code:
    if atom in CONSTANTS:
        return lambda _, constant=CONSTANTS[atom]: constant()  # type: ignore[misc]
    value = bool(atom) if isinstance(atom, BooleanAtom) else fmpq(atom.p, atom.q)
    return lambda _: value


def _kept(code: Code, level: int) -> Code:
    key = next(_keys)

    def run(env: Environment) -> Any:
        frame = env[level]
        if key not in frame:
            frame[key] = code(env[: level + 1])
        return frame[key]

    return run


def _call(function: Callable[..., Any], args: list[Code]) -> Code:
    match args:
        case [x]:
            return lambda env: function(x(env))
        case [x, y]:
            return lambda env: function(x(env), y(env))
    return lambda env: function(*[arg(env) for arg in args])


def _folded(operation: Callable[[Any, Any], Any], args: Iterable[Code]) -> Code:
    return reduce(lambda first, second: _call(operation, [first, second]), args)


def _sum(expr: sp.Add, scope: Scope) -> Code:
    if len(expr.args) > 50:
        return _call(lambda *terms: total(terms), [scope.compile(arg) for arg in expr.args])
    plus = [term for term in expr.args if isinstance(term, sp.log)]
    minus = [term for term in expr.args if term.is_Mul and isinstance(-term, sp.log)]
    pairs = list(zip(plus, minus, strict=False))
    ratios = [_call(log_ratio, [scope.compile(a.args[0]), scope.compile((-b).args[0])]) for a, b in pairs]
    rest = [scope.compile(term) for term in expr.args if not any(term in pair for pair in pairs)]
    return _folded(add, ratios + rest)


def total(terms: Iterable[Number]) -> Number:
    return reduce(lambda so_far, term: bounded(so_far + term), terms, ZERO)


def _piecewise(expr: sp.Piecewise, scope: Scope) -> Code:
    branches = [(scope.compile(value), scope.compile(condition)) for value, condition in expr.args]

    def run(env: Environment) -> Number:
        possible = []
        for value, condition in branches:
            if (truth := condition(env)) is not False:
                possible.append(value(env))
                if truth:
                    return reduce(hull, possible)
        return UNKNOWN

    return run


def _weigh(expr: weigh, scope: Scope) -> Code:
    weight, value = map(scope.compile, expr.args)
    return lambda env: ZERO if is_zero(w := weight(env)) else w * value(env)


def _relation(expr: Relational, scope: Scope) -> Code:
    signs = _SIGNS[expr.rel_op]

    def decide(left: Number, right: Number) -> Truth:
        return None if (order := compare(left, right)) is None else order in signs

    return _call(decide, [scope.compile(side) for side in expr.args])


def _all(truths: Iterable[Truth]) -> Truth:
    result: Truth = True
    for truth in truths:
        if truth is False:
            return False
        result = result and truth
    return result


def _not(truth: Truth) -> Truth:
    return None if truth is None else not truth


def _connective(rule: Callable[[Iterable[Truth]], Truth]) -> Callable[[sp.Basic, Scope], Code]:
    def build(expr: sp.Basic, scope: Scope) -> Code:
        parts = [scope.compile(arg) for arg in expr.args]
        return lambda env: rule(part(env) for part in parts)

    return build


def _over_integers(combine: Callable[[Iterable[Any]], Any], unknown: Any) -> Callable[[Any, Scope], Code]:
    def build(expr: Any, scope: Scope) -> Code:
        body = Scope([expr.variable], scope).compile(expr.body)
        first, last = scope.compile(sp.ceiling(expr.lo)), scope.compile(sp.floor(expr.hi))

        def run(env: Environment) -> Any:
            lo, hi = first(env), last(env)
            if type(lo) is not fmpq or type(hi) is not fmpq:
                return unknown
            return combine(body((*env, {0: fmpq(k)})) for k in range(int(lo), int(hi) + 1))

        return run

    return build


def _entry(vector: tuple[Number, ...], index: Number) -> Number:
    fits = type(index) is fmpq and index.q == 1 and 0 <= index < len(vector)
    return vector[int(index)] if fits else UNKNOWN


def _is_finite(x: Number) -> Truth:
    return False if type(x) is Infinity else is_finite(x) or None


BUILDERS: dict[type, Callable[[Any, Scope], Code]] = {
    sp.Add: _sum,
    sp.Mul: lambda expr, scope: _folded(mul, map(scope.compile, expr.args)),
    sp.Piecewise: _piecewise,
    weigh: _weigh,
    summed: _over_integers(total, UNKNOWN),
    every: _over_integers(_all, None),
    Relational: _relation,
    sp.And: _connective(_all),
    sp.Or: _connective(lambda truths: _not(_all(map(_not, truths)))),
    sp.Implies: lambda expr, scope: scope.compile(sp.Or(sp.Not(expr.args[0]), expr.args[1])),
    **dict.fromkeys((sp.ITE, sp.Xor, sp.Equivalent), lambda expr, scope: scope.compile(expr.to_nnf(False))),
}
OPERATIONS: dict[type, Callable[..., Any]] = {
    **FUNCTIONS,
    sp.Tuple: lambda *items: items,
    sp.Not: _not,
    size: lambda vector: fmpq(len(vector)),
    entry: _entry,
    coordinate: _entry,
    finite: _is_finite,
}
