"""Asymptotic series in a variable X that tends to infinity, with exact terms and O-terms.

An order of growth is exp(c1 b1 + c2 b2 + ...), for real c and orders b that tend to infinity. The
integer k names the k-fold logarithm of X, so X**a is exp(a [1]) and exp(-X) is exp(-[0]). Of two orders,
one outgrows the other unless they are equal, and the signs of the coefficients tell which.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from typing import Any

import sympy as sp
from sympy import Expr, S

from verify.checker.world import Unproved

Order = frozenset[tuple[Any, Expr]]  # pairs (b, c)
Sign = Callable[[Expr], int]  # the sign of a coefficient; it raises where that is not known

ONE: Order = frozenset()
X: Order = frozenset([(1, S.One)])
LOG_X: Order = frozenset([(2, S.One)])


class Imprecise(Unproved):
    """The O-terms hide what is asked for."""


@lru_cache(maxsize=2**12)
def times(first: Order, second: Order, power: Expr | int = 1) -> Order:
    """first * second**power."""
    logs = dict(first)
    for basis, c in second:
        logs[basis] = logs.get(basis, S.Zero) + c * power
    return frozenset((basis, c) for basis, raw in logs.items() if (c := _tidy(raw)) != 0)


def _tidy(c: Expr) -> Expr:
    return c if c.is_Atom else sp.expand_mul(c)


def exp_of(terms: dict[Order, Expr]) -> Order:
    """The exponential of a sum of terms that tend to infinity."""

    def named(order: Order) -> Any:
        match list(order):
            case [(int(level), S.One)] if level > 0:
                return level - 1
        return order

    return frozenset((named(order), c) for order, c in terms.items())


def log_of(order: Order) -> "Series":
    return Series({frozenset([(b + 1, S.One)]) if isinstance(b, int) else b: c for b, c in order})


def growth(order: Order, sign: Sign) -> int:
    """1 if the order tends to infinity, -1 if it tends to 0, and 0 if it is 1."""
    if all(isinstance(basis, int) for basis, _ in order):
        return next(filter(None, (sign(c) for _, c in sorted(order, key=lambda pair: pair[0]))), 0)
    return sign(log_of(order).leading(sign)[0])


@dataclass(frozen=True)
class Series:
    """The sum of the terms, plus a remainder that is O of the sum of the errors."""

    terms: dict[Order, Expr] = field(default_factory=dict)
    errors: frozenset[Order] = frozenset()

    @staticmethod
    def of(terms: Iterable[tuple[Order, Expr]], errors: Iterable[Order] = ()) -> "Series":
        """Like terms are added, and what is plainly within an error is dropped."""
        sums: dict[Order, Expr] = {}
        for order, c in terms:
            sums[order] = sums[order] + c if order in sums else c
        kept = frozenset(errors)
        kept = frozenset(e for e in kept if not any(_plainly_within(e, other) for other in kept - {e}))
        exact = {o: c for o, c in sums.items() if c != 0 and not any(_plainly_within(o, e) for e in kept)}
        return Series(exact, kept)

    @property
    def orders(self) -> frozenset[Order]:
        return frozenset(self.terms) | self.errors

    def __add__(self, other: "Series") -> "Series":
        return Series.of([*self.terms.items(), *other.terms.items()], self.errors | other.errors)

    def __mul__(self, other: "Series") -> "Series":
        terms = ((times(m, n), a * b) for (m, a), (n, b) in product(self.terms.items(), other.terms.items()))
        inexact = [*product(self.orders, other.errors), *product(self.errors, other.terms)]
        return Series.of(terms, (times(m, n) for m, n in inexact))

    def leading(self, sign: Sign) -> tuple[Expr, Order, "Series"]:
        """c, m and a vanishing d such that this is c m (1 + d). If this is exactly 0, so is c."""
        terms = dict(self.terms)
        while terms:
            top = ONE if ONE in terms else next(iter(terms))
            for order in terms:
                if growth(times(order, top, -1), sign) > 0:
                    top = order
            c = sp.Add(*(terms.pop(o) for o in list(terms) if growth(times(o, top, -1), sign) == 0))
            if any(growth(times(error, top, -1), sign) >= 0 for error in self.errors):
                break
            if sign(c):
                return c, top, Series(terms, self.errors) * Series({times(ONE, top, -1): 1 / c})
        if self.errors:
            raise Imprecise("too much cancels in this limit")
        return S.Zero, ONE, self

    def parts(self, sign: Sign) -> tuple[dict[Order, Expr], Expr, "Series"]:
        """The terms whose orders tend to infinity, the constant, and what tends to 0."""
        if any(growth(error, sign) >= 0 for error in self.errors):
            raise Imprecise("too much cancels in this limit")
        by_growth: dict[int, dict[Order, Expr]] = {1: {}, 0: {}, -1: {}}
        for order, c in self.terms.items():
            by_growth[growth(order, sign)][order] = c
        return by_growth[1], sp.Add(*by_growth[0].values()), Series(by_growth[-1], self.errors)

    def limit(self, sign: Sign) -> Expr:
        large = Series(
            {order: c for order, c in self.terms.items() if growth(order, sign) > 0},
            frozenset(error for error in self.errors if growth(error, sign) >= 0),
        )
        c, _, _ = large.leading(sign)
        return self.parts(sign)[1] if c == 0 else sign(c) * sp.oo


@lru_cache(maxsize=2**12)
def _plainly_within(order: Order, error: Order) -> bool:
    ratio = times(order, error, -1)
    return all(isinstance(b, int) and c.is_Rational for b, c in ratio) and growth(ratio, sp.sign) <= 0
