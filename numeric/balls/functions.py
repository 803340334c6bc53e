"""sympy's functions and constants, on every kind of number."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy as sp
from flint import acb, arb, fmpq, fmpz
from sympy.codegen.cfunctions import expm1, log1p

from numeric.balls import incomplete
from numeric.balls.arithmetic import (
    HALF,
    INF,
    NEG_INF,
    ONE,
    UNKNOWN,
    ZERO,
    Infinity,
    Number,
    Varying,
    absolute,
    ball,
    exp,
    floor,
    hull,
    inverse,
    is_complex,
    is_finite,
    is_point,
    is_zero,
    larger,
    log,
    power,
    sign,
    smaller,
)
from numeric.balls.germs import Germ
from numeric.balls.intervals import Interval
from numeric.balls.polar import Polar, near_one, rectangle
from theorems.vocabulary.special import beta_i, gamma_p, gamma_q

Function = Callable[..., Number]
EXACT_FACTORIALS = 300


def _everywhere(z: acb) -> bool:
    return True


def _right_of(edge: int) -> Callable[[acb], bool]:
    return lambda z: z.real > edge


def _inside_unit(z: acb) -> bool:
    return abs(z.real) < 1


def _off_imaginary_cuts(z: acb) -> bool:
    return not z.real.contains(0) or abs(z.imag) < 1


def _unary(
    name: str,
    analytic: Callable[[acb], bool] = _everywhere,
    at_zero: Number = None,
    limits: Callable[[], tuple[Number, Number]] = lambda: (UNKNOWN, UNKNOWN),
) -> Function:
    """Arb's function of that name. `analytic` tells that a complex ball is clear of its branch cuts."""

    def function(x: Number) -> Number:
        if at_zero is not None and is_zero(x):
            return at_zero
        if type(x) is Infinity:
            return limits()[x is INF]
        if isinstance(x, Varying):
            return x.apply(name)
        if type(x) is acb and not (analytic(x) and hasattr(x, name)):
            return UNKNOWN
        return getattr(ball(x), name)()

    return function


def _of_balls(function: Function, analytic: Callable[[acb], bool] = _everywhere) -> Function:
    """A function of complex balls, where it is real. Only its last argument may be off the real line."""

    def wrapped(*args: Number) -> Number:
        *parameters, x = (arg.ball() if isinstance(arg, Varying) else arg for arg in args)
        if type(x) is Infinity or any(type(p) in (acb, Infinity) for p in parameters):
            return UNKNOWN
        if type(x) is acb:
            return function(*map(acb, parameters), x) if analytic(x) else UNKNOWN
        result = function(*map(acb, parameters), acb(x))
        real = result.real if result.imag.is_zero() or analytic(acb(x)) else UNKNOWN
        return Interval.of(real) if any(type(arg) is Interval for arg in args) else real

    return wrapped


_arb_erfc = _unary("erfc", at_zero=ONE, limits=lambda: (fmpq(2), ZERO))
_arb_erf = _unary("erf", at_zero=ZERO, limits=lambda: (-ONE, ONE))
_arb_gamma = _unary("gamma", limits=lambda: (UNKNOWN, INF))
_arb_expm1 = _unary("expm1", at_zero=ZERO, limits=lambda: (-ONE, INF))
_arb_log1p = _unary("log1p", _right_of(-1), ZERO, lambda: (UNKNOWN, INF))
loggamma = _unary("lgamma", _right_of(0), limits=lambda: (UNKNOWN, INF))


def erfc(x: Number) -> Number:
    """Far out, and off the real line, Arb's own bound on the effect of the radius is too crude."""
    if type(x) is acb or (type(x) is arb and abs(x) > 100):
        if x.real < 0:
            return 2 - erfc(-x)
        if is_finite(scaled := far_erfcx(x)):
            return exp(-x * x) * scaled
        slope = -2 * (-x * x).exp() / arb.const_sqrt_pi()
        return x.mid().erfc() + slope * (x - x.mid())
    return _arb_erfc(x)


def far_erfcx(z: Number) -> Number:
    """exp(z**2) erfc(z), by the first term of its asymptotic series. The error is at most the next term."""
    if type(z := rectangle(z)) is not acb or not z.real > abs(z.imag).max(arb(2)):
        return UNKNOWN
    return inverse(z * arb.const_sqrt_pi()) * near_one(1 / (2 * z.abs_lower() ** 2))


def erf(x: Number) -> Number:
    return 1 - erfc(x) if type(x) is acb else _arb_erf(x)


def gamma(x: Number) -> Number:
    if type(x) is fmpq and x.q == 1 and 0 < x <= EXACT_FACTORIALS:
        return fmpq(fmpz.fac_ui(int(x) - 1))
    return exp(loggamma(x)) if isinstance(x, Varying) and x.sign == 1 else _arb_gamma(x)


def binomial(n: Number, k: Number) -> Number:
    if is_zero(k) or (is_zero(n - k) and sign(n) == 1):
        return ONE
    if type(k) is fmpq and k.q == 1 and type(n) is fmpq:
        if k < 0 or (n.q == 1 and 0 <= n < k):
            return ZERO
        if n.q == 1 and 0 <= n <= 10 * EXACT_FACTORIALS:
            return fmpq(fmpz.bin_uiui(int(n), int(k)))
        if n < 0:
            return power(-ONE, k) * binomial(k - n - 1, k)
    return gamma(n + 1) * inverse(gamma(k + 1) * gamma(n - k + 1))


def _exp_minus_one(x: Number) -> Number:
    if type(x) is Polar and (size := abs(rectangle(x))) < HALF:
        return x * near_one(size)
    return exp(x) - 1 if type(x) is Germ or is_complex(x) else _arb_expm1(x)


def _log_one_plus(x: Number) -> Number:
    return log(1 + x) if type(x) in (fmpq, Germ) else _arb_log1p(x)


def _step(below: Number, at: Number, above: Number, x: Number) -> Number:
    if (direction := sign(x)) is None:
        return UNKNOWN if type(x) is acb or not x.is_finite() else hull(hull(below, above), at)
    return (below, at, above)[direction + 1]


def _hyperbolic(name: str, formula: Function, at_zero: Number) -> Function:
    direct = _unary(name, at_zero=at_zero)
    return lambda x: formula(x) if type(x) in (Germ, Infinity) else direct(x)


def _tanh(x: Number) -> Number:
    return -_tanh(-x) if sign(x) == -1 else 2 * inverse(1 + exp(-2 * x)) - 1


def _beta(a: Number, b: Number) -> Number:
    return gamma(a) * gamma(b) * inverse(gamma(a + b))


def _beta_between(a: Number, b: Number, lo: Number, hi: Number) -> Number:
    if type(hi) is fmpq and hi == 1:
        return incomplete.beta_i(b, a, 1 - lo)
    return incomplete.beta_i(a, b, hi) - incomplete.beta_i(a, b, lo)


def _betainc(a: Number, b: Number, lo: Number, hi: Number) -> Number:
    if sign(a) == sign(b) == 1:
        return _beta(a, b) * _beta_between(a, b, lo, hi)
    from_zero = _of_balls(lambda a, b, x: x.beta_lower(a, b), lambda z: 0 < z.real < 1)
    return from_zero(a, b, hi) - (ZERO if is_zero(lo) and sign(a) == 1 else from_zero(a, b, lo))


def _uppergamma(a: Number, x: Number) -> Number:
    if sign(a) == 1:
        return gamma(a) * incomplete.gamma_q(a, x)
    if is_zero(x) or x is INF:
        return ZERO if x is INF else INF if sign(a) is not None else UNKNOWN
    if type(x) is Germ and x.is_large():
        return incomplete.far_upper_gamma(a, x)
    if type(x) is Interval and is_point(a):
        return x.monotone(lambda end: _uppergamma(a, end))
    if type(x) is acb and x.real > 0:
        return _uppergamma(a, x.real.mid()) - power(x, a - 1) * exp(-x) * (x - x.real.mid())
    return _of_balls(lambda a, x: x.gamma_upper(a), _right_of(0))(a, x)


def _lowergamma(a: Number, x: Number) -> Number:
    return gamma(a) * incomplete.gamma_p(a, x) if sign(a) == 1 else gamma(a) - _uppergamma(a, x)


def _expint(n: Number, x: Number) -> Number:
    if is_zero(x):
        return inverse(n - 1) if sign(n - 1) == 1 else INF
    return ZERO if x is INF else power(x, n - 1) * _uppergamma(1 - n, x)


def _ei(x: Number) -> Number:
    if is_zero(x):
        return NEG_INF
    return -_uppergamma(ZERO, -x) if sign(x) == -1 else _unary("ei", _right_of(0))(x)


def _hyper(top: tuple[Number, ...], bottom: tuple[Number, ...], x: Number) -> Number:
    def series(*args: acb) -> acb:
        *parameters, z = args
        if (len(top), len(bottom)) != (2, 1):
            return z.hypgeom(parameters[: len(top)], parameters[len(top) :])
        a, b, c = *top, *bottom
        gaps = {"ab": a - b, "ac": a - c, "bc": b - c, "abc": a + b - c}
        whole = {name: type(gap) is fmpq and gap.q == 1 for name, gap in gaps.items()}
        return z.hypgeom_2f1(*parameters, **whole)

    return _of_balls(series, lambda z: len(top) <= len(bottom) or z.real < 1)(*top, *bottom, x)


def _polygamma(n: Number, x: Number) -> Number:
    if is_zero(n):
        return _unary("digamma")(x)
    whole = type(n) is fmpq and n.q == 1 and n > 0
    return _of_balls(lambda n, z: z.polygamma(n), _right_of(0))(n, x) if whole else UNKNOWN


def _bessel(kind: str) -> Function:
    return _of_balls(lambda order, z: getattr(z, f"bessel_{kind}")(order), _right_of(0))


CONSTANTS: dict[Any, Callable[[], Number]] = {
    sp.pi: arb.pi,
    sp.E: arb.const_e,
    sp.EulerGamma: arb.const_euler,
    sp.Catalan: arb.const_catalan,
    sp.GoldenRatio: lambda: (1 + arb(5).sqrt()) / 2,
    sp.oo: lambda: INF,
    -sp.oo: lambda: NEG_INF,
    **dict.fromkeys((sp.nan, sp.zoo, sp.I), lambda: UNKNOWN),
}

_ON_RECTANGLES: dict[Any, Function] = {
    log1p: _log_one_plus,
    sp.Abs: absolute,
    **dict.fromkeys((sp.re, sp.conjugate), lambda x: x),
    sp.im: lambda x: ZERO if is_finite(x) else UNKNOWN,
    sp.Max: lambda *args: reduce(larger, args),
    sp.Min: lambda *args: reduce(smaller, args),
    sp.floor: floor,
    sp.ceiling: lambda x: -floor(-x),
    sp.frac: lambda x: x - floor(x),
    sp.Mod: lambda x, m: x - m * floor(x * inverse(m)),
    sp.sign: lambda x: _step(-ONE, ZERO, ONE, x),
    sp.Heaviside: lambda x, at=HALF: _step(ZERO, at, ONE, x),
    sp.KroneckerDelta: lambda i, j: _step(ZERO, ONE, ZERO, i - j),
    sp.sin: _unary("sin", at_zero=ZERO),
    sp.cos: _unary("cos", at_zero=ONE),
    sp.tan: _unary("tan", at_zero=ZERO),
    sp.cot: _unary("cot"),
    sp.sec: _unary("sec"),
    sp.csc: _unary("csc"),
    sp.asin: _unary("asin", _inside_unit, ZERO),
    sp.acos: _unary("acos", _inside_unit),
    sp.atan: _unary("atan", _off_imaginary_cuts, ZERO, lambda: (-arb.pi() / 2, arb.pi() / 2)),
    sp.acot: lambda x: FUNCTIONS[sp.atan](inverse(x)),
    sp.sinh: _hyperbolic("sinh", lambda x: (exp(x) - exp(-x)) * HALF, ZERO),
    sp.cosh: _hyperbolic("cosh", lambda x: (exp(x) + exp(-x)) * HALF, ONE),
    sp.tanh: _hyperbolic("tanh", _tanh, ZERO),
    sp.coth: lambda x: inverse(FUNCTIONS[sp.tanh](x)),
    sp.asinh: _unary("asinh", _off_imaginary_cuts, ZERO, lambda: (NEG_INF, INF)),
    sp.acosh: _unary("acosh", _right_of(1), limits=lambda: (UNKNOWN, INF)),
    sp.atanh: lambda x: (_log_one_plus(x) - _log_one_plus(-x)) * HALF,
    sp.erf: erf,
    sp.erfi: _unary("erfi", at_zero=ZERO),
    sp.erfinv: _unary("erfinv", at_zero=ZERO),
    sp.erfcinv: _unary("erfcinv"),
    sp.erfc: erfc,
    sp.gamma: gamma,
    sp.loggamma: loggamma,
    sp.factorial: lambda n: gamma(n + 1),
    sp.binomial: binomial,
    sp.RisingFactorial: lambda x, n: binomial(x + n - 1, n) * gamma(n + 1),
    sp.harmonic: lambda n: _polygamma(ZERO, n + 1) + arb.const_euler(),
    sp.polygamma: _polygamma,
    sp.beta: lambda a, b=None: _beta(a, a if b is None else b),
    sp.betainc: _betainc,
    sp.betainc_regularized: _beta_between,
    sp.lowergamma: _lowergamma,
    sp.uppergamma: _uppergamma,
    gamma_p: incomplete.gamma_p,
    gamma_q: incomplete.gamma_q,
    sp.Ei: _ei,
    sp.expint: _expint,
    sp.Si: _unary("si", at_zero=ZERO),
    sp.Ci: _unary("ci", _right_of(0)),
    sp.LambertW: _unary("lambertw", _right_of(0), ZERO),
    sp.zeta: lambda s, a=ONE: _of_balls(lambda a, z: z.zeta(a), lambda _: sign(a) == 1)(a, s),
    sp.polylog: _of_balls(lambda s, z: z.polylog(s), lambda z: z.real < 1),
    sp.hyper: _hyper,
    sp.besseli: _bessel("i"),
    sp.besselj: _bessel("j"),
    sp.besselk: _bessel("k"),
    sp.bessely: _bessel("y"),
}


def _unwrapping(function: Function) -> Function:
    return lambda *args: function(*map(rectangle, args))


FUNCTIONS: dict[Any, Function] = {
    **{name: _unwrapping(function) for name, function in _ON_RECTANGLES.items()},
    sp.Pow: power,
    sp.exp: exp,
    sp.log: log,
    expm1: _exp_minus_one,
    beta_i: incomplete.beta_i,
}
