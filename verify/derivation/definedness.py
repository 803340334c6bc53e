"""The values of the parameters at which an expression has a value."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from numeric.validity import hidden_conditions
from theorems import vocabulary as v
from theorems.errors import InputError
from theorems.parser import Problem
from theorems.plans import over_the_line
from theorems.search.closed_form.assembly import Leaf, assembled
from theorems.search.closed_form.branches import specialise
from theorems.search.closed_form.pieces import pieces
from theorems.search.closed_form.regions import NotFound, Region, explore, less
from theorems.vocabulary.logic import Quantifier
from theorems.vocabulary.node import unfold


def where_real(problem: Problem, region: Region) -> Iterator[Boolean]:
    """What the roots, logarithms and quotients inside sums and integrals ask of the parameters."""
    hidden = hidden_conditions(problem)
    for fact in problem.defined:
        if not fact.has(Quantifier):
            continue
        if (found := _without_quantifier(fact, region)) is sp.false:
            raise InputError(f"the expression has no real value: it needs {fact}")
        if found is not None:
            yield found
        elif fact in hidden or (isinstance(fact, v.almost_surely) and fact.law.has_atoms):
            yield fact  # the checker looks at the integrands that are left, and at nothing else


def where_valued(formula: Expr) -> Boolean:
    """The branches in which the formula is not of a form such as oo - oo."""
    branches = formula.args if isinstance(formula, sp.Piecewise) else [(formula, sp.true)]
    return _where([(not value.has(sp.nan, sp.zoo), holds) for value, holds in branches])


def where_true(leaves: list[Leaf], region: Region) -> Boolean:
    """The union of the leaves whose value is 1 and not 0."""
    indicator = assembled(leaves, region)
    return _where(indicator.args if isinstance(indicator, sp.Piecewise) else [(indicator, sp.true)])


def _where(branches: list[tuple[Expr | bool, Boolean]]) -> Boolean:
    condition = sp.false
    for value, holds in reversed(branches):
        condition = holds | condition if value else (~holds).to_nnf() & condition
    return condition


def _without_quantifier(fact: Boolean, region: Region) -> Boolean | None:
    match fact:
        case v.almost_surely(law=v.Point(a=atom)):
            return fact.at(atom)
        case v.almost_surely(law=v.Ensemble(xs=sp.Tuple() as atoms, weights=None)):
            return sp.And(*map(fact.at, atoms))
        case v.almost_surely() if not fact.law.has_atoms and fact.law.dimension == 1:
            failures = over_the_line(v.expected(v.when(fact.body, 0, 1), *fact.args[1:]))
        case v.almost_everywhere():
            failures = v.integral(v.when(fact.body, 0, 1), *fact.args[1:])
        case _:
            return None

    def never_fails(part: Region) -> Expr:
        body, x, lo, hi = specialise(unfold(failures), part.solved).args
        found = pieces(body, x, lo, hi, part) if part.decide(less(lo, hi)) else ()
        return S(int(all(piece.integrand == 0 for piece in found)))

    if not fact.body.has(Quantifier, v.finite):
        with suppress(NotFound):
            return where_true([Leaf(*case) for case in explore(never_fails, region)], region)
    return None
