"""Formulas in sympy's own words, and as text that sympy reads back."""

import builtins
import keyword
from itertools import count
from typing import Any

import sympy as sp
from sympy import Expr
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean
from sympy.printing.str import StrPrinter

from theorems import vocabulary as v
from theorems.domain import definedness, gather
from theorems.search.closed_form.regions import NotFound
from theorems.vocabulary.incomplete import MAX_SHIFT
from theorems.vocabulary.logic import Quantifier
from theorems.vocabulary.node import logarithm, rebuild

_LENGTH = "N_"


def plain(expr: sp.Basic) -> sp.Basic:
    """The expression without the vocabulary's own words, and with an ordinary name for each dummy."""
    return _translated(readable(expr))


def readable(expr: sp.Basic) -> sp.Basic:
    taken = {symbol.name for symbol in expr.atoms(sp.Symbol) if not symbol.is_Dummy}
    names = {}
    for dummy in sorted(expr.atoms(sp.Dummy), key=lambda dummy: dummy.dummy_index):
        names[dummy] = sp.Symbol(
            next(name for k in count() if (name := f"{dummy.name}{k or ''}") not in taken)
        )
        taken.add(names[dummy].name)
    return expr.xreplace(names)


def _translated(expr: sp.Basic) -> sp.Basic:
    if isinstance(expr, v.size):
        return sp.Symbol(f"{_LENGTH}{expr.vector}")
    args = [_translated(arg) for arg in expr.args]
    if isinstance(expr, v.summed | v.integral | Relational) or (
        isinstance(expr, sp.log) and expr.has(v.summed)
    ):
        args = list(map(_safe_to_fold, args))
    match expr:
        case v.gamma_p() | v.gamma_q():  # sympy would expand these at whole orders
            incomplete = sp.lowergamma if isinstance(expr, v.gamma_p) else sp.uppergamma
            is_small = bool(args[0].is_Rational and args[0] <= MAX_SHIFT)
            return incomplete(*args, evaluate=False) / sp.gamma(args[0], evaluate=is_small)
        case v.beta_i():
            return sp.betainc_regularized(*args[:2], 0, args[2])
        case v.summed() if args[3].has(sp.floor):  # sympy's sum over a reversed range is not 0
            return sp.Sum(args[0], (*args[1:3], sp.Max(args[3], args[2] - 1)))
        case sp.log() if isinstance(args[0], sp.Piecewise) and any(value == 0 for value, _ in args[0].args):
            return sp.Piecewise(*((logarithm(value), holds) for value, holds in args[0].args))
        case sp.log() if expr.has(v.summed):  # which may be empty, and sympy's log(0) is not -oo
            return v.when(sp.Eq(args[0], 0, evaluate=False), -sp.oo, sp.log(args[0]))
        case v.summed() | v.integral():
            return (sp.Sum if isinstance(expr, v.summed) else sp.Integral)(args[0], tuple(args[1:]))
        case v.weigh():
            weight, value = args
            return v.when(sp.Eq(weight, 0), 0, weight * value) if value.has(sp.oo, -sp.oo) else weight * value
        case v.entry(args=(sp.Tuple(), _)):
            return sp.Piecewise(*((item, sp.Eq(args[1], k)) for k, item in enumerate(args[0])))
        case v.entry():
            return sp.IndexedBase(args[0])[args[1]]
    return rebuild(expr, args)


def _safe_to_fold(expr: sp.Basic) -> sp.Basic:
    """The expression with no `Piecewise` under a sum or an integral.

    Inside another sum, or in a condition, sympy would pull it out and so free the variable.
    """

    def without_cases(total: sp.Basic) -> sp.Basic:
        return total.func(total.function.replace(sp.Piecewise, _by_indicators), *total.limits)

    return expr.replace(lambda part: isinstance(part, sp.Sum | sp.Integral), without_cases)


def _by_indicators(*branches: tuple[Expr, Boolean]) -> Expr:
    result = sp.S.Zero
    for value, condition in reversed(branches):
        divisors = {need.lhs for need in gather(value, definedness) if isinstance(need, sp.Ne)}
        if value.has(sp.oo, -sp.oo) or any(not _is_length(divisor) for divisor in divisors):
            raise NotFound  # where its indicator is 0, the product might have no value
        result = (holds := _indicator(condition)) * value + (1 - holds) * result
    return result


def _is_length(expr: Expr) -> bool:
    return bool(expr.is_Symbol and expr.name.startswith(_LENGTH))


def _indicator(condition: Boolean) -> Expr:
    match condition:
        case sp.Eq(args=sides):
            return sp.KroneckerDelta(*sides)
        case sp.Gt() | sp.Lt():
            return sp.Heaviside(condition.gts - condition.lts, 0)
        case Relational() | sp.Not():
            return 1 - _indicator(condition.negated if condition.is_Relational else condition.args[0])
        case sp.And(args=parts):
            return sp.Mul(*map(_indicator, parts))
        case sp.Or(args=parts):
            return 1 - sp.Mul(*(1 - _indicator(part) for part in parts))
        case sp.ITE(args=(test, yes, no)):
            return _indicator(test & yes) + _indicator(~test & no)
        case sp.true | sp.false:
            return sp.S(int(bool(condition)))
    raise NotFound


def print_settings(expr: sp.Basic) -> dict[str, str]:
    """To put terms in order, sympy would work out each constant sum or integral, however long that takes."""
    return {"order": "none"} if any(total.is_number for total in expr.atoms(sp.Integral, sp.Sum)) else {}


def display(value: Expr) -> list[str]:
    """The right side of an equation, with each branch on a line of its own."""
    shown = StrPrinter(print_settings(value)).doprint
    if not isinstance(value, sp.Piecewise):
        return [f"  = {shown(value)}"]
    return [
        f"  = {shown(part)}    {'otherwise' if holds is sp.true else f'if {holds}'}"
        for part, holds in value.args
    ]


class _Portable(StrPrinter):
    def _print_Symbol(self, symbol: sp.Symbol) -> str:
        name = symbol.name
        is_taken = hasattr(sp, name) or hasattr(builtins, name) or keyword.iskeyword(name)
        return name if name.isidentifier() and not is_taken else f"Symbol({name!r})"

    def _print_Exp1(self, _: Expr) -> str:
        return "exp(1)"

    def _print(self, expr: Any, **settings: Any) -> str:
        if isinstance(expr, sp.Indexed):  # which would print itself as p[i]
            return f"IndexedBase({str(expr.base)!r})[{self._print(expr.indices[0])}]"
        if isinstance(expr, Quantifier | v.finite):  # which would print itself in words
            return f"{type(expr).__name__}({self.stringify(expr.args, ', ')})"
        return super()._print(expr, **settings)


def portable(expr: Any) -> str | None:
    """Text that plain `sympy.sympify` reads back."""
    return None if expr is None else _Portable(print_settings(expr)).doprint(expr)
