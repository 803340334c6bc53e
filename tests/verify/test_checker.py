"""The checker proves what is true, and nothing else: not by a sympy pitfall, nor by a faulty step."""

import random
import subprocess
import sys

import pytest
import sympy as sp
from sympy import Eq, Lambda, Rational, exp, log, oo, sqrt

from numeric.balls import holds
from theorems import Cite, Claim, Enclose, Have, Pointwise, textbook
from theorems import vocabulary as v
from theorems.catalogue import gibbs
from theorems.catalogue.integration import evaluate
from theorems.parser import read
from theorems.plans import Integrate, Plan
from theorems.vocabulary.distribution import likelihood
from theorems.vocabulary.node import substitute, unfold
from theorems.vocabulary.special import gamma_p
from verify.checker import refute, replay

x, y, t, a, n, p, q, i = sp.symbols("x y t a n p q i")
P, f = v.AnyLaw(sp.Symbol("P")), v.AnyDensity(sp.Symbol("f"))


def proves(statement, *steps, given=()):
    """No condition is assumed for the statement to be defined: the checker must show that too."""
    problem = read(statement, given)
    return replay(Claim(id="test", statement=problem.expr, given=problem.given, steps=steps)).proved


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("kl(p, q) == cross_entropy(p, q) - entropy(p)", []),
        ("kl(p, q) == kl_complement(p, q)", ["len(p) == 2"]),
        ("expected(brier(q, y), y, p) == sum(q[i]**2) - 2*sum(p[i]*q[i]) + 1", []),
        ("log(x*y) == log(x) + log(y)", ["x > 0", "y > 0"]),
        ("sqrt(x**2) == abs(x)", []),
        ("(x**a)**(1/a) == x", ["x > 0", "a > 0"]),
        ("log(x + sqrt(x)) == log(x)/2 + log(1 + sqrt(x))", ["x > 0"]),
        ("exp(x) < exp(y)", ["x < y"]),
        ("log(2) < 7/10", []),
        ("exp(10**-60) > 1 + 10**-60", []),
        ("derivative(x*log(x), x, t) == 1 + log(t)", ["t > 0"]),
        ("cdf(Normal(m, s), x) + sf(Normal(m, s), x) == 1", []),
        ("p[y] < 1", []),
    ],
)
def test_arithmetic_needs_no_steps(statement, given):
    assert proves(statement, given=given)


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("kl(p, q) == kl_complement(p, q)", []),
        ("kl(p, q) == kl_complement(p, q)", ["len(p) == 3"]),
        ("sum(p[i]*q[i]) == sum(p[i])*sum(q[i])", []),
        ("p[y] + p[k] <= 1", []),
        ("sum(p[i] for i in range(len(p) - 1)) == 1", []),
        ("sum(1 for i in range(n)) == n", []),
        ("log(x*y) == log(x) + log(y)", ["x*y > 0"]),
        ("log(x**2) == 2*log(x)", ["x != 0"]),
        ("sqrt(x**2) == x", []),
        ("sqrt(x*y) == sqrt(x)*sqrt(y)", ["x*y >= 0"]),
        ("(x**2)**a == x**(2*a)", ["x != 0"]),
        ("x**a > 0", ["x >= 0", "a > 0"]),
        ("x**101 >= 0", []),
        ("(x**2 - 1)/(x - 1) == x + 1", []),
        ("log(x) <= log(x) + 1", []),
        ("exp(10**-60) == 1 + 10**-60", []),
        ("derivative(abs(x), x, t) == 1", ["t >= 0"]),
        ("derivative(Piecewise((0, x < 0), (1, True)), x, t) == 0", []),
        ("derivative(floor(x), x, t) == 0", []),
        ("zeta(x) <= zeta(x) + 1", []),
        ("expected(y, y, StudentT(1, 0, 1)) <= expected(y, y, StudentT(1, 0, 1)) + 1", []),
        ("crps(Pareto(a, 1), y) < crps(Pareto(a, 1), y) + 1", []),
    ],
)
def test_false_or_undefined_statements_are_not_proved(statement, given):
    assert not proves(statement, given=given)


def test_sympys_wrong_integrals_are_refused_and_the_right_one_accepted():
    kinked = v.integral((x - sp.Heaviside(x - Rational(1, 4))) ** 2, x, 0, 1)
    right = evaluate(kinked, Rational(7, 48), x, [Rational(1, 4)], x**3 / 3, (x - 1) ** 3 / 3)
    assert proves(right.fact, right)
    for wrong in (
        evaluate(kinked, Rational(19, 48), x, [Rational(1, 4)], x**3 / 3, (x - 1) ** 3 / 3),
        evaluate(kinked, Rational(1, 3), x, [], x**3 / 3),
        evaluate(v.integral(1 / x**2, x, -1, 1), sp.S(-2), x, [], -1 / x),
        evaluate(v.integral(1 / x, x, -1, 1), sp.S(0), x, [0], log(-x), log(x)),
        evaluate(v.integral(1 / x, x, -2, -1), -log(2), x, [], log(x)),  # complex on the way
        evaluate(v.integral(x, x, -oo, oo), sp.S(0), x, [], x**2 / 2),
    ):
        assert not proves(wrong.fact, wrong)


def test_a_bound_index_is_neither_captured_nor_freed():
    inner = v.summed(v.entry(p, i) * v.entry(q, n), i, 0, v.size(p) - 1)
    assert i in inner.subs(n, i).free_symbols
    count = v.summed(v.when(v.entry(p, i) > x, 1), i, 0, v.size(p) - 1)
    assert v.when(count > 0, 1).free_symbols == {p, x}


def test_a_step_function_is_not_monotone_by_its_derivative():
    falling = Lambda(t, v.when(t < 0, 1))
    assert not proves(
        falling(-x) <= falling(x), Cite(textbook.mean_value, f=falling, a=-x, b=x), given=[x > 0]
    )
    assert proves(exp(-x) <= exp(x), Cite(textbook.mean_value, f=Lambda(t, exp(t)), a=-x, b=x), given=[x > 0])


def test_a_cited_result_needs_its_hypotheses():
    step = Cite(textbook.tangent, x=t)
    assert proves(log(t) <= t - 1, step, given=[t > 0])
    assert not proves(t >= 0, step)
    assert not proves(sp.Ne(y, 0), Cite(textbook.tangent, x=1 / y**2))
    assert not proves(v.kl(p, q) >= 0, Cite(gibbs.for_pmvs, q=sp.Symbol("r")))
    assert not proves(v.kl(f, f) >= 0, Cite(textbook.likelihood_ratio, p=P, q=P))


def test_only_the_textbook_is_trusted():
    forged = Claim(id=textbook.tangent.id, title=textbook.tangent.title, statement=x > x**2)
    assert not proves(x > x**2, Cite(forged))
    assert not proves(x > x**2, Have(x > x**2))
    assert not proves(x > x**2, Enclose(x > x**2))


def test_a_formula_is_not_taken_for_a_law():
    double = v.FromPDF(sp.S(2), x, 0, 1)
    assert not proves(sp.false, Cite(textbook.distribution_function, P=double, x=Rational(3, 4)))


def test_a_variable_does_not_escape_its_step():
    positive = Have(v.forall(sp.Implies(x > 0, x**3 > 0), x))
    assert not proves(x**3 > 0, positive)
    assert not proves(x > 0, Pointwise(v.integral(x, x, 0, 1) >= 0, Have(x > 0), variable=x))


def test_almost_everywhere_is_not_everywhere():
    null = v.almost_everywhere(sp.Ne(x, a), x, -oo, oo)
    assert not proves(sp.Ne(t, a), Have(sp.Ne(t, a), at=[t]), given=[null])
    chance = v.probability(Eq(y, a), y, P)
    assert not proves(Eq(chance, 0), Pointwise(Eq(chance, 0)), given=[null])
    chance = v.probability(Eq(y, a), y, f)
    assert proves(Eq(chance, 0), Pointwise(Eq(chance, 0)), given=[null])


def test_infinite_totals_do_not_cancel():
    square, more = v.expected(y**2, y, P), v.expected(y**2 + 1, y, P)
    assert proves(square <= more, Pointwise(square <= more))
    for fact in (square < more, Eq(more - square, 1)):
        assert not proves(fact, Pointwise(fact))
        assert proves(fact, Pointwise(Eq(more, square + 1)), given=[v.finite(square)])
    odd = v.expected(y, y, P) <= v.expected(y + 1, y, P)
    assert not proves(odd, Pointwise(odd))


def test_an_empty_sum_is_not_positive():
    fact = v.summed(exp(i), i, 1, n) > 0
    assert not proves(fact, Pointwise(fact))
    assert proves(fact, Pointwise(fact), given=[n >= 1])


def test_a_failure_shows_the_goal_the_step_and_what_remained():
    claim = Claim(id="test", statement=x**2 >= x, steps=[Have(x**2 >= 0), Have(Eq((x + 1) ** 2, x**2 + 1))])
    goal, step, remainder = replay(claim).failure.splitlines()
    assert "x**2 >= x" in goal
    assert step.startswith("step 2")
    assert "2*x == 0" in remainder


def test_a_witness_must_lie_in_the_domain():
    claim = Claim(id="test", statement=v.entropy(p) > Rational(1, 2), given=[v.size(p) >= 2])
    assert refute(claim, {p: [Rational(1, 10), Rational(9, 10)]}).proved
    for witness in ({p: [Rational(1, 2)] * 2}, {p: [0, 1]}, {p: [1]}, {}):
        assert not refute(claim, witness).proved


def random_term(draw, depth):
    if depth == 0:
        return draw.choice([x, y, x, y, sp.S(1), sp.S(2), sp.S(-1), sp.S.Half])
    u, w = random_term(draw, depth - 1), random_term(draw, draw.randrange(depth))
    forms = [u + w, u - w, u * w, u / (w or 1), u**2, exp(u), abs(u), sqrt(u**2), sp.log(u**2 + 1)]
    return draw.choice([*forms, sqrt(u), log(u or 1), u**w] if u.free_symbols else forms)


def test_what_is_proved_holds_at_sample_points():
    """sympy's forced rewrites are wrong for some signs, so they make near misses as well as identities."""
    draw, proved = random.Random(0), 0
    points = [Rational(k, 2) for k in (-5, -2, -1, 0, 1, 2, 3)]
    for _ in range(120):
        term = random_term(draw, 2)
        other = draw.choice([sp.expand(term, force=True), sp.powdenest(term, force=True), sp.S(0), x])
        if sp.Tuple(term, other).has(sp.I, sp.re, sp.im, sp.arg, sp.zoo, sp.nan):
            continue
        statement = draw.choice([sp.Eq, sp.Ge, sp.Gt])(term, other, evaluate=False)
        given = draw.choice([sp.true, x > 0, (x > 0) & (y > 0), x * y > 0, (x < 0) & (y >= 0)])
        if proves(statement, given=[given]):
            proved += 1
            for values in ({x: u, y: w} for u in points for w in points if given.subs({x: u, y: w})):
                assert holds(statement, values, max_prec=128) is not False, (statement, values)
    assert proved >= 20


def follows(statement, *steps, given=()):
    """Like `proves`, for sympy objects that the parser should not see."""
    return replay(Claim(id="test", statement=statement, given=given, steps=steps)).proved


ENDLESS = v.integral(1, t, 0, oo)


def test_a_function_may_be_finite_where_the_checker_does_not_know_it():
    for term in (sp.expint(2, x), sp.Ei(x), x**n, sp.binomial(x, n), sp.polygamma(n, x)):
        assert not follows(x > 0, given=[v.finite(term)])
        assert not follows(~v.finite(term), given=[x < 0])
    assert follows(x > 0, given=[v.finite(a * log(x))])
    assert follows(v.finite(x**n), given=[x > 0])
    assert not follows(v.finite(ENDLESS), given=[v.finite(sp.Min(ENDLESS, 1) + 1)])
    assert not follows(sp.false, Enclose(v.finite(exp(-ENDLESS))), evaluate(ENDLESS, oo, t, [], t))


def test_a_value_cannot_erase_what_a_finite_term_required():
    scaled = Claim(id="scaled", statement=x > 0, given=[v.finite(a * log(x))])
    assert follows(x**3 > 0, Cite(scaled, a=2), given=[v.finite(log(x))])
    assert not follows(x > 0, Cite(scaled, a=0))
    cases = Claim(id="cases", statement=x > 0, given=[v.finite(a * sp.Piecewise((y, x > 0)))])
    assert replay(cases).proved
    assert not follows(x > 0, Cite(cases, a=0, y=1))
    difference = Claim(id="difference", statement=sp.Implies(v.finite(log(x) - log(y)), x > 0))
    assert not follows(x > 0, Cite(difference, y=x))
    general = Have(v.forall(sp.Implies(v.finite(a * log(x)), x > 0), a))
    assert not follows(x > 0, general, Have(x > 0, at=[0]))
    summed = Claim(
        id="summed",
        statement=x > 0,
        given=[n >= 0, v.finite(v.summed(a * log(x), t, 0, n))],
        steps=[Pointwise(v.summed(x, t, 0, n) > 0)],
    )
    assert replay(summed).proved
    assert not follows(x > 0, Cite(summed, a=0, n=1))


def test_a_lemma_on_any_density_is_not_used_at_a_pole():
    lemma = Claim(id="lemma", statement=v.finite(v.pdf(f, y)))
    assert follows(x**2 >= 0, Cite(lemma, f=v.LogLogistic(0, 2), y=1))
    assert not follows(x**2 >= 0, Cite(lemma, f=v.LogLogistic(0, 2), y=0))


def test_a_lemma_does_not_pass_on_its_trust_in_a_formula():
    one = v.expected(1, y, v.FromPDF(a, t, 0, 1))
    steps = evaluate(one, a, y, [0, 1], 0, a * y, 0), Pointwise(Eq(one, 1))
    lemma = Claim(id="lemma", statement=Eq(one, 1) & Eq(a, 1), given=[a > 0], steps=steps)
    assert replay(lemma).proved
    assert not follows(sp.false, Cite(lemma, a=2))


def test_each_parameter_of_a_law_must_be_of_its_kind():
    members = v.cdf(v.Ensemble(q), 0) >= 0
    for law in (v.Ensemble([0, 1], q), v.Binomial(x, sp.S.Half), v.Affine(v.Point(ENDLESS), 0, 1)):
        step = Cite(textbook.distribution_function, P=law, x=2)
        assert not follows(x**2 >= 0, step, given=[members, Eq(v.size(q), 2), x > 0])
    assert follows(x**2 >= 0, Cite(textbook.distribution_function, P=v.Ensemble([0, x]), x=2))


def test_one_case_of_an_integral_tells_the_others_nothing():
    absurd = v.almost_everywhere(t > 5, t, 0, 1)
    unreadable = v.finite(a + v.integral(log(-(t**2) - 1), t, 0, 1))
    assert not follows(absurd, Integrate(absurd, ((unreadable, ()), (sp.true, ()))))


def test_sympys_assumptions_neither_narrow_a_binder_nor_escape_a_witness():
    positive, even = sp.Symbol("u", positive=True), sp.Symbol("k", even=True)
    nothing = v.integral(v.pdf(v.Exponential(1), positive), positive, -1, 0)
    step = evaluate(nothing, sp.E - 1, t, [], -exp(-t))
    assert not follows(step.fact, step)
    claim = Claim(id="test", statement=even**2 < 5)
    assert not refute(claim, {even: 3}).proved


def test_a_positive_symbol_does_not_hide_a_pole():
    u = sp.Symbol("u", positive=True)
    step = Have(v.forall(v.smooth(1 / u, u, x), x))
    assert not follows(v.forall(v.smooth(1 / t, t, x), x), step)
    assert follows(x > 0, Have(Eq(v.derivative(log(u), u, x), 1 / x)), given=[x > 0])


def test_a_witness_cannot_erase_what_a_finite_term_required():
    assert not refute(Claim(id="test", statement=x > 0, given=[v.finite(a * log(x))]), {a: 0, x: -1}).proved
    assert not refute(Claim(id="test", statement=v.finite(a * log(x)) >> (x > 0)), {a: 0, x: -1}).proved


def test_a_lemma_on_any_law_is_not_used_on_a_mass_times_a_density():
    law, mixed = v.AnyLaw(sp.Symbol("D"), n), v.Independent([v.Poisson(1), v.Normal(0, 1)])
    lemma = Claim(id="lemma", statement=Eq(v.mass(law, y), 0) >> Eq(likelihood(law, y), v.pdf(law, y)))
    fact = v.expected(likelihood(mixed, y), y, mixed) <= 0
    assert replay(lemma).proved
    assert not follows(fact, Pointwise(fact, Cite(lemma, D=mixed), variable=y))


def test_the_error_function_keeps_order_whichever_way_sympy_writes_it():
    assert proves("erf(-x) < erf(y)", given=["x + y > 0"])
    assert not proves("erf(-x) < erf(y)", given=["x < y"])


def test_an_outcome_on_the_censoring_point_keeps_its_atom():
    score = unfold(v.log_score(v.Censored(v.Normal(0, 1), a, oo), y))
    assert holds(abs(substitute(score, {y: a}) + log(2)) < Rational(1, 10**9), {a: 0})


@pytest.mark.parametrize(
    "fact",
    [
        v.finite(v.summed(i * log(x), i, 0, 0)),
        v.finite(v.summed(exp(i * log(x)), i, 1, 1)),
        v.finite(v.summed(v.when(Eq(i, n), 1) * log(x + i), i, 0, n)),
        v.every(v.finite(i * log(x)), i, 0, 0),
    ],
)
def test_an_index_cannot_erase_what_a_finite_term_requires(fact):
    assert not follows(fact, given=[n >= 0, x + n > 0])
    assert follows(fact, given=[n >= 0, x > 0])


def test_a_case_or_an_integrals_value_cannot_erase_what_a_finite_term_requires():
    off = v.when(t > 5, 1)
    scaled = v.finite(v.integral(t, t, -1, 1) * log(a))
    for step in (
        evaluate(v.integral(off * log(a), t, 0, 1), 0, t, [], 0),
        Integrate(scaled, ((sp.true, (Plan(t, (), (t**2 / 2,)),)),)),
    ):
        assert not follows(step.fact, step)
        assert follows(step.fact, step, given=[a > 0])
    for body in (off * log(off - 1), 1 / (1 + 1 / off)):
        step = evaluate(v.integral(body, t, 0, 1), 0, t, [], 0)
        assert not follows(step.fact, step)


def test_two_spellings_of_an_infinite_total_do_not_cancel():
    copies = ENDLESS - v.integral(1, x, 0, oo)
    assert not follows(
        v.finite(v.integral(1 + copies, y, 0, 1)), evaluate(v.integral(1, y, 0, 1), 1, y, [], y)
    )


def test_a_hypothesis_on_the_sign_of_an_integrand_does_not_give_it_a_value():
    mean = v.expected(a * log(x), y, P)
    assert not follows(v.finite(mean), given=[v.almost_surely(a * log(x) >= 0, y, P), mean <= 1])
    assert follows(v.finite(mean), given=[a * log(x) >= 0, x > 0, mean <= 1])


def test_a_pmv_has_no_entry_between_two_indices():
    assert not follows(v.finite(v.entry(p, (v.size(p) - 1) / 2)))


def test_sympys_assumptions_do_not_narrow_a_binder_in_a_step():
    u = sp.Symbol("u", positive=True)
    nothing = Enclose(v.integral(v.pdf(v.Exponential(1), u), u, -1, 0) < 1)
    assert not follows(v.integral(exp(-t), t, -1, 0) < 1, nothing)

    def from_below(w):
        return v.forall(v.limit(gamma_p(sp.S.Half, w**2) / w, w, 0, -1) + y**2 > 0, y)

    assert not follows(from_below(t), Have(from_below(u)))
    bound = v.forall(sp.Implies(Eq(u, 2), log(u) <= u - 1), u)
    assert follows(bound, Have(bound, Cite(textbook.tangent, x=u)))


def test_ball_arithmetic_is_not_asked_about_a_reversed_integral():
    backwards, forwards = (v.integral(v.integral(1, t, y, end), y, 0, 1) for end in (0, 1))
    empty = Pointwise(backwards >= 0, Pointwise(v.integral(1, t, y, 0) >= 0), variable=y)
    assert not follows(sp.false, Enclose(backwards < 0), empty)
    assert follows(forwards > 0, Enclose(forwards > 0))


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("floor(erf(100)) == 1", []),
        ("floor(cos(x)) == 1", ["x == 10**-200"]),
        ("acos(cos(pi*erf(100))) == pi", []),
        ("sum(acos(cos(k*pi*erf(100))) for k in range(1, 2)) == pi", []),
        ("ceiling(exp(x)) == 1", ["x == 10**-200"]),
        ("x == 0", ["x*atan(sin(1)**2 + cos(1)**2 - 1) == 0"]),
        ("sign(erf(sin(x)**2 + cos(x)**2 - 1)) != 0", ["x == 1"]),
        ("1/erf(log(6) - log(2) - log(3))**2 >= 0", []),
    ],
)
def test_sympys_rounding_of_a_constant_is_not_believed(statement, given):
    assert not proves(statement, given=given)


def test_sympy_still_settles_the_constants_that_are_certain():
    assert (sp.floor(sp.pi), sp.ceiling(-sp.E), int(-sp.pi), sp.sign(log(2) - 1)) == (3, -2, -3, -1)
    assert (sqrt(2) < sp.pi / 2) is sp.true


def test_sympy_works_as_before_on_what_the_checker_does_not_read():
    assert sp.airyai(1) > 0 and sp.Integral(x**x, (x, 0, 1)) > 0 and sp.CRootOf(x**5 - x - 1, 0) > 1
    assert int(log(8) / log(2)) == 3 and sp.floor(sp.pi + sp.I * sp.E) == 3 + 2 * sp.I
    assert not any(follows(sp.Ge(f**2, 0, evaluate=False)) for f in (sp.Mod(x, 1), sp.airyai(x)))


def test_text_is_not_rounded_before_the_checker_is_loaded():
    text = "sign(x*erf(sin(1)**2 + cos(1)**2 - 1))"
    program = f"import theorems; print(theorems.parse({text!r}))"
    assert "erf" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout


def test_a_premise_that_cannot_be_read_does_not_outlive_its_step():
    total = v.summed(log(x), i, 0, n)
    never = Eq((x + 1) ** 2 + (a + 1) ** 2, x**2 + 2 * x + a**2 + 2 * a)
    premise = v.finite(sp.zeta(total)) & (total + a + x + n + a**2 > 0) & never
    assert not follows(v.finite(total), Have(premise >> (x > 1)), given=[n >= 0, a > 0])
