import mpmath as mp
import pytest
import sympy as sp
from sympy import Rational as R

from theorems.vocabulary import beta_i, gamma_p, gamma_q
from theorems.vocabulary.incomplete import (
    beta_log,
    cauchy_log,
    gamma_log,
    gamma_overlap,
    halved,
    normal_overlap,
    shifted,
    simpler,
    standard,
    towards,
)
from theorems.vocabulary.special import plain

a, b, x = sp.symbols("a b x")
POINT = {a: R(23, 10), b: R(17, 10), x: R(3, 7)}


def close(first, second):
    return abs(plain(first - second).subs(POINT).evalf(25, maxn=60)) < 1e-18


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(
    ("call", "at"),
    [
        (gamma_p(a, x), 0),
        (beta_i(a, b, x), 0),
        (beta_i(a, b, x), 1),
        (sp.gamma(a), 0),
        (sp.polygamma(1, a), 1),
    ],
)
def test_recurrences(call, at, way):
    assert not shifted(call, at, way).has(call)
    assert close(shifted(call, at, way), call)


@pytest.mark.parametrize(
    ("call", "goal"),
    [
        (beta_i(a, b, x), beta_i(b + 1, a, 1 - x)),
        (sp.atan(x - 1), sp.atan(1 / (x - 1))),
        (sp.atan(x - 1), sp.atan(1 / (1 - x))),
    ],
)
def test_reflections(call, goal):
    assert close(towards(call, goal), call)


@pytest.mark.parametrize(
    "call",
    [
        *(gamma_p(order, x) for order in (1, R(1, 2), R(5, 2))),
        *(beta_i(*orders, x) for orders in ((a, 1), (1, b), (a, 3), (R(1, 2), R(1, 2)))),
        beta_i(R(1, 2), R(1, 2), 1 / (1 + x**2)),
        gamma_q(a, x),
        sp.gamma(2 * a - 4 * x + 1),
        *(f(a, b) for f in (sp.lowergamma, sp.beta)),
        *(f(x) for f in (sp.erfc, sp.factorial, sp.acos, sp.sinh, sp.cosh, sp.tanh, sp.asinh, sp.atanh)),
    ],
    ids=str,
)
def test_other_spellings(call):
    other = halved(simpler(standard(call)))
    assert other != call
    assert close(other, call)


@pytest.mark.parametrize(
    "call",
    [
        normal_overlap(-a, b, x),
        gamma_overlap(a, b, R(2, 3), x),
        gamma_log(a, x),
        beta_log(a, b, x),
        cauchy_log(x),
    ],
    ids=str,
)
def test_totals(call):
    weight = sp.lambdify(x, plain(call.weight(x)).subs({a: POINT[a], b: POINT[b]}), "mpmath")
    area = mp.quad(weight, [mp.mpf(float(end)) for end in (call.lo, R(1, 2), call.hi)])
    assert float(plain(call.total()).subs(POINT)) == pytest.approx(float(area), rel=1e-9)


def test_values_at_zero():
    slanted = mp.quad(lambda t: 2 * mp.exp(-t * t) / mp.sqrt(mp.pi) * mp.erf(3 * t), [-mp.inf, 0])
    assert float(normal_overlap(3, 0, 0)) == pytest.approx(float(slanted))
    assert cauchy_log(0) * 2 == cauchy_log(x) + cauchy_log(-x) == cauchy_log(x).total()
