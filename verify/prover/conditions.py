"""Refuses a problem whose conditions cannot all hold."""

from contextlib import suppress
from itertools import islice

import sympy as sp
from flint import arb
from sympy.logic.boolalg import Boolean

from numeric.balls import compile_ball, holds
from theorems.deadline import OutOfTime, within
from theorems.errors import InputError
from theorems.parser import Problem
from theorems.search.proof.goal import Goal
from theorems.search.proof.search import DEAD_END
from theorems.vocabulary.distribution import mass, pdf
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.logic import Quantifier, every
from verify.prover.draws import inhabited
from verify.prover.judge import searches


def require_nonempty(problem: Problem, *, seconds: float = 5.0) -> None:
    """Raise `InputError`, naming the conditions at fault, if the domain is shown to be empty in time."""
    goal = Goal.within(problem, sp.false)
    clash: list[Boolean] = []

    def is_empty(given: list[Boolean]) -> bool:
        part = goal.but(sp.false, [*given, *(end for condition in given for end in _at_the_ends(condition))])
        return not inhabited(part) and any(search() for search in searches(part)[:3])

    def shrink() -> None:
        clash.extend(islice(filter(_surely_fails, goal.given), 1))
        if not clash and is_empty(list(goal.given)):
            clash.extend(goal.given)
            for condition in reversed(goal.given):
                if len(clash) > 1 and is_empty([other for other in clash if other != condition]):
                    clash.remove(condition)

    with suppress(OutOfTime, *DEAD_END):
        within(seconds, shrink)
    if clash:
        raise InputError(_message(problem, clash))


def _at_the_ends(condition: Boolean) -> list[Boolean]:
    """What a condition on each term of a sum says of the first and of the last."""
    if not isinstance(condition, every):
        return []
    _, _, lo, hi = condition.args
    return [sp.Implies(lo <= hi, condition.at(end)) for end in (lo, hi) if end not in (sp.oo, -sp.oo)]


def _surely_fails(condition: Boolean) -> bool:
    """Whether a condition on a bound variable, and on no other, is false on a set of positive measure."""
    if not isinstance(condition, Quantifier) or condition.free_symbols:
        return False
    x, (kind, *over) = condition.variable, condition.measure
    if kind == "reals" or (kind == "law" and over[0].dimension != 1):
        return False
    lo, hi = over[0].support if kind == "law" else over
    inside = (lo == -sp.oo or x >= lo) & sp.sympify(hi == sp.oo or x <= hi)
    at_atom = mass(over[0], x) > 0 if kind == "law" else inside & (kind == "integers")
    around = pdf(over[0], x) > 0 if kind == "law" else inside & (kind == "line")
    return any(
        holds(at_atom & ~condition.body, {x: round(point)}, max_prec=64)
        or holds(around & ~condition.body, {x: arb(point, 2.0**-30)}, max_prec=64)
        for point in _spread(lo, hi)
    )


def _spread(lo: sp.Expr, hi: sp.Expr) -> list[float]:
    """Points at all scales around the ends, and evenly between them."""
    ends = [float(ball) for end in (lo, hi) if (ball := compile_ball(end).enclose()).is_finite()]
    between = [ends[0] + (ends[1] - ends[0]) * k / 32 for k in range(32)] if len(ends) == 2 else []
    return between + [end + way * 2.0**k for end in ends or [0] for way in (1, -1) for k in range(-12, 13)]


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
