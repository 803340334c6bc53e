"""Awkward numbers as variables: the algebra is quick on x**a and slow on x**(51/100) or x**200."""

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from theorems.vocabulary.incomplete import MAX_SHIFT, ORDERS
from theorems.vocabulary.node import rebuild
from theorems.vocabulary.special import gamma_q

MOST_ROOT = 12
NEARBY = sp.Rational(1, 10**6)


def generic(expr: Expr) -> tuple[Expr, dict[sp.Symbol, Expr]]:
    """The expression with a variable for each awkward exponent or order, and what each stands for."""
    names: dict[Expr, sp.Symbol] = {}

    def named(number: Expr) -> Expr:
        if not number.is_Rational or (number.q <= MOST_ROOT and abs(number.p) <= MAX_SHIFT):
            return number
        return sp.sign(number) * names.setdefault(abs(number), sp.Dummy("c"))

    def walk(part: sp.Basic) -> sp.Basic:
        places = (1,) if part.is_Pow else ORDERS.get(type(part), (0,) * isinstance(part, gamma_q))
        args = [
            named(arg) if at in places and arg.is_Rational and part.free_symbols else walk(arg)
            for at, arg in enumerate(part.args)
        ]
        return rebuild(part, args)

    return walk(expr), {name: number for number, name in names.items()}


def near(values: dict[sp.Symbol, Expr]) -> list[Boolean]:
    return [
        side
        for name, number in values.items()
        for side in (name > number * (1 - NEARBY), name < number * (1 + NEARBY))
    ]
