"""A claim is data, stated once. The three checks, `show` and the report all read this record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from theorems.domain import Domain, conjuncts, domain_of
from theorems.plans import Integrate
from theorems.vocabulary.node import exact

Verdict = Literal["proved", "refuted", "supported", "undecided"]


@dataclass(frozen=True, init=False)
class Have:
    """A fact that follows by arithmetic from what is known.

    The inner steps run first, under the fact's own quantifiers and premises, and may name its variables.
    Known facts of the form "for all" are applied to the claim's variables and to the values `at`.
    """

    fact: Boolean
    steps: tuple["Step", ...]
    at: tuple[Expr, ...]
    why: str

    def __init__(self, fact: Boolean, *steps: "Step", at: Sequence[Any] = (), why: str = "") -> None:
        vars(self).update(fact=exact(fact), steps=steps, at=tuple(map(exact, at)), why=why)


@dataclass(frozen=True, init=False)
class Pointwise:
    """A relation between sums, integrals or expectations that holds because it holds term by term.

    The first sum or integral of the left side (else of the right) sets the measure, unless `under` names a
    law. Those over other measures count as constants. The inner steps run for one term, at the point
    called `variable`. `tight` is a condition on that point which equality of the terms forces, so that
    equality of the two finite sides forces it almost everywhere.
    """

    fact: Boolean
    steps: tuple["Step", ...]
    variable: Symbol | None
    under: Basic | None
    tight: Boolean | None
    why: str

    def __init__(
        self,
        fact: Boolean,
        *steps: "Step",
        variable: Symbol | None = None,
        under: Basic | None = None,
        tight: Boolean | None = None,
        why: str = "",
    ) -> None:
        vars(self).update(fact=exact(fact), steps=steps, variable=variable, under=under, tight=tight, why=why)


@dataclass(frozen=True)
class Enclose:
    """A fact without variables, shown by ball arithmetic on the definitions."""

    fact: Boolean
    why: str = ""


@dataclass(frozen=True, init=False)
class Cite:
    """A textbook result or another claim, with values for its variables. Its hypotheses must be known.

    A variable that is given no value stands for itself. A function's value is a `Lambda`.
    """

    result: "Claim"
    values: Mapping[str, Any]
    why: str

    def __init__(self, result: "Claim", *, why: str = "", **values: Any) -> None:
        vars(self).update(result=result, values=values, why=why)


Step = Have | Pointwise | Enclose | Integrate | Cite


@dataclass(frozen=True, kw_only=True, eq=False)
class Claim:
    """A statement that is to hold for all values of its variables that meet its hypotheses."""

    id: str
    statement: Boolean
    title: str = ""
    source: str = ""  # where the paper says it
    given: tuple[Boolean, ...] = ()
    added: tuple[Boolean, ...] = ()  # routine hypotheses that the source leaves unsaid
    steps: Sequence[Step] = ()  # they derive the statement or, if there is a witness, its failure there
    witness: Mapping[Any, Any] | None = None  # a value for each variable, at which the statement fails
    expected: Verdict = "proved"  # what the checks should find; no check reads it
    flaw: str = ""  # the step at which a printed proof fails
    repair: str = ""  # the id of the claim that replaces a refuted one
    missing: str = ""  # the step that keeps a supported claim from being proved
    remark: str = ""

    @cached_property
    def domain(self) -> Domain:
        return domain_of(self.statement, *self.given, *self.added)

    @cached_property
    def hypotheses(self) -> tuple[Boolean, ...]:
        """All that may be assumed: what the vocabulary requires, what is given and what is added."""
        return conjuncts([*self.domain.conditions, *self.given, *self.added])
