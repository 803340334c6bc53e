"""The derivative of a closed form, branch by branch."""

import sympy as sp
from sympy import Expr

from theorems.search.closed_form.neatness import neat
from theorems.search.closed_form.regions import Region
from verify.derivation.notation import plain

_UNKNOWN = sp.Function("unknown")  # hides a branch from sympy, whose derivative of it would be wrong


def slope(formula: Expr, variable: sp.Symbol, region: Region) -> Expr:
    """It is `nan` on a branch that is infinite, or that holds at just one value of the variable."""

    def masked(*branches: sp.Tuple) -> Expr:
        def is_lost(value: Expr, condition: sp.Basic) -> bool:
            return value.is_infinite or any(variable in eq.free_symbols for eq in condition.atoms(sp.Eq))

        return sp.Piecewise(
            *((_UNKNOWN(variable) if is_lost(*pair) else pair[0], pair[1]) for pair in branches)
        )

    steady = {step: sp.Dummy() for step in formula.atoms(sp.floor)}
    real = {symbol: sp.Dummy(real=True) for symbol in {variable, *formula.free_symbols} if symbol.is_Symbol}
    found = formula.replace(sp.Piecewise, masked).xreplace(steady).xreplace(real).diff(real[variable])
    found = found.xreplace({name: meaning for meaning, name in (real | steady).items()})
    found = _tidied(
        found.replace(lambda part: part.is_Derivative and part.has(_UNKNOWN), lambda _: sp.nan), region
    )
    return found.replace(_UNKNOWN, lambda _: sp.nan)


def _tidied(expr: Expr, region: Region) -> Expr:
    if isinstance(expr, sp.Piecewise):
        return sp.Piecewise(*((_tidied(value, region), condition) for value, condition in expr.args))
    if expr.has(sp.Piecewise, sp.Derivative, sp.Sum, sp.meijerg, sp.hyper, sp.Indexed):
        return expr
    return plain(neat(expr, region))
