"""What the running scores tend to: the expected one-step score, and the paper's approximation of it."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import mpmath
import sympy as sp

import numeric
from numeric.simulation.system import System
from theorems.vocabulary import cross_entropy, expected

DIGITS = 13


class Level(NamedTuple):
    limit: mpmath.mpf | None
    approximation: mpmath.mpf | None


def limits(system: System, score: type, radii: list[sp.Expr], timeout: float) -> list[Level]:
    """One level for each radius. With a wrong model the scores are not independent draws, and have none."""
    if system.model is not None:
        return [Level(None, None)] * len(radii)
    pairs, y = Counter(zip(system.noise, system.predictor, strict=True)), sp.Symbol("y")

    def over_coordinates(term: Callable[..., sp.Expr]) -> mpmath.mpf | None:
        total = sp.Add(*(count * term(*pair) for pair, count in pairs.items()))
        return numeric.value(total, digits=DIGITS, timeout=timeout).value

    surprise = over_coordinates(cross_entropy)

    def level(eps: sp.Expr) -> Level:
        limit = over_coordinates(lambda noise, predictor: expected(score(predictor, y, eps), y, noise))
        log_volume = len(system.noise) * mpmath.log(2 * float(eps)) if eps else 0
        return Level(limit, None if surprise is None else log_volume - surprise)

    return list(map(level, radii))
