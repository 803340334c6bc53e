"""Turns a formula in primitives into steps. A part that occurs twice is one step."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial, reduce
from typing import Any

import numpy as np
import sympy as sp
from sympy.codegen.cfunctions import log1p
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanAtom

from numeric.arrays.exact import constant
from numeric.arrays.rewriting import words
from numeric.arrays.running import branches, ensembles, estimates, quadrature, sums, truths, vectors
from numeric.arrays.running.estimates import Array, Estimate, passes_infinity
from numeric.arrays.running.scope import Scope, Step
from numeric.arrays.special import functions
from numeric.arrays.special.library import FUNCTIONS
from numeric.balls.primitives import choice, either
from theorems.vocabulary import energy_score
from theorems.vocabulary.core import entry, size, summed, weigh
from theorems.vocabulary.logic import every

_FREE: dict[type, Callable[..., Any]] = {  # these neither round nor overflow
    sp.Abs: estimates.magnitude,
    sp.Not: truths.opposite,
    sp.Tuple: vectors.listed,
    size: vectors.length,
    words.dimension: vectors.length,
    entry: vectors.entry,
    words.others: vectors.others,
    words.nonnegative: estimates.nonnegative,
    words.differences: vectors.differences,
}
_PAIRWISE: dict[type, Callable[..., Any]] = {
    sp.Max: partial(estimates.extreme, np.maximum),
    sp.Min: partial(estimates.extreme, np.minimum),
    sp.And: truths.both,
    sp.Or: truths.one_of,
}


def _never(*_: Any) -> bool:
    return False


def _at_zero(a: Estimate, *_: Any) -> Array:
    """Where a logarithm is rightly infinite."""
    return (a.value == 0) & (a.error() == 0) | passes_infinity(a)


_ROUNDED: dict[type, tuple[Callable[..., Estimate], Callable[..., Array]]] = {
    **{kind: (function, _never) for kind, function in FUNCTIONS.items()},
    sp.exp: (functions.exp, passes_infinity),
    sp.log: (functions.log, _at_zero),
    log1p: (FUNCTIONS[log1p], lambda a: (a.value == -1) & a.is_exact),
    words.log_add: (functions.log_add, lambda a, b: np.isinf(a.value) | np.isinf(b.value)),
    weigh: (estimates.weigh, passes_infinity),
    energy_score: (ensembles.energy, _never),
    words.log_share: (vectors.log_share, _at_zero),
    words.ensemble_crps: (ensembles.crps, _never),
}


class Compiler:
    """Call it on formulas in the same variables. What it has no rule for is unknown, and left to Arb."""

    def __init__(self, integers: set[sp.Symbol]) -> None:
        self.integers = integers
        self.steps: dict[sp.Basic, Step] = {}
        self.names: dict[sp.Expr, sp.Symbol] = {}

    def name_for(self, number: sp.Expr) -> sp.Symbol:
        """A variable that stands for the number."""
        if number not in self.names:
            self.names[number] = name = sp.Dummy("c")
            self.steps[name] = _constant(number)
            if number.is_Integer:
                self.integers.add(name)
        return self.names[number]

    def __call__(self, expr: sp.Basic) -> Step:
        if expr in self.steps:
            self.steps[expr].is_reused = True
        else:
            step = self._build(expr)
            if (expr.is_Add or expr.is_Mul) and self._is_integer(expr):
                step = _free(estimates.whole, step)
            self.steps[expr] = step
        return self.steps[expr]

    def _build(self, expr: Any) -> Step:
        kind = type(expr)
        if isinstance(expr, sp.Symbol):
            return Step(_unknown, frozenset([expr]))  # its scope gives its value
        if isinstance(expr, BooleanAtom):
            return Step(lambda _: truths.certain(np.bool_(expr)), frozenset())
        if isinstance(expr, sp.Expr) and expr.is_number:
            return _constant(expr)
        if kind in _FREE:
            return _free(_FREE[kind], *map(self, expr.args))
        if kind in _PAIRWISE:
            return reduce(partial(_free, _PAIRWISE[kind]), map(self, expr.args))
        if kind in _ROUNDED:
            return _rounded(*_ROUNDED[kind], *map(self, expr.args))
        match expr:
            case sp.Add():
                return self._sum(expr)
            case sp.Mul():
                return self._product(expr)
            case sp.Pow():
                return self._power(*expr.args)
            case choice():
                return self._choice(expr)
            case Relational():
                return _free(truths.COMPARISONS[expr.rel_op], *map(self, expr.args))
            case sp.Implies() | sp.ITE() | sp.Xor() | sp.Equivalent():
                # Its parts are masked, since sympy cannot negate a quantifier.
                parts = {sp.Dummy(): part for part in expr.args}
                return self(expr.func(*parts).to_nnf(simplify=False).xreplace(parts))
            case either():
                forms = tuple(map(self, expr.args))
                return Step(
                    partial(branches.first_accurate, forms), _variables(forms), branches.first_accurate, forms
                )
            case words.ranked(args=(values, keys, k)):
                return _free(vectors.entry, _free(vectors.ranked, self(values), self(keys)), self(k))
            case words.so_far() | words.from_here():
                term, k = map(self, expr.args)
                direction = 1 if kind is words.so_far else -1
                return Step(partial(sums.running, direction, term, k), _variables((term, k)))
        inputs = [self(name) for name in expr.free_symbols]
        return Step(partial(_once_if_shared, self._binder(expr), inputs), _variables(inputs))

    def _is_integer(self, expr: sp.Basic) -> bool:
        if isinstance(expr, sp.Add | sp.Mul | sp.Min | sp.Max):
            return all(map(self._is_integer, expr.args))
        return expr.is_Integer or expr in self.integers or isinstance(expr, size | sp.floor | sp.ceiling)

    def _is_given(self, expr: sp.Basic) -> bool:
        return type(expr) is sp.Symbol or expr in self.names.values()

    def _sum(self, expr: sp.Add) -> Step:
        """Arguments come first, since their difference is often exact."""
        number = sp.Add(*(term for term in expr.args if term.is_number))
        terms = [term for term in expr.args if not term.is_number] + ([number] if number != 0 else [])
        signed = [(True, -term) if term.as_coeff_Mul()[0] < 0 else (False, term) for term in terms]
        (negative, first), *rest = sorted(signed, key=lambda pair: (not self._is_given(pair[1]), pair[0]))
        if negative and not rest[0][0]:
            (negative, first), rest[0] = rest[0], (negative, first)
        step = self(-first if negative else first)
        for negative, term in rest:
            step = _arithmetic(estimates.subtract if negative else estimates.add, step, self(term))
        return step

    def _product(self, expr: sp.Mul) -> Step:
        scale = sp.Mul(*(factor for factor in expr.args if factor.is_number))
        factors = [factor for factor in expr.args if not factor.is_number]
        below = [factor for factor in factors if _is_divisor(factor)]
        above = [self(factor) for factor in factors if factor not in below]
        if scale == 1 or not above:
            step = reduce(partial(_arithmetic, estimates.multiply), above) if above else self(scale)
            for factor in below:
                step = _arithmetic(estimates.divide, step, self(factor.base**-factor.exp))
            return step
        rest = self(sp.Mul(*factors))
        if scale == -1:
            return _free(estimates.negate, rest)
        exact = scale.is_Rational and (scale.p * scale.q).bit_count() == 1
        return _arithmetic(estimates.shift if exact else estimates.multiply, rest, self(scale))

    def _power(self, base: sp.Expr, power: sp.Expr) -> Step:
        if power.is_Rational and power < 0:
            return _arithmetic(estimates.divide, self(sp.S.One), self(base**-power))
        if power == sp.S.Half:
            return _arithmetic(functions.sqrt, self(base))
        if power.is_Integer and power <= 8:
            return _arithmetic(
                estimates.multiply, self(base ** (power // 2)), self(base ** (power - power // 2))
            )
        return _arithmetic(functions.power, self(base), self(power))

    def _choice(self, expr: choice) -> Step:
        parts = condition, then, otherwise = tuple(map(self, expr.args))
        run = partial(branches.branch, condition, then, otherwise, all(map(_is_cheap, expr.args[1:])))
        return Step(run, _variables(parts), branches.branch, parts)

    def _binder(self, expr: Any) -> Callable[[Scope], Any]:
        match expr:
            case summed(args=(body, k, lo, hi)) | every(args=(body, k, lo, hi)):
                self.integers.add(k)
                run = sums.summed if isinstance(expr, summed) else sums.every
                return partial(run, self(body), self(k), self(lo), self(hi))
            case words.lattice_mean(args=(terms, k)):
                self.integers.add(k)
                return partial(sums.lattice_mean, self(terms[0]), self(terms[1]), self(k))
            case words.panels(args=(body, x, lo, hi, kinks, centres)):
                cuts, peaks = [self(cut) for cut in (lo, hi, *kinks)], [self(centre) for centre in centres]
                return partial(quadrature.integrate, self(body), self(x), cuts, peaks)
        return _undecided if isinstance(expr, Boolean) else _unknown


@lru_cache(4096)
def cost_of(expr: sp.Basic) -> int:
    """Roughly how many lanes of a plain formula take as long as one lane of this one, as a rule."""
    if isinstance(expr, either):
        return cost_of(expr.args[0])
    if isinstance(expr, choice):
        return min(map(cost_of, expr.args[1:]))
    inner = max(map(cost_of, expr.args), default=1)
    is_long = isinstance(expr, words.panels | words.lattice_mean | summed) and not expr.has(size)
    return min(64 * inner, 1000) if is_long else inner


def _is_divisor(factor: sp.Expr) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Rational and factor.exp < 0)


def _is_cheap(expr: sp.Basic) -> bool:
    """Whether it is quicker to compute on all lanes than to gather those that need it."""
    if expr.is_Atom or expr.is_number:
        return not expr.has(sp.oo, -sp.oo)
    simple = expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer)
    return (simple or isinstance(expr, entry | words.others | size)) and all(map(_is_cheap, expr.args))


def _variables(steps: Sequence[Step]) -> frozenset[sp.Symbol]:
    return frozenset().union(*(step.variables for step in steps))


def _free(operation: Callable[..., Any], *operands: Step) -> Step:
    return Step(
        lambda scope: operation(*[scope[operand] for operand in operands]),
        _variables(operands),
        operation,
        operands,
    )


def _rounded(operation: Callable[..., Estimate], infinite: Callable[..., Array], *operands: Step) -> Step:
    def run(scope: Scope) -> Estimate:
        return scope.machine.apply(operation, infinite, [scope[operand] for operand in operands])

    return Step(run, _variables(operands), operation, operands)


def _arithmetic(operation: Callable[..., Estimate], *operands: Step) -> Step:
    return _rounded(operation, passes_infinity, *operands)


def _once_if_shared(run: Callable[[Scope], Any], inputs: Sequence[Step], scope: Scope) -> Any:
    """A sum or an integral is costly, so it is done on one lane if all would give the same."""
    if all(scope[step].is_shared for step in inputs):
        return run(scope.on(np.zeros(1, np.intp))).take(0)
    return run(scope)


def _constant(number: sp.Expr) -> Step:
    rounded = cache(partial(constant, number))
    infinite = number.has(sp.oo, -sp.oo)

    def run(scope: Scope) -> Estimate:
        scope.machine.has_infinities |= infinite
        return rounded(scope.machine.real)

    return Step(run, frozenset())


def _unknown(scope: Scope) -> Estimate:
    return estimates.unknown(scope.machine.real)


def _undecided(_: Scope) -> truths.Truth:
    return truths.Truth(np.False_, np.True_)
