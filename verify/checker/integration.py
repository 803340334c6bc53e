"""Integrals on the line, piece by piece: a comparison at each end, then the fundamental theorem."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import sympy as sp
from sympy import Expr, oo
from sympy.logic.boolalg import Boolean

from theorems.plans import Integrate, Plan, binds, over_the_line, totals_in
from theorems.vocabulary.core import Binder, expected, limit
from theorems.vocabulary.logic import finite
from theorems.vocabulary.node import Term, rebuild, substitute
from verify.checker import calculus, limits, logic, normal
from verify.checker.context import Context
from verify.checker.world import Split, Unproved

T = TypeVar("T")
_MAY_LACK_A_VALUE = (sp.Function, sp.Pow, Term, type(sp.I), type(sp.zoo))

CITED = (
    "Additivity of the integral",
    "Comparison with the integral of a power",
    "Fundamental theorem of calculus",
)


def check(context: Context, fact: Boolean, step: Integrate) -> None:
    """Raise `Unproved` unless the cases cover everything, and in each the plans give the fact."""
    shared, fact = _Shared(context), logic.spelled_out(fact)  # an integral's value may erase a part
    for condition, plans in step.cases:
        _in_case(_Case(context.assume(condition), sp.And.make_args(condition), shared), fact, plans)
    context.require(sp.Or(*(condition for condition, _ in step.cases)))


@dataclass
class _Shared:
    """What the cases have shown from only some of their conditions."""

    root: Context
    contexts: dict[frozenset[Boolean], Context] = field(default_factory=dict)
    results: dict[tuple[Any, ...], Any] = field(default_factory=dict)


class _Case(NamedTuple):
    context: Context
    conditions: frozenset[Boolean]
    shared: _Shared

    def find(self, work: Callable[..., T], *args: Any) -> T:
        """`work(context, *args)`, done once for all cases if the conditions on its own variables suffice."""
        symbols = sp.Tuple(*args).free_symbols
        own = frozenset(condition for condition in self.conditions if condition.free_symbols <= symbols)
        root, contexts, results = self.shared.root, self.shared.contexts, self.shared.results
        if (own, work, args) not in results:
            contexts[own] = contexts.get(own) or root.assume(*sp.ordered(own))
            results[own, work, args] = None
            with suppress(Split, Unproved):
                results[own, work, args] = work(contexts[own], *args)
        found = results[own, work, args]
        return work(self.context, *args) if found is None else found


def _in_case(case: _Case, fact: Boolean, plans: Sequence[Plan]) -> None:
    try:
        chosen = _past_zero_powers(case.context, _chosen(case.context, fact))
        values = {
            total: _value(case, total, plan) for total, plan in zip(totals_in(chosen), plans, strict=True)
        }
        case.context.require(_with_values(chosen, values))
    except Split as split:
        for truth in (True, False):
            _in_case(case._replace(context=case.context.case(split.condition, truth)), fact, plans)
    except Unproved:
        if not case.context.proves(sp.false):
            raise


def _chosen(context: Context, expr: Expr) -> Expr:
    """The expression without cases, save under a bound variable."""
    if binds(expr):
        return expr
    if normal.branches(expr):
        return _chosen(context, normal.branch(context, expr))
    args = [_chosen(context, arg) for arg in expr.args]
    chosen = _unevaluated(expr, args)
    if isinstance(expr, Expr) and chosen is not expr:  # what sympy erased, as in 0*log(x), must have a value
        erased = sp.Tuple(*args).atoms(*_MAY_LACK_A_VALUE) - chosen.atoms(*_MAY_LACK_A_VALUE)
        context.require(sp.And(*map(finite, erased)))
    return chosen


def _past_zero_powers(context: Context, expr: Expr) -> Expr:
    """A density at an end of its support is its limit there: 0**0 is 1, and 0**-0.5 is infinite."""
    if binds(expr) or (not expr.has(oo) and all(power.exp.is_Integer for power in expr.atoms(sp.Pow))):
        return expr
    args = [_past_zero_powers(context, arg) for arg in expr.args]
    if expr.is_Pow and not expr.exp.is_Integer and _is_zero(context, args[0]):
        return (oo, sp.S.One, sp.S.Zero)[1 + limits.sign_of(context, args[1])]
    if isinstance(expr, sp.log) and args[0] == oo:
        return oo
    if expr.is_Mul and oo in args and context.proves(sp.And(*(arg > 0 for arg in args if arg != oo))):
        return oo
    return _unevaluated(expr, args)


def _is_zero(context: Context, value: Expr) -> bool:
    with suppress(Split, Unproved):
        return context.normal(value).constant == 0
    return False


def _with_values(expr: Expr, values: dict[Expr, Expr]) -> Expr:
    if binds(expr):
        return values.get(expr, expr)
    return _unevaluated(expr, [_with_values(arg, values) for arg in expr.args])


def _unevaluated(expr: Expr, args: list[Expr]) -> Expr:
    """sympy would absorb a term that has no value into an infinity."""
    infinite = isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.Function) and sp.Tuple(*args).has(oo, -oo)
    return expr.func(*args, evaluate=False) if infinite else rebuild(expr, args)


def _value(case: _Case, total: Binder, plan: Plan) -> Expr:
    if isinstance(total, expected):
        case.context.require_sound(total.law)
    whole = case.context.prepare(over_the_line(total))
    if not plan.antiderivatives and _is_zero(case.context, sp.Add(whole.hi, -whole.lo, evaluate=False)):
        return sp.S.Zero
    intervals = list(pairwise([whole.lo, *plan.cuts, whole.hi]))
    x = _inside(case.context, -oo, oo)[1]
    body = whole.at(x)
    pieces = [(_throughout(_inside(case.context, lo, hi)[0], x, body), lo, hi) for lo, hi in intervals]
    bounded = [piece for piece in pieces if not piece[0].has(oo, -oo)]
    tails = {case.find(_tail, f, x, *end) for f, lo, hi in bounded for end in ((lo, 1), (hi, -1))} - {0}
    tails |= {_infinite(case.context, *piece) for piece in pieces if piece not in bounded}
    if len(tails) == 2:
        raise Unproved(f"{total} has no value")
    if tails:
        for f, lo, hi in bounded:
            case.find(_continuous, f, lo, hi)
        return tails.pop() * oo
    parts = []
    for (f, lo, hi), found in zip(pieces, plan.antiderivatives, strict=True):
        primitive = substitute(found, {plan.variable: x})
        case.find(_differentiates_to, primitive, f, lo, hi)
        parts += [
            way * case.find(limits.value, limit(primitive, x, end, -way)) for end, way in ((hi, 1), (lo, -1))
        ]
    return sp.Add(*parts)


def _inside(context: Context, lo: Expr, hi: Expr) -> tuple[Context, sp.Symbol]:
    """Any point strictly between the two ends, which must be in order."""
    if lo == oo or hi == -oo:
        raise Unproved("the cuts must be finite")
    for end in (lo, hi):
        context.require_sound(end)
    anywhere, x = context.enter(("reals",), "x")
    bounds = [sp.Lt(a, b, evaluate=False) for a, b in ((lo, x), (x, hi)) if a != -oo and b != oo]
    context.require(len(bounds) < 2 or sp.Lt(lo, hi, evaluate=False))
    return anywhere.assume(*bounds), x


def _throughout(inside: Context, x: sp.Symbol, body: Expr) -> Expr:
    """The one formula without cases that the integrand has on a piece."""
    try:
        return _chosen(inside, body)
    except Split as split:
        if x not in split.condition.free_symbols:
            raise
        truth = inside.proves(split.condition)
        inside.require(truth or sp.Not(split.condition))
        return _throughout(inside.case(split.condition, truth), x, body)


def _tail(context: Context, f: Expr, x: sp.Symbol, end: Expr, side: int) -> int:
    return limits.approach(context, x, end, side).divergence(f)


def _infinite(context: Context, f: Expr, lo: Expr, hi: Expr) -> int:
    """The sign of an integrand that is infinite on the whole of a piece."""
    inside, _ = _inside(context, lo, hi)
    for sign in (1, -1):
        if inside.proves(sp.Eq(f, sign * oo, evaluate=False)):
            return sign
    raise Unproved(f"{f} is not known to be infinite from {lo} to {hi}")


def _continuous(context: Context, f: Expr, lo: Expr, hi: Expr) -> Expr:
    inside, x = _inside(context, lo, hi)
    return calculus.near(inside, f, x, x)


def _differentiates_to(context: Context, primitive: Expr, f: Expr, lo: Expr, hi: Expr) -> bool:
    inside, x = _inside(context, lo, hi)
    slope = calculus.slope(inside, primitive, x, x)
    if not slope.has(sp.erf) or (inside.normal(slope) - inside.normal(f)).constant == 0:
        inside.require(sp.Eq(slope, f, evaluate=False))
    else:  # exp(a) exp(b) meets exp(a + b) in the normal form only if a and b have simple denominators
        inside.require(sp.Eq(sp.powsimp(sp.expand_mul(slope, deep=True), combine="exp"), f, evaluate=False))
    return True
