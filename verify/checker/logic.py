"""Conditions as polynomial formulas: connectives, cases, and comparisons of terms that may be infinite."""

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from theorems.vocabulary.core import Aggregate, derivative, entry, limit
from theorems.vocabulary.logic import Quantifier, every, finite, smooth, throughout
from theorems.vocabulary.node import Predicate, rebuild, substitute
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
        case every() if (indices := sums.listed(context, condition)) is not None:
            body = spelled_out(condition.body)
            return all_of(translate(context, substitute(body, {condition.variable: k})) for k in indices)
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


@lru_cache(maxsize=2**12)
def finite_parts(value: sp.Expr) -> Boolean:
    """What must hold, one level down, if a term is finite."""
    if isinstance(value, Aggregate | limit | derivative):
        return finite(value)
    if isinstance(value, sp.Min | sp.Max):
        return sp.true
    if isinstance(value, sp.Abs | sp.floor):
        return sp.And(*map(finite, value.args))
    if branches := normal.branches(value):
        unmet, parts = sp.true, []
        for branch, condition in branches:
            parts.append(sp.Implies(unmet & condition, finite(branch)))
            unmet &= ~condition
        return sp.And(*parts, sp.Not(unmet))
    # Other functions may have values beyond the domain that the checker knows, as x**n has at x < 0.
    sharp = isinstance(value, sp.log | entry) or (value.is_Pow and value.exp.is_number)
    return sp.And(*map(finite, normal.parameters(value)), special.domain(value) if sharp else sp.true)


def spelled_out(condition: Boolean) -> Boolean:
    """An equivalent condition, in which each `finite` also says what its parts must meet.

    Those then outlast a substitution that erases a part, as a = 0 does in a*log(x).
    """
    if isinstance(condition, finite):
        return condition & needs(condition)
    if not condition.has(finite):
        return condition
    return rebuild(condition, [spelled_out(arg) for arg in condition.args])


@lru_cache(maxsize=2**12)
def needs(fact: Boolean) -> Boolean:
    """All that the checker could draw from each `finite` in the fact."""
    if not isinstance(fact, finite):
        return rebuild(fact, [needs(arg) for arg in fact.args]) if fact.has(finite) else fact
    if isinstance(total := fact.value, Aggregate):
        inside = needs(finite(total.body))
        return fact if inside is sp.true else fact & throughout(inside, total.variable, total.measure)
    if fact.value.is_Symbol or fact.value.is_Rational:
        return sp.true
    if (parts := finite_parts(fact.value)) == fact:
        return fact
    plain = fact.value.is_Add or fact.value.is_Mul or bool(normal.branches(fact.value))
    return needs(parts) if plain and parts is not sp.true else fact & needs(parts)


def guarded(fact: Boolean) -> Boolean:
    """A known fact, spelled out wherever a `finite` in it may be a premise."""
    if isinstance(fact, sp.And):
        return sp.And(*map(guarded, fact.args))
    if isinstance(fact, Quantifier):
        return rebuild(fact, [guarded(fact.body), *fact.args[1:]])
    return fact if isinstance(fact, finite) else spelled_out(fact)


def _finiteness(context: "Context", value: sp.Expr) -> Formula:
    with suppress(Unproved, Split):
        context.hasty.normal(value)
        return TRUE
    if value.is_Symbol:
        raise Unproved(f"{value} is not a number here")
    if value.is_Atom:
        return FALSE
    if (parts := finite_parts(value)) == finite(value):
        return context.world.flag(parts)
    if isinstance(value, sp.Min | sp.Max):
        enough = sp.And(*map(finite, value.args))
    elif isinstance(value, entry) and not context.is_integer(value.index):
        enough = sp.false
    else:
        enough = sp.true if normal.branches(value) else special.domain(value)
    if (needed := translate(context, parts)) == (sufficient := translate(context, parts & enough)):
        return needed
    return sufficient | (needed & context.world.flag(finite(value)))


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
    if left_infinite == right_infinite == FALSE:
        test = sign_is(gap * sign, "=" if relation.rel_op in ("==", "!=") else relation.rel_op)
        return ~test if relation.rel_op == "!=" else test
    at_most = right_infinite | (~left_infinite & sign_is(gap, "<="))
    at_least = left_infinite | (~right_infinite & sign_is(gap, ">="))
    equal = (left_infinite & right_infinite) | (~left_infinite & ~right_infinite & sign_is(gap, "="))
    if sign < 0:
        at_most, at_least = at_least, at_most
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
        if _holds_at_each_point(context, signed, term):
            atom = context.world.atom(term)[0]
            context.world.note(atom, sign_is(Ratio.of(atom) * sign, ">="), context.facts)
            return Ratio.of(atom), ~context.world.flag(finite(term))
    raise failure


def _holds_at_each_point(context: "Context", condition: Boolean, total: Aggregate) -> bool:
    """The condition is read, as a hypothesis that restates it would not show that its terms have values."""
    if (key := ("at each point", condition, total)) not in context.memo:
        with suppress(Unproved):
            inner, x = context.enter(total.measure, total.variable.name)
            inner.require(substitute(condition, {total.variable: x}))
            context.memo[key] = True
    return key in context.memo


def shortfall(context: "Context", goal: Boolean) -> str:
    """What remains of a goal that does not follow."""
    if isinstance(goal, Relational):
        with suppress(Unproved, Split):
            remainder = context.normal(goal.lhs) - context.normal(goal.rhs)
            return f"it remains to show that {remainder.expr()} {goal.rel_op} 0"
    return f"it remains to show that {goal}"
