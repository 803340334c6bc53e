"""Tactics that trade an inequality between real formulas for a simpler one."""

from collections.abc import Iterator
from itertools import chain, filterfalse, product

import sympy as sp

from theorems.claim import Cite, Have
from theorems.domain import definedness, gather
from theorems.search.proof.algebra import coefficients, factors, is_elementary, kernels, landmarks, zeros
from theorems.search.proof.goal import Goal, signed
from theorems.search.proof.search import Search, Steps
from theorems.search.proof.slopes import ends, is_smooth
from theorems.vocabulary.node import substitute


def by_factors(goal: Goal, search: Search) -> Iterator[Steps]:
    """The sign of a product, from the sign of each factor; by cases, if one of them changes sign."""
    if not is_smooth(goal) or [n for _, n in factors(goal.gap)[1:]] == [1]:
        return
    options = {
        factor: _signs(goal, search, factor, goal.is_strict or n < 0)
        for factor, n in factors(goal.gap)
        if kernels(factor) and not isinstance(factor, sp.exp) and (n % 2 or goal.is_strict)
    }
    for lemmas in product(*options.values()):
        if proofs := search.prove_all(lemmas):
            yield list(map(Cite, proofs))
    for factor in (factor for factor, signs in options.items() if not signs and search.depth):
        for x in sp.ordered(factor.free_symbols):
            for mark in dict.fromkeys(chain(zeros(factor, x), landmarks(factor, x))):
                cases = [order(x, mark) for order in (sp.Lt, sp.Gt, sp.Eq)]
                if all(_signs(goal.assuming(case), search, factor, False) for case in cases[:2]):
                    yield from search.by_cases(goal, [(case, goal.statement) for case in cases])
                    return


def _signs(goal: Goal, search: Search, factor: sp.Expr, strict: bool) -> list[Goal]:
    """The signs that the factor seems to keep."""
    signs = (goal.but(signed(way * factor, strict)) for way in (1, -1))
    return list(filterfalse(search.judge.doubts, signs))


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
    positive = sp.And(*(signed(side, True) for side in sides))
    if not any(power in kernels(power) for power in powers) or not search.plainly(goal, positive):
        return
    whole = sp.log(sides[0], evaluate=False) - sp.log(sides[1], evaluate=False)
    apart = sp.expand_log(whole, force=True)
    gap = apart if search.plainly(goal, sp.And(*gather(apart, definedness))) else whole
    if proof := search.deeper.prove(goal.but(signed(gap, goal.is_strict))):
        yield [Cite(proof), Have(sp.Eq(whole, gap, evaluate=False))]


def exponentials(goal: Goal, search: Search) -> Iterator[Steps]:
    """Hyperbolic functions are written out."""
    hyperbolic = goal.statement.atoms(sp.sinh, sp.cosh, sp.tanh)
    if hyperbolic and is_elementary(goal.statement):
        statement = substitute(goal.statement, {term: term.rewrite(sp.exp) for term in hyperbolic})
        if proof := search.prove(goal.but(statement)):
            yield [Cite(proof)]
