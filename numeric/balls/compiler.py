"""Turns an expression in primitives into a tree of closures."""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import chain, combinations
from operator import add, mul
from typing import Any

import sympy as sp
from flint import acb, arb, ctx, fmpq
from sympy.codegen.cfunctions import expm1
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanAtom

from numeric.balls import calculus, incomplete, lattice
from numeric.balls import primitives as p
from numeric.balls.arithmetic import (
    HALF,
    UNKNOWN,
    ZERO,
    Infinity,
    Number,
    Truth,
    compare,
    hull,
    is_finite,
    is_known,
    is_zero,
    log_ratio,
    power,
    sign,
    total,
)
from numeric.balls.ensembles import Members
from numeric.balls.functions import CONSTANTS, FUNCTIONS
from numeric.balls.germs import Germ
from numeric.balls.intervals import Interval
from numeric.balls.polar import rectangle
from numeric.balls.scope import Builder, Code, Environment, Scope
from numeric.balls.special import erfc, far_erfcx
from theorems import vocabulary as v

_SIGNS = {"==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


def build(expr: sp.Basic, scope: Scope) -> Code:
    """The code of one node. What has no rule here cannot be told."""
    if expr in CONSTANTS:
        constant = CONSTANTS[expr]
        return lambda _: constant()
    if expr.is_Rational or isinstance(expr, BooleanAtom):
        value = fmpq(expr.p, expr.q) if expr.is_Rational else bool(expr)
        return lambda _: value
    for kind in type(expr).__mro__:
        if kind in _BUILDERS:
            return _BUILDERS[kind](expr, scope)
        if kind in _OPERATIONS:
            return _call(_OPERATIONS[kind], [scope.compile(arg) for arg in expr.args])
    return lambda _: None if isinstance(expr, Boolean) else UNKNOWN


def _call(function: Callable[..., Any], args: list[Code]) -> Code:
    match args:
        case [x]:
            return lambda env: function(x(env))
        case [x, y]:
            return lambda env: function(x(env), y(env))
    return lambda env: function(*[arg(env) for arg in args])


def _folded(operation: Callable[[Any, Any], Any], args: Iterable[Code]) -> Code:
    return reduce(lambda first, second: _call(operation, [first, second]), args)


def _sum(expr: sp.Add, scope: Scope) -> Code:
    if len(expr.args) > 50:
        return _call(lambda *terms: total(terms), [scope.compile(arg) for arg in expr.args])
    constant, rest = expr.as_coeff_Add()
    if constant in (1, -1) and isinstance(growth := -constant * rest, sp.exp):
        return scope.compile(sp.Mul(-constant, expm1(growth.args[0], evaluate=False), evaluate=False))
    plus = [term for term in expr.args if isinstance(term, sp.log)]
    minus = [term for term in expr.args if term.is_Mul and isinstance(-term, sp.log)]
    pairs = list(zip(plus, minus, strict=False))
    ratios = [_call(log_ratio, [scope.compile(a.args[0]), scope.compile((-b).args[0])]) for a, b in pairs]
    others = [scope.compile(term) for term in expr.args if not any(term in pair for pair in pairs)]
    return _folded(add, ratios + others)


def _erfc(expr: sp.erfc, scope: Scope) -> Code:
    argument, square = scope.compile(expr.args[0]), scope.compile(expr.args[0] ** 2)
    return lambda env: (
        x.far_erfc(square(env)) if type(x := argument(env)) is Germ and x.is_large() else erfc(rectangle(x))
    )


def _choice(expr: p.choice, scope: Scope) -> Code:
    condition, then, otherwise = map(scope.compile, expr.args)

    def run(env: Environment) -> Number:
        if (truth := condition(env)) is not None:
            return then(env) if truth else otherwise(env)
        return UNKNOWN if _is_complex(env) else hull(then(env), otherwise(env))

    return run


def _is_complex(env: Environment) -> bool:
    """Whether analyticity is being tested, which a union of branches must fail."""
    return any(type(frame.get(0)) is acb for frame in env)


def _either(expr: p.either, scope: Scope) -> Code:
    ways = [scope.compile(way) for way in expr.args]

    def run(env: Environment) -> Number:
        found = []
        for way in ways:
            x = way(env)
            if x.rel_accuracy_bits() > ctx.prec - 16 if type(x) is arb else sign(x) is not None:
                return x
            found.append(x)
        return min(found, key=_width)

    return run


def _width(x: Number) -> Number:
    x = x.ball() if type(x) is Interval else x
    return arb.pos_inf() if not is_known(x) else x.rad() if type(x) in (arb, acb) else 0


def _weigh(expr: v.weigh, scope: Scope) -> Code:
    weight, value = map(scope.compile, expr.args)
    return lambda env: ZERO if is_zero(w := weight(env)) or is_zero(x := value(env)) else w * x


def _relation(expr: Relational, scope: Scope) -> Code:
    signs = _SIGNS[expr.rel_op]

    def decide(left: Number, right: Number) -> Truth:
        if (order := compare(left, right)) is not None:
            return order in signs
        if type(gap := left - right) is Interval and (gap.lo >= 0 or gap.hi <= 0):
            outcomes = {0 in signs, (1 if gap.lo >= 0 else -1) in signs}
            return outcomes.pop() if len(outcomes) == 1 else None
        return None

    return _call(decide, [scope.compile(side) for side in expr.args])


def _all(truths: Iterable[Truth]) -> Truth:
    result: Truth = True
    for truth in truths:
        if truth is False:
            return False
        result = result and truth
    return result


def _not(truth: Truth) -> Truth:
    return None if truth is None else not truth


def _connective(rule: Callable[[Iterable[Truth]], Truth]) -> Builder:
    def build(expr: sp.Basic, scope: Scope) -> Code:
        parts = [scope.compile(arg) for arg in expr.args]
        return lambda env: rule(part(env) for part in parts)

    return build


def _if_then_else(expr: sp.ITE, scope: Scope) -> Code:
    test, yes, no = expr.args
    return scope.compile((~test | yes) & (test | no))


def _over_integers(combine: Callable[[Iterable[Any]], Any], unknown: Any) -> Builder:
    def build(expr: Any, scope: Scope) -> Code:
        body, integers = scope.inner(expr.variable).compile(expr.body), _integers(expr, scope)
        return lambda env: (
            unknown if (ks := integers(env)) is None else combine(body((*env, {0: fmpq(k)})) for k in ks)
        )

    return build


def _integers(expr: Any, scope: Scope) -> Code:
    """The range of a binder, or None if its ends are not known."""
    ends = sp.ceiling(expr.lo, evaluate=False), sp.floor(expr.hi, evaluate=False)
    return _call(
        lambda lo, hi: range(int(lo), int(hi) + 1) if type(lo) is fmpq and type(hi) is fmpq else None,
        [scope.compile(end) for end in ends],
    )


def _summed(expr: v.summed, scope: Scope) -> Code:
    """Where only the upper end has moved on, as in a cumulative probability, the last sum is carried on."""
    body, integers = scope.inner(expr.variable).compile(expr.body), _integers(expr, scope)
    home = scope.home((expr.body.free_symbols - {expr.variable}) | expr.lo.free_symbols)
    latest = home.kept(lambda _: [])

    def run(env: Environment) -> Number:
        if (ks := integers(env)) is None:
            return UNKNOWN
        last = latest(env)
        done, so_far = last if last and last[0] <= ks.stop else (ks.start, ZERO)
        so_far = total(chain([so_far], (body((*env, {0: fmpq(k)})) for k in range(done, ks.stop))))
        last[:] = max(ks.start, ks.stop), so_far
        return so_far

    return run


def _entry(vector: tuple[Number, ...], index: Number) -> Number:
    fits = type(index) is fmpq and index.q == 1 and 0 <= index < len(vector)
    return vector[int(index)] if fits else UNKNOWN


def _is_finite(x: Number) -> Truth:
    return False if type(x) is Infinity else is_finite(x) or None


def _flattened(items: Iterable[Any]) -> list[Number]:
    return [x for item in items for x in (item if isinstance(item, list) else [item])]


def _table(kind: type, counts: int) -> Callable[..., Any]:
    """A lattice law, whose first few parameters must be known to be whole numbers."""
    return lambda *args: (
        kind(*map(rectangle, args))
        if all(type(n) is fmpq and n.q == 1 for n in args[:counts]) and all(map(is_finite, args))
        else None
    )


def _ask(query: str) -> Callable[[Any, Number], Number]:
    return lambda table, x: getattr(table, query)(rectangle(x)) if table and is_known(x) else UNKNOWN


def _energy_score(members: tuple[tuple[Number, ...], ...], y: tuple[Number, ...]) -> Number:
    def distance(first: tuple[Number, ...], second: tuple[Number, ...]) -> Number:
        return power(total((a - b) * (a - b) for a, b in zip(first, second, strict=True)), HALF)

    share = fmpq(1, len(members))
    spread = total(distance(*pair) for pair in combinations(members, 2))
    return (total(distance(member, y) for member in members) - spread * share) * share


_BUILDERS: dict[type, Builder] = {
    sp.Add: _sum,
    sp.Mul: lambda expr, scope: _folded(mul, map(scope.compile, expr.args)),
    sp.erfc: _erfc,
    p.choice: _choice,
    p.either: _either,
    v.weigh: _weigh,
    v.summed: _summed,
    p.listed: _over_integers(_flattened, [UNKNOWN]),
    v.every: _over_integers(_all, None),
    Relational: _relation,
    sp.And: _connective(_all),
    sp.Or: _connective(lambda truths: _not(_all(map(_not, truths)))),
    sp.Implies: lambda expr, scope: scope.compile(sp.Or(sp.Not(expr.args[0]), expr.args[1])),
    sp.ITE: _if_then_else,
    **calculus.BUILDERS,
}
_OPERATIONS: dict[type, Any] = {
    **FUNCTIONS,
    sp.Tuple: lambda *items: items,
    sp.Not: _not,
    sp.Xor: lambda *truths: None if None in truths else sum(truths) % 2 == 1,
    sp.Equivalent: lambda *truths: None if None in truths else len(set(truths)) == 1,
    v.size: lambda vector: fmpq(len(vector)),
    v.entry: _entry,
    v.coordinate: _entry,
    v.finite: _is_finite,
    v.energy_score: _energy_score,
    p.log_gamma_density: lambda *args: incomplete.log_gamma_density(*map(rectangle, args)),
    p.log_beta_density: lambda *args: incomplete.log_beta_density(*map(rectangle, args)),
    v.Poisson: _table(lattice.Poisson, 0),
    v.Binomial: _table(lattice.Binomial, 1),
    v.NegativeBinomial: _table(lattice.NegativeBinomial, 0),
    v.Hypergeometric: _table(lattice.Hypergeometric, 3),
    v.Ensemble: Members,
    p.far_erfcx: far_erfcx,
    p.table_cdf: _ask("cdf"),
    p.table_sf: _ask("sf"),
    p.table_mass: _ask("mass"),
    p.table_crps: _ask("crps"),
    p.table_log_mass: _ask("log_mass"),
}
