"""The error of the paper's approximation to the honest score. It is not always O(eps), but often is."""

from collections.abc import Callable

from sympy import And, Eq, Expr, Implies, Lambda, Rational, S, Symbol, exp, log, sqrt

from theorems import textbook
from theorems.catalogue.integration import evaluate
from theorems.catalogue.predictability.log_scores import as_smoothed
from theorems.catalogue.predictability.notation import (
    L,
    T,
    approximation,
    d,
    eps,
    gap,
    p,
    p1,
    per_step,
    x,
    y,
    z,
)
from theorems.catalogue.predictability.propriety import log_primitive
from theorems.claim import Cite, Claim, Have, Pointwise, Step
from theorems.plans import Integrate, Plan
from theorems.vocabulary import (
    Beta,
    Cube,
    Normal,
    Smoothed,
    Uniform,
    almost_surely,
    box_mass,
    distance,
    entropy,
    expected,
    finite,
    first_order,
    forall,
    pdf,
    probability,
    total_variation,
)

_spike = Beta(S.Half, 1)
_spike_entropy = evaluate(entropy(_spike), log(2) - 1, y, [0, 1], 0, sqrt(y) * (log(2) + log(y) / 2 - 1), 0)
_c = (2 * sqrt(2) - 1) / 3
_RATE, _EXTRA = _c - 1 - log(_c), log(3) - Rational(2, 3)
_ratio = box_mass(_spike, y, eps) / (2 * eps * pdf(_spike, y))
_mean_ratio = expected(pdf(Smoothed(_spike, eps), y) / pdf(_spike, y), y, _spike)

gap_square_root = Claim(
    id="predictability/gap-square-root",
    title="For the density 1/(2 sqrt x) on (0, 1), the error is of order at least sqrt(eps)",
    source="In place of Lemma 3",
    given=(eps > 0, 2 * eps <= 1),
    statement=finite(gap(_spike)) & (gap(_spike) >= _RATE * sqrt(eps)),
    steps=(
        _spike_entropy,
        Pointwise(L(_spike, _spike) >= log(eps / 2), Have(box_mass(_spike, y, eps) >= eps / 2), variable=y),
        Cite(textbook.likelihood_ratio, p=_spike, q=Smoothed(_spike, eps)),
        Pointwise(
            gap(_spike) >= 1 - _mean_ratio + _EXTRA * probability(y <= eps / 16, y, _spike),
            Cite(textbook.cube_mass, q=_spike, r=eps),
            Cite(textbook.tangent, x=_ratio),
            Have(
                Implies(y <= eps / 16, -log(_ratio) >= 1 - _ratio + _EXTRA),
                Have(3 * _ratio <= 1),
                Cite(textbook.tangent, x=3 * _ratio),
            ),
            variable=y,
            why="near the spike, smoothing leaves at most a third of the density",
        ),
        Cite(textbook.distribution_function, P=_spike, x=eps / 16),
    ),
    remark="The error is about 0.8137 sqrt(eps).",
)


def _not_first_order(error: Callable[[Expr], Expr]) -> tuple[Step, ...]:
    large = Implies((x > 0) & (x < S.Half), error(x) >= _RATE * sqrt(x))
    return (
        _spike_entropy,
        Have(forall(large, x), Cite(gap_square_root, eps=x)),
        Cite(textbook.not_first_order, f=Lambda(x, error(x)), c=_RATE, r=S.Half),
    )


lemma_3 = Claim(
    id="predictability/lemma-3",
    title="The error of the approximation is O(eps)",
    source="Lemma 3",
    added=(finite(entropy(p1)),),
    statement=first_order(gap(p1), eps),
    expected="refuted",
    witness={p1: _spike},
    steps=_not_first_order(lambda radius: gap(_spike, radius)),
    flaw="The last step of Appendix D takes log p to vary by O(eps) over a distance eps. That needs it to be "
    "Lipschitz, and does not follow from continuity.",
    repair="predictability/gap-lipschitz",
    remark="Stated for d = 1. By predictability/smoothing-identity the error is KL(p, p*U).",
)

theorem_4 = Claim(
    id="predictability/theorem-4",
    title="The error of the approximation along a trajectory is O(eps)",
    source="Theorem 4",
    given=(T >= 1,),
    added=(finite(entropy(p1)),),
    statement=first_order(per_step(gap(p1)), eps),
    expected="refuted",
    witness={p1: _spike, T: 10},
    steps=_not_first_order(lambda radius: per_step(gap(_spike, radius)).subs(T, 10)),
    flaw="It rests on Lemma 3.",
    repair="predictability/gap-lipschitz",
    remark="Stated for d = 1 and f = 0, where the states are independent draws of the noise p.",
)

length = Symbol("l")
_flat = Uniform(0, length)
_left, _right = log_primitive((y + eps) / length), -log_primitive((length - y + eps) / length)
gap_uniform = Claim(
    id="predictability/gap-uniform",
    title="For a uniform law the error is exactly linear in eps",
    source="In place of Lemma 3",
    given=(eps > 0, length >= 2 * eps),
    statement=Eq(gap(_flat), 2 * eps * (1 - log(2)) / length),
    steps=(
        Pointwise(Eq(entropy(_flat), log(length))),
        Integrate(
            Eq(L(_flat, _flat), log(2 * eps / length) - 2 * eps * (1 - log(2)) / length),
            tuple(
                (case, (Plan(y, (S.Zero, *cuts, length), (S.Zero, _left, *middle, _right, S.Zero)),))
                for case, cuts, middle in (
                    (length > 2 * eps, [eps, length - eps], [y * log(2 * eps / length) / length]),
                    (Eq(length, 2 * eps), [eps], []),
                )
            ),
        ),
    ),
)

K = Symbol("K")
_cube, _far, _reach = Cube(y, eps, d), distance(z, y, d), eps * d / (d + 1)
_floor, _smooth = pdf(p, y) * exp(-K * _reach), pdf(Smoothed(p, eps), y)
gap_lipschitz = Claim(
    id="predictability/gap-lipschitz",
    title="If log p is K-Lipschitz in the sup norm, the error is at most K eps d/(d + 1)",
    source="Lemma 3, repaired",
    given=(almost_surely(almost_surely(pdf(p, z) >= pdf(p, y) * exp(-K * _far), z, _cube), y, p),),
    added=(finite(entropy(p)),),
    statement=L(p, p) >= approximation(p) - K * _reach,
    steps=(
        Pointwise(
            L(p, p) >= approximation(p) - K * _reach,
            Cite(textbook.cube_mass, q=p, r=eps),
            Cite(textbook.cube_radius, r=eps),
            Pointwise(
                _smooth.definition() >= _floor * (1 + K * _reach - K * expected(_far, z, _cube)),
                Cite(textbook.tangent, x=exp(K * _reach - K * _far)),
                variable=z,
                why="Jensen's inequality, by the tangent at the mean distance",
            ),
            Have(_smooth >= _floor),
            Cite(as_smoothed, q=p),
            Have(log(_smooth) >= log(_floor)),
            variable=y,
        ),
    ),
    remark="The hypothesis asks for the Lipschitz bound only within eps. The error is never negative, by "
    "predictability/regret-bound.",
)

_narrow = Uniform(0, 2 * eps / exp(1))
gap_total_variation = Claim(
    id="predictability/gap-total-variation",
    title="On the line, the error is at most eps TV(p)/e, and that is sharp",
    source="Lemma 3, repaired",
    added=(eps > 0, finite(entropy(p1)), finite(total_variation(p1))),
    statement=(gap(p1) <= eps * total_variation(p1) / exp(1))
    & Eq(gap(_narrow), eps * total_variation(_narrow) / exp(1)),
    expected="supported",
    missing="The layer-cake decomposition of p into uniform laws, over which the convexity of KL applies.",
)

_normal = Normal(0, 1)
_PAPERS_RADII = {"0.01": "5.5553e-10", "0.1": "5.5310e-6", "1": "0.039069"}
gap_normal = Claim(
    id="predictability/gap-normal",
    title="For the standard normal law the error is eps**4/36 + O(eps**6)",
    source="In place of the reading of Figure 1",
    given=(eps > 0, eps <= 1),
    statement=(abs(gap(_normal) - eps**4 / 36) <= eps**6 / 80)
    & And(
        *(
            abs(2 * gap(_normal, Rational(radius)) / Rational(error) - 1) < Rational(2, 10**5)
            for radius, error in _PAPERS_RADII.items()
        )
    ),
    expected="supported",
    missing="A bound on the remainder of the series in eps that can be integrated against the density.",
    remark="The paper's noise has two independent coordinates, so its error is twice this one.",
)

CLAIMS = (lemma_3, theorem_4, gap_square_root, gap_uniform, gap_lipschitz, gap_total_variation, gap_normal)
