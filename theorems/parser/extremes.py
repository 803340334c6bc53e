"""The largest and smallest entries of a pmv, in sums and quantifiers. As in numpy, the first wins a tie."""

from collections.abc import Callable

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.vocabulary.core import entry, over_outcomes, size, summed, when
from theorems.vocabulary.logic import every
from theorems.vocabulary.node import substitute


def at_extreme(function: type, vector: sp.Basic, value: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
    """The value at the position where `Max` or `Min` is attained."""
    i = _unused("i", vector)
    return over_outcomes(when(_attains(function, vector, i), value(i)), i, vector)


def compared(relation: type, left: sp.Expr, right: sp.Expr) -> Boolean:
    """The relation, as a quantifier if a side is `at_extreme`: sympy is slow to compare a sum of cases."""
    for side in (left, right):
        if isinstance(side, summed) and _is_at_extreme(side):
            i = _unused("i", sp.Tuple(left, right))
            value, attains = (substitute(x, {side.variable: i}) for x in side.body.args[0])
            sides = (value, right) if side is left else (left, value)
            return every(sp.Implies(attains, relation(*sides, evaluate=False)), i, side.lo, side.hi)
    return relation(left, right, evaluate=False)


def _is_at_extreme(total: summed) -> bool:
    length, body = total.hi + 1, total.body
    if not (total.lo == 0 and isinstance(length, size) and isinstance(body, sp.Piecewise)):
        return False
    value = body.args[0].expr
    return any(body == when(_attains(f, length.vector, total.variable), value) for f in (sp.Max, sp.Min))


def _attains(function: type, vector: sp.Basic, i: sp.Symbol) -> Boolean:
    j = _unused("j", sp.Tuple(vector, i))
    lower, upper = (entry(vector, x) for x in ((j, i) if function is sp.Max else (i, j)))
    return every(lower <= upper, j, 0, size(vector) - 1) & every(lower < upper, j, 0, i - 1)


def _unused(name: str, around: sp.Basic) -> sp.Symbol:
    return sp.Dummy(name) if sp.Symbol(name) in around.free_symbols else sp.Symbol(name)
