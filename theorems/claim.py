"""A claim is data, stated once. The three checks, `show` and the report all read this record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from theorems.domain import Domain, conjuncts, domain_of
from theorems.errors import InputError
from theorems.parser import parse, read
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

    def __init__(self, fact: Boolean | str, *steps: "Step", at: Sequence[Any] = (), why: str = "") -> None:
        vars(self).update(fact=_condition(fact), steps=steps, at=tuple(map(_term, at)), why=why)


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
        fact: Boolean | str,
        *steps: "Step",
        variable: Symbol | str | None = None,
        under: Basic | None = None,
        tight: Boolean | str | None = None,
        why: str = "",
    ) -> None:
        variable, under, tight = (None if part is None else _term(part) for part in (variable, under, tight))
        vars(self).update(
            fact=_condition(fact), steps=steps, variable=variable, under=under, tight=tight, why=why
        )


@dataclass(frozen=True)
class Enclose:
    """A fact without variables, shown by ball arithmetic on the definitions."""

    fact: Boolean
    why: str = ""

    def __post_init__(self) -> None:
        vars(self).update(fact=_condition(self.fact))


@dataclass(frozen=True, init=False)
class Cite:
    """A textbook result or another claim, with values for its variables. Its hypotheses must be known.

    A variable that is given no value stands for itself. A function's value is a `Lambda`.
    """

    result: "Claim"
    values: Mapping[str, Any]
    why: str

    def __init__(self, result: "Claim", *, why: str = "", **values: Any) -> None:
        values = {name: parse(value) if isinstance(value, str) else value for name, value in values.items()}
        vars(self).update(result=result, values=values, why=why)


Step = Have | Pointwise | Enclose | Integrate | Cite


@dataclass(frozen=True, kw_only=True, eq=False)
class Claim:
    """A statement that is to hold for all values of its variables that meet its hypotheses.

    Statements, hypotheses and the facts of steps may be sympy objects or text.
    """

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

    def __post_init__(self) -> None:
        given, added = (
            list(items) if isinstance(items, list | tuple) else [items] for items in (self.given, self.added)
        )
        statement, *conditions = map(_condition, [self.statement, *given, *added])
        if any(isinstance(item, str) for item in [self.statement, *given, *added]):
            problem = read(self.statement, given + added)  # text holds where its terms are defined
            statement, assumed = problem.expr, (*problem.domain.conditions, *problem.defined)
            required = domain_of(statement, *problem.given).conditions
            conditions = [*problem.given, *(condition for condition in assumed if condition not in required)]
            given = list(problem.given)
        vars(self).update(
            statement=statement, given=tuple(conditions[: len(given)]), added=tuple(conditions[len(given) :])
        )

    @cached_property
    def domain(self) -> Domain:
        return domain_of(self.statement, *self.given, *self.added)

    @cached_property
    def hypotheses(self) -> tuple[Boolean, ...]:
        """All that may be assumed: what the vocabulary requires, what is given and what is added."""
        return conjuncts([*self.domain.conditions, *self.given, *self.added])


def _term(value: Any) -> Any:
    return parse(value) if isinstance(value, str) else exact(value)


def _condition(value: Any) -> Boolean:
    if isinstance(value, bool):
        raise InputError(f"Python has already reduced this to {value}: write Eq(a, b), not a == b")
    if not isinstance(condition := _term(value), Boolean) or isinstance(condition, Symbol):
        raise InputError(f"expected an equation, an inequality or a combination of them, not {value}")
    return condition
