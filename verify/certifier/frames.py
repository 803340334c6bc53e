"""Where a law's mass lies: its standardised units and the edges of its support."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import sympy as sp

from numeric.balls import compile_ball
from theorems import vocabulary as v
from theorems.vocabulary.built import Combined, FromFormula, Transformed, Windowed
from theorems.vocabulary.continuous import Exponentiated, OnInterval
from theorems.vocabulary.distribution import Distribution


class Units(NamedTuple):
    """A typical outcome and a typical distance from it, of the outcome or of its logarithm."""

    centre: sp.Expr
    spread: sp.Expr
    logarithmic: bool = False
    whole: bool = False


def units_of(law: Distribution) -> Iterator[Units]:
    """The units that suit a law, the most telling first."""
    one = sp.S.One
    match law:
        case v.TwoPieceNormal() | v.TwoPieceExponential():
            yield from (Units(law.mu, law.right), Units(law.mu, law.left))
        case _ if "mu" in law.signature:
            yield Units(law.mu, law.args[-1], isinstance(law, Exponentiated))
        case v.Exponential(args=(rate,)):
            yield Units(sp.S.Zero, 1 / rate)
        case v.Gamma(args=(shape, rate)):
            yield Units(shape / rate, sp.sqrt(shape) / rate)
        case v.Weibull(args=(shape, scale)) | v.Pareto(args=(shape, scale)):
            yield Units(sp.log(scale), 1 / shape, logarithmic=True)
        case v.Beta(args=(a, b)):
            yield Units(a / (a + b), sp.sqrt(a * b / (a + b + 1)) / (a + b))
        case v.Poisson(args=(mean,)):
            yield Units(mean, sp.sqrt(mean), whole=True)
        case v.Binomial(args=(n, p)):
            yield Units(n * p, sp.sqrt(n * p * (1 - p)), whole=True)
        case v.NegativeBinomial(args=(n, p)):
            yield Units(n * (1 - p) / p, sp.sqrt(n * (1 - p)) / p, whole=True)
        case v.Hypergeometric(args=(successes, failures, draws)):
            mean = draws * successes / sp.Max(one, successes + failures)
            yield Units(mean, sp.sqrt(mean) / 2, whole=True)
        case v.Affine(args=(inner, shift, scale)):
            for units in units_of(inner):
                plain = Units(sp.exp(units.centre), sp.exp(units.centre)) if units.logarithmic else units
                yield Units(shift + scale * plain.centre, scale * plain.spread)
        case Windowed() | Combined():
            for part in parts_of(law):
                yield from units_of(part)
    if isinstance(law, OnInterval | Windowed | FromFormula) and not sp.Tuple(*law.support).has(sp.oo, -sp.oo):
        lo, hi = law.support
        yield Units((lo + hi) / 2, (hi - lo) / 4)


def edges_of(law: Distribution) -> Iterator[sp.Expr]:
    """The points where a law's formulas change."""
    ends = [*law.support, *(getattr(law, name) for name in ("mu", "mode") if name in law.signature)]
    if isinstance(law, Exponentiated):
        ends[-1] = sp.exp(law.mu)
    if isinstance(law, v.Ensemble) and isinstance(law.xs, sp.Tuple):
        ends += law.xs
    for end in ends:
        branches = [value for value, _ in end.args] if isinstance(end, sp.Piecewise) else [end]
        yield from (branch for branch in branches if not branch.has(sp.oo, -sp.oo))
    for part in parts_of(law):
        for edge in edges_of(part):
            yield law.shift + law.scale * edge if isinstance(law, v.Affine) else edge


def parts_of(law: Distribution) -> Sequence[Distribution]:
    return law.laws if isinstance(law, Combined) else [law.law] if isinstance(law, Transformed) else []


class Formula:
    """An expression as a float function of the values drawn so far. NaN where it has no value."""

    def __init__(self, expr: sp.Expr, symbols: Sequence[sp.Symbol]) -> None:
        self.expr, self.symbols = expr, symbols
        used = [symbol for symbol in symbols if symbol in expr.free_symbols]
        self._places = [symbols.index(symbol) for symbol in used]
        self._compiled = compile_ball(expr, used)
        self._constant = None if used else float(self._compiled())

    def __call__(self, values: Sequence[Any]) -> float:
        if self._constant is not None:
            return self._constant
        needed = [values[place] for place in self._places]
        if self.expr.is_Symbol:
            return needed[0]
        return math.nan if math.inf in needed or -math.inf in needed else float(self._compiled(needed, 80))


class Frame:
    """Converts between a variable and its standardised value z."""

    def __init__(self, units: Units, symbols: Sequence[sp.Symbol]) -> None:
        self.units = units
        self.centre, self.spread = Formula(units.centre, symbols), Formula(units.spread, symbols)

    def at(self, z: float, values: Sequence[Any]) -> float:
        x = self.centre(values) + z * self.spread(values)
        return math.exp(min(x, 709)) if self.units.logarithmic else x

    def z(self, x: float, values: Sequence[Any]) -> float:
        if self.units.logarithmic:
            x = math.log(x) if x > 0 else math.nan
        return (x - self.centre(values)) / (self.spread(values) or math.nan)

    def name(self, symbol: sp.Symbol) -> str:
        x = sp.log(symbol) if self.units.logarithmic else symbol
        offset = difference(x, self.units.centre)
        if self.units.spread == 1:
            return offset
        numerator = f"({offset})" if self.units.centre != 0 else offset
        inverse = 1 / self.units.spread
        return f"{numerator}*{inverse}" if inverse.is_Symbol else f"{numerator}/{_bracketed(1 / inverse)}"


def difference(x: sp.Expr, origin: sp.Expr) -> str:
    """x - origin as text, with x first."""
    if origin == 0:
        return str(x)
    sign, size = ("+", -origin) if origin.could_extract_minus_sign() else ("-", origin)
    return f"{x} {sign} ({size})" if size.is_Add else f"{x} {sign} {size}"


def _bracketed(expr: sp.Expr) -> str:
    return f"({expr})" if expr.is_Add or expr.is_Mul or not sp.denom(expr).is_Integer else str(expr)
