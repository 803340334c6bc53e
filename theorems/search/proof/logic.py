"""Tactics that follow the shape of a statement: connectives, equations and terms defined by cases."""

from collections.abc import Iterator

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.claim import Cite, Have
from theorems.domain import definedness, gather
from theorems.search.proof.algebra import is_elementary, kernels, zeros
from theorems.search.proof.goal import Goal, in_case
from theorems.search.proof.search import Search, Steps
from theorems.vocabulary.core import weigh
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.kinks import branches_of
from theorems.vocabulary.logic import every, forall
from theorems.vocabulary.node import substitute


def connectives(goal: Goal, search: Search) -> Iterator[Steps]:
    match goal.statement:
        case sp.Implies(args=(premise, conclusion)):
            yield from search.by_cases(goal, [(premise, conclusion)])
        case sp.Or(args=options):
            for option in options:
                others = sp.And(*(~other for other in options if other != option))
                yield from search.by_cases(goal, [(others, option)])
        case sp.And(args=parts):
            yield from _jointly(goal, search, parts)
        case sp.Equivalent(args=(first, second)):
            yield from _jointly(goal, search, [sp.Implies(first, second), sp.Implies(second, first)])
        case sp.Ne(args=sides):
            for order in (sp.Gt, sp.Lt):
                yield from _jointly(goal, search, [order(*sides, evaluate=False)])
        case forall() | every() as general:
            x, whole = goal.fresh(general.variable.name), isinstance(general, every)
            alike = (
                h.at(x) for h in goal.given if isinstance(h, type(general)) and h.measure == general.measure
            )
            inside = [general.lo <= x, x <= general.hi] if whole else []
            lemma = goal.but(
                general.at(x), [*goal.given, *inside, *alike], {x: Kind.INTEGER if whole else Kind.REAL}
            )
            if proof := search.prove(lemma):
                yield [Have(general, Cite(proof, **{x.name: general.variable}))]


def both_ways(goal: Goal, search: Search) -> Iterator[Steps]:
    """An equation, as two inequalities."""
    if isinstance(goal.statement, sp.Eq) and search.depth:
        orders = [order(*goal.statement.args, evaluate=False) for order in (sp.Le, sp.Ge)]
        yield from _jointly(goal, search, orders)


def contradiction(goal: Goal, search: Search) -> Iterator[Steps]:
    """Hypotheses that cannot all hold, since the others rule one of them out."""
    if goal.statement is sp.false:
        for suspect in goal.given:
            others = [hypothesis for hypothesis in goal.given if hypothesis != suspect]
            denial = goal.but(~suspect, [*others, *gather(suspect, definedness)])
            if (kernels(suspect) or not is_elementary(suspect)) and (proof := search.prove(denial)):
                yield [Cite(proof)]


def elimination(goal: Goal, search: Search) -> Iterator[Steps]:
    """An equation among the hypotheses gives a variable's value."""
    for x, values in solutions(goal):
        if proofs := search.prove_all(goal.at(x, value) for value in values):
            cases = (sp.Eq(x, value, evaluate=False) for value in values)
            yield [in_case(case, goal.statement, proof) for case, proof in zip(cases, proofs, strict=True)]
        return


def solutions(goal: Goal) -> Iterator[tuple[sp.Symbol, tuple[sp.Expr, ...]]]:
    """Each variable that an equation among the hypotheses can be solved for, the simplest first."""
    equations = [h.lhs - h.rhs for h in goal.given if isinstance(h, sp.Eq)]
    found = [(x, zeros(equation, x)) for equation in equations for x in goal.variables(Kind.REAL)]
    whole = goal.variables(Kind.INTEGER)
    sides = (h.args[::way] for h in goal.given if isinstance(h, sp.Eq) for way in (1, -1))
    found += [(a, (b,)) for a, b in sides if a in whole and a != b and (b in whole or b.is_Integer)]
    return iter(sorted((pair for pair in found if pair[1]), key=lambda pair: sp.count_ops(pair[1])))


def cases(goal: Goal, search: Search) -> Iterator[Steps]:
    """An absolute value, a maximum or a `Piecewise` is taken one branch at a time."""
    free = goal.statement.free_symbols
    for term in sp.postorder_traversal(goal.statement):
        if (branches := _branches(term)) and term.free_symbols <= free and goal.gap is not None:
            unmet, found = sp.true, []
            for value, condition in branches:
                found.append((unmet & condition, substitute(goal.statement, {term: value})))
                unmet &= ~condition
            if all(statement != goal.statement for _, statement in found):
                yield from search.by_cases(goal, found)
                return


def _branches(term: sp.Basic) -> list[tuple[sp.Expr, Boolean]]:
    if isinstance(term, weigh):
        return [(sp.S.Zero, sp.Eq(term.weight, 0)), (term.weight * term.value, sp.true)]
    return branches_of(term)


def _jointly(goal: Goal, search: Search, parts: list[Boolean]) -> Iterator[Steps]:
    if proofs := search.prove_all(map(goal.but, parts)):
        yield list(map(Cite, proofs))
