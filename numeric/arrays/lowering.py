"""From the vocabulary to primitives: by a kernel, a closed form or the definition, in that order."""

from typing import Any

import sympy as sp
from sympy import Expr

from numeric.arrays import words
from theorems import vocabulary as v
from theorems.catalogue.closed_forms import closed_form
from theorems.vocabulary.node import Law, Node, Predicate, Term, rebuild


def name_numbers(expr: sp.Basic, names: dict[Expr, sp.Symbol]) -> sp.Basic:
    """Give a variable to each number among the laws' parameters, and record it in `names`.

    sympy would expand gamma(10**9), and spread 1/3 over y - mu, which loses an exact difference.
    """

    def named(arg: Any) -> sp.Basic:
        plain = isinstance(arg, Expr) and arg.is_number and abs(arg) not in (0, 1, sp.oo)
        return names.setdefault(arg, sp.Dummy("c")) if plain else name_numbers(arg, names)

    if isinstance(expr, Law) and expr.binding is None:
        return rebuild(expr, [named(arg) for arg in expr.args])
    return rebuild(expr, [name_numbers(arg, names) for arg in expr.args])


def with_closed_forms(expr: sp.Basic) -> sp.Basic:
    expr = rebuild(expr, [with_closed_forms(arg) for arg in expr.args])
    formula = closed_form(expr, proved_only=False)
    return expr if formula is None else formula


def lower(expr: Any) -> sp.Basic:
    match expr:
        case v.crps(args=(v.Ensemble(args=(xs, *weights)), y)):
            return remake(words.ensemble_crps, *map(lower, (y, xs, sp.S.Zero, *weights)))
        case v.fair_crps(args=(xs, y)):
            return remake(words.ensemble_crps, *map(lower, (y, xs, sp.S.One)))
        case v.coordinate():
            return v.entry(*expr.args)
        case sp.Add() if expr.has(v.cdf) and (forms := _probability(expr)):
            return words.either(*(sp.Add(*map(lower, sp.Add.make_args(form))) for form in forms))
        case Term() | Predicate():
            formula = closed_form(expr, proved_only=False)
            if formula is not None or (formula := expr.definition()) is not None:
                return lower(formula)
        case Law():
            return expr
    return replaced(expr, [lower(arg) for arg in expr.args])


def _probability(expr: sp.Add) -> list[Expr]:
    """Other ways to write a difference of CDFs, since each cancels somewhere."""
    terms = [term for term in expr.args if not (isinstance(term, v.mass) and not term.law.has_atoms)]
    for term in terms:
        if isinstance(low := -term, v.cdf) and not v.sf(*low.args).definition().has(low):
            law, lo = low.args
            for high in terms:
                rest = sp.Add(*terms) - high + low
                if high == 1:
                    return [rest + v.sf(law, lo), rest + 1 - low]
                if isinstance(high, v.cdf) and high.law == law:
                    above = v.sf(law, high.x)
                    return [rest + high - low, rest + v.sf(law, lo) - above, rest + 1 - low - above]
    return []


def remake(kind: type, *args: sp.Basic) -> Any:
    """A word whose arguments have been checked before."""
    return sp.Basic.__new__(kind, *args)


def replaced(expr: sp.Basic, args: list[sp.Basic]) -> sp.Basic:
    """`rebuild`, with no time spent on checking a word or on simplifying branches."""
    if all(new is old for new, old in zip(args, expr.args, strict=True)):
        return expr
    if isinstance(expr, Node | sp.Piecewise | sp.functions.elementary.piecewise.ExprCondPair):
        return remake(type(expr), *args)
    return rebuild(expr, args)
