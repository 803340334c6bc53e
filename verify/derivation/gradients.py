"""The derivative of a closed form, branch by branch."""

import sympy as sp
from sympy import Expr
from sympy.core.relational import Relational

from theorems.search.closed_form.neatness import neat
from theorems.search.closed_form.regions import Region
from theorems.vocabulary.kinks import beside, has_cases
from verify.derivation.notation import plain

_UNKNOWN = sp.Function("unknown")  # hides a branch from sympy, whose derivative of it would be wrong


def slope(formula: Expr, variable: sp.Symbol, region: Region) -> Expr:
    """It is `nan` on a branch that is infinite, or that holds at just one value of the variable."""

    def masked(*branches: sp.Tuple) -> Expr:
        kept, is_pinned = [], False
        for value, condition in branches:
            is_lost = is_pinned or value.is_infinite or any(eq.has(variable) for eq in condition.atoms(sp.Eq))
            kept.append((_UNKNOWN(variable) if is_lost else value, condition))
            options = sp.Or.make_args(condition)  # past a Ne, only its equation is left
            is_pinned |= any(isinstance(option, sp.Ne) and option.has(variable) for option in options)
        return sp.Piecewise(*kept)

    formula = formula.replace(sp.Piecewise, masked)
    if not _has_one_choice(formula, variable):
        formula = _to_the_right(formula, variable, region)
    steady = {step: sp.Dummy() for step in formula.atoms(sp.floor)}
    real = {symbol: sp.Dummy(real=True) for symbol in {variable, *formula.free_symbols} if symbol.is_Symbol}
    found = formula.xreplace(steady).xreplace(real).diff(real[variable])
    found = found.xreplace({name: meaning for meaning, name in (real | steady).items()})
    found = _tidied(
        found.replace(lambda part: part.is_Derivative and part.has(_UNKNOWN), lambda _: sp.nan), region
    )
    return found.replace(_UNKNOWN, lambda _: sp.nan)


def _has_one_choice(formula: Expr, variable: sp.Symbol) -> bool:
    values = [value for value, _ in formula.args] if isinstance(formula, sp.Piecewise) else [formula]
    return not any(has_cases(value, variable) for value in values)


def _to_the_right(formula: Expr, variable: sp.Symbol, region: Region) -> Expr:
    """Where several parts have a kink at one point, their slopes add up only if all are from one side."""
    pinned = {equation: sp.Dummy() for equation in formula.atoms(sp.Eq, sp.Ne)}
    moved = beside(1, formula.xreplace(pinned), variable)
    added = moved.atoms(Relational) - formula.atoms(Relational)
    known = {test: sp.true for test in added if region.holds(test)}
    known |= {test: sp.false for test in added if region.holds(~test)}
    return moved.xreplace(known).xreplace({name: equation for equation, name in pinned.items()})


def _tidied(expr: Expr, region: Region) -> Expr:
    if isinstance(expr, sp.Piecewise):
        return sp.Piecewise(*((_tidied(value, region), condition) for value, condition in expr.args))
    if expr.has(sp.Piecewise, sp.Derivative, sp.Sum, sp.meijerg, sp.hyper, sp.Indexed):
        return expr
    return plain(neat(expr, region))
