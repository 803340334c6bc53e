"""The code of integrals, limits, derivatives and conditions on a whole interval."""

from bisect import bisect, insort
from collections import deque
from typing import Any

import sympy as sp
from flint import acb, arb, ctx, fmpq
from sympy.core.relational import Relational

from numeric.balls import primitives as p
from numeric.balls.arithmetic import (
    INF,
    UNKNOWN,
    ZERO,
    Infinity,
    Number,
    Truth,
    compare,
    exp,
    hull,
    is_finite,
    is_known,
    is_point,
    is_zero,
    total,
)
from numeric.balls.germs import Germ, values_of
from numeric.balls.intervals import Interval
from numeric.balls.pieces import Hopeless, Mark, Panel, Piecemeal
from numeric.balls.polar import Polar, rectangle
from numeric.balls.quadrature import integrate
from numeric.balls.scope import Builder, Code, Environment, Scope
from theorems import vocabulary as v
from theorems.vocabulary.node import rebuild

_MOST_LOST_BITS = 28
_MOST_TRIALS = 2000


def _is_real(x: Number) -> bool:
    return type(x) is Infinity or (is_point(x) and is_finite(x))


def _integral(expr: p.signed_integral, scope: Scope) -> Code:
    body, x = expr.body, expr.variable
    if any(x in inner.free_symbols for inner in body.atoms(p.signed_integral)) and not body.has(sp.floor):
        return lambda _: UNKNOWN  # an inner integral that could not be separated
    function = Piecemeal(body, x, scope)
    symbols = body.free_symbols - {x}
    parameters, first, last = (scope.compile(part) for part in (sp.Tuple(*symbols), expr.lo, expr.hi))
    running, upper = isinstance(expr, p.running_integral), expr.hi in scope.variables
    memory = scope.home(symbols | (expr.lo if upper else expr.hi).free_symbols).kept(lambda _: [])

    def between(env: Environment, lo: Mark, hi: Mark, tolerance: Number = ZERO) -> Number:
        if compare(lo[0], hi[0]) == 1:
            return -between(env, hi, lo, tolerance)
        rays, slivers = function.cut(env, lo, hi)
        heights = (
            Interval.of(function.anywhere(env, sliver)) * (sliver.hi - sliver.lo) for sliver in slivers
        )
        return integrate(rays, tolerance) + total(values_of(height) * arb(0, 4) for height in heights)

    def onwards(env: Environment, lo: Number, hi: Number) -> Number:
        """An integral that is asked for at many limits goes on from a neighbouring one."""
        known, end, result = memory(env), hi if upper else lo, UNKNOWN
        if neighbour := _neighbour(known, end):
            start, old = neighbour
            result = old + between(env, (start, None), (end, None), old.rad() / 16) * (1 if upper else -1)
        if type(result) is arb and result.rel_accuracy_bits() < ctx.prec - _MOST_LOST_BITS:
            result = between(env, (lo, expr.lo), (hi, expr.hi))
        if is_finite(end) and is_finite(result):
            insort(known, (end, arb(result)), key=_position)
        return result

    def run(env: Environment) -> Number:
        lo, hi = first(env), last(env)
        if not all(type(x) is tuple or _is_real(x) for x in (lo, hi, *parameters(env))):
            return UNKNOWN
        try:
            return onwards(env, lo, hi) if running else between(env, (lo, expr.lo), (hi, expr.hi))
        except Hopeless:
            return UNKNOWN

    return run


def _position(entry: tuple[Number, arb]) -> arb:
    return arb(entry[0]).mid()


def _neighbour(known: list[tuple[Number, arb]], end: Number) -> tuple[Number, arb] | None:
    """The nearest known value, unless the one on the other side is far more accurate."""
    if not known or not is_finite(end):
        return None
    at = bisect(known, arb(end).mid(), key=_position)
    near, *other = sorted(known[max(0, at - 1) : at + 1], key=lambda entry: abs(_position(entry) - end).mid())
    return other[0] if other and other[0][1].rad() * 256 < near[1].rad() else near


def _along(expr: p.along, scope: Scope) -> Code:
    value, free_slope = map(scope.inner(expr.variable).compile, expr.curve)
    point, slope = scope.compile(expr.point), scope.compile(expr.slope)

    def run(env: Environment) -> Number:
        def at(s: Number) -> Number:
            return value((*env, {0: s}))

        s = rectangle(point(env))
        if type(s) is acb:
            if type(direct := at(s)) is Polar and direct.is_finite():
                return direct
            return at(s.real.mid()) + rise * (s - s.real.mid()) if is_finite(rise := slope(env)) else UNKNOWN
        if type(s) is Interval:
            rise = Interval.of(free_slope((*env, {0: s})))
            if type(rise) is Interval and (rise.lo >= 0 or rise.hi <= 0):
                return s.monotone(at)
            middle = s.ball().mid()
            return at(middle) + slope(env) * (s - middle)
        direct = at(s)
        if type(s) is not Germ or type(direct) is fmpq or (type(direct) is Germ and direct.sign):
            return direct
        centre, moving = s.split()
        if type(moving) is not Germ or len(moving.terms) > 1:
            return direct
        ((monomial, scale),) = moving.terms
        rate = slope(env) * moving * monomial.rate
        if type(rate) is Germ and is_known(rest := rate.remaining()):
            return at(s.limit() if s.is_large() else centre) - rest
        start = at(centre + scale * exp(monomial.rate * s.stretch.start))
        return start + rate.accumulated() if type(rate) is Germ else start if is_zero(rate) else direct

    return run


def _mean_value(expr: p.mean_value, scope: Scope) -> Code:
    body = scope.inner(expr.variable).compile(expr.body)
    first, last = scope.compile(expr.lo), scope.compile(expr.hi)

    def run(env: Environment) -> Number:
        a, b = rectangle(first(env)), rectangle(last(env))
        if is_point(a) and is_point(b):
            return UNKNOWN
        values = body((*env, {0: acb(a).union(acb(b)) if acb in (type(a), type(b)) else hull(a, b)}))
        return values.averaged() if type(values) is Polar else values

    return run


def _limit(expr: v.limit, scope: Scope) -> Code:
    function, point = Piecemeal(expr.body, expr.variable, scope), scope.compile(expr.point)

    def run(env: Environment) -> Number:
        end = point(env)
        if not _is_real(end):
            return UNKNOWN
        way = -end.sign if type(end) is Infinity else int(expr.side)
        marks = [(end, expr.point), (ZERO if type(end) is Infinity else end + way, None)][::way]
        try:
            rays, slivers = function.cut(env, *marks)
        except Hopeless:
            return UNKNOWN
        ray, far = rays[0 if way > 0 else -1], fmpq(2) ** ctx.prec
        if slivers or not (ray.length is INF or ray.anchor is end):
            return UNKNOWN
        germs = (Panel(ray, far, INF) if ray.length is INF else Panel(ray, ZERO, 1 / far)).at_end()
        found = germs[0] if germs else UNKNOWN
        return found.limit() if type(found) is Germ else found

    return run


def _derivative(expr: v.derivative, scope: Scope) -> Code:
    """The derivative of the formula in force at a point that is not where formulas meet."""
    x = expr.variable

    def slope(part: sp.Basic) -> sp.Basic:
        if x not in part.free_symbols:
            return sp.S.Zero
        match part:
            case sp.Symbol():
                return sp.S.One
            case p.choice(args=(condition, then, otherwise)):
                moving = (r for r in condition.atoms(Relational) if x in r.free_symbols)
                clear = sp.And(*(sp.Ne(*r.args, evaluate=False) for r in moving))
                return p.choice(clear, p.choice(condition, slope(then), slope(otherwise)), p.unknown())
            case p.either():
                return slope(part.args[0])
            case v.weigh(args=(weight, value)):
                return slope(weight) * value + weight * slope(value)
            case v.summed() if x not in part.lo.free_symbols | part.hi.free_symbols:
                return rebuild(part, [slope(part.body), *part.args[1:]])
            case p.along():
                return part.slope * slope(part.point)
            case sp.Add() | sp.Mul() | sp.Pow() | sp.Function():
                names = {sp.Dummy(): arg for arg in part.args if x in arg.free_symbols}
                general = part.func(
                    *({arg: name for name, arg in names.items()}.get(arg, arg) for arg in part.args)
                )
                return sp.Add(
                    *(general.diff(name).xreplace(names) * slope(arg) for name, arg in names.items())
                )
        return p.unknown()

    body, point = scope.inner(x).compile(slope(expr.body)), scope.compile(expr.point)
    return lambda env: body((*env, {0: point(env)}))


def _throughout(expr: Any, scope: Scope) -> Code:
    """A condition on an interval, decided by bisection. `forall` also looks at the points between pieces."""
    function = Piecemeal(expr.body, expr.variable, scope)
    limits = expr.args[2:] or (-sp.oo, sp.oo)
    codes, everywhere = [scope.compile(limit) for limit in limits], isinstance(expr, v.forall)

    def run(env: Environment) -> Truth:
        marks = [(code(env), limit) for code, limit in zip(codes, limits, strict=True)]
        if not all(_is_real(x) for x, _ in marks):
            return None
        if compare(marks[0][0], marks[1][0]) in (0, 1):
            return True
        try:
            rays, slivers = function.cut(env, *marks)
        except Hopeless:
            return None
        doubts = [*slivers, *(ray.anchor for ray in rays if everywhere)]
        truths = [function.anywhere(env, x) for x in doubts]
        if everywhere and False in truths:
            return False
        panels, certain = deque(panel for ray in rays for panel in ray.panels()), all(truths)
        for _ in range(_MOST_TRIALS):
            if not panels:
                return certain or None
            panel = panels.popleft()
            truth = None if panel.far is INF else panel.throughout()
            if truth is None and (germs := panel.at_end()):
                truth = germs[0]
            if truth is False:
                return False
            if truth is None:
                halves = panel.halves(boldly=True)
                panels += halves
                certain = certain and bool(halves)
        return None

    return run


BUILDERS: dict[type, Builder] = {
    p.signed_integral: _integral,
    p.along: _along,
    p.mean_value: _mean_value,
    v.limit: _limit,
    v.derivative: _derivative,
    v.forall: _throughout,
    v.almost_everywhere: _throughout,
}
