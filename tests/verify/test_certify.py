"""The certifier's judgement, its handling of unruly targets, and its command."""

import csv
import json
import math
import os
import subprocess
import sys
import time
from contextlib import suppress

import mpmath
import numpy as np
import psutil
import pytest
from click.testing import CliRunner

import verify
from theorems.errors import InputError
from theorems.parser import parse, read
from verify.certifier.inputs import all_cases
from verify.certifier.reference import Reference
from verify.certifier.scalars import leaves
from verify.certifier.settings import Settings
from verify.certifier.space import Space
from verify.certifier.target import Target
from verify.cli import main

PINBALL = "quantile_score(q, y, level)"
SOURCE = """
import numpy as np

def pinball(q, y, level):
    print("noise on standard output")
    return np.where(y < q, 1 - level, level) * np.abs(np.subtract(q, y, dtype=float))

def clipped(q, y, level):
    return pinball(q, y, np.maximum(level, 0.01))
"""


def pinball(q, y, level):
    return np.where(y < q, 1 - level, level) * np.abs(np.subtract(q, y, dtype=float))


def certify(function, expr=PINBALL, **options):
    return verify.certify(function, expr, **{"cases": 200} | options)


def scaled_error(expr, got, dtype="float64", **values):
    space = Space(read(expr), Settings(dtype=dtype))
    return Reference(space).scaled_error(tuple(values[symbol.name] for symbol in space.symbols), got)


def drawn(expr, given=(), number=1500, **settings):
    space = Space(read(expr, given), Settings(**settings))
    cases = [case for some in all_cases(space, number).values() for case in some]
    return [dict(zip(map(str, space.symbols), case, strict=True)) for case in cases]


def run(*args):
    return CliRunner().invoke(main, ["certify", *args])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(SOURCE)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_allowance_is_the_value_plus_the_condition_sum():
    # f = 1, and |a df/da| + |b df/db| = 2001.
    assert scaled_error("a - b", 1 + 1e-6, a=1001.0, b=1000.0) == pytest.approx(1e-6 / 2002e-10, rel=1e-6)


def test_the_entries_of_a_pmv_count_as_free():
    # Along the simplex the derivative is 0 here; entry by entry the sum is 2.
    assert scaled_error("kl(p, q)", 1e-9, p=(0.5, 0.5), q=(0.5, 0.5)) == pytest.approx(5, rel=1e-6)


def test_a_kink_counts_with_its_steeper_side():
    assert scaled_error(PINBALL, 1.5e-10, q=1.0, y=1.0, level=0.01) == pytest.approx(1.5 / 1.98)


def test_a_jump_excuses_nothing():
    assert scaled_error("when(x >= 1, 1, 2)", 2.0, x=1.0) > 1
    assert scaled_error("log_score(Uniform(a, b), y)", -math.inf, a=0.0, b=1.0, y=1.0) > 1


def test_either_side_is_fair_within_rounding_of_an_edge():
    # The float -0.1 puts the end of the support a hair below 10.
    assert scaled_error("log_score(GPD(xi, 0, 1), y)", -300.0, xi=-0.1, y=10.0) <= 1
    assert scaled_error("log_score(GPD(xi, 0, 1), y)", -300.0, xi=-0.1, y=10.1) > 1


@pytest.mark.parametrize(
    ("x", "got", "dtype", "is_right"),
    [
        (710.0, math.inf, "float64", True),
        (710.0, -math.inf, "float64", False),
        (710.0, 1e308, "float64", False),
        (709.0, math.inf, "float64", False),
        (100.0, math.inf, "float32", True),
        (-720.0, 0.0, "float64", True),
        (-700.0, 0.0, "float64", False),
        (1.0, math.nan, "float64", False),
    ],
)
def test_overflow_and_underflow(x, got, dtype, is_right):
    assert (scaled_error("exp(x)", got, dtype, x=x) <= 1) == is_right


def test_failed_references_make_the_verdict_undecided(monkeypatch):
    enclose = Reference._enclose
    monkeypatch.setattr(Reference, "_enclose", lambda self, v: None if v[0] > 0.8 else enclose(self, v))
    certificate = certify(pinball)
    assert certificate.verdict == "undecided"
    assert certificate.unchecked > 10


def test_running_out_of_time_is_no_pass():
    assert certify(pinball, time_limit=1e-9).verdict == "undecided"


def test_inputs_reach_edges_and_stay_in_range():
    cases = drawn("log_score(Truncated(Normal(mu, sigma), a, b), y)")
    assert all(c["sigma"] > 0 and c["a"] < c["b"] for c in cases)
    assert all(x == 0 or math.isinf(x) or 1e-9 <= abs(x) <= 1e9 for c in cases for x in c.values())
    for feature in (
        lambda c: c["y"] == c["a"],
        lambda c: c["y"] > c["b"],
        lambda c: c["a"] == c["mu"],
        lambda c: math.isinf(c["a"]) and math.isfinite(c["b"]),
        lambda c: c["b"] - c["a"] < 1e-5 * c["sigma"],
        lambda c: c["y"] - c["mu"] < -40 * c["sigma"],
        lambda c: all(isinstance(x, int) for x in c.values()),
    ):
        assert any(map(feature, cases))


def test_pmvs_hold_zeros_only_in_the_extreme_range():
    for name, has_zeros in ("default", False), ("extreme", True):
        cases = drawn("kl(p, q)", range=name, number=600)
        assert all(abs(math.fsum(c["q"]) - 1) < 1e-15 and len(c["p"]) == len(c["q"]) > 1 for c in cases)
        assert any(0 in leaves(c["p"]) for c in cases) == has_zeros


def test_conditions_narrow_the_inputs():
    cases = drawn("a*b + k + sum(p[i]**2)", ["a + b == 1", "k == floor(k)", "len(p) == 12"], number=100)
    assert len(cases) > 30
    assert all(c["a"] + c["b"] == 1 and isinstance(c["k"], int) and len(c["p"]) == 12 for c in cases)


def test_a_pass_says_what_was_tried():
    certificate = certify(pinball, seed=3)
    assert (certificate.verdict, certificate.findings) == ("pass", ())
    assert certificate.cases == len(certificate.judged) == sum(certificate.tried.values())
    for words in ("evidence, not proof", "seed 3", f"numpy {np.__version__}", "broadcast arrays"):
        assert words in str(certificate)


def test_the_seed_fixes_the_cases():
    first, again, other = (certify(pinball, seed=seed).judged for seed in (1, 1, 2))
    assert first == again != other


def test_a_finding_has_a_region_and_a_round_example():
    (finding,) = certify(lambda x: np.maximum(x, -50) + 0.0, "x", cases=600).findings
    assert (finding.kind, finding.args, finding.got, finding.expected) == ("value", (-100.0,), -50.0, -100)
    assert isinstance(finding.expected, mpmath.mpf)
    assert -100 < float(finding.region.removeprefix("x <= ").split()[0]) <= -49


def test_two_causes_make_two_findings():
    def faulty(q, y, level):
        return pinball(q, y, np.clip(level, 0.05, 1)) + (q == y)

    regions = [finding.region for finding in certify(faulty, cases=1000).findings]
    assert len(regions) == 2
    assert any(r.startswith("y = q") for r in regions) and any(r.startswith("level <= 0.0") for r in regions)


@pytest.mark.parametrize(
    ("function", "expr", "matches"),
    [
        (lambda p: -np.sum(p * np.log10(p)), "entropy(p)", "entropy(p)/log(10)"),
        (lambda q, y, level: pinball(y, q, level), PINBALL, "quantile_score(y, q, level)"),
        (lambda p, y: np.mean((p - np.eye(len(p))[y]) ** 2), "brier(p, y)", "brier(p, y)/len(p)"),
        (lambda p, y: -np.log(p[y - 1]), "log_score(p, y)", "-log_score(p, y - 1)"),
        (
            lambda xs, y: (
                np.abs(xs - y).mean() - np.abs(xs - xs[:, None]).sum() / (2 * xs.size * (xs.size - 1))
            ),
            "crps(Ensemble(xs), y)",
            "fair_crps(xs, y)",
        ),
    ],
)
def test_a_convention_is_named(function, expr, matches):
    (finding,) = certify(function, expr).findings
    assert (finding.kind, finding.matches) == ("convention", parse(matches))


def test_a_factor_near_one_is_no_convention():
    assert certify(lambda x: 1.0001 * x, "x").findings[0].kind == "value"


@pytest.mark.parametrize(
    ("function", "expr"),
    [
        (lambda q, y, level: (1 - level if y < q else level) * abs(q - y), PINBALL),
        (lambda p, y: math.log(p[y]), "log_score(p, y)"),
        (lambda p, y: np.log(p[y]), "log_score(p, y)"),
        (lambda p, q: np.sum(p * np.log(p / q)), "kl(p, q)"),
        (lambda p, q: sum(p * np.log(p / q)), "kl(p, q)"),
    ],
)
def test_a_scalar_only_target_passes(function, expr):
    certificate = certify(function, expr)
    assert certificate.verdict == "pass", certificate
    assert "scalars, arrays" not in certificate.calls


def test_a_target_that_needs_arrays_passes():
    certificate = certify(lambda p: -(p * np.log(p)).sum(axis=1), "entropy(p)")
    assert certificate.verdict == "pass", certificate
    assert certificate.calls.startswith("arrays of length 1")


def test_keywords_lists_and_constants():
    def function(xs, power, *, shift, sign):
        return sign * (xs[..., 0] * 1.0 * xs[..., 1]) ** power + shift

    options = {"args": "[a, lambda], 2, shift=c", "kwargs": {"sign": -1}}
    assert certify(function, "c - (a*lambda)**2", **options).verdict == "pass"


def test_float32_has_its_own_tolerance():
    def single(x):
        return np.exp(np.float32(x))

    assert certify(single, "exp(x)", dtype="float32").verdict == "pass"
    assert certify(single, "exp(x)").verdict == "fail"


@pytest.mark.parametrize(
    ("trouble", "kind"),
    [
        (lambda: os._exit(3), "crash"),
        (lambda: sys.exit(3), "exception"),
        (lambda: None, "type"),
        (lambda: 1j, "type"),
    ],
)
def test_an_unruly_target_is_a_finding(trouble, kind):
    (finding,) = certify(lambda x: trouble() if x > 50 else x, "x").findings
    assert finding.kind == kind
    assert finding.args[0] > 50


def test_a_hang_is_a_finding():
    (finding,) = certify(lambda x: time.sleep(600) if x == 0 else x, "x", timeout=2).findings
    assert (finding.kind, finding.args) == ("hang", (0,))


def test_a_script_needs_no_main_guard(tmp_path):
    script = "import verify\nk = 2\nprint(verify.certify(lambda x: k * x, '2*x', cases=50).verdict)"
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "pass\n", done.stderr
    assert os.listdir(tmp_path) == ["script.py"]


def test_the_command_prints_only_json(folder):
    result = run("mine.py:pinball", PINBALL, "--cases", "100", "--json")
    assert (result.exit_code, json.loads(result.stdout)["verdict"]) == (0, "pass")
    assert os.listdir(folder) == ["mine.py"]


def test_the_command_reports_a_reproducer(folder, capsys):
    result = run("mine:clipped", PINBALL, "--args", "q,y,level", "--cases", "300", "--json")
    finding = json.loads(result.stdout)["findings"][0]
    assert result.exit_code == 1
    assert float(finding["expected"]) == pytest.approx(pinball(*finding["args"]))
    reproducer = verify.certify("mine.py:clipped", PINBALL, cases=300).findings[0].reproducer
    exec(reproducer, {})
    assert float(capsys.readouterr().out.split()[-1]) == finding["got"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["no_such_module:f", "x"], "No module named 'no_such_module'"),
        (["missing.py:f", "x"], "no file missing.py"),
        (["mine.py:other", "x"], "no attribute 'other'"),
        (["mine.py", "x"], "package.module:function"),
        (["mine.py:np", "x"], "not a function"),
        (["mine.py:pinball", "a + b", "--args", "a,b"], "missing a required argument: 'level'"),
        (["mine.py:pinball", "a + b"], "no parameter named a, b"),
        (["mine.py:pinball", PINBALL, "--args", "q,y"], "leave out level"),
        (["mine.py:pinball", PINBALL, "--args", "q,y,z"], "z is not a variable"),
        (["mine.py:pinball", PINBALL, "--kwarg", "axis=1"], "unexpected keyword argument 'axis'"),
        (["mine.py:pinball", PINBALL, "--given", "level > 2"], "empty"),
        (["mine.py:pinball", PINBALL, "--tolerance", "nan"], "tolerance"),
        (["mine.py:pinball", "Normal(q, level)"], "is a distribution"),
        (["math:log", "a + b + c", "--args", "a,b,c"], "do not fit"),
    ],
)
def test_bad_input_names_its_cause(folder, args, cause):
    result = run(*args)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def answer(path, function):
    with open(path, newline="") as file:
        rows = list(csv.DictReader(file))
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(row | {"answer": function(row)} for row in rows)


def test_a_file_of_answers(folder):
    def kl(row, floor=0.0):
        p, q = (np.array(row[name].split(), dtype=float) for name in "pq")
        return float(np.sum(p * np.log(p / np.maximum(q, floor))))

    assert run("kl.csv", "kl(p, q)", "--write-cases", "--cases", "300").exit_code == 0
    assert run("kl.csv", "kl(p, q)", "--write-cases").exit_code == 2
    assert "no answers" in run("kl.csv", "kl(p, q)").stderr
    for function, code in [
        (kl, 0),
        (lambda row: row["expected"], 0),
        (lambda row: kl(row, 1e-5), 1),
        (lambda row: "NA" if row["p"] == row["q"] else kl(row), 1),
        (lambda row: kl(row) if len(row["p"].split()) == 2 else "", 3),
    ]:
        answer("kl.csv", function)
        assert run("kl.csv", "kl(p, q)").exit_code == code


def test_a_program_that_the_target_started_ends_with_it():
    def start():
        return subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"]).pid

    with Target(start, {}, 60) as target:
        (reply,) = target.run([([], {})])
        program = psutil.Process(int(reply.value))
    with suppress(psutil.NoSuchProcess):
        deadline = time.monotonic() + 60
        while program.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.01)


def test_a_masked_answer_is_no_answer():
    result = verify.certify(lambda x: np.ma.masked_greater(x, 5), "x", cases=100)
    assert [finding.kind for finding in result.findings] == ["nan"]


def test_a_file_holds_its_inputs_without_loss(tmp_path):
    path, expr = tmp_path / "cases.csv", "log_score(Truncated(Normal(0, sigma), a, oo), y)"
    count = verify.write_cases(path, expr, cases=200, range="extreme")
    answer(path, lambda row: row["expected"])
    certificate = verify.certify_answers(path, expr)
    assert (certificate.verdict, certificate.cases) == ("pass", count)


@pytest.mark.parametrize(
    "text",
    [
        "Answer;N;n\r\n1.5;2;0.5\r\n",
        "Results\nn, N, answer\n0.5, 2, 1.5\n,,\n",
        "n\tN\tanswer\n0.5\t2\t1.5\n",
    ],
)
def test_answers_are_read_as_other_programs_save_them(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, encoding="utf-16")
    assert verify.certify_answers(tmp_path / "a.csv", "N - n").verdict == "pass"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,answer\n1.5,1,5\n", "line 2 has 3 cells"),
        ("x;answer\n1,5;1,5\n", "decimal point"),
        ("x,answer,answer\n1,1,2\n", "several columns named answer"),
    ],
)
def test_ambiguous_answers_are_not_blamed_on_the_function(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        verify.certify_answers(tmp_path / "a.csv", "x")


def test_a_row_outside_the_domain_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("x,answer\n1,0\n-1,0\n")
    with pytest.raises(InputError, match=r"line 3 .* outside the domain"):
        verify.certify_answers(tmp_path / "a.csv", "log(x)")


@verify.parametrize_with_certificates([verify.Implementation(pinball, PINBALL, cases=100)])
def test_the_pytest_helper(implementation):
    implementation.check()


@pytest.mark.parametrize(
    ("function", "expected", "outcome", "words"),
    [
        (lambda x: np.divide(x, x) * x, {}, pytest.fail.Exception, "returns NaN"),
        (lambda x: np.divide(x, x) * x, {"nan": "0/0 at zero"}, pytest.xfail.Exception, "0/0 at zero"),
        (lambda x: np.divide(x, x) * x + 1, {"nan": "0/0 at zero"}, pytest.fail.Exception, "wrong value"),
        (lambda x: x, {"nan": "0/0 at zero"}, pytest.fail.Exception, "no longer fails by nan"),
    ],
)
def test_expected_failures(function, expected, outcome, words):
    with pytest.raises(outcome, match=words) as raised:
        verify.Implementation(function, "x", expected_failures=expected, cases=100).check()
    assert raised.type is outcome
