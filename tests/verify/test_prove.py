import csv
import json
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest
import sympy as sp
from click.testing import CliRunner

from numeric.precise import Truth, judge
from theorems import InputError, kl
from theorems.parser import read
from theorems.search.proof.goal import Goal
from verify import prove
from verify.checker import replay
from verify.cli import main
from verify.prover import find_proof, find_witness
from verify.prover.conditions import require_nonempty

AMPLE = 600  # seconds, so that no result here depends on the machine's load
CASES = Path(__file__).parents[1] / "cases"
STATEMENTS = [
    (row["truth"] == "true", row["statement"], [c for c in row["given"].split(";") if c])
    for path in sorted(CASES.glob("statements*.tsv"))
    for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t")
]


def goal_of(statement, given=()):
    problem = read(statement, given)
    return Goal.within(problem, problem.expr)


def run(*args):
    return CliRunner().invoke(main, ["prove", *args])


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("cross_entropy(p, q) == entropy(p) + kl(p, q)", []),
        ("kl(p, q) > 0", ["p != q"]),
        ("Implies(kl(p, q) == 0, p == q)", []),
        ("entropy(p) <= log(len(p))", []),
        ("entropy(p) == extropy(p)", ["len(p) == 2"]),
        ("sum(p[i]**2) >= 1/3", ["len(p) <= 3"]),
        ("sum(p[i]**2) <= 1/2", ["all(p[i] <= 1/2)"]),
        ("kl(p, q) >= sum(abs(p[i] - q[i]))**2/2", []),
        ("kl(p, q) <= log(sum(p[i]**2/q[i]))", []),
        ("sum(p[i]*q[i])**2 <= sum(p[i]**2)*sum(q[i]**2)", []),
        ("brier(p, y) > 0", []),
        ("exp(x) >= 1 + x + x**2/2 + x**3/6", []),
        ("(x - y)/(log(x) - log(y)) <= (x + y)/2", []),
        ("(1 + 1/n)**n < exp(1)", ["n > 0"]),
        ("log(1 + x) >= x*log(2)", ["0 <= x <= 1"]),
        ("exp(x) - log(x) > 2.3", []),
        ("sin(x) < x", ["x > 0"]),
        ("exp(x) + exp(y) >= 2", ["x + y == 0"]),
        ("crps(Laplace(0, b), y) >= b/4", []),
        ("kl(Exponential(a), Exponential(b)) >= 0", []),
    ],
)
def test_proved(statement, given):
    decision = prove(statement, given, timeout=AMPLE)
    assert (decision.verdict, decision.witness) == ("proved", None)
    assert decision.proof.statement == read(statement, given).expr
    assert replay(decision.proof).proved


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("entropy(p) == extropy(p)", []),
        ("entropy(p) <= 5", []),
        ("entropy(p) > 0.001", ["len(p) >= 50"]),
        ("kl(p, q) >= 0.501*sum(abs(p[i] - q[i]))**2", []),
        ("brier(p, y) <= 2 - 1e-60", []),
        ("x*log(x) >= -exp(-1) + 1e-60", []),
        ("(x - 12345.678)**2 + (y - x/3)**2 > 1e-20", []),
        ("x + y <= 1.414", ["x**2 + y**2 == 1"]),
        ("log(x) <= x**(1/100)", ["x > 3"]),
        ("crps(Normal(0, 1), y) >= 0.2337", []),
    ],
)
def test_a_witness_fails_by_another_evaluator_too(statement, given):
    goal = goal_of(statement, given)
    witness = find_witness(goal, seconds=AMPLE)
    assert judge(goal.statement, witness, digits=100).truth is Truth.FALSE
    assert all(judge(condition, witness, digits=100).truth > 0 for condition in goal.given)
    assert all(
        sum(value) == 1 and min(value) > 0 for value in witness.values() if isinstance(value, sp.Tuple)
    )


@pytest.mark.parametrize(
    ("statement", "value"),
    [
        ("(x - 355/113)**2 > 0", sp.Rational(355, 113)),
        ("exp(x) > 1 + x", 0),
        ("exp(x) != 2", sp.log(2)),
        ("x*log(x) > -exp(-1)", sp.exp(-1)),
    ],
)
def test_a_single_point_of_failure(statement, value):
    assert find_witness(goal_of(statement), seconds=AMPLE) == {sp.Symbol("x"): value}


def test_an_equation_between_sums_is_met_exactly():
    p, q = find_witness(goal_of("p == q", ["entropy(p) == entropy(q)"]), seconds=AMPLE).values()
    assert p != q and sorted(p) == sorted(q)


def test_a_narrow_dip_is_found_by_newtons_method():
    (x,) = find_witness(
        goal_of("x*exp(x) + x**2 - x/2 >= LEAST + 1e-60".replace("LEAST", least())), seconds=AMPLE
    ).values()
    assert x.is_Rational


def least():
    with mpmath.workdps(90):
        f = lambda x: x * mpmath.exp(x) + x**2 - x / 2  # noqa: E731
        return f"({mpmath.nstr(f(mpmath.findroot(lambda x: mpmath.diff(f, x), 0)), 80)})"


@pytest.mark.parametrize(
    "statement",
    ["kl(p, q) > 0", "exp(x) >= 1 + x + 1e-60", "entropy(p) <= 9", "log(x) < x - 1", "sum(p[i]**2) >= 1e-9"],
)
def test_the_search_alone_proves_nothing_false(statement):
    assert find_proof(goal_of(statement), seconds=1.5) is None


@pytest.mark.parametrize("statement", ["sqrt(x) >= 0", "x/x == 1", "exp(log(x)) > 0", "log(x)**2 >= 0"])
def test_a_statement_is_taken_where_it_is_defined(statement):
    decision = prove(statement, timeout=AMPLE)
    assert decision.verdict == "proved"
    assert len(decision.assumed) == 1
    assert "where x " in str(decision)


def test_a_witness_makes_a_formula_a_law():
    witness = find_witness(goal_of("cdf(FromCDF(a*x + (1 - a)*x**2, x, 0, 1), 1/2) <= 0.7"), seconds=AMPLE)
    assert sp.Rational(9, 5) < witness[sp.Symbol("a")] <= 2


def test_agreement_is_not_proof():
    assert (
        prove("besselj(1, 1)*bessely(0, 1) - besselj(0, 1)*bessely(1, 1) == 2/pi", timeout=AMPLE).verdict
        == "supported"
    )
    assert prove(f"pi == {sp.pi.evalf(70)}", timeout=AMPLE).verdict == "refuted"


def test_sympy_objects():
    p, q = sp.symbols("p q")
    x, n = sp.Symbol("x", positive=True), sp.Symbol("n", integer=True)
    assert prove(kl(p, q) >= 0, timeout=AMPLE).verdict == "proved"
    assert prove(x + 1 / x >= 2, timeout=AMPLE).verdict == "proved"
    assert prove(x**2 >= x, "x >= 1", timeout=AMPLE).verdict == "proved"
    witness = prove(n * x >= x, timeout=AMPLE).witness
    assert witness[n].is_Integer and witness["x"] > 0
    with pytest.raises(InputError, match="declared even"):
        prove(sp.Symbol("m", even=True) > 1)


def test_the_same_seed_gives_the_same_witness():
    first, second = (prove("kl(p, r) <= kl(p, q) + kl(q, r)", seed=5, timeout=AMPLE) for _ in range(2))
    assert first.witness == second.witness


@pytest.mark.parametrize(
    ("source", "given", "named"),
    [
        ("x", ["y > 0", "x > 1", "x < 0"], ["x > 1", "x < 0"]),
        ("log(x)", ["x < 0"], ["x < 0", "x > 0"]),
        ("crps(Normal(0, s), y)", ["s <= 0"], ["s <= 0", "s > 0"]),
        ("x", ["exp(x) < x"], ["exp(x) < x"]),
        ("entropy(p)", ["kl(p, q) < 0"], ["kl(p, q) < 0"]),
        ("entropy(p)", ["len(p) == 1"], ["len(p)"]),
        ("x", ["1 > 2"], ["1 > 2"]),
        ("Integral(Integral(1, (t, u, 0)), (u, -1, 2))", [], ["u <= 0"]),
        ("expected(sqrt(t), t, Normal(0, 1))", [], ["t >= 0"]),
        ("expected(1/t, t, Poisson(1))", [], ["Ne(t, 0)"]),
        ("sum(1/k for k in range(n))", ["n > 3"], ["n > 3", "Ne(k, 0)"]),
    ],
)
def test_an_empty_domain_names_the_clash(source, given, named):
    with pytest.raises(InputError, match="contradictory") as caught:
        require_nonempty(read(source, given), seconds=AMPLE)
    assert all(condition in str(caught.value) for condition in named)
    assert "y > 0" not in str(caught.value)


@pytest.mark.parametrize(
    ("source", "given"),
    [
        ("crps(Ensemble(xs), y)", ["xs[0] < 0"]),
        ("x", ["x**2 == 2"]),
        ("x", ["x > 1e300"]),
        ("Integral(sqrt(1 - t**2)/t, (t, -1, 1))", []),
        ("expected(log(t), t, Exponential(1))", []),
        ("sum(1/k for k in range(n))", []),
    ],
)
def test_a_thin_domain_is_not_empty(source, given):
    assert require_nonempty(read(source, given), seconds=AMPLE) is None


def test_command():
    proved = run("-log(x) >= 1 - x", "--steps", "--timeout", str(AMPLE))
    assert proved.exit_code == 0
    assert "where x > 0" in proved.stdout and "by Tangent bound" in proved.stdout
    refuted = run("entropy(p) <= log(N)", "--json", "--timeout", str(AMPLE))
    fields = json.loads(refuted.stdout)
    assert (refuted.exit_code, fields["verdict"]) == (1, "refuted")
    assert sum(map(Fraction, fields["witness"]["p"])) == 1
    assert "write len(p)" in fields["notes"][0]


def test_out_of_time_is_exit_3():
    result = run("kl_complement(p, q) <= kl(p, q)", "--timeout", "0.001", "--json")
    assert result.exit_code == 3
    assert "time limit" in json.loads(result.stdout)["notes"][-1]


@pytest.mark.parametrize(
    "args",
    [
        ["x +"],
        ["x + 1"],
        ["x > 0", "--given", "x"],
        ["x > 0", "--given", "x > 1", "--given", "x < 1"],
        ["x > 0", "--timeout", "nan"],
        ["crps(FromCDF(2*x, x, 0, 1), y) >= 0"],
    ],
)
def test_bad_input(args):
    result = run(*args, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("scoreproof: ")


@pytest.mark.slow
def test_the_trial():
    verdicts = [(truth, prove(statement, given).verdict) for truth, statement, given in STATEMENTS]
    assert not {(True, "refuted"), (False, "proved")} & set(verdicts)
    assert sum(verdict in ("proved", "refuted") for _, verdict in verdicts) >= 0.8 * len(verdicts)


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("sum(x**k for k in range(4)) > 0", "refuted"),
        ("x**len(p) >= 0", "refuted"),
        ("sum(x**k for k in range(3)) > 0", "proved"),
        ("Integral(exp(-t**2), (t, 0, x)) >= 0", "refuted"),
        ("Integral(t, (t, 0, x)) == x**2/2", "proved"),
    ],
)
def test_whole_powers_and_bounds_of_integrals_take_either_sign(statement, verdict):
    decision = prove(statement, timeout=AMPLE)
    assert (decision.verdict, decision.assumed) == (verdict, ())
