"""A user's statement as a problem that is fit to be searched."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

import sympy as sp
from sympy.logic.boolalg import Boolean

from numeric.validity import doubts_about
from theorems.deadline import OutOfTime, within
from theorems.domain import Domain, conjuncts, definedness, gather
from theorems.errors import InputError
from theorems.parser import Problem, read
from theorems.search.proof.goal import Goal
from theorems.search.proof.search import DEAD_END
from theorems.vocabulary.built import FromFormula
from theorems.vocabulary.core import integral
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import substitute
from verify.prover.conditions import require_nonempty
from verify.prover.draws import inhabited


def posed(
    statement: str | Boolean, given: str | Boolean | Iterable[str | Boolean], *, seconds: float
) -> tuple[Problem, dict[sp.Symbol, sp.Symbol]]:
    """The problem in plain symbols, and the user's own symbol for each that differs."""
    problem = read(statement, given)
    if not isinstance(problem.expr, Boolean) or isinstance(problem.expr, sp.Symbol):
        raise InputError(f"a statement must be a comparison such as kl(p, q) >= 0, not {problem.expr}")
    symbols = [x for x in problem.domain.kinds if isinstance(x, sp.Symbol)]
    plain = {x: sp.Symbol(x.name) for x in symbols if x != sp.Symbol(x.name)}
    problem = _renamed(problem, plain)
    with suppress(OutOfTime, *DEAD_END):
        problem = within(seconds, partial(_oriented, problem))
    require_nonempty(problem, seconds=seconds)
    fixed = [law for law in problem.expr.atoms(FromFormula) if not law.free_symbols]
    with suppress(OutOfTime):
        within(seconds, lambda: list(map(doubts_about, fixed)))  # raises for a formula that is no law
    return problem, {new: old for old, new in plain.items()}


def _oriented(problem: Problem) -> Problem:
    """An integral whose bounds may come in either order changes its sign with them, as sympy's does."""
    goal = Goal.within(problem, problem.expr)
    for order in sp.ordered({node.lo <= node.hi for node in problem.expr.atoms(integral)}):
        others = [condition for condition in goal.given if condition != order]
        implicit = order in problem.domain.conditions and order not in problem.given
        if implicit and inhabited(goal.but(sp.true, [*others, ~order])):
            problem = _both_ways(problem, order)
    return problem


def _both_ways(problem: Problem, order: Boolean) -> Problem:
    def turned(node: integral) -> sp.Expr:
        backwards = -integral(node.body, node.variable, node.hi, node.lo)
        return backwards if (node.lo <= node.hi) == order else node

    reverse = problem.expr.replace(lambda node: isinstance(node, integral), turned)
    needed = (c if c in problem.defined else sp.Implies(~order, c) for c in gather(reverse, definedness))
    kept = tuple(condition for condition in problem.domain.conditions if condition != order)
    return Problem(
        sp.Implies(order, problem.expr) & sp.Implies(~order, reverse),
        problem.given,
        Domain(problem.domain.kinds, kept),
        conjuncts([*problem.defined, *needed]),
    )


def _renamed(problem: Problem, names: dict[sp.Symbol, sp.Symbol]) -> Problem:
    """Symbols of one name are one variable, so that a condition in text applies to a declared symbol."""

    def each(conditions: tuple[Boolean, ...]) -> tuple[Boolean, ...]:
        return conjuncts(substitute(condition, names) for condition in conditions)

    narrow_last = sorted(problem.domain.kinds.items(), key=lambda item: item[1] is not Kind.REAL)
    domain = Domain({names.get(x, x): kind for x, kind in narrow_last}, each(problem.domain.conditions))
    renamed = Problem(substitute(problem.expr, names), each(problem.given), domain, each(problem.defined))
    return renamed if names else problem
