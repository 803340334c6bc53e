"""What the search for a derivation may ask of the checker and of the numbers."""

from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import Any

import sympy as sp

from theorems.claim import Claim
from theorems.search.proof.goal import Goal
from theorems.vocabulary.core import entry, size
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import rebuild, substitute
from verify.checker import replay
from verify.checker.powers import log_abs
from verify.checker.world import Split, Unproved
from verify.prover.descent import descend
from verify.prover.draws import Draws
from verify.prover.landscape import Landscape, Point, as_sympy
from verify.prover.setting import setting

REACHES = (0,) * 10 + (1,) * 30 + (3,) * 20


@dataclass
class Judge:
    plain: dict[Any, bool] = field(default_factory=dict)
    doubted: dict[Any, bool] = field(default_factory=dict)
    samples: dict[Any, list[Point]] = field(default_factory=dict)
    forms: dict[Any, Claim | None] = field(default_factory=dict)

    def accepts(self, goal: Goal) -> bool:
        if goal.steps:
            return replay(goal).proved
        if goal.key not in self.plain:
            self.plain[goal.key] = not self.doubts(goal) and replay(goal).proved
        return self.plain[goal.key]

    def doubts(self, goal: Goal) -> bool:
        if goal.key not in self.doubted:
            self.doubted[goal.key] = False
            if not goal.variables(Kind.LAW, Kind.BODY) and not (land := Landscape(goal)).is_costly:
                self.doubted[goal.key] = any(land.truth(point, 128) is False for point in self._sample(land))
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
            context = setting(goal)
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
            draws, points = Draws(land, Random(0)), []
            for turn, draws.reach in enumerate(REACHES if land.variables else (0,)):
                points += filter(lambda point: point is not None, [draws.point(2 + turn % 4)])
                if turn > 10 and not points:
                    break
            self.samples[key] = points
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
    guesses = dict.fromkeys(args[0].atoms(entry), sp.Rational(1, 10)) | dict.fromkeys(args[0].atoms(size), sp.Integer(3))
    return sp.log(-args[0] if substitute(args[0], typical | guesses).is_negative else args[0])
