"""Keeps sympy from pulling a `Piecewise` out of a sum or an integral, which would free its variable.

sympy does that to the condition of every `Piecewise` that it builds, and has no hook to stop it. So its
folding function is wrapped, in a way that keeps the meaning of every expression.
"""

from typing import Any

import sympy as sp
from sympy.core.relational import Relational
from sympy.functions.elementary import piecewise
from sympy.logic.boolalg import Boolean

from theorems.vocabulary.node import Predicate, Term, substitute, without_identities

_sympy_fold = piecewise.piecewise_fold


def _fold(expr: Any, evaluate: bool | None = True) -> Any:
    words = expr.atoms(Term, Predicate) if isinstance(expr, sp.Basic) else ()
    if isinstance(expr, Boolean):  # the result is about to become an ITE
        expr = without_identities(expr)
    names = {word: sp.Dummy() for word in words if word.has(sp.Piecewise)}
    if not names:
        return _folded(expr, evaluate)
    masked = substitute(expr, names)
    if not masked.has(sp.Piecewise):
        return expr
    return substitute(_folded(masked, evaluate), {name: word for word, name in names.items()})


def _folded(expr: Any, evaluate: bool | None) -> Any:
    """sympy tries every combination of branches, and fails on 0/0. There, a comparison does not hold."""
    try:
        return _sympy_fold(expr, evaluate)
    except TypeError:
        if not isinstance(expr, Relational):
            raise
    gaps = _sympy_fold(expr.lhs - expr.rhs, evaluate)
    cases = gaps.args if isinstance(gaps, sp.Piecewise) else [(gaps, sp.true)]
    return sp.Piecewise(
        *((sp.false if gap.has(sp.nan, sp.zoo) else expr.func(gap, 0), holds) for gap, holds in cases)
    )


piecewise.piecewise_fold = _fold
