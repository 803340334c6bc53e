"""Formulas with branches."""

from collections.abc import Mapping
from typing import Any

import sympy as sp

from theorems.vocabulary.incomplete import standard
from theorems.vocabulary.node import Node, rebuild, substitute

LARGEST_EXPANDED = 30  # sympy writes out gamma(n) and 2**n in full


def specialise(expr: sp.Basic, values: Mapping[Any, sp.Basic]) -> sp.Basic:
    """`substitute`, but a branch that the values rule out is never built, as it may divide by zero."""
    if isinstance(expr, sp.Piecewise):
        branches = []
        for value, condition in expr.args:
            if (holds := specialise(condition, values)) is not sp.false:
                branches.append((specialise(value, values), holds))
            if holds is sp.true:
                break
        is_uniform = holds is sp.true and all(value == branches[0][0] for value, _ in branches)
        return branches[0][0] if is_uniform else sp.Piecewise(*branches, evaluate=False)
    if isinstance(expr, Node) or not expr.args:
        return substitute(expr, values)
    args = [specialise(arg, values) for arg in expr.args]
    if isinstance(expr, sp.Eq | sp.Ne) and args[0] == args[1]:
        return expr.func(*args)  # sympy's ITE takes an undecided Eq(a, a) to be false
    if isinstance(expr, sp.beta) and all(arg.is_Rational and arg <= LARGEST_EXPANDED for arg in args):
        return standard(sp.beta(*args, evaluate=False))  # sympy would make some of these Catalan numbers
    if expr.is_Pow and args[0] == 0 and expr.exp.is_Rational and expr.exp.q > 1 and expr.exp < 0:
        return sp.oo  # the base of a root is never negative, so this pole has a sign
    growing = args[1:] if expr.is_Pow else args[:1] if isinstance(expr, sp.gamma | sp.uppergamma) else []
    if any(arg.is_Rational and max(abs(arg.p), arg.q) > LARGEST_EXPANDED for arg in growing):
        return expr.func(*args, evaluate=False)
    return rebuild(expr, args)
