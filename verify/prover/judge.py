"""What the search for a derivation may ask of the checker and of the numbers."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import Any

import sympy as sp

from theorems.claim import Claim
from theorems.search.proof.goal import Goal
from theorems.search.proof.search import Search, Steps
from theorems.search.proof.tactics import TACTICS
from theorems.vocabulary.core import entry, size
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import rebuild, substitute
from verify.checker import context_of, replay
from verify.checker.powers import log_abs
from verify.checker.world import Split, Unproved
from verify.prover.descent import descend
from verify.prover.draws import Draws
from verify.prover.landscape import Landscape, Point, as_sympy

MOST_DEPTH = 6
PLAIN = 16
REACHES = (1,) * 30 + (3,) * 20


def searches(goal: Goal) -> list[Callable[[], Claim | None]]:
    """Ever deeper searches for a derivation, each of which remembers what the others found."""
    search = Search(Judge(), TACTICS)
    return [partial(replace(search, depth=depth).prove, goal) for depth in range(1, MOST_DEPTH + 1)]


@dataclass
class Judge:
    verdicts: dict[Any, list[tuple[Steps, bool]]] = field(default_factory=dict)
    doubted: dict[Any, bool] = field(default_factory=dict)
    samples: dict[Any, list[Point]] = field(default_factory=dict)
    forms: dict[Any, Claim | None] = field(default_factory=dict)

    def accepts(self, goal: Goal) -> bool:
        tried = self.verdicts.setdefault(goal.key, [])
        verdict = next((verdict for steps, verdict in tried if steps == goal.steps), None)
        if verdict is None:
            tried.append((goal.steps, verdict := not self.doubts(goal) and replay(goal).proved))
        return verdict

    def doubts(self, goal: Goal) -> bool:
        if goal.key not in self.doubted:
            self.doubted[goal.key] = False
            if not goal.variables(Kind.LAW, Kind.BODY):
                land = Landscape(goal)
                points, bits = (self._sample(land)[::12], 32) if land.is_costly else (self._sample(land), 128)
                ties = points[:PLAIN] if goal.is_strict and not land.is_costly else []
                self.doubted[goal.key] = any(land.truth(point, bits) is False for point in points) or any(
                    land.truth(point) is None and land.is_level(point) for point in ties
                )
        return self.doubted[goal.key]

    def close_calls(self, goal: Goal) -> list[dict[sp.Symbol, sp.Basic]]:
        land = Landscape(goal)

        def height(point: Point) -> float:
            return float(land.margin(point, relative=True))

        ranked = sorted((point for point in self._sample(land) if height(point) > 0), key=height)
        lowest = [descend(land, start, relative=True, evaluations=40) for start in ranked[:1]]
        return [{x: as_sympy(value) for x, value in point.items()} for point in (*lowest, *ranked[3::8])]

    def normal(self, goal: Goal, term: sp.Expr) -> sp.Expr:
        with suppress(Unproved, Split):
            context = context_of(goal)
            return _plain_logs(context.normal(context.prepare(term)).expr(), self._typical(goal))
        return term

    def closed_form(self, goal: Goal, term: sp.Expr) -> Claim | None:
        from verify.derivation import proved_form

        if (key := (term, frozenset(goal.given))) not in self.forms:
            self.forms[key] = proved_form(term, goal.given)
        return self.forms[key]

    def _sample(self, land: Landscape) -> list[Point]:
        """Points of the domain, which the goals with the same hypotheses share."""
        if (key := land.goal.key[1:]) not in self.samples:
            draws = Draws(land, Random(0))
            points = list(draws.some([0] * (PLAIN if land.variables else 1)))
            self.samples[key] = points + list(
                draws.some(REACHES[:: 1 if points else 8] if land.variables else ())
            )
        return self.samples[key]

    def _typical(self, goal: Goal) -> dict[sp.Symbol, sp.Basic]:
        land = Landscape(goal)
        point = next(iter(self._sample(land)), {})
        return {x: as_sympy(value) for x, value in point.items() if not isinstance(value, tuple)}


def _plain_logs(expr: sp.Basic, typical: dict[sp.Symbol, sp.Basic]) -> sp.Basic:
    """The checker's log|u| as log u or log(-u), by the sign of u at one point."""
    args = [_plain_logs(arg, typical) for arg in expr.args]
    if not isinstance(expr, log_abs):
        return rebuild(expr, args)
    guesses = dict.fromkeys(args[0].atoms(entry), sp.Rational(1, 10)) | dict.fromkeys(
        args[0].atoms(size), sp.Integer(3)
    )
    return sp.log(-args[0] if substitute(args[0], typical | guesses).is_negative else args[0])
