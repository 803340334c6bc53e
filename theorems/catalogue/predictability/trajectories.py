"""The entropy and the score of a whole trajectory."""

from sympy import Eq, Function, Lambda, Symbol, log, symbols

from theorems import textbook
from theorems.catalogue.predictability.notation import L, T, d, eps, x, y, z
from theorems.claim import Cite, Claim, Pointwise
from theorems.vocabulary import (
    AnyDensity,
    AnyLaw,
    SampleMean,
    Shifted,
    entropy,
    eps_log_score,
    expected,
    finite,
    pdf,
    probability,
)

f = Function("f")
m, a, c, delta = symbols("m a c delta")
past, noise = AnyDensity(Symbol("past"), m), AnyDensity(Symbol("w"), d)

_next = Shifted(noise, f(x))
_joint_entropy = expected(expected(-log(pdf(past, x) * pdf(_next, z)), z, _next), x, past)
_unshifted = -log(pdf(past, x) * pdf(noise, z))

proposition_1 = Claim(
    id="predictability/proposition-1",
    title="Each state adds the entropy of its noise to that of the states before it",
    source="Proposition 1",
    added=(finite(entropy(past)), finite(entropy(noise))),
    statement=Eq(_joint_entropy, entropy(past) + entropy(noise)),
    steps=(
        Pointwise(
            Eq(_joint_entropy, entropy(past) + entropy(noise)),
            Pointwise(Eq(expected(_unshifted, z, noise), entropy(noise) - log(pdf(past, x)))),
            Cite(textbook.translation, f=Lambda(z, _unshifted), a=f(x), D=noise),
            variable=x,
        ),
    ),
    remark="This is the step of an induction on T: `past` is the joint law of all the earlier states. It "
    "starts from a fixed x_0, which the paper leaves unsaid, and gives equations 17 and 18. The proof takes "
    "f(x) as any point of R**d; the numerical instances shift all coordinates alike.",
)

law = AnyLaw(Symbol("w"), d)
_score, _honest = eps_log_score(law, y, eps), L(law, law)
_square = expected(_score**2, y, law)
_ADDED = (eps > 0, finite(_honest))
_about_c = Eq(expected((_score - c) ** 2, y, law), _square - 2 * c * _honest + c**2)

second_moment = Claim(
    id="lemma/score-second-moment",
    title="The score's second moment about any point",
    given=(*_ADDED, finite(_square)),
    statement=finite(_about_c.lhs) & _about_c,
    steps=(Pointwise(_about_c),),
)

theorem_5 = Claim(
    id="predictability/theorem-5",
    title="With a second moment, the honest score of one trajectory converges to its expectation",
    source="Theorem 5",
    given=(finite(_square), delta > 0),
    added=_ADDED,
    statement=Eq(L(Shifted(law, a), Shifted(law, a)), _honest)
    & (
        probability(abs(x - _honest) >= delta, x, SampleMean(_score, y, law, T))
        <= (_square - _honest**2) / (T * delta**2)
    ),
    steps=(
        Cite(
            textbook.translation, f=Lambda(y, _score), D=law, why="a step's score depends on its noise alone"
        ),
        Cite(second_moment, c=_honest),
        Cite(textbook.chebyshev, f=Lambda(y, _score), D=law, n=T, c=delta),
    ),
    remark="The bound falls as 1/T, faster than the paper states. Without a second moment, convergence is "
    "the strong law of large numbers itself. The limit is the honest score, which is not the best one.",
)

CLAIMS = (proposition_1, theorem_5)
