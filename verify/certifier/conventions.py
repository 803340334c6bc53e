"""Recognises a target that is right, but for another convention: a sign, a factor or a parametrisation."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations
from statistics import median
from typing import NamedTuple

import sympy as sp

from numeric.balls import compile_ball
from theorems import vocabulary as v
from theorems.deadline import OutOfTime, within
from theorems.domain import domain_of
from theorems.errors import InputError
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import substitute
from verify.certifier.space import Space
from verify.certifier.trials import Trial

_SECONDS = 30
_ENOUGH = 6
_BASES = {"": 1, "logarithms to base 2": 1 / sp.log(2), "logarithms to base 10": 1 / sp.log(10)}


class Convention(NamedTuple):
    description: str
    expr: sp.Expr


def convention(space: Space, trials: Sequence[Trial]) -> Convention | None:
    """The expression that the answers to these everyday cases do match, if most miss the given one."""
    answered = [t for t in trials if not t.answer.trouble and math.isfinite(t.answer.value)]
    if 3 * sum(bool(t.kind) for t in trials) < len(trials):
        return None
    answered.sort(key=lambda t: not t.kind)

    def search() -> Convention | None:
        for words, expr in _variants(space):
            if (factor := _factor(space, expr, answered)) is not None and (words or factor.expr != 1):
                return Convention(" and ".join(filter(None, (words, factor.description))), factor.expr * expr)
        return None

    try:
        return within(_SECONDS, search)
    except OutOfTime:
        return None


def _variants(space: Space) -> Iterator[tuple[str, sp.Expr]]:
    expr, kinds = space.problem.expr, space.problem.domain.kinds
    yield "", expr
    for score in expr.atoms(v.fair_crps):
        yield (
            "the plain ensemble score for the fair one",
            expr.xreplace({score: v.crps(v.Ensemble(score.xs), score.y)}),
        )
    for score in expr.atoms(v.crps):
        if isinstance(score.law, v.Ensemble) and score.law.weights is None:
            yield (
                "the fair ensemble score for the plain one",
                expr.xreplace({score: v.fair_crps(score.law.xs, score.y)}),
            )
    for words, changes in _changes(space.symbols, kinds):
        try:
            yield words, substitute(expr, changes)
        except InputError:
            continue
    yield "the square root", sp.sqrt(expr)
    yield "the square", expr**2


def _changes(symbols: Sequence[sp.Symbol], kinds: dict[sp.Symbol, Kind]) -> Iterator[tuple[str, dict]]:
    for a, b in combinations(symbols, 2):
        if kinds[a] is kinds[b]:
            yield f"{a} and {b} swapped", {a: b, b: a}
    reals = [x for x in symbols if kinds[x] is Kind.REAL]
    for x in reals:
        yield f"the reciprocal of {x} (a rate for a scale, or the reverse)", {x: 1 / x}
        yield f"{x} as a variance, not a standard deviation", {x: sp.sqrt(x)}
        yield f"{x} as a standard deviation, not a variance", {x: x**2}
        yield f"{x} as a precision", {x: 1 / sp.sqrt(x)}
        yield f"the opposite sign of {x}", {x: -x}
        yield f"1 - {x} for {x}", {x: 1 - x}
        yield f"{x} as a logarithm", {x: sp.exp(x)}
        yield f"the logarithm of {x} for {x}", {x: sp.log(x)}
    for x in symbols:
        if kinds[x] is Kind.INTEGER:
            yield f"{x} counted from 1", {x: x - 1}
    for a, b in permutations(reals, 2):
        yield f"{b} as a width from {a}", {b: a + b}
    for order in permutations(reals) if 3 <= len(reals) <= 4 else ():
        if sum(a != b for a, b in zip(reals, order, strict=True)) > 2:
            names = (", ".join(map(str, group)) for group in (order, reals))
            yield "the arguments {} in the places of {}".format(*names), dict(zip(reals, order, strict=True))


def _factor(space: Space, expr: sp.Expr, trials: Sequence[Trial]) -> Convention | None:
    """The simple factor that takes the expression to the answers."""
    compiled = compile_ball(expr, space.symbols)
    domain = [compile_ball(condition, space.symbols) for condition in domain_of(expr).conditions]
    close = 10 * space.settings.allowed
    lengths = [v.size(s) for s in space.symbols if space.problem.domain.kinds[s] in (Kind.PMV, Kind.VECTOR)]
    divisors = [sp.S.One, *(n - k for n in lengths[:1] for k in (0, 1))]
    ratios: dict[sp.Expr, list[float]] = {divisor: [] for divisor in divisors}
    for trial in trials:
        values = space.exact(trial.case)
        if math.inf in values or -math.inf in values or not all(part.holds(values) for part in domain):
            continue
        right = float(compiled.enclose(values, 53, max_prec=256))
        if math.isfinite(right) and abs(right) > 1e-6:
            for divisor, found in ratios.items():
                found.append(trial.answer.value / right * float(compile_ball(divisor, space.symbols)(values)))
            ratios = {d: found for d, found in ratios.items() if _strays(found, close) <= 1 + len(found) // 8}
            if not ratios:
                return None
    for divisor, found in ratios.items():
        if len(found) >= _ENOUGH and (constant := _simple(median(found), close)):
            words = [constant.description, "" if divisor == 1 else f"division by {divisor}"]
            return Convention(" and ".join(filter(None, words)), constant.expr / divisor)
    return None


def _strays(ratios: list[float], close: float) -> int:
    middle = sorted(ratios)[len(ratios) // 2]
    return sum(not math.isclose(ratio, middle, rel_tol=close) for ratio in ratios)


def _simple(ratio: float, close: float) -> Convention | None:
    for base, unit in _BASES.items():
        size = abs(ratio / float(unit))
        fraction = Fraction(size).limit_denominator(10) if size > 0.05 else Fraction(1, 100)
        if fraction.numerator in (*range(1, 11), 100) and math.isclose(size, fraction, rel_tol=close):
            words = ["the opposite sign" * (ratio < 0), base, f"a factor of {fraction}" * (fraction != 1)]
            factor = sp.Rational(fraction) * unit * (1 if ratio > 0 else -1)
            return Convention(" and ".join(filter(None, words)), factor)
    return None
