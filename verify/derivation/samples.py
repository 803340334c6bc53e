"""Points of a region, and the comparison of a formula with the definition at them."""

import random
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import sympy as sp
from flint import arb
from sympy import Expr

from numeric.balls import compile_ball, holds, is_infinite
from theorems.deadline import OutOfTime, within
from theorems.search.closed_form.pieces import resolved
from theorems.search.closed_form.regions import Region, explore
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import unfold

Point = dict[sp.Symbol, Any]

DRAWS = 60
POINTS = 4  # in each case of a formula
BITS = 50
SECONDS = 10  # for one point, so that a hard integral there leaves time for the others


def points(region: Region, kinds: dict[sp.Symbol, Kind]) -> Iterator[Point]:
    """Seeded points that are certified to meet the region's conditions."""
    rng, equations = random.Random(0), region.solved
    constants = sp.Tuple(*region.conditions).atoms(sp.Rational, sp.NumberSymbol)
    landmarks = [sp.S.Zero, *(x if x.is_Rational else sp.floor(x) for x in sp.ordered(constants))]

    def number(kind: Kind) -> Expr:
        if kind is Kind.INTEGER:
            return sp.floor(rng.choice(landmarks)) + rng.randint(-2, 6)
        return rng.choice(landmarks) + sp.Rational(rng.randint(-200, 200), rng.choice((67, 67, 211, 2003)))

    for _ in range(DRAWS):
        point: Point = {}
        pinned = region
        for symbol, kind in rng.sample(list(kinds.items()), len(kinds)):
            if kind in (Kind.PMV, Kind.VECTOR):
                entries = [sp.Rational(rng.randint(1, 40), 7) for _ in range(3)]
                point[symbol] = sp.Tuple(*(x / (sum(entries) if kind is Kind.PMV else 1) for x in entries))
            elif symbol not in equations:
                draws = (number(kind) for _ in range(DRAWS))
                point[symbol] = next((x for x in draws if not pinned.holds(sp.Ne(symbol, x))), number(kind))
                pinned = pinned.narrowed(sp.Eq(symbol, point[symbol]))
        point |= {symbol: value.xreplace(point) for symbol, value in equations.items()}
        if all(
            holds(condition, point) for condition in region.conditions if not isinstance(condition, sp.Eq)
        ):
            yield point


def agrees(expr: Expr, formula: Expr, region: Region, kinds: dict[sp.Symbol, Kind]) -> bool:
    """Whether the formula matches the definition in each of its cases, and nowhere that was tried differs."""
    sides = [compile_ball(side, list(kinds), definition=True) for side in (expr, formula)]

    def at(values: list[Any]) -> bool | None:
        with suppress(OutOfTime):
            return within(SECONDS, lambda: _match(*(x.enclose(values, BITS, max_prec=256) for x in sides)))
        return None

    def by_case(cased: Expr) -> Iterator[bool | None]:
        for case, _ in explore(lambda part: resolved(cased, part), region):
            outcomes = []
            for point in islice(points(case, kinds), 3 * POINTS):
                outcomes.append(at([point[symbol] for symbol in kinds]))
                if False in outcomes or outcomes.count(True) == POINTS:
                    break
            yield False if False in outcomes else True in outcomes or None

    # The definition's own cases show a branch that the formula lacks, such as an outcome on an atom.
    return all(by_case(formula)) and False not in by_case(unfold(expr))


def _match(first: arb, second: arb) -> bool | None:
    if first.is_nan() or second.is_nan():
        return None
    if is_infinite(first) or is_infinite(second):
        return is_infinite(first) and is_infinite(second) and (first > 0) == (second > 0)
    gap = first - second
    return False if gap != 0 else True if abs(gap) < (abs(first) + 2.0**-BITS) * 2.0 ** (10 - BITS) else None
