"""Refuses a problem whose conditions cannot all hold."""

import random
from collections.abc import Callable
from contextlib import suppress

import sympy as sp

from numeric.balls import holds
from theorems.deadline import OutOfTime, within
from theorems.errors import InputError
from theorems.parser import Problem
from theorems.search.proof.goal import Goal
from theorems.vocabulary.kinds import Kind


def require_nonempty(problem: Problem, *, seconds: float = 5.0) -> None:
    """Raise `InputError`, naming the conditions at fault, if the domain is shown to be empty in time."""
    goal = Goal.within(problem, sp.false)
    with suppress(OutOfTime):
        within(seconds, lambda: _refuse_if_empty(goal))


def _refuse_if_empty(goal: Goal) -> None:
    if not goal.given:
        return
    from verify.checker import replay

    if replay(goal).proved:
        raise InputError("contradictory conditions")
