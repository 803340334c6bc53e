import json
import subprocess
import sys

import pytest
import sympy as sp
from click.testing import CliRunner

from theorems import AnyDensity, AnyLaw, Claim, Have, InputError, Point, crps, entropy, expected, parse
from verify import check
from verify.checks import certify_witness
from verify.checks.account import account_of
from verify.checks.notation import Notation
from verify.cli import main

x, y, p = sp.symbols("x y p")
P = AnyLaw(sp.Symbol("P"))

USERS_FILE = """
from sympy import Eq, symbols
from theorems import Claim, Have, kl
x, p, q = symbols("x p q")
print("noise")
square = Claim(id="mine/square", statement=x**2 + 1 >= 2 * x)
symmetric = Claim(id="mine/symmetric", statement=Eq(kl(p, q), kl(q, p)))
"""


def checked(statement, *given, **fields):
    read = [parse(part) if isinstance(part, str) else part for part in (statement, *given)]
    claim = Claim(id="mine", statement=read[0], given=tuple(read[1:]), **fields)
    return check(claim, seconds=600).claims[0]


def run(*args):
    return CliRunner().invoke(main, args)


def test_a_false_claim_gets_a_simple_certified_witness():
    result = checked("kl(p, q) == kl(q, p)")
    assert (result.verdict, result.symbolic, result.precise, result.fuzz) == (
        "refuted",
        "skipped",
        "failed",
        "failed",
    )
    assert result.witness.certificate
    assert len(result.witness.values[p]) == 2
    assert max(entry.q for pmv in result.witness.values.values() for entry in pmv) < 20


@pytest.mark.parametrize(
    "statement",
    [
        "kl(p, q) > 0",  # only where the two are equal, which takes the checker to certify
        "(x - 22/7)**2 > 0",
        "entropy(p) <= log(12)",
        "kl(p, q) == kl_complement(p, q)",  # true at N = 2
        "exp(x) >= 1 + x + 1e-60",
        sp.Eq(expected(crps(P, y), y, P), expected(crps(Point(0), y), y, P)),
    ],
    ids=str,
)
def test_rare_failures_are_found(statement):
    assert checked(statement).verdict == "refuted"


def test_a_broken_derivation_is_not_a_proof_and_says_where():
    result = checked("x**2 >= 0", steps=(Have(x > 0),))
    assert (result.verdict, result.symbolic, result.precise) == ("supported", "failed", "passed")
    assert "step 1" in result.evidence["symbolic"].note


def test_hypotheses_that_nothing_meets_give_no_pass():
    result = checked("x == 1", "x > 2", "x < 0")
    assert (result.verdict, result.precise, result.fuzz) == ("undecided", "skipped", "skipped")


def test_a_statement_without_a_value_is_not_supported():
    result = checked("log(x) <= x")
    assert result.verdict == "undecided"
    assert "no value" in result.evidence["precise"].note


def test_the_verdict_is_not_read_from_the_record():
    assert checked("x**2 >= 0", expected="refuted", witness={x: 1}).verdict == "supported"
    assert checked("x**2 >= x", expected="proved").verdict == "refuted"


def test_a_witness_must_meet_the_hypotheses_and_be_of_its_kind():
    assert not certify_witness(
        Claim(id="a", statement=x**2 >= x, given=(x >= 1,)), {x: sp.S.Half}
    ).certificate
    not_a_pmv = sp.Tuple(sp.Integer(2), sp.Integer(3))
    assert not certify_witness(Claim(id="b", statement=entropy(p) >= 0), {p: not_a_pmv}).certificate
    f = AnyDensity(sp.Symbol("f"))
    assert not certify_witness(Claim(id="c", statement=expected(y**2, y, f) > 0), {f: Point(0)}).certificate


def test_running_out_of_time_is_no_pass():
    (result,) = check("properization/remark-1.4-laplace", seconds=1e-3, digits=900).claims
    assert result.precise == "skipped"
    assert "out of time" in result.evidence["precise"].note


def test_a_seed_fixes_the_results_whatever_the_workers():
    ids = "kullback/eq-1", "kullback/theorem-5", "kullback/eq-1-ties"
    alone, shared = (check(*ids, seed=3, examples=15, workers=n) for n in (1, 2))
    assert alone == shared
    assert alone.claims[0].evidence["fuzz"].instances == 15


def test_a_users_file_through_the_command_leaves_nothing_behind(tmp_path):
    (tmp_path / "mine.py").write_text(USERS_FILE)
    command = [sys.executable, "-m", "verify", "check", "mine.py", "--json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert [claim["verdict"] for claim in json.loads(done.stdout)["claims"]] == ["proved", "refuted"]
    assert [path.name for path in tmp_path.iterdir()] == ["mine.py"]


def test_the_pytest_helper_fails_where_a_claim_does(tmp_path):
    (tmp_path / "mine.py").write_text(USERS_FILE)
    test = "from verify.checks import parametrize_with_claims as p\n@p('mine.py')\ndef test(check): check()"
    (tmp_path / "test_mine.py").write_text(test)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "3 failed, 3 passed" in done.stdout
    assert "but the two sides are" in done.stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["check", "kullback/theorem-9"], "kullback/theorem-"),
        (["show", "eq-8"], "kullback/eq-8"),
        (["show", "kullback/*"], "choose one"),
        (["check", "absent.py"], "no file"),
        (["check", "--digits", "3"], "digits"),
        (["check", "--examples", "0"], "examples"),
    ],
)
def test_bad_input_exits_with_2(args, message):
    result = run(*args)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("text", "message"), [("x = 1", "defines no Claim"), ("\n1/0", "line 2: ZeroDivision")]
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "bad.py").write_text(text)
    with pytest.raises(InputError, match=message):
        check(tmp_path / "bad.py")


def test_a_recorded_refutation_exits_with_0_and_shows_its_witness_and_repair():
    assert run("check", "kullback/eq-1-ties").exit_code == 0
    page = run("show", "predictability/theorem-3").stdout
    for part in (
        "refuted",
        "q = Uniform(1/4, 3/4)",
        "-0.3068528194 and -0.1534264097",
        "jittered-score-proper",
    ):
        assert part in page


def test_show_gives_the_proof_its_lemmas_and_the_added_hypotheses():
    page = run("show", "kullback/theorem-3").stdout
    for part in ("p != q   (added)", "By kullback/corollary-3.1", "Tangent bound", "Term by term"):
        assert part in page
    fields = json.loads(run("show", "kullback/theorem-3", "--json").stdout)
    assert fields["hypotheses"] == [{"condition": "p != q", "added": True}]
    assert fields["steps"] and fields["lemmas"]


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("Implies(x == 1, forall(abs(y) >= 0, y))", "if x = 1, then for all y: |y| >= 0"),
        ("probability(y < x, y, Normal(0, 1))", "Pr[x > y; y ~ Normal(0, 1)]"),
        ("weigh(x + 1, y - 1)**2", "((x + 1)*(y - 1))^2"),
        ("1/weigh(x, y)", "1/(x*y)"),
        ("z/weigh(x, y)", "z/(x*y)"),
    ],
)
def test_notation(text, printed):
    assert Notation()(parse(text)) == printed


def test_a_statement_without_a_value_at_a_point_ends_in_a_verdict():
    x, y = sp.symbols("x y")
    (result,) = check(Claim(id="pole", statement=x * (1 / x + y) > x * y)).claims
    assert result.verdict == "undecided"


def test_an_assumption_that_no_layer_reads_is_refused():
    with pytest.raises(InputError, match="declared even"):
        check(Claim(id="even", statement=sp.sin(sp.Symbol("n", even=True)) < 1))


@pytest.mark.parametrize(
    ("statement", "given", "shown"),
    [
        ("sum(p[i] if p[i] > 1/3 else 0) <= 1", "True", []),
        ("entropy(Uniform(-sqrt(v), sqrt(v))) > 0", "v > 0", []),
        ("entropy(Uniform(-v, v)) > 0", "v >= 0", ["-v < v"]),
        ("eps_log_score(Normal(0, s), 0, s) < 0", "True", ["s > 0"]),
    ],
)
def test_only_the_requirements_that_say_something_are_shown(statement, given, shown):
    claim = Claim(id="a", title="", statement=parse(statement), given=[parse(given)])
    assert list(map(str, account_of(claim).requirements)) == shown
