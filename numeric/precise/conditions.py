"""The rules for relations, connectives, quantifiers and predicates."""

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy as sp
from flint import fmpq
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from numeric.precise.calculus import Function, differentiate, sweep, take_limit
from numeric.precise.forms import OPAQUE, plus, varies
from numeric.precise.laws import Distribution
from numeric.precise.plans import Frame, Rule, plan, rule
from numeric.precise.scalars import INF, NEG_INF, ZERO, Infinity, Value, is_zero
from numeric.precise.terms import applied, binding
from numeric.precise.truths import (
    Truth,
    all_of,
    any_of,
    attempt,
    compare,
    for_each,
    has_root,
    somewhere,
    throughout,
    truth,
)
from numeric.precise.work import Undefined, Unknown, work
from theorems import vocabulary as v
from theorems.vocabulary.node import Law


def _guarded(decide: Rule) -> Rule:
    return lambda frame: attempt(partial(decide, frame))


@rule.register
def _(expr: BooleanAtom) -> Rule:
    return lambda _: truth(bool(expr))


@rule.register
def _(expr: Relational) -> Rule:
    return _guarded(applied(partial(compare, expr.rel_op), *expr.args))


def _connective(combine: Callable[..., Any], expr: sp.Basic) -> Rule:
    parts = list(map(plan, expr.args))
    return lambda frame: combine(part(frame) for part in parts)


def _implies(parts: Any) -> Any:
    return any_of(part if position else -part for position, part in enumerate(parts))


def _equivalent(parts: Any) -> Any:
    truths = list(parts)
    return any_of([all_of(truths), -any_of(truths)])


def _if_then_else(parts: Any) -> Any:
    condition, then, otherwise = parts
    return any_of([all_of([condition, then]), all_of([-condition, otherwise])])


rule.register(sp.And, partial(_connective, all_of))
rule.register(sp.Or, partial(_connective, any_of))
rule.register(sp.Not, partial(_connective, lambda parts: -next(parts)))
rule.register(sp.Implies, partial(_connective, _implies))
rule.register(sp.Equivalent, partial(_connective, _equivalent))
rule.register(sp.ITE, partial(_connective, _if_then_else))
rule.register(sp.Xor, lambda expr: plan(expr.to_nnf(False)))


class _Fails(Exception):
    pass


def _almost_surely(condition: Function, law: Distribution) -> Any:
    """The expectation of 0 visits each atom and each cell that has mass."""
    least = Truth.TRUE

    def visit(x: Value) -> Value:
        nonlocal least
        if (found := condition(x)) is OPAQUE:
            return OPAQUE
        if found is Truth.FALSE:
            raise _Fails
        if found is Truth.UNKNOWN and work.unknown:
            raise Unknown(work.unknown)  # which quadrature forgives far out in a tail
        least = min(least, found)
        return ZERO

    try:
        return OPAQUE if law.expect(visit) is OPAQUE else least
    except _Fails:
        return Truth.FALSE


def _same(first: Distribution, second: Distribution) -> Any:
    def agree(query: str, x: Value) -> Any:
        return attempt(lambda: compare("==", first.ask(query, x), second.ask(query, x)))

    if first.dimension == 1:
        return throughout(partial(agree, "cdf"), NEG_INF, INF, everywhere=False)
    return _almost_surely(lambda x: agree("pdf" if is_zero(first.ask("mass", x)) else "mass", x), first)


def _smooth(f: Function, x: Value) -> Any:
    """It has a derivative at the point, and takes the same branches on both sides."""
    if differentiate(f, x) is OPAQUE:
        return OPAQUE
    step = fmpq(1, 2 ** (work.settings.bits // 2))
    if len(list(sweep(f, plus(x, -step), plus(x, step)))) > 1:
        raise Unknown("a function changes its formula at the point")
    return Truth.TRUE


def _converges(f: Function, value: Value) -> Any:
    return compare("==", take_limit(f, INF, -1), value)


for _kind, _decide in {
    v.forall: partial(throughout, lo=NEG_INF, hi=INF, everywhere=True),
    v.almost_everywhere: partial(throughout, everywhere=False),
    v.every: for_each,
    v.almost_surely: _almost_surely,
    v.smooth: _smooth,
    v.converges: _converges,
}.items():
    rule.register(_kind, partial(lambda decide, expr: _guarded(binding(decide, *expr.args)), _decide))


@rule.register
def _(expr: v.exists) -> Rule:
    """Samples would miss the root of an equation, so that is searched for."""
    ways = [_guarded(binding(somewhere, *expr.args))]
    if isinstance(expr.body, sp.Eq):
        ways.insert(0, _guarded(binding(has_root, expr.body.lhs - expr.body.rhs, *expr.args[1:])))
    return lambda frame: next(
        (found for way in ways if (found := way(frame)) is not Truth.UNKNOWN), Truth.UNKNOWN
    )


@rule.register
def _(expr: v.same) -> Rule:
    return _guarded(applied(_same, *expr.args)) if isinstance(expr.first, Law) else plan(expr.definition())


@rule.register
def _(expr: v.finite) -> Rule:
    term = plan(expr.value)

    def decide(frame: Frame) -> Any:
        try:
            value = term(frame)
        except Undefined:
            return Truth.FALSE
        return (
            OPAQUE
            if varies(value) and (value is OPAQUE or value.logs)
            else truth(type(value) is not Infinity)
        )

    return _guarded(decide)
