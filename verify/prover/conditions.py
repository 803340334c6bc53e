"""Refuses a problem whose conditions cannot all hold."""

from contextlib import suppress

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.deadline import OutOfTime, within
from theorems.errors import InputError
from theorems.parser import Problem
from theorems.search.proof.goal import Goal
from theorems.search.proof.search import DEAD_END
from theorems.vocabulary.kinds import Kind
from verify.prover.draws import inhabited
from verify.prover.judge import searches


def require_nonempty(problem: Problem, *, seconds: float = 5.0) -> None:
    """Raise `InputError`, naming the conditions at fault, if the domain is shown to be empty in time."""
    goal = Goal.within(problem, sp.false)
    clash: list[Boolean] = []

    def is_empty(given: list[Boolean]) -> bool:
        part = goal.but(sp.false, given)
        return not inhabited(part) and any(search() for search in searches(part)[:3])

    def shrink() -> None:
        if is_empty(list(goal.given)):
            clash.extend(goal.given)
            for condition in reversed(goal.given):
                if len(clash) > 1 and is_empty([other for other in clash if other != condition]):
                    clash.remove(condition)

    with suppress(OutOfTime, *DEAD_END):
        within(seconds, shrink)
    if clash:
        raise InputError(_message(problem, clash))


def _message(problem: Problem, clash: list[Boolean]) -> str:
    def origin(condition: Boolean) -> str:
        if condition in problem.given:
            return "given"
        return (
            "needed for a term to be defined" if condition in problem.defined else "required of an argument"
        )

    lines = [
        f"  {condition}   ({origin(condition)})"
        if condition is not sp.false
        else f"  a condition that is never true ({origin(condition)})"
        for condition in clash
    ]
    free = sp.Tuple(*clash).free_symbols
    pmvs = [x for x, kind in problem.domain.kinds.items() if kind is Kind.PMV and x in free]
    lines += [f"  {p} has 2 or more positive entries that sum to 1" for p in pmvs]
    return "\n".join(["the domain is empty, as these conditions are contradictory:", *lines])
