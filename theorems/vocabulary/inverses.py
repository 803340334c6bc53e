"""Leaves a call such as acos(cos(pi*erf(100))) as written. sympy fails when it cannot place the angle."""

from collections.abc import Callable
from functools import partial

import sympy as sp


def _if_decided(evaluate: Callable[[sp.Expr], sp.Expr | None], argument: sp.Expr) -> sp.Expr | None:
    try:
        return evaluate(argument)
    except TypeError:
        return None


for _inverse in (sp.asin, sp.acos, sp.atan):
    _inverse.eval = staticmethod(partial(_if_decided, _inverse.eval))
