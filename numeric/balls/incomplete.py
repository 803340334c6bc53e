"""The regularised incomplete gamma and beta functions and their densities, for parameters of any size.

Arb's own lose their relative accuracy in a far tail, so the smaller side is summed as a positive series.
"""

import math
from collections.abc import Callable
from functools import partial

from flint import acb, arb, ctx, fmpq

from numeric.balls.arithmetic import (
    HALF,
    INF,
    ONE,
    SHARE,
    UNKNOWN,
    ZERO,
    Number,
    compare,
    exp,
    inverse,
    is_complex,
    is_finite,
    is_point,
    is_zero,
    log,
    power,
    sign,
)
from numeric.balls.germs import ORDER, Germ, germ, polynomial
from numeric.balls.intervals import Interval
from numeric.balls.polar import near_one, rectangle

Function = Callable[[Number], Number]
_SHORT_SERIES, _LONGEST_SERIES = 2048, 2**21
_MOST_EXTRA_BITS = 1200


def log_gamma_density(a: Number, x: Number) -> Number:
    return _log_kernel(a - 1, ZERO, ONE, x) - _log_gamma(a)


def log_beta_density(a: Number, b: Number, x: Number) -> Number:
    if is_zero(a - 1) or is_zero(b - 1):
        return _log_kernel(a - 1, b - 1, ZERO, x) + log(a * b)
    return _log_kernel(a - 1, b - 1, ZERO, x) + _log_gamma(a + b) - _log_gamma(a) - _log_gamma(b)


def _log_gamma(a: Number) -> Number:
    if type(a) is acb:
        return a.lgamma() if a.real > 0 else UNKNOWN
    return arb(a).lgamma() if is_point(a) else a.apply("lgamma")


def _log_kernel(p: Number, q: Number, r: Number, x: Number) -> Number:
    """p log x + q log(1 - x) - r x. The terms cancel near the peak, so a wide x gets care."""

    def at(x: Number) -> Number:
        return (ZERO if is_zero(p) else p * log(x)) + (ZERO if is_zero(q) else q * log(1 - x)) - r * x

    if not (is_point(p) and is_point(q) and p > 0 and q >= 0 and q + r > 0):
        return at(x)
    if type(x) is Interval:
        return x.unimodal(at, p / (p + q) if is_zero(r) else p)
    if type(x) is not acb or not (direct := at(x)).is_finite():
        return at(x)
    mid, step = x.mid(), x - x.mid()
    slope, bend = p / mid - r, p * (step / x) ** 2
    if not is_zero(q):
        slope, bend = slope - q / (1 - mid), bend + q * (step / (1 - x)) ** 2
    centred = at(mid) + slope * step - bend / 2
    return centred if centred.is_finite() and centred.rad() < direct.rad() else direct


def gamma_p(a: Number, x: Number) -> Number:
    if not (is_point(a) and a > 0):
        return UNKNOWN
    if x is INF or is_zero(x):
        return ONE if x is INF else ZERO
    if type(x) is Germ and x.is_large():
        return 1 - gamma_q(a, x)
    if type(x) is Germ and is_zero(x.limit()):
        return _near_zero(a, lambda k: -ONE, SHARE, x) * arb(a).rgamma()
    if type(x) is acb and abs(x) < HALF:
        return power(x, a) * arb(a + 1).rgamma() * near_one(x.abs_upper().expm1())
    if type(x) is acb and _is_far(a, x):
        return 1 - gamma_q(a, x)
    if not is_point(x):
        return _spread(partial(gamma_p, a), lambda z: exp(log_gamma_density(a, z)), x, INF)
    if not x < a + 1:
        return 1 - gamma_q(a, x) if x > a else UNKNOWN
    first, z, b = arb(exp(log_gamma_density(a + 1, x))), arb(x), arb(a + 1)
    if (
        _series_length(float(z), 1.0, 0.0, float(b), ctx.prec) is None
        and (lost := _lost_bits(first)) is not None
    ):
        return _complement(partial(gamma_q, a), exp(log_gamma_density(a, x)), x, lost)
    return first * falling_series(lambda k: z / (b + k))


def gamma_q(a: Number, x: Number) -> Number:
    if not (is_point(a) and a > 0):
        return UNKNOWN
    if x is INF or is_zero(x):
        return ZERO if x is INF else ONE
    if type(x) is Germ:
        return far_upper_gamma(a, x) * arb(a).rgamma() if x.is_large() else 1 - gamma_p(a, x)
    if type(x) is acb and _is_far(a, x):
        return exp(log_gamma_density(a, x)) * near_one(abs(a - 1) / (x.abs_lower() - abs(a - 1)))
    if not is_point(x):
        return _spread(partial(gamma_q, a), lambda z: -exp(log_gamma_density(a, z)), x, INF)
    return arb(x).gamma_upper(arb(a), regularized=1) if x > 0 else 1 - gamma_p(a, x) if x < a else UNKNOWN


def _is_far(a: Number, x: acb) -> bool:
    """Whether Q is within a third of the density."""
    return bool(x.real > 4 * abs(a - 1) + 1)


def far_upper_gamma(a: Number, x: Germ) -> Number:
    """The upper incomplete gamma function, which lies between f and f/(1 - (a - 1)/x) for its integrand f."""
    return exp(_log_kernel(a - 1, ZERO, ONE, x)) * inverse(1 - (a - 1) * SHARE * inverse(x))


def beta_i(a: Number, b: Number, x: Number) -> Number:
    if not (is_point(a) and is_point(b) and a > 0 and b > 0 and is_finite(x)):
        return UNKNOWN
    if is_zero(x) or is_zero(x - 1):
        return x
    if type(x) is Germ and is_zero(x.limit()):
        front = exp(_log_gamma(a + b) - _log_gamma(a) - _log_gamma(b))
        return _near_zero(a, lambda k: k + 1 - b, power(1 - x.ball(), b - 1 - ORDER), x) * front
    if type(x) is Germ and is_zero(x.limit() - 1):
        return 1 - beta_i(b, a, 1 - x)
    if (
        is_complex(x)
        and (doubt := (1 - rectangle(x).abs_upper()) ** -abs(arb(b - 1)) - 1) < HALF
        and abs(rectangle(x)) < HALF
    ):
        return power(x, a) * exp(_log_gamma(a + b) - _log_gamma(a + 1) - _log_gamma(b)) * near_one(doubt)
    if not is_point(x):
        return _spread(partial(beta_i, a, b), lambda z: exp(log_beta_density(a, b, z)), rectangle(x), ONE)
    if compare(x, (a + 1) / (a + b + 2)) == 1:
        return UNKNOWN if x > 1 else 1 - beta_i(b, a, 1 - x)
    if (direct := _beta_series(a, b, x)) is not None:
        return direct
    slope = exp(log_beta_density(a, b, x))
    lost = _lost_bits(arb(slope * x * (1 - x) / a))
    if lost is not None and _series_length(
        float(arb(1 - x)), float(arb(a + b)), 1.0, float(arb(b + 1)), ctx.prec + 2 * lost
    ):
        return _complement(lambda z: _beta_series(b, a, 1 - z), slope, x, lost)
    return arb(x).beta_lower(arb(a), arb(b), regularized=1)


def _beta_series(a: Number, b: Number, x: Number) -> arb | None:
    """The series in x, if it is short. Arb bounds what is left of it."""
    length = _series_length(float(arb(x)), float(arb(a + b)), 1.0, float(arb(a + 1)), ctx.prec)
    if length is None:
        return None
    first = power(x, a) * exp(b * log(1 - x) + _log_gamma(a + b) - _log_gamma(a + 1) - _log_gamma(b))
    return first * acb(x).hypgeom([a + b, ONE], [a + 1], n=length).real


def _series_length(x: float, top: float, growth: float, bottom: float, bits: int) -> int | None:
    """Roughly how many terms a series needs whose ratios are x (top + growth k)/(bottom + k), if few."""
    length, size = 0, 0.0
    while length < _SHORT_SERIES + 4 * bits:
        step = max(2, length // 4)
        middle, length = length + (step - 1) / 2, length + step
        size += step * math.log2(max(1e-300, x * (top + growth * middle) / (bottom + middle)))
        if size < -bits - 8:
            return length
    return None


def falling_series(ratio: Callable[[int], Number]) -> arb:
    """1 + r(0) + r(0) r(1) + ..., for ratios that are not negative and do not rise."""
    term = result = arb(1)
    negligible = arb(2) ** -ctx.prec
    for k in range(_LONGEST_SERIES):
        if (r := ratio(k)) == 0 or (term < negligible and r < 1):
            break
        term *= r
        result += term
    return result + term * r / (1 - r) * SHARE if r < 1 else UNKNOWN


def _lost_bits(size: arb) -> int | None:
    """The bits that cancel when a probability of about this size is taken from 1, if not too many."""
    lost = -size.log() / arb.const_log2()
    return max(0, math.ceil(float(lost))) if lost < _MOST_EXTRA_BITS else None


def _complement(other_tail: Function, slope: Number, x: Number, lost: int) -> arb:
    centre = x if type(x) is fmpq else x.mid().fmpq()
    with ctx.workprec(ctx.prec + lost):
        other = other_tail(centre)
        return UNKNOWN if other is None else 1 - other + slope * (x - centre)


def _near_zero(a: Number, growth: Callable[[int], Number], remainder: arb, x: Germ) -> Number:
    """The integral of s**(a - 1) g(s) up to x, where g's derivative k + 1 at 0 is growth(k) times its kth."""
    taylor = [ONE]
    for k in range(ORDER):
        taylor.append(taylor[-1] * growth(k) / (k + 1))
    taylor[-1] *= remainder
    return (
        power(x, a) * polynomial([c / (a + k) for k, c in enumerate(taylor)], x) if sign(x) == 1 else UNKNOWN
    )


def _spread(function: Function, slope: Function, x: Number, end: Number) -> Number:
    """A monotone function on [0, end] of an argument that is not a point, by the mean value theorem."""
    if type(x) is Interval:
        return x.within(0, x.hi if end is INF else end).monotone(function)
    if type(x) is acb:
        inside = x.real > 0 and compare(x, end) == -1
        return function(x.real.mid()) + slope(x) * (x - x.real.mid()) if inside else UNKNOWN
    if type(x) is not Germ or not is_finite(centre := x.limit()):
        return UNKNOWN
    return function(centre) + germ([(x.stretch.one, slope(x.ball().union(centre)))]) * (x - centre)
