"""The total log score and its previsions."""

from sympy import Eq, Equivalent, Expr, Lambda, Ne, Rational, exp, log, symbols

from theorems import textbook
from theorems.catalogue.kullback.notation import N, i, logit, p, p_i, pmv, prevision, q, q_i, regret, total, y
from theorems.claim import Cite, Claim, Have, Pointwise
from theorems.vocabulary import (
    converges,
    cross_entropy,
    cross_extropy,
    entropy,
    entry,
    every,
    extropy,
    forall,
    integral,
    kl,
    log_score,
    total_log_score,
    when,
)

n, x = symbols("n x")
p_y = entry(p, y)

expected_log_score = Claim(
    id="kullback/expected-log-score",
    title="One's own expected log score is minus the entropy, and the expected lead is KL",
    source="Introduction",
    statement=Eq(prevision(p, p, log_score), -entropy(p)) & Eq(regret(p, q, log_score), kl(p, q)),
)

eq_1 = Claim(
    id="kullback/eq-1",
    title="Three forms of the total log score",
    source="Equation 1",
    statement=Eq(
        total_log_score(p, y), total(when(Eq(i, y), 1) * log(p_i)) + total(when(Ne(i, y), 1) * log(1 - p_i))
    )
    & Eq(total_log_score(p, y), log(p_y) + total(when(Ne(i, y), log(1 - p_i))))
    & Eq(total_log_score(p, y), logit(p_y) + total(log(1 - p_i))),
    remark="The second form sums over the other outcomes, as the text below the equation says.",
)

eq_1_ties = Claim(
    id="kullback/eq-1-ties",
    title="The second form of the total log score, as printed",
    source="Equation 1, second line",
    statement=Eq(total_log_score(p, y), log(p_y) + total(when(Ne(p_i, p_y), log(1 - p_i)))),
    expected="refuted",
    witness={p: pmv(1, 1), y: 0},
    flaw="A sum over the entries that differ from the observed one also leaves out every entry tied with it.",
    repair="kullback/eq-1",
)


def _uniform_excess(length: Expr) -> Expr:
    """The uniform pmv's score plus log N."""
    return (length - 1) * log(1 - 1 / length)


uniform_score = Claim(
    id="kullback/uniform-score",
    title="The uniform pmv scores about -log N + 1/e for large N",
    source="The text after equation 1",
    statement=converges(_uniform_excess(n), n, exp(-1)),
    expected="refuted",
    witness={},
    steps=(
        Have(forall((x >= 2) >> (_uniform_excess(x) <= 0), x), why="each factor has its own sign"),
        Cite(textbook.not_convergent, f=Lambda(x, _uniform_excess(x)), a=exp(-1), c=0, r=2),
    ),
    flaw="It is (1 - 1/N)**(N - 1) that tends to 1/e. The score holds its logarithm, which tends to -1.",
    repair="kullback/uniform-score-limit",
)

_excess = total_log_score(p, y) + log(N)
uniform_score_limit = Claim(
    id="kullback/uniform-score-limit",
    title="The uniform pmv's score plus log N tends to -1, within 1/N",
    source="The text after equation 1, corrected",
    given=(every(Eq(p_i, 1 / N), i, 0, N - 1),),
    statement=(_excess >= -1) & (_excess <= -1 + 1 / N),
    steps=(
        Pointwise(Eq(total(log(1 - p_i)), N * log(1 - 1 / N))),
        Have(Eq(logit(p_y), logit(1 / N))),
        Have(Eq(_excess, _uniform_excess(N))),
        Cite(textbook.tangent, x=1 - 1 / N),
        Cite(textbook.tangent, x=N / (N - 1)),
    ),
)

theorem_1 = Claim(
    id="kullback/theorem-1",
    title="The four fundamental previsions",
    source="Theorem 1",
    statement=Eq(prevision(p, p), -entropy(p) - extropy(p))
    & Eq(prevision(p, q), -cross_entropy(p, q) - cross_extropy(p, q))
    & Eq(prevision(q, q), -entropy(q) - extropy(q))
    & Eq(prevision(q, p), -cross_entropy(q, p) - cross_extropy(q, p)),
    steps=(
        Have(
            Eq(prevision(p, q), total(p_i * log(q_i)) + total((1 - p_i) * log(1 - q_i))),
            why="prevision is linear, and likewise for the other three",
        ),
    ),
)


def _share_of_pairs() -> Expr:
    """The share of pairs of pmvs of length 3 with sum((p - q) logit q) > 0.

    For sorted q = (s, t, u), that half-plane cuts a corner off the triangle of p, or leaves only a corner.
    """
    s, t = symbols("s t")
    entries = (s, t, 1 - s - t)
    low, middle, high = map(logit, entries)
    level = sum(mass * logit(mass) for mass in entries)
    top_corner = (high - level) ** 2 / ((high - low) * (high - middle))
    bottom_corner = (level - low) ** 2 / ((high - low) * (middle - low))
    area = when(level >= middle, top_corner, 1 - bottom_corner)
    return 12 * integral(integral(area, t, s, (1 - s) / 2), s, 0, Rational(1, 3))


_share = _share_of_pairs()
ten_to_fifteen_percent = Claim(
    id="kullback/ten-to-fifteen-percent",
    title="In 10 to 15 percent of pairs, p expects more of q's pmv than q does",
    source="The text after Theorem 1",
    statement=Equivalent(prevision(p, q) > prevision(q, q), total((p_i - q_i) * logit(q_i)) > 0)
    & (_share > Rational(1, 10))
    & (_share < Rational(3, 20)),
    expected="supported",
    missing="A rigorous enclosure of the double integral, whose integrand is singular on the boundary.",
    remark="The paper leaves the set of such pairs open: for each q it is a half-plane. The share is "
    "0.138350409, or 0.137317382 for the plain log score.",
)

CLAIMS = (
    expected_log_score,
    eq_1,
    eq_1_ties,
    uniform_score,
    uniform_score_limit,
    theorem_1,
    ten_to_fifteen_percent,
)
