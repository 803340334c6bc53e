"""Makes sympy's numerical decisions about constants certain.

As it builds an expression, sympy settles signs, comparisons and floors of constants in floating point:
to it, floor(erf(100)) is 1 and atan(log(6) - log(2) - log(3)) is not 0. It has no hook to stop that. So
the functions that decide are wrapped, and each answer stands only if ball arithmetic confirms it.
"""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.core import relational
from sympy.core.cache import clear_cache
from sympy.core.evalf import PrecisionExhausted
from sympy.functions.elementary import integers

from numeric.balls import holds
from numeric.balls.functions import FUNCTIONS
from theorems.errors import InputError

_sympy_has_sign = sp.Expr._eval_is_extended_positive_negative
_sympy_difference = relational._n2
_sympy_integer_part = integers.get_integer_part


@lru_cache(maxsize=2**12)
def _sign(constant: sp.Expr) -> int | None:
    if constant.is_Rational:
        return (constant.p > 0) - (constant.p < 0)
    with suppress(InputError):
        for sign, relation in ((1, sp.Gt), (-1, sp.Lt), (0, sp.Eq)):
            if holds(relation(constant, 0, evaluate=False), definition=True):
                return sign
    return None


def _is_exempt(*constants: sp.Expr) -> bool:
    """An infinity is not rounded. What the checker refuses to read is left to sympy, for its other users."""
    return any(
        constant in (sp.oo, -sp.oo)
        or constant.has(sp.Float, sp.I, sp.Integral, sp.Sum, sp.Product, sp.RootOf)
        or not {type(call) for call in constant.atoms(sp.Function)} <= {*FUNCTIONS, sp.Piecewise}
        for constant in constants
    )


def _has_sign(self: sp.Expr, positive: bool) -> bool | None:
    guess = _sympy_has_sign(self, positive)
    if guess is None or self.is_Atom or _is_exempt(self):
        return guess
    return None if (sign := _sign(self)) is None else sign == (1 if positive else -1)


def _difference(a: sp.Expr, b: sp.Expr) -> sp.Expr | None:
    """Something with the sign of a - b, which is all that sympy asks of it."""
    guess = _sympy_difference(a, b)
    if guess is None or (a.is_Number and b.is_Number) or _is_exempt(a, b):
        return guess
    return None if (sign := _sign(a - b)) is None else sp.Integer(sign)


def _integer_part(constant: sp.Expr, way: int, options: Any, return_ints: bool) -> tuple[int, int]:
    """The floor if `way` is -1, and the ceiling if it is 1."""
    real, imaginary = _sympy_integer_part(constant, way, options, return_ints=return_ints)
    excess = way * (real - constant)
    if _is_exempt(constant) or (_sign(excess) in (0, 1) and _sign(excess - 1) == -1):
        return real, imaginary
    raise PrecisionExhausted


sp.Expr._eval_is_extended_positive_negative = _has_sign
relational._n2 = _difference
integers.get_integer_part = _integer_part
clear_cache()  # it may hold earlier guesses
