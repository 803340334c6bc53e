"""The one rule on integrals: what holds term by term holds of the totals, where the totals exist."""

from collections.abc import Callable, Iterator
from typing import Any

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from theorems.vocabulary.core import Aggregate
from theorems.vocabulary.logic import finite, throughout
from verify.checker import logic
from verify.checker.context import Context
from verify.checker.formulas import TRUE
from verify.checker.world import Unproved

# Runs the inner steps at a point. Returns what is then known, and the condition that equality should force.
Inner = Callable[[Context, sp.Symbol], tuple[Context, Boolean | None]]


def integrated(
    context: Context, relation: Boolean, law: sp.Basic | None, name: str, inner: Inner
) -> list[Boolean]:
    """Check the relation term by term, and return the facts that follow."""
    totals = [node for side in relation.args for node in _outermost(side)]
    if not isinstance(relation, Relational) or isinstance(relation, sp.Ne) or not totals:
        raise Unproved("a pointwise step needs an equation or inequality between sums or integrals")
    measure = totals[0].measure if law is None else ("law", law)
    sides = [list(_terms(side, measure)) for side in relation.args]
    terms = [term for side in sides for term in side]
    for coefficient, _ in terms:
        context.require(finite(coefficient))
    parts = [part for _, part in terms if part is not None]
    unknown = [(c, part) for c, part in terms if part is not None and not context.proves(finite(part))]
    strict = relation.rel_op in ("<", ">")
    solved = isinstance(relation, sp.Eq) and len(unknown) == 1 and context.proves(sp.Ne(unknown[0][0], 0))
    if strict and unknown:
        raise Unproved(f"{unknown[0][1]} is not known to be finite")
    if not solved:
        logic.translate(context, relation)  # what may be infinite must be so in one direction only
    needs_mass = strict or any(part is None and coefficient != 0 for coefficient, part in terms)
    mass = _mass(context, measure) if needs_mass else sp.S.One

    known = [finite(part) for part in parts if all(part != other for _, other in unknown)]
    if measure[0] == "integers" and not {sp.oo, -sp.oo} & set(measure):
        # A fact that is plain from the terms would only be read again in each inner sum.
        known = [fact for fact in known if logic.translate(context, fact) != TRUE]
    local, x = context.assume(*known).enter(measure, name)
    local, tight = inner(local, x)
    bodies = [sp.Add(*(c / mass if part is None else c * part.at(x) for c, part in side)) for side in sides]
    if solved:
        local.require(finite(unknown[0][1].at(x)))
    local.require(relation.func(*bodies, evaluate=False))
    facts = [finite(unknown[0][1]), relation] if solved else [relation]
    if tight is not None:
        local.require(sp.Implies(sp.Eq(*bodies, evaluate=False), tight))
        equal = sp.And(*map(finite, parts), sp.Eq(*relation.args, evaluate=False))
        facts.append(sp.Implies(equal, throughout(tight, x, measure)))
    return facts


def _outermost(expr: sp.Basic) -> Iterator[Aggregate]:
    if isinstance(expr, Aggregate):
        yield expr
    elif expr.is_Add or expr.is_Mul:
        yield from (found for arg in sp.ordered(expr.args) for found in _outermost(arg))


def _terms(side: sp.Expr, measure: tuple[Any, ...]) -> Iterator[tuple[sp.Expr, Aggregate | None]]:
    """The side as a sum of multiples of totals over the measure, and of constants."""
    varying = [arg for arg in side.args if any(part.measure == measure for part in _outermost(arg))]
    if isinstance(side, Aggregate) and side.measure == measure:
        yield sp.S.One, side
    elif side.is_Add:
        yield from (term for arg in side.args for term in _terms(arg, measure))
    elif side.is_Mul and len(varying) == 1:
        factor = sp.Mul(*(arg for arg in side.args if arg != varying[0]))
        yield from ((factor * coefficient, part) for coefficient, part in _terms(varying[0], measure))
    else:
        yield side, None


def _mass(context: Context, measure: tuple[Any, ...]) -> sp.Expr:
    """The whole measure's size, which must be positive and finite."""
    if measure[0] == "law":
        return sp.S.One
    kind, lo, hi = measure
    if kind == "integers" and not (context.is_integer(lo) and context.is_integer(hi)):
        raise Unproved("the bounds of the sum are not known to be integers")
    mass = hi - lo + (1 if kind == "integers" else 0)
    context.require(finite(mass) & (mass > 0))
    return mass
