"""Derivations of formulas that are already known, as steps for the checker."""

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.plans import Integrate, Plan, over_the_line, totals_in
from theorems.search.closed_form.antiderivatives import antiderivative
from theorems.search.closed_form.branches import specialise
from theorems.search.closed_form.pieces import pieces, resolved
from theorems.search.closed_form.regions import Region, explore
from theorems.vocabulary.core import Aggregate
from theorems.vocabulary.node import unfold


def by_integration(statement: Boolean, hypotheses: tuple[Boolean, ...]) -> Integrate:
    """The step that derives `Eq(term, formula)`, in the cases that the two sides call for."""
    term, formula = unfold(statement.lhs), statement.rhs

    def plans(region: Region) -> tuple[Plan, ...]:
        diverges = resolved(formula, region) in (sp.oo, -sp.oo)
        return tuple(_plan(total, region, diverges) for total in totals_in(resolved(term, region)))

    cases = explore(plans, Region(hypotheses))
    return Integrate(
        statement, tuple((sp.And(*r.conditions[len(hypotheses) :]), found) for r, found in cases)
    )


def _plan(total: Aggregate, region: Region, diverges: bool) -> Plan:
    body, x, lo, hi = specialise(unfold(over_the_line(total)), region.solved).args
    parts = list(pieces(body, x, lo, hi, region))
    found = [antiderivative(f, x, region.between(x, a, b)) for a, b, f in parts if not diverges]
    return Plan(x, tuple(piece.hi for piece in parts[:-1]), tuple(found))
