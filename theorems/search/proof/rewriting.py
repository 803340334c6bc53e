"""Tactics that trade an inequality between real formulas for a simpler one."""

from collections.abc import Iterator
from itertools import chain, product

import sympy as sp

from theorems.claim import Cite, Have
from theorems.domain import definedness, gather
from theorems.search.proof.algebra import coefficients, factors, is_elementary, kernels, landmarks, zeros
from theorems.search.proof.goal import Goal, signed
from theorems.search.proof.search import Search, Steps
from theorems.search.proof.slopes import ends, is_smooth
from theorems.vocabulary.node import substitute


def by_factors(goal: Goal, search: Search) -> Iterator[Steps]:
    """The sign of a product, from the sign of each factor."""
    if not is_smooth(goal):
        return
    _, *powers = factors(goal.gap)
    hard = [(factor, n) for factor, n in powers if kernels(factor) and not isinstance(factor, sp.exp)]
    if len(powers) == 1 and powers[0][1] == 1:
        return
    options = []
    for factor, n in hard:
        if n % 2 or goal.is_strict:
            signs = (goal.but(signed(way * factor, goal.is_strict or n < 0)) for way in (1, -1))
            options.append([lemma for lemma in signs if not search.judge.doubts(lemma)])
    for lemmas in product(*options):
        if proofs := search.prove_all(lemmas):
            yield list(map(Cite, proofs))
    for (factor, _), lemmas in zip(
        [pair for pair in hard if pair[1] % 2 or goal.is_strict], options, strict=True
    ):
        for x in sp.ordered(factor.free_symbols) if not lemmas and search.depth else ():
            for mark in dict.fromkeys(chain(zeros(factor, x), landmarks(factor, x))):
                sides = [goal.assuming(order(x, mark)) for order in (sp.Lt, sp.Gt)]
                if all(
                    any(not search.judge.doubts(side.but(signed(way * factor))) for way in (1, -1))
                    for side in sides
                ):
                    yield from search.by_cases(
                        goal, [(order(x, mark), goal.statement) for order in (sp.Lt, sp.Gt, sp.Eq)]
                    )
                    return


def extremes(goal: Goal, search: Search) -> Iterator[Steps]:
    """In a variable of degree 2 at most, the gap is least at its vertex or at an end."""
    if not is_smooth(goal):
        return
    inside = sp.Tuple(*kernels(goal.gap)).free_symbols
    for x in sp.ordered(goal.gap.free_symbols - inside):
        if len(terms := coefficients(goal.gap, x)) in (2, 3) and not sp.Tuple(*terms).has(x):
            for points in (zeros(goal.gap.diff(x), x), ends(goal, x, search)):
                lemmas = [
                    goal.but(signed(substitute(goal.gap, {x: point}), goal.is_strict)) for point in points
                ]
                if proofs := search.prove_all(lemmas):
                    yield list(map(Cite, proofs))


def logarithms(goal: Goal, search: Search) -> Iterator[Steps]:
    """Two positive sides are in the order of their logarithms."""
    if not is_smooth(goal) or not search.depth:
        return
    sides = [goal.statement.gts, goal.statement.lts]
    if 0 in sides:
        terms = sp.Add.make_args(goal.gap)
        losses, gains = sp.sift(terms, lambda term: term.could_extract_minus_sign(), binary=True)
        sides = [sp.Add(*gains), -sp.Add(*losses)]
    powers = [
        part for side in sides for part in sp.Mul.make_args(side) if part.is_Pow or isinstance(part, sp.exp)
    ]
    if not any(power in kernels(power) for power in powers) or not search.plainly(
        goal, sp.And(*(signed(s, True) for s in sides))
    ):
        return
    greater, smaller = (sp.expand_log(sp.log(side), force=True) for side in sides)
    if not search.plainly(goal, sp.And(*gather(greater - smaller, definedness))):
        greater, smaller = map(sp.log, sides)
    if proof := search.deeper.prove(goal.but(signed(greater - smaller, goal.is_strict))):
        seen = sp.Eq(
            sp.log(sides[0], evaluate=False) - sp.log(sides[1], evaluate=False),
            greater - smaller,
            evaluate=False,
        )
        yield [Cite(proof), Have(seen)]


def exponentials(goal: Goal, search: Search) -> Iterator[Steps]:
    """Hyperbolic functions are written out."""
    hyperbolic = goal.statement.atoms(sp.sinh, sp.cosh, sp.tanh)
    if hyperbolic and is_elementary(goal.statement):
        statement = substitute(goal.statement, {term: term.rewrite(sp.exp) for term in hyperbolic})
        if proof := search.prove(goal.but(statement)):
            yield [Cite(proof)]
