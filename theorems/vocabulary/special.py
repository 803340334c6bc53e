"""Regularised incomplete gamma and beta functions.

sympy expands its own versions at integer parameters into sums that are long and cancel. These stay
whole; `plain` turns them into sympy's.
"""

from typing import Any

import sympy as sp
from sympy.core.function import ArgumentIndexError


class gamma_p(sp.Function):
    """P(a, x), the CDF of the standard gamma law."""

    nargs = 2

    def fdiff(self, argindex: int = 2) -> sp.Expr:
        if argindex != 2:
            raise ArgumentIndexError(self, argindex)
        a, x = self.args
        return x ** (a - 1) * sp.exp(-x) / sp.gamma(a)

    def _eval_rewrite_as_plain(self, a: sp.Expr, x: sp.Expr, **_: Any) -> sp.Expr:
        return sp.lowergamma(a, x) / sp.gamma(a)


class gamma_q(sp.Function):
    """Q(a, x) = 1 - P(a, x)."""

    nargs = 2

    def fdiff(self, argindex: int = 2) -> sp.Expr:
        return -gamma_p(*self.args).fdiff(argindex)

    def _eval_rewrite_as_plain(self, a: sp.Expr, x: sp.Expr, **_: Any) -> sp.Expr:
        return sp.uppergamma(a, x) / sp.gamma(a)


class beta_i(sp.Function):
    """I_x(a, b), written `beta_i(a, b, x)`: the CDF of the beta law."""

    nargs = 3

    def fdiff(self, argindex: int = 3) -> sp.Expr:
        if argindex != 3:
            raise ArgumentIndexError(self, argindex)
        a, b, x = self.args
        return x ** (a - 1) * (1 - x) ** (b - 1) * sp.gamma(a + b) / (sp.gamma(a) * sp.gamma(b))

    def _eval_rewrite_as_plain(self, a: sp.Expr, b: sp.Expr, x: sp.Expr, **_: Any) -> sp.Expr:
        return sp.betainc_regularized(a, b, 0, x)


def plain(expr: sp.Basic) -> sp.Basic:
    """The expression with these three functions written in sympy's own."""
    return expr.rewrite([gamma_p, gamma_q, beta_i], "plain")
