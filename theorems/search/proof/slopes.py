"""The sign of a derivative: a function is at least its value at a point from which it only rises."""

from collections.abc import Iterator
from itertools import chain

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems import textbook
from theorems.claim import Cite, Claim, Have, Pointwise, Step
from theorems.domain import definedness, gather
from theorems.search.proof.algebra import (
    coefficients,
    factored,
    factors,
    has_value,
    is_elementary,
    kernels,
    landmarks,
    zeros,
)
from theorems.search.proof.goal import Goal, in_case, signed
from theorems.search.proof.search import Search, Steps
from theorems.vocabulary.core import integral, limit
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.logic import forall
from theorems.vocabulary.node import substitute

_CASED = (sp.Abs, sp.Piecewise, sp.Max, sp.Min, sp.sign, sp.Heaviside, sp.floor, sp.ceiling)


def is_smooth(goal: Goal) -> bool:
    """Whether the goal is an inequality in one formula of real variables, beyond plain algebra."""
    gap = goal.gap
    return gap is not None and is_elementary(gap) and not gap.has(*_CASED) and bool(kernels(gap))


def anchored(goal: Goal, search: Search) -> Iterator[Steps]:
    """Compare with the value at one point, on each side of it."""
    if not (search.depth and is_smooth(goal)):
        return
    for x, anchor in _anchors(goal, search):
        sides = [_Side(goal, search, x, anchor, way) for way in (1, -1)]
        if all(options := [side.options() for side in sides if side.is_live]):
            found: list[Step] = []
            for choices in options:
                if (steps := next((steps for choice in choices for steps in choice), None)) is None:
                    break
                found += steps
            else:
                at = [(sp.Eq(x, anchor, evaluate=False), goal.statement)] if has_value(anchor) else []
                yield from ([*found, *steps] for steps in search.deeper.by_cases(goal, at))


def humped(goal: Goal, search: Search) -> Iterator[Steps]:
    """On each side of a maximum, the function may fall all the way to an end."""
    if search.depth > 1 and is_smooth(goal) and len(goal.gap.free_symbols) == 1:
        (x,) = goal.gap.free_symbols
        for top in zeros(goal.gap.diff(x), x):
            if not any(search.plainly(goal, order(x, top)) for order in (sp.Le, sp.Ge)):
                yield from search.by_cases(goal, [(x < top, goal.statement), (x >= top, goal.statement)])


def concave(goal: Goal, search: Search) -> Iterator[Steps]:
    """A concave function is least at an end: wherever it rises, it has risen all the way from the left."""
    if not (search.depth > 1 and is_smooth(goal)):
        return
    for x in sp.ordered(goal.gap.free_symbols):
        edges, t = ends(goal, x, search), goal.fresh("t")
        slope = factored(goal.gap.diff(x))
        if len(edges) != 2 or search.judge.doubts(goal.but(signed(-slope.diff(x)))):
            continue
        steps = []
        for end, way in zip(edges, (1, -1), strict=True):
            side = _Side(goal, search, x, end, way)
            rising = signed(way * slope)
            before = [*goal.given, rising, signed(way * (t - end), True), signed(way * (x - t), True)]
            base, earlier = (
                side.base(goal.gap, False),
                goal.but(substitute(rising, {x: t}), before, {t: Kind.REAL}),
            )
            if base is None or not (proofs := search.deeper.prove_all([base, earlier])):
                break
            argument = side.argument(goal.gap, proofs[0], proofs[1], t, strict=False)
            steps.append(Have(sp.Implies(rising & side.premise, goal.statement), *argument))
        else:
            for rest in search.deeper.by_cases(goal, [(sp.Eq(x, end), goal.statement) for end in edges]):
                yield [*steps, *rest]


def rise(f: sp.Lambda, start: sp.Expr, stop: sp.Expr, t: sp.Symbol, why: Steps, strict: bool) -> Steps:
    """Steps to f(start) <= f(stop), given steps that show the slope's sign at a point t between them."""
    theorem = textbook.strict_mean_value if strict else textbook.mean_value
    values = {textbook.f: f, textbook.a: start, textbook.b: stop}
    smooth, sloping = (forall(substitute(premise, values).at(t), t) for premise in theorem.given)
    # Smoothness comes first, or else the checker would read the slope again while it shows that.
    return [Have(smooth), Have(sloping, *why), Cite(theorem, f=f, a=start, b=stop)]


class _Side:
    """The part of the domain above (`way` 1) or below (-1) an anchor, which may be infinite."""

    def __init__(self, goal: Goal, search: Search, x: sp.Symbol, anchor: sp.Expr, way: int) -> None:
        self.search, self.x, self.anchor, self.way = search, x, anchor, way
        finite = has_value(anchor)
        self.premise = signed(way * (x - anchor), True) if finite else sp.sympify(anchor == -way * sp.oo)
        self.goal = goal.assuming(self.premise)

    @property
    def is_live(self) -> bool:
        return self.premise is not sp.false and not self.search.plainly(self.goal, sp.false)

    def options(self) -> list[Iterator[Steps]]:
        """The attempts that a numerical look does not rule out."""
        found, doubts = [], self.search.judge.doubts
        for f in self._scaled():
            slope = self.way * factored(f.diff(self.x))
            for steep in (True, False) if self.goal.is_strict else (False,):
                base = self.base(f, self.goal.is_strict and not steep)
                sloping = self.goal.but(signed(slope, steep), self._between())
                if base is not None and not doubts(base) and not doubts(sloping):
                    found.append((len(kernels(slope)), self._attempt(f, base, sloping, steep)))
        return [attempt for _, attempt in sorted(found, key=lambda pair: pair[0])]

    def base(self, f: sp.Expr, strict: bool) -> Goal | None:
        """That the function starts at or above 0."""
        start = self._start(f)
        if isinstance(start, limit):
            start = self.search.judge.normal(self.goal, start)
        return None if isinstance(start, limit) else self.goal.but(signed(start, strict))

    def argument(self, f: sp.Expr, base: Claim, sloping: Claim, variable: sp.Symbol, strict: bool) -> Steps:
        x, t = self.x, self.goal.fresh("t", [variable])
        why = [Cite(sloping, **{variable.name: t} if variable in sloping.domain.kinds else {})]
        if not isinstance(self._start(f), limit):
            return [Cite(base), *rise(sp.Lambda(x, f), self.anchor, x, t, why, strict)]
        lo, hi = (self.anchor, x)[:: self.way]
        slope = sp.Lambda(x, self.way * factored(f.diff(x)))
        inside = sp.And(*(a < b for a, b in ((lo, t), (t, hi)) if has_value(a - b)))
        area = integral(slope(t), t, lo, hi)
        return [
            Cite(base),
            Have(forall(sp.Implies(inside, sloping.statement.func(slope(t), 0, evaluate=False)), t), *why),
            Cite(textbook.improper_integral, f=slope, F=sp.Lambda(x, self.way * f), lo=lo, hi=hi),
            Pointwise(signed(area), tight=sp.false if strict else None),
        ]

    def _attempt(self, f: sp.Expr, base: Goal, sloping: Goal, steep: bool) -> Iterator[Steps]:
        if proofs := self.search.deeper.prove_all([sloping, base]):
            steps = self.argument(f, proofs[1], proofs[0], self.x, steep)
            if proof := self.search.accepted(self.goal, steps):
                yield [in_case(self.premise, self.goal.statement, proof)]

    def _start(self, f: sp.Expr) -> sp.Expr:
        if has_value(self.anchor):
            inside = [substitute(c, {self.x: self.anchor}) for c in gather(f, _smoothness)]
            if sp.false not in inside and not self.search.judge.doubts(self.goal.but(sp.And(*inside))):
                return substitute(f, {self.x: self.anchor})
        return limit(f, self.x, self.anchor, self.way)

    def _scaled(self) -> Iterator[sp.Expr]:
        """Positive multiples of the gap. Over the factor of a logarithm, its derivative has lost that."""
        gap = self.goal.gap
        below = sp.Mul(*(factor**n for factor, n in factors(gap) if n < 0))
        divisors = [sp.S.One, below]
        for kernel in kernels(gap):
            if self.x in kernel.free_symbols and (terms := coefficients(factored(gap) / below, kernel)):
                divisors.insert(0, factored(terms[0]) * below)
                divisors += [kernel * below] if isinstance(kernel, sp.exp) else []
        varying = (d.as_independent(self.x, as_Add=False)[1] for d in divisors)
        for divisor in dict.fromkeys(varying):
            for scale in (divisor, -divisor):
                if not self.search.judge.doubts(self.goal.but(signed(scale, True))):
                    yield gap if scale == 1 else _over(gap, scale)

    def _between(self) -> list[Boolean]:
        """The hypotheses that still hold on the way from x to the anchor."""
        t = self.goal.fresh("t")
        inside = [substitute(self.premise, {self.x: t}), signed(self.way * (self.x - t), True)]
        path = self.goal.but(sp.true, [*self.goal.given, *inside], {t: Kind.REAL})

        def lasts(h: Boolean) -> bool:
            return not h.has(self.x) or not self.search.judge.doubts(path.but(substitute(h, {self.x: t})))

        return list(filter(lasts, self.goal.given))


def _over(gap: sp.Expr, divisor: sp.Expr) -> sp.Expr:
    """The quotient, with the divisor cancelled in the factor of each kernel."""
    parts = sp.collect(sp.expand_mul(gap), kernels(gap), evaluate=False, exact=True)
    return sp.Add(*(kernel * factored(factor / divisor) for kernel, factor in parts.items()))


def _smoothness(node: sp.Basic) -> Iterator[Boolean]:
    return iter([node.base > 0]) if node.is_Pow and not node.exp.is_Integer else definedness(node)


def ends(goal: Goal, x: sp.Symbol, search: Search) -> list[sp.Expr]:
    """The greatest lower bound that the hypotheses put on x and then the least upper one, if any."""

    def seems(value: sp.Expr) -> bool:
        return not search.judge.doubts(goal.but(signed(value)))

    bounds = (h.lhs - h.rhs for h in goal.given if h.is_Relational and is_elementary(h))
    edges, found = dict.fromkeys(zero for bound in bounds for zero in zeros(bound, x)), []
    for way in (1, -1):
        behind = [edge for edge in edges if seems(way * (x - edge))]
        found += [edge for edge in behind if all(seems(way * (edge - other)) for other in behind)][:1]
    return found


def _anchors(goal: Goal, search: Search) -> list[tuple[sp.Symbol, sp.Expr]]:
    """Each variable with each of its notable values; first those at which the two sides are equal."""
    gap, found = goal.gap, []
    for x in sp.ordered(gap.free_symbols & set(goal.variables(Kind.REAL, Kind.INTEGER))):
        far = (sp.oo, -sp.oo) if search.depth > 1 else ()
        anchors = dict.fromkeys(chain(landmarks(gap, x), ends(goal, x, search), far))
        found += [(x, anchor) for anchor in anchors]

    def rank(pair: tuple[sp.Symbol, sp.Expr]) -> tuple[bool, bool, int]:
        value = substitute(gap, dict([pair])) if has_value(pair[1]) else sp.nan
        tight = has_value(value) and not search.judge.doubts(goal.but(sp.Eq(value, 0, evaluate=False)))
        return not tight, not has_value(value), len(kernels(factored(gap.diff(pair[0]))))

    return sorted(found, key=rank)
