"""What is computed in Arb: constants, and the elements that floating point cannot settle."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np
import sympy as sp

from numeric.arrays.running.estimates import UNIT, Estimate, Real, unknown
from numeric.balls import compile_ball, is_accurate, is_infinite
from theorems.catalogue.closed_forms import closed_form
from theorems.deadline import OutOfTime, within
from theorems.vocabulary import summed
from theorems.vocabulary.node import rebuild

BITS = 44  # asked of an element; the first try usually gives all 53
SECONDS = 30  # for an element that needs Arb's quadrature


@lru_cache(4096)
def constant(number: sp.Expr, real: Real) -> Estimate:
    """A number, rounded to a precision."""
    ball = compile_ball(number).enclose(bits=80)
    head = float(ball)
    if is_infinite(ball) or ball == head:
        return Estimate(real(head))
    if not (is_accurate(ball, 80) and 1e-280 < abs(head) < 1e300):
        return unknown(real)
    mantissa, exponent = map(int, ball.mid().man_exp())
    tail = mantissa * Fraction(2) ** exponent - Fraction(head)
    return Estimate(real(head) + real(float(tail)), UNIT[real])


def with_closed_forms(expr: sp.Basic) -> sp.Basic:
    """Arb takes only the proved closed forms by itself. It has quicker ways than those with sums."""
    expr = rebuild(expr, [with_closed_forms(arg) for arg in expr.args])
    formula = closed_form(expr, proved_only=False)
    return expr if formula is None or formula.has(summed) else formula


def element(formulas: Sequence[sp.Expr], symbols: Sequence[sp.Symbol], values: Sequence[Any]) -> float:
    """The value by the first of some equal formulas that gives it, or NaN."""
    for formula in formulas:
        compiled = compile_ball(formula, symbols)
        enclose = partial(compiled.enclose, values, bits=BITS)
        try:
            ball = within(SECONDS, enclose) if compiled.integrates else enclose()
        except OutOfTime:
            continue
        if is_accurate(ball, BITS) or float(ball.abs_upper()) == 0:
            return float(ball)
    return np.nan


def normalised(pmv: Sequence[float]) -> list[Fraction]:
    total = sum(map(Fraction, pmv))
    return [Fraction(entry) / total for entry in pmv]
