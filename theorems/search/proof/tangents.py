"""Each logarithm, exponential and power lies on one side of its tangents."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import sympy as sp

from theorems import textbook
from theorems.claim import Cite, Step
from theorems.search.proof.algebra import Mask, factored, is_elementary, kernels
from theorems.search.proof.goal import Goal, signed
from theorems.search.proof.search import Search, Steps

MOST_KERNELS = 6


def of_logarithms(goal: Goal, search: Search) -> Iterator[Steps]:
    """For a gap that is linear in its logarithms, the numbers tell beforehand which tangents will do."""
    if goal.gap is None or (weights := _weights(goal)) is None:
        return
    for terms in (*_joined(weights), weights):
        for root in (1, 2) if _has_roots(goal) else (1,):
            slack, steps = sp.S.Zero, []
            for inside, weight in terms.items():
                way = 1 if search.judge.doubts(goal.but(signed(weight))) else -1
                point = inside ** sp.Rational(way, root)
                if inside.free_symbols:
                    slack += root * way * weight * (sp.log(point) - point + 1)
                    steps.append(Cite(textbook.tangent, x=point))
            if not search.judge.doubts(goal.but(signed(goal.gap - slack))):
                yield steps


def of_all_kinds(goal: Goal, search: Search) -> Iterator[Steps]:
    """Both tangents of each curved term, and then also of their ratios."""
    if not (terms := bounded_terms(goal)) or (goal.gap is not None and _weights(goal) and search.depth < 2):
        return
    curved = [
        t for t in terms if isinstance(t, sp.log | sp.exp) or (t.is_Pow and search.plainly(goal, t.base > 0))
    ]
    points = [term.args[0] if isinstance(term, sp.log) else term for term in curved]
    powers = [step for term in curved if term.is_Pow for step in _bernoulli(term, goal, search)]
    ratios = [a / b for a, b in combinations(points, 2)][:3]
    for chosen in (points, points + ratios) if points else ():
        yield [*powers, *(Cite(textbook.tangent, x=point**way) for point in chosen for way in (1, -1))]


def bounded_terms(goal: Goal) -> list[sp.Expr]:
    """The terms to put bounds on; none, if the goal is not of a sort that bounds could settle."""
    if not is_elementary(goal.statement) or isinstance(goal.statement, sp.Eq):
        return []
    return terms if len(terms := kernels(goal.statement)) <= MOST_KERNELS else []


def _has_roots(goal: Goal) -> bool:
    return any(power.exp.is_Rational and power.exp.q == 2 for power in goal.statement.atoms(sp.Pow))


def _bernoulli(power: sp.Pow, goal: Goal, search: Search) -> Iterator[Step]:
    """For exponents above 1, from 0 to 1, and below 0."""
    for x, r in (power.args, (power, 1 / power.exp), (1 / power.base, 1 - power.exp)):
        if search.plainly(goal, r >= 1):
            yield Cite(textbook.bernoulli, x=x, r=r)


def _weights(goal: Goal) -> dict[sp.Expr, sp.Expr] | None:
    """The factor of the logarithm of each argument, if all else in the gap is algebraic."""
    mask = Mask()
    if not bounded_terms(goal) or not all(isinstance(term, sp.log) for term in kernels(goal.gap)):
        return None
    hidden = mask.on(goal.gap)
    weights = {
        t.args[0]: mask.off(hidden.diff(name)) for t, name in mask.names.items() if isinstance(t, sp.log)
    }
    return None if any(map(kernels, weights.values())) else weights


def _joined(weights: dict[sp.Expr, sp.Expr]) -> Iterator[dict[sp.Expr, sp.Expr]]:
    """The same sum of logarithms, with those that share a factor joined into one.

    First the whole factor must be common, and then only one term of it.
    """
    for split in (lambda weight: [factored(weight)], lambda weight: sp.Add.make_args(sp.expand(weight))):
        groups: dict[sp.Expr, dict[sp.Expr, sp.Expr]] = defaultdict(dict)
        for inside, weight in weights.items():
            for multiple, common in (part.as_content_primitive() for part in split(weight) if part != 0):
                sign = -1 if common.could_extract_minus_sign() else 1
                groups[sign * common][inside] = sign * multiple
        joined: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
        for common, group in groups.items():
            most = max(map(abs, group.values()))
            joined[sp.Mul(*(inside ** (multiple / most) for inside, multiple in group.items()))] += (
                most * common
            )
        yield joined
