import pytest
import sympy as sp

from theorems.parser import parse
from theorems.vocabulary.derivatives import diff

x = sp.Symbol("x")
FORMULAS = [
    "a",
    "x**3*(1 - x)**a/(a + x)**2",
    "a**x + x**x + sqrt(a*x)",
    "exp(-(x - a)**2)*erf(x/a) - log(1 + exp(x))*atan(1/x)",
    "sin(x)*cos(a*x) + tan(x) + asin(x) + acos(x) + acosh(x) + tanh(x)",
    "gamma(a + x)*polygamma(1, x) + loggamma(x)",
    "gamma_p(a, 1/x) + gamma_q(a, x) + beta_i(a, 2, x**2) + expint(1, x) + uppergamma(a, x)",
    "uppergamma(x, a) + beta(x, 2*x) + gamma_p(x, x)",
    "abs(x - a) + floor(x) + sign(x) + Max(x, a) + Piecewise((x**2, x < a), (exp(x), True))",
    "crps(Normal(0, 1), x) + x*crps(Normal(0, 1), a) + sum(x*p[i])",
]


@pytest.mark.parametrize("formula", [*map(parse, FORMULAS), sp.Function("f")(x**2) * x], ids=str)
def test_the_derivative_is_sympys(formula):
    assert diff(formula, x) == formula.diff(x)
