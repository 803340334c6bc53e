"""A scoring rule, and the claims that say what it is to be proper. These statements are trusted."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import count
from typing import Any, Self

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.claim import Claim, Step
from theorems.domain import conjuncts
from theorems.vocabulary import (
    AnyLaw,
    cdf,
    derivative,
    every,
    expected,
    finite,
    forall,
    integral,
    same,
    summed,
    when,
)
from theorems.vocabulary.abstract import Arbitrary
from theorems.vocabulary.core import entry, over_outcomes, size
from theorems.vocabulary.node import Law, exact, rebuild, substitute, unfold

q, y, p = sp.symbols("q y p")
Values = Mapping[sp.Symbol, sp.Expr]
_INSIDE = (q > 0) & (q < 1)


@lru_cache(maxsize=512)
def _put(expr: sp.Basic, written: sp.Basic, forecast: sp.Basic) -> sp.Basic:
    return substitute(expr, {written: forecast})


@dataclass(frozen=True)
class Rule(ABC):
    """A loss in a forecast and the outcome y. `given` limits its parameters, and may limit the forecast."""

    loss: sp.Expr
    given: tuple[Boolean, ...] = ()

    @property
    @abstractmethod
    def written(self) -> Any:
        """The forecast, as the loss writes it."""

    @cached_property
    def truth(self) -> Any:
        return self.fresh("p", self.written)

    @cached_property
    def lie(self) -> Any:
        return self.fresh("q", self.written)

    @cached_property
    def parameters(self) -> tuple[sp.Symbol, ...]:
        symbols = sp.Tuple(self.loss, *self.given).free_symbols
        return tuple(sp.ordered(symbols - self.written.free_symbols - {y}))

    @cached_property
    def ranges(self) -> tuple[Boolean, ...]:
        """What is given of the parameters alone."""
        return tuple(c for c in self.given if not c.free_symbols & self.written.free_symbols)

    @cached_property
    def allowed(self) -> Boolean:
        """All that the forecast and the parameters must meet."""
        return sp.And(*self.given)

    def fresh(self, name: str, *allowed: sp.Basic) -> sp.Symbol:
        """A symbol of this name, or of a like one if the rule has taken it."""
        taken = sp.Tuple(self.loss, *self.given).free_symbols - set(allowed)
        names = (sp.Symbol(f"{name}{number or ''}") for number in count())
        return next(symbol for symbol in names if symbol not in taken)

    def at(self, values: Values) -> Self:
        """The member of the family with these values of some parameters."""
        given = conjuncts(substitute(condition, values) for condition in self.given)
        return replace(self, loss=substitute(self.loss, values), given=given)

    def within(self, *conditions: Boolean) -> Self:
        return replace(self, given=conjuncts([*self.given, *conditions]))

    def put(self, expr: sp.Basic, forecast: Any) -> Any:
        return _put(expr, self.written, exact(forecast))

    def admits(self, forecast: Any) -> Boolean:
        return self.put(self.allowed, forecast)

    def expected(self, truth: Any, forecast: Any) -> sp.Expr:
        """The mean loss of the forecast when outcomes follow the truth."""
        return expected(self.put(self.loss, forecast), y, truth)

    def honesty_pays(self, truth: Any, lie: Any, strictly: bool) -> Boolean:
        honest, lying = self.expected(truth, truth), self.expected(truth, lie)
        tie = sp.Implies(sp.Eq(honest, lying, evaluate=False), same(truth, lie))
        return sp.Le(honest, lying, evaluate=False) & (tie if strictly else sp.true)

    def propriety(self, strictly: bool, steps: Sequence[Step] = ()) -> Claim:
        """The claim that honesty is best, for all truths, forecasts and parameters."""
        return Claim(
            id="rule/strictly-proper" if strictly else "rule/proper",
            statement=self.honesty_pays(self.truth, self.lie, strictly),
            given=conjuncts([self.admits(self.truth), self.admits(self.lie)]),
            steps=steps,
        )


class BinaryRule(Rule):
    """The forecast q is the probability that y is 1 rather than 0."""

    written = q

    @classmethod
    def of(cls, hit: sp.Expr, miss: sp.Expr, given: Sequence[Boolean] = ()) -> Self:
        return cls(y * hit + (1 - y) * miss, tuple(given))

    @cached_property
    def hit(self) -> sp.Expr:
        """The loss when the event happens."""
        return unfold(substitute(self.loss, {y: sp.S.One}))

    @cached_property
    def miss(self) -> sp.Expr:
        return unfold(substitute(self.loss, {y: sp.S.Zero}))

    @cached_property
    def allowed(self) -> Boolean:
        return sp.And(_INSIDE, *self.given)

    def expected(self, truth: Any, forecast: Any) -> sp.Expr:
        return truth * self.put(self.hit, forecast) + (1 - truth) * self.put(self.miss, forecast)

    def honesty_pays(self, truth: Any, lie: Any, strictly: bool) -> Boolean:
        honest, lying = self.expected(truth, truth), self.expected(truth, lie)
        if strictly:
            return sp.Implies(sp.Ne(truth, lie, evaluate=False), sp.Lt(honest, lying, evaluate=False))
        return sp.Le(honest, lying, evaluate=False)

    def invites_lies(self, truth: sp.Expr, lie: sp.Expr | None = None) -> Boolean:
        """The lie beats this truth; or, with none named, the honest forecast is not even a local minimum."""
        if lie is not None:
            return self.admits(truth) & self.admits(lie) & ~self.honesty_pays(truth, lie, strictly=False)
        z = self.fresh("z")
        slope = derivative(self.expected(truth, q), q, z)
        falls = sp.Ne(substitute(slope, {z: truth}), 0) | (derivative(slope, z, truth) < 0)
        return self.admits(truth) & falls & (self.given == self.ranges)


class PmvRule(Rule):
    """The forecast p is a pmv of any length."""

    written = p

    def losses(self, forecast: sp.Tuple) -> list[sp.Expr]:
        """The loss at each outcome."""
        loss = _written_out(substitute(unfold(self.loss), {p: forecast}))
        return [substitute(loss, {y: sp.Integer(k)}) for k in range(len(forecast))]

    def is_best(self, act: sp.Expr, i: sp.Symbol) -> Boolean:
        """The act, a formula in the truth for the entry i, is a pmv that no forecast beats."""
        scored = unfold(self.loss).replace(
            lambda node: isinstance(node, entry) and node.vector == p,
            lambda node: substitute(act, {i: node.index}),
        )
        is_pmv = every(act > 0, i, 0, size(p) - 1) & sp.Eq(over_outcomes(act, i, p), 1, evaluate=False)
        return is_pmv & sp.Le(
            expected(scored, y, self.truth), self.expected(self.truth, self.lie), evaluate=False
        )

    def line(self, start: Sequence[Any], end: Sequence[Any]) -> BinaryRule:
        """The rule among the pmvs (1 - q) start + q end. A rule is proper if it is so on every line."""
        forecast = along(start, end, q)
        losses = self.losses(forecast)
        hit, miss = (sp.Add(*(w * loss for w, loss in zip(e, losses, strict=True))) for e in (end, start))
        return BinaryRule.of(hit, miss, conjuncts([self.admits(forecast)]))


def _written_out(expr: sp.Basic) -> sp.Basic:
    """With each sum between known bounds as its terms, and each `every` as its cases."""
    if isinstance(expr, summed | every) and expr.lo.is_Integer and expr.hi.is_Integer:
        parts = (_written_out(expr.at(sp.Integer(k))) for k in range(expr.lo, expr.hi + 1))
        return (sp.Add if isinstance(expr, summed) else sp.And)(*parts)
    return rebuild(expr, [_written_out(arg) for arg in expr.args])


def along(start: Sequence[Any], end: Sequence[Any], share: sp.Expr) -> sp.Tuple:
    return sp.Tuple(*(a + (b - a) * share for a, b in zip(start, end, strict=True)))


@dataclass(frozen=True, kw_only=True)
class FamilyRule(Rule):
    """The forecast is a law, such as Normal(mu, sigma), and is reported by its parameters."""

    law: Law

    @cached_property
    def written(self) -> sp.Tuple:
        return sp.Tuple(*sp.ordered(self.law.free_symbols))

    @cached_property
    def truth(self) -> sp.Tuple:
        return sp.Tuple(*(self.fresh(f"{x}_true") for x in self.written))

    @cached_property
    def lie(self) -> sp.Tuple:
        return self.written

    def put(self, expr: sp.Basic, forecast: Any) -> Any:
        return substitute(expr, dict(zip(self.written, exact(forecast), strict=True)))

    def expected(self, truth: Any, forecast: Any) -> sp.Expr:
        return expected(self.put(self.loss, forecast), y, self.put(self.law, truth))

    def honesty_pays(self, truth: Any, lie: Any, strictly: bool) -> Boolean:
        honest, lying = self.expected(truth, truth), self.expected(truth, lie)
        if strictly:
            differ = sp.Or(*(sp.Ne(a, b, evaluate=False) for a, b in zip(truth, lie, strict=True)))
            return sp.Implies(differ, sp.Lt(honest, lying, evaluate=False))
        return sp.Le(honest, lying, evaluate=False)


@dataclass(frozen=True, kw_only=True)
class LawRule(Rule):
    """The forecast is any law. The honest expected loss must be finite, and among densities the lie's too."""

    law: Arbitrary

    @property
    def written(self) -> Arbitrary:
        return self.law

    @cached_property
    def truth(self) -> Arbitrary:
        return self.law.func(self.fresh("P"))

    @cached_property
    def lie(self) -> Arbitrary:
        return self.law.func(self.fresh("Q"))

    def honesty_pays(self, truth: Any, lie: Any, strictly: bool) -> Boolean:
        forecasts = (truth,) if self.law.has_atoms else (truth, lie)
        bounded = sp.And(*(finite(self.expected(truth, forecast)) for forecast in forecasts))
        return sp.Implies(bounded, super().honesty_pays(truth, lie, strictly))


def over_thresholds(rule: BinaryRule) -> LawRule:
    """The rule for the events y <= x, integrated with any positive weight, on CDFs that it admits."""
    law, x, w = AnyLaw(rule.fresh("F")), rule.fresh("x"), sp.Function("w")
    hit, miss = (w(x) * rule.put(loss, cdf(law, x)) for loss in (rule.hit, rule.miss))
    given = (*rule.ranges, forall(w(x) > 0, x), forall(rule.admits(cdf(law, x)), x))
    return LawRule(integral(when(y <= x, hit, miss), x, -sp.oo, sp.oo), given, law=law)
