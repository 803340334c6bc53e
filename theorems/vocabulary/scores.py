"""The scoring rules, each defined once."""

from collections.abc import Iterator
from typing import Any, ClassVar

import sympy as sp
from sympy import Expr, oo

from theorems.vocabulary.core import entry, indexes, integral, over_outcomes, size, summed, weigh, when
from theorems.vocabulary.distribution import box_mass, cdf, coordinate, likelihood, matches, sf, univariate
from theorems.vocabulary.kinds import Kind, Requirement
from theorems.vocabulary.logic import forall
from theorems.vocabulary.node import Law, Term, substitute
from theorems.vocabulary.node import logarithm as log

REAL, LAW, POSITIVE = Kind.REAL, Kind.LAW, Kind.POSITIVE


class Score(Term):
    """The score of a forecast at an outcome `y`."""

    orientation: ClassVar[str] = "loss"  # or "reward"

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {sp.latex(self)} \\quad \\text{{(a {self.orientation})}}$"


class log_score(Score, forecast=Kind.FORECAST, y=Kind.POINT):
    """The logarithm of the probability or density that the forecast gave the outcome."""

    orientation = "reward"

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        if isinstance(self.forecast, Law):
            yield matches(self.y, self.forecast)
        elif isinstance(self.y, sp.Tuple):
            yield Requirement(sp.false, "the outcome of a pmv must be an integer")
        else:
            yield indexes(self.y, self.forecast)

    def definition(self) -> Expr:
        return log((likelihood if isinstance(self.forecast, Law) else entry)(*self.args))


class eps_log_score(Score, law=LAW, y=Kind.POINT, eps=Kind.NONNEGATIVE):
    """The logarithm of the probability within `eps` of the outcome; at `eps` = 0, the log score."""

    orientation = "reward"

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield matches(self.y, self.law)

    def definition(self) -> Expr:
        return when(self.eps > 0, log(box_mass(*self.args)), log_score(self.law, self.y))


class OverEvents(Score, p=Kind.PMV, y=Kind.INTEGER):
    """A binary score, summed over the events "the outcome is i"."""

    def binary(self, probability: Expr, happened: bool) -> Expr:
        raise NotImplementedError

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield indexes(self.y, self.p)

    def definition(self) -> Expr:
        i = sp.Dummy("i")
        hit, miss = (self.binary(entry(self.p, i), happened) for happened in (True, False))
        return over_outcomes(when(sp.Eq(i, self.y), hit, miss), i, self.p)


class total_log_score(OverEvents):
    """The binary log score of every event: the log score plus its complement."""

    orientation = "reward"

    def binary(self, probability: Expr, happened: bool) -> Expr:
        return log(probability if happened else 1 - probability)


class complementary_log_score(OverEvents):
    """The sum of log(1 - p[i]) over the outcomes that did not happen."""

    orientation = "reward"

    def binary(self, probability: Expr, happened: bool) -> Expr:
        return sp.S.Zero if happened else log(1 - probability)


class brier(OverEvents):
    """The squared error, summed over outcomes."""

    def binary(self, probability: Expr, happened: bool) -> Expr:
        return (probability - int(happened)) ** 2


class rps(OverEvents):
    """The ranked probability score: the squared error of each cumulative probability, summed."""

    def definition(self) -> Expr:
        i, k = sp.Dummy("i"), sp.Dummy("k")
        cumulative = summed(entry(self.p, i), i, 0, k)
        return over_outcomes((cumulative - when(self.y <= k, 1)) ** 2, k, self.p)


class OverThresholds(Score):
    """A binary loss, integrated over the events "the outcome is at most x", with an optional weight."""

    w: Any = None
    unbounded: ClassVar[bool] = False  # whether a probability of 0 on the right side costs infinity

    def binary(self, wrong: Expr, right: Expr) -> Expr:
        """The loss, given the probabilities put on the wrong and the right side of a threshold."""
        raise NotImplementedError

    def weight(self, x: Expr) -> Expr:
        return sp.S.One if self.w is None else substitute(self.w, {self.x: x})

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield univariate(self.law)
        if self.w is not None:
            signed = self.w >= 0
            yield Requirement(
                forall(signed, self.x) if self.w.has(self.x) else signed, "w must not be negative"
            )

    def definition(self) -> Expr:
        x = sp.Dummy("x")
        below, above = cdf(self.law, x), sf(self.law, x)
        loss = when(self.y <= x, self.binary(above, below), self.binary(below, above))
        if self.unbounded:  # said outright, as sympy's 1/0 has no sign
            lo, hi = self.law.support
            ruled_out = ((self.y <= x) & (lo != -oo and x < lo)) | ((self.y > x) & (hi != oo and x > hi))
            loss = when(ruled_out, oo, loss)
        return integral(weigh(self.weight(x), loss), x, -oo, oo)


class crps(OverThresholds, law=LAW, y=REAL):
    """The continuous ranked probability score."""

    def binary(self, wrong: Expr, right: Expr) -> Expr:
        return wrong**2


class weighted_crps(OverThresholds, law=LAW, y=REAL, w=Kind.BODY, x=Kind.VARIABLE):
    """The CRPS with threshold x weighted by `w`."""

    binary = crps.binary


class power_crps(OverThresholds, law=LAW, y=REAL, alpha=POSITIVE):
    """The CRPS with the power `alpha` in place of the square."""

    def binary(self, wrong: Expr, right: Expr) -> Expr:
        return wrong**self.alpha


class ad_score(OverThresholds, law=LAW, y=REAL, alpha=POSITIVE, w=Kind.BODY, x=Kind.VARIABLE, optional=2):
    """The score in the form of the Anderson-Darling distance: error**(2 alpha)/(F (1 - F))**alpha."""

    unbounded = True

    def binary(self, wrong: Expr, right: Expr) -> Expr:
        return (wrong / right) ** self.alpha


class proper_ad_score(OverThresholds, law=LAW, y=REAL, w=Kind.BODY, x=Kind.VARIABLE, optional=2):
    """The properized `ad_score`, which is the same for every alpha."""

    unbounded = True

    def binary(self, wrong: Expr, right: Expr) -> Expr:
        return sp.sqrt(wrong / right)


class fair_crps(Score, xs=Kind.VECTOR, y=REAL):
    """The unbiased estimate of the CRPS of the law that the members were drawn from."""

    def requirements(self) -> Iterator[Requirement]:
        yield Requirement(size(self.xs) >= 2, "the fair score needs two members or more")

    def definition(self) -> Expr:
        i, j, n = sp.Dummy("i"), sp.Dummy("j"), size(self.xs)
        error = over_outcomes(abs(entry(self.xs, i) - self.y), i, self.xs)
        spread = over_outcomes(
            over_outcomes(abs(entry(self.xs, i) - entry(self.xs, j)), j, self.xs), i, self.xs
        )
        return error / n - spread / (2 * n * (n - 1))


class quantile_score(Score, q=REAL, y=REAL, level=Kind.LEVEL):
    """The pinball loss of `q` as the quantile at `level`."""

    def definition(self) -> Expr:
        return (when(self.y < self.q, 1) - self.level) * (self.q - self.y)


class interval_score(Score, lo=REAL, hi=REAL, y=REAL, alpha=Kind.LEVEL):
    """The score of [lo, hi] as the central interval of coverage 1 - `alpha`."""

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield Requirement(self.lo <= self.hi, "lo must not exceed hi")

    def definition(self) -> Expr:
        lo, hi, y, alpha = self.args
        return hi - lo + 2 / alpha * (when(y < lo, lo - y) + when(y > hi, y - hi))


class energy_score(Score, members=Kind.MEMBERS, y=Kind.VECTOR):
    """The CRPS of an ensemble of vectors, with the Euclidean distance.

    It has a definition once the members are listed; the evaluators also take them as a variable.
    """

    def requirements(self) -> Iterator[Requirement]:
        if isinstance(self.members, sp.Tuple) and isinstance(self.y, sp.Tuple):
            yield Requirement(sp.Eq(len(self.members[0]), len(self.y)), "y must be as long as each member")

    def definition(self) -> Expr | None:
        if not isinstance(self.members, sp.Tuple):
            return None

        def mean_distance(point: sp.Basic) -> Expr:
            squares = (sum((x - coordinate(point, k)) ** 2 for k, x in enumerate(m)) for m in self.members)
            return sp.Add(*map(sp.sqrt, squares)) / len(self.members)

        return mean_distance(self.y) - sp.Add(*map(mean_distance, self.members)) / (2 * len(self.members))
