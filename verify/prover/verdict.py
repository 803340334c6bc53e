"""The hunt and the search take turns, each deeper than before, until one of them succeeds."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import sympy as sp
from sympy.logic.boolalg import Boolean

from numeric.sizes import require_seconds
from theorems.claim import Claim, Verdict
from theorems.deadline import OutOfTime, within
from theorems.search.proof.goal import Goal
from theorems.search.proof.search import DEAD_END
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.logic import Quantifier
from verify.checker import replay
from verify.prover.hunt import DENIAL, Hunt, Witness
from verify.prover.judge import searches
from verify.prover.posing import posed
from verify.prover.wording import assumptions, cautions, lines

T = TypeVar("T")
TIMEOUT = 30.0
ENOUGH_POINTS = 10  # to call a statement supported


class Values(dict[sp.Symbol, sp.Basic]):
    """A value for each variable, which may also be looked up by its name."""

    def __missing__(self, name: Any) -> sp.Basic:
        return {x.name: value for x, value in self.items()}[name]


@dataclass(frozen=True)
class Decision:
    """What `prove` found out about a statement."""

    verdict: Verdict
    statement: Boolean
    witness: Values | None  # where a refuted statement fails
    variables: dict[Any, Kind]
    assumed: tuple[Boolean, ...]  # what is given, and what it takes for the terms to be defined
    cited: tuple[str, ...] = ()  # the textbook results that the proof rests on
    notes: tuple[str, ...] = ()
    proof: Claim | None = field(default=None, repr=False)

    def __repr__(self) -> str:
        return "\n".join(lines(self))


def prove(
    statement: str | Boolean,
    given: str | Boolean | Iterable[str | Boolean] = (),
    *,
    timeout: float = TIMEOUT,
    seed: int = 0,
) -> Decision:
    """Prove the statement wherever its terms are defined and the conditions hold, or refute it.

    >>> prove("entropy(p) <= log(len(p))").verdict
    'proved'
    >>> prove("exp(x) > 1 + x").witness
    {x: 0}
    """
    require_seconds("the timeout", timeout)
    clock = _Clock(timeout)
    problem, originals = posed(statement, given, seconds=timeout / 4)
    goal = Goal.within(problem, problem.expr)
    hunts = clock.spend(1 / 4, lambda: Hunt.over(goal, seed)) or []
    found = clock.first(_turns(goal, hunts))
    hunts = [hunt for hunt in hunts if hunt.posed.id != DENIAL]
    held, unknown = sum(hunt.held for hunt in hunts), sum(hunt.unknown for hunt in hunts)
    variables, notes, assumed = goal.domain.kinds, tuple(cautions(problem)), assumptions(problem)
    narrowed = problem.given or any(condition.has(Quantifier) for condition in assumed)
    if hunts and narrowed and not isinstance(found, dict) and not any(hunt.seen for hunt in hunts):
        notes += ("No point was found that meets the conditions; there may be none.",)
    decision = Decision("undecided", goal.statement, None, variables, assumed, notes=notes)
    if isinstance(found, Claim):
        return replace(decision, verdict="proved", cited=replay(found).cited, proof=found)
    if found is not None:
        return replace(
            decision,
            verdict="refuted",
            witness=Values({originals.get(x, x): found[x] for x in variables if x in found}),
        )
    supported = held > unknown and (held >= ENOUGH_POINTS or not any(hunt.land.variables for hunt in hunts))
    notes += (f"It held at {held} point{'s' * (held != 1)}, and could not be evaluated at {unknown}.",)
    notes += (f"Part of the search was cut short by the time limit of {timeout:g} s.",) * clock.was_short
    return replace(decision, verdict="supported" if supported else "undecided", notes=notes)


def find_proof(goal: Goal, *, seconds: float = TIMEOUT) -> Claim | None:
    """The goal with steps that the checker has replayed, if they are found in time."""
    return _Clock(seconds).first((1, work) for work in searches(goal))


def find_witness(goal: Goal, *, seconds: float = TIMEOUT, seed: int = 0) -> Witness | None:
    """Values at which the goal's hypotheses certainly hold and its statement certainly fails."""
    clock = _Clock(seconds)
    hunts = clock.spend(1, lambda: Hunt.over(goal, seed)) or []
    return clock.first((1 / 2, work) for work in _stages(hunts))


def _stages(hunts: list[Hunt]) -> list[Callable[[], Witness | None]]:
    def over_all(stage: Callable[[Hunt], Witness | None]) -> Callable[[], Witness | None]:
        return lambda: next((found for found in map(stage, hunts) if found is not None), None)

    return list(
        map(
            over_all,
            (Hunt.glance, Hunt.sweep, Hunt.solve, Hunt.climb, Hunt.optimise, Hunt.lengthen, Hunt.persist),
        )
    )


def _turns(goal: Goal, hunts: list[Hunt]) -> Iterator[tuple[float, Callable[[], Claim | Witness | None]]]:
    """Each piece of work, with the share of the remaining time that it may take."""
    glance, sweep, solve, climb, optimise, lengthen, persist = _stages(hunts)
    first, second, third, *deeper = searches(goal)
    if any(hunt.land.is_costly for hunt in hunts):
        yield from ((0.1, glance), (0.4, first), (0.4, second), (0.3, sweep), (0.1, solve), (0.3, optimise))
    else:
        yield from ((0.1, glance), (0.1, sweep), (0.4, first), (0.1, solve), (0.15, climb))
        yield from ((0.4, second), (0.2, optimise))
    yield from ((0.4, third), (0.4, lengthen), (0.2, persist), *((1, search) for search in deeper))


class _Clock:
    def __init__(self, seconds: float) -> None:
        self.end, self.was_short = time.monotonic() + seconds, False

    def spend(self, share: float, work: Callable[[], T]) -> T | None:
        """The result of the work, unless it outlasts its share of the time that is left."""
        try:
            with suppress(*DEAD_END):
                if (left := self.end - time.monotonic()) > 0:
                    return within(share * left, work)
                self.was_short = True
        except OutOfTime:
            self.was_short = True
        return None

    def first(self, turns: Iterable[tuple[float, Callable[[], T | None]]]) -> T | None:
        return next((found for turn in turns if (found := self.spend(*turn)) is not None), None)
