"""The parts of the evaluator: each enclosure must hold a value that was found another way."""

import random
from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from flint import acb, arb, ctx, fmpq

from numeric.balls import compile_ball, holds, is_accurate, is_infinite
from numeric.balls.compiler import build
from numeric.balls.germs import Germ, germ
from numeric.balls.intervals import Interval
from numeric.balls.monomials import Stretch
from numeric.balls.polar import rectangle
from numeric.balls.scope import Scope
from theorems.parser import parse
from theorems.vocabulary import beta_i, gamma_p, gamma_q, integral

x, y, a, b = sp.symbols("x y a b")
THIRD = sp.Rational(1, 3)

UNARY = [
    *(sp.exp, sp.log, sp.sqrt, sp.erf, sp.erfc, sp.atan, sp.sin, sp.tanh, sp.loggamma, sp.digamma),
    *(lambda u: -u, lambda u: 1 / u, lambda u: u**2, lambda u: u**-THIRD, lambda u: u**sp.pi),
    lambda u: sp.exp(-u),
    lambda u: sp.log(1 + u),
    lambda u: gamma_p(7 * THIRD, u),
    lambda u: gamma_q(THIRD, u),
    lambda u: gamma_q(7 * THIRD, u),
    lambda u: beta_i(THIRD, 5 * THIRD, u / (1 + u)),
    lambda u: sp.expint(2, u),
]


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice([x, x, x + 2, 3 * x, 1 / x, x**2 - x, x + sp.sqrt(2)])
    first = random_formula(rng, depth - 1)
    if rng.random() < 0.6:
        return rng.choice(UNARY)(first)
    second = random_formula(rng, rng.randrange(depth))
    return rng.choice([first + second, first - second, first * second, first / (1 + second**2)])


def formulas(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        code = Scope([x], build).compile(formula := random_formula(rng, rng.randint(1, 3)))
        yield formula, lambda number, code=code: code(({0: number},))


def monomial_at(monomial, t):
    return (
        t**monomial.degree * sum((c * monomial_at(m, t) for m, c in monomial.exponent.items()), arb(0)).exp()
    )


def is_ball(number):
    return isinstance(number, arb | acb) and number.is_finite()


@pytest.mark.parametrize("rate", [1, -1])
def test_a_germ_holds_the_function_on_its_whole_stretch(rate):
    checked = 0
    with ctx.workprec(200):
        for formula, function in formulas(rate, 400):
            found = function(germ([(Stretch(arb(3)).exponential(fmpq(rate)), fmpq(1))]))
            for t in map(arb, (3, 3.125, 4, 7)) if isinstance(found, Germ) else ():
                truth, bound = function((rate * t).exp()), sum(c * monomial_at(m, t) for m, c in found.terms)
                if is_ball(truth) and is_ball(bound):
                    checked += 1
                    assert bound.overlaps(truth), (formula, t)
    assert checked > 1000


@pytest.mark.parametrize("centre", [0.125, 1.5, 12])
def test_intervals_and_complex_balls_hold_the_function(centre):
    checked, radius = 0, centre / 8
    with ctx.workprec(100):
        for formula, function in formulas(0, 200):
            wide = function(Interval(arb(centre - radius), arb(centre + radius)))
            square = rectangle(function(acb(arb(centre, radius), arb(0, radius))))
            for point in (centre - radius, centre, centre + radius):
                if is_ball(truth := function(arb(point))) and isinstance(wide, Interval) and is_ball(square):
                    checked += 1
                    corner = rectangle(function(acb(point, radius)))
                    assert wide.ball().overlaps(truth), formula
                    assert all(acb(square).overlaps(acb(inside)) for inside in (truth, corner)), formula
    assert checked > 300


@pytest.mark.parametrize("prec", [40, 120])
def test_integrals_of_derivatives(prec):
    rng, checked = random.Random(prec), 0
    for _ in range(30):
        formula, (lo, hi) = random_formula(rng, 2), sorted(rng.sample([THIRD / 50, THIRD, 2, 5], 2))
        found = compile_ball(integral(formula.diff(x), x, lo, hi))(prec=prec)
        ends = [compile_ball(formula, [x])([end], 200) for end in (lo, hi)]
        if all(map(is_ball, (found, *ends))):
            checked += 1
            with ctx.workprec(200):
                assert found.overlaps(ends[1] - ends[0]), (formula, lo, hi)
    assert checked > 15


@pytest.mark.parametrize(
    "formula",
    [
        *(
            f(x)
            for f in (sp.erf, sp.erfc, sp.erfi, sp.erfinv, sp.gamma, sp.loggamma, sp.digamma, sp.Ei, sp.zeta)
        ),
        *(
            f(x)
            for f in (sp.asin, sp.acos, sp.atanh, sp.asinh, sp.tanh, sp.acot, sp.Si, sp.LambertW, sp.harmonic)
        ),
        *(f(s, x) for f in (sp.uppergamma, sp.expint, sp.besseli, sp.besselk) for s in (-THIRD * 4, THIRD)),
        *(f(THIRD, x) for f in (sp.lowergamma, sp.beta, sp.binomial, sp.polylog, sp.Max, sp.Mod)),
        sp.Ei(-x),
        sp.uppergamma(-2, x, evaluate=False),
        sp.polygamma(2, x),
        sp.zeta(3, x),
        sp.hyper([THIRD, 2], [3], -5 * x),
        sp.betainc(THIRD, -THIRD, 0, x),
        sp.betainc_regularized(THIRD, 2 * THIRD, THIRD / 2, x),
    ],
    ids=str,
)
def test_special_functions(formula):
    with mpmath.workdps(50), ctx.workprec(170):
        truth = mpmath.mpf(sp.re(formula.evalf(50, subs={x: sp.Rational(5, 8)})))
        assert abs(compile_ball(formula, [x]).enclose([0.625], 140) / arb(truth) - 1) < 1e-40


@pytest.mark.parametrize("shape", [1e-9, 0.5, 300.5, 1e5, 1e9])
@pytest.mark.parametrize("deviations", [-1000, -30, -3, 0, 3, 1000])
def test_incomplete_functions_keep_their_digits_in_both_tails(shape, deviations):
    """Each is checked by the recurrence that ties it to its neighbour."""
    point = Fraction(max(shape + deviations * shape**0.5, shape / 50))
    share = point / (point + Fraction(shape))
    gamma_step = sp.exp(a * sp.log(x) - x - sp.loggamma(a + 1))
    beta_step = sp.exp(a * sp.log(x * (1 - x)) + sp.loggamma(2 * a) - sp.loggamma(a + 1) - sp.loggamma(a))
    for left, right, at in (
        (gamma_p(a, x), gamma_p(a + 1, x) + gamma_step, point),
        (gamma_q(a + 1, x), gamma_q(a, x) + gamma_step, point),
        (beta_i(a, a, x), beta_i(a + 1, a, x) + beta_step, share),
    ):
        sides = [compile_ball(side, [a, x]).enclose([shape, at], 80) for side in (left, right)]
        assert all(is_accurate(side, 80) for side in sides)
        assert sides[0].overlaps(sides[1])


def test_bounds_may_be_infinite_at_run_time():
    score = compile_ball(parse("crps(Truncated(Logistic(0, 1), a, b), 0)"), [a, b])
    assert float(score([-float("inf"), float("inf")])) == pytest.approx(2 * 0.6931471805599453 - 1)
    assert float(score([0, float("inf")])) == pytest.approx(float(score([-float("inf"), 0])))


def test_pmvs_are_taken_as_given():
    p = sp.Symbol("p")
    assert compile_ball(parse("brier(p, 0)"), [p]).evaluate([[0.5, 1.0]], 64) == fmpq(5, 4)
    assert is_infinite(compile_ball(parse("log_score(p, 0)"), [p])([[0, 1]]))


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("x + 0.1 == 0.6", True),
        ("x < 0.5", False),
        ("exp(x) > 1 + x and not sin(x) > x", True),
        ("Implies(x > 0, log(x) > 0)", False),
        ("sin(x)**2 + cos(x)**2 == 1", None),
        ("sin(x)**2 + cos(x)**2 > 1", None),
        ("sin(x)**2 + cos(x)**2 > 1 or x > 0", True),
        ("log(x - 1) > 0", None),
        ("every(k**2 >= k, k, -3, 3)", True),
        ("every(k > x, k, 0, 3)", False),
        ("forall(t**2 + x > t, t)", True),
        ("forall(abs(t - x) > 0, t)", False),
        ("almost_everywhere(abs(t - x) > 0, t, -oo, oo)", True),
        ("forall(exp(t) < 10**100, t)", False),
        ("almost_surely(t > x, t, Uniform(0, 1))", False),
        ("almost_surely(t > x, t, Uniform(1, 2))", True),
        ("finite(crps(Pareto(x, 1), 0))", False),
    ],
)
def test_conditions_have_three_values(text, truth):
    assert holds(parse(text), {x: 0.5}, max_prec=256) is truth


@pytest.mark.parametrize(("n", "truth"), [(1, True), (3, False)])
def test_connectives_of_quantified_conditions(n, truth):
    small = parse("every(k < 2, k, 0, x)")
    assert holds(sp.Equivalent(x > 0, small), {x: n}) is truth
    assert holds(sp.Xor(x < 0, small), {x: n}) is truth
    assert holds(sp.ITE(small, x > 0, x < 0), {x: n}) is truth
