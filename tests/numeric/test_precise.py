from decimal import Decimal

import mpmath
import pytest
import sympy as sp

from numeric.precise import Arb, Mpmath, Piece, Truth, feasible, judge, number
from theorems import AnyDensity, AnyLaw, entropy, parse, weighted_crps
from theorems.catalogue import paper_claims

x, y = sp.symbols("x y")
BACKENDS = pytest.mark.parametrize("backend", [Mpmath, Arb])
SQUARE = "Independent([Uniform(0, 2), Uniform(0, 3)])"


@BACKENDS
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("expected(eps_log_score(Uniform(0, 1), y, 1/2), y, Uniform(0, 1))", "log(2) - 1"),
        ("expected(eps_log_score(Uniform(1/4, 3/4), y, 1/2), y, Uniform(0, 1))", "(log(2) - 1)/2"),
        ("entropy(Triangular(-sqrt(6), 0, sqrt(6)))", "1/2 + log(6)/2"),
        ("entropy(Smoothed(Uniform(0, 2), 1/3))", "log(2) + 1/6"),
        (f"entropy(Smoothed({SQUARE}, 1/3))", "log(6) + 1/6 + 1/9"),
        ("expected(jittered_log_score(Uniform(0, 2), y, 1/3), y, Uniform(0, 2))", "-log(3) - 1/6"),
        ("integral((x - Heaviside(x - 1/4))**2, x, 0, 1)", "7/48"),
        ("integral(abs(x**2 - 2), x, 0, 2)", "8*sqrt(2)/3 - 4/3"),
        ("integral(floor(x)*x, x, 0, 3)", "13/2"),
        ("integral(integral(abs(x - y), x, 0, 1), y, 0, 1)", "1/3"),
        ("crps(Pareto(1, 1), 2)", "2 - 2*log(2)"),
        ("proper_ad_score(Logistic(0, 1), 1)", "4*cosh(1/2)"),
        ("expected(y, y, Censored(Uniform(0, 4), 1, oo))", "17/8"),
        ("expected(y**2, y, Poisson(3))", "12"),
        ("expected(y, y, Truncated(Ensemble([1, 2, 6]), 2, 6))", "4"),
        ("expected(x**2, x, SampleMean(y, y, Uniform(-1, 1), 2))", "1/6"),
        ("total_variation(Mixture([Triangular(0, 1, 2), Uniform(5, 6)], [1/2, 1/2]))", "2"),
        ("derivative(derivative(x*log(x), x, x), x, 1/3)", "3"),
        ("limit((1 + 1/x)**x, x, oo, -1)", "exp(1)"),
    ],
)
def test_known_values_are_met_and_near_misses_are_not(text, expected, backend):
    value, right = parse(text), parse(expected)
    found = judge(sp.Eq(value, right, evaluate=False), {}, digits=30, backend=backend)
    assert found.truth > 0
    assert found.digits is None or found.digits >= 30
    wrong = sp.Eq(value, right * (1 + sp.Rational(1, 10**12)), evaluate=False)
    assert judge(wrong, {}, digits=15, backend=backend).truth is Truth.FALSE


def test_quadrature_claims_no_more_digits_than_it_has():
    mean = "expected(cdf(Logistic(0, 1), y)**3/3 + (1 - cdf(Logistic(0, 1), y))**3/3, y, Logistic(0, 1))"
    assert judge(parse(f"{mean} == 1/6"), {}).truth is Truth.NEARLY_TRUE


def test_a_narrow_law_far_away_is_not_missed():
    found = number(parse("crps(Normal(10**6, 1), 0)"), {}, digits=20)
    assert abs(found - sp.Float("999999.43581041645224371305", 30)) < 1e-12


@pytest.mark.parametrize("text", ["crps(Pareto(1/2, 1), 2) < 1000", "integral(1/x, x, 0, 1) < 10**6"])
def test_a_divergent_integral_is_never_a_pass(text):
    assert judge(parse(text), {}).truth <= 0


@BACKENDS
def test_a_miss_by_1e_60_is_seen_either_way(backend):
    gap = parse("log(6) - log(2) - log(3)")
    hair = sp.Rational(1, 10**60)
    assert judge(sp.Ge(gap, x, evaluate=False), {x: hair}, backend=backend).truth is Truth.FALSE
    assert judge(sp.Gt(gap, -x, evaluate=False), {x: hair}, backend=backend).truth is Truth.TRUE
    assert judge(sp.Eq(gap, hair**10, evaluate=False), {}, backend=backend).truth is Truth.FALSE


def test_a_tie_is_neither_certain_nor_a_failure():
    gap = parse("log(6) - log(2) - log(3)")
    equal, less = (judge(relation(gap, 0, evaluate=False), {}, backend=Arb) for relation in (sp.Eq, sp.Lt))
    assert (equal.truth, less.truth) == (Truth.NEARLY_TRUE, Truth.NEARLY_FALSE)
    assert not equal.certain and not less.certain


def test_only_closed_steps_in_arb_are_certain():
    steps, smooth = parse("crps(Uniform(0, 1), 2) > 1"), parse("crps(Logistic(0, 1), 2) > 1")
    assert judge(steps, {}, backend=Arb).certain
    assert not judge(steps, {}).certain
    assert not judge(smooth, {}, backend=Arb).certain
    assert not judge(parse("forall(exp(x) > x, x)"), {}, backend=Arb).certain


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("forall(x**2 > 0, x)", False),
        ("almost_everywhere(x**2 > 0, x, -oo, oo)", True),
        ("forall(forall(abs(x + y) <= abs(x) + abs(y), x), y)", True),
        ("forall(forall(abs(x - y) > 0, x), y)", False),
        ("almost_surely(y > 0, y, Uniform(0, 1))", True),
        ("almost_surely(y > 0, y, Censored(Uniform(-1, 1), 0, 1))", False),
        ("almost_surely(y < 50, y, Normal(0, 1))", False),
        ("exists(exp(x) == 2 - x, x, 0, 1)", True),
        ("exists(x > 1, x, 0, 1)", False),
        ("same(Mixture([Uniform(0, 1), Uniform(1, 2)], [1/2, 1/2]), Uniform(0, 2))", True),
        (f"same({SQUARE}, Independent([Uniform(0, 3), Uniform(0, 2)]))", False),
        ("finite(kl(Uniform(0, 2), Uniform(0, 1)))", False),
        ("finite(ad_score(Point(0), 2, 1))", False),
    ],
)
def test_quantifiers_and_predicates(text, expected):
    truth = judge(parse(text), {}).truth
    assert truth > 0 if expected else truth is Truth.FALSE


def test_a_step_is_not_smooth():
    assert judge(parse("forall(smooth(sign(y - 3/7), y, x), x)"), {}).truth <= 0
    assert judge(parse("forall(smooth(y**2, y, x), x)"), {}).truth > 0


def test_a_jump_across_zero_is_no_root():
    assert judge(parse("exists(sign(exp(x) - 2) + 1/2 == 0, x, 0, 1)"), {}).truth <= 0


def test_a_term_without_a_value_is_told_from_one_that_is_too_long():
    assert judge(sp.log(x) <= x, {x: sp.Integer(-1)}).undefined
    long = judge(parse("summed(1/k**2, k, 1, 10**9) < 2"), {}, steps=1000)
    assert long.truth is Truth.UNKNOWN and not long.undefined


def test_laws_and_functions_as_values():
    P, w, d = AnyLaw(sp.Symbol("P")), sp.Function("w"), sp.Symbol("d")
    score = weighted_crps(P, 3, w(x), x)
    values = {P: parse("Ensemble([0, 2])"), w: sp.Lambda(x, sp.Piecewise((0, x < 1), (2, True)))}
    assert number(score, values) == sp.Rational(5, 2)
    p = AnyDensity(sp.Symbol("p"), d)
    assert abs(number(entropy(p), {p: parse(SQUARE), d: sp.Integer(2)}) - sp.log(6).n(60)) < 1e-48


def test_feasible_finds_an_isolated_median():
    law = "Ensemble([0, 1, 5], [1/4, 1/2, 1/4])"
    conditions = [parse(f"2*cdf({law}, x) >= 1"), parse(f"2*(sf({law}, x) + mass({law}, x)) >= 1")]
    assert feasible(conditions, x, {}) == [Piece(1, 1)]


def test_the_precision_of_mpmath_is_left_alone():
    before = mpmath.mp.prec
    judge(sp.exp(x) > 1, {x: sp.S.One})
    assert mpmath.mp.prec == before


@pytest.mark.parametrize("digits", [15, 50])
def test_a_derivative_beside_a_pole_is_not_misjudged(digits):
    claim = paper_claims()["properization/derivatives"]
    near = 1 - sp.Rational(1, 10**30)
    values = dict(zip(sp.symbols("alpha u v weight"), (sp.S(3), near, near, sp.S(10**6)), strict=True))
    assert judge(claim.statement, values, digits=digits, backend=Arb).truth >= Truth.UNKNOWN


@BACKENDS
@pytest.mark.parametrize(
    ("text", "left", "right"),
    [
        ("log(6) - log(2) - log(3) != 0", "0", "0"),
        ("log(6) - log(2) - log(3) > 1/3", "0", "0.333333333333333333333333333333"),
        ("log(2) + log(3) < log(6)", "1.79175946922805500081247735838", "1.79175946922805500081247735838"),
        ("expected(exp(-y**4), y, Normal(0, 1)) > 2", "0.620282559595265", "2"),
    ],
)
def test_a_failed_comparison_shows_no_wrong_digit(backend, text, left, right):
    [comparison] = judge(parse(text), {}, backend=backend).comparisons
    for found, wanted in ((comparison.left, left), (comparison.right, right)):
        shown = Decimal(mpmath.nstr(found, 25))
        assert shown == Decimal(wanted).quantize(shown) and bool(shown) == (wanted != "0")
