"""Functions of estimates: their own error, and how they pass on that of their arguments."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from numeric.arrays.running.estimates import (
    LIBM,
    UNIT,
    Array,
    Estimate,
    anywhere,
    everywhere,
    take,
    unit,
    where,
)
from numeric.arrays.special.kernels import LONG

SMALL = 1e-4  # a relative change up to which first-order error analysis holds
FLOOR = 1e-270  # below this, special functions may lose digits to underflow without saying so

Bound = float | Callable[..., Array]


@dataclass(frozen=True, eq=False)
class Function:
    """One of numpy's functions, which work in the precision of their arguments."""

    compute: Callable[..., Array]
    # For each argument, a bound on the condition number |x f'/f|. Without them, or where they give a large
    # change, the function is evaluated again at both ends of the argument's range.
    conditions: tuple[Bound, ...] = ()
    rounding: Bound = LIBM  # its own relative error, in units of roundoff
    monotone: bool = True
    starts_at_zero: bool = False  # the range of a positive argument is cut off there

    def __call__(self, *args: Estimate) -> Estimate:
        values = [arg.value for arg in args]
        value, relative = self.evaluate(values)
        absolute = None
        for position, arg in enumerate(args):
            if arg.is_exact:
                continue
            condition = _at(self.conditions[position], values) if self.conditions else np.nan
            shift = arg.relative_error()
            drift = condition * shift
            if not everywhere(small := drift + shift < SMALL):
                change = self._change(value, values, position, arg.error(), np.logical_not(small))
                absolute = change if absolute is None else absolute + change
                drift = where(small, drift, 0)
            relative = relative + drift
        return self.bounded(value, relative, absolute)

    def evaluate(self, values: list[Array]) -> tuple[Array, Array]:
        """The values at exact arguments, and their relative error."""
        value = self.compute(*values)
        return value, _at(self.rounding, values) * unit(value)

    def bounded(self, value: Array, relative: Array, absolute: Array | None) -> Estimate:
        if type(relative) is float:
            return Estimate(value, relative, absolute)
        bound = relative * abs(value)
        return Estimate(value, 0.0, bound if absolute is None else bound + absolute)

    def _change(self, value: Array, values: list[Array], position: int, error: Array, mask: Array) -> Array:
        """Where `mask` is set, how far the value moves as one argument moves within its error."""
        lanes = np.flatnonzero(mask) if np.ndim(mask) else slice(None)
        args, centre, error = [take(x, lanes) for x in values], take(value, lanes), take(error, lanes)
        x = args[position]
        reach = where((error == 0) | np.isinf(x), 0, error + 2 * unit(value) * abs(x))
        if not self.monotone:
            reach = where(reach < SMALL, reach, np.nan)
        change = 0
        low = where((x >= 0) & (x < reach), 0, x - reach) if self.starts_at_zero else x - reach
        for end in (low, x + reach):
            moved, relative = self.evaluate([*args[:position], end, *args[position + 1 :]])
            change += abs(moved - centre) + relative * abs(moved)
        if not np.ndim(mask):
            return change
        whole = np.zeros_like(value)
        whole[lanes] = change
        return whole


@dataclass(frozen=True, eq=False)
class Special(Function):
    """One of scipy's, which work in float64. `rounding` also gets the value, and is NaN where unsafe."""

    kernel: Callable[..., tuple[Array, Array]] | None = None  # used in extended precision, where it applies
    kernel_is_quicker: bool = False
    offset: float = 0  # errors are relative to |value| + offset, for a function that is inexact at its zeros

    def evaluate(self, values: list[Array]) -> tuple[Array, Array]:
        extended = values[0].dtype != np.float64
        if self.kernel is None or not (extended or (self.kernel_is_quicker and _lanes(values) >= LONG)):
            return self._by_scipy(values)
        with np.errstate(all="ignore"):
            value, relative = self.kernel(*values)
            good = (relative < 3e-13) & (abs(value) + self.offset > FLOOR) & np.isfinite(value)
        if np.ndim(good) == 0:
            return (value, relative) if good else self._by_scipy(values)
        lanes, relative = np.flatnonzero(~good), relative + np.zeros_like(value)
        value[lanes], relative[lanes] = self._by_scipy([take(x, lanes) for x in values])
        return value, relative

    def _by_scipy(self, values: list[Array]) -> tuple[Array, Array]:
        real = values[0].dtype.type
        doubles = values if real is np.float64 else [x.astype(np.float64) for x in values]
        value = self.compute(*doubles)
        relative = _at(self.rounding, [*doubles, value]) * UNIT[np.float64]
        if real is np.float64:
            return value, relative
        for x, double, condition in zip(values, doubles, self.conditions, strict=True):
            drift = np.where(abs(x - double) <= unit(double) * abs(x), unit(double), np.nan)
            relative = relative + where(x == double, 0, drift * _at(condition, doubles))
        return value.astype(real), relative

    def bounded(self, value: Array, relative: Array, absolute: Array | None) -> Estimate:
        if anywhere(overflowed := np.isinf(value)):  # scipy does not report it
            value = where(overflowed, np.nan, value)
        bound = relative * (abs(value) + self.offset if self.offset else abs(value)) + FLOOR
        return Estimate(value, 0.0, bound if absolute is None else bound + absolute)


def _at(bound: Bound, values: list[Array]) -> Any:
    return bound(*values) if callable(bound) else bound


def _lanes(values: list[Array]) -> int:
    return max(x.size for x in values)


power = Function(np.power, (lambda _, e: abs(e), lambda x, e: abs(e * np.log(x))), starts_at_zero=True)
sqrt = Function(np.sqrt, (0.5,), rounding=1, starts_at_zero=True)
_exp = Function(np.exp, (abs,))


def exp(a: Estimate) -> Estimate:
    value = np.exp(a.value)
    if a.is_exact:
        return Estimate(value, LIBM * unit(value))
    drift = a.error()
    return Estimate(value, LIBM * unit(value), drift * value) if everywhere(drift < SMALL) else _exp(a)


def log(a: Estimate) -> Estimate:
    value = np.log(a.value)
    if a.is_exact:
        return Estimate(value, LIBM * unit(value))
    drift = value.dtype.type(a.relative) if a.absolute is None else a.relative_error()
    if not everywhere(drift < SMALL):
        drift = where(a.error() == 0, 0, -np.log1p(-drift))
    return Estimate(value, LIBM * unit(value), drift)


def log_add(a: Estimate, b: Estimate) -> Estimate:
    value = np.logaddexp(a.value, b.value)
    absolute: Array = 0.0
    for x in (a, b):
        error = x.error() + LIBM * unit(value) * (1 + abs(x.value - value))
        moved = error * np.exp(np.minimum(x.value - value + 2 * error, 0))
        absolute = absolute + where(np.isinf(x.value), 0, moved)
    return Estimate(value, unit(value), absolute)
