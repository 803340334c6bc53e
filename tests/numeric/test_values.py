import csv
import random
from pathlib import Path

import mpmath
import pytest
import sympy as sp

from numeric import value
from theorems.errors import InputError
from theorems.parser import parse
from theorems.vocabulary import Ensemble, Normal, crps, fair_crps

CASES = Path(__file__).parents[1] / "cases"


def rows(name):
    with (CASES / name).open() as file:
        return [(row["expression"], row["value"]) for row in csv.DictReader(file, delimiter="\t")]


def assert_agrees(result, truth, tolerance):
    assert result.rigorous
    with mpmath.workdps(80):
        truth = mpmath.mpf(truth)
        assert (
            result.value == truth
            or abs(result.value - truth) <= result.radius + tolerance * abs(truth) < mpmath.inf
        )
        assert result.radius <= abs(result.value) * mpmath.mpf(10) ** -result.digits


@pytest.mark.parametrize(("text", "truth"), rows("values.tsv"))
def test_hard_values_from_the_definition(text, truth):
    assert_agrees(value(text, definition=True), truth, 1e-34)


@pytest.mark.parametrize(("text", "truth"), [row for row in rows("values.tsv") if row[0].startswith("crps")])
def test_hard_values_with_short_cuts(text, truth):
    assert_agrees(value(text), truth, 1e-34)


@pytest.mark.parametrize(("text", "formula"), rows("identities.tsv"))
def test_values_with_known_formulas(text, formula):
    with mpmath.workdps(50):
        truth = sp.lambdify((), parse(formula), "mpmath")()
    assert_agrees(value(text, 20, definition=True), truth, 1e-33)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("expected(expected(abs(x - y), x, Normal(0, 1)), y, Normal(0, 1))", "2/sqrt(pi)"),
        ("expected(expected(abs(x - y), x, Poisson(1)), y, Poisson(1))", "2 - 2*crps(Poisson(1), 0)"),
        ("expected(ad_score(Logistic(0, 1), y, 0.5), y, Logistic(0, 1))", "2*pi"),
        ("crps(FromPDF(1/(pi*(1 + x**2)), x, -oo, oo), 0)", "2*log(2)/pi"),
        ("crps(Normal(0, 1), 0)", "(sqrt(2) - 1)/sqrt(pi)"),
    ],
)
def test_slow_values(text, same):
    assert str(value(text, 40, definition=True, timeout=600)) == str(value(same, 40))


@pytest.mark.parametrize("law", ["Normal(0, 2)", "Logistic(1, 2)", "Laplace(1, 2)"])
def test_the_mass_of_a_moving_box(law):
    """The product forms for light tails agree with the plain difference, and reach a heavy-tailed truth."""
    scores = [
        value(f"expected(eps_log_score({forecast}, y, 1), y, Uniform(-30, 30))", 15)
        for forecast in (law, f"Affine({law}, 0, 1)")
    ]
    assert str(scores[0]) == str(scores[1])
    assert value(f"expected(eps_log_score({law}, y, 1), y, StudentT(6, 0, 1))", 10).value < 0


def test_many_digits_whatever_the_precision_of_mpmath():
    with mpmath.workdps(5):
        text = str(value("crps(Logistic(0, 1), 0)", 150, definition=True, timeout=600))
    assert text == str(sp.N(2 * sp.log(2) - 1, 150))


def test_the_printed_radius_covers_the_rounding():
    text, radius = value("pi", 5).decimal()
    assert text == "3.1416"
    assert 3.1416 - 3.14159265 < float(radius) < 1e-5


def test_a_float_is_its_binary_value():
    assert str(value(crps(Normal(0, 1), 0.3), 25)) != str(value("crps(Normal(0, 1), 0.3)", 25))


def test_large_ensembles():
    rng = random.Random(0)
    xs = sorted(rng.gauss(0, 1) for _ in range(2000))
    error = sum(abs(x - 0.5) for x in xs) / 2000
    spread = sum((2 * k - 1999) * x for k, x in enumerate(xs))
    rng.shuffle(xs)
    assert float(value(crps(Ensemble(xs), 0.5))) == pytest.approx(error - spread / 2000**2)
    assert float(value(fair_crps(xs, 0.5))) == pytest.approx(error - spread / (2000 * 1999))


@pytest.mark.parametrize("text", ["kl([0.3, 0.7], [0.3, 0.7])", "crps(Point(pi), pi)", "entropy([0, 1])"])
def test_exact_zeros(text):
    assert value(text).decimal() == ("0", "0")


def test_a_zero_that_is_not_shown_exact_says_so():
    result = value("expected(y, y, Normal(0, 1))", 10)
    assert result.value == 0 < result.radius < 1e-40
    assert "not shown to be exactly zero" in result.note


@pytest.mark.parametrize(
    "text", ["expected(y, y, StudentT(1, 0, 1))", "integral(1/x, x, -1, 1)", "derivative(abs(x), x, 0)"]
)
def test_what_has_no_value_gets_none(text):
    result = value(text, 10)
    assert (result.value, result.radius, result.rigorous) == (None, None, False)


def test_the_time_limit():
    result = value("proper_ad_score(Normal(0, 1), 3)", 5000, timeout=0.2)
    assert result.value is None
    assert "out of time" in result.note


def test_an_unverified_law_is_not_called_rigorous():
    result = value("crps(FromCDF(x + sin(2*pi*x)/(2*pi), x, 0, 1), 0.3)", 10)
    assert result.value > 0
    assert not result.rigorous
    assert "decreases" in result.note


def test_only_terms_that_cancel_must_be_finite():
    assert value("crps(Pareto(0.5, 1), 2) + crps(Pareto(0.5, 1), 2)").value == mpmath.inf
    assert not value("0*expected(x, x, StudentT(1, 0, 1))").rigorous


@pytest.mark.parametrize(
    ("law", "x", "density"),
    [
        ("FromCDF(Max(x/2, 2*x - 1), x, 0, 1)", "2/3", 2),
        ("FromCDF(Min(x, 1), x, 0, 1)", "1", 1),
        ("FromCDF(when(x <= 0, 0, x), x, 0, 1)", "0", 1),
        ("FromCDF((1 + sign(x)*(1 - exp(-abs(x))))/2, x, -oo, oo)", "0", 0.5),
    ],
)
def test_the_density_at_a_kink_is_a_slope_from_one_side(law, x, density):
    assert value(f"pdf({law}, {x})").value == density


def test_an_outcome_without_probability_needs_no_value():
    assert value("expected(1/y, y, [0, 1])").value == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("crps(Normal(0, -1), 0)", "sigma must be positive"),
        ("crps(Normal(0, cdf(Normal(0, 1), 0) - 1), 0)", "sigma must be positive"),
        ("expected(log_score(Normal(0, s), 0), s, Uniform(-1, 1))", "sigma must be positive"),
        ("kl([0.3, 0.6], [0.5, 0.5])", "must sum to 1"),
        ("crps(Normal(mu, 1), 0)", "free variable mu"),
        ("crps(FromCDF(1 - x, x, 0, 1), 0)", "decreases"),
        ("crps(FromCDF(x + sin(2*pi*x)/6, x, 0, 1), 0)", "decreases"),
        ("crps(FromCDF(x/2, x, 0, 1), 0)", "must end at 1"),
        ("crps(FromCDF(1 - exp(-x)/2, x, 0, oo), 0)", "must start at 0"),
        ("crps(FromCDF(when(x < 0.5, x, 1 + x)/2, x, 0, 1), 0)", "continuous"),
        ("crps(FromPDF(x, x, 0, 1), 0)", "must integrate to 1"),
        ("crps(FromPDF(1/x, x, 1, oo), 0)", "must integrate to 1"),
        ("crps(FromPDF(4*x - 1, x, 0, 1), 0)", "negative"),
        ("weighted_crps(Normal(0, 1), 0, (x - 1)**2 - 1e-12, x)", "must not be negative"),
        ("weighted_crps(Exponential(1), -1, x, x)", "must not be negative"),
        ("crps(Truncated(Uniform(0, 1), 2, 3), 0)", "positive probability"),
        ("1/cdf(Uniform(0, 1), -1)", "no real value"),
        ("integral(sqrt(x), x, -1, 1)", "no real value"),
        ("crps(Pareto(0.5, 1), 2) - crps(Pareto(0.5, 1), 2)", "finite"),
        ("2*crps(Pareto(0.5, 1), 2) - crps(Pareto(0.5, 1), 2)", "finite"),
        ("integral(1/x, x, 0, 1)/integral(1/x, x, 0, 1)", "finite"),
        ("0*expected(x, x, Pareto(1, 1))", "finite"),
        ("crps(Pareto(0.5, 1), 2)//crps(Pareto(0.5, 1), 2)", "finite"),
        ("expected(crps(Pareto(0.5, 1), y) - crps(Pareto(0.5, 1), y), y, Normal(0, 1))", "finite"),
        ("expected(sqrt(x)**2, x, Normal(1, 1))", "no real value"),
        ("crps(FromCDF(x + when(1/3 < x < 2/3, 0.1), x, 0, 1), 0)", "jumps at 0.333"),
        ("crps(FromCDF((x + Heaviside(x - 1))/3, x, 0, 2), 0)", "continuous"),
        ("crps(FromPDF(1 - 1e-12, x, 0, 1), 0)", "not 1 - 1.00e-12"),
        ("expected(1/(y - 1), y, Poisson(1))", "no real value"),
        ("expected(1/y, y, [0.5, 0.5])", "no real value"),
        ("sqrt(-1)", "not a real number"),
        ("Normal(0, 1)", "expected an expression"),
    ],
)
def test_bad_input_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        value(text)


@pytest.mark.parametrize("digits", [0, 10**6, 2.5])
def test_bad_digits(digits):
    with pytest.raises(InputError, match="digits"):
        value("1", digits)


def test_digits_that_have_begun_to_show_are_finished():
    assert_agrees(value("kl(Normal(0, 1), Normal(1e-100, 1))"), "5e-201", 1e-34)


@pytest.mark.parametrize("upper", ["k", "4 - k", "(k - 2)**2 - 2", "floor(k/2)"])
@pytest.mark.parametrize(("lower", "term"), [("1", "1/i"), ("1", "m/i"), ("m", "1/i"), ("1", "k/i")])
def test_a_sum_that_is_carried_on_is_the_sum(lower, upper, term):
    def inner(m, k):
        at = {"m": m, "k": k}
        lo, hi = (int(sp.sympify(end).subs(at)) for end in (lower, upper))
        return sum(sp.sympify(term).subs(at | {"i": i}) for i in range(lo, hi + 1))

    right = sp.S(sum(k * inner(m, k) ** 2 for m in (1, 2) for k in range(7)))
    text = f"summed(summed(k*summed({term}, i, {lower}, {upper})**2, k, 0, 6), m, 1, 2)"
    assert_agrees(value(text), right.evalf(70), 1e-60)


def test_a_tail_that_cancels_in_a_fraction():
    found = value("crps(FromCDF((exp(x) - 1)/(exp(x) + 1), x, 0, oo), 1)")
    assert str(found) == str(value("4*log(1 + exp(-1)) - 1"))
