"""Keeps sympy from pulling a `Piecewise` out of a sum or an integral, which would free its variable.

sympy does that to the condition of every `Piecewise` that it builds, and has no hook to stop it. So its
folding function is wrapped, in a way that changes nothing for expressions without this vocabulary.
"""

from typing import Any

import sympy as sp
from sympy.functions.elementary import piecewise

from theorems.vocabulary.node import Predicate, Term, substitute

_sympy_fold = piecewise.piecewise_fold


def _fold(expr: Any, evaluate: bool | None = True) -> Any:
    words = expr.atoms(Term, Predicate) if isinstance(expr, sp.Basic) else ()
    names = {word: sp.Dummy() for word in words if word.has(sp.Piecewise)}
    if not names:
        return _sympy_fold(expr, evaluate)
    masked = substitute(expr, names)
    if not masked.has(sp.Piecewise):
        return expr
    return substitute(_sympy_fold(masked, evaluate), {name: word for word, name in names.items()})


piecewise.piecewise_fold = _fold
