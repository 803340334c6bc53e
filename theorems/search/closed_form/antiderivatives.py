"""Antiderivatives by substitution and by parts, down to the kernels."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

import sympy as sp
from sympy import Expr, S, log
from sympy.simplify.fu import TR8

from theorems.search.closed_form.contiguous import aligned
from theorems.search.closed_form.kernels import Kernels
from theorems.search.closed_form.monomials import Monomial, merged_exponentials, power_of, total
from theorems.search.closed_form.regions import NotFound, Region, less
from theorems.vocabulary.derivatives import diff
from theorems.vocabulary.incomplete import (
    Partial,
    beta_log,
    cauchy_log,
    gamma_log,
    gamma_overlap,
    normal_overlap,
    standard,
)
from theorems.vocabulary.special import beta_i, gamma_p

MAX_DEPTH = 8
MAX_MOVES = 60
_VARIABLES = sp.symbols("u:4", cls=sp.Dummy)
_VALUE = sp.Dummy("value")


def antiderivative(integrand: Expr, x: sp.Symbol, region: Region) -> Expr:
    """A function with this derivative throughout the region, which must hold the range of x."""
    if not integrand.has(x):
        return integrand * x
    search, integrand = Search(x, region), aligned(standard(integrand))
    u = search.standard_score(integrand)
    return merged_exponentials(search.of(integrand) if u == x else search.substituted(integrand, u))


@dataclass(frozen=True)
class Search(Kernels):
    depth: int = 0
    changes: int = 0  # of the variable, on the way here
    effort: Iterator[int] = field(default_factory=count)

    def of(self, expr: Expr) -> Expr:
        return sp.Add(*(term.constant * self.of_term(term.shape) for term in self.terms(expr)))

    def deeper(self) -> "Search":
        if self.depth >= MAX_DEPTH or next(self.effort) >= MAX_MOVES:
            raise NotFound
        return replace(self, depth=self.depth + 1)

    def of_term(self, term: Monomial) -> Expr:
        if (found := self.kernel(term)) is not None:
            return found
        for move in self.moves(term):
            with suppress(NotFound):
                return move()
        raise NotFound

    def moves(self, term: Monomial) -> Iterator[Callable[[], Expr]]:
        calls = [(base, power) for base, power in term.powers if isinstance(base, sp.Function)]
        if any(isinstance(call, sp.sin | sp.cos) for call, _ in calls):
            yield partial(self.waves, term, calls)
            return
        if any(isinstance(call, Partial) for call, _ in calls):
            return
        calls.sort(key=lambda item: (isinstance(item[0], log), -item[1] if item[1].is_Integer else 0))
        if calls and (argument := calls[0][0].args[-1]) != self.t and not self.is_plain(calls[0][0], term):
            with suppress(NotFound):
                self.inverse(argument, self.t)
                yield partial(self.substituted, term.expr, argument)
                if not isinstance(calls[0][0], log):
                    return
        yield from (partial(self.by_parts, term, call, n) for call, n in calls if n.is_Integer and n > 0)
        if term.expr.is_rational_function(self.t):
            yield partial(self.fractions, term)
        if all(isinstance(call, log) for call, _ in calls):
            yield from (partial(self.substituted, term.expr, u) for u in dict.fromkeys(self.candidates(term)))

    def is_plain(self, call: Expr, term: Monomial) -> bool:
        """Whether a logarithm is best left as it is: all its companions are affine."""
        bases = [base.args[0] if isinstance(base, log) else base for base, _ in term.powers]
        return isinstance(call, log) and None not in map(self.slope, [*bases, term.exponent])

    def candidates(self, term: Monomial) -> Iterator[Expr]:
        """New variables, outermost first: what stands in the exponent and in the sums, then roots."""
        bases = [base.args[0] if isinstance(base, log) else base for base, _ in term.powers]
        curved = [expr for expr in (term.exponent, *bases) if self.slope(expr) is None]
        for expr in curved:
            if expr.is_polynomial(self.t) and (curve := sp.Poly(expr, self.t)).degree() == 2 and curve.nth(1):
                yield self.t + sp.factor(curve.nth(1) / (2 * curve.nth(2)))
        for expr in curved:
            parts = [part for part in sp.Add.make_args(expr) if part.has(self.t)]
            if logs := [call for call in expr.atoms(log) if call.has(self.t)]:
                yield from sp.ordered(logs)
            for part in sorted(parts, key=sp.count_ops):
                if self.slope(part) is None:
                    yield -part if self.region.holds(less(part, 0)) else part
        for base, power in term.powers:
            if (isinstance(base, log) and not (power.is_Integer and power > 0)) or (
                base in curved and not power.is_Integer
            ):
                yield base
            elif power.is_Rational and power.q > 1 and self.slope(base) is not None:
                yield base ** sp.Rational(1, power.q)

    def inverse(self, u: Expr, value: Expr) -> Expr:
        """The t at which u, in which t stands once, has this value."""
        if u == self.t:
            return value
        varying = [arg for arg in u.args if arg.has(self.t)]
        if len(varying) != 1:
            return self.inverse_of_ratio(u, value)
        (inner,) = varying
        match u:
            case sp.Add():
                return self.inverse(inner, value - (u - inner))
            case sp.Mul():
                return self.inverse(inner, value / (u / inner))
            case sp.exp():
                return self.inverse(inner, log(value))
            case log():
                return self.inverse(inner, sp.exp(value))
            case sp.Pow(args=(base, S.NegativeOne)):
                return self.inverse(base, 1 / value)
            case sp.Pow(args=(base, power)) if base == inner and not self.region.is_zero(power):
                sign = self.region.sign(base) if power.is_Integer else 1
                return self.inverse(base, sign * (value * (sign**power if sign < 0 else 1)) ** (1 / power))
        raise NotFound

    def inverse_of_ratio(self, u: Expr, value: Expr) -> Expr:
        """The same for a ratio of two affine functions of one thing, such as x**2/(1 + x**2)."""
        top, bottom = sp.fraction(u)
        for inner in (
            part.as_independent(self.t)[1] for part in sp.Add.make_args(bottom) if part.has(self.t)
        ):
            w = sp.Dummy()
            equation = sp.expand_mul(top.xreplace({inner: w}) - _VALUE * bottom.xreplace({inner: w}))
            if not equation.has(self.t) and not (slope := diff(equation, w)).has(w):
                return self.inverse(
                    inner, (-equation.xreplace({w: S.Zero}) / slope).xreplace({_VALUE: value})
                )
        raise NotFound

    def standard_score(self, expr: Expr) -> Expr:
        """An affine function, such as (x - mu)/sigma, of which all those in the expression are multiples."""

        def largest(part: Expr) -> Iterator[Expr]:
            if self.slope(part) is None:
                bare = part.is_Add or part.is_Mul
                yield from (u for arg in part.args for u in largest(arg) if not (bare and u == self.t))
            elif part.has(self.t):
                yield part

        found = sorted(sp.ordered(set(largest(expr))), key=lambda u: not self.region.holds(less(0, u)))
        if not found or any(sp.cancel(u / found[0]).has(self.t) for u in found[1:]):
            return self.t
        return self.t if self.region.is_zero(self.slope(found[0])) else found[0]

    def substituted(self, integrand: Expr, u: Expr) -> Expr:
        if self.changes == len(_VARIABLES):
            raise NotFound
        s = _VARIABLES[self.changes]
        old = self.inverse(u, s)
        region = self.region.narrowed(sp.Eq(s, u, evaluate=False), bound=s)
        search = replace(self.deeper(), t=s, region=region, changes=self.changes + 1)
        return search.of(integrand.xreplace({u: s, self.t: old}) * diff(old, s)).xreplace({s: u})

    def by_parts(self, term: Monomial, call: Expr, n: Expr) -> Expr:
        search = self.deeper()
        slope = call.fdiff(len(call.args)) * diff(call.args[-1], self.t)
        primitive = search.of_term(term * power_of(call, -n))
        primitive = aligned(standard(primitive), call)
        parts = self.terms(primitive)
        lone = [part for part in parts if len(part.powers) == 1 and part.exponent == 0]
        own = [part for part in lone if part.shape.expr == call]
        others = [
            part
            for part in lone
            if n == 1 and part not in own and self.overlap(part.shape.expr, call) is not None
        ]
        rest = total([part for part in parts if part not in own + others and part.shape.expr != 1])
        found = rest * call**n - n * search.of(rest * slope * call ** (n - 1))
        found += sp.Add(*(part.constant for part in own)) * call ** (n + 1) / (n + 1)
        return found + sp.Add(*(part.constant * self.overlap(part.shape.expr, call) for part in others))

    def overlap(self, first: Expr, second: Expr, swapped: bool = False) -> Expr | None:
        """The integral of `second` against the derivative of `first`, if it is tabulated."""
        match first, second:
            case sp.erf(args=(u,)), sp.erf(args=(w,)) if None not in (self.slope(u), self.slope(w)):
                return normal_overlap(*self._in_terms_of(w, u), u)
            case gamma_p(args=(a, u)), gamma_p(args=(b, w)) if not (w / u).has(self.t):
                return gamma_overlap(a, b, w / u, u)
            case gamma_p(args=(a, u)), sp.erf(args=(w,)) if not (w**2 / u).has(self.t):
                return self.region.sign(w) * gamma_overlap(a, S.Half, w**2 / u, u)
            case gamma_p(args=(a, u)), log(args=(w,)) if not (w / u).has(self.t):
                return gamma_log(a, u) + log(w / u) * first
            case beta_i(args=(a, b, u)), log(args=(w,)):
                return self.beta_against_log(a, b, u, w)
            case sp.atan(args=(u,)), log(args=(w,)) if not (k := sp.cancel(w / (1 + u**2))).has(self.t):
                return cauchy_log(u) + log(k) * first
        if swapped or (other := self.overlap(second, first, swapped=True)) is None:
            return None
        return first * second - other

    def beta_against_log(self, a: Expr, b: Expr, u: Expr, w: Expr) -> Expr | None:
        """Where w is a constant times whole powers of u and 1 - u."""
        for i, j in ((1, 0), (0, 1), (-1, 0), (0, -1), (1, -1), (-1, 1)):
            if not (k := sp.cancel(w / (u**i * (1 - u) ** j))).has(self.t):
                return i * beta_log(a, b, u) - j * beta_log(b, a, 1 - u) + log(k) * beta_i(a, b, u)
        return None

    def fractions(self, term: Monomial) -> Expr:
        try:
            parts = sp.Add.make_args(sp.apart(term.expr, self.t))
        except (sp.PolynomialError, NotImplementedError):
            raise NotFound from None
        factored = sp.Add(*map(sp.factor, parts))
        if [part.shape for part in self.terms(factored)] == [term]:
            raise NotFound
        return self.deeper().of(factored)

    def waves(self, term: Monomial, calls: list[tuple[Expr, Expr]]) -> Expr:
        """A polynomial times sines and cosines of affine functions."""
        wave = Monomial(S.One, tuple(calls))
        rest = (term * wave**-1).expr
        if len(calls) > 1 or calls[0][1] != 1:
            return self.deeper().of(rest * TR8(wave.expr))
        (angle,) = wave.expr.args
        if (rate := self.slope(angle)) is None or not rest.is_polynomial(self.t):
            raise NotFound
        primitive = -wave.expr.fdiff() / rate
        return rest * primitive - self.deeper().of(diff(rest, self.t) * primitive)
