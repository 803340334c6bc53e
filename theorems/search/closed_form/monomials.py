"""An integrand as a sum of products of powers, which is the form that the rules match."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import product

import sympy as sp
from sympy import Expr, S

from theorems.search.closed_form.regions import NotFound, Region, less

MAX_TERMS = 400


@dataclass(frozen=True)
class Monomial:
    """constant * exp(exponent) * the product of base**power. A base under a fractional power is positive."""

    constant: Expr
    powers: tuple[tuple[Expr, Expr], ...] = ()
    exponent: Expr = S.Zero

    def __mul__(self, other: "Monomial") -> "Monomial":
        powers = dict(self.powers)
        for base, power in other.powers:
            powers[base] = powers.get(base, S.Zero) + power
        kept = sorted((item for item in powers.items() if item[1] != 0), key=lambda item: item[0].sort_key())
        return Monomial(self.constant * other.constant, tuple(kept), self.exponent + other.exponent)

    def __pow__(self, power: Expr | int) -> "Monomial":
        powers = tuple((base, sp.expand(own * power)) for base, own in self.powers)
        return Monomial(positive_power(self.constant, S(power)), powers, sp.expand_mul(self.exponent * power))

    @property
    def shape(self) -> "Monomial":
        return Monomial(S.One, self.powers, self.exponent)

    @property
    def expr(self) -> Expr:
        return sp.Mul(self.constant, sp.exp(self.exponent), *(base**power for base, power in self.powers))


def power_of(base: Expr, power: Expr | int = 1) -> Monomial:
    return Monomial(S.One, ((base, S(power)),))


def positive_power(base: Expr, power: Expr) -> Expr:
    """A power of a positive number, with powers of powers multiplied out."""
    inner, own = base.as_base_exp()
    if not own.is_Integer:
        return inner ** sp.expand(own * power)
    nested = [factor for factor in sp.Mul.make_args(base) if not factor.as_base_exp()[1].is_Integer]
    rest = base / sp.Mul(*nested)
    return sp.Mul(*(positive_power(factor, power) for factor in nested)) * rest**power


def merged_exponentials(expr: Expr) -> Expr:
    """Completing a square leaves exponentials whose product is far simpler than they are."""
    if not any(call.exp.has(sp.Pow) and call.exp.is_rational_function() for call in expr.atoms(sp.exp)):
        return expr
    terms = spread(expr, lambda part: part.has(sp.exp))
    return sp.Add(*(sp.powsimp(term, combine="exp") for term in terms))


def without_logs_of_exp(expr: Expr) -> Expr:
    """Each log(c exp(u)) as log(c) + u."""

    def split(product: Expr) -> Expr:
        exponentials, rest = sp.sift(sp.Mul.make_args(product), lambda f: isinstance(f, sp.exp), binary=True)
        return sp.Add(sp.log(sp.Mul(*rest)), *(factor.exp for factor in exponentials))

    return expr.replace(sp.log, split)


def spread(expr: Expr, wanted: Callable[[Expr], bool]) -> list[Expr]:
    """The expression multiplied out, in those of its factors that are wanted."""
    if not wanted(expr):
        return [expr]
    if expr.is_Add:
        return [term for arg in expr.args for term in spread(arg, wanted)]
    if expr.is_Pow and expr.exp.is_Integer and expr.exp > 1 and expr.base.is_Add:
        factors = [expr.base] * expr.exp
    elif expr.is_Mul:
        factors = list(expr.args)
    else:
        return [expr]
    return [sp.Mul(*parts) for parts in product(*(spread(factor, wanted) for factor in factors))]


def total(terms: list[Monomial]) -> Expr:
    return sp.Add(*(term.expr for term in terms))


def collected(terms: list[Monomial]) -> list[Monomial]:
    constants: dict[Monomial, list[Expr]] = {}
    for term in terms:
        constants.setdefault(term.shape, []).append(term.constant)
    if len(constants) > MAX_TERMS:
        raise NotFound
    sums = ((shape, parts[0] if len(parts) == 1 else _sum(parts)) for shape, parts in constants.items())
    return [Monomial(constant, shape.powers, shape.exponent) for shape, constant in sums if constant != 0]


def _sum(parts: list[Expr]) -> Expr:
    whole = sp.Add(*parts)
    return S.Zero if whole.is_Add and sp.expand(sp.numer(sp.together(whole))) == 0 else sp.factor_terms(whole)


@dataclass(frozen=True)
class Algebra:
    """Arithmetic on functions of one variable, whose range is part of the region."""

    t: sp.Symbol
    region: Region

    def slope(self, expr: Expr) -> Expr | None:
        """The slope of an affine function, and None for any other."""
        if expr == self.t or not expr.has(self.t):
            return S(int(expr == self.t))
        if expr.is_Mul:
            constant, rest = expr.as_independent(self.t, as_Add=False)
            inner = None if rest.is_Mul else self.slope(rest)
            return None if inner is None else constant * inner
        slopes = [self.slope(term) for term in expr.args] if expr.is_Add else [None]
        return None if None in slopes else sp.Add(*slopes)

    def at_zero(self, expr: Expr) -> Expr:
        return expr.xreplace({self.t: S.Zero})

    def terms(self, expr: Expr) -> list[Monomial]:
        """The expression multiplied out, save that affine factors stay whole."""
        if not expr.has(self.t):
            return [Monomial(expr)] if expr != 0 else []
        if expr == self.t:
            return [self.oriented(expr)]
        if expr.is_Add:
            parts = collected([term for arg in expr.args for term in self.terms(arg)])
            return [self.factored(parts)] if parts and self.slope(expr) is not None else parts
        if isinstance(expr, sp.Piecewise):  # from `simpler`, whose other cases are single points
            return self.terms(expr.args[-1].expr)
        if expr.is_Mul:
            return reduce(self.times, map(self.terms, expr.args))
        if isinstance(expr, sp.exp):
            return [self.exponential(expr.exp)]
        if isinstance(expr, sp.log):
            return self.logarithm(expr.args[0])
        if expr.is_Pow:
            return self.power(*expr.args)
        if not isinstance(expr, sp.Function) or any(arg.has(self.t) for arg in expr.args[:-1]):
            raise NotFound
        argument = self.tidy(expr.args[-1])
        if isinstance(expr, sp.atan) and not sp.numer(argument).has(self.t):
            return self.terms(self.region.sign(argument) * sp.pi / 2 - sp.atan(1 / argument))
        call = expr.func(*expr.args[:-1], argument)
        sign, bare = call.as_coeff_Mul()  # sympy takes the sign out of an odd function
        return [Monomial(sign) * power_of(bare)] if bare.func == expr.func else self.terms(call)

    def times(self, first: list[Monomial], second: list[Monomial]) -> list[Monomial]:
        return collected([a * b for a, b in product(first, second)])

    def tidy(self, expr: Expr) -> Expr:
        """One form for an argument."""
        if expr == self.t:
            return expr
        terms = self.terms(expr)
        return self.factored(terms).expr if terms else S.Zero

    def power(self, base: Expr, power: Expr) -> list[Monomial]:
        if power.has(self.t):
            return [self.exponential(power * sp.log(base))]
        terms = self.terms(base)
        if power.is_Integer and power > 0 and len(terms) != 1:
            return reduce(self.times, [terms] * min(power, MAX_TERMS))
        if not terms:
            return []
        return [(self.factored(terms) if power.is_Integer else self.positive(terms)) ** power]

    def exponential(self, exponent: Expr) -> Monomial:
        result = Monomial(S.One)
        for term in self.opened(self.terms(exponent)):
            match term:
                case Monomial(constant, (), S.Zero):
                    result *= Monomial(sp.exp(constant).replace(sp.exp, _exp))
                case Monomial(constant, ((sp.log(args=(base,)), S.One),), S.Zero):
                    result *= power_of(base, sp.expand(constant))
                case _:
                    result *= Monomial(S.One, (), sp.expand_mul(term.constant) * term.shape.expr)
        return result

    def logarithm(self, argument: Expr) -> list[Monomial]:
        whole = self.positive(self.terms(argument))
        logs = [Monomial(power) * power_of(sp.log(base, evaluate=False)) for base, power in whole.powers]
        return collected([*self.terms(_log(whole.constant)), *logs, *self.terms(whole.exponent)])

    def positive(self, terms: list[Monomial]) -> Monomial:
        """A positive function as a product whose constant and bases are all positive."""
        whole = self.factored(terms)
        unsure = [(b, p) for b, p in whole.powers if p.is_Integer and not self.region.holds(less(0, b))]
        if not unsure:
            return whole
        rest = whole * Monomial(S.One, tuple(unsure)) ** -1
        sign = self.region.sign(whole.constant)
        if len(unsure) > 1 or unsure[0][1].is_even:
            raise NotFound
        return rest * Monomial(S(sign)) * power_of(sign * unsure[0][0], unsure[0][1])

    def opened(self, terms: list[Monomial]) -> list[Monomial]:
        """The terms with their whole positive powers of sums multiplied out."""
        result = []
        for term in terms:
            sums = [(b, p) for b, p in term.powers if p.is_Integer and p > 0 and b.is_Add]
            parts = [term * Monomial(S.One, tuple(sums)) ** -1]
            for base, power in sums:
                parts = reduce(self.times, [parts, *[self._summands(base)] * power])
            result += parts
        return collected(result)

    def _summands(self, base: Expr) -> list[Monomial]:
        if (slope := self.slope(base)) is not None:
            return collected([Monomial(self.at_zero(base)), Monomial(slope) * self.oriented(self.t)])
        return self.opened([term for arg in base.args for term in self.terms(arg)])

    def factored(self, terms: list[Monomial]) -> Monomial:
        """A sum as one product: over a common denominator, with what the terms share taken out."""
        if len(terms) == 1:
            return terms[0]
        shared = _shared(terms)
        terms = self.opened([term * shared**-1 for term in terms])
        if len(terms) < 2:
            return shared * (terms[0] if terms else Monomial(S.Zero))
        again = _shared(terms)
        terms = [term * again**-1 for term in terms]
        lead = max(terms, key=lambda term: (term.shape.expr.has(self.t), term.shape.expr.sort_key()))
        scale = lead.constant if not self.region.is_zero(lead.constant) else S.One
        base = sp.Add(*(sp.cancel(term.constant / scale) * term.shape.expr for term in terms))
        return shared * again * Monomial(scale) * self.oriented(base)

    def oriented(self, base: Expr) -> Monomial:
        negative = not self.region.holds(less(0, base)) and self.region.holds(less(base, 0))
        return Monomial(S.NegativeOne) * power_of(-base) if negative else power_of(base)


def _shared(terms: list[Monomial]) -> Monomial:
    """The lowest power of each base, where the powers differ by whole numbers."""
    shared = Monomial(S.One, (), terms[0].exponent if len({term.exponent for term in terms}) == 1 else S.Zero)
    for base in {base for term in terms for base, _ in term.powers}:
        powers = [dict(term.powers).get(base, S.Zero) for term in terms]
        if all((power - powers[0]).is_Integer for power in powers):
            shared *= power_of(base, min(powers, key=lambda power: power - powers[0]))
    return shared


def _exp(exponent: Expr) -> Expr:
    """exp, with c log b in the exponent turned into b**c."""
    result = S.One
    for term in sp.Add.make_args(sp.expand_mul(exponent) if exponent.has(sp.log) else exponent):
        logs = [factor for factor in sp.Mul.make_args(term) if isinstance(factor, sp.log)]
        result *= logs[0].args[0] ** (term / logs[0]) if len(logs) == 1 else sp.exp(term)
    return result


def _log(positive: Expr) -> Expr:
    """log, with exponentials and fractional powers taken out."""
    nested = [factor for factor in sp.Mul.make_args(positive) if not factor.as_base_exp()[1].is_Integer]
    outside = sp.Add(*(power * sp.log(base) for base, power in (factor.as_base_exp() for factor in nested)))
    return outside + sp.log(positive / sp.Mul(*nested))
