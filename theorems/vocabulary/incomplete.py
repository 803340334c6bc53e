"""Facts about incomplete integrals that the search uses and the checker trusts.

The tests hold each of them against numerical values.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import ClassVar

import sympy as sp
from sympy import Expr, S, erf, exp, gamma, log, oo, pi, sqrt
from sympy.core.function import ArgumentIndexError

from theorems.vocabulary.special import beta_i, gamma_p, gamma_q

MAX_SHIFT = 24


class Partial(sp.Function):
    """The integral of `weight` from `lo` up to the last argument, which has a closed form only at `hi`."""

    lo: ClassVar[Expr] = S.Zero
    hi: ClassVar[Expr] = oo
    positive: ClassVar[bool] = True  # whether the parameters must be

    def weight(self, t: Expr) -> Expr:
        raise NotImplementedError

    def total(self) -> Expr:
        raise NotImplementedError

    def fdiff(self, argindex: int = 1) -> Expr:
        if argindex != len(self.args):
            raise ArgumentIndexError(self, argindex)
        return self.weight(self.args[-1])


class normal_overlap(Partial):
    """Its total says that a difference of independent normal variables is normal."""

    lo, positive = -oo, False

    @classmethod
    def eval(cls, slope: Expr, shift: Expr, t: Expr) -> Expr | None:
        return -2 * sp.atan(slope) / pi if shift == t == 0 else None

    def weight(self, t: Expr) -> Expr:
        slope, shift, _ = self.args
        return 2 * exp(-(t**2)) / sqrt(pi) * erf(slope * t + shift)

    def total(self) -> Expr:
        slope, shift, _ = self.args
        return 2 * erf(shift / sqrt(1 + slope**2))


class gamma_overlap(Partial):
    """Its total says that X/(X + Y) has a beta law, for independent gamma variables."""

    def weight(self, t: Expr) -> Expr:
        a, b, ratio, _ = self.args
        return gamma_p(a, t).fdiff() * gamma_p(b, ratio * t)

    def total(self) -> Expr:
        a, b, ratio, _ = self.args
        return beta_i(b, a, ratio / (1 + ratio))


class gamma_log(Partial):
    """Its total is the mean logarithm of a gamma variable."""

    def weight(self, t: Expr) -> Expr:
        return gamma_p(self.args[0], t).fdiff() * log(t)

    def total(self) -> Expr:
        return sp.digamma(self.args[0])


class beta_log(Partial):
    """Its total is the mean logarithm of a beta variable."""

    hi = S.One

    def weight(self, t: Expr) -> Expr:
        return beta_i(*self.args[:2], t).fdiff() * log(t)

    def total(self) -> Expr:
        a, b, _ = self.args
        return sp.digamma(a) - sp.digamma(a + b)


class cauchy_log(Partial):
    """In the variable atan(t), its total is Euler's integral of log cos."""

    lo = -oo

    @classmethod
    def eval(cls, t: Expr) -> Expr | None:
        if t.could_extract_minus_sign():
            return 2 * pi * log(2) - cls(-t)
        return pi * log(2) if t == 0 else None

    def weight(self, t: Expr) -> Expr:
        return log(1 + t**2) / (1 + t**2)

    def total(self) -> Expr:
        return 2 * pi * log(2)


_SPELLINGS: dict[type, Callable[..., Expr]] = {
    sp.erfc: lambda x: 1 - erf(x),
    gamma_q: lambda a, x: 1 - gamma_p(a, x),
    sp.lowergamma: lambda a, x: gamma(a) * gamma_p(a, x),
    sp.beta: lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
    sp.factorial: lambda n: gamma(n + 1),
    sp.acos: lambda x: pi / 2 - sp.asin(x),
    sp.sinh: lambda x: (exp(x) - exp(-x)) / 2,
    sp.cosh: lambda x: (exp(x) + exp(-x)) / 2,
    sp.tanh: lambda x: 1 - 2 / (1 + exp(2 * x)),
    sp.asinh: lambda x: log(x + sqrt(1 + x**2)),
    sp.atanh: lambda x: (log(1 + x) - log(1 - x)) / 2,
}


def standard(expr: Expr, *, deep: bool = True) -> Expr:
    """The expression with one spelling for each special function, wherever the new one has a value."""
    if deep:
        return expr.replace(lambda node: type(node) in _SPELLINGS, lambda call: standard(call, deep=False))
    return _SPELLINGS[type(expr)](*expr.args) if type(expr) in _SPELLINGS else expr


# The positions of the arguments in which each function has a recurrence.
ORDERS = {gamma_p: (0,), beta_i: (0, 1), gamma: (0,), sp.polygamma: (1,)}


def shifted(call: Expr, at: int, way: int) -> Expr:
    """The call in terms of its neighbour, whose argument `at` differs by `way`, 1 or -1. Both must exist."""
    neighbour = call.func(*(arg + way * (position == at) for position, arg in enumerate(call.args)))
    args = [arg + min(way, 0) * (position == at) for position, arg in enumerate(call.args)]  # the lower one
    order, x = args[at], args[-1]
    if isinstance(call, gamma):
        return neighbour * order**-way
    if isinstance(call, sp.polygamma):
        rise = (-1) ** args[0] * sp.factorial(args[0]) / order ** (args[0] + 1)
    elif isinstance(call, gamma_p):
        rise = -(x**order) * exp(-x) / (order * gamma(order))
    else:
        a, b, _ = args
        rise = (2 * at - 1) * x**a * (1 - x) ** b * gamma(a + b) / (order * gamma(a) * gamma(b))
    return neighbour - way * rise


def towards(call: Expr, goal: Expr, may_mirror: bool = True) -> Expr | None:
    """The call after one reflection or recurrence that leads to the goal, if any. Both must exist."""
    if isinstance(call, sp.atan) and (product := sp.cancel(call.args[0] * goal.args[0])) in (1, -1):
        return sp.sign(call.args[0], evaluate=False) * pi / 2 - product * goal
    if type(call) not in ORDERS:
        return None
    gaps = [_shift(old, new) for old, new in zip(call.args, goal.args, strict=True)]
    steps = {at: gap for at, gap in enumerate(gaps) if gap != 0}
    if all(at in ORDERS[type(call)] and gap is not None for at, gap in steps.items()):
        return next((shifted(call, at, 1 if gap > 0 else -1) for at, gap in steps.items() if gap), goal)
    if may_mirror and isinstance(call, beta_i):
        a, b, x = call.args
        mirrored = towards(beta_i(b, a, 1 - x), goal, may_mirror=False)
        return None if mirrored is None else 1 - mirrored
    return None


@lru_cache(maxsize=2**12)
def _shift(old: Expr, new: Expr) -> sp.Integer | None:
    """The difference, if it is a small whole number. One value rules out most pairs without algebra."""
    gap = new - old
    if gap.is_rational_function():
        point = {x: sp.Rational(k * k + 7, 4 * k + 11) for k, x in enumerate(gap.free_symbols)}
        if (sample := gap.xreplace(point)).is_Rational and not sample.is_Integer:
            return None
    return gap if (gap := sp.cancel(gap)).is_Integer and abs(gap) <= MAX_SHIFT else None


def simpler(call: Expr) -> Expr:
    """The call at a lower order or in elementary functions, where its arguments allow that."""
    match call:
        case gamma_p(args=(_, S.Zero)) | beta_i(args=(_, _, S.Zero | S.One)):
            return call.args[-1]
        case sp.betainc(args=(_, _, S.Zero, S.Zero)):
            return S.Zero
        case gamma_p(args=(S.One, x)):
            return 1 - exp(-x)
        case gamma_p(args=(S.Half, x)):
            return erf(sqrt(x))
        case beta_i(args=(a, S.One, x)):
            return x**a
        case beta_i(args=(S.One, b, x)):
            return 1 - (1 - x) ** b
        case beta_i(args=(S.Half, S.Half, x)) if _is_square(x / (1 - x)):
            return sp.Piecewise((1, sp.Eq(x, 1)), (2 * sp.atan(sqrt(x / (1 - x))) / pi, True))
        case beta_i(args=(S.Half, S.Half, x)):
            return 2 * sp.asin(sqrt(x)) / pi
    lowerable = (at for at in ORDERS.get(type(call), ()) if call.args[at].is_Rational)
    return next((shifted(call, at, -1) for at in lowerable if 1 < call.args[at] <= MAX_SHIFT), call)


def _is_square(ratio: Expr) -> bool:
    return all(
        factor.as_base_exp()[1].is_even
        for factor in sp.Mul.make_args(sp.factor(ratio))
        if factor.free_symbols
    )


def halved(call: Expr) -> Expr:
    """Legendre's duplication formula, for a gamma function whose variables all have even coefficients."""
    if isinstance(call, gamma) and not call.is_number:
        z = sp.expand(call.args[0] / 2)
        if all(term.as_coeff_Mul()[0].is_Integer for term in sp.Add.make_args(z.as_coeff_Add()[1])):
            return 2 ** (2 * z - 1) * gamma(z) * gamma(z + S.Half) / sqrt(pi)
    return call
