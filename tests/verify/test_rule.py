import json

import mpmath
import pytest
import sympy as sp
from click.testing import CliRunner

from benchmarks.rule import generated, listed
from numeric.balls import compile_ball, holds
from theorems.claim import Claim
from theorems.errors import InputError
from theorems.parser import parse
from theorems.rules import BinaryRule, PmvRule
from theorems.search.rule import acts, binary, lagrange, pmv
from theorems.vocabulary import Normal
from theorems.vocabulary.node import exact, substitute
from verify import analyze_rule
from verify.checker import replay
from verify.cli import main
from verify.rules.decision import find
from verify.rules.reading import built, read_formula, require_defined, rule_of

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
@pytest.mark.parametrize("case", listed("losses.tsv") + listed("more_losses.tsv"), ids=lambda case: case.loss)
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
        ("rps(p, y)/2 - 3*log(p[y])", "strictly proper"),
        ("sum((i + 1)*(p[i] - (i == y))**2)", "strictly proper"),
        ("sum((i - 1)*(p[i] - (i == y))**2)", "improper"),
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
    result = analyze("abs(q - y)**alpha", given="alpha > 1", over_thresholds=True)
    assert_same(result.bayes_act, "1/(1 + ((1 - p)/p)**(1/(alpha - 1)))", alpha=[sp.Rational(4, 3), 5])
    assert (result.bayes_act_proved, result.properized_verdict) == (True, "strictly proper")
    assert (result.verdict, result.proper_when) == ("undecided", sp.Eq(alpha, 2))
    assert [case.verdict for case in result.cases] == ["improper", "strictly proper", "improper"]
    assert result.regions["improper"].as_set() == sp.Reals - sp.FiniteSet(2)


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
        ("(q - y)**2/(q - a)", {"given": "a > 99/100"}, "a = 149/150"),
        ("-log(p[y])/(len(p)**2 - 100)**2", {}, "1/18"),
        ("(q - y)**2", {"over_thresholds": True, "given": "q > 1/10"}, "runs from 0 to 1"),
        (None, {"weight": "Piecewise((1, q < c), (2, True))"}, "range of the parameters"),
        (None, {"weight": "Max(0, cos(3*q) - q)"}, "changes its case"),
        ("(y - mu)**2/mu", {"family": "Normal(mu, sigma)"}, "at mu = 0"),
        ("-log(p[i])", {}, "outside any sum"),
        ("-q*log(p[y])", {}, "not in both"),
        (None, {"entropy": "-sum(i*p[i]**2)"}, "alike"),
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


def test_two_outcomes_may_be_implied():
    assert analyze("(1 - p[y])**2", given="len(p) < 3").verdict == "strictly proper"


@pytest.mark.parametrize(
    ("entropy", "ranges"),
    [
        ("Min(q, c)", {"c": [sp.Rational(1, 5), 2]}),
        ("Min(q, cos(2*q))", {}),
        ("q*(1 - q) + Piecewise((1, q >= 4/9), (0, True))", {}),
    ],
)
def test_a_built_rule_has_the_entropy_asked_for(entropy, ranges):
    score = built(entropy, None, (), 900)
    assert_same(q * score.subs(y, 1) + (1 - q) * score.subs(y, 0), entropy, **ranges)


def test_a_weight_is_integrated_among_the_reals():
    result = analyze(weight="1/(2 - q)")
    assert_same(result.score, "y*(1 - q - log(2 - q)) + (1 - y)*(2*log(2/(2 - q)) - q)")
    assert result.verdict == "strictly proper"


def test_a_weight_without_an_antiderivative_is_left_as_an_integral():
    problem = read_formula(built(None, "1/(2 + cos(10*q))", (), 900), ())
    require_defined(rule := rule_of(problem), problem)
    rise = [compile_ball(rule.miss - rule.hit, [q])([x], 64) for x in (0.1, 0.9)]
    assert float(rise[1] - rise[0]) == pytest.approx(
        mpmath.quad(lambda x: 1 / (2 + mpmath.cos(10 * x)), [0.1, 0.5, 0.9])
    )


def test_the_tsallis_entropy_gives_a_proper_rule():
    assert analyze(entropy="(1 - sum(p[i]**a))/(a - 1)", given="a > 1").verdict == "strictly proper"


def test_an_entropy_of_a_pmv_may_have_kinks():
    score = built("-sum(abs(p[i] - 1/2)**3)", None, (), 900)
    truth = exact([sp.Rational(1, 4), sp.Rational(3, 4)])
    assert holds(sp.Eq(PmvRule(score).expected(truth, truth), -sp.Rational(1, 32), evaluate=False))


def test_limits_that_the_formula_puts_on_parameters_are_told():
    assert analyze(weight="q**a").notes == ("The formula needs a + 1 > 0, which is assumed.",)


def test_no_weight_is_given_where_the_kinks_of_a_family_change_order():
    assert analyze("(Min(Max(q, c), 99/100) - y)**2", given="0 < c < 1").weight is None


def test_an_equation_that_misses_some_truths_gives_no_strictly_proper_rule():
    result = analyze("(q - y)**2 + exp(q)/10")
    assert (result.properized, result.properized_verdict) == (None, None)
    assert "between 1/20 and" in result.notes[0]


@pytest.mark.parametrize(
    ("loss", "given", "place"),
    [
        ("abs(q - y)", "1/10 < q < 9/10", "nears 1/10"),
        ("abs(q - y)**3 + Piecewise((1/10, q == 1/3), (0, True))", (), "truth 1/5"),
    ],
)
def test_a_forecast_that_is_barred_or_penalised_is_no_bayes_act(loss, given, place):
    result = analyze(loss, given=given)
    assert result.bayes_act is None
    assert place in result.notes[0]


def test_a_jump_at_certainty_is_out_of_reach():
    result = analyze("(floor(2*q)/2 - y)**2")
    assert result.entropy.subs(p, sp.Rational(9, 10)) == sp.Rational(1, 4)


@pytest.mark.parametrize(
    "loss",
    ["(q - y)**2 + a*(q - 1/3)*(q - 2/3)", "abs(q - y)**3 - Piecewise((1e-6, q == 1/3), (0, True))"],
)
def test_an_act_that_is_not_always_best_is_withheld(loss):
    assert analyze(loss).bayes_act is None


def test_best_forecasts_beside_a_kink_that_has_no_formula():
    [(_, best)] = analyze("(q - y)**2 + Max(0, cos(7*q) - q)/10", truths=["0.05"]).best_forecasts
    assert abs(best - mpmath.findroot(lambda x: mpmath.cos(7 * x) - x, 0.2)) < 1e-12


def test_limited_pmvs_may_have_a_bayes_act():
    assert not any("no Bayes act" in note for note in analyze("-p[y]", given="p[0] >= 1/2").notes)


def test_a_family_of_powers_on_pmvs():
    assert analyze("-p[y]**a", given="a > 0").verdict == "improper"


def test_a_member_is_found_at_which_two_conditions_meet():
    proper = analyze("(a*q + b - y)**2", given="a > 0").proper_when
    assert proper.subs({a: 1, sp.Symbol("b"): 0})


def test_an_act_has_a_value_where_the_family_is_proper():
    rule = BinaryRule(parse("-y*log(q) - (1 - y)*log(1 - q) + a*q"))
    assert acts.binary_act(rule, {a: sp.S.Half}).formula.subs(a, 0) == p


def test_scores_of_laws_are_proved_from_their_expectation():
    normal = "Normal(mu, sigma)"
    assert analyze("(y - mu)**2/sigma**2 + 2*log(sigma)", family=normal).verdict == "strictly proper"
    squared = analyze("(y - mu)**2", family=normal)
    assert (squared.verdict, squared.tie.truth, squared.tie.lie) == (
        "proper",
        Normal(0, 1),
        Normal(0, sp.S.Half),
    )


def test_the_sign_of_a_multiple_follows_from_what_is_given():
    assert analyze("-a*log_score(Logistic(mu, s), y)", given="a > 0").verdict == "strictly proper"
    assert analyze("a*crps(Normal(mu, sigma), y)", given="a < 0").witness is not None


def test_a_stationary_point_outside_the_simplex_is_no_bayes_act():
    assert analyze("-log(p[y]) + sum(log(p[i]))/100").properized is None
    smoothed = analyze("-log(p[y]) - sum(log(p[i]))/5").bayes_act
    assert smoothed == parse("(5*p[i] + 1)/(len(p) + 5)")


@pytest.mark.parametrize(("loss", "given"), [("abs(q - y)", "q == 1/2"), ("a*(q - y)**2", "sin(a) > 0.9999")])
def test_nothing_to_plot(loss, given, tmp_path):
    pytest.importorskip("matplotlib")
    assert run(loss, "--given", given, "--plot", str(tmp_path / "rule.svg")).exit_code == 2


def test_label_smoothing_of_any_amount_is_properized_among_the_reals():
    result = analyze("-(1 - a)*log(p[y]) - a*sum(log(p[i]))/len(p)", given="0 < a < 1")
    value = substitute(result.properized, {a: sp.S.Half, y: sp.S.Zero, p: exact([sp.S.Half] * 2)})
    assert float(compile_ball(value)()) == pytest.approx(mpmath.log(2))
    assert result.properized_verdict == "strictly proper"


def test_generalised_cross_entropy_is_properized_for_every_power():
    assert analyze("(1 - p[y]**a)/a", given="0 < a < 1").properized_verdict == "strictly proper"


def at_pmv(formula, chances, **values):
    """The formula's value for each outcome, or for each entry."""
    point = {p: exact(chances), **{sp.Symbol(name): exact(x) for name, x in values.items()}}
    places = ({y: sp.Integer(k), pmv.i: sp.Integer(k)} for k in range(len(chances)))
    return [float(compile_ball(substitute(formula, point | place))()) for place in places]


@pytest.mark.parametrize(
    ("entropy", "expected"),
    [
        ("abs(sum(p[i]*log(p[i])))", [mpmath.log(4), mpmath.log(4 / 3)]),
        ("Min(-sum(p[i]*log(p[i])), 1/2)", [0.5, 0.5]),
        ("sqrt(-sum(p[i]*log(p[i])))", [1.299275, 0.566761]),
    ],
)
def test_a_sum_in_an_entropy_may_be_negative(entropy, expected):
    assert at_pmv(built(entropy, None, (), 900), [0.25, 0.75]) == pytest.approx(expected, rel=1e-5)


def test_a_negative_sum_keeps_its_sign_in_the_equation_of_an_act():
    assert analyze("1/p[y] + abs(sum(log(p[i])))").bayes_act is None


def test_the_best_pmv_is_found_beyond_the_nearest_valley():
    [(_, best)] = analyze("-log(max(p[y], 0.1))", truths=["[0.6, 0.25, 0.15]"]).best_forecasts
    assert best == pytest.approx([12 / 17, 5 / 17, 0], abs=1e-4)


def test_the_best_pmv_keeps_to_what_is_given():
    result = analyze("1 - p[y]", given="all(p[i] > 1/10)")
    assert (result.bayes_act, result.best_forecasts) == (None, ())


@pytest.mark.parametrize(
    ("loss", "given", "shares"),
    [
        ("-(y + 1)*log(p[y])", (), [2, 6, 15]),
        ("-[1, 2, 5][y]*log(p[y])", "len(p) == 3", [2, 6, 25]),
        ("sum((sqrt(p[i]) - (i == y))**2)", (), [4, 9, 25]),
        ("-log(p[y]**(1/a)/sum(p[i]**(1/a)))", "a > 1", [8, 27, 125]),
        ("-(1 - 1/a)*log(p[y]) - sum(log(p[i]))/(a*len(p))", "a > 1", [11, 14, 20]),
    ],
)
def test_bayes_acts_on_pmvs_are_proved_best(loss, given, shares):
    result = analyze(loss, given=given)
    assert (result.bayes_act_proved, result.properized_verdict) == (True, "strictly proper")
    assert at_pmv(result.bayes_act, [0.2, 0.3, 0.5], a=3) == pytest.approx([x / sum(shares) for x in shares])


def test_a_wrong_act_on_pmvs_is_not_proved():
    rule = PmvRule(parse("-sqrt(p[y])"))
    steps, given = lagrange.act_is_best(rule, {}, find), rule.propriety(False).given
    for act, best in (("p[i]**2/sum(p[i]**2)", True), ("p[i]", False), ("2*p[i]**2/sum(p[i]**2)", False)):
        claim = Claim(id="act", statement=rule.is_best(parse(act), pmv.i), given=given, steps=steps)
        assert replay(claim).proved == best


def test_the_absolute_error_of_a_pmv_has_no_bayes_act():
    assert "vertex" in analyze("sum(abs(p[i] - (i == y)))").notes[0]


@pytest.mark.parametrize(
    ("loss", "verdict"),
    [
        ("(sum(i*p[i]) - y)**2", "proper"),
        ("-(y == 0)*log(p[0]) - (y != 0)*log(1 - p[0])", "proper"),
        ("(sum(i*p[i]) - y)**2 - log(p[y])", "strictly proper"),
        ("sum(Min(p[i], 1/4)**2) - 2*Min(p[y], 1/4)", "proper"),
        ("sum(Max(p[i], 1/100)) - log(Max(p[y], 1/100))", "proper"),
        ("-p[y]/(len(p)*sqrt(sum(p[i]**2)))", "strictly proper"),
        ("-log(p[y]/sum(p))", "strictly proper"),
        (
            "sum((sum(p[j] for j in range(i + 1)) - (y <= i))**2 for i in range(len(p) - 1))",
            "strictly proper",
        ),
    ],
)
def test_rules_that_see_a_part_of_the_pmv(loss, verdict):
    result = analyze(loss)
    assert result.verdict == verdict
    if result.tie:
        assert result.tie.truth != result.tie.lie
        assert at_pmv(parse(loss), result.tie.truth) == pytest.approx(at_pmv(parse(loss), result.tie.lie))


def test_the_largest_entry_of_a_pmv():
    assert at_pmv(parse("max(p) + 10*argmax(p) + 100*argmin(p)"), [0.25, 0.375, 0.375]) == [10.375] * 3
    assert at_pmv(parse("min(p) + clip(y, 1/2, 3/2)"), [0.25, 0.375, 0.375]) == [0.75, 1.25, 1.75]
    result = analyze("1 - (p[y] == max(p))")  # an even forecast never loses
    assert (result.verdict, result.best_forecasts[0][1]) == ("improper", [0.5, 0.5])


def test_the_zero_one_loss_of_three_classes():
    assert analyze("when(argmax(p) != y, 1)", given="len(p) == 3").verdict == "proper"


def test_the_variable_of_an_inner_sum_is_not_taken_for_the_outer_one():
    assert parse("sum(p[i]*sum(p[j], (j, 0, i)))") == parse("sum(p[i]*sum(p[j] for j in range(i + 1)))")
    with pytest.raises(InputError, match="write a sum"):
        parse("sum((Sum(p[j], (j, 0, i)) - (y <= i))**2)")


def test_an_arch_of_the_sine_is_an_entropy():
    assert analyze(entropy="sin(pi*q)").verdict == "strictly proper"
    assert analyze(entropy="sin(2*pi*q)").verdict == "improper"
