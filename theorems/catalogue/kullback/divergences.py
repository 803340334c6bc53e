"""The three generators of the symmetric divergence, and which are Bregman divergences."""

from collections.abc import Callable

from sympy import Basic, Eq, Expr, Symbol, log
from sympy.logic.boolalg import Boolean

from theorems.catalogue import gibbs
from theorems.catalogue.kullback.notation import p, p_i, pmv, q, q_i, symmetric, total
from theorems.claim import Cite, Claim, Pointwise
from theorems.vocabulary import (
    cross_entropy,
    cross_extropy,
    delta,
    delta_complement,
    derivative,
    entropy,
    extropy,
    kl,
    kl_complement,
)

corollary_4_1 = Claim(
    id="kullback/corollary-4.1",
    title="Delta and its reverse sum to the symmetric divergence, and so do their complements",
    source="Corollary 1 to Theorem 4",
    statement=Eq(symmetric(delta), total((p_i - q_i) * (log(p_i) - log(q_i))))
    & Eq(symmetric(delta), symmetric(kl))
    & Eq(symmetric(delta_complement), total((q_i - p_i) * (log(1 - p_i) - log(1 - q_i))))
    & Eq(symmetric(delta_complement), symmetric(kl_complement)),
)

delta_cross_entropy = Claim(
    id="kullback/delta-cross-entropy",
    title="Delta is a cross entropy less an entropy",
    source="The text after equation 6",
    statement=Eq(delta(p, q), cross_entropy(q, p) - entropy(p))
    & Eq(delta_complement(p, q), cross_extropy(q, p) - extropy(p)),
)

delta_complement_label = Claim(
    id="kullback/delta-complement-label",
    title="The complement of Delta as a cross extropy, as printed",
    source="The text after equation 6",
    statement=Eq(delta_complement(q, p), cross_extropy(q, p) - extropy(p)),
    expected="refuted",
    witness={p: pmv(2, 1), q: pmv(1, 1)},
    flaw="The arguments on the left are in reverse order.",
    repair="kullback/delta-cross-entropy",
)


def _centred(directed: Callable[[Basic, Basic], Expr]) -> Expr:
    return symmetric(directed) - directed(p, p) - directed(q, q)


theorem_5 = Claim(
    id="kullback/theorem-5",
    title="Less their self-divergences, KL, Delta and cross entropy give one symmetric divergence",
    source="Theorem 5",
    statement=Eq(_centred(kl), _centred(delta))
    & Eq(_centred(kl), _centred(cross_entropy))
    & (_centred(cross_entropy) >= 0),
    steps=(Cite(gibbs.for_pmvs), Cite(gibbs.for_pmvs, p=q, q=p)),
)

x, t = Symbol("x"), Symbol("t")


def _is_bregman(divergence: Expr, phi: Expr) -> Boolean:
    """The divergence is the gap between a convex function and its tangent, summed."""
    gap = phi.subs(x, p_i) - phi.subs(x, q_i) - (p_i - q_i) * derivative(phi, x, q_i)
    return Eq(divergence, total(gap)) & (derivative(derivative(phi, x, x), x, t) > 0)


bregman = Claim(
    id="kullback/bregman",
    title="KL and its complement are Bregman divergences",
    source="The section on Bregman divergences",
    given=(t > 0, t < 1),
    statement=_is_bregman(kl(p, q), x * log(x)) & _is_bregman(kl_complement(p, q), (1 - x) * log(1 - x)),
)

_negative = delta(pmv(2, 1), pmv(5, 1))
not_bregman = Claim(
    id="kullback/not-bregman",
    title="Delta and cross entropy are not Bregman divergences",
    source="The section on Bregman divergences",
    statement=Eq(_negative, -log(2) / 6) & (_negative < 0) & (cross_entropy(p, p) > 0),
    steps=(Pointwise(cross_entropy(p, p) > 0),),
    remark="A Bregman divergence is never negative, and is 0 from a point to itself. The printed argument "
    "compares the sums term by term, which would reject KL as well.",
)

CLAIMS = (corollary_4_1, delta_cross_entropy, delta_complement_label, theorem_5, bregman, not_bregman)
