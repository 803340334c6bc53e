"""Code is shared between expressions that differ only in their parameters.

Turning those into variables also keeps sympy from working out 0**-1 or factorial(10**9) in a dead branch.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import sympy as sp

from numeric.balls.compiler import build
from numeric.balls.lowering import lower
from numeric.balls.primitives import signed_integral
from numeric.balls.scope import Code, Scope
from theorems.vocabulary.built import Affine, Mixture
from theorems.vocabulary.core import Binder, entry, limit, weigh
from theorems.vocabulary.distribution import coordinate
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Node, rebuild

_LISTS = (Kind.PMV, Kind.FORECAST, Kind.VECTOR, Kind.MEMBERS)


class Template(NamedTuple):
    code: Code
    integrates: bool
    uses_closed_form: bool


def prepare(
    expr: sp.Basic, variables: tuple[sp.Symbol, ...], definition: bool
) -> tuple[Template, list[sp.Basic]]:
    """The compiled template, which takes the variables and then the constants that are returned with it."""
    constants = _Constants()
    general = constants.generalised(expr)
    return _template(general, (*variables, *constants.values), definition), list(constants.values.values())


@cache
def _parameter(number: int) -> sp.Symbol:
    return sp.Dummy(f"c{number}")


@lru_cache(maxsize=1024)
def _template(expr: sp.Basic, variables: tuple[sp.Symbol, ...], definition: bool) -> Template:
    lowered, stored = lower(expr, definition)
    return Template(Scope(variables, build).compile(lowered), lowered.has(signed_integral), stored)


class _Constants:
    """Names the constant parameters. Equal terms and irrationals keep one name, so they still cancel."""

    def __init__(self) -> None:
        self.values: dict[sp.Symbol, sp.Basic] = {}
        self.seen: dict[sp.Basic, sp.Basic] = {}

    def generalised(self, expr: sp.Basic) -> sp.Basic:
        if not isinstance(expr, Node):
            return rebuild(expr, [self.generalised(arg) for arg in expr.args])
        if expr not in self.seen:
            args = [
                self.named(arg) if _is_parameter(expr, kind, arg) else self.generalised(arg)
                for _, kind, arg in expr.slots()
            ]
            self.seen[expr] = sp.Basic.__new__(expr.func, *args)  # the arguments were checked before
        return self.seen[expr]

    def named(self, constant: sp.Basic) -> sp.Symbol:
        known = (name for name, value in self.values.items() if value == constant and not value.is_Rational)
        name = next(known, _parameter(len(self.values)))
        self.values[name] = constant
        return name


def _is_parameter(node: Node, kind: Kind, arg: sp.Basic) -> bool:
    if isinstance(arg, sp.Tuple):
        return kind in _LISTS and not isinstance(node, Mixture) and not arg.free_symbols
    if isinstance(node, Affine) and arg == 1:
        return False  # a plain shift has closed forms of its own
    if kind is Kind.BODY or isinstance(node, Binder | limit | coordinate | entry | weigh):
        return False
    return isinstance(arg, sp.Expr) and not arg.free_symbols and arg not in (sp.oo, -sp.oo)
