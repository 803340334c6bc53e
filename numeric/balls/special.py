"""The special functions, by the forms that stay accurate and that extend to tails."""

from flint import acb, arb, fmpq, fmpz

from numeric.balls import incomplete
from numeric.balls.adapters import Function, of_balls, right_of, unary
from numeric.balls.arithmetic import (
    INF,
    NEG_INF,
    ONE,
    UNKNOWN,
    ZERO,
    Number,
    Varying,
    exp,
    inverse,
    is_finite,
    is_point,
    is_zero,
    power,
    sign,
)
from numeric.balls.germs import Germ
from numeric.balls.intervals import Interval
from numeric.balls.polar import near_one, rectangle

EXACT_FACTORIALS = 300

_arb_erfc = unary("erfc", at_zero=ONE, limits=lambda: (fmpq(2), ZERO))
_arb_erf = unary("erf", at_zero=ZERO, limits=lambda: (-ONE, ONE))
_arb_gamma = unary("gamma", limits=lambda: (UNKNOWN, INF))
loggamma = unary("lgamma", right_of(0), limits=lambda: (UNKNOWN, INF))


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


def beta(a: Number, b: Number) -> Number:
    return gamma(a) * gamma(b) * inverse(gamma(a + b))


def beta_between(a: Number, b: Number, lo: Number, hi: Number) -> Number:
    if type(hi) is fmpq and hi == 1:
        return incomplete.beta_i(b, a, 1 - lo)
    return incomplete.beta_i(a, b, hi) - incomplete.beta_i(a, b, lo)


def betainc(a: Number, b: Number, lo: Number, hi: Number) -> Number:
    if sign(a) == sign(b) == 1:
        return beta(a, b) * beta_between(a, b, lo, hi)
    from_zero = of_balls(lambda a, b, x: x.beta_lower(a, b), lambda z: 0 < z.real < 1)
    return from_zero(a, b, hi) - (ZERO if is_zero(lo) and sign(a) == 1 else from_zero(a, b, lo))


def uppergamma(a: Number, x: Number) -> Number:
    if sign(a) == 1:
        return gamma(a) * incomplete.gamma_q(a, x)
    if is_zero(x) or x is INF:
        return ZERO if x is INF else INF if sign(a) is not None else UNKNOWN
    if type(x) is Germ and x.is_large():
        return incomplete.far_upper_gamma(a, x)
    if type(x) is Interval and is_point(a):
        return x.monotone(lambda end: uppergamma(a, end))
    if type(x) is acb and x.real > 0:
        return uppergamma(a, x.real.mid()) - power(x, a - 1) * exp(-x) * (x - x.real.mid())
    return of_balls(lambda a, x: x.gamma_upper(a), right_of(0))(a, x)


def lowergamma(a: Number, x: Number) -> Number:
    return gamma(a) * incomplete.gamma_p(a, x) if sign(a) == 1 else gamma(a) - uppergamma(a, x)


def expint(n: Number, x: Number) -> Number:
    if is_zero(x):
        return inverse(n - 1) if sign(n - 1) == 1 else INF
    return ZERO if x is INF else power(x, n - 1) * uppergamma(1 - n, x)


def ei(x: Number) -> Number:
    if is_zero(x):
        return NEG_INF
    return -uppergamma(ZERO, -x) if sign(x) == -1 else unary("ei", right_of(0))(x)


def hyper(top: tuple[Number, ...], bottom: tuple[Number, ...], x: Number) -> Number:
    def series(*args: acb) -> acb:
        *parameters, z = args
        if (len(top), len(bottom)) != (2, 1):
            return z.hypgeom(parameters[: len(top)], parameters[len(top) :])
        a, b, c = *top, *bottom
        gaps = {"ab": a - b, "ac": a - c, "bc": b - c, "abc": a + b - c}
        whole = {name: type(gap) is fmpq and gap.q == 1 for name, gap in gaps.items()}
        return z.hypgeom_2f1(*parameters, **whole)

    return of_balls(series, lambda z: len(top) <= len(bottom) or z.real < 1)(*top, *bottom, x)


def polygamma(n: Number, x: Number) -> Number:
    if is_zero(n):
        return unary("digamma")(x)
    whole = type(n) is fmpq and n.q == 1 and n > 0
    return of_balls(lambda n, z: z.polygamma(n), right_of(0))(n, x) if whole else UNKNOWN


def bessel(kind: str) -> Function:
    return of_balls(lambda order, z: getattr(z, f"bessel_{kind}")(order), right_of(0))
