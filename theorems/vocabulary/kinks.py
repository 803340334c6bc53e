"""Functions that are defined by cases, and their slopes from one side."""

import sympy as sp
from sympy import Expr
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from theorems.vocabulary.node import Node, rebuild, substitute


def branches_of(term: sp.Basic) -> list[tuple[sp.Expr, Boolean]]:
    """The values and conditions of a term that is defined by cases; the first that holds counts."""
    match term:
        case sp.Piecewise():
            return [tuple(pair) for pair in term.args]
        case sp.Abs(args=(x,)):
            return [(-x, sp.Lt(x, 0, evaluate=False)), (x, sp.true)]
        case sp.sign(args=(x,)):
            return branches_of(sp.Piecewise((-1, x < 0), (1, x > 0), (0, True)))
        case sp.Heaviside(args=(x, middle)):
            return branches_of(sp.Piecewise((0, x < 0), (1, x > 0), (middle, True)))
        case sp.Max(args=(a, *rest)) | sp.Min(args=(a, *rest)):
            b = term.func(*rest, evaluate=False)
            return [(a, (sp.Gt if isinstance(term, sp.Max) else sp.Lt)(a, b, evaluate=False)), (b, sp.true)]
    return []


def has_cases(formula: Expr, x: sp.Symbol) -> bool:
    return any(branches_of(part) for part in formula.atoms(sp.Function, sp.Max, sp.Min) if part.has(x))


def slope_from(side: int, formula: Expr, x: sp.Symbol) -> Expr:
    """The derivative from the right (`side` 1) or the left (-1), with no delta function at a jump."""
    return _slope(beside(side, formula, x), x)


def _slope(formula: Expr, x: sp.Symbol) -> Expr:
    level = {step: sp.Dummy(real=True) for step in formula.atoms(sp.floor, sp.ceiling)}
    real = level | {symbol: sp.Dummy(real=True) for symbol in formula.free_symbols | {x}}
    masked = substitute(formula, real).replace(
        lambda part: part.is_Pow and part.base.has(real[x]) and not part.exp.has(real[x]),
        lambda part: part if part.exp.is_Rational else _Power(*part.args),
    )
    slope = masked.diff(real[x]).replace(_Power, sp.Pow)
    return substitute(slope, {new: old for old, new in real.items()})


class _Power(sp.Function):
    """sympy's slope of x**k is k x**k/x, which has no value at 0."""

    def fdiff(self, argindex: int = 1) -> Expr:
        base, power = self.args
        return power * base ** (power - 1)


def beside(side: int, expr: sp.Basic, x: sp.Symbol) -> sp.Basic:
    """The expression with each case chosen as it is just to that side of x."""
    if isinstance(expr, Node) or x not in expr.free_symbols:
        return expr
    if branches := branches_of(expr):
        return sp.Piecewise(*((beside(side, value, x), beside(side, test, x)) for value, test in branches))
    expr = rebuild(expr, [beside(side, arg, x) for arg in expr.args])
    return _holds_beside(side, expr, x) if isinstance(expr, Relational) else expr


def _holds_beside(side: int, relation: Relational, x: sp.Symbol) -> Boolean:
    if isinstance(relation, sp.Eq | sp.Ne):
        is_tied = sp.Eq(*relation.args) & sp.Eq(_slope(relation.lhs - relation.rhs, x), 0)
        return is_tied if isinstance(relation, sp.Eq) else ~is_tied
    widening = side * _slope(relation.gts - relation.lts, x)
    if not widening.is_Rational:
        return relation.strict | (sp.Eq(*relation.args) & (widening >= 0))
    return relation.weak if widening > 0 else relation.strict if widening < 0 else relation
