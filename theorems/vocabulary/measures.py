"""Entropies and divergences."""

from collections.abc import Iterator

import sympy as sp
from sympy import Expr

from theorems.vocabulary.core import entry, expected, over_outcomes, same_size, weigh, when
from theorems.vocabulary.distribution import mass, pdf
from theorems.vocabulary.kinds import Kind, Requirement
from theorems.vocabulary.node import Law, Term
from theorems.vocabulary.node import logarithm as log
from theorems.vocabulary.scores import log_score

PMV, FORECAST = Kind.PMV, Kind.FORECAST


class Measure(Term, p=PMV, q=PMV):
    """A sum of one term for each outcome of one or two pmvs."""

    def term(self, *entries: Expr) -> Expr:
        raise NotImplementedError

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        first, last = self.args[0], self.args[-1]
        if isinstance(first, Law) != isinstance(last, Law):
            yield Requirement(sp.false, "the arguments must be two pmvs or two distributions")
        elif isinstance(first, Law):
            yield Requirement(sp.Eq(first.dimension, last.dimension), "the dimensions must agree")
        else:
            yield same_size(first, last)

    def definition(self) -> Expr:
        i = sp.Dummy("i")
        return over_outcomes(self.term(*(entry(pmv, i) for pmv in self.args)), i, self.args[0])


class OfLaws(Measure):
    """A measure that is an expectation under its first argument, and so extends to distributions."""

    def surprise(self, *logs: Expr) -> Expr:
        """What is averaged, given the log likelihood of the outcome under each argument."""
        raise NotImplementedError

    def term(self, *entries: Expr) -> Expr:
        return weigh(entries[0], self.surprise(*map(log, entries)))

    def definition(self) -> Expr:
        truth, y = self.args[0], sp.Dummy("y")
        if not isinstance(truth, Law):
            return super().definition()

        def log_likelihood(law: Law) -> Expr:
            """A mass is compared only with a mass, and a density with a density."""
            if not (truth.has_atoms or law.has_atoms):
                return log_score(law, y)
            return log(when(mass(truth, y) > 0, mass(law, y), pdf(law, y)))

        return expected(self.surprise(*map(log_likelihood, self.args)), y, truth)


class entropy(OfLaws, p=FORECAST):
    """Shannon's entropy of a pmv or a discrete law, or the differential entropy of a density."""

    def surprise(self, *logs: Expr) -> Expr:
        return -logs[0]


class cross_entropy(OfLaws, p=FORECAST, q=FORECAST):
    """The expectation under p of -log q."""

    def surprise(self, *logs: Expr) -> Expr:
        return -logs[1]


class kl(OfLaws, p=FORECAST, q=FORECAST):
    """The Kullback-Leibler divergence: the expectation under p of log p - log q."""

    def surprise(self, *logs: Expr) -> Expr:
        return logs[0] - logs[1]


class delta(Measure):
    """The sum of (p - q) log p."""

    def term(self, *entries: Expr) -> Expr:
        p, q = entries
        return weigh(p - q, log(p))


class jensen_shannon(Measure):
    """The mean divergence of p and q from their midpoint (not its square root)."""

    def term(self, *entries: Expr) -> Expr:
        return sp.Add(*(weigh(p, log(p) - log(sum(entries) / 2)) for p in entries)) / 2


class Complement(Measure):
    """Another measure's sum, taken over the probabilities 1 - p[i] that each outcome does not happen."""

    dual: type[Measure]

    def term(self, *entries: Expr) -> Expr:
        return self.dual(*self.args).term(*(1 - p for p in entries))


class extropy(Complement, p=PMV):
    """The complement of entropy: minus the sum of (1 - p) log(1 - p)."""

    dual = entropy


class cross_extropy(Complement):
    """The complement of cross entropy."""

    dual = cross_entropy


class kl_complement(Complement):
    """The complement of the Kullback-Leibler divergence."""

    dual = kl


class delta_complement(Complement):
    """The complement of `delta`."""

    dual = delta
