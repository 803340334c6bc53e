"""The error bounds that the array functions rest on, measured against Arb."""

import zlib

import numpy as np
import pytest
import sympy as sp
from scipy import special
from sympy.codegen.cfunctions import expm1, log1p

from numeric import vectorize
from numeric.arrays.exact import normalised, with_closed_forms
from numeric.arrays.program import TOLERANCE
from numeric.arrays.rewriting import words
from numeric.arrays.running.estimates import Estimate
from numeric.arrays.special import kernels
from numeric.arrays.special.library import FUNCTIONS
from numeric.balls import compile_ball, holds, is_accurate
from theorems.parser import read
from theorems.vocabulary import beta_i, gamma_p, gamma_q
from theorems.vocabulary.kinds import Kind
from verify.audits import mappings

a, b, x = SYMBOLS = sp.symbols("a b x")
MEANINGS = {
    expm1: sp.exp(x) - 1,
    log1p: sp.log(1 + x),
    words.log_excess: (1 + x) * sp.log(1 + x) - x,
    words.expit: 1 / (1 + sp.exp(-x)),
    words.log_ndtr: sp.log(sp.erfc(-x / sp.sqrt(2)) / 2),
    words.exp1: sp.expint(1, x),
    words.i0e: sp.besseli(0, x) * sp.exp(-abs(x)),
    words.i1e: sp.besseli(1, x) * sp.exp(-abs(x)),
    words.digamma: sp.digamma(x),
    words.half_beta: sp.beta(sp.S.Half, x),
    gamma_p: gamma_p(a, x),
    gamma_q: gamma_q(a, x),
    beta_i: beta_i(a, b, x),
}


def generator(name):
    return np.random.default_rng(zlib.crc32(str(name).encode()))


def mixed(rng, *options):
    return np.choose(rng.integers(len(options), size=len(options[0])), options)


def positive(rng, count, widest=9):
    return mixed(rng, 10 ** rng.uniform(-widest, widest, count), 10 ** rng.uniform(-1, 1.5, count))


def arguments(kind, rng, count):
    """Mostly in the bulk of each function, with its tails and whole parameters too."""
    first, second = (mixed(rng, shape := positive(rng, count, 6), shape, np.ceil(shape)) for _ in range(2))
    z = rng.normal(size=count) * 10 ** rng.uniform(-1, 1.2, count)
    if kind in (gamma_p, gamma_q):
        return [first, mixed(rng, abs(first + np.sqrt(first) * z), positive(rng, count, 3))]
    if kind is beta_i:
        first = np.minimum(first, 1e3)
        return [
            first,
            second,
            1 / (1 + second / first * np.exp(np.clip(z * np.sqrt(1 / first + 1 / second), -20, 20))),
        ]
    return [mixed(rng, positive(rng, count), z)]


def as_fraction(number):
    return sp.Rational(*number.as_integer_ratio())


def check_function(kind, real, slack, count):
    """The true function, at arguments moved by their stated error, lies within the stated bound."""
    rng = generator((kind, real, slack))
    given = [arg.astype(real) * (1 + real(2) ** -60 * bool(slack)) for arg in arguments(kind, rng, count)]
    with np.errstate(all="ignore"):
        found = FUNCTIONS[kind](*(Estimate(arg, slack) for arg in given))
        errors = found.error() + 0 * found.value
    meaning = MEANINGS[kind] if kind in MEANINGS else kind(x)
    truth, checked = compile_ball(meaning, [s for s in SYMBOLS if meaning.has(s)]), 0
    for k in np.flatnonzero(np.isfinite(errors) & (abs(found.value) > 1e-300)):
        moved = [as_fraction(arg[k]) * (1 + as_fraction(slack) * int(rng.choice([-1, 1]))) for arg in given]
        if is_accurate(ball := truth.enclose(moved, bits=80), 80) and 1e-400 < abs(float(ball)) < 1e300:
            mantissa, exponent = map(int, ball.mid().man_exp())
            gap = abs(as_fraction(found.value[k]) - mantissa * sp.Integer(2) ** exponent)
            assert gap <= 1.001 * as_fraction(errors[k]), [arg[k] for arg in given]
            checked += 1
    assert checked > count / 10


@pytest.mark.parametrize("kind", FUNCTIONS, ids=lambda kind: kind.__name__)
@pytest.mark.parametrize("real", [np.float64, np.longdouble])
@pytest.mark.parametrize("count", [60, pytest.param(3000, marks=pytest.mark.slow)])
def test_each_function_keeps_to_its_bound(kind, real, count):
    for slack in (0.0, 1e-11):
        check_function(kind, real, slack, count)


@pytest.mark.parametrize(
    "expr", ["gamma_q(a, b)", "gamma_p(a, b/2)", "beta_i(1/2, a, b/8)", "beta_i(a, b, b/10)"]
)
def test_the_series_for_long_arrays_agree_with_scipy(expr):
    function = vectorize(expr)
    args = generator(expr).uniform(0.2, 3, (2, 2 * kernels.LONG))
    long, short = function(*args), np.concatenate([function(*part) for part in np.split(args, 4, axis=1)])
    assert (long != short).any()
    np.testing.assert_allclose(long, short, rtol=1e-12)


def test_the_table_of_erf():
    rng = generator("erf")
    x = mixed(rng, 3 * rng.normal(size=10**5), 10 ** rng.uniform(-6, 2, 10**5))
    bound = (kernels.TABULATED - FUNCTIONS[sp.erf].rounding) * 2**-53
    np.testing.assert_allclose(kernels.tabulated_erf(x), special.erf(x), rtol=bound)


def draw(rng, kind, name, length):
    if kind is Kind.INTEGER:
        return int(rng.integers(length if name == "y" else 30))
    if kind is Kind.PMV:
        entries = positive(rng, length, 6) * (rng.random(length) > 0.1) + np.eye(length)[0]
        return entries / entries.sum()
    if kind is Kind.VECTOR:
        return rng.normal(size=length).round(1) * positive(rng, length)
    size = positive(rng, 1)[0]
    return float(rng.choice([size, size, -size, rng.random(), rng.random(), round(size % 9)]))


def check_expression(expr, count):
    """Valid arguments of all magnitudes, as one array and one by one, against Arb on the same closed form."""
    problem, rng, cases, truths = read(expr), generator(expr), [], []
    kinds = problem.domain.kinds
    conditions = [condition for condition in problem.domain.conditions if condition.is_Relational]
    truth = compile_ball(with_closed_forms(problem.expr), list(kinds))
    while len(cases) < count:
        case = [draw(rng, kind, name.name, 4) for name, kind in kinds.items()]
        exact = [
            normalised(v) if kind is Kind.PMV else v for v, kind in zip(case, kinds.values(), strict=True)
        ]
        valid = all(holds(condition, dict(zip(kinds, exact, strict=True))) for condition in conditions)
        if valid and is_accurate(ball := truth.enclose(exact, max_prec=400), 64):
            cases.append(case)
            truths.append(float(ball))
    function = vectorize(expr, args=list(kinds))
    for got in (function(*zip(*cases, strict=True)), [function(*case) for case in cases]):
        np.testing.assert_allclose(got, truths, rtol=TOLERANCE, atol=1e-320)


FAMILIES = [str(one.expr).replace("w2", "1 - w1") for one in mappings("scoringrules")[1][:55]]
ON_VECTORS = [
    "log_score(p,y)",
    "total_log_score(p,y)",
    "complementary_log_score(p,y)",
    "brier(p,y)",
    "rps(p,y)",
    "entropy(p)+extropy(q)",
    "kl(p,q)",
    "kl_complement(p,q)",
    "delta(p,q)",
    "delta_complement(p,q)",
    "cross_extropy(p,q)",
    "jensen_shannon(p,q)",
    "crps(Ensemble(xs,p),t)",
    "fair_crps(xs,t)",
    "power_crps(Ensemble(xs,p),t,3)",
    "expected(brier(p,k),k,q)",
    "eps_log_score(Normal(mu,s),t,eps)",
    "eps_log_score(Laplace(mu,s),t,eps)",
    "ad_map(u,alpha)",
]


@pytest.mark.parametrize("expr", FAMILIES + ON_VECTORS, ids=str)
def test_formulas_at_all_magnitudes(expr):
    check_expression(expr, 4 if "StudentT" in expr and "lower" in expr else 20)


@pytest.mark.parametrize("name", ["kl", "kl_complement", "jensen_shannon", "delta"])
def test_nearly_equal_pmvs(name):
    p = np.array([0.2, 0.3, 0.5])
    q = p + np.geomspace(1e-15, 1e-2, 14)[:, None] * [1, -2, 1]
    truth = compile_ball(read(f"{name}(p, q)").expr, sp.symbols("p q"))
    right = [float(truth.enclose([normalised(p), normalised(row)])) for row in q]
    np.testing.assert_allclose(vectorize(f"{name}(p, q)")(p, [*q, p]), [*right, 0], rtol=TOLERANCE)


@pytest.mark.parametrize(
    ("expr", "args"),
    [
        ("proper_ad_score(Normal(m, s), y)", [(1, 0, 1), (280.5, 281, 0.1), (3e-9, 0, 1e-9)]),
        ("power_crps(Gamma(a, b), y, 3)", [(1, 0.5, 2), (-1, 3, 1), (900, 1000, 1)]),
        ("weighted_crps(Normal(0, 1), y, when(a < x < b, 1), x)", [(0, -1, 2), (0, 2, 2.001)]),
        ("weighted_crps(Logistic(0, 1), y, exp(-((x - t)/s)**2), x)", [(9, 1e-3, 5), (0, 100, 3)]),
        ("crps(Mixture([Logistic(0, s), Normal(t, 1)], [1/3, 2/3]), y)", [(1, 1e-6, 1e3), (0, 1e6, 0)]),
        ("crps(FromCDF(1 - exp(-(x/s)**2), x, 0, oo), y)", [(1, 2), (3e7, 1e7)]),
        ("entropy(Mixture([Normal(0, 1), Normal(m, s)], [1/2, 1/2]))", [(1, 2), (50, 0.01)]),
        ("entropy(Beta(a, b))", [(0.7, 3), (300, 200)]),
        ("entropy(Poisson(m))", [(0.01,), (80,)]),
        ("kl(Normal(m, 1), Logistic(0, s))", [(0, 1), (30, 0.1)]),
        ("kl(Normal(m, 1), Exponential(1))", [(3,)]),
        ("jittered_log_score(Normal(0, s), y, eps)", [(1, 1e-7, 1), (0.5, 2, 0.1)]),
        ("power_crps(Binomial(n, p), y, 3)", [(2.5, 7, 0.3), (-1, 0, 0.5)]),
        ("weighted_crps(Ensemble([0, 1, t]), y, when(x > 1/2, x), x)", [(0.25, 3), (4, -1)]),
    ],
)
def test_quadrature_needs_no_help(expr, args, monkeypatch):
    function = vectorize(expr)
    truth = compile_ball(function.expr, sp.symbols(function.args))
    right = [float(truth.enclose(case, bits=45)) for case in args]
    monkeypatch.setattr("numeric.arrays.exact.element", None)
    np.testing.assert_allclose(function(*zip(*args, strict=True)), right, rtol=TOLERANCE)
