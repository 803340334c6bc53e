"""From the vocabulary to the primitives that the compiler knows."""

from collections.abc import Callable
from functools import reduce

import sympy as sp
from sympy import Expr, Symbol, oo
from sympy.codegen.cfunctions import log1p

from numeric.balls import primitives as p
from numeric.balls.forms import complement, one_fraction, rearranged, standardised
from numeric.balls.nesting import follow, is_straight, nested_integral
from theorems import vocabulary as v
from theorems.catalogue.closed_forms import closed_form
from theorems.vocabulary.distribution import Query
from theorems.vocabulary.logic import Quantifier
from theorems.vocabulary.node import Predicate, Term, logarithm, rebuild, substitute


def lower(expr: sp.Basic, definition: bool) -> tuple[sp.Basic, bool]:
    """The expression in primitives, and whether a closed form went into it. With `definition`, none does."""
    used: list[Term] = []

    def stored(term: Term) -> Expr | None:
        formula = None if definition else closed_form(term, proved_only=True)
        if formula is None or formula.has(v.summed):  # the integral over steps is the quicker sum
            return None
        used.append(term)
        return formula

    return _Lowering(stored, frozenset())(expr), bool(used)


class _Lowering:
    def __init__(self, stored: Callable[[Term], Expr | None], outer: frozenset[Symbol]) -> None:
        self.stored = stored
        self.outer = outer  # the variables that range over the line here
        self.done: dict[sp.Basic, sp.Basic] = {}

    def __call__(self, expr: sp.Basic) -> sp.Basic:
        if expr not in self.done:
            self.done[expr] = (
                self.lower(expr) if expr.args else p.unknown() if expr in (sp.nan, sp.zoo) else expr
            )
        return self.done[expr]

    def under(self, x: Symbol, body: sp.Basic) -> sp.Basic:
        return _Lowering(self.stored, self.outer | {x})(body)

    def varies(self, expr: sp.Basic) -> bool:
        return not self.outer.isdisjoint(expr.free_symbols)

    def lower(self, expr: sp.Basic) -> sp.Basic:
        match expr:
            case sp.Piecewise():
                pairs = [(self(condition), self(value)) for value, condition in reversed(expr.args)]
                return reduce(lambda rest, pair: p.choice(pair[0], pair[1], rest), pairs, p.unknown())
            case sp.log(args=(x,)) if x.has(Query, v.box_mass):
                return self.log_probability(x)
            case v.integral(args=(body, x, lo, hi)):
                t = sp.Dummy(x.name)
                return nested_integral(self.under(t, expr.at(t)), t, self(lo), self(hi), self.outer)
            case v.summed(args=(_, _, lo, hi)) if lo == -oo or hi == oo:
                k, t = sp.Dummy("k", integer=True), sp.Dummy("t")
                steps = substitute(self.under(k, expr.at(k)), {k: sp.floor(t)})
                return nested_integral(steps, t, sp.ceiling(self(lo)), sp.floor(self(hi)) + 1, self.outer)
            case Quantifier(ranges_over="reals" | "line") | v.limit() | v.derivative() | p.mean_value():
                body, x, *rest = expr.args
                return expr.func(self.under(x, body), x, *map(self, rest))
            case v.cdf() | v.sf() if self.varies(expr.x) and (followed := self.by_density(expr)) is not None:
                return followed
            case v.expected(law=law) if (
                self.varies(law) and (moved := standardised(law)) and not self.varies(moved.law)
            ):
                z = sp.Dummy("z")
                return self(v.expected(expr.at(moved.shift + moved.scale * z), z, moved.law))
            case p.either(args=ways):  # its differences are to be taken as they stand
                return p.either(*(sp.Add(*map(self, sp.Add.make_args(way))) for way in ways))
            case sp.Add() if (simpler := rearranged(expr)) is not None:
                return self(simpler)
            case sp.Add() if self.varies(expr) and (simpler := one_fraction(expr)) is not None:
                return self(simpler)
            case Term() | Predicate() if (simpler := self.simpler(expr)) is not None:
                return self(simpler)
        args = [self(arg) for arg in expr.args]
        if self.varies(expr) and (kinked := _as_choice(expr.func, args)) is not None:
            return kinked
        return rebuild(expr, args)

    def simpler(self, term: Term | Predicate) -> sp.Basic | None:
        formula = self.stored(term)
        formula = rearranged(term) if formula is None else formula
        return term.definition() if formula is None else formula

    def by_density(self, query: Query) -> Expr | None:
        """A CDF whose formula is not analytic at its centre, or may cancel in its tails, with its slope."""
        law, point, s = query.law, self(query.x), sp.Dummy("s")
        if (
            not isinstance(law, v.StudentT | v.FromCDF)
            or self.varies(law)
            or not is_straight(point, self.outer)
        ):
            return None
        sign = 1 if isinstance(query, v.cdf) else -1
        value = self.under(s, query.func(law, s).definition())
        vanishing = p.choice(sp.Eq(s, -sign * oo, evaluate=False), sp.S.Zero, value)
        return follow(vanishing, sign * self.under(s, v.pdf(law, s)), s, point)

    def log_probability(self, x: Expr) -> Expr:
        if isinstance(x, Query | v.box_mass) and isinstance(x.law, v.Independent):
            return sp.Add(*(self(logarithm(factor)) for factor in sp.Mul.make_args(x.definition())))
        if self.varies(x) or (rest := complement(x)) is None:
            return _log(self(x))
        return p.either(_log(self(x)), log1p(-self(rest), evaluate=False))


def _log(x: Expr) -> Expr:
    """The logarithm of a probability or density, taken factor by factor so that no exponential is formed."""
    factors = sp.Mul.make_args(x)
    for at, factor in enumerate(factors):
        rest = sp.Mul(*factors[:at], *factors[at + 1 :])
        match factor:
            case p.choice(args=(condition, then, otherwise)):
                return p.choice(condition, _log(then * rest), _log(otherwise * rest))
            case sp.exp(args=(power,)):
                return power + _log(rest)
            case p.table_mass(args=(law, _)) if not isinstance(law, v.Ensemble):
                return p.table_log_mass(*factor.args) + _log(rest)
            case sp.Pow(args=(base, power)) if not power.is_Integer:
                return v.weigh(power, logarithm(base)) + _log(rest)
    return logarithm(x)


def _as_choice(function: type, args: list[Expr]) -> Expr | None:
    """A function with a kink or a jump, with its condition in the open."""

    def below(x: Expr, then: Expr, otherwise: Expr) -> Expr:
        return p.choice(sp.Lt(x, 0, evaluate=False), then, otherwise)

    zero, one = sp.S.Zero, sp.S.One
    match function:
        case sp.Abs:
            return below(args[0], -args[0], args[0])
        case sp.sign:
            return below(args[0], -one, below(-args[0], one, zero))
        case sp.Heaviside:
            return below(args[0], zero, below(-args[0], one, args[1]))
        case sp.Max:
            return reduce(lambda a, b: below(a - b, b, a), args)
        case sp.Min:
            return reduce(lambda a, b: below(a - b, a, b), args)
        case sp.ceiling:
            return -sp.floor(-args[0])
    return None
