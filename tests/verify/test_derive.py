import csv
import json
from pathlib import Path

import pytest
import sympy as sp
from click.testing import CliRunner

from numeric import value
from theorems import InputError, Normal, crps, parse
from theorems.deadline import within
from theorems.domain import domain_of
from verify import derive
from verify.cli import main
from verify.derivation import proved_form
from verify.derivation.samples import agrees
from verify.derivation.stages import region_of

PATIENT = 600
mu, sigma, y = sp.symbols("mu sigma y")

with (Path(__file__).parent.parent / "cases" / "cdfs.tsv").open() as table:
    CDFS = list(csv.DictReader(table, delimiter="\t"))
NO_FORM_FOUND = {
    "hyperbolic secant",
    "log-gamma",
    "exponential-logarithmic",
    "Moyal",
    "folded normal",
    "Birnbaum-Saunders",
}


def run(*args, **options):
    return CliRunner().invoke(main, args, **options)


def proved(text, given=()):
    result = derive(text, given, seconds=PATIENT)
    assert result.verdict == "proved", result
    return result


def score_of(row):
    return f"crps(FromCDF({row['cdf']}, x, {row['lo']}, {row['hi']}), y)"


@pytest.mark.parametrize(
    "row", [row for row in CDFS if row["set"] == "design"], ids=lambda row: row["family"]
)
def test_crps_from_a_bare_cdf(row):
    proved(score_of(row), row["given"])


@pytest.mark.slow
@pytest.mark.parametrize("row", CDFS, ids=lambda row: row["family"])
def test_what_is_found_matches_the_definition(row):
    result = derive(score_of(row), row["given"], seconds=PATIENT)
    assert (result.closed_form is None) == (row["family"] in NO_FORM_FOUND)
    if result.closed_form is not None:
        kinds = domain_of(result.expression).kinds
        assert agrees(result.expression, result.closed_form, region_of(result.conditions), kinds)


@pytest.mark.parametrize(
    ("text", "point", "expected"),
    [
        ("proper_ad_score(Logistic(mu, s), y)", {"mu": 0, "s": 1, "y": 1}, 4.510503860825523),
        ("eps_log_score(Uniform(a, b), y, eps)", {"a": 0, "b": 4, "y": 0, "eps": 1}, -sp.log(4)),
        ("power_crps(Uniform(0, 1), y, alpha)", {"y": sp.S.One / 4, "alpha": 2}, sp.Rational(7, 48)),
        ("log_score(Gamma(k, 2), y)", {"k": 1, "y": 0}, sp.log(2)),
        ("entropy(Gamma(k, r))", {"k": 1, "r": 2}, 1 - sp.log(2)),
        ("kl(Normal(a, 1), Normal(0, s))", {"a": 2, "s": 1}, 2),
        ("expected(crps(Exponential(a), y), y, Exponential(b))", {"a": 2, "b": 2}, sp.Rational(1, 4)),
        ("crps(FromPDF(2*x, x, 0, 1), y)", {"y": 0}, sp.Rational(8, 15)),
        ("integral(cdf(Exponential(r), x), x, 0, y)", {"y": 0, "r": 1}, 0),
        ("integral(when(x < y, 0, sf(Exponential(r), x)), x, -oo, oo)", {"y": -1, "r": 2}, 1.5),
        ("crps(Gamma(200, 1), 190)", {}, 5.867623370925533),
        ("log_score(Censored(Normal(0, 1), a, b), y)", {"a": 0, "b": 1, "y": 0}, -sp.log(2)),
        ("log_score(Censored(Normal(0, 1), a, b), y)", {"a": -1, "b": 0, "y": 0}, -sp.log(2)),
        ("log_score(Mixture([Exponential(1), Point(0)], [w, 1 - w]), y)", {"w": 0, "y": 1}, -sp.oo),
        ("log_score(Binomial(n, p), 1)", {"n": 2, "p": 0}, -sp.oo),
        ("log_score(LogLogistic(0, s), y)", {"s": 2, "y": 0}, sp.oo),
        ("crps(Ensemble([1, 2, 4], [0, w, 1 - w]), y)", {"w": sp.S.Half, "y": 3}, sp.S.Half),
        ("proper_ad_score(Uniform(0, 1), y)", {"y": 2}, sp.oo),
        ("proper_ad_score(Uniform(0, 1), y, when(x > 0, 1), x)", {"y": -1}, sp.pi / 2),
        ("kl(Uniform(0, a), Uniform(0, b))", {"a": 2, "b": 1}, sp.oo),
        ("entropy(Triangular(0, c, b))", {"c": 2, "b": 2}, sp.S.Half),
        ("entropy(StudentT(n, m, s))", {"n": 1, "m": 3, "s": 1}, sp.log(4 * sp.pi)),
        ("crps(Truncated(Exponential(1), a, oo), 0)", {"a": 1}, 1.5),
        ("log_score(FromCDF((1 + sign(x)*(1 - exp(-abs(x))))/2, x, -oo, oo), y)", {"y": 0}, -sp.log(2)),
        ("log_score(FromCDF(Min(x, 1), x, 0, 1), y)", {"y": 1}, 0),
        ("log_score(FromCDF(1 - exp(-(x/2)^k), x, 0, oo), y)", {"k": 1, "y": 0}, -sp.log(2)),
        ("log_score(Gamma(1/2, 1), y)", {"y": 0}, sp.oo),
        ("log_score(Beta(1, 1/2), 1)", {}, sp.oo),
        ("crps(FromCDF(cdf(Laplace(0, 1), x)^2, x, -oo, oo), y)", {"y": 0}, sp.Rational(35, 96)),
        ("summed(k, k, 1/2, 7/2)", {}, 6),
        ("summed(k, k, 3, n)", {"n": 0}, 0),
        ("summed(k, k, n/2, n/2 + 3)", {"n": 1}, 6),
    ],
)
def test_known_values(text, point, expected):
    assert float(proved(text).closed_form.subs(point)) == pytest.approx(float(expected), rel=1e-13)


def test_divergence_and_removable_cases_are_branches():
    formula = proved("crps(FromCDF(1 - x^(-a), x, 1, oo), y)").closed_form
    assert formula.subs({"a": sp.S.Half, "y": 2}) == sp.oo
    assert formula.subs({"a": 1, "y": 2}) == 2 - 2 * sp.log(2)
    assert proved("proper_ad_score(StudentT(2, 0, 1), 0)").closed_form == sp.oo


def test_the_conditions_that_make_a_cdf_are_found():
    conditions = proved("crps(FromCDF(1 - exp(-(x/s)^k), x, 0, oo), y)").conditions
    assert set(map(str, conditions)) == {"k > 0", "s > 0"}


def test_a_formula_that_lacks_the_branch_of_an_atom_is_not_confirmed():
    score = parse("log_score(Censored(Exponential(1), 0, 1), y)")
    region, kinds = region_of((y > 0, y <= 1)), domain_of(parse("y")).kinds
    assert agrees(score, -y, region, kinds)
    score = parse("log_score(Censored(Exponential(2), 0, 1), y)")
    assert not agrees(score, sp.log(2) - 2 * y, region, kinds)


def test_an_empty_sum_is_zero_in_plain_sympy():
    formula = derive("eps_log_score(NegativeBinomial(2, 1/2), y, 1)", seconds=PATIENT).closed_form
    assert formula.subs(y, -5).doit() == -sp.oo
    assert formula.subs(y, -1).doit() == -sp.log(4)


@pytest.mark.parametrize(
    ("text", "point", "expected"),
    [
        ("expected(1/x^2, x, Uniform(a, b))", {"a": -1, "b": 2}, sp.oo),
        ("expected(1/x^2, x, Uniform(a, b))", {"a": 1, "b": 2}, sp.S.Half),
        ("expected(when(a*x == b, 1), x, Uniform(0, 1))", {"a": 0, "b": 0}, 1),
    ],
)
def test_what_happens_inside_a_piece_is_seen(text, point, expected):
    assert derive(text, seconds=PATIENT).closed_form.subs(point) == expected


def test_a_count_must_be_whole():
    assert derive("crps(Binomial(2*n, 1/2), 1)", seconds=PATIENT).verdict != "proved"
    conditions = sp.And(*proved("log_score(Binomial(n, 1/2), 1)").conditions)
    assert conditions.subs("n", 2)
    assert not conditions.subs("n", sp.Rational(5, 2))


def test_what_is_not_proved_says_so():
    assert derive("crps(Poisson(m), y)", seconds=PATIENT).verdict == "supported"


def test_an_integral_is_left_where_there_is_no_closed_form():
    result = derive("crps(FromCDF(2*atan(exp(x))/pi, x, -oo, oo), y)", seconds=PATIENT)
    assert (result.closed_form, result.verdict) == (None, "undecided")
    assert result.remaining.has(sp.Integral)


@pytest.mark.parametrize(
    ("text", "given", "cause"),
    [
        ("crps(FromCDF(exp(-x), x, 0, oo), y)", (), "decreases"),
        ("crps(FromCDF(x + sin(4*pi*x)/4, x, 0, 1), y)", (), "decreases"),
        ("crps(FromCDF(1 - exp(a*x), x, 0, oo), y)", "a > 0", "decreases"),
        ("crps(FromCDF(x/2, x, 0, 1), y)", (), "end at 1"),
        ("crps(FromPDF(x, x, 0, 1), y)", (), "integrate to 1"),
        ("crps(Normal(0, -1), y)", (), "sigma must be positive"),
        ("crps(Normal(0, s), y)", "s < 0", "cannot all hold"),
        ("entropy([0.5, 0.6])", (), "sum to 1"),
        ("Normal(0, 1)", (), "needs a quantity"),
        ("2*integral(1/x, x, 0, 1) - integral(1/x, x, 0, 1)", (), "finite"),
        ("crps(FromCDF(x + when(x == 1/2, 0.1), x, 0, 1), y)", (), "jumps at 0.5"),
        ("expected(sqrt(x)^2, x, Normal(m, 1))", (), "no real value"),
        ("expected(x^n, x, Ensemble([-1, 2]))", (), "no real value"),
        ("crps(Pareto(0.5, 1), 2) - crps(Pareto(0.5, 1), 2)", (), "finite"),
    ],
)
def test_bad_input(text, given, cause):
    with pytest.raises(InputError, match=cause):
        derive(text, given, seconds=PATIENT)


def test_gradient():
    slopes = proved(crps(Normal(mu, sigma), y)).gradient()
    assert sp.simplify(slopes[y] - sp.erf((y - mu) / (sigma * sp.sqrt(2)))) == 0
    by_shape = proved("crps(Pareto(alpha, 1), y)").gradient("alpha")[sp.Symbol("alpha")]
    assert by_shape.subs({"alpha": 2, "y": 0}) == sp.Rational(-2, 9)
    assert by_shape.subs({"alpha": 1, "y": 2}) is sp.nan


@pytest.mark.parametrize(
    ("text", "point", "expected"),
    [
        ("crps(Truncated(Logistic(0, 1), a, oo), y)", {"a": 1, "y": 1}, -1),
        ("crps(Binomial(2, p), y)", {"p": 0, "y": 2}, 1),
    ],
)
def test_a_gradient_where_several_parts_have_a_kink(text, point, expected):
    slope = derive(text, seconds=PATIENT).gradient(y)[y]
    assert float(slope.subs(point).doit()) == pytest.approx(expected)


def test_a_gradient_is_only_in_what_varies_continuously():
    result = derive("crps(Ensemble(xs), y)", seconds=PATIENT)
    assert list(result.gradient()) == [y]
    with pytest.raises(InputError, match="list its entries"):
        result.gradient("xs")
    assert proved("log_score(Poisson(m), y)").gradient(y)[y].subs(y, 2) is sp.nan


def test_a_proved_form_for_citing():
    assert proved_form(parse("integral(x*exp(-x), x, 0, oo)")).statement.rhs == 1


def test_json_is_read_by_plain_sympify():
    done = run("derive", "crps(Gamma(beta, lambda), E)", "--json", "--seconds", "600")
    fields = json.loads(done.stdout)
    assert (done.exit_code, fields["verdict"]) == (0, "proved")
    point = {sp.Symbol("beta"): 1, sp.Symbol("lambda"): 2, sp.Symbol("E"): 1}
    assert float(sp.sympify(fields["closed_form"]).subs(point)) == pytest.approx(float(sp.exp(-2)) + 1 / 4)
    assert all(sp.sympify(condition).subs(point) for condition in fields["conditions"])


def test_sums_over_a_vector_are_read_by_plain_sympify():
    fields = json.loads(run("derive", "brier(p, y)", "--given", "all(p[i] < 1/2)", "--json").stdout)
    assert sp.sympify(fields["closed_form"]).has(sp.Sum)
    assert (y <= sp.Symbol("N_p") - 1) in sp.sympify(fields["conditions"])


@pytest.mark.parametrize("score", ["brier", "rps", "total_log_score"])
def test_nested_sums_keep_their_indices_in_plain_sympy(score):
    fields = json.loads(run("derive", f"expected({score}(q, y), y, p)", "--json").stdout)
    pmvs = {"p": ["1/2", "1/3", "1/6"], "q": ["1/5", "1/10", "7/10"]}
    entries = {sp.IndexedBase(name)[k]: sp.S(x) for name, pmv in pmvs.items() for k, x in enumerate(pmv)}
    found = sp.sympify(fields["closed_form"]).subs("N_p", 3).doit().subs(entries)
    listed = {name: f"[{', '.join(pmv)}]" for name, pmv in pmvs.items()}
    assert float(found) == pytest.approx(
        float(value(f"expected({score}({listed['q']}, y), y, {listed['p']})"))
    )


@pytest.mark.parametrize(
    ("text", "point", "expected"),
    [
        ("kl(Binomial(n, p), Binomial(n, q))", {"n": 3, "p": 0, "q": sp.S.Half}, 3 * sp.log(2)),
        ("kl(Binomial(n, p), Binomial(n, q))", {"n": 3, "p": sp.S.Half, "q": 1}, sp.oo),
        ("entropy(NegativeBinomial(1, p))", {"p": sp.S.Half}, 2 * sp.log(2)),
    ],
)
def test_a_probability_may_be_zero(text, point, expected):
    assert derive(text, seconds=PATIENT).closed_form.subs(point) == expected


@pytest.mark.parametrize(
    ("text", "point", "expected"),
    [
        ("expected(abs(x - a), x, Poisson(m))", {"a": 1, "m": 1}, 2 / sp.E),
        ("expected(crps(Point(a), y), y, NegativeBinomial(1, 1/2))", {"a": 2}, 1.5),
        ("expected(log_score(Exponential(r), y), y, Poisson(m))", {"r": 2, "m": 3}, sp.log(2) - 6),
        ("expected(x, x, Truncated(Poisson(m), 1, oo))", {"m": 1}, 1 / (1 - 1 / sp.E)),
        ("expected(x, x, Censored(Poisson(m), 0, 2))", {"m": 1}, 2 - 3 / sp.E),
        ("entropy(Censored(FromPDF(2*x, x, 0, 1), -1, 2))", {}, sp.S.Half - sp.log(2)),
    ],
)
def test_expectations_over_atoms_with_kinks_and_windows(text, point, expected):
    found = derive(text, seconds=PATIENT).closed_form.subs(point).doit()
    assert float(found) == pytest.approx(float(expected))


def test_the_series_that_is_left_keeps_its_cases():
    left = derive("expected(when(y > 2, factorial(y), 0), y, Poisson(1/2))", seconds=PATIENT).remaining
    assert left.evalf() == pytest.approx(float(sp.exp(-sp.S.Half) / 4))


def test_only_conditions_that_can_fail_are_listed():
    assert proved("weighted_crps(Uniform(-a, a), 0, x^2, x)").conditions == (sp.Symbol("a") > 0,)


def test_a_score_that_cancels_must_be_finite():
    assert "finite" in str(proved("crps(Pareto(a, 1), 2) - crps(Pareto(a, 1), 2)").conditions)


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("expected(x, x, StudentT(n, 0, 1))", {"n > 1"}),
        ("crps(Pareto(a, 1), 2) - crps(Pareto(a, 1), 3)", {"a > 1/2"}),
        ("expected(log(x), x, Uniform(a, 2))", {"a < 2", "a >= 0"}),
        ("expected(exp(log(x)), x, Uniform(a, 2))", {"a < 2", "a >= 0"}),
        ("expected(1/x, x, Point(a))", {"Ne(a, 0)"}),
    ],
)
def test_the_conditions_say_where_there_is_a_value(text, conditions):
    result = derive(text, seconds=PATIENT)
    assert result.closed_form is not None
    assert set(map(str, result.conditions)) == conditions


def test_no_branch_repeats_the_general_formula():
    xi = sp.Symbol("xi")
    assert derive("entropy(GEV(xi, 0, 1))", seconds=PATIENT).closed_form == sp.EulerGamma * (xi + 1) + 1


def test_a_constant_integral_that_is_left_is_printed_without_working_it_out():
    result = derive("crps(FromPDF(2*exp(-x)*(1 + sin(x))/3, x, 0, oo), 0) + y", seconds=PATIENT)
    assert "Integral" in within(20, lambda: str(result) + result.latex)


def test_output_for_a_person():
    text = "crps(Exponential(r), y)"
    assert "an antiderivative is" in run("derive", text, "--steps").stdout
    assert r"\begin{cases}" in run("derive", text, "--latex", "--gradient", "r").stdout
    assert proved(text)._repr_latex_().startswith("$")
    assert run("derive", text, "--gradient", "q").exit_code == 2


def test_shell():
    done = run("shell", input="Normal(0, -1)\nderive(crps(Uniform(0, 1), 0)).closed_form\n")
    assert "1/3" in done.stdout
    assert "sigma must be positive" in done.output
    assert "Traceback" not in done.output
    assert "proved: x**2 >= 0" in run("shell", input="prove('x**2 >= 0')\n").stdout
