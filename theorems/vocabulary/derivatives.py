"""sympy's rules of differentiation, without the cost of building a `Derivative` at every node."""

from functools import lru_cache

import sympy as sp
from sympy import Expr, S


@lru_cache(maxsize=2**13)
def diff(expr: Expr, x: sp.Symbol) -> Expr:
    """The same as `expr.diff(x)`."""
    if expr.is_Atom:
        return S.One if expr == x else S.Zero
    args = expr.args
    if expr.is_Add:
        return sp.Add(*(diff(term, x) for term in args))
    if expr.is_Mul:
        rates = ((at, rate) for at, factor in enumerate(args) if (rate := diff(factor, x)) is not S.Zero)
        return sp.Add(*(sp.Mul(*args[:at], rate, *args[at + 1 :]) for at, rate in rates))
    if expr.is_Pow and diff(expr.exp, x) is S.Zero:
        return S.Zero if (rate := diff(expr.base, x)) is S.Zero else expr * (rate * expr.exp / expr.base)
    if _by_the_chain_rule(expr) and all(diff(order, x) is S.Zero for order in args[:-1]):
        return S.Zero if (rate := diff(args[-1], x)) is S.Zero else expr.fdiff(len(args)) * rate
    return expr.diff(x)


def _by_the_chain_rule(expr: Expr) -> bool:
    kind = type(expr)
    usual = getattr(kind, "_eval_derivative", None) is sp.Function._eval_derivative
    return usual and kind.fdiff is not sp.Function.fdiff
