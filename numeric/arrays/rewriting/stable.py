"""Rewrites a formula so that floating point seldom cancels or overflows in it.

The rules only make the quick path common. Whether an element is right is settled by its error bound.
"""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import sympy as sp
from sympy import Expr
from sympy.codegen.cfunctions import expm1, log1p

from numeric.arrays.rewriting import words
from numeric.arrays.rewriting.lowering import lower, replaced
from numeric.balls.primitives import choice, either, unknown
from theorems.vocabulary import beta_i, entry, gamma_p, gamma_q, integral, weigh, when
from theorems.vocabulary.node import logarithm

_COMPLEMENTS = {sp.erf: sp.erfc, sp.erfc: sp.erf, gamma_p: gamma_q, gamma_q: gamma_p}
_GAMMAS = (sp.gamma, sp.factorial, sp.binomial, sp.beta)


class Stabiliser:
    """Call it on a formula in primitives."""

    def __init__(self, pmvs: set[sp.Symbol]) -> None:
        self.pmvs = pmvs
        self.done: dict[sp.Basic, sp.Basic] = {}

    def __call__(self, expr: sp.Basic) -> Any:
        if expr.is_Atom or (isinstance(expr, Expr) and expr.is_number):
            return expr
        if expr not in self.done:
            self.done[expr] = self._rewritten(expr)
        return self.done[expr]

    def _rewritten(self, expr: Any) -> sp.Basic:
        if (simpler := _in_few_functions(expr)) is not None:
            return self(lower(simpler))
        match expr:
            case sp.log(args=(x,)):
                return self.log(x)
            case sp.Add():
                return self._sum(expr)
            case sp.Mul():
                return self._product(expr)
            case sp.Pow(args=(base, power)) if power.is_negative and isinstance(base - 1, sp.exp):
                return words.expit(self(-(base - 1).exp)) ** -power
            case sp.Pow(args=(base, power)) if not power.is_number and base.as_coeff_Add()[0] == 1:
                return _exp(self._log_of_power(base, power))
            case beta_i(args=(a, b, x)) if (rest := _remainder(x)) is not None:
                return either(beta_i(*map(self, (a, b, x))), 1 - beta_i(*map(self, (b, a, rest))))
        return replaced(expr, [self(arg) for arg in expr.args])

    def _is_share(self, expr: Expr) -> bool:
        return isinstance(expr, entry) and expr.vector in self.pmvs

    def _complement(self, x: Any) -> Expr | None:
        """1 - x, if it has a function of its own."""
        if self._is_share(x):
            return words.others(*self(x).args)
        if isinstance(x, sp.exp) or (x.is_Pow and not x.exp.is_number):
            return -expm1(self.log(x), evaluate=False)
        return _COMPLEMENTS[type(x)](*map(self, x.args), evaluate=False) if type(x) in _COMPLEMENTS else None

    def _sum(self, expr: sp.Add) -> Expr:
        if recurrences := dict(_recurrences(expr)):
            return self(expr.xreplace(recurrences))
        # sympy writes erfc(-x) as 2 - erfc(x), which cancels in the tail.
        mirrored = sp.Add(*map(_mirrored, expr.args))
        if mirrored == expr or len(sp.Add.make_args(mirrored)) > len(expr.args):
            return self._terms(expr)
        if len(sp.Add.make_args(mirrored)) < len(expr.args):
            return self._terms(mirrored)
        return either(self._terms(expr), self._terms(mirrored))

    def _terms(self, expr: Expr) -> Expr:
        terms = sp.Add.make_args(expr)
        for term in terms:
            factors = sp.Mul.make_args(term)
            for k, factor in enumerate(factors):
                scale = sp.Mul(*factors[:k], *factors[k + 1 :])
                if -scale in terms and (complement := self._complement(factor)) is not None:
                    rest = sp.Add(*(other for other in terms if other not in (term, -scale)))
                    return self(rest) - self(scale) * complement
        return sp.Add(*map(self, terms))

    def _product(self, expr: sp.Mul) -> Expr:
        if expr.has(sp.besseli):
            scaled = expr.replace(sp.besseli, _scaled_bessel)
            if not scaled.has(sp.besseli):
                return self(sp.powsimp(sp.factor_terms(scaled), combine="exp"))
        direct = sp.Mul(*map(self, expr.args))
        wild = [factor for factor in expr.args if _grows(factor)]
        if len(wild) < 2 or not any(isinstance(factor.as_base_exp()[0], _GAMMAS) for factor in wild):
            return direct
        tame = sp.Mul(*(self(factor) for factor in expr.args if factor not in wild))
        return either(direct, tame * _exp(sp.Add(*map(self.log, wild))))

    def log(self, x: Any) -> Expr:
        """log(x), without forming x where it could overflow, underflow or be close to 1."""
        if x.is_number:
            return logarithm(x)
        if self._is_share(x):
            return words.log_share(self(x), self._complement(x))
        if (simpler := _in_few_functions(x)) is not None:
            return self.log(lower(simpler))
        match x:
            case choice(args=(condition, then, otherwise)):
                return choice(self(condition), self.log(then), self.log(otherwise))
            case either():
                return either(*map(self.log, x.args))
            case sp.exp(args=(power,)):
                return self(power)
            case sp.Pow(args=(base, power)):
                return self._log_of_power(abs(base) if power.is_even else base, power)
            case sp.gamma(args=(a,)):
                return sp.loggamma(self(a))
            case sp.erfc(args=(z,)):
                return words.log_ndtr(self(-sp.sqrt(2) * z)) + sp.log(2)
            case sp.Mul() if x.args[0].is_positive is not False and _has_growth(x):
                wild = [factor for factor in x.args if factor.is_number or _has_growth(factor)]
                return sp.Add(*map(self.log, wild), self.log(sp.Mul(*(set(x.args) - set(wild)))))
            case sp.Add():
                return self._log_of_sum(x)
        return sp.log(self(x), evaluate=False)

    def _log_of_power(self, base: Expr, power: Expr) -> Expr:
        return (
            power * self.log(base)
            if power.is_number
            else sp.Basic.__new__(weigh, self(power), self.log(base))
        )

    def _log_of_sum(self, x: sp.Add) -> Expr:
        if self._is_share(1 - x):
            return words.log_share(self(x), self(1 - x))
        forms = [sp.log(self(x), evaluate=False)]
        if x.as_coeff_Add()[0] == 1:
            forms = [log1p(self(x - 1), evaluate=False)] + (forms if not self(x).is_Add else [])
        plus = [term for term in x.args if not term.could_extract_minus_sign()]
        minus = [-term for term in x.args if term not in plus]
        if plus and _has_growth(x):
            forms.append(gain := reduce(words.log_add, map(self.log, plus)))
            if minus:
                loss = reduce(words.log_add, map(self.log, minus))
                forms[-1] += sp.log(-expm1(loss - gain, evaluate=False), evaluate=False)
        return either(*forms) if len(forms) > 1 else forms[0]


def _mirrored(term: Expr) -> Expr:
    scale, rest = term.as_coeff_Mul()
    return 2 * scale - scale * sp.erfc(-rest.args[0], evaluate=False) if isinstance(rest, sp.erfc) else term


def _remainder(x: Expr) -> Expr | None:
    """1 - x, if it can be had without a subtraction."""
    for factor in sp.Mul.make_args(x):
        whole, power = factor.as_base_exp()
        if power == -1 and whole.is_Add and set(sp.Add.make_args(x * whole)) < set(whole.args):
            return (whole - x * whole) / whole
    return 1 - x if (1 - x).is_Symbol else None


def _recurrences(expr: sp.Add) -> Iterator[tuple[Expr, Expr]]:
    """Of two incomplete gamma functions whose shapes differ by 1, the larger is the other plus a term."""
    found = expr.replace(choice, lambda *_: sp.Dummy()).atoms(gamma_p, gamma_q)
    for term in found:
        a, x = term.args
        if (after := term.func(a + 1, x)) in found:
            step = x**a * sp.exp(-x) / sp.gamma(a + 1)
            yield (term, after + step) if isinstance(term, gamma_p) else (after, term + step)


def _exp(x: Expr) -> Expr:
    return sp.exp(x, evaluate=False)


def _grows(factor: Expr) -> bool:
    """Whether a factor can leave the range of floats at moderate arguments."""
    base, power = factor.as_base_exp()
    is_gamma = isinstance(base, _GAMMAS) and not (isinstance(base, sp.beta) and sp.S.Half in base.args)
    return not factor.is_number and (is_gamma or not power.is_number)


def _has_growth(expr: Expr) -> bool:
    powers = expr.atoms(sp.Pow, sp.exp, *_GAMMAS)
    return any(map(_grows, powers)) or expr.has(sp.erfc, choice, either, unknown, beta_i, gamma_p, gamma_q)


def _scaled_bessel(order: Expr, x: Expr) -> Expr:
    scaled = {0: words.i0e, 1: words.i1e}.get(order)
    return sp.besseli(order, x) if scaled is None else scaled(x) * sp.exp(x)


def _in_few_functions(expr: Any) -> Expr | None:
    """A special function in terms of those that are computed on arrays."""
    match expr:
        case sp.factorial(args=(n,)):
            return sp.gamma(n + 1)
        case sp.binomial(args=(n, k)):
            return sp.gamma(n + 1) / (sp.gamma(k + 1) * sp.gamma(n - k + 1))
        case sp.beta(args=(sp.S.Half, a) | (a, sp.S.Half)):
            return words.half_beta(a)
        case sp.beta(args=(a, b)):
            return sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b)
        case sp.lowergamma(args=(a, x)):
            return sp.gamma(a) * gamma_p(a, x)
        case sp.uppergamma(args=(a, x)):
            return _upper_gamma(a, x, 2)
        case sp.expint(args=(order, x)):
            return words.exp1(x) if order == 1 else x ** (order - 1) * _upper_gamma(1 - order, x, 2)
        case sp.polygamma(args=(0, x)):
            return words.digamma(x)
        case sp.hyper(args=(sp.Tuple(args=(a, b)), sp.Tuple(args=(c,)), x)) if c.is_Rational and any(
            k.is_Rational and 0 < k < c for k in (a, b)
        ):
            a, b, t = *((a, b) if b.is_Rational and 0 < b < c else (b, a)), sp.Dummy("t")
            euler = integral(t ** (b - 1) * (1 - t) ** (c - b - 1) * (1 - x * t) ** -a, t, 0, 1)
            return euler * sp.gamma(c) / (sp.gamma(b) * sp.gamma(c - b))
        case sp.Ei(args=(x,)):
            return when(x < 0, -words.exp1(-x), unknown())
        case sp.betainc_regularized(args=(a, b, 0, x)):
            return beta_i(a, b, x)
        case sp.betainc(args=(a, b, 0, x)):
            return beta_i(a, b, x) * sp.beta(a, b)
        case sp.Heaviside(args=(x, at_zero)):
            return sp.Piecewise((0, x < 0), (1, x > 0), (at_zero, True))
    return None


def _upper_gamma(a: Expr, x: Expr, steps: int) -> Expr:
    """The recurrence reaches `steps` below a = 0."""
    positive = sp.gamma(a) * gamma_q(a, x)
    if a == 0 or (a.is_number and a > 0):
        return positive if a else words.exp1(x)
    below = (_upper_gamma(a + 1, x, steps - 1) - x**a * sp.exp(-x)) / a if steps else positive
    return when(a > 0, positive, when(sp.Eq(a, 0), words.exp1(x), below))
