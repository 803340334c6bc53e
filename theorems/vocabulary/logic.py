"""Quantifiers and predicates for hypotheses and statements."""

from typing import Any, ClassVar

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.vocabulary.core import Binder, entry, size
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Law, Predicate


class Quantifier(Binder, Predicate):
    """A condition that holds throughout a measure."""

    wording: ClassVar[str]

    def _sympystr(self, printer: Any) -> str:
        body, *rest = map(printer._print, self.args)
        return f"({body} {self.wording.format(*rest)})"


class forall(Quantifier, body=Kind.CONDITION, variable=Kind.VARIABLE):
    """The condition holds for every real value of the variable."""

    ranges_over = "reals"
    wording = "for all {}"


class every(Quantifier, body=Kind.CONDITION, variable=Kind.VARIABLE, lo=Kind.BOUND, hi=Kind.BOUND):
    """The condition holds for every integer from `lo` to `hi`."""

    ranges_over = "integers"
    wording = "for each {} from {} to {}"


class almost_everywhere(
    Quantifier, body=Kind.CONDITION, variable=Kind.VARIABLE, lo=Kind.BOUND, hi=Kind.BOUND
):
    """The condition holds between `lo` and `hi`, save on a set of length zero."""

    ranges_over = "line"
    wording = "for almost all {} from {} to {}"


class almost_surely(Quantifier, body=Kind.CONDITION, variable=Kind.VARIABLE, law=Kind.LAW):
    """The condition holds with probability 1 when the variable is drawn from the law."""

    ranges_over = "law"
    wording = "for almost all {} drawn from {}"


class exists(Predicate, body=Kind.CONDITION, variable=Kind.VARIABLE, lo=Kind.REAL, hi=Kind.REAL):
    """The condition holds for some real value of the variable from `lo` to `hi`."""

    def _sympystr(self, printer: Any) -> str:
        return "({} for some {} from {} to {})".format(*map(printer._print, self.args))


class converges(Predicate, body=Kind.BODY, variable=Kind.VARIABLE, value=Kind.REAL):
    """The body tends to the value as the variable runs through the integers to infinity."""

    def _sympystr(self, printer: Any) -> str:
        return "({0} -> {2} as {1} -> oo)".format(*map(printer._print, self.args))


class first_order(Predicate, body=Kind.BODY, variable=Kind.VARIABLE):
    """The body is O(variable) as the variable falls to 0."""

    def _sympystr(self, printer: Any) -> str:
        return "({0} is O({1}) as {1} -> 0)".format(*map(printer._print, self.args))


class finite(Predicate, value=Kind.BODY):
    """The value is a real number, and so is each sum, integral and limit that it is made of."""

    def _sympystr(self, printer: Any) -> str:
        return f"({printer._print(self.value)} is finite)"


class smooth(Predicate, body=Kind.BODY, variable=Kind.VARIABLE, point=Kind.REAL):
    """As a function of the variable, the body is infinitely differentiable near the point."""


class same(Predicate, first=Kind.FORECAST, second=Kind.FORECAST):
    """Two pmvs or two distributions are equal: `p == q` in text."""

    def definition(self) -> Boolean | None:
        if isinstance(self.first, Law) or isinstance(self.second, Law):
            return None
        i = sp.Dummy("i")
        lengths = sp.Eq(size(self.first), size(self.second))
        return lengths & every(sp.Eq(entry(self.first, i), entry(self.second, i)), i, 0, size(self.first) - 1)

    def _sympystr(self, printer: Any) -> str:
        return f"({printer._print(self.first)} == {printer._print(self.second)})"


def throughout(condition: Boolean, variable: sp.Symbol, measure: tuple[Any, ...]) -> Boolean:
    """The quantifier that goes with a binder's measure."""
    name, *over = measure
    if name == "law" and not isinstance(over[0], Law):
        return every(condition, variable, 0, size(over[0]) - 1)
    quantifier = {"reals": forall, "integers": every, "line": almost_everywhere, "law": almost_surely}[name]
    return quantifier(condition, variable, *over)
