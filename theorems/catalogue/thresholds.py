"""The expected value of a score on CDFs is the integral, over thresholds, of an expected binary loss."""

from collections.abc import Iterator

from sympy import Basic, Eq, Expr, Function, Lambda, Symbol, oo, symbols

from theorems import textbook
from theorems.claim import Cite, Claim, Pointwise, Step
from theorems.vocabulary import AnyLaw, cdf, expected, forall, integral, probability, sf, weigh, when
from theorems.vocabulary.scores import OverThresholds

x, y = symbols("x y")
hit, miss = symbols("hit miss", cls=Function)
P = AnyLaw(Symbol("P"))


def on_line(integrand: Expr) -> Expr:
    return integral(integrand, x, -oo, oo)


_loss = when(y <= x, hit(x), miss(x))
_mean_loss = hit(x) * cdf(P, x) + miss(x) * (1 - cdf(P, x))

lifting = Claim(
    id="lemma/lifting",
    title="The expectation of a binary loss, integrated over thresholds",
    given=(forall((hit(x) >= 0) & (miss(x) >= 0), x),),
    statement=Eq(expected(on_line(_loss), y, P), on_line(_mean_loss)),
    steps=(
        Cite(textbook.tonelli, f=Lambda((x, y), _loss), D=P, lo=-oo, hi=oo),
        Pointwise(
            Eq(on_line(expected(_loss, y, P)), on_line(_mean_loss)),
            Pointwise(Eq(expected(_loss, y, P), miss(x) + (hit(x) - miss(x)) * probability(y <= x, y, P))),
            Cite(textbook.distribution_function),
            variable=x,
        ),
    ),
)


def _losses(score: OverThresholds) -> tuple[Expr, Expr]:
    """The loss at the threshold x if the outcome is at most x, and if it is above."""
    below, above = cdf(score.law, x), sf(score.law, x)
    return score.binary(above, below), score.binary(below, above)


def by_thresholds(score: OverThresholds, truth: Basic) -> Expr:
    """The score's expectation under the truth, as an integral over thresholds."""
    if_below, if_above = _losses(score)
    return on_line(weigh(score.weight(x), if_below * cdf(truth, x) + if_above * (1 - cdf(truth, x))))


def lifted(score: OverThresholds, truth: Basic) -> Iterator[Step]:
    """Steps which show that the expectation of a score at the outcome y equals `by_thresholds`."""
    if_below, if_above = (weigh(score.weight(x), loss) for loss in _losses(score))
    split = on_line(when(y <= x, if_below, if_above))
    if score.w is not None:
        yield Pointwise(
            Eq(expected(score, y, truth), expected(split, y, truth)), Pointwise(Eq(score, split)), variable=y
        )
    yield Cite(lifting, hit=Lambda(x, if_below), miss=Lambda(x, if_above), P=truth)
    if score.w is not None:
        lemma_side = on_line(if_below * cdf(truth, x) + if_above * (1 - cdf(truth, x)))
        yield Pointwise(Eq(lemma_side, by_thresholds(score, truth)))
