"""Terms without variables, whose sign ball arithmetic can settle."""

from contextlib import suppress

import sympy as sp
from flint import arb
from sympy.core.function import AppliedUndef

from numeric.balls import compile_ball
from theorems.errors import InputError
from theorems.vocabulary.node import Term
from verify.checker.algebra import Atom, Ratio
from verify.checker.formulas import sign_is
from verify.checker.world import World

BITS = 64


def enclose(world: World, atom: Atom) -> None:
    """Give a constant atom its rational bounds."""
    ball = _ball(atom.meaning, BITS)
    if ball.is_finite() and 2.0**-200 < abs(ball) < 2.0**200:
        ball += arb(0, abs(ball.mid()) * 2.0 ** (-2 * BITS))  # or a minute radius would be a huge fraction
        middle, radius = (
            sp.Integer(int(m)) * sp.Integer(2) ** int(e)
            for m, e in (ball.mid().man_exp(), ball.rad().man_exp())
        )
        error = Ratio.of(atom) - Ratio.of(middle)
        world.note(atom, sign_is(error + Ratio.of(radius), ">=") & sign_is(error - Ratio.of(radius), "<="))


def settled(value: Ratio) -> Ratio:
    """1 or -1 for a constant of certain sign, and otherwise the value itself."""
    if value.atoms and all(_is_elementary(atom.meaning) for atom in value.atoms):
        ball = _ball(value.expr(), 2)
        if ball > 0 or ball < 0:
            return Ratio.of(1 if ball > 0 else -1)
    return value


def _is_elementary(expr: sp.Expr) -> bool:
    return not expr.free_symbols and not expr.has(Term, AppliedUndef)


def _ball(expr: sp.Expr, bits: int) -> arb:
    if _is_elementary(expr):
        with suppress(InputError):
            return compile_ball(expr.rewrite("log_of_abs"), definition=True).enclose(bits=bits)
    return arb.nan()
