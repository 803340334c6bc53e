"""What the running scores tend to: the expected one-step score, and the paper's approximation of it."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import mpmath
import sympy as sp

import numeric
from numeric.simulation.system import System
from theorems.vocabulary import box_mass, cross_entropy, eps_log_score, expected, integral, weigh

DIGITS = 13


class Level(NamedTuple):
    limit: mpmath.mpf | None
    approximation: mpmath.mpf | None


def limits(system: System, jittered: bool, radii: list[sp.Expr], timeout: float) -> list[Level]:
    """One level for each radius. With a wrong model the scores are not independent draws, and have none."""
    if system.model is not None:
        return [Level(None, None)] * len(radii)
    pairs = Counter(zip(system.noise, system.predictor, strict=True))

    def over_coordinates(term: Callable[..., sp.Expr]) -> mpmath.mpf | None:
        total = sp.Add(*(count * term(*pair) for pair, count in pairs.items()))
        return numeric.value(total, digits=DIGITS, timeout=timeout).value

    surprise = over_coordinates(cross_entropy)

    def level(eps: sp.Expr) -> Level:
        limit = over_coordinates(partial(_expected_score, jittered, eps))
        log_volume = len(system.noise) * mpmath.log(2 * float(eps)) if eps else 0
        return Level(limit, None if surprise is None else log_volume - surprise)

    return list(map(level, radii))


def _expected_score(jittered: bool, eps: sp.Expr, noise: sp.Basic, predictor: sp.Basic) -> sp.Expr:
    y = sp.Symbol("y")
    score = eps_log_score(predictor, y, eps)
    if not jittered:
        return expected(score, y, noise)
    # One integral in place of two: the noise plus the jitter has this density.
    return integral(weigh(box_mass(noise, y, eps) / (2 * eps), score), y, -sp.oo, sp.oo)
