"""Sets of parameter values, which split whenever the search asks a question that they leave open."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import sympy as sp
from sympy import Expr, S
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from theorems.search.closed_form.branches import specialise
from theorems.search.closed_form.solver import follows
from theorems.vocabulary.derivatives import diff

T = TypeVar("T")

MAX_REGIONS = 400


class NotFound(Exception):
    """The search has no rule for this."""


class Fork(Exception):
    """The work needs to know a condition that holds in only part of the region."""


class Region:
    """Conditions on the parameters, and on the variables of integration that are in scope."""

    def __init__(self, conditions: tuple[Boolean, ...], bound: frozenset[sp.Symbol] = frozenset()) -> None:
        self.conditions, self.bound = conditions, bound
        self._answers: dict[Boolean, bool] = {}
        self._root = self  # the region that was first split
        self._parts: dict[Boolean, Region] = {}
        self._results: dict[sp.Basic, Any] = {}

    def narrowed(self, *conditions: Boolean, bound: sp.Symbol | None = None) -> "Region":
        region = Region((*self.conditions, *conditions), self.bound | {bound} - {None})
        region._answers = {condition: True for condition, holds in self._answers.items() if holds}
        region._root = self._root
        return region

    def shared(self, key: sp.Basic, work: Callable[["Region"], T]) -> T:
        """The work's result, found once for all the parts that agree on the variables of the key."""
        part = self._root
        for condition in self.conditions[len(part.conditions) :]:
            if key not in part._results and condition.free_symbols <= key.free_symbols:
                part = part._within(condition)
        while key not in part._results:
            try:
                part._results[key] = work(part)
            except NotFound as failure:
                part._results[key] = failure
            except Fork as fork:
                (condition,) = fork.args
                part = part._within(condition if self.decide(condition) else ~condition)
        if isinstance(result := part._results[key], NotFound):
            raise result
        return result

    def _within(self, condition: Boolean) -> "Region":
        if condition not in self._parts:
            self._parts[condition] = self.narrowed(condition)
        return self._parts[condition]

    def between(self, x: sp.Symbol, lo: Expr, hi: Expr) -> "Region":
        return self.narrowed(*(less(a, b) for a, b in ((lo, x), (x, hi))), bound=x)

    def holds(self, condition: Boolean) -> bool:
        """Whether the condition is sure to hold throughout."""
        if condition in (sp.true, sp.false):
            return bool(condition)
        if condition not in self._answers:
            self._answers[condition] = self._is_evident(condition) or follows(
                self._bearing_on(condition), condition
            )
        return self._answers[condition]

    def _is_evident(self, condition: Boolean) -> bool:
        """Whether the condition says that a sum or product of plainly positive things is positive."""

        def positive(expr: Expr) -> bool:
            if expr.is_Add or expr.is_Mul:
                return all(map(positive, expr.args))
            if expr.is_Pow:
                return positive(expr.base)
            if expr.is_Symbol:
                return self.holds(less(0, expr))
            return isinstance(expr, sp.exp) or (expr.is_Atom and bool(expr.is_positive))

        match condition:
            case sp.Lt(args=(S.Zero, value)) | sp.Ne(args=(value, S.Zero)) if not value.is_Symbol:
                return positive(value)
        return condition in self.conditions

    def _bearing_on(self, condition: Boolean) -> frozenset[Boolean]:
        """The conditions that are linked to this one by shared variables. Many regions agree on them."""
        reached = _variables(condition)
        while True:
            linked = frozenset(known for known in self.conditions if _variables(known) & reached)
            if reached == (reached := reached.union(*map(_variables, linked))):
                return linked

    @property
    def is_empty(self) -> bool:
        return follows(frozenset(self.conditions), sp.false)

    def decide(self, condition: Boolean) -> bool:
        if self.holds(condition):
            return True
        if self.holds(~condition):
            return False
        raise NotFound if condition.free_symbols & self.bound else Fork(condition)

    def is_zero(self, value: Expr) -> bool:
        return value == 0 if value.is_Rational else not self.decide(sp.Ne(value, 0, evaluate=False))

    def sign(self, value: Expr) -> int:
        if not value.is_Rational and self.holds(less(0, value)):
            return 1
        return 0 if self.is_zero(value) else 1 if self.decide(less(0, value)) else -1

    @cached_property
    def solved(self) -> dict[sp.Symbol, Expr]:
        """The values that the region's equations give to its variables."""
        values: dict[sp.Symbol, Expr] = {}
        for equation in self.conditions:
            if isinstance(equation, sp.Eq):
                difference = sp.numer(sp.together(specialise(equation.lhs - equation.rhs, values)))
                for symbol in sorted(difference.free_symbols, key=str, reverse=True):
                    slope = diff(difference, symbol)
                    if not slope.has(symbol) and self.holds(sp.Ne(slope, 0, evaluate=False)):
                        root = {symbol: sp.expand(-difference.xreplace({symbol: sp.S.Zero}) / slope)}
                        values = {old: specialise(new, root) for old, new in values.items()} | root
                        break
        return values


def less(a: Expr | int, b: Expr | int) -> Boolean:
    a, b = sp.S(a), sp.S(b)
    if a in (sp.oo, -sp.oo) or b in (sp.oo, -sp.oo):
        return sp.sympify(a != b and (a == -sp.oo or b == sp.oo))
    return sp.Lt(a, b, evaluate=bool(a.is_Rational and b.is_Rational))


def explore(work: Callable[[Region], T], region: Region) -> Iterator[tuple[Region, T]]:
    """The work's result on each part of a partition of the region that answers all its questions."""
    waiting = [region]
    for _ in range(MAX_REGIONS):
        if not waiting:
            return
        region = waiting.pop()
        try:
            yield region, work(region)
        except Fork as fork:
            (condition,) = fork.args
            waiting += [_part(region, side) for side in (~condition, condition)]
    raise NotFound


def _part(region: Region, condition: Boolean) -> Region:
    """The part of the region where the condition holds, described as plainly as can be."""
    if not isinstance(condition, Relational):
        return region.narrowed(condition)
    plain = isolated(condition, region)
    part = region.narrowed(plain)
    if isinstance(plain, sp.Le | sp.Ge):
        for stronger in (sp.Eq(*plain.args, evaluate=False), plain.strict):
            if part.holds(stronger):
                return region.narrowed(stronger)
    return part if part.holds(condition) else region.narrowed(condition)


def isolated(relation: Relational, region: Region) -> Relational:
    """The relation without its factors of known sign, and with one variable alone on the left."""
    kept = S.One
    for factor in sp.Mul.make_args(sp.factor(relation.lhs - relation.rhs)):
        base, power = factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, S.One)
        known = next((sign for sign in (1, -1) if region.holds(less(0, sign * base))), None)
        kept *= base ** abs(power) if known is None else known ** abs(power)
    for symbol in sorted(kept.free_symbols, key=str, reverse=True):
        if not (slope := diff(kept, symbol)).has(symbol):
            for sign, facing in ((1, relation), (-1, relation.reversed)):
                if region.holds(less(0, sign * slope)):
                    return facing.func(symbol, sp.expand(symbol - kept / slope), evaluate=False)
    return relation


@lru_cache(maxsize=2**14)
def _variables(condition: Boolean) -> frozenset[sp.Symbol]:
    return frozenset(condition.free_symbols)
