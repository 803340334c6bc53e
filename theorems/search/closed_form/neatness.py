"""A short form of a formula without cases. Nothing rests on it: the result is checked afterwards."""

from functools import lru_cache

import sympy as sp
from sympy import Expr, S

from theorems.search.closed_form.contiguous import aligned
from theorems.search.closed_form.monomials import spread
from theorems.search.closed_form.regions import Region, less
from theorems.vocabulary.incomplete import halved, standard
from theorems.vocabulary.node import Node


def neat(expr: Expr, region: Region) -> Expr:
    """The formula as a sum of products of functions, each with its rational coefficient factored."""
    if expr.is_Atom or expr.has(sp.oo, -sp.oo, sp.nan, sp.zoo):
        return expr
    expr = _inside_out(expr, region)
    written = expr
    if (related := aligned(standard(expr))) != expr:
        expr = _inside_out(related, region)
    doubled = expr.replace(lambda part: isinstance(part, sp.gamma), halved)
    forms = [expr] if doubled == expr else [expr, aligned(doubled)]
    return _shortest(written, expr, *map(_grouped, forms))


def _shortest(*forms: Expr) -> Expr:
    distinct = dict.fromkeys(forms)
    return forms[0] if len(distinct) == 1 else min(distinct, key=_length)


@lru_cache(maxsize=256)
def _length(form: Expr) -> tuple[int, ...]:
    return form != 0, len(_functions(form)), sp.count_ops(form)


def _functions(expr: Expr) -> set[Expr]:
    return {part for part in expr.atoms(sp.Function, sp.Pow) if not (part.is_Pow and part.exp.is_Integer)}


def _inside_out(expr: Expr, region: Region) -> Expr:
    """Short arguments, with no power of a power and no logarithm of one."""
    if not expr.args or isinstance(expr, Node):
        return expr
    args = [_inside_out(arg, region) for arg in expr.args]
    if expr.is_Add or expr.is_Mul or not isinstance(expr, Expr):
        return expr.func(*args)
    expr = expr.func(*map(_short_argument, args))
    if isinstance(expr, sp.log):
        nested, rest = _nested(expr.args[0], region)
        factors = [factor.as_base_exp() for factor in sp.Mul.make_args(rest)]
        if all(region.holds(less(0, base)) for base, _ in factors):
            nested, rest = nested + factors, S.One
        logs = ((p, _inside_out(sp.log(b), region) if b.is_Mul else sp.log(b)) for b, p in nested)
        return sp.Add(sp.log(rest), *(power * log for power, log in logs))
    if expr.is_Pow and not expr.exp.is_Integer:
        is_root = expr.exp.is_Rational and expr.base.is_rational_function()
        nested, rest = _nested(sp.factor(expr.base) if is_root else expr.base, region)
        return sp.Mul(rest**expr.exp, *(base ** _short_argument(power * expr.exp) for base, power in nested))
    return expr


def _nested(product: Expr, region: Region) -> tuple[list[tuple[Expr, Expr]], Expr]:
    """The base and exponent of each factor that is a power of a positive number, and the rest."""
    nested, rest = [], S.One
    for factor in sp.Mul.make_args(product):
        base, power = factor.as_base_exp()
        plain = power == 1 or factor.is_Rational or (power == -1 and product.is_Mul)
        if not plain and (not power.is_Integer or region.holds(less(0, base))):
            nested.append((base, power))
        elif not plain and power.is_even and region.holds(less(base, 0)):
            nested.append((-base, power))
        else:
            rest *= factor
    if nested and rest.is_Pow:  # a reciprocal that now stands alone
        more, rest = _nested(rest, region)
        nested += more
    return nested, rest


@lru_cache(maxsize=4096)
def _short_argument(arg: Expr) -> Expr:
    if arg.is_Atom or not isinstance(arg, Expr):
        return arg
    names = _Names()
    hidden = names.hide(arg)
    return min(
        (names.show(form) for form in (sp.factor(hidden), sp.expand(hidden), hidden)), key=sp.count_ops
    )


@lru_cache(maxsize=256)
def _grouped(expr: Expr) -> Expr:
    names = _Names()
    groups: dict[Expr, list[Expr]] = {}
    for term in spread(names.hide(expr), lambda part: part.has(*names.meanings)):
        coefficient, functions = term.as_independent(*names.meanings, as_Add=False)
        groups.setdefault(functions, []).append(coefficient)
    terms = []
    for functions, parts in groups.items():
        whole = sp.Add(*parts)
        has_inner_fraction = any(part.has(sp.Pow) for part in whole.atoms(sp.Add))
        is_short = len(parts) == 1 and sp.count_ops(whole) < 6 and not has_inner_fraction
        coefficient = whole if is_short else _short_coefficient(whole, parts)
        terms.append(sp.powsimp(coefficient * names.show(functions), combine="exp"))
    return _shortest(whole := sp.Add(*terms), sp.factor_terms(whole))


def _short_coefficient(whole: Expr, parts: list[Expr]) -> Expr:
    if (factored := sp.factor(whole)) == 0 or len(sums := _by_denominator(parts)) in (1, len(parts)):
        return min((factored, whole), key=sp.count_ops)
    return min((factored, sp.Add(*map(sp.factor, sums)), whole), key=sp.count_ops)


def _by_denominator(parts: list[Expr]) -> list[Expr]:
    sums: dict[Expr, Expr] = {}
    for part in parts:
        bottom = sp.denom(part).as_coeff_Mul()[1]
        sums[bottom] = sums.get(bottom, S.Zero) + part
    return list(sums.values())


class _Names:
    """Symbols that stand for functions, so that sympy's algebra sees a rational function."""

    def __init__(self) -> None:
        self.meanings: dict[sp.Symbol, Expr] = {}
        self.symbols: dict[Expr, sp.Symbol] = {}

    def hide(self, expr: Expr) -> Expr:
        if expr.is_Rational or expr.is_Symbol:
            return expr
        if expr.is_Add or expr.is_Mul:
            return expr.func(*map(self.hide, expr.args))
        base, power = expr.as_base_exp()
        if expr.is_Pow and power.is_Integer:
            return self.hide(base) ** power
        if expr.is_number and expr.is_Pow and power.is_Rational:
            return expr
        if not expr.is_Pow:
            sign = -1 if isinstance(expr, sp.exp) and power.could_extract_minus_sign() else 1
            return self._name(expr**sign) ** sign
        result = S.One
        for term in sp.Add.make_args(sp.expand(power)):
            multiple, rest = term.as_coeff_Mul()
            whole = term.is_Integer
            result *= (self.hide(base) if whole else self._name(base ** (rest / multiple.q))) ** multiple.p
        return result

    def _name(self, meaning: Expr) -> sp.Symbol:
        if meaning not in self.symbols:
            self.symbols[meaning] = symbol = sp.Dummy()
            self.meanings[symbol] = meaning
        return self.symbols[meaning]

    def show(self, expr: Expr) -> Expr:
        return expr.xreplace(self.meanings)
