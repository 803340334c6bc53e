"""Conditions as polynomial formulas: connectives, cases, and comparisons of terms that may be infinite."""

from contextlib import suppress
from typing import TYPE_CHECKING

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from theorems.vocabulary.core import Aggregate, derivative, limit
from theorems.vocabulary.logic import every, finite, smooth, throughout
from theorems.vocabulary.node import Predicate
from verify.checker import calculus, constants, limits, normal, special, sums
from verify.checker.algebra import Ratio, total
from verify.checker.formulas import FALSE, TRUE, Formula, all_of, sign_is, whole
from verify.checker.world import NotFinite, Split, Unproved

if TYPE_CHECKING:
    from verify.checker.context import Context


def translate(context: "Context", condition: Boolean) -> Formula:
    """A formula equivalent to the condition. Raises `Unproved` if a term in it may have no value."""
    if ("formula", condition) not in context.memo:
        try:
            formula = _translate(context, condition)
        except Split as split:
            case = translate(context, split.condition)
            yes, no = (_in_case(context.case(split.condition, truth), condition) for truth in (True, False))
            formula = yes if yes == no else (case >> yes) & (~case >> no)
        context.memo["formula", condition] = formula
    return context.memo["formula", condition]


def _in_case(context: "Context", condition: Boolean) -> Formula:
    try:
        return translate(context, condition)
    except Unproved:
        if context.proves(sp.false):
            return TRUE
        raise


def _translate(context: "Context", condition: Boolean) -> Formula:
    match condition:
        case sp.true | sp.false:
            return TRUE if condition else FALSE
        case sp.Not(args=(inner,)):
            return ~translate(context, inner)
        case sp.And():
            return _conjunction(context, [(part, True) for part in condition.args])
        case sp.Or():
            return ~_conjunction(context, [(part, False) for part in condition.args])
        case sp.Implies(args=(premise, conclusion)):
            return ~_conjunction(context, [(premise, True), (conclusion, False)])
        case sp.ITE(args=(test, yes, no)):
            return translate(context, yes if context.decide(test) else no)
        case sp.Equivalent(args=(first, second)):
            one, other = translate(context, first), translate(context, second)
            return (one >> other) & (other >> one)
        case Relational():
            return _comparison(context, condition)
        case finite():
            return _finiteness(context, condition.value)
        case smooth():
            calculus.near(context, *condition.args)
            return TRUE
        case every() if (listed := sums.listed(context, condition)) is not None:
            return all_of(translate(context, part) for part in listed)
        case Predicate():
            return context.world.flag(condition)
    raise Unproved(f"{condition} is not a condition that the checker knows")


def _conjunction(context: "Context", waiting: list[tuple[Boolean, bool]]) -> Formula:
    """Each part is true or false as marked. One part may give the terms of another their value."""
    done: list[Formula] = []
    while waiting and FALSE not in done:
        for position, (part, truth) in enumerate(waiting):
            try:
                formula = translate(context, part) if truth else ~translate(context, part)
                break
            except Unproved:
                if position == len(waiting) - 1:
                    if context.hasty.proves(sp.false):
                        return FALSE
                    raise
        waiting = waiting[:position] + waiting[position + 1 :]
        done.append(formula)
        context = context.given(formula)
    return all_of(done)


def finite_parts(value: sp.Expr) -> Boolean:
    """What it takes for a term to be finite, one level down."""
    if isinstance(value, Aggregate | limit | derivative):
        return finite(value)
    if isinstance(value, sp.Min | sp.Max | sp.Abs | sp.floor):
        return sp.And(*map(finite, value.args))
    if branches := normal.branches(value):
        unmet, parts = sp.true, []
        for branch, condition in branches:
            parts.append(sp.Implies(unmet & condition, finite(branch)))
            unmet &= ~condition
        return sp.And(*parts, sp.Not(unmet))
    return sp.And(*map(finite, normal.parameters(value)), special.domain(value))


def _finiteness(context: "Context", value: sp.Expr) -> Formula:
    with suppress(Unproved, Split):
        if not isinstance(value, sp.Min | sp.Max):
            context.hasty.normal(value)
            return TRUE
    if value.is_Symbol:
        raise Unproved(f"{value} is not a number here")
    if value.is_Atom:
        return FALSE
    parts = finite_parts(value)
    return context.world.flag(parts) if parts == finite(value) else translate(context, parts)


def _comparison(context: "Context", relation: Relational) -> Formula:
    try:
        return _ordered(context, relation, 1)
    except NotFinite:
        return _ordered(context, relation, -1)


def _ordered(context: "Context", relation: Relational, sign: int) -> Formula:
    """The relation, where either side may be `sign` times infinity."""
    (left, left_infinite), (right, right_infinite) = (extended(context, s, sign) for s in relation.args)
    gap = (left - right) * sign
    if gap.is_integer and gap.atoms:
        context.world.note(gap.atoms[0], whole(gap))
    gap = constants.settled(gap)
    at_most = right_infinite | (~left_infinite & sign_is(gap, "<="))
    at_least = left_infinite | (~right_infinite & sign_is(gap, ">="))
    equal = (left_infinite & right_infinite) | (~left_infinite & ~right_infinite & sign_is(gap, "="))
    if sign < 0:
        at_most, at_least = at_least, at_most
    strict = {"<": sign_is(gap * sign, "<"), ">": sign_is(gap * sign, ">")}
    if left_infinite != FALSE or right_infinite != FALSE:
        strict = {"<": ~at_least, ">": ~at_most}
    return {"==": equal, "!=": ~equal, "<=": at_most, ">=": at_least, **strict}[relation.rel_op]


def extended(context: "Context", term: sp.Expr, sign: int) -> tuple[Ratio, Formula]:
    """A term that is real or `sign` times infinity: its value if real, and when it is infinite."""
    if term == sign * sp.oo:
        return Ratio.of(0), TRUE
    try:
        return context.normal(term), FALSE
    except NotFinite as error:
        failure = error
    if isinstance(term, sp.log) and sign < 0 and context.decide(sp.Eq(term.args[0], 0, evaluate=False)):
        return Ratio.of(0), TRUE
    if normal.branches(term):
        return extended(context, normal.branch(context, term), sign)
    if isinstance(term, limit):
        return extended(context, limits.value(context, term), sign)
    if term.is_Add:
        values, infinite = zip(*(extended(context, part, sign) for part in term.args), strict=True)
        return total(values), ~all_of(~case for case in infinite)
    if term.is_Mul:
        real, rest = sp.sift(term.args, lambda factor: context.proves(finite(factor)), binary=True)
        for way in (1, -1):
            if len(rest) == 1 and context.proves(way * sp.Mul(*real) > 0):
                value, case = extended(context, rest[0], way * sign)
                return value * context.normal(sp.Mul(*real)), case
    elif isinstance(term, Aggregate):
        signed = (sp.Ge if sign > 0 else sp.Le)(term.body, 0, evaluate=False)
        if context.proves(throughout(signed, term.variable, term.measure)):
            atom = context.world.atom(term)[0]
            context.world.note(atom, sign_is(Ratio.of(atom) * sign, ">="), context.facts)
            return Ratio.of(atom), ~context.world.flag(finite(term))
    raise failure


def shortfall(context: "Context", goal: Boolean) -> str:
    """What remains of a goal that does not follow."""
    if isinstance(goal, Relational):
        with suppress(Unproved, Split):
            remainder = context.normal(goal.lhs) - context.normal(goal.rhs)
            return f"it remains to show that {remainder.expr()} {goal.rel_op} 0"
    return f"it remains to show that {goal}"
