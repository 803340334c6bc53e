"""sympy's functions and constants, on every kind of number."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy as sp
from flint import acb, arb, fmpq
from sympy.codegen.cfunctions import expm1, log1p

from numeric.balls import incomplete, special
from numeric.balls.adapters import Function, inside_unit, of_balls, off_imaginary_cuts, right_of, unary
from numeric.balls.arithmetic import (
    HALF,
    INF,
    NEG_INF,
    ONE,
    UNKNOWN,
    ZERO,
    Infinity,
    Number,
    absolute,
    exp,
    floor,
    hull,
    inverse,
    is_complex,
    is_finite,
    larger,
    log,
    power,
    sign,
    smaller,
)
from numeric.balls.germs import Germ
from numeric.balls.polar import Polar, near_one, rectangle
from theorems.vocabulary.special import beta_i, gamma_p, gamma_q

_arb_expm1 = unary("expm1", at_zero=ZERO, limits=lambda: (-ONE, INF))
_arb_log1p = unary("log1p", right_of(-1), ZERO, lambda: (UNKNOWN, INF))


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
    direct = unary(name, at_zero=at_zero)
    return lambda x: formula(x) if type(x) in (Germ, Infinity) else direct(x)


def _tanh(x: Number) -> Number:
    return -_tanh(-x) if sign(x) == -1 else 2 * inverse(1 + exp(-2 * x)) - 1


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

_ON_RECTANGLES: dict[Any, Any] = {
    log1p: _log_one_plus,
    sp.Abs: absolute,
    sp.re: lambda x: x,
    sp.conjugate: lambda x: x,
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
    sp.sin: unary("sin", at_zero=ZERO),
    sp.cos: unary("cos", at_zero=ONE),
    sp.tan: unary("tan", at_zero=ZERO),
    sp.cot: unary("cot"),
    sp.sec: unary("sec"),
    sp.csc: unary("csc"),
    sp.asin: unary("asin", inside_unit, ZERO),
    sp.acos: unary("acos", inside_unit),
    sp.atan: unary("atan", off_imaginary_cuts, ZERO, lambda: (-arb.pi() / 2, arb.pi() / 2)),
    sp.acot: lambda x: FUNCTIONS[sp.atan](inverse(x)),
    sp.sinh: _hyperbolic("sinh", lambda x: (exp(x) - exp(-x)) * HALF, ZERO),
    sp.cosh: _hyperbolic("cosh", lambda x: (exp(x) + exp(-x)) * HALF, ONE),
    sp.tanh: _hyperbolic("tanh", _tanh, ZERO),
    sp.coth: lambda x: inverse(FUNCTIONS[sp.tanh](x)),
    sp.asinh: unary("asinh", off_imaginary_cuts, ZERO, lambda: (NEG_INF, INF)),
    sp.acosh: unary("acosh", right_of(1), limits=lambda: (UNKNOWN, INF)),
    sp.atanh: lambda x: (_log_one_plus(x) - _log_one_plus(-x)) * HALF,
    sp.erf: special.erf,
    sp.erfi: unary("erfi", at_zero=ZERO),
    sp.erfinv: unary("erfinv", at_zero=ZERO),
    sp.erfcinv: unary("erfcinv"),
    sp.erfc: special.erfc,
    sp.gamma: special.gamma,
    sp.loggamma: special.loggamma,
    sp.factorial: lambda n: special.gamma(n + 1),
    sp.binomial: special.binomial,
    sp.RisingFactorial: lambda x, n: special.binomial(x + n - 1, n) * special.gamma(n + 1),
    sp.harmonic: lambda n: special.polygamma(ZERO, n + 1) + arb.const_euler(),
    sp.polygamma: special.polygamma,
    sp.beta: lambda a, b=None: special.beta(a, a if b is None else b),
    sp.betainc: special.betainc,
    sp.betainc_regularized: special.beta_between,
    sp.lowergamma: special.lowergamma,
    sp.uppergamma: special.uppergamma,
    gamma_p: incomplete.gamma_p,
    gamma_q: incomplete.gamma_q,
    sp.Ei: special.ei,
    sp.expint: special.expint,
    sp.Si: unary("si", at_zero=ZERO),
    sp.Ci: unary("ci", right_of(0)),
    sp.LambertW: unary("lambertw", right_of(0), ZERO),
    sp.zeta: lambda s, a=ONE: of_balls(lambda a, z: z.zeta(a), lambda _: sign(a) == 1)(a, s),
    sp.polylog: of_balls(lambda s, z: z.polylog(s), lambda z: z.real < 1),
    sp.hyper: special.hyper,
    sp.besseli: special.bessel("i"),
    sp.besselj: special.bessel("j"),
    sp.besselk: special.bessel("k"),
    sp.bessely: special.bessel("y"),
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
