"""Smoothness and derivatives. sympy differentiates, but only a formula that is smooth near the point."""

from typing import TYPE_CHECKING

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanFunction

from theorems.vocabulary.core import derivative, summed
from theorems.vocabulary.derivatives import diff
from theorems.vocabulary.logic import finite
from theorems.vocabulary.node import Term, rebuild, substitute
from verify.checker import normal, special
from verify.checker.world import Split, Unproved

if TYPE_CHECKING:
    from verify.checker.context import Context


def slope(context: "Context", body: sp.Expr, x: sp.Symbol, point: sp.Expr) -> sp.Expr:
    """The derivative of the body at the point."""
    return substitute(_differentiated(near(context, body, x, point), x), {x: point})


def near(context: "Context", body: sp.Expr, x: sp.Symbol, point: sp.Expr) -> sp.Expr:
    """A formula without cases that equals the body near the point, and is smooth there."""
    if x not in body.free_symbols or body == x:
        context.require(finite(point if body == x else body))
        return body
    if len(x.assumptions0) > 1:  # sympy would take a positive x to keep clear of 0
        plain = sp.Dummy(x.name)
        return substitute(near(context, substitute(body, {x: plain}), plain, point), {plain: x})
    if normal.branches(body):
        for value, condition in normal.branches(body):
            if _holds_near(context, condition, x, point):
                return near(context, value, x, point)
        raise Unproved(f"no case of {body} applies")
    if isinstance(body, summed):
        return _termwise(context, body, x, point)
    if isinstance(body, derivative):
        inner, at = sp.Dummy(), near(context, body.point, x, point)
        if x in body.body.free_symbols - {body.variable}:
            raise Unproved(f"{body} depends on {x} in two ways")
        formula = near(
            context, substitute(body.body, {body.variable: inner}), inner, substitute(at, {x: point})
        )
        return substitute(_differentiated(formula, inner), {inner: at})
    inside = special.interior(body, x)
    args = [near(context, arg, x, point) for arg in body.args]
    context.require(substitute(inside, {x: point}))
    return rebuild(body, args)


def _termwise(context: "Context", total: summed, x: sp.Symbol, point: sp.Expr) -> sp.Expr:
    """A sum with a fixed and finite range is smooth if its terms are."""
    if x in total.lo.free_symbols | total.hi.free_symbols:
        raise Unproved(f"the range of {total} varies with {x}")
    context.require(finite(total.lo) & finite(total.hi))
    inner, i = context.enter(total.measure, "i")
    own = sp.Dummy()  # x itself may be the name that was just taken for the index
    try:
        formula = near(inner, substitute(total, {x: own}).at(i), own, point)
    except Split as split:
        if i in split.condition.free_symbols:
            raise Unproved(f"the terms of {total} go by cases") from None
        raise
    return substitute(summed(formula, i, total.lo, total.hi), {own: x})


def _holds_near(context: "Context", condition: Boolean, x: sp.Symbol, point: sp.Expr) -> bool:
    """The truth of a condition, which must be the same all around the point."""
    if x not in condition.free_symbols:
        return context.decide(condition)
    if isinstance(condition, BooleanFunction):
        return bool(condition.func(*(_holds_near(context, part, x, point) for part in condition.args)))
    if not isinstance(condition, Relational):
        raise Unproved(f"{condition} is not known to be steady near {point}")
    sides = [substitute(near(context, side, x, point), {x: point}) for side in condition.args]
    context.require(sp.Ne(*sides, evaluate=False))
    return context.decide(condition.func(*sides, evaluate=False))


def _differentiated(formula: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """sympy sees only names in place of sums and of the parts that do not vary, so it cannot rewrite them."""
    parts = formula.atoms(Term, sp.Piecewise, sp.Abs)
    names = {part: sp.Dummy() for part in parts if isinstance(part, summed) or x not in part.free_symbols}
    masked = substitute(formula, names)
    through_sums = (
        diff(masked, name) * summed(_differentiated(part.body, x), *part.args[1:])
        for part, name in names.items()
        if x in part.free_symbols and masked.has(name)
    )
    return substitute(sp.Add(diff(masked, x), *through_sums), {name: part for part, name in names.items()})
