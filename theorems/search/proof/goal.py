"""A statement to be proved, with everything that may be assumed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.claim import Cite, Claim, Have
from theorems.domain import Domain, conjuncts, definedness, gather
from theorems.parser import Problem
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import substitute


@dataclass(frozen=True, kw_only=True, eq=False)
class Goal(Claim):
    """A claim whose variables have stated kinds, and whose hypotheses are all in `given`.

    A part of a statement may not show that `xs` is a vector, so kinds are handed down and not inferred.
    """

    id: str = "lemma"
    kinds: Mapping[Any, Kind]

    @staticmethod
    def of(claim: Claim) -> "Goal":
        return Goal(statement=claim.statement, given=claim.given, kinds=claim.domain.kinds)

    @staticmethod
    def within(problem: Problem, statement: Boolean) -> "Goal":
        """The statement, wherever the problem's conditions hold and its terms are defined."""
        given = conjuncts([*problem.domain.conditions, *problem.given, *problem.defined])
        return Goal(statement=statement, given=given, kinds=problem.domain.kinds)

    @cached_property
    def domain(self) -> Domain:
        whole = sp.Tuple(self.statement, *self.given)
        free = whole.free_symbols
        used = (x for x in self.kinds if (x in free if isinstance(x, sp.Symbol) else whole.has(x)))
        return Domain({x: self.kinds[x] for x in used}, ())

    @cached_property
    def gap(self) -> Any:
        """The greater side less the smaller, or None if the statement is no inequality."""
        ordered = isinstance(self.statement, sp.Lt | sp.Le | sp.Gt | sp.Ge)
        return self.statement.gts - self.statement.lts if ordered else None

    @cached_property
    def key(self) -> tuple[Any, ...]:
        """Equal for goals that ask the same."""
        return self.statement, frozenset(self.given), frozenset(self.domain.kinds.items())

    @property
    def is_strict(self) -> bool:
        return isinstance(self.statement, sp.Lt | sp.Gt)

    def variables(self, *kinds: Kind) -> list[Any]:
        return [x for x, kind in self.domain.kinds.items() if kind in kinds]

    def but(
        self,
        statement: Boolean,
        given: Iterable[Boolean] | None = None,
        new: Mapping[Any, Kind] | None = None,
    ) -> "Goal":
        """Another statement, under the same hypotheses or those given, perhaps with new variables."""
        hypotheses = self.given if given is None else conjuncts(given)
        kinds = {**self.kinds, **(new or {})}
        return replace(self, statement=statement, given=hypotheses, kinds=kinds, steps=())

    def assuming(self, *premises: Boolean) -> "Goal":
        return self.but(self.statement, [*self.given, *premises])

    def at(self, x: sp.Symbol, value: sp.Expr) -> "Goal":
        """The goal with a value in place of a variable, wherever that value is defined."""
        statement, *given = (substitute(part, {x: value}) for part in (self.statement, *self.given))
        return self.but(statement, [*gather(value, definedness), *given])

    def fresh(self, name: str, taken: Iterable[sp.Symbol] = ()) -> sp.Symbol:
        """A variable whose name is not in use."""
        used = {x.name for x in chain(sp.Tuple(self.statement, *self.given).atoms(sp.Symbol), taken)}
        names = chain([name], (f"{name}{n}" for n in count(1)))
        return sp.Symbol(next(name for name in names if name not in used))


def signed(value: sp.Expr, strict: bool = False) -> Boolean:
    """That the value is positive, or not negative."""
    return (sp.Gt if strict else sp.Ge)(value, 0, evaluate=False)


def in_case(premise: Boolean, statement: Boolean, lemma: Claim) -> Have:
    """The step that uses a lemma which assumes a premise."""
    return Have(sp.Implies(premise, statement), Cite(lemma))
