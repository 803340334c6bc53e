"""The complement of KL never exceeds KL. That fails term by term, so the proof moves from q to p."""

from sympy import Eq, Expr, Implies, Lambda, log, symbols

from theorems import textbook
from theorems.catalogue.kullback.notation import i, p, q, total
from theorems.claim import Cite, Claim, Have, Pointwise
from theorems.vocabulary import entry, forall, kl, kl_complement, when

s, t, k = symbols("s t k")


def _step(index: Expr = i) -> Expr:
    return entry(p, index) - entry(q, index)


def _mix(share: Expr, index: Expr = i) -> Expr:
    """The pmv that is this share of the way from q to p."""
    return entry(q, index) + share * _step(index)


_fisher = total(_step() ** 2 / _mix(t))
_slope = -_step(k) / (1 - _mix(t, k))


def _tangent(index: Expr) -> Expr:
    return 2 * _slope * _step(index) - _slope**2 * _mix(t, index)


_below = when(Eq(i, k), _step(k) ** 2 / _mix(t, k), _tangent(i))
one_event = Claim(
    id="lemma/fisher-of-one-event",
    title="One event carries no more Fisher information than the whole pmv",
    given=(t >= 0, t <= 1),
    statement=_step(k) ** 2 / (1 - _mix(t, k)) <= _mix(t, k) * _fisher,
    steps=(Pointwise(_fisher >= total(_below), why="the Cauchy-Schwarz inequality, on the other events"),),
)

_curvature = _fisher - total(_step() ** 2 / (1 - _mix(t)))
convex = Claim(
    id="lemma/fisher-dominates",
    title="The Fisher information of the complements is the smaller",
    given=(t >= 0, t <= 1),
    statement=_curvature >= 0,
    steps=(
        Pointwise(
            total(_step() ** 2 / (1 - _mix(t))) <= total(_mix(t) * _fisher), Cite(one_event, k=k), variable=k
        ),
    ),
)

_own, _complement = log(_mix(s) / entry(q, i)), log((1 - _mix(s)) / (1 - entry(q, i)))
_excess = Lambda(s, total(_mix(s) * _own - (1 - _mix(s)) * _complement))
_rate = Lambda(s, total(_step() * (_own + _complement)))

rising = Claim(
    id="lemma/kl-excess-rises",
    title="On the way from q to p, the excess of KL over its complement never falls",
    given=(t >= 0, t <= 1),
    statement=_rate(t) >= 0,
    steps=(
        Have(forall(Implies((s >= 0) & (s <= 1), _curvature.subs(t, s) >= 0), s), Cite(convex, t=s)),
        Cite(textbook.mean_value, f=_rate, a=0, b=t),
    ),
)

kl_dominates = Claim(
    id="lemma/kl-dominates",
    title="The complement of KL never exceeds KL",
    statement=kl_complement(p, q) <= kl(p, q),
    steps=(
        Have(forall(Implies((s >= 0) & (s <= 1), _rate(s) >= 0), s), Cite(rising, t=s)),
        Cite(textbook.mean_value, f=_excess, a=0, b=1),
    ),
)
