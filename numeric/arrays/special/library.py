"""The functions that are computed on arrays, and how accurate each is.

The bounds on scipy's errors are several times the worst found against Arb; the tests measure them again.
"""

from typing import Any

import numpy as np
import sympy as sp
from scipy import special
from sympy.codegen.cfunctions import expm1, log1p

from numeric.arrays.rewriting import words
from numeric.arrays.running.estimates import Array, everywhere, where
from numeric.arrays.special import kernels
from numeric.arrays.special.functions import FLOOR, Function, Special
from theorems.vocabulary.special import beta_i, gamma_p, gamma_q


def _trusted(region: Array, bound: Array) -> Array:
    return bound if everywhere(region) else where(region, bound, np.nan)


def _depth(value: Array) -> Array:
    """A small value comes from the exponential of a large number, and has its absolute error."""
    return -np.log(value + FLOOR)


def _incomplete_gamma(a: Array, x: Array, value: Array) -> Array:
    """Far from x = a scipy subtracts large logarithms. At large a, its series stops too early."""
    gap = abs(x - a)
    far = (gap > 0.39 * a) * (a + x) * np.log(a + 2)
    region = (a > 1e-100) & ((a < 5e4) | (gap < 4 * np.sqrt(a)))
    return _trusted(region, 8 * (12 + gap + _depth(value) + far))


def _incomplete_beta(a: Array, b: Array, _: Array, value: Array) -> Array:
    """Once both parameters reach 1, scipy takes large powers of rounded numbers."""
    least = np.minimum(a, b)
    bound = 12 * (10 + _depth(value) + (least >= 1) * (a + b + 40))
    return _trusted((least > 1e-30) & (a + b < 1e12), bound)


def _log_excess(d: Array) -> Array:
    series = np.polyval([1 / (n * (n - 1)) for n in np.arange(22, 1, -1, dtype=d.dtype)], -d) * d * d
    return where(abs(d) < 0.1, series, np.where(d == -1, 1, (1 + d) * np.log1p(d) - d))


def _expit(x: Array) -> Array:
    small = np.exp(-abs(x))
    return np.where(x > 0, 1, small) / (1 + small)


def _rise(x: Array) -> Array:
    return np.maximum(x, 0)


FUNCTIONS: dict[Any, Function] = {
    expm1: Function(np.expm1, (lambda x: 1 + _rise(x),)),
    log1p: Function(np.log1p, (lambda x: 1.0 if everywhere(x >= 0) else 1 / np.minimum(1 + x, 1),)),
    words.log_excess: Function(_log_excess, (lambda d: 2 / np.minimum(1 + d, 1),), rounding=400),
    words.expit: Function(_expit, (lambda x: 0.3 + _rise(-x),), rounding=12),
    sp.floor: Function(np.floor, rounding=0),
    sp.ceiling: Function(np.ceil, rounding=0),
    sp.sign: Function(np.sign, rounding=0),
    sp.sin: Function(np.sin, monotone=False),
    sp.cos: Function(np.cos, monotone=False),
    sp.tan: Function(np.tan, monotone=False),
    sp.asin: Function(np.arcsin),
    sp.acos: Function(np.arccos),
    sp.atan: Function(np.arctan, (1.0,)),
    sp.sinh: Function(np.sinh),
    sp.cosh: Function(np.cosh),
    sp.tanh: Function(np.tanh, (1.0,)),
    sp.asinh: Function(np.arcsinh, (1.0,)),
    sp.acosh: Function(np.arccosh),
    sp.atanh: Function(np.arctanh),
    sp.erf: Special(special.erf, (1.0,), 10, kernel=kernels.erf),
    sp.erfc: Special(
        special.erfc,
        (lambda x: abs(x) * (2 * _rise(x) + 1.2),),
        lambda x, _: 30 + 3 * x * _rise(x),
        kernel=kernels.erfc,
    ),
    sp.erfinv: Special(special.erfinv, (lambda x: 1 / (1 - abs(x)),), 16),
    words.log_ndtr: Special(
        special.log_ndtr, (lambda x: 3 + 2 * x * _rise(x),), lambda x, _: 50 + 6 * x * _rise(x)
    ),
    words.exp1: Special(special.exp1, (lambda x: x + 1,), 60),
    words.i0e: Special(special.i0e, (1.0,), 30),
    words.i1e: Special(special.i1e, (1.0,), 30),
    sp.gamma: Special(
        special.gamma,
        (lambda x: _trusted(x > 0, 1.1 + x * np.sqrt(x)),),
        24,
        monotone=False,
        kernel=kernels.gamma,
    ),
    sp.loggamma: Special(special.loggamma, (3.0,), 16, kernel=kernels.loggamma, offset=1),
    words.digamma: Special(special.psi, (2.0,), lambda x, _: _trusted(x > 0, 16), offset=1),
    words.half_beta: Special(lambda a: kernels.half_beta(a)[0], (1.0,), 60, kernel=kernels.half_beta),
    gamma_p: Special(
        special.gammainc,
        (
            lambda a, x: 2 + 2 * np.sqrt(a) + _rise(a - x) * np.sqrt(a / x),
            lambda a, x: np.minimum(a, _rise(a - x) + np.sqrt(a)),
        ),
        _incomplete_gamma,
        kernel=kernels.gamma_p,
        kernel_is_quicker=True,
    ),
    gamma_q: Special(
        special.gammaincc,
        (lambda a, x: 2 + 2 * np.sqrt(a) + _rise(x - a),) * 2,
        lambda *args: 300 + _incomplete_gamma(*args),
        kernel=kernels.gamma_q,
        kernel_is_quicker=True,
    ),
    beta_i: Special(
        special.betainc,
        (lambda a, _, x: 1 - a * np.log(x), lambda a, *_: a + 1, lambda a, _, x: (a + x) / (1 - x)),
        _incomplete_beta,
        kernel=kernels.beta_i,
        kernel_is_quicker=True,
    ),
}
