"""Backward search. A tactic reduces a goal to lemmas, which are searched for in turn and then cited."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import sympy as sp
from sympy.logic.boolalg import Boolean
from sympy.polys.polyerrors import BasePolynomialError

from theorems.claim import Claim, Step
from theorems.search.proof.goal import Goal, in_case

Steps = Sequence[Step]
Tactic = Callable[[Goal, "Search"], Iterator[Steps]]

# What sympy raises at a formula that it cannot handle, which only ends one line of search.
DEAD_END = (ArithmeticError, BasePolynomialError, MemoryError, RuntimeError, TypeError, ValueError)


class Judge(Protocol):
    def accepts(self, goal: Goal) -> bool:
        """Whether the goal's steps prove it."""

    def doubts(self, goal: Goal) -> bool:
        """Whether a quick numerical look finds the statement false."""

    def close_calls(self, goal: Goal) -> list[dict[sp.Symbol, sp.Basic]]:
        """Points where the statement nearly fails, the nearest first."""

    def normal(self, goal: Goal, term: sp.Expr) -> sp.Expr:
        """The term with its sums taken apart, or the term itself."""

    def closed_form(self, goal: Goal, term: sp.Expr) -> Claim | None:
        """A proved equation between the term and a formula."""


@dataclass(frozen=True)
class Search:
    """`depth` is how many more tactics that make a guess may be stacked."""

    judge: Judge
    tactics: Sequence[Tactic]
    depth: int = 0
    proofs: dict[Any, Goal] = field(default_factory=dict)
    failures: dict[Any, int] = field(default_factory=dict)  # the greatest depth tried

    @property
    def deeper(self) -> "Search":
        return replace(self, depth=self.depth - 1)

    def prove(self, goal: Goal) -> Goal | None:
        """The goal with steps that the judge accepts."""
        key = goal.key
        if key not in self.proofs and self.failures.get(key, -1) < self.depth and not self.judge.doubts(goal):
            self.failures[key] = self.depth  # at once, so that a goal never waits for itself
            if proof := next(
                filter(None, (self.accepted(goal, steps) for steps in self._candidates(goal))), None
            ):
                self.proofs[key] = proof
        return self.proofs.get(key)

    def accepted(self, goal: Goal, steps: Steps) -> Goal | None:
        return proof if self.judge.accepts(proof := replace(goal, steps=tuple(steps))) else None

    def plainly(self, goal: Goal, statement: Boolean) -> bool:
        """Whether the statement follows from the goal's hypotheses without any steps."""
        return self.judge.accepts(goal.but(statement))

    def prove_all(self, goals: Iterable[Goal]) -> list[Goal] | None:
        goals = list(goals)
        if any(map(self.judge.doubts, goals)):
            return None
        proofs = []
        for goal in goals:
            if (proof := self.prove(goal)) is None:
                return None
            proofs.append(proof)
        return proofs

    def by_cases(self, goal: Goal, cases: Iterable[tuple[Boolean, Boolean]]) -> Iterator[Steps]:
        """Steps for a goal whose statement comes to another under each of some premises."""
        live = [case for case in cases if not self.plainly(goal, ~case[0])]
        if (proofs := self.prove_all(goal.but(then, [*goal.given, when]) for when, then in live)) is not None:
            yield [
                in_case(when, goal.statement, proof) for (when, _), proof in zip(live, proofs, strict=True)
            ]

    def _candidates(self, goal: Goal) -> Iterator[Steps]:
        yield ()
        for tactic in self.tactics:
            with suppress(*DEAD_END):
                yield from tactic(goal, self)
