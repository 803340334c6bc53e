"""Elementary and special functions of estimates: their own error, and how they pass on their arguments'."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp
from scipy import special
from sympy.codegen.cfunctions import expm1, log1p

from numeric.arrays import estimates, words
from numeric.arrays.estimates import LIBM, Array, Estimate, everywhere, take, unit
from theorems.vocabulary.special import beta_i, gamma_p, gamma_q

SMALL = 1e-3  # a relative change up to which first-order error analysis holds
FLOOR = 1e-270  # below this, scipy's functions may lose digits to underflow without saying so

Bound = Callable[..., Array]


@dataclass(frozen=True)
class Function:
    """A function on arrays, with what is known of its accuracy."""

    compute: Callable[..., Array]
    # Its own relative error in units of roundoff; NaN where it is not to be trusted.
    rounding: float | Bound = LIBM
    # For each argument, a bound on the condition number |x f'/f|. Without one, the function is
    # evaluated again at both ends of the argument's range.
    conditions: tuple[float | Bound | None, ...] = ()
    # An absolute error, in units of roundoff, for a function that is not accurate near its zeros.
    noise: float | Bound = 0
    monotone: bool = True
    double: bool = False  # scipy's functions compute in float64, whatever they are given

    def __call__(self, *args: Estimate) -> Estimate:
        real = args[0].value.dtype.type
        if self.double and real is not np.float64:
            result = self(*map(_in_double, args))
            return Estimate(result.value.astype(real), result.relative, result.absolute.astype(real))
        values = [arg.value for arg in args]
        value = self.compute(*values)
        relative, absolute = _at(self.rounding, values) * unit(value), FLOOR if self.double else None
        if self.noise:
            absolute = _at(self.noise, values) * unit(value)
        for position, arg in enumerate(args):
            if arg.is_exact:
                continue
            condition = self.conditions[position] if self.conditions else None
            drift = np.nan if condition is None else _at(condition, values) * arg.relative_error()
            if arg.absolute is None:
                small = drift < SMALL
            else:
                small = (drift < SMALL) & arg.within(SMALL)
            if not everywhere(small):
                change = self._change(value, values, position, arg.error(), np.logical_not(small))
                absolute, drift = (
                    change if absolute is None else absolute + change,
                    np.where(small, drift, 0)[()],
                )
            relative = relative + drift
        if type(relative) is float:
            if self.double:
                absolute = absolute + 0 * value  # an unknown value must show in its bound
            return Estimate(value, relative, absolute)
        bound = relative * abs(value)
        return Estimate(value, 0.0, bound if absolute is None else bound + absolute)

    def _change(self, value: Array, values: list[Array], position: int, error: Array, mask: Array) -> Array:
        """Where `mask` is set, how far the value moves as one argument moves within its error."""
        lanes = np.flatnonzero(mask) if np.ndim(mask) else slice(None)
        args, centre, error = [take(x, lanes) for x in values], take(value, lanes), take(error, lanes)
        x = args[position]
        reach = np.where((error == 0) | np.isinf(x), 0, error + 2 * unit(value) * abs(x))[()]
        if not self.monotone:
            reach = np.where(reach < SMALL, reach, np.nan)[()]
        ends = (self.compute(*args[:position], end, *args[position + 1 :]) for end in (x - reach, x + reach))
        change = sum(abs(end - centre) for end in ends)
        if not np.ndim(mask):
            return change
        whole = np.zeros_like(value)
        whole[lanes] = change
        return whole


def _at(bound: float | Bound, values: list[Array]) -> Array:
    return bound(*values) if callable(bound) else bound


def _in_double(a: Estimate) -> Estimate:
    value = a.value.astype(np.float64)
    if a.is_exact and everywhere(value == a.value):
        return Estimate(value)
    absolute = None if a.absolute is None else a.absolute.astype(np.float64)
    rounded = Estimate(value, a.relative + unit(value), absolute)
    return estimates.forget(rounded, abs(value - a.value) > unit(value) * abs(a.value))


def exp(a: Estimate) -> Estimate:
    value = np.exp(a.value)
    if a.is_exact:
        return Estimate(value, LIBM * unit(value))
    if not everywhere((drift := a.error()) < SMALL):
        return _exp(a)
    return Estimate(value, LIBM * unit(value), drift * value)


def log(a: Estimate) -> Estimate:
    value = np.log(a.value)
    if a.is_exact:
        return Estimate(value, LIBM * unit(value))
    drift = a.relative_error()
    if not everywhere(drift < SMALL):
        drift = np.where(a.error() == 0, 0, -np.log1p(-drift))[()]
    return Estimate(value, LIBM * unit(value), value.dtype.type(drift) if a.absolute is None else drift)


def log_add(a: Estimate, b: Estimate) -> Estimate:
    value = np.logaddexp(a.value, b.value)
    absolute = 0.0
    for x in (a, b):
        error = x.error() + LIBM * unit(value) * (1 + abs(x.value - value))
        moved = error * np.exp(np.minimum(x.value - value + 2 * error, 0))
        absolute = absolute + np.where(np.isinf(x.value), 0, moved)[()]
    return Estimate(value, unit(value), absolute)


def _trusted(region: Array, rounding: Array) -> Array:
    return rounding if everywhere(region) else np.where(region, rounding, np.nan)[()]


def _incomplete_gamma(a: Array, x: Array) -> Array:
    return _trusted((a < 1e5) & (a > 1e-12), 200 + 8 * (a * abs(np.log(x + FLOOR)) + x + a * abs(np.log(a))))


def _incomplete_beta(a: Array, b: Array, x: Array) -> Array:
    return _trusted((a + b < 1e9) & (a > 1e-12) & (b > 1e-12), 200 + 8 * (a + b))


def _scipy(compute: Callable[..., Array], rounding: float | Bound, *conditions: Any, **more: Any) -> Function:
    return Function(compute, rounding, conditions, double=True, **more)


_exp = Function(np.exp, LIBM, (abs,))
power = Function(np.power, LIBM, (lambda _, e: abs(e), lambda x, e: abs(e * np.log(x))))
sqrt = Function(np.sqrt, 1, (0.5,))

FUNCTIONS: dict[Any, Function] = {
    expm1: Function(np.expm1, LIBM, (lambda x: 1 + np.maximum(x, 0),)),
    log1p: Function(np.log1p, LIBM, (lambda x: 1 if everywhere(x >= 0) else 1 / np.minimum(1 + x, 1),)),
    sp.floor: Function(np.floor, 0),
    sp.ceiling: Function(np.ceil, 0),
    sp.sign: Function(np.sign, 0),
    sp.sin: Function(np.sin, monotone=False),
    sp.cos: Function(np.cos, monotone=False),
    sp.tan: Function(np.tan, monotone=False),
    sp.asin: Function(np.arcsin),
    sp.acos: Function(np.arccos),
    sp.atan: Function(np.arctan, LIBM, (1,)),
    sp.sinh: Function(np.sinh),
    sp.cosh: Function(np.cosh),
    sp.tanh: Function(np.tanh, LIBM, (1,)),
    sp.asinh: Function(np.arcsinh, LIBM, (1,)),
    sp.acosh: Function(np.arccosh),
    sp.atanh: Function(np.arctanh),
    sp.erf: _scipy(special.erf, 10, 1),
    sp.erfc: _scipy(
        special.erfc, lambda x: 30 + 2 * x * np.maximum(x, 0), lambda x: abs(x) * (2 * np.maximum(x, 0) + 1.2)
    ),
    words.log_ndtr: _scipy(special.log_ndtr, lambda x: 30 + 4 * x * np.maximum(x, 0)),
    words.exp1: _scipy(special.exp1, 60, lambda x: x + 1),
    words.i0e: _scipy(special.i0e, 30, 1),
    words.i1e: _scipy(special.i1e, 30, 1),
    sp.erfinv: _scipy(special.erfinv, 30),
    sp.gamma: _scipy(special.gamma, 60, lambda x: _trusted(x > 0, 1 + x * np.log(x + 1)), monotone=False),
    sp.loggamma: _scipy(special.loggamma, 30, noise=30),
    words.digamma: _scipy(special.psi, lambda x: _trusted(x > 0, 30), noise=30),
    gamma_p: _scipy(special.gammainc, _incomplete_gamma, None, lambda a, _: a),
    gamma_q: _scipy(special.gammaincc, _incomplete_gamma, None, lambda _, x: x + 1),
    beta_i: _scipy(special.betainc, _incomplete_beta, None, None, lambda a, _, x: a / (1 - x)),
}
