"""Formulas in sympy's own words, and as text that sympy reads back."""

import builtins
import keyword
from itertools import count
from typing import Any

import sympy as sp
from sympy import Expr
from sympy.printing.str import StrPrinter

from theorems import vocabulary as v
from theorems.vocabulary.incomplete import MAX_SHIFT
from theorems.vocabulary.logic import Quantifier
from theorems.vocabulary.node import rebuild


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
        return sp.Symbol(f"N_{expr.vector}")
    args = [_translated(arg) for arg in expr.args]
    match expr:
        case v.gamma_p() | v.gamma_q():  # sympy would expand these at whole orders
            incomplete = sp.lowergamma if isinstance(expr, v.gamma_p) else sp.uppergamma
            is_small = bool(args[0].is_Rational and args[0] <= MAX_SHIFT)
            return incomplete(*args, evaluate=False) / sp.gamma(args[0], evaluate=is_small)
        case v.beta_i():
            return sp.betainc_regularized(*args[:2], 0, args[2])
        case v.summed() if args[3].has(sp.floor):  # sympy's sum over a reversed range is not 0
            return sp.Sum(args[0], (*args[1:3], sp.Max(args[3], args[2] - 1)))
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


def display(value: Expr) -> list[str]:
    """The right side of an equation, with each branch on a line of its own."""
    if not isinstance(value, sp.Piecewise):
        return [f"  = {value}"]
    return [
        f"  = {part}    {'otherwise' if holds is sp.true else f'if {holds}'}" for part, holds in value.args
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
        if isinstance(expr, Quantifier):  # which would print itself in words
            return f"{type(expr).__name__}({self.stringify(expr.args, ', ')})"
        return super()._print(expr, **settings)


def portable(expr: Any) -> str | None:
    """Text that plain `sympy.sympify` reads back."""
    return None if expr is None else _Portable().doprint(expr)
