import json

import mpmath
import pytest
import sympy as sp
from click.testing import CliRunner

from benchmarks.rule import generated, listed
from numeric.balls import holds
from theorems.errors import InputError
from theorems.parser import parse
from theorems.rules import BinaryRule, PmvRule
from theorems.search.rule import binary, pmv
from theorems.vocabulary import Normal
from theorems.vocabulary.node import exact, substitute
from verify import analyze_rule
from verify.checker import replay
from verify.cli import main
from verify.rules.decision import find

p, q, y, a, alpha = sp.symbols("p q y a alpha")
FOCAL = "-y*(1 - q)**2*log(q) - (1 - y)*q**2*log(1 - q)"


def analyze(loss=None, **options):
    return analyze_rule(loss, timeout=900, **options)


def run(*args):
    return CliRunner().invoke(main, ["rule", *args, "--timeout", "900"])


def regret(loss, found):
    """The honest expected loss less the lie's, worked out from the text alone."""

    def mean(forecast):
        chances = found.truth if found.N else [1 - found.truth, found.truth]
        values = {p if found.N else q: exact(forecast), **found.parameters}
        return sum(c * substitute(parse(loss), {**values, y: sp.Integer(k)}) for k, c in enumerate(chances))

    return mean(found.truth) - mean(found.lie)


def assert_right(case):
    result = analyze(case.loss, given=case.given)
    assert result.verdict == case.verdict
    if case.verdict == "improper":
        ratio = regret(case.loss, result.witness) / sp.Rational(str(result.witness.gain))
        assert holds(abs(ratio - 1) < sp.Rational(1, 10**12), max_prec=4096)
    else:
        assert all(replay(part.proof).proved for part in result.cases)
        assert (result.tie is not None) == (case.verdict == "proper")
    if result.tie:
        assert result.tie.truth != result.tie.lie
        assert sp.expand(regret(case.loss, result.tie)) == 0


def assert_same(found, text, **ranges):
    for k in (1, 3, 6):
        point = {p: sp.Rational(k, 7), q: sp.Rational(k + 1, 9), y: sp.Integer(k % 2)}
        point |= {sp.Symbol(name): values[k % len(values)] for name, values in ranges.items()}
        assert abs((found - parse(text)).subs(point).evalf(40)) < 1e-30


@pytest.mark.parametrize("case", listed("rules.tsv"), ids=lambda case: case.loss)
def test_textbook_rules_and_traps(case):
    assert_right(case)


@pytest.mark.slow
@pytest.mark.parametrize("case", listed("losses.tsv"), ids=lambda case: case.loss)
def test_losses_in_real_use(case):
    assert_right(case)


@pytest.mark.slow
def test_generated_rules_are_never_misjudged():
    verdicts = [(analyze(case.loss).verdict, case.verdict) for case in generated(100, seed=7)]
    assert all(found in (right, "undecided") for found, right in verdicts)
    assert sum(found == right for found, right in verdicts) >= 90


@pytest.mark.parametrize(
    ("loss", "verdict"),
    [
        ("y*log(y/q) + (1 - y)*log((1 - y)/(1 - q))", "strictly proper"),
        ("q**4/4 - 2*q**3/9 + q**2/18 - y*(q - 1/3)**3/3", "strictly proper"),  # the weight touches 0
        ("(floor(2*q + 1/2)/2 - y)**2", "proper"),
        ("1", "proper"),
        ("(q - y)**2 + Piecewise((1e-30, q == 17/97), (0, True))", "improper"),
        ("(q - y)**2 + exp(-1e20*(q - 0.123)**2)*1e-15", "improper"),
        ("brier(p, y)", "strictly proper"),
        ("-total_log_score(p, y)", "strictly proper"),
        ("rps(p, y)", "strictly proper"),
        ("log_score(p, y)", "strictly proper"),  # it knows that it is a reward
        ("crps(Normal(mu, sigma), y)", "strictly proper"),
        ("-log_score(Logistic(mu, s), y)", "strictly proper"),
    ],
)
def test_verdict(loss, verdict):
    assert analyze(loss).verdict == verdict


@pytest.mark.parametrize(
    ("rule", "search"),
    [
        (BinaryRule(parse("(q - y)**2 + Piecewise((1/100, q > 1/2), (0, True))")), binary),
        (BinaryRule(parse("(q - y)**2 + q/10**9")), binary),
        (PmvRule(parse("sum(p[i]**2) - 2*p[y] + 3*sqrt(sum(p[i]**2))*p[y]")), pmv),
    ],
)
def test_the_checker_refuses_a_derivation_for_an_improper_rule(rule, search):
    derived = search.derivation(rule, {}, False, find)
    assert derived is None or not replay(derived).proved


def test_a_lie_on_pmvs_names_its_length():
    assert analyze("(1 - p[y])**2").witness.N == 3
    assert analyze("(1 - p[y])**2", given="len(p) == 2").verdict == "strictly proper"


def test_reward_flips_the_orientation():
    result = analyze("-(y*(1 - q)/q + (1 - y)*q/(1 - q))", reward=True)
    assert_same(result.properized, "-y*sqrt((1 - q)/q) - (1 - y)*sqrt(q/(1 - q))")
    assert analyze("(q - y)**2", reward=True).verdict == "improper"


def test_formulas_of_a_proper_rule():
    result = analyze("-y*log(q) - (1 - y)*log(1 - q)")
    assert_same(result.entropy, "-p*log(p) - (1 - p)*log(1 - p)")
    assert_same(result.divergence, "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))")
    assert result.weight == 1 / (q * (1 - q))
    assert analyze("Piecewise((y, q < 1/2), (1 - y, True))").weight == 2 * sp.DiracDelta(q - sp.S.Half)
    assert analyze("-p[y]/sqrt(sum(p[i]**2))").entropy == parse("-sqrt(sum(p[i]**2))")


def test_the_power_rule_is_properized_for_every_alpha():
    result = analyze("abs(q - y)**alpha", given="alpha > 1")
    assert_same(result.bayes_act, "1/(1 + ((1 - p)/p)**(1/(alpha - 1)))", alpha=[sp.Rational(4, 3), 5])
    assert (result.bayes_act_proved, result.properized_verdict) == (True, "strictly proper")
    assert (result.verdict, result.proper_when) == ("undecided", sp.Eq(alpha, 2))
    assert [case.verdict for case in result.cases] == ["improper", "strictly proper", "improper"]


def test_the_anderson_darling_integrand_is_properized_for_every_alpha():
    result = analyze("abs(q - y)**(2*alpha)/(q*(1 - q))**alpha", given="alpha > 0", over_thresholds=True)
    assert_same(result.bayes_act, "1/(1 + ((1 - p)/p)**(1/(2*alpha)))", alpha=[sp.Rational(1, 3), 5])
    assert_same(result.properized, "sqrt(abs(y - q)/abs(1 - y - q))")
    assert_same(result.entropy, "2*sqrt(p*(1 - p))")
    assert (result.bayes_act_proved, result.properized_verdict) == (True, "strictly proper")


def test_an_implicit_bayes_act_is_evaluated():
    result = analyze(FOCAL, truths=["0.3"])
    [(truth, best)] = result.best_forecasts
    assert truth == sp.Rational(3, 10)
    assert abs(result.bayes_act.rhs.subs(q, best) - truth) < 1e-14
    assert result.properized_verdict == "strictly proper"


def test_a_best_forecast_that_is_only_approached_is_no_bayes_act():
    result = analyze("(q - y)**2 + Piecewise((1/100, q >= 1/2), (0, True))")
    assert (result.verdict, result.bayes_act, result.properized) == ("improper", None, None)
    assert "nears 1/2" in result.notes[0]


def test_a_rule_on_pmvs_is_properized():
    result = analyze("-sqrt(p[y])")
    assert result.bayes_act == parse("p[i]**2/sum(p[i]**2)")
    assert (result.properized, result.properized_verdict) == (
        parse("-p[y]/sqrt(sum(p[i]**2))"),
        "strictly proper",
    )


def test_one_witness_does_not_condemn_a_family():
    loss = "q**2/2 - y*q + a*(q**3/3 - q**4/4 - y*(q**2/2 - q**3/3))"  # the weight is 1 + a q (1 - q)
    result = analyze(loss)
    assert (result.verdict, result.proper_when.as_set()) == ("undecided", sp.Interval(-4, sp.oo))
    assert analyze(loss, given="a < -4").verdict == "improper"
    assert analyze("a*(q - y)**2", given="a >= 0").tie.parameters == {a: 0}
    assert analyze("abs(q - y)**a", given="a == 2").verdict == "strictly proper"


@pytest.mark.parametrize(
    ("options", "loss", "verdict"),
    [
        ({"entropy": "q*(1 - q)"}, "(q - y)**2", "strictly proper"),
        ({"entropy": "Min(p, 1 - p)"}, "Piecewise((y, q <= 1/2), (1 - y, True))", "proper"),
        ({"weight": "1/(q*(1 - q))"}, "-y*log(q) - (1 - y)*log(1 - q)", "strictly proper"),
        ({"weight": "-2"}, "-(q - y)**2", "improper"),
    ],
)
def test_building_a_binary_rule(options, loss, verdict):
    result = analyze(**options)
    assert_same(result.score, loss)
    assert result.verdict == verdict


def test_building_from_the_entropy_of_a_pmv():
    assert analyze(entropy="entropy(p)").score == parse("-log(p[y])")


def test_over_thresholds_the_proof_speaks_of_all_cdfs():
    [case] = analyze("q**2 - 2*q*y", over_thresholds=True).cases
    assert case.verdict == "strictly proper"
    assert "Tonelli's theorem" in replay(case.proof).cited


def test_the_eps_log_score_rewards_a_narrower_normal():
    result = analyze("eps_log_score(Normal(mu, sigma), y, eps)", given="eps > 0")
    truth, lie, [eps] = result.witness.truth, result.witness.lie, result.witness.parameters.values()
    assert (result.verdict, truth) == ("improper", Normal(0, 1))

    def mean(sigma):
        def term(x):
            return mpmath.npdf(x) * mpmath.log(
                mpmath.ncdf(eps - x, 0, sigma) - mpmath.ncdf(-eps - x, 0, sigma)
            )

        return 2 * mpmath.quad(term, [0, 2, 5, 12])

    eps = float(eps)
    assert result.witness.gain == pytest.approx(mean(float(lie.args[1])) - mean(1), rel=1e-6)


@pytest.mark.parametrize(
    ("loss", "options", "message"),
    [
        ("(q - y)**2/(97*q - 31)", {}, "at q = 31/97"),
        ("(q - y)**2/(2*q**2 - 1)**2", {}, "at q = 0.7071"),
        ("(q - y)**2*(q - 1/7)/(q - 1/7)", {}, "at q = 1/7"),
        ("sqrt(q - y)", {}, "y = 1"),
        ("sqrt((q - 0.37)**2 - 1e-20) + y", {}, "at q = 37/100"),
        ("Piecewise((y, q < 1/2))", {}, "at q = 1/2"),
        ("y*log(q + c)", {}, "c = -"),
        ("log(p[y] - 1/4)", {}, r"at p = \[1/4, 3/4\]"),
        ("(p - y)**2", {}, "forecast q"),
        ("q > y", {}, "must be a formula"),
        ("a*(q - y)**2", {"given": ["a > 1", "a < 0"]}, "empty"),
        ("-log(p[y])", {"over_thresholds": True}, "binary"),
        ("(q - y)**2", {"weight": "1"}, "just one"),
        ("abs(q - y)", {"truths": [2]}, "truth"),
    ],
)
def test_bad_input(loss, options, message):
    with pytest.raises(InputError, match=message):
        analyze(loss, **options)


def test_running_out_of_time_is_undecided():
    assert analyze_rule("rps(p, y)/len(p)", timeout=1e-6).verdict == "undecided"


def test_command_exit_codes_and_json():
    assert [run(loss).exit_code for loss in ("-log(p[y])", "-p[y]", "log(q - 1)", "a*(q - y)**2")] == [
        0,
        1,
        2,
        3,
    ]
    fields = json.loads(run("abs(q - y)", "--json").stdout)
    assert {"verdict", "witness", "entropy", "divergence", "bayes_act", "properized"} <= set(fields)
    assert (fields["witness"]["truth"], fields["witness"]["lie"]) == ("1/3", "1/4")
    assert run(fields["properized"]).stdout.startswith("proper, but not strictly")
    assert "Mean value theorem" in run("(q - y)**2", "--steps").stdout


@pytest.mark.parametrize("loss", ["abs(q - y)", "(1 - p[y])**2", "a*(q - y)**2"])
def test_plot(loss, tmp_path):
    pytest.importorskip("matplotlib")
    run(loss, "--plot", str(path := tmp_path / "rule.svg"))
    assert "best forecast" in path.read_text()


def test_json_names_the_parameters_of_a_witness():
    fields = json.loads(run("a*(q - y)**2", "--json").stdout)
    assert sp.Rational(fields["witness"]["parameters"]["a"]) < 0
    assert fields["tie"]["parameters"] == {"a": "0"}


def test_one_member_does_not_speak_for_its_family():
    costs = "y*(1 - a)*(q <= a) + (1 - y)*a*(q > a)"
    assert analyze(costs).weight is None
    assert analyze(costs, given="0 < a < 1").weight == sp.DiracDelta(q - a)
    act = analyze("(q - y)**2 + a*(a - 1)*q").bayes_act
    assert act is None or act.subs({a: sp.S.Half, p: sp.Rational(19, 20)}) == 1


def test_isolated_forecasts():
    assert analyze("abs(q - y)**3", given="q == 1/4 or q == 3/4").verdict == "strictly proper"


def test_lengths_that_a_rule_names_are_searched():
    assert analyze("-p[y]", given="len(p) == 6").witness.N == 6
    assert analyze("-log(p[y])*(30 - len(p))").witness.N == 31
