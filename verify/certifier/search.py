"""Two searches: up toward a larger error, and down toward rounder numbers."""

from collections.abc import Callable, Iterator, Sequence
from heapq import nlargest
from random import Random

from verify.certifier.reference import FEW
from verify.certifier.scalars import cost, leaves
from verify.certifier.space import Case, Space
from verify.certifier.trials import Bench, Trial

_ROUNDS = 10
_PARENTS = 8


def climb(bench: Bench, trials: Sequence[Trial], number: int) -> list[Trial]:
    """Up to `number` new trials, bred from the right answers that came nearest to being wrong."""
    space, found = bench.space, list[Trial]()
    rng = Random(space.settings.seed)
    seen = {trial.case for trial in trials}
    parents = [trial for trial in trials if len(leaves(trial.case)) <= FEW]
    for round_number in range(_ROUNDS):
        parents = nlargest(_PARENTS, (t for t in parents if t.is_right), key=lambda t: t.error or 0)
        children: list[Case] = []
        wanted = (number - len(found)) // (_ROUNDS - round_number)
        for _ in range(4 * wanted if parents else 0):
            child = _mutated(space, rng, rng.choice(parents).case)
            if child is not None and child not in seen and len(leaves(child)) <= FEW:
                seen.add(child)
                children.append(child)
            if len(children) == wanted:
                break
        bred = [trial._replace(climbed=True) for trial in bench.trials(children)]
        found += bred
        parents += bred
    return found


def _mutated(space: Space, rng: Random, case: Case) -> Case | None:
    variable = rng.choice(space.variables)
    value = rng.choice((variable.nudged, variable.nudged, variable.hard))(rng, case)
    return space.moved(case, {variable.place: value}, follow=rng.random() < 0.7)


def shrink(space: Space, case: Case, still_fails: Callable[[Case], bool], tries: int) -> Case:
    """The simplest case that `tries` tests can find. Earlier variables come first, and later ones follow."""
    tested = {repr(case)}

    def improved(candidates: Iterator[Case | None]) -> Case | None:
        for candidate in candidates:
            if candidate is not None and repr(candidate) not in tested and len(tested) <= tries:
                tested.add(repr(candidate))
                if still_fails(candidate):
                    return candidate
        return None

    case = improved(iter([space.as_floats(case)])) or case
    before = None
    while before != case and len(tested) <= tries:
        before = case
        while shorter := improved(space.shorter(case)):
            case = shorter
        for variable in space.variables:
            for _ in range(3 if isinstance(case[variable.place], tuple) else 1):
                case = improved(_simpler(space, case, variable.place)) or case
    return case


def _simpler(space: Space, case: Case, at: int) -> Iterator[Case | None]:
    variable, present = space.variables[at], cost(case[at])
    for value in sorted(
        {variable.typed(x, False) for x in variable.simpler(case)}, key=lambda x: (cost(x), x)
    ):
        if cost(value) < present:
            for follow in (False, True):
                moved = space.moved(case, {at: value}, follow=follow)
                yield moved if moved is not None and cost(moved[at]) < present else None
