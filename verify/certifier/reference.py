"""The right value of a case, and how far from it a fair answer may be."""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import Any

from flint import arb

from numeric.balls import compile_ball, is_accurate, is_infinite
from theorems.deadline import OutOfTime, within
from theorems.vocabulary import Ensemble, fair_crps
from theorems.vocabulary.node import Law
from verify.certifier.scalars import each, leaves
from verify.certifier.space import Case, Space

Position = tuple[int, int]  # a variable's place, and an index among its numbers

BITS = 72
STEP = Fraction(1, 2**58)  # of a difference quotient: less than the spacing of floats
NEGLIGIBLE = 0.01  # a scaled error below this is not worth sharpening
SECONDS = 8  # for one value
FEW = 16  # numbers in a case, for which the condition sum is cheap
_PLENTY = 8  # wrong values
_TOUCH = Fraction(1, 2**1100)  # a step that crosses an edge only from exactly on it


class Reference:
    def __init__(self, space: Space) -> None:
        self.space, self.settings = space, space.settings
        self._compiled = compile_ball(space.problem.expr, space.symbols)
        self._tiny = arb(float(self.settings.floats.smallest_normal))
        self._tolerance = arb(self.settings.allowed)
        expr = space.problem.expr
        is_finite_sum = expr.has(Ensemble, fair_crps) and all(
            type(law) is Ensemble for law in expr.atoms(Law)
        )
        self.is_slow = self._compiled.integrates and not is_finite_sum
        self._wrong = 0
        self.effort = 0  # the numbers nudged so far, each time a wrong value was confirmed
        self.value = lru_cache(maxsize=20_000)(self._value)

    def _value(self, case: Case) -> arb | None:
        """A tight ball or an infinity; None if the value cannot be told."""
        return self._enclose(self.space.exact(case))

    def _enclose(self, values: list[Any]) -> arb | None:
        def refine() -> arb | None:
            ball = None
            for ball in self._compiled.refinements(values, BITS, 4096):
                if ball.rad() < self._tiny * 2.0**-BITS:
                    return ball
            return ball if ball is not None and is_accurate(ball, BITS - 12) else None

        if not self.is_slow and is_accurate(ball := self._compiled(values, BITS + 56), BITS):
            return ball  # the usual case, which is quicker than starting a timer
        with suppress(OutOfTime):
            return within(SECONDS, refine)
        return None

    def expected(self, case: Case) -> arb | None:
        """The right answer: the value, or the infinity that it overflows to."""
        right = self.value(case)
        if right is not None and abs(right) > float(self.settings.floats.max):
            return arb.pos_inf() if right > 0 else arb.neg_inf()
        return right

    def scaled_error(self, case: Case, got: float) -> float | None:
        """The error as a multiple of what is allowed: wrong above 1. None if the reference fails.

        The condition sum is only added up until the error is negligible, so small results are upper bounds.
        """
        if (right := self.value(case)) is None:
            return None
        error = self._against(case, right, got)
        return 0.0 if error is not None and error > 1 and self._is_on_brink(case, right, got) else error

    def _against(self, case: Case, right: arb, got: float) -> float | None:
        if math.isinf(got):
            largest = float(self.settings.floats.max) * (1 - self.settings.allowed)
            return 0.0 if (right > largest if got > 0 else right < -largest) else math.inf
        if math.isnan(got) or is_infinite(right):
            return math.inf
        error, scale = (right - got).abs_lower(), right.abs_upper()

        def scaled() -> float:
            return min(float(error / (self._tolerance * scale).max(self._tiny)), 1e300)

        numbers = self._numbers(case)
        is_long = len(numbers) > FEW
        enough = 1 if self.is_slow or is_long else NEGLIGIBLE
        if scaled() <= enough:
            return scaled()
        values = self.space.exact(case)
        if is_long and self._wrong >= _PLENTY:
            return None  # the verdict is settled, and this case would cost hundreds of evaluations
        slopes: dict[Position, arb] = {}
        for direction in (1, -1):  # at a kink, the steeper side counts
            for number in numbers:
                slope = self._slope(values, right, number, direction)
                if slope is not None and slope > slopes.get(number, -1):
                    scale += slope - slopes.get(number, 0)
                    slopes[number] = slope
                if scaled() <= enough:
                    return scaled()
            if scaled() <= 1:
                return scaled()
        if len(slopes) < len(numbers):
            return None
        self._wrong += 1
        self.effort += len(numbers)
        return scaled()

    def _numbers(self, case: Case) -> list[Position]:
        """Where the nonzero continuous numbers are, the largest first."""
        found = (
            (-abs(x), at, index)
            for at in self.space.continuous
            for index, x in enumerate(leaves(case[at]))
            if x and math.isfinite(x)
        )
        return [(at, index) for _, at, index in sorted(found)]

    def _slope(self, values: list[Any], right: arb, number: Position, direction: int) -> arb | None:
        """A bound on |x df/dx| from one side. It is 0 across a jump, which is no matter of conditioning."""
        at, index = number

        def change(step: Fraction) -> arb | None:
            moved = _scaled(values[at], lambda k: 1 + direction * step if k == index else 1)
            near = self._enclose([*values[:at], moved, *values[at + 1 :]])
            return None if near is None else arb(0) if is_infinite(near) else (near - right).abs_upper()

        if (rise := change(STEP)) is None:
            return None
        if rise > right.abs_upper() * 2.0**-36:
            smaller = change(STEP / 256)
            if smaller is None or smaller > rise * 0.9:
                return None if smaller is None else arb(0)
        return rise / float(STEP)

    def _is_on_brink(self, case: Case, right: arb, got: float) -> bool:
        """Whether the case is within rounding of a jump or an edge, though not on it: either side is fair."""
        continuous = self.space.continuous

        def differs(step: Fraction) -> bool:
            weights = (
                Fraction((-1) ** k * (3 + 5 * k % 11), 8) for k in count()
            )  # unequal, lest they cancel
            moved = [
                _scaled(value, lambda _: 1 + step * next(weights)) if at in continuous else value
                for at, value in enumerate(case)
            ]
            if not math.isfinite(got) and not self.space.admits(moved):
                return True
            if (near := self._enclose(self.space.exact(moved))) is None:
                return False
            if is_infinite(near) or is_infinite(right):
                return near != right
            return math.isfinite(got) and abs(near - got) < self._tolerance * abs(near)

        rounding = 64 * Fraction(float(self.settings.floats.eps))
        return any(differs(side * rounding) and not differs(side * _TOUCH) for side in (1, -1))


def _scaled(value: Any, factor: Callable[[int], Fraction | int]) -> Any:
    """The value with its kth number multiplied by `factor(k)`, exactly."""
    positions = count()

    def product(x: Any) -> Any:
        if (by := factor(next(positions))) == 1 or (isinstance(x, float) and math.isinf(x)):
            return x
        return by * (Fraction(x) if isinstance(x, float) else Fraction(int(x.numerator), int(x.denominator)))

    return each(product, value)
