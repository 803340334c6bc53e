"""The two scores of Remark 1.5, which the paper leaves open. Neither is proper or can be properized."""

from collections.abc import Callable, Iterator

from sympy import And, Basic, Eq, Expr, Implies, Lambda, Rational, S, Symbol, atan, exp, log, pi

from theorems import textbook
from theorems.catalogue.integration import evaluate
from theorems.catalogue.properization import powers
from theorems.catalogue.properization.notation import Q, alpha, inside, mean, u, v, x, y
from theorems.claim import Cite, Claim, Have, Pointwise, Step
from theorems.vocabulary import (
    AnyDensity,
    Logistic,
    ad_map,
    almost_surely,
    cdf,
    expected,
    finite,
    integral,
    when,
)

P, t = AnyDensity(Symbol("P")), Symbol("t")
_u, _F = cdf(P, y), cdf(P, x)
_error = abs(_F - when(y < x, 1))
_truth, _wide = Logistic(0, 1), Logistic(0, 2)
Loss = Callable[[Expr], Expr]


def _first_loss(wrong: Expr) -> Expr:
    return wrong ** (2 * alpha)


def _second_loss(wrong: Expr, power: Expr = alpha) -> Expr:
    return (wrong / (1 - wrong)) ** power


def _halves(loss: Loss, level: Expr) -> tuple[Expr, Expr]:
    """The score at an outcome where the CDF has this level: from the thresholds below it, and above."""
    return integral(loss(t), t, 0, level), integral(loss(1 - t), t, level, 1)


def _by_level(score: Expr, loss: Loss) -> Iterator[Step]:
    yield Cite(textbook.uniform_transform, p=P, f=Lambda(t, loss(t)), g=Lambda(t, loss(1 - t)))
    yield Pointwise(Eq(score, expected(when(y < x, loss(1 - _F), loss(_F)), x, P)))


def _first(level: Expr, power: Expr = alpha) -> Expr:
    return (level ** (2 * power + 1) + (1 - level) ** (2 * power + 1)) / (2 * power + 1)


def _second(level: Expr) -> Expr:
    return -1 - log(level * (1 - level))


def _cost(formula: Loss, forecast: Basic) -> Expr:
    """The expected score of a forecast when the truth is the standard logistic law."""
    return mean(formula(cdf(forecast, y)), _truth)


def _power_integral(total: Expr, width: Expr, antiderivative: Expr) -> Iterator[Step]:
    value = width ** (2 * alpha + 1) / (2 * alpha + 1)
    yield Have(Implies(width > 0, Eq(total, value)), evaluate(total, value, t, [], antiderivative))
    yield Have(Implies(Eq(width, 0), Eq(total, value)), Pointwise(Eq(total, 0)))


_first_score = expected(_error ** (2 * alpha), x, P)
_first_honest, _first_lie = (_cost(lambda level: _first(level, S.One), law) for law in (_truth, _wide))
_level, _root = _truth.cdf(y), exp(y / 2)

first_improper = Claim(
    id="properization/remark-1.5-first-improper",
    title="The first score is not proper",
    source="Remark 1.5",
    given=(alpha > 0,),
    statement=Eq(_first_score, _first(_u))
    & Eq(_first_honest, Rational(1, 6))
    & Eq(_first_lie, pi / 4 - Rational(2, 3))
    & (_first_lie < _first_honest),
    steps=(
        *_by_level(_first_score, _first_loss),
        *_power_integral(_halves(_first_loss, _u)[0], _u, t ** (2 * alpha + 1) / (2 * alpha + 1)),
        *_power_integral(
            _halves(_first_loss, _u)[1], 1 - _u, -((1 - t) ** (2 * alpha + 1)) / (2 * alpha + 1)
        ),
        evaluate(_first_honest, Rational(1, 6), y, [], (_level**4 - (1 - _level) ** 4) / 12),
        evaluate(
            _first_lie,
            pi / 4 - Rational(2, 3),
            y,
            [],
            (3 * _root**2 + _root + 4) / (6 * (1 + _root) * (1 + _root**2)) + atan(_root) / 2,
        ),
    ),
    remark="The first part gives the score of any forecast with a density. By it, at alpha = 1 and for a "
    "standard logistic truth, doubling the scale costs less than honesty.",
)

_second_score = expected(_error**2 / (_F * (1 - _F)), x, P)
_second_honest, _second_lie = _cost(_second, _truth), _cost(_second, _wide)
_below, _above = _halves(lambda wrong: _second_loss(wrong, S.One), _u)

second_improper = Claim(
    id="properization/remark-1.5-second-improper",
    title="The second score, the Anderson-Darling distance at alpha = 1, is not proper",
    source="Remark 1.5",
    given=(inside(_u),),
    statement=Eq(_second_score, _second(_u))
    & Eq(_second_honest, 1)
    & Eq(_second_lie, pi / 2 - 1)
    & (_second_lie < _second_honest),
    steps=(
        *_by_level(_second_score, lambda wrong: _second_loss(wrong, S.One)),
        evaluate(_below, -_u - log(1 - _u), t, [], -t - log(1 - t)),
        evaluate(_above, _u - 1 - log(_u), t, [], log(t) - t),
        evaluate(
            _second_honest, S.One, y, [], _level - _level * log(_level) + (1 - _level) * log(1 - _level)
        ),
        evaluate(
            _second_lie,
            pi / 2 - 1,
            y,
            [],
            _level * _second(_root / (1 + _root)) + atan(_root) - log(1 + _root),
        ),
    ),
)


def _score(loss: Loss, level: Expr) -> Expr:
    return sum(_halves(loss, level))


def _nearer_half(name: str, loss: Loss, base: Loss, power: Expr) -> Claim:
    """The score falls as the level nears 1/2, for a loss that is a power of an increasing function."""

    def between(side: Expr) -> Expr:
        return integral(loss(side), t, u, v)

    def ordered(smaller: Expr, larger: Expr) -> Cite:
        return Cite(powers.order, a=base(smaller), b=base(larger), r=power)

    (below_u, above_u), (below_v, above_v) = _halves(loss, u), _halves(loss, v)
    falls = Implies((u < v) & (2 * v <= 1), _score(loss, v) < _score(loss, u))
    rises = Implies((u < v) & (2 * u >= 1), _score(loss, u) < _score(loss, v))
    stays = Implies(Eq(u, v), Eq(_score(loss, u), _score(loss, v)))
    return Claim(
        id=f"lemma/{name}-score-least-at-half",
        title=f"The {name} score falls as the level nears 1/2",
        given=(alpha > 0, u > 0, u <= v, v < 1),
        statement=finite(_score(loss, u)) & finite(_score(loss, v)) & falls & rises & stays,
        steps=(
            Pointwise(below_v <= v * loss(v), ordered(t, v), variable=t),
            Pointwise(above_u <= (1 - u) * loss(1 - u), ordered(1 - t, 1 - u), variable=t),
            Cite(textbook.additivity, f=Lambda(t, loss(t)), lo=0, c=u, hi=v),
            Cite(textbook.additivity, f=Lambda(t, loss(1 - t)), lo=u, c=v, hi=1),
            Have(finite(below_u) & finite(below_v) & finite(above_u) & finite(above_v)),
            Have(stays, Pointwise(Eq(between(t), between(1 - t)))),
            Have(falls, Pointwise(between(t) < between(1 - t), ordered(t, 1 - t), variable=t)),
            Have(rises, Pointwise(between(1 - t) < between(t), ordered(1 - t, t), variable=t)),
        ),
    )


def _halving_helps(loss: Loss, lemma: Claim) -> tuple[Basic, Step]:
    halved = ad_map(_u, 1)
    before, after = _score(loss, _u), _score(loss, halved)
    totals = mean(after, Q), mean(before, Q)
    better = finite(before) & (after < before)
    fact = (totals[0] <= totals[1]) & Implies(Eq(*totals), almost_surely(Eq(2 * _u, 1), y, Q))
    step = Pointwise(
        totals[0] <= totals[1],
        Have(Implies(2 * _u < 1, better), Cite(lemma, u=_u, v=halved)),
        Have(Implies(2 * _u > 1, better), Cite(lemma, u=halved, v=_u)),
        Have(Implies(Eq(2 * _u, 1), Eq(after, before)), Cite(lemma, u=_u, v=halved)),
        variable=y,
        tight=Eq(2 * _u, 1),
    )
    return fact, step


_helps = [
    _halving_helps(_first_loss, _nearer_half("first", _first_loss, lambda wrong: wrong, 2 * alpha)),
    _halving_helps(
        _second_loss, _nearer_half("second", _second_loss, lambda wrong: wrong / (1 - wrong), alpha)
    ),
]

no_bayes_act = Claim(
    id="properization/remark-1.5-no-bayes-act",
    title="Halving a forecast's log odds improves both scores, so neither has a Bayes act",
    source="Remark 1.5",
    given=(alpha > 0, almost_surely(inside(_u), y, Q)),
    added=tuple(finite(mean(_score(loss, _u), Q)) for loss in (_first_loss, _second_loss)),
    statement=And(*(fact for fact, _ in _helps)),
    steps=tuple(step for _, step in _helps),
    remark="Each score is written through the forecast's level at the outcome, as in the two claims before. "
    "A truth Q of unbounded support cannot keep that level at 1/2, so every forecast with a density, a CDF "
    "inside (0, 1) and a finite score is strictly beaten, and Theorem 1.1 does not apply.",
)

CLAIMS = (first_improper, second_improper, no_bayes_act)
