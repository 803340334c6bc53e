"""Special functions in numpy's own arithmetic, where they have quickly converging series.

On long arrays they are quicker than scipy's, and they also work in extended precision. Most give their
values and a bound on their relative error, which is NaN outside its region.
"""

import math
from fractions import Fraction
from functools import cache

import numpy as np
import sympy as sp
from scipy import special

from numeric.arrays.exact import constant
from numeric.arrays.running.estimates import LIBM, Array, everywhere, unit, where

Bounded = tuple[Array, Array]

LONG = 2000  # lanes from which a kernel's many steps cost less than scipy's one
TABULATED = 50
_NODES = 2048  # in a unit of the table of erf
_STIRLING = tuple(sp.bernoulli(2 * k) / (2 * k * (2 * k - 1)) for k in range(1, 10))
_GAMMA_SHIFT = 14  # from here up, those terms are enough for 64 bits


def loggamma(x: Array) -> Bounded:
    """The error is relative to 1 + |value|."""
    if x.dtype == np.float64:
        return special.gammaln(x), where(x > 0, 16 * unit(x), np.nan)
    z = x + _GAMMA_SHIFT
    main = (z - 0.5) * np.log(z) - z + constant(sp.log(2 * sp.pi) / 2, x.dtype.type).value
    value = main + _polynomial(_STIRLING, 1 / (z * z)) / z - np.log(_rising(x, _GAMMA_SHIFT))
    return value, where(x > 0, 800 * unit(x), np.nan)


def gamma(x: Array) -> Bounded:
    if x.dtype == np.float64:
        return special.gamma(x), 24 * unit(x)
    z = x + _GAMMA_SHIFT
    scale = constant(sp.sqrt(2 * sp.pi), x.dtype.type).value * np.exp(_polynomial(_STIRLING, 1 / (z * z)) / z)
    value = scale * np.exp(-z) * z ** (z - 0.5) / _rising(x, _GAMMA_SHIFT)
    return value, where(x > 0, (60 + 5 * z) * np.sqrt(z / _GAMMA_SHIFT) * unit(x), np.nan)


def half_beta(a: Array) -> Bounded:
    """beta(1/2, a), from the asymptotic series of gamma(z)/gamma(z + 1/2) at a shifted z."""
    shift = 10 if a.dtype == np.float64 else 22
    if not everywhere(valid := (a > 0) & (a < 1e25)):
        a = where(valid, a, np.nan)
    w = a + (shift - 0.25)
    value = _polynomial(_half_beta_series(), 1 / (w * w)) * np.sqrt(constant(sp.pi, a.dtype.type).value / w)
    value *= _rising(a + 0.5, shift) / _rising(a, shift)
    return value, 6 * shift * unit(a)


def gamma_p(a: Array, x: Array, penalty: int = 110) -> Bounded:
    total, error = _series(a, None, x, penalty)
    if total is None:
        return error, error
    power = a * np.log(x)
    scale, more = gamma(a + 1)
    error += more + (LIBM + 3) * unit(x) * (abs(power) + x + 2 * a + 2)
    return np.exp(power - x) / scale * total, error


def gamma_q(a: Array, x: Array) -> Bounded:
    lower, error = gamma_p(a, x, penalty=250)
    value = 1 - lower
    return value, error * lower / abs(value) + unit(x)


def beta_i(a: Array, b: Array, x: Array) -> Bounded:
    total, error = _series(a, a + b, x, penalty=160)
    if total is None:
        return error, error
    power = a * np.log(x) + b * np.log1p(-x)
    scale, more = _beta(a, b)
    error += more + (LIBM + 3) * unit(x) * (1 - power)
    return np.exp(power) / (a * scale) * total, error


def erf(x: Array) -> Bounded:
    value, error = gamma_p(x.dtype.type(0.5), x * x)
    return np.copysign(value, x), error + unit(x)


def tabulated_erf(x: Array) -> Array:
    """erf to within `TABULATED` units of roundoff, by Taylor's series about the nearest node of a table."""
    if x.size < LONG:
        return special.erf(x)
    values, slopes = _erf_table()
    step = x.clip(-6, 6)
    step *= _NODES
    node = np.rint(step)
    step -= node
    place = node.astype(np.intp)
    place += 6 * _NODES
    total = node * node
    total *= 2 / 3 / _NODES**4
    total -= 1 / 3 / _NODES**2
    total *= step
    node *= 1 / _NODES**2
    total -= node
    total *= step
    total += 1
    total *= step
    total *= slopes.take(place, mode="clip")
    total += values.take(place, mode="clip")
    return total


@cache
def _erf_table() -> tuple[Array, Array]:
    x = np.arange(-6 * _NODES, 6 * _NODES + 1) / _NODES
    return special.erf(x), 2 / np.sqrt(np.pi) / _NODES * np.exp(-x * x)


def erfc(x: Array) -> Bounded:
    """By Laplace's continued fraction in the upper tail."""
    value, error = np.empty((2, x.size), x.dtype)
    is_near = np.ravel(x < 2)
    near, tail = np.ravel(x)[is_near], np.ravel(x)[~is_near]
    if len(near):
        central, drift = erf(near)
        value[is_near], error[is_near] = 1 - central, drift * abs(central) / (1 - central) + unit(x)
    if len(fraction := tail):
        for n in range(100, 0, -1):
            fraction = tail + n / 2 / fraction
        value[~is_near] = np.exp(-tail * tail) / (fraction * constant(sp.sqrt(sp.pi), x.dtype.type).value)
        error[~is_near] = (tail * tail + 2 * LIBM) * unit(x)
    return value.reshape(x.shape)[()], error.reshape(x.shape)[()]


def _beta(a: Array, b: Array) -> Bounded:
    for first, second in ((a, b), (b, a)):
        if np.ndim(first) == 0 and first == 0.5:
            return half_beta(second)
    (first, e), (second, f), (both, g) = gamma(a), gamma(b), gamma(a + b)
    return first / both * second, e + f + g + unit(a) * (a + b + 2) * np.log(a + b + 3)


def _series(a: Array, top: Array, x: Array, penalty: int) -> Bounded:
    """The sum over n of x**n (top)_n/(a + 1)_n, without (top)_n if it is None; or None if scipy is quicker.

    `penalty` is what scipy takes for a lane that is left out, in units of one term.
    """

    def converges(count: int, a: Array, top: Array, x: Array) -> Array:
        """The ratios of the first terms have a geometric mean so small that the rest do not count."""
        ratio, mean = (unit(x) / 16) ** (1 / count), math.exp(math.lgamma(count + 1) / count)
        return (x if top is None else x * (top + count / 2)) <= ratio * (a + mean)

    counts, penalty = ((16, 24, 32, 48), penalty) if x.dtype == np.float64 else ((24, 48, 96, 192, 512), 5000)
    sample = [part[:: 1 + len(part) // 256] if np.ndim(part) else part for part in (a, top, x)]
    cost, count = min((n + penalty * np.mean(~converges(n, *sample)), n) for n in counts)
    if cost + 50 > penalty:
        return None, np.full(np.broadcast(a, x, a if top is None else top).shape, np.nan, x.dtype)[()]
    total = x.dtype.type(1)
    for n in range(count, 0, -1):
        if top is not None:
            total *= top + (n - 1)
        total *= x
        total /= a + n
        total += 1
    # Each term has five roundings for each step of its index, whose mean is bounded so.
    reach = x if top is None else (top + 1) * x / (1 - x)
    return total, where(converges(count, a, top, x) & (a > 0), 6 * unit(x) * (reach + 1), np.nan)


def _rising(x: Array, count: int) -> Array:
    """x (x + 1) ... (x + count - 1) for a positive x and an even count, with the factors in pairs."""
    ends = x * (x + (count - 1))
    product = ends + (count - 2)
    for k in range(2, count // 2):
        product *= ends + k * (count - 1 - k)
    return product * ends


def _polynomial(coefficients: tuple[sp.Rational, ...], x: Array) -> Array:
    total, *rest = (constant(c, x.dtype.type).value for c in reversed(coefficients))
    for coefficient in rest:
        total *= x
        total += coefficient
    return total


@cache
def _half_beta_series() -> tuple[sp.Rational, ...]:
    """The coefficients, in 1/w**2, of sqrt(w) gamma(w + 1/4)/gamma(w + 3/4), from those of its logarithm."""
    logs = [Fraction(int(sp.euler(2 * k)), k * 4 ** (2 * k + 1)) for k in range(1, 8)]
    series = [Fraction(1)]
    for n in range(1, 8):
        series.append(sum(k * logs[k - 1] * series[n - k] for k in range(1, n + 1)) / Fraction(n))
    return tuple(map(sp.Rational, series))
