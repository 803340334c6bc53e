"""Arithmetic on arrays that carries a running bound on its own rounding error."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Array = Any  # a numpy array with one entry for each lane, or a numpy scalar that all lanes share

Real = Any  # np.float64 or np.longdouble

UNIT = {real: float(np.finfo(real).eps) / 2 for real in (np.float64, np.longdouble)}
LIBM = 8  # units of roundoff: numpy keeps its elementary functions within 4 units in the last place


class Estimate:
    """Values, each within `relative` * |value| + `absolute` of the truth.

    The relative part is one number for all lanes, so that products and quotients cost nothing extra.
    A NaN in the value or its bound means "unknown". An infinite value is truly infinite.
    """

    __slots__ = ("absolute", "relative", "value")

    def __init__(self, value: Array, relative: float = 0.0, absolute: Array | None = None) -> None:
        self.value, self.relative, self.absolute = value, relative, absolute

    @property
    def is_exact(self) -> bool:
        return self.absolute is None and not self.relative

    @property
    def is_shared(self) -> bool:
        return self.value.ndim == 0

    def error(self) -> Array:
        """The whole bound, as an absolute error."""
        if not self.relative:
            return 0.0 if self.absolute is None else self.absolute
        bound = abs(self.value)
        bound *= self.relative
        return bound if self.absolute is None else bound + self.absolute

    def relative_error(self) -> Array:
        return self.relative if self.absolute is None else self.relative + self.absolute / abs(self.value)

    def within(self, tolerance: float) -> Array:
        """Where the relative error is known to be at most `tolerance`."""
        return (0.0 if self.absolute is None else self.absolute) <= abs(self.value) * (
            tolerance - self.relative
        )

    def take(self, lanes: Array) -> "Estimate":
        return Estimate(take(self.value, lanes), self.relative, take(self.absolute, lanes))


def take(values: Array, lanes: Array) -> Array:
    return values[lanes] if type(values) is np.ndarray else values


def unit(value: Array) -> float:
    """The largest relative error of one rounding in the precision of `value`."""
    return UNIT[value.dtype.type]


def unknown(real: Real) -> Estimate:
    return Estimate(real(np.nan), 0.0, real(np.nan))


def where(mask: Array, then: Array, otherwise: Array) -> Array:
    """`np.where`, which gives a scalar for scalars."""
    chosen: Array = np.where(mask, then, otherwise)
    return chosen[()]


def anywhere(mask: Array) -> bool:
    return bool(np.count_nonzero(mask) if type(mask) is np.ndarray else mask)


def everywhere(mask: Array) -> bool:
    return bool(np.count_nonzero(mask) == mask.size if type(mask) is np.ndarray else mask)


def add(a: Estimate, b: Estimate) -> Estimate:
    return _sum(a.value + b.value, a, b)


def subtract(a: Estimate, b: Estimate) -> Estimate:
    return _sum(a.value - b.value, a, b)


def _sum(value: Array, a: Estimate, b: Estimate) -> Estimate:
    if b.is_exact:
        return Estimate(value, unit(value), None if a.is_exact else a.error())
    return Estimate(value, unit(value), b.error() if a.is_exact else a.error() + b.error())


def negate(a: Estimate) -> Estimate:
    return Estimate(-a.value, a.relative, a.absolute)


def magnitude(a: Estimate) -> Estimate:
    return Estimate(abs(a.value), a.relative, a.absolute)


def multiply(a: Estimate, b: Estimate) -> Estimate:
    if a.absolute is None:
        absolute = None if b.absolute is None else b.absolute * abs(a.value)
    elif b.absolute is None:
        absolute = a.absolute * abs(b.value)
    else:
        absolute = a.absolute * (abs(b.value) + b.absolute) + b.absolute * abs(a.value)
    value = a.value * b.value
    return Estimate(value, a.relative + b.relative + unit(value), absolute)


def shift(a: Estimate, power_of_two: Estimate) -> Estimate:
    """A product that does not round."""
    factor = power_of_two.value
    return Estimate(a.value * factor, a.relative, None if a.absolute is None else a.absolute * abs(factor))


def divide(a: Estimate, b: Estimate) -> Estimate:
    value = a.value / b.value
    if b.absolute is None:
        absolute = None if a.absolute is None else a.absolute / abs(b.value)
    else:
        least = abs(b.value) - b.absolute
        absolute = abs(value) * b.absolute + (0.0 if a.absolute is None else a.absolute)
        absolute = (
            absolute / least if everywhere(least > 0) else absolute / np.where(least > 0, least, np.nan)
        )
    return Estimate(value, a.relative + b.relative + unit(value), absolute)


def weigh(weight: Estimate, a: Estimate) -> Estimate:
    """The product, which is 0 where the weight is exactly 0, whatever the other factor is."""
    product, zero = multiply(weight, a), weight.value == 0
    if not anywhere(zero):
        return product
    return select(zero & (weight.error() == 0), Estimate(weight.value), product)


def whole(a: Estimate) -> Estimate:
    """An estimate of an integer, made exact if it is close enough to tell which."""
    return Estimate(np.rint(a.value)) if everywhere(a.error() < 0.25) else a


def select(mask: Array, a: Estimate, b: Estimate) -> Estimate:
    absolute = None
    if a.absolute is not None or b.absolute is not None:
        absolute = where(mask, *(0.0 if x.absolute is None else x.absolute for x in (a, b)))
    return Estimate(where(mask, a.value, b.value), max(a.relative, b.relative), absolute)


def extreme(pick: np.ufunc, a: Estimate, b: Estimate) -> Estimate:
    """The smaller or the larger of two numbers, as `pick` says."""
    value = pick(a.value, b.value)
    if a.absolute is None and b.absolute is None:
        return Estimate(value, max(a.relative, b.relative))
    first, second = a.error(), b.error()
    apart = abs(a.value - b.value) > 2 * (first + second)
    return Estimate(value, 0.0, where(apart, np.where(value == a.value, first, second), first + second))


def merge(size: int, parts: Sequence[tuple[Array, Estimate]]) -> Estimate:
    """One estimate from several, each on its own lanes."""
    value = np.empty(size, parts[0][1].value.dtype)
    absolute = None if all(part.absolute is None for _, part in parts) else np.zeros_like(value)
    for lanes, part in parts:
        value[lanes] = part.value
        if absolute is not None:
            absolute[lanes] = 0.0 if part.absolute is None else part.absolute
    return Estimate(value, max(part.relative for _, part in parts), absolute)


def forget(a: Estimate, mask: Array | None) -> Estimate:
    """The estimate, unknown where `mask` is set."""
    if mask is None or not anywhere(mask):
        return a
    return select(mask, unknown(a.value.dtype.type), a)


def nonnegative(a: Estimate) -> Estimate:
    return forget(a, a.value < -a.error())


def mend(result: Estimate, underflowed: bool, may_be_infinite: Callable[[], Array]) -> Estimate:
    """Restore the bound after a floating-point exception, or when there are infinities about."""
    value = result.value
    if underflowed:
        floor = np.finfo(value.dtype).smallest_normal
        result = Estimate(
            value, result.relative, floor + (0 * value if result.absolute is None else result.absolute)
        )
    if everywhere(np.isfinite(value)):
        return result
    infinite = np.isinf(value)
    result = Estimate(value, 0.0, where(infinite, 0.0, result.error() + 0 * value))
    return forget(result, infinite & np.logical_not(may_be_infinite())) if anywhere(infinite) else result


def passes_infinity(*operands: Estimate) -> Array:
    """Where an operand is infinite and every sign is sure, so that an infinite result is no overflow."""
    infinite, sure = False, True
    for operand in operands:
        infinite = infinite | np.isinf(operand.value)
        sure = sure & operand.within(0.5)
    return infinite & sure
