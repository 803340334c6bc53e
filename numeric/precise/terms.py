"""The rules for numbers, vectors and laws. A term that has a definition is evaluated by it."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial, reduce

import sympy as sp
from flint import fmpq
from sympy.core.function import AppliedUndef

from numeric.precise import forms, laws, scalars
from numeric.precise.calculus import add_up, differentiate, integers, integrate, take_limit
from numeric.precise.forms import OPAQUE, plus, times, varies
from numeric.precise.laws import Distribution
from numeric.precise.plans import Frame, Rule, body_of, plan, rule, variables_of
from numeric.precise.scalars import HALF, INF, ONE, ZERO, Value
from numeric.precise.truths import Truth, chosen
from numeric.precise.work import TOO_LONG, Exhausted, Settings, Undefined, Unknown, work
from theorems import vocabulary as v
from theorems.vocabulary.abstract import Arbitrary
from theorems.vocabulary.node import Law, Term
from theorems.vocabulary.scores import OverThresholds

CONSTANT_STEPS = 2_000_000


def value_of(given: sp.Basic) -> Value:
    """What a variable is set to: a number, a vector, a law or a `Lambda`."""
    if given.is_Rational:
        return fmpq(given.p, given.q)
    if isinstance(given, sp.Tuple):
        return tuple(map(value_of, given))
    if isinstance(given, sp.Lambda):
        body = plan(given.expr)
        return lambda *args: body(Frame(dict(zip(given.variables, args, strict=True))))
    return laws.instantiated(given, value_of) if isinstance(given, Law) else plan(given)(Frame({}))


def applied(function: Callable[..., Value], *args: sp.Basic) -> Rule:
    """The rule that evaluates the arguments, and passes them on."""
    match parts := list(map(plan, args)):
        case [x]:
            return lambda frame: function(x(frame))
        case [x, y]:
            return lambda frame: function(x(frame), y(frame))
    return lambda frame: function(*[part(frame) for part in parts])


def _entry(vector: Value, index: Value) -> Value:
    entries, k = laws.coordinates(vector), forms.floor(index)
    if k is OPAQUE:
        return OPAQUE
    if not (type(index) is fmpq and k == index and 0 <= k < len(entries)):
        raise Undefined("an index is out of range")
    return entries[int(k)]


def _step(below: Value, at: Value, above: Value, x: Value) -> Value:
    direction = forms.sign(x) if varies(x) else scalars.settled_sign(x)
    return OPAQUE if direction is OPAQUE else (below, at, above)[direction + 1]


def _smooth(function: Callable[..., Value], *args: Value) -> Value:
    return OPAQUE if any(map(varies, args)) else function(*args)


def _energy_score(members: Value, y: Value) -> Value:
    def mean_distance(point: Value) -> Value:
        squares = (add_up(times(x, x) for x in laws.coordinates(laws.offset(m, point))) for m in members)
        return add_up(forms.power(square, HALF) for square in squares) * fmpq(1, len(members))

    return mean_distance(y) - add_up(map(mean_distance, members)) * fmpq(1, 2 * len(members))


OPERATIONS: dict[type, Callable[..., Value]] = {
    sp.Add: lambda *terms: reduce(plus, terms),
    sp.Mul: lambda *factors: reduce(times, factors),
    sp.Pow: forms.power,
    sp.log: forms.log,
    sp.exp: partial(_smooth, scalars.exp),
    sp.Abs: forms.absolute,
    sp.floor: forms.floor,
    sp.ceiling: lambda x: -forms.floor(-x),
    sp.Mod: lambda x, m: x - times(m, forms.floor(times(x, forms.power(m, -ONE)))),
    sp.Max: laws.largest,
    sp.Min: lambda *args: -laws.largest(*(-x for x in args)),
    sp.sign: partial(_step, -ONE, ZERO, ONE),
    sp.Heaviside: lambda x, at=HALF: _step(ZERO, at, ONE, x),
    sp.KroneckerDelta: lambda i, j: _step(ZERO, ONE, ZERO, i - j),
    sp.Tuple: lambda *items: items,
    v.size: lambda vector: fmpq(len(vector)),
    v.entry: _entry,
    v.coordinate: _entry,
    v.distance: lambda first, second, _: laws.distance(first, second),
    v.offset: lambda point, origin, _: laws.offset(point, origin),
    v.energy_score: _energy_score,
    v.total_variation: Distribution.total_variation,
    **{
        query: partial(lambda name, law, *args: law.ask(name, *args), query.__name__)
        for query in (v.cdf, v.sf, v.pdf, v.mass, v.box_mass)
    },
}
for _kind, _operation in OPERATIONS.items():
    rule.register(_kind, partial(lambda operation, expr: applied(operation, *expr.args), _operation))


@rule.register
def _(expr: sp.Function) -> Rule:
    if isinstance(expr, AppliedUndef):
        arguments = applied(lambda *args: args, *expr.args)
        return lambda frame: frame.lookup(expr.func)(*arguments(frame))
    return applied(partial(_smooth, lambda *args: scalars.call(expr.func, list(args))), *expr.args)


@rule.register
def _(expr: sp.AtomicExpr) -> Rule:
    if expr.is_Symbol:
        return lambda frame: frame.lookup(expr)
    if expr.is_Rational or expr in (sp.oo, -sp.oo):
        value = scalars.from_sympy(expr)
        return lambda _: value

    def constant(_: Frame) -> Value:
        if not expr.is_NumberSymbol:
            raise Undefined(f"{expr} is not a real number")
        return scalars.call(expr, [])

    return constant


@rule.register
def _(expr: Law) -> Rule:
    return (lambda frame: frame.lookup(expr)) if isinstance(expr, Arbitrary) else partial(Distribution, expr)


@rule.register
def _(expr: Term) -> Rule:
    return rule.dispatch(object)(expr) if (definition := expr.definition()) is None else plan(definition)


@rule.register
def _(expr: v.weigh) -> Rule:
    weight, value = map(plan, expr.args)
    return lambda frame: laws.weighed(weight(frame), partial(value, frame))


@rule.register
def _(expr: sp.Piecewise) -> Rule:
    branches = [(plan(value), plan(condition)) for value, condition in expr.args]

    def choose(frame: Frame) -> Value:
        opaque = False
        for value, condition in branches:
            if (truth := condition(frame)) is OPAQUE or (opaque and truth is not Truth.FALSE):
                opaque = True
                with suppress(Unknown, Undefined):
                    value(frame)  # for the cuts that it makes
                if truth is Truth.TRUE:
                    break
            elif chosen(truth):
                return value(frame)
        if not opaque:
            raise Undefined("no branch applies")
        return OPAQUE

    return choose


def binding(operation: Callable[..., Value], term: sp.Basic, variable: sp.Symbol, *rest: sp.Basic) -> Rule:
    """The rule that passes on a binder's body, as a function, and its other arguments."""
    body, others = body_of(term, variable), applied(lambda *args: args, *rest)
    return lambda frame: operation(body(frame), *others(frame))


def _sum(f: Callable[[Value], Value], lo: Value, hi: Value) -> Value:
    return OPAQUE if lo is OPAQUE or hi is OPAQUE else add_up(map(f, integers(lo, hi)), endless=hi is INF)


rule.register(v.summed, lambda expr: binding(_sum, *expr.args))
rule.register(v.derivative, lambda expr: binding(differentiate, *expr.args))
rule.register(v.limit, lambda expr: binding(take_limit, *expr.args))


@rule.register
def _(expr: v.expected) -> Rule:
    if not isinstance(expr.law, Law):
        return plan(expr.definition())
    nested, score, y = binding(lambda f, law: law.expect(f), *expr.args), expr.body, expr.variable
    if not (isinstance(score, OverThresholds) and score.y == y and score.count(y) == 1):
        return _remembered(expr, nested)
    # A loss is not negative, so the two integrals may be taken in either order. Unless the law is
    # all atoms, this order spares a quadrature within a quadrature.
    thresholds = score.definition()
    swapped = plan(thresholds.func(v.expected(thresholds.body, y, expr.law), *thresholds.args[1:]))
    law = plan(expr.law)
    return _remembered(expr, lambda frame: (swapped if law(frame).has_density else nested)(frame))


rule.register(v.integral, lambda expr: _remembered(expr, binding(integrate, *expr.args)))


def _remembered(expr: sp.Basic, compute: Rule) -> Rule:
    """An integral without variables is the same in every instance. Its cost is not charged to one."""
    if variables_of(expr):
        return compute

    @lru_cache
    def constant(_: Settings) -> tuple[Value, bool, bool]:
        before = work.steps_left, work.estimated, work.integrated
        work.steps_left, work.estimated, work.integrated = CONSTANT_STEPS, False, False
        try:
            return compute(Frame({})), work.estimated, work.integrated
        except (Unknown, Exhausted) as reason:
            return Unknown(str(reason) or TOO_LONG), True, work.integrated
        finally:
            work.steps_left, work.estimated, work.integrated = before

    def recall(_: Frame) -> Value:
        value, estimated, integrated = constant(work.settings)
        work.estimated |= estimated
        work.integrated |= integrated
        if isinstance(value, Unknown):
            raise Unknown(*value.args)
        return value

    return recall
