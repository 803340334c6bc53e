"""A scoring rule, and the claims that say what it is to be proper. These statements are trusted."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any, Self

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.claim import Claim, Step
from theorems.domain import conjuncts
from theorems.vocabulary import expected, same
from theorems.vocabulary.node import exact, substitute, unfold

q, y, p = sp.symbols("q y p")
Values = Mapping[sp.Symbol, sp.Expr]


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
        return substitute(expr, {self.written: exact(forecast)})

    def admits(self, forecast: Any) -> Boolean:
        return sp.And(*(self.put(condition, forecast) for condition in self.given))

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

    def admits(self, forecast: Any) -> Boolean:
        return sp.And(self.put(q > 0, forecast), self.put(q < 1, forecast), super().admits(forecast))

    def expected(self, truth: Any, forecast: Any) -> sp.Expr:
        return truth * self.put(self.hit, forecast) + (1 - truth) * self.put(self.miss, forecast)

    def honesty_pays(self, truth: Any, lie: Any, strictly: bool) -> Boolean:
        honest, lying = self.expected(truth, truth), self.expected(truth, lie)
        if strictly:
            return sp.Implies(sp.Ne(truth, lie, evaluate=False), sp.Lt(honest, lying, evaluate=False))
        return sp.Le(honest, lying, evaluate=False)


class PmvRule(Rule):
    """The forecast p is a pmv of any length."""

    written = p

    def line(self, start: Sequence[Any], end: Sequence[Any]) -> BinaryRule:
        """The rule among the pmvs (1 - q) start + q end. A rule is proper if it is so on every line."""
        forecast = along(start, end, q := BinaryRule.written)
        losses = [unfold(substitute(self.loss, {p: forecast, y: sp.Integer(k)})) for k in range(len(start))]
        hit, miss = (sp.Add(*(w * loss for w, loss in zip(e, losses, strict=True))) for e in (end, start))
        return BinaryRule.of(hit, miss, conjuncts([self.admits(forecast)]))


def along(start: Sequence[Any], end: Sequence[Any], share: sp.Expr) -> sp.Tuple:
    return sp.Tuple(*(a + (b - a) * share for a, b in zip(start, end, strict=True)))
