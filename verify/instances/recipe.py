"""Draws a claim's variables one by one, each to meet the hypotheses that it completes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import sympy as sp
from sympy import Expr, oo
from sympy.logic.boolalg import Boolean

from numeric.precise import Arb, Piece, feasible, judge, number, variables_of
from theorems import vocabulary as v
from theorems.claim import Claim
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Law, substitute
from verify.instances import functions, laws, reading
from verify.instances.dice import Dice, blend
from verify.instances.reading import HI, LEVEL, LO, POSITION

Values = dict[Any, sp.Basic]
TRIES = 8
DRAW_STEPS = 40  # about what drawing a number costs, in steps of evaluation
DIGITS = 15  # of the checks made while drawing
LENGTH = sp.Dummy("N")  # that the pmvs share

_OBJECTS_FIRST = (Kind.PMV, Kind.VECTOR, Kind.MEMBERS, Kind.INTEGER, Kind.LAW, Kind.BODY, Kind.REAL)
_NUMBERS_FIRST = (Kind.INTEGER, Kind.REAL, Kind.BODY, Kind.VECTOR, Kind.MEMBERS, Kind.PMV, Kind.LAW)


class Recipe:
    """How to draw instances of one claim. `steps` counts the work of the checks made so far."""

    def __init__(self, claim: Claim, *, steps_per_check: int = 20_000) -> None:
        self.kinds, self.steps_per_check, self.steps = claim.domain.kinds, steps_per_check, 0
        whole = reading.in_full(claim)
        self.counts, self.points = reading.dimensions(claim)
        self.signatures = reading.signatures(whole, self.points)
        self.named_laws = [
            pair for tie in sp.ordered(whole.atoms(v.same)) for pair in (tie.args, tie.args[::-1])
        ]
        self.lengths = {v.size(p): LENGTH for p, kind in self.kinds.items() if kind is Kind.PMV}
        self.hypotheses = self._read(claim.hypotheses)
        self.wishes = list(map(self._read, reading.wishes(claim.statement)))
        self.failure = sp.Not(claim.statement, evaluate=False)
        # Which variable a hypothesis is met by depends on the order, so several are tried.
        tied = [h for h in self.hypotheses if len(variables_of(h)) > 1]
        ranks = (_OBJECTS_FIRST, _NUMBERS_FIRST)[: 1 + any(h.has(v.almost_surely, sp.Eq) for h in tied)]
        self.orders = [self._ordered(rank, step) for step in (1, -1)[: 1 + bool(tied)] for rank in ranks]

    def _read(self, conditions: Sequence[Boolean]) -> list[Boolean]:
        """The shortest first, since one that fails spares the rest."""
        return sorted((substitute(c, self.lengths) for c in conditions), key=lambda c: len(str(c)))

    def _ordered(self, rank: tuple[Kind, ...], step: int) -> list[Any]:
        rest = sorted([*self.kinds][::step], key=lambda x: (x not in self.counts, rank.index(self.kinds[x])))
        return [LENGTH, *rest] if self.lengths else rest

    def draw(self, dice: Dice) -> Values | None:
        """Values that meet the hypotheses to `DIGITS` digits, or None if these rolls do not lead to any."""
        order = dice.pick(self.orders)
        wished = list(dice.pick(self.wishes)) if self.wishes and dice.chance(35) else []
        if order and self.kinds.get(order[-1]) is Kind.REAL and dice.chance(10):
            wished = [self.failure]
        try:
            return _Draft(self, dice).completed(order, wished)
        except _TooLong:
            return None


class _TooLong(Exception):
    """A hypothesis takes too long to check at these values."""


class _Draft:
    """An instance in the making."""

    def __init__(self, recipe: Recipe, dice: Dice) -> None:
        self.recipe, self.dice = recipe, dice
        self.values: Values = {}

    def completed(self, order: list[Any], wished: list[Boolean]) -> Values | None:
        """The hypotheses must be met, and the wishes are met if that is easy."""
        hypotheses = self.recipe.hypotheses
        if not self.meets([h for h in hypotheses if not variables_of(h)]):
            return None
        for variable in order:
            needed, hoped = self.completed_by(variable, hypotheses), self.completed_by(variable, wished)
            granted = hoped and self.settle(variable, needed + hoped, 2)
            if not (granted or self.settle(variable, needed, TRIES)):
                return None
        return {variable: self.values[variable] for variable in self.recipe.kinds}

    def completed_by(self, variable: Any, conditions: Sequence[Boolean]) -> list[Boolean]:
        return [c for c in conditions if variables_of(c) - self.values.keys() == {variable}]

    def meets(self, conditions: Sequence[Boolean], more: Values | None = None) -> bool:
        if not conditions:
            return True
        values, steps = self.values | (more or {}), self.recipe.steps_per_check
        found = judge(conditions, values, digits=DIGITS, backend=Arb, steps=steps)
        self.recipe.steps += found.steps
        if found.steps >= steps:
            raise _TooLong
        return found.truth > 0

    def settle(self, variable: Any, conditions: list[Boolean], tries: int) -> bool:
        draw = self._drawer(variable, conditions)
        if self.recipe.kinds.get(variable) in (Kind.LAW, Kind.PMV):
            for equation in (c for c in conditions if isinstance(c, sp.Eq)):
                draw = partial(self._balanced, variable, equation, draw)
        refused: list[Any] = []
        patience = self.recipe.steps + self.recipe.steps_per_check // 3
        while len(refused) < tries and len(set(refused)) + 2 > len(refused):  # dice may be stuck on 0
            value = draw()
            self.recipe.steps += DRAW_STEPS * (10 if isinstance(value, Law | sp.Lambda) else 1)
            if value is not None and value not in refused and self.meets(conditions, {variable: value}):
                self.values[variable] = value
                return True
            if self.recipe.steps > patience:
                break
            refused.append(value)
        return False

    def _drawer(self, variable: Any, conditions: list[Boolean]) -> Callable[[], Any]:
        dice, recipe = self.dice, self.recipe
        kind = recipe.kinds.get(variable)
        if variable is LENGTH:
            return self._length(feasible([LENGTH >= 2, *conditions], LENGTH, self.values))
        if variable in recipe.points and (n := self._count(recipe.points[variable])) > 1:
            return lambda: sp.Tuple(*(dice.real() for _ in range(n)))
        match kind:
            case Kind.INTEGER:
                pieces = feasible(conditions, variable, self.values)
                if variable in recipe.counts and (dice.modest or dice.chance(dice.smooth)):  # on the line
                    return lambda: sp.S.One if any(piece.holds(sp.S.One) for piece in pieces) else None
                return partial(dice.integer_in, pieces, small=variable in recipe.counts)
            case Kind.REAL:
                return self._real(variable, conditions)
            case Kind.PMV:
                earlier = self._earlier(lambda other: recipe.kinds.get(other) is Kind.PMV)
                return partial(dice.pmv, int(self.values[LENGTH]), earlier)
            case Kind.LAW:
                return self._law(variable, conditions)
            case Kind.BODY:
                return self._function(variable, conditions)
        return partial(self._vector, rows=kind is Kind.MEMBERS)

    def _count(self, dimension: Expr) -> int:
        return int(substitute(dimension, self.values))

    def _earlier(self, fits: Callable[[Any], bool]) -> Any:
        return next((value for other, value in self.values.items() if fits(other)), None)

    def _length(self, pieces: list[Piece]) -> Callable[[], Any]:
        def draw() -> Any:
            least = int(sp.ceiling(max(pieces[0].lo, 2))) if pieces else 2
            length = sp.Integer(self.dice.length(least, least + self.dice.longest - 2))
            return (
                length if any(p.holds(length) for p in pieces) else self.dice.integer_in(pieces, small=True)
            )

        return draw

    def _vector(self, *, rows: bool) -> sp.Tuple:
        """As long, mostly, as the vectors before it."""
        dice = self.dice
        earlier = self._earlier(lambda other: isinstance(self.values[other], sp.Tuple))
        length = len(earlier) if earlier and not dice.chance(20) else dice.length(1, 20)

        def entries() -> sp.Tuple:
            found = [dice.real() for _ in range(length)]
            dice.marks.extend(found)
            return sp.Tuple(*found)

        return sp.Tuple(*(entries() for _ in range(dice.length(1, 8)))) if rows else entries()

    def _real(self, x: sp.Symbol, conditions: list[Boolean]) -> Callable[[], Any]:
        ranges = [c for c in conditions if not isinstance(c, v.finite)]  # which are long, and seldom bind
        pieces = feasible(ranges, x, self.values, steps=5_000) if ranges else [Piece(-oo, oo)]
        roots = [root for c in conditions if isinstance(c, sp.Eq) for root in reading.solutions(c, x)]
        earlier = [value for value in self.values.values() if value.is_Rational]

        def draw() -> Any:
            if roots and not any(piece.lo == piece.hi for piece in pieces):
                return self._exactly(self.dice.pick(roots), self.values)
            if earlier and self.dice.chance(8):
                return self.dice.pick(earlier) + (self.dice.tiny() if self.dice.roll(2) else 0)
            return self.dice.real_in(pieces) if pieces else None

        return draw

    def _exactly(self, expr: Expr, values: Values) -> Expr | None:
        """The expression at these values, with each part that is rational worked out."""
        value = number(expr, values, digits=DIGITS, backend=Arb, steps=self.recipe.steps_per_check)
        if value is None or value.is_Rational:
            return value
        if not (expr.is_Add or expr.is_Mul or expr.is_Pow or isinstance(expr, sp.exp | sp.log)):
            return substitute(expr, values) if value.is_finite else None
        parts = [self._exactly(arg, values) for arg in expr.args]
        return None if None in parts else expr.func(*parts)

    def _balanced(self, variable: Any, equation: sp.Eq, draw: Callable[[], Any]) -> Any:
        """Two draws on either side of an equation, mixed so as to meet it if it is linear in them."""
        gap, sides = equation.lhs - equation.rhs, {}
        for _ in range(TRIES):
            if (value := draw()) is None:
                continue
            values = self.values | {variable: value}
            miss = number(gap, values, digits=DIGITS, backend=Arb, steps=self.recipe.steps_per_check)
            if miss is None or miss == 0 or not miss.is_finite:
                return value
            sides[bool(miss > 0)] = values
            if len(sides) == 2:
                below, above = (self._exactly(gap, sides[side]) for side in (False, True))
                ends = sides[False][variable], sides[True][variable]
                if isinstance(value, v.Independent) or below is None or above is None:
                    return None
                return (blend if isinstance(value, sp.Tuple) else laws.mixed)(*ends, below / (below - above))
        return None

    def _law(self, variable: Any, conditions: list[Boolean]) -> Callable[[], Any]:
        """Sometimes it is a law that the statement says it may equal."""
        dice, dimension = self.dice, self._count(variable.dimension)
        windows = [self._window(variable, conditions, axis, dimension) for axis in range(dimension)]
        named = [
            law
            for x, law in self.recipe.named_laws
            if x == variable and variables_of(law) <= self.values.keys()
        ]

        def resembles(other: Any) -> bool:
            law = self.values[other]
            is_law = self.recipe.kinds.get(other) is Kind.LAW and law.binding is None
            return is_law and law.dimension == dimension and (variable.has_atoms or not law.has_atoms)

        def draw() -> Any:
            if named and dice.chance(10):
                law = substitute(dice.pick(named), self.values)
                return law if variable.has_atoms or not law.has_atoms else None
            like = self._earlier(resembles)
            return laws.law(dice, atoms=variable.has_atoms, dimension=dimension, like=like, windows=windows)

        return draw

    def _window(self, variable: Any, conditions: list[Boolean], axis: int, dimension: int) -> laws.Window:
        """The range to which the conditions confine one coordinate of a law's draws."""
        limits = [
            c
            for whole in conditions
            if (c := reading.along_axis(whole, variable, axis, dimension)) is not None
        ]
        pieces = feasible(limits, POSITION, self.values) if limits else []
        lo, hi = (pieces[0].lo, pieces[-1].hi) if pieces else (-oo, oo)
        if lo == hi or (lo, hi) == (-oo, oo):
            return None
        return (hi - self.dice.positive() if lo == -oo else lo), (
            lo + self.dice.positive() if hi == oo else hi
        )

    def _function(self, f: Any, conditions: list[Boolean]) -> Callable[[], Any]:
        dice, dimensions = self.dice, list(map(self._count, self.recipe.signatures[f]))
        local = [reading.on_one_step(c, f) for c in conditions] if dimensions == [1] else []
        local = [c for c in local if c is not None]

        def choose(lo: Expr, hi: Expr) -> Expr | None:
            step = {LO: lo, HI: hi}
            for level in (functions.level(dice), sp.S.Zero):
                if self.meets(local, step | {LEVEL: level}):
                    return level
            pieces = feasible(local, LEVEL, self.values | step)
            return dice.real_in(pieces) if pieces else None

        def draw() -> Any:
            free = functions.function(dice, dimensions)
            if not local or self.meets(conditions, {f: free}):
                return free
            return functions.fitted(dice, sorted(set(dice.marks)) or functions.breaks_for(dice), choose)

        return draw
