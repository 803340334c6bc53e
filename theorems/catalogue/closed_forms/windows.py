"""The CRPS of truncated and censored laws, from three functions of the whole law.

With F the CDF and f the density, let g' = -x f and h' = 2 g f. Then for any constant c,
x (F - c)**2 + 2 g (F - c) - h is an antiderivative of (F - c)**2, and every window follows.
"""

from collections.abc import Callable
from typing import NamedTuple

import sympy as sp
from sympy import Expr, Ne, S, erfc, exp, log, oo, pi, sqrt
from sympy.logic.boolalg import Boolean

from theorems import vocabulary as v
from theorems.catalogue.closed_forms.families import t_spread, t_upper_mean
from theorems.vocabulary import beta_i, gamma_q, when
from theorems.vocabulary.built import Windowed
from theorems.vocabulary.node import Law


class Profile(NamedTuple):
    """F, g and h at one point, for a standard symmetric law. F and h vanish at -oo."""

    cdf: Expr
    g: Expr
    h: Expr


def _normal(x: Expr) -> Profile:
    return Profile(erfc(-x / sqrt(2)) / 2, exp(-(x**2) / 2) / sqrt(2 * pi), erfc(-x) / (2 * sqrt(pi)))


def _logistic(x: Expr) -> Profile:
    cdf, area = 1 / (1 + exp(-x)), log(1 + exp(x))
    return Profile(cdf, area - x * cdf, cdf - x * cdf**2 + (2 * cdf - 1) * area)


def _student_t(x: Expr, nu: Expr) -> Profile:
    def share(shape: Expr) -> Expr:
        tail = beta_i(shape, S.Half, nu / (nu + x**2)) / 2
        return when(x < 0, tail, 1 - tail)

    return Profile(share(nu / 2), t_upper_mean(nu, x), t_spread(nu) * share(nu - S.Half))


PROFILES: dict[type, Callable[..., Profile]] = {
    v.Normal: _normal,
    v.Logistic: _logistic,
    v.StudentT: _student_t,
}


def symmetric(law: Windowed, y: Expr) -> Expr:
    """The CRPS of a truncated or censored normal, logistic or t law."""
    *shape, mu, scale = law.law.args

    def profile(x: Expr) -> Profile:
        return Profile(S.Zero, S.Zero, S.Zero) if x == -oo else PROFILES[type(law.law)](x, *shape)

    nearest = _nearest(law, y)
    a, z, b = (x if x.is_infinite else (x - mu) / scale for x in (law.a, nearest, law.b))
    standard = (_truncated if isinstance(law, v.Truncated) else _censored)(profile, a, z, b)
    formula = abs(y - nearest) + scale * standard
    return when(shape[0] <= S.Half, oo, formula) if shape and (a == -oo or b == oo) else formula


def conditions(law: Law) -> tuple[Boolean, ...]:
    """What a stored formula asks beyond the law's own domain.

    For a t law at nu = 1 the area under F**2 is a dilogarithm, and up to nu = 1/2 it is hypergeometric.
    """
    if not isinstance(law, Windowed) or not isinstance(law.law, v.StudentT):
        return ()
    return (Ne(law.law.nu, 1),) if law.a == -oo or law.b == oo else (Ne(law.law.nu, 1), law.law.nu > S.Half)


def _nearest(law: Windowed, y: Expr) -> Expr:
    above = y if law.a == -oo else sp.Max(y, law.a)
    return above if law.b == oo else sp.Min(above, law.b)


def _censored(profile: Callable[[Expr], Profile], a: Expr, z: Expr, b: Expr) -> Expr:
    def squared_area(x: Expr) -> Expr:
        cdf, g, h = profile(x)
        return S.Zero if x == -oo else x * cdf**2 + 2 * g * cdf - h

    return squared_area(z) - squared_area(a) + squared_area(-z) - squared_area(-b)


def _truncated(profile: Callable[[Expr], Profile], a: Expr, z: Expr, b: Expr) -> Expr:
    """A window to the right of the centre is reflected, so that small probabilities keep their digits."""

    def on_the_left(a: Expr, z: Expr, b: Expr) -> Expr:
        lo, at, hi = map(profile, (a, z, b))
        kept = hi.cdf - lo.cdf
        return (z * (2 * at.cdf - lo.cdf - hi.cdf) + 2 * at.g - (hi.h - lo.h) / kept) / kept

    if a == -oo:
        return on_the_left(a, z, b)
    return (
        on_the_left(-b, -z, -a) if b == oo else when(a + b > 0, on_the_left(-b, -z, -a), on_the_left(a, z, b))
    )


def censored_shifted_gamma(shape: Expr, rate: Expr, shift: Expr, a: Expr, y: Expr) -> Expr:
    """The CRPS of a gamma law that is moved by `shift` and then censored below `a`."""
    start = when(a > shift, a, shift)
    u, w = rate * (start - shift), rate * (when(y > start, y, start) - shift)

    def area(x: Expr) -> Expr:
        """The area under the standard survival function from x up."""
        return shape * gamma_q(shape + 1, x) - x * gamma_q(shape, x)

    tail = gamma_q(shape, u)
    squared_area = tail * (2 * area(u) + (u - shape) * tail) - gamma_q(2 * shape, 2 * u) / sp.beta(
        S.Half, shape
    )
    return abs(y - start) + (squared_area - 2 * (area(u) - area(w))) / rate
