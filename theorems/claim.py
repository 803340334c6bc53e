"""A claim is data, stated once. The three checks, `show` and the report all read this record."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from sympy.logic.boolalg import Boolean

from theorems.domain import Domain, conjuncts, domain_of
from theorems.vocabulary.node import exact

Verdict = Literal["proved", "refuted", "supported", "undecided"]


@dataclass(frozen=True, init=False)
class Have:
    """A fact that follows by arithmetic from what is known.

    The inner steps run first, under the fact's own quantifiers and premises, and may name its variables.
    """

    fact: Boolean
    steps: tuple["Step", ...]
    why: str

    def __init__(self, fact: Boolean, *steps: "Step", why: str = "") -> None:
        vars(self).update(fact=exact(fact), steps=steps, why=why)


class Pointwise(Have):
    """A relation between sums, integrals or expectations that holds because it holds term by term.

    The inner steps run for one term, and may name the variable of the first sum or integral written
    in the relation. Where the relation is `<=` or `>=` and both sides are finite, the checker also learns
    that equality forces it in almost every term.
    """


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


Step = Have | Cite


@dataclass(frozen=True, kw_only=True, eq=False)
class Claim:
    """A statement that is to hold for all values of its variables that meet its hypotheses."""

    id: str
    statement: Boolean
    title: str = ""
    source: str = ""  # where the paper says it
    given: tuple[Boolean, ...] = ()
    added: tuple[Boolean, ...] = ()  # routine hypotheses that the source leaves unsaid
    steps: tuple[Step, ...] = ()
    witness: Mapping[Any, Any] = field(default_factory=dict)  # values at which the statement fails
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
