"""Arb's balls in place of mpmath's numbers: quicker for the fuzzer, and rigorous for certificates."""

from functools import cache
from math import inf
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq
from mpmath import libmp

from numeric.balls import Compiled, compile_ball
from numeric.precise.work import Unknown


class Arb:
    rigorous = True
    cost = 15
    precision = staticmethod(ctx.workprec)
    number = arb

    @staticmethod
    def parts(x: arb) -> tuple[Any, float]:
        if not x.is_finite():
            raise Unknown("a ball is not finite")
        (mantissa, exponent), (radius, scale) = x.mid().man_exp(), x.rad().man_exp()
        if max(abs(exponent), abs(scale)) > 2**50:
            if not abs(x) < 1:
                raise Unknown("a number is out of range")
            if exponent < -(2**50) or not mantissa:
                return libmp.fzero, -(2.0**49)
        error = int(scale) + radius.bit_length() if radius else -inf
        return libmp.from_man_exp(int(mantissa), int(exponent)), error

    @staticmethod
    def noise(error: float) -> arb:
        return arb(0) if error == -inf else arb(0, (1, int(error) + 1))

    @staticmethod
    def call(function: Any, args: list[Any]) -> Any:
        lengths = tuple(len(x) if isinstance(x, tuple) else None for x in args)
        flat = [item for x in args for item in (x if isinstance(x, tuple) else [x])]
        value = _compiled(function, lengths).evaluate(flat, ctx.prec)
        if type(value) is fmpq or (type(value) is arb and value.is_finite()):
            return value
        raise Unknown(f"Arb gives no finite value of {function}")


@cache
def _compiled(function: Any, lengths: tuple[int | None, ...]) -> Compiled:
    """A constant, or a function of numbers and of lists of the given lengths."""
    groups = [[sp.Dummy() for _ in range(1 if n is None else n)] for n in lengths]
    args = [group[0] if n is None else group for group, n in zip(groups, lengths, strict=True)]
    return compile_ball(function(*args) if args else function, [x for group in groups for x in group])
