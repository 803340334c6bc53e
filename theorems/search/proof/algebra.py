"""Guesswork on formulas: factors, zeros and notable points. Nothing here needs to be right."""

from collections.abc import Iterator
from functools import lru_cache, reduce
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mpoly_ctx

from theorems.vocabulary.node import Node

MOST_DEGREE = 24  # a higher power stays whole, as sympy would write out its coefficients


def is_elementary(expr: sp.Basic) -> bool:
    """Whether the expression has no word of the vocabulary that binds, indexes or asks a law."""
    return not expr.has(Node)


def kernels(expr: sp.Basic) -> list[sp.Expr]:
    """The parts that are not algebraic in the variables, outermost first."""
    found = (
        part
        for part in sp.preorder_traversal(expr)
        if (isinstance(part, sp.Function) or (part.is_Pow and not _is_small(part.exp))) and part.free_symbols
    )
    return [
        part for part in dict.fromkeys(found) if not isinstance(part, sp.Abs | sp.Piecewise | sp.Heaviside)
    ]


class Mask:
    """Hides all but sums, products and small powers behind names, so that polynomial algebra applies."""

    def __init__(self) -> None:
        self.names: dict[sp.Expr, sp.Symbol] = {}

    def on(self, expr: sp.Expr) -> sp.Expr:
        if expr.is_Rational or expr.is_Symbol:
            return expr
        if expr.is_Add or expr.is_Mul:
            return expr.func(*map(self.on, expr.args))
        if isinstance(expr, sp.exp):
            parts = (term.as_coeff_Mul() for term in sp.Add.make_args(expr.exp))
            return sp.Mul(*(self._power(sp.E, multiple, rest) for multiple, rest in parts))
        if expr.is_Pow and expr.exp.is_Integer and _is_small(expr.exp):
            return self.on(expr.base) ** expr.exp
        return self._power(*expr.args) if expr.is_Pow else self._name(expr)

    def off(self, expr: sp.Expr) -> sp.Expr:
        return expr.xreplace({name: part for part, name in self.names.items()})

    def _power(self, base: sp.Expr, multiple: sp.Expr, unit: sp.Expr = sp.S.One) -> sp.Expr:
        if not _is_small(multiple):
            return self._name(base ** (multiple * unit))
        return self._name(base ** (unit / multiple.q)) ** multiple.p

    def _name(self, part: sp.Expr) -> sp.Symbol:
        return self.names.setdefault(part, sp.Symbol(f"#{len(self.names)}"))


@lru_cache(maxsize=4096)
def factors(expr: sp.Expr) -> tuple[tuple[sp.Expr, int], ...]:
    """Factors with their powers, negative in the denominator. The first is a number."""
    mask = Mask()
    hidden = mask.on(expr)
    names = list(sp.ordered(hidden.free_symbols))
    ring = fmpq_mpoly_ctx.get(("x", len(names)), "lex")
    parts = quotient(hidden, dict(zip(names, ring.gens(), strict=True)), ring)
    (above, ups), (below, downs) = (part.factor() for part in parts)
    atoms, constant = list(map(mask.off, names)), above / below
    powers = [*ups, *((factor, -n) for factor, n in downs)]
    powers.sort(key=lambda pair: (pair[1] < 0, pair[0].degrees()[0], len(pair[0])))
    number = sp.Rational(int(constant.p), int(constant.q))
    return ((number, 1), *((written(factor, atoms), int(n)) for factor, n in powers))


def quotient(node: sp.Expr, variables: dict[sp.Symbol, Any], ring: Any) -> tuple[Any, Any]:
    """The numerator and denominator in lowest terms. FLINT is a hundred times as fast at this as sympy."""

    def combine(first: tuple[Any, Any], second: tuple[Any, Any]) -> tuple[Any, Any]:
        (a, b), (c, d) = first, second
        top, bottom = a * d + c * b if node.is_Add else a * c, b * d
        common = top.gcd(bottom)
        return top / common, bottom / common

    if node.is_Atom:
        return variables[node] if node.is_Symbol else ring.constant(fmpq(node.p, node.q)), ring.constant(1)
    if node.is_Pow:
        top, bottom = quotient(node.base, variables, ring)[:: 1 if node.exp > 0 else -1]
        return top ** abs(node.exp.p), bottom ** abs(node.exp.p)
    return reduce(combine, (quotient(arg, variables, ring) for arg in node.args))


def written(polynomial: Any, atoms: list[sp.Expr]) -> sp.Expr:
    """One of FLINT's polynomials as a formula in these parts."""
    terms = ((c, zip(atoms, powers, strict=True)) for powers, c in polynomial.terms())
    return sp.Add(*(sp.Mul(sp.Rational(int(c.p), int(c.q)), *(x ** int(n) for x, n in m)) for c, m in terms))


def factored(expr: sp.Expr) -> sp.Expr:
    return sp.Mul(*(factor**n for factor, n in factors(expr)))


def coefficients(expr: sp.Expr, part: sp.Expr) -> list[sp.Expr]:
    """The coefficients of the expression as a polynomial in one of its parts, highest first; else none."""
    mask = Mask()
    hidden, name = mask.on(expr), mask.on(part)
    name = name.base if name.is_Pow else name
    if not name.is_Symbol or not hidden.is_polynomial(name):
        return []
    return [mask.off(coefficient) for coefficient in sp.Poly(hidden, name).all_coeffs()]


@lru_cache(maxsize=4096)
def zeros(expr: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, ...]:
    """Some values of x, as formulas in the other variables, at which the expression may be 0."""
    varying = (factor for factor, n in factors(expr) if n > 0 and x in factor.free_symbols)
    found = (zero for factor in varying for zero in _zeros_of_factor(factor, x))
    return tuple(dict.fromkeys(zero for zero in found if has_value(zero)))


def landmarks(expr: sp.Expr, x: sp.Symbol) -> Iterator[sp.Expr]:
    """Where an inequality may well be tight: a part of it is at its simplest, or it is stationary."""
    inside = [part for part in sp.preorder_traversal(expr) if part.args and x in part.free_symbols]
    for part in dict.fromkeys(inside):
        if isinstance(part, sp.log):
            yield from zeros(part.args[0] - 1, x)
        elif isinstance(part, sp.Function) and len(part.args) == 1 and isinstance(part.args[0], sp.Expr):
            yield from zeros(part.args[0], x)
        elif part.is_Pow:
            yield from zeros(part.base if part.exp.is_Integer else (part.base - 1) * part.exp, x)
    if is_elementary(expr) and not (slope := expr.diff(x)).has(sp.Derivative, sp.Piecewise):
        yield from zeros(slope, x)


def has_value(expr: sp.Basic) -> bool:
    return not expr.has(sp.nan, sp.zoo, sp.I, sp.oo, -sp.oo)


def _is_small(power: sp.Expr) -> bool:
    return bool(power.is_Rational and max(abs(power.p), power.q) <= MOST_DEGREE)


def _zeros_of_factor(factor: sp.Expr, x: sp.Symbol) -> Iterator[sp.Expr]:
    mask = Mask()
    hidden = mask.on(factor)
    parts = [part for part in (x, *mask.names) if x in part.free_symbols and hidden.has(mask.on(part))]
    roots = [part for part in parts if part.is_Pow and _is_small(part.exp) and part.base.is_polynomial(x)]
    if roots and len(parts) > 1 and len(line := coefficients(roots[0].base, x)) == 2:
        root = sp.Dummy(positive=True)
        value = (root ** roots[0].exp.q - line[1]) / line[0]
        rooted = factor.xreplace({roots[0]: root}).xreplace({x: value})
        yield from (value.xreplace({root: zero}) for zero in zeros(rooted, root) if not zero.is_negative)
    elif len(parts) == 1:
        for root in _roots(coefficients(factor, parts[0])):
            yield from _inverted(parts[0], root, x)
    elif all(isinstance(part, sp.log) for part in parts):
        weights = [hidden.diff(mask.on(part)) for part in parts]
        powers = [sp.cancel(weight / weights[0]) for weight in weights]
        rest = mask.off(hidden.xreplace({mask.on(part): 0 for part in parts}) / weights[0])
        if all(map(_is_small, powers)) and x not in rest.free_symbols | mask.off(weights[0]).free_symbols:
            product = sp.Mul(*(part.args[0] ** power for part, power in zip(parts, powers, strict=True)))
            yield from zeros(product - sp.exp(sp.expand(-rest)), x)


def _roots(terms: list[sp.Expr]) -> list[sp.Expr]:
    """The real roots of a polynomial of degree 2 at most, or with only two terms."""
    match terms:
        case [a, b, c] if b != 0:
            return [(-b + sign * sp.sqrt(factored(b**2 - 4 * a * c))) / (2 * a) for sign in (1, -1)]
        case [a, *between, c] if not any(between):
            degree = len(terms) - 1
            root = sp.real_root(-c / a, degree) if (c / a).is_Rational else (-c / a) ** sp.Rational(1, degree)
            return [root, -root] if degree % 2 == 0 else [root]
    return []


def _inverted(part: sp.Expr, value: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, ...]:
    """The values of x at which the part takes the value."""
    match part:
        case sp.Symbol():
            return (value,)
        case sp.log(args=(inside,)):
            return zeros(inside - sp.exp(value), x)
        case sp.exp(args=(inside,)) if value != 0:
            return zeros(inside - sp.log(value), x)
        case sp.Abs(args=(inside,)):
            return zeros(inside**2 - value**2, x)
        case sp.Pow(args=(base, power)) if x not in power.free_symbols and (1 / power).is_Integer:
            return zeros(base - value ** (1 / power), x) if _is_small(power) else ()
        case sp.Pow(args=(base, power)) if value != 0:
            return zeros(power * sp.log(base) - sp.log(value), x)
        case sp.sin() | sp.cos() | sp.tan():
            inverse = {sp.sin: sp.asin, sp.cos: sp.acos, sp.tan: sp.atan}[part.func]
            turns = (inverse(value) + k * sp.pi for k in (0, 1, 2, -1))
            return tuple(zero for angle in turns for zero in zeros(part.args[0] - angle, x))
    return ()
