"""Integrals on the line, piece by piece: a comparison at each end, then the fundamental theorem."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import sympy as sp
from sympy import Expr, oo
from sympy.logic.boolalg import Boolean

from theorems.plans import Integrate, Plan, binds, over_the_line, totals_in
from theorems.vocabulary.core import Binder, expected, limit
from theorems.vocabulary.node import rebuild, substitute
from verify.checker import calculus, limits, normal
from verify.checker.context import Context
from verify.checker.world import Split, Unproved

CITED = (
    "Additivity of the integral",
    "Comparison with the integral of a power",
    "Fundamental theorem of calculus",
)


def check(context: Context, fact: Boolean, step: Integrate) -> None:
    """Raise `Unproved` unless the cases cover everything, and in each the plans give the fact."""
    for condition, plans in step.cases:
        _in_case(context.assume(condition), fact, plans)
    context.require(sp.Or(*(condition for condition, _ in step.cases)))


def _in_case(context: Context, fact: Boolean, plans: Sequence[Plan]) -> None:
    try:
        chosen = _chosen(context, fact)
        planned = zip(totals_in(chosen), plans, strict=True)
        context.require(
            _with_values(chosen, {total: _value(context, total, plan) for total, plan in planned})
        )
    except Split as split:
        for truth in (True, False):
            _in_case(context.case(split.condition, truth), fact, plans)
    except Unproved:
        if not context.proves(sp.false):
            raise


def _chosen(context: Context, expr: Expr) -> Expr:
    """The expression without cases, save under a bound variable."""
    if binds(expr):
        return expr
    if normal.branches(expr):
        return _chosen(context, normal.branch(context, expr))
    return _unevaluated(expr, [_chosen(context, arg) for arg in expr.args])


def _with_values(expr: Expr, values: dict[Expr, Expr]) -> Expr:
    if binds(expr):
        return values.get(expr, expr)
    return _unevaluated(expr, [_with_values(arg, values) for arg in expr.args])


def _unevaluated(expr: Expr, args: list[Expr]) -> Expr:
    """sympy would absorb a term that has no value into an infinity."""
    infinite = (expr.is_Add or expr.is_Mul) and any(arg.has(oo, -oo) for arg in args)
    return expr.func(*args, evaluate=False) if infinite else rebuild(expr, args)


def _value(context: Context, total: Binder, plan: Plan) -> Expr:
    if isinstance(total, expected):
        context.require_sound(total.law)
    whole = context.prepare(over_the_line(total))
    ends = [whole.lo, *plan.cuts, whole.hi]
    pieces = list(_pieces(context, whole, ends))
    tails = {
        limits.approach(context, x, end, side).divergence(f)
        for (_, x, f), (lo, hi) in zip(pieces, pairwise(ends), strict=True)
        for end, side in ((lo, 1), (hi, -1))
    } - {0}
    if len(tails) == 2:
        raise Unproved(f"{total} has no value")
    if tails:
        for inside, x, f in pieces:
            calculus.near(inside, f, x, x)
        return tails.pop() * oo
    parts = []
    for (inside, x, f), (lo, hi), found in zip(pieces, pairwise(ends), plan.antiderivatives, strict=True):
        primitive = substitute(found, {plan.variable: x})
        inside.require(sp.Eq(calculus.slope(inside, primitive, x, x), f, evaluate=False))
        parts += [
            way * limits.value(context, limit(primitive, x, end, -way)) for end, way in ((hi, 1), (lo, -1))
        ]
    return sp.Add(*parts)


def _pieces(context: Context, whole: Binder, ends: list[Expr]) -> Iterator[tuple[Context, sp.Symbol, Expr]]:
    """For each piece: what is known inside it, the variable there, and the integrand without cases."""
    anywhere, x = context.enter(("reals",), "x")
    body = whole.at(x)
    for lo, hi in pairwise(ends):
        if lo == oo or hi == -oo:
            raise Unproved("the cuts must be finite")
        bounds = [sp.Lt(a, b, evaluate=False) for a, b in ((lo, x), (x, hi)) if a != -oo and b != oo]
        for end in (lo, hi):
            context.require_sound(end)
        context.require(len(bounds) < 2 or sp.Lt(lo, hi, evaluate=False))
        yield _throughout(anywhere.assume(*bounds), x, body)


def _throughout(inside: Context, x: sp.Symbol, body: Expr) -> tuple[Context, sp.Symbol, Expr]:
    try:
        return inside, x, _chosen(inside, body)
    except Split as split:
        if x not in split.condition.free_symbols:
            raise
        truth = inside.proves(split.condition)
        inside.require(truth or sp.Not(split.condition))
        return _throughout(inside.case(split.condition, truth), x, body)
