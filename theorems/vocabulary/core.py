"""The primitives that every score is defined in: entries, sums, integrals and expectations."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.vocabulary.kinds import Kind, Requirement
from theorems.vocabulary.node import Law, Node, Term, substitute


class size(Term, vector=Kind.VECTOR):
    """The length of a pmv or vector, `len(p)` in text. All pmv variables of a statement share one length."""

    def __new__(cls, *args: Any) -> Any:
        node = super().__new__(cls, *args)
        return sp.Integer(len(node.vector)) if isinstance(node.vector, sp.Tuple) else node

    def _sympystr(self, printer: Any) -> str:
        return f"len({printer._print(self.vector)})"


class entry(Term, vector=Kind.VECTOR, index=Kind.INTEGER):
    """One entry of a pmv or vector, counted from 0: `p[i]` in text."""

    def __new__(cls, *args: Any) -> Any:
        node = super().__new__(cls, *args)
        return (
            node.vector[node.index] if isinstance(node.vector, sp.Tuple) and node.index.is_Integer else node
        )

    def requirements(self) -> Iterator[Requirement]:
        yield indexes(self.index, self.vector)

    def _sympystr(self, printer: Any) -> str:
        vector = list(self.vector) if isinstance(self.vector, sp.Tuple) else self.vector
        return f"{vector}[{printer._print(self.index)}]"


class weigh(Term, weight=Kind.REAL, value=Kind.BODY):
    """A product that is 0 where the weight is 0, even if the value is infinite: 0 log 0 = 0."""

    def __new__(cls, *args: Any) -> Any:
        node = super().__new__(cls, *args)
        if node.weight.is_Rational:
            return node.weight * node.value if node.weight else sp.S.Zero
        return node

    def _sympystr(self, printer: Any) -> str:
        return f"({printer._print(self.weight * self.value)})"


class Binder(Node):
    """A body, its variable, and the measure that the variable ranges over."""

    ranges_over: str  # "integers", "line", "law" or "reals"

    @property
    def measure(self) -> tuple[Any, ...]:
        return (self.ranges_over, *self.args[2:])

    def at(self, value: sp.Basic) -> sp.Basic:
        """The body at one value of the variable."""
        return substitute(self.args[0], {self.args[1]: value})


class Aggregate(Binder, Term):
    """The integral of a body against a measure."""


class summed(Aggregate, body=Kind.BODY, variable=Kind.VARIABLE, lo=Kind.BOUND, hi=Kind.BOUND):
    """The sum over the integers from `lo` to `hi`, both included. It is 0 if there are none."""

    ranges_over = "integers"

    def _sympystr(self, printer: Any) -> str:
        body, variable = printer._print(self.body), printer._print(self.variable)
        if self.lo == 0 and isinstance(self.hi + 1, size):
            return (
                f"sum({body})" if variable in "ijk" else f"sum({body} for {variable} in range({self.hi + 1}))"
            )
        return super()._sympystr(printer)


class integral(Aggregate, body=Kind.BODY, variable=Kind.VARIABLE, lo=Kind.BOUND, hi=Kind.BOUND):
    """The Lebesgue integral over the interval from `lo` to `hi`."""

    ranges_over = "line"

    def requirements(self) -> Iterator[Requirement]:
        if self.lo != -sp.oo and self.hi != sp.oo:
            yield Requirement(self.lo <= self.hi, "lo must not exceed hi")


class expected(Aggregate, body=Kind.BODY, variable=Kind.VARIABLE, law=Kind.FORECAST):
    """The expectation of `body` when `variable` is drawn from a distribution or a pmv."""

    ranges_over = "law"

    def definition(self) -> sp.Expr | None:
        if isinstance(self.law, Law):
            return None
        i = sp.Dummy("i")
        return over_outcomes(weigh(entry(self.law, i), self.at(i)), i, self.law)


class derivative(Term, body=Kind.BODY, variable=Kind.VARIABLE, point=Kind.REAL):
    """The derivative of `body` in `variable`, at `point`."""


class limit(Term, body=Kind.BODY, variable=Kind.VARIABLE, point=Kind.BOUND, side=Kind.INTEGER):
    """The limit of `body` as `variable` nears `point` from above (`side` 1) or from below (-1)."""

    def requirements(self) -> Iterator[Requirement]:
        yield Requirement(sp.sympify(self.side in (1, -1)), "side must be 1 or -1")


def over_outcomes(body: sp.Expr, index: sp.Symbol, vector: sp.Basic) -> sp.Expr:
    """The sum of `body` as `index` runs over the positions of a pmv or vector."""
    return summed(body, index, 0, size(vector) - 1)


def when(condition: Boolean, then: sp.Expr | int, otherwise: sp.Expr | int = 0) -> sp.Expr:
    """A two-way `Piecewise`; `when(condition, 1)` is an indicator."""
    return sp.Piecewise((then, condition), (otherwise, True))


def probability(event: Boolean, variable: sp.Symbol, law: sp.Basic) -> sp.Expr:
    """The chance of an event when `variable` is drawn from the law."""
    return expected(when(event, 1), variable, law)


@lru_cache(maxsize=2**10)
def indexes(index: sp.Expr, vector: sp.Basic) -> Requirement:
    inside = (index >= 0) & (index <= size(vector) - 1) & (index.is_integer is not False)
    return Requirement(inside, f"{index} must be an integer from 0 to {size(vector) - 1}")


def same_size(first: sp.Basic, second: sp.Basic) -> Requirement:
    return Requirement(sp.Eq(size(first), size(second)), "the two vectors must have the same length")
