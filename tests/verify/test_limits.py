"""The checker's rules for limits and integrals accept what is true, and nothing near it."""

from dataclasses import replace

import pytest
import sympy as sp

from theorems import Claim, parse
from theorems.plans import Integrate, Plan
from verify.checker import replay

x = sp.Symbol("x")

LIMITS = [
    ("x*log(x)", "0, 1", "0", "True"),
    ("x^a*exp(-x)", "oo, -1", "0", "True"),
    ("x^a", "0, 1", "0", "a > 0"),
    ("x^a - x^b", "oo, -1", "oo", "a > b and b > 0"),
    ("(1 + a/x)^x", "oo, -1", "exp(a)", "True"),
    ("(exp(x) - 1 - x)/x^2", "0, -1", "1/2", "True"),
    ("x*(pi/2 - atan(x))", "oo, -1", "1", "True"),
    ("x*exp(x^2)*erfc(x)", "oo, -1", "1/sqrt(pi)", "True"),
    ("erf(x)", "-oo, 1", "-1", "True"),
    ("(expint(1, x) + log(x) + EulerGamma)/x", "0, 1", "1", "True"),
    ("gamma_p(a, x)/x^a", "0, 1", "1/gamma(a + 1)", "a > 0"),
    ("gamma_q(a, x)*exp(x)*x^(1 - a)", "oo, -1", "1/gamma(a)", "a > 0"),
    ("(1 - beta_i(a, b, x))/(1 - x)^b", "1, -1", "1/(b*beta(a, b))", "a > 0 and b > 0"),
    ("(pi/2 - asin(x))/sqrt(1 - x)", "1, -1", "sqrt(2)", "True"),
    ("abs(x)/x", "0, -1", "-1", "True"),
    ("log(log(x))/log(x)", "oo, -1", "0", "True"),
]


def proves(statement, given="True", **fields):
    return replay(Claim(id="test", statement=parse(statement), given=(parse(given),), **fields)).proved


@pytest.mark.parametrize(("body", "point", "value", "given"), LIMITS)
def test_limits(body, point, value, given):
    assert proves(f"limit({body}, x, {point}) == {value}", given)
    assert not proves(f"limit({body}, x, {point}) == {value + ' + 1' if value != 'oo' else 0}", given)


@pytest.mark.parametrize(
    "statement",
    [
        "limit(x^a, x, 0, 1) == 0",
        "limit(sqrt(x), x, 0, -1) == 0",
        "limit(sin(x), x, oo, -1) == 0",
        "limit(floor(x), x, 1, -1) == 1",
        "limit(gamma_p(a, x), x, oo, -1) == 1",
        "limit(exp(a*x), x, oo, -1) == oo",
    ],
)
def test_false_limits(statement):
    assert not proves(statement)


@pytest.mark.parametrize(
    "statement",
    [
        "sin(x)^2 + cos(x)^2 == 1",
        "sin(2*x) == 2*sin(x)*cos(x)",
        "gamma(x + 2) == x*(x + 1)*gamma(x)",
        "atan(x) + atan(1/x) == pi/2",
    ],
)
def test_identities(statement):
    assert proves(statement, "x > 0")


def integrates(statement, *antiderivatives, cuts=(), case="True"):
    plan = Plan(x, tuple(map(sp.S, cuts)), tuple(map(parse, antiderivatives)))
    claim = Claim(id="test", statement=parse(statement))
    return replay(replace(claim, steps=[Integrate(claim.statement, ((parse(case), (plan,)),))])).proved


def test_true_plans():
    assert integrates("integral(exp(-abs(x)), x, -oo, oo) == 2", "exp(x)", "-exp(-x)", cuts=[0])
    assert integrates("integral(log(x), x, 0, 1) == -1", "x*log(x) - x")
    assert integrates("integral(1/x, x, 1, oo) == oo")


@pytest.mark.parametrize(
    ("statement", "antiderivatives", "options"),
    [
        ("integral(exp(-x), x, 0, oo) == 2", ["-exp(-x)"], {}),
        ("integral(exp(-x), x, 0, oo) == 2", ["-2*exp(-x)"], {}),
        ("integral(1/x^2, x, -1, 1) == -2", ["-1/x"], {}),
        ("integral(1/(1 + x^2), x, -1, 1) == -pi/2", ["-atan(1/x)"], {}),
        ("integral(x/(1 + x^2), x, -oo, oo) == 0", ["log(1 + x^2)/2"], {}),
        ("integral(1/x, x, -1, 1) == oo", [], {"cuts": [0]}),
        ("integral(1/(x - 2), x, 1, oo) == oo", [], {}),
        ("integral(1/x^2, x, 1, oo) == oo", [], {}),
        ("exp(-integral(1, x, 0, oo)) == 1", [], {}),
        ("integral(1/(x*log(x)^1.5), x, 2, oo) == oo", [], {}),
        ("integral(abs(x), x, 0, 1) == 1/2", ["x^2/2", "x^2/2"], {"cuts": [2]}),
        ("integral(exp(-a*x), x, 0, oo) == 1/a", ["-exp(-a*x)/a"], {"case": "a > 0"}),
    ],
)
def test_forged_plans(statement, antiderivatives, options):
    assert not integrates(statement, *antiderivatives, **options)
