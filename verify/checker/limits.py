"""One-sided limits, read off an asymptotic series whose remainder is carried along."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial, reduce
from operator import add, mul
from typing import TYPE_CHECKING, TypeVar

import sympy as sp
from sympy import Expr, S, exp, gamma, log, oo, pi, sqrt
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanFunction

from theorems.vocabulary.core import limit
from theorems.vocabulary.derivatives import diff
from theorems.vocabulary.incomplete import Partial, standard
from theorems.vocabulary.logic import finite
from theorems.vocabulary.node import substitute
from theorems.vocabulary.special import beta_i, gamma_p
from verify.checker import calculus, normal, special
from verify.checker.series import LOG_X, ONE, Imprecise, Order, Series, Sign, X, exp_of, growth, log_of, times
from verify.checker.world import Split, Unproved

if TYPE_CHECKING:
    from verify.checker.context import Context

T = TypeVar("T")
MOST_TERMS = 4
_T = sp.Dummy("t")


class Undefined(Unproved):
    """A function has no real value near the point."""


class big_o(sp.Function):
    """Something that is at most a constant times its argument in size."""


def value(context: "Context", term: limit) -> Expr:
    """A term equal to the limit. Raises `Unproved` if it cannot be found, or `Split` for cases."""
    body, x, point, side = term.args
    if ("limit", term) not in context.memo:
        try:
            found = approach(context, x, point, int(side)).limit(body)
        except Unproved:
            if point in (oo, -oo):
                raise
            found = substitute(calculus.near(context, body, x, point), {x: point})
        context.memo["limit", term] = found
    return context.memo["limit", term]


def approach(context: "Context", x: sp.Symbol, point: Expr, side: int) -> "Approach":
    context.require_sound(point)
    return Approach(x, point, side, partial(sign_of, context), context.require)


def sign_of(context: "Context", c: Expr) -> int:
    if c.is_Rational:
        return int(sp.sign(c))
    with suppress(Split):
        if context.decide(sp.Gt(c, 0, evaluate=False)):
            return 1
    if context.decide(sp.Eq(c, 0, evaluate=False)):
        return 0
    return 1 if context.decide(sp.Gt(c, 0, evaluate=False)) else -1


@dataclass
class Approach:
    """Series of functions of x as it nears the point. An infinite point is neared from the finite side."""

    x: sp.Symbol
    point: Expr
    side: int
    sign: Sign
    require: Callable[[Boolean], None]
    open_question: type[Exception] = Split  # what `sign` raises if the answer needs cases
    length: int = 1
    known: dict[Expr, Series] = field(default_factory=dict)

    def limit(self, body: Expr) -> Expr:
        return self.read(body, lambda series: series.limit(self.sign))

    def divergence(self, body: Expr) -> int:
        """0 if the body is integrable near the point, and otherwise the sign of its infinite integral."""
        width = times(ONE, X, 1 if self.point in (oo, -oo) else -1)

        def integrable(order: Order) -> bool:
            return growth(times(times(order, width), LOG_X, 2), self.sign) <= 0

        def compared(series: Series) -> int:
            with suppress(self.open_question):
                if all(map(integrable, series.orders)):
                    return 0
            c, order, _ = series.leading(self.sign)
            if c == 0 or integrable(order):
                return 0
            if growth(times(times(order, width), LOG_X), self.sign) < 0:
                raise Unproved(f"{body} is too near the edge of integrability")
            return self.sign(c)

        return self.read(body, compared)

    def read(self, body: Expr, ask: Callable[[Series], T]) -> T:
        """Ask something of the body's series, which is lengthened until it can answer."""
        for self.length in range(1, MOST_TERMS + 1):
            self.known = {}
            # A question that the shortest series asks may concern only its remainder.
            with suppress(Imprecise, *[self.open_question] * (self.length == 1)):
                return ask(self.series(body))
        raise Unproved(f"too much cancels in {body} near {self.point}")

    def series(self, expr: Expr) -> Series:
        if expr not in self.known:
            self.known[expr] = self._series(expr)
        return self.known[expr]

    def _series(self, expr: Expr) -> Series:
        if self.x not in expr.free_symbols:
            self.require(finite(expr))
            return Series.of([(ONE, expr)])
        if expr == self.x:
            if self.point in (oo, -oo):
                return Series({X: sp.sign(self.point)})
            return Series.of([(ONE, self.point), (times(ONE, X, -1), S(self.side))])
        if expr.is_Add or expr.is_Mul:
            return reduce(add if expr.is_Add else mul, map(self.series, expr.args))
        if branches := normal.branches(expr):
            for branch, condition in branches:
                if self._in_the_end(condition):
                    return self.series(branch)
            raise Unproved(f"no case of {expr} applies")
        match expr:
            case big_o(args=(u,)):
                return Series({}, frozenset([self.series(u).leading(self.sign)[1]]))
            case exp(args=(u,)):
                return self._exp(self.series(u))
            case log(args=(u,)):
                c, order, rest = self._positive(u)
                return self._taylor(lambda t: log(1 + t), rest) + log_of(order) + Series.of([(ONE, log(c))])
            case sp.Pow(args=(base, power)):
                return self._power(base, power)
        if (respelled := standard(expr, deep=False)) != expr:
            return self.series(respelled)
        return self._function(expr)

    def _in_the_end(self, condition: Boolean) -> bool:
        if isinstance(condition, BooleanFunction):
            return bool(condition.func(*map(self._in_the_end, condition.args)))
        if isinstance(condition, Relational):
            c, _, _ = (self.series(condition.lhs) + self.series(-condition.rhs)).leading(self.sign)
            return bool(condition.func(self.sign(c), 0))
        if condition not in (sp.true, sp.false):
            raise Unproved(f"{condition} is not known to settle near {self.point}")
        return bool(condition)

    def _positive(self, u: Expr) -> tuple[Expr, Order, Series]:
        c, order, rest = self.series(u).leading(self.sign)
        if self.sign(c) <= 0:
            raise Undefined(f"{u} is not positive near {self.point}")
        return c, order, rest

    def _taylor(self, function: Callable[[Expr], Expr], small: Series) -> Series:
        """A function that is smooth at 0, of a series that tends to 0."""
        power = Series({ONE: S.One})
        result = Series({}, frozenset(times(ONE, order, self.length) for order in small.orders))
        for k in range(self.length):
            power = power * small if k else power
            result += power * Series.of([(ONE, _coefficient(function(_T), k))])
        return result

    def _exp(self, u: Series) -> Series:
        if any(growth(error, self.sign) >= 0 for error in u.errors):
            c, order, _ = u.leading(self.sign)
            if self.sign(c) < 0 and growth(order, self.sign) > 0:
                return Series({}, frozenset([exp_of({order: c / 2})]))
        large, constant, small = u.parts(self.sign)
        return Series({exp_of(large): exp(constant)}) * self._taylor(exp, small)

    def _power(self, base: Expr, power: Expr) -> Series:
        if self.x in power.free_symbols:
            return self._exp(self.series(power) * self.series(log(base, evaluate=False)))
        self.require(finite(power))
        if power.is_Integer and 0 < power <= MOST_TERMS:
            return reduce(mul, [self.series(base)] * power)
        if self.series(base) == Series() and self.sign(power) > 0:
            return Series()
        c, order, rest = self.series(base).leading(self.sign) if power.is_Integer else self._positive(base)
        if c == 0:
            raise Unproved(f"{base} is 0 near {self.point}")
        return Series({times(ONE, order, power): c**power}) * self._taylor(lambda t: (1 + t) ** power, rest)

    def _function(self, call: Expr) -> Series:
        """A function of its last argument, at an end of its domain or where it is smooth."""
        self.require(special.admissible(call, self.x))
        *orders, u = call.args
        self.require(sp.And(*map(finite, orders)))
        end, (lo, hi) = self.series(u).limit(self.sign), special.interval(call)
        for edge, inward in ((lo, 1), (hi, -1)):
            if edge in (oo, -oo) and end != edge:
                continue
            if edge not in (oo, -oo):
                self._positive(inward * (u - edge))
            if end == edge or (end not in (oo, -oo) and self.sign(end - edge) == 0):
                return self.series(_at_edge(call, edge, self.length))
        return self._taylor(lambda t: call.func(*orders, end + t), self.series(u).parts(self.sign)[2])


@lru_cache(maxsize=2**12)
def _coefficient(function: Expr, k: int) -> Expr:
    """The k-th coefficient of the Taylor series at 0 of a function of `_T`."""
    return substitute(reduce(diff, [_T] * k, function), {_T: S.Zero}) / sp.factorial(k)


@lru_cache(maxsize=2**10)
def _at_edge(call: Expr, edge: Expr, length: int) -> Expr:
    """How a function behaves as its last argument tends to an end of its interval."""

    def power_series(coefficient: Callable[[int], Expr], u: Expr, start: int = 0) -> Expr:
        return sp.Add(*(coefficient(k) * (-u) ** k for k in range(start, length))) + big_o(u) ** length

    match call, edge:
        case Partial(args=(*_, u)), _:
            distance = u if edge in (oo, -oo) else u - edge  # the rest is at most a power of this
            return (call.total() if edge == call.hi else 0) + big_o(1 / log(distance**2, evaluate=False))
        case sp.erf(args=(u,)), _:
            return sp.sign(edge) - exp(-(u**2)) / (sqrt(pi) * u) * (1 + big_o(u**-2))
        case sp.atan(args=(u,)), _:
            return sp.sign(edge) * pi / 2 - sp.atan(1 / u)
        case sp.asin(args=(u,)), _:
            return 2 * sp.atan(u / (1 + sqrt(1 - u**2)))
        case gamma_p(args=(a, u)), S.Zero:
            return u**a / gamma(a) * power_series(lambda k: 1 / (sp.factorial(k) * (a + k)), u)
        case gamma_p(args=(a, u)), _:
            return 1 - u ** (a - 1) * exp(-u) / gamma(a) * (1 + big_o(1 / u))
        case sp.uppergamma(args=(a, u)), S.Infinity:
            return u ** (a - 1) * exp(-u) * (1 + big_o(1 / u))
        case sp.uppergamma(args=(a, u)), _:
            return gamma(a) * (1 - gamma_p(a, u))
        case sp.expint(args=(_, u)), S.Zero:
            return -S.EulerGamma - log(u) - power_series(lambda k: 1 / (k * sp.factorial(k)), u, 1)
        case sp.expint(args=(_, u)), _:
            return exp(-u) / u * (1 + big_o(1 / u))
        case beta_i(args=(a, b, u)), S.Zero:
            return sp.betainc(a, b, 0, u) * gamma(a + b) / (gamma(a) * gamma(b))
        case beta_i(args=(a, b, u)), _:
            return 1 - beta_i(b, a, 1 - u)
        case sp.betainc(args=(a, b, _, u)), S.Zero:
            return u**a * power_series(lambda k: sp.ff(b - 1, k) / (sp.factorial(k) * (a + k)), u)
        case sp.betainc(args=(a, S.Zero, _, u)), _:
            return -log(1 - u) - S.EulerGamma - sp.digamma(a) + big_o(1 - u)
    raise Unproved(f"{call} is not known near {edge}")
