"""Values for a claim's undefined functions: step functions, tables and low polynomials."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import sympy as sp
from sympy import Expr, oo

from verify.instances.dice import Dice

ARGUMENTS = sp.symbols("s t u v w z")


def steps(x: sp.Symbol, breaks: Sequence[Expr], levels: Sequence[Expr]) -> Expr:
    """The right-continuous step function that has one more level than breaks."""
    branches = [
        (level, sp.Lt(x, end, evaluate=False))
        for level, after, end in zip(levels, levels[1:], breaks, strict=False)
        if level != after
    ]
    return sp.Piecewise(*branches, (levels[-1], True), evaluate=False) if branches else levels[-1]


def breaks_for(dice: Dice) -> list[Expr]:
    """Some of the stage's marks, or else the first few whole numbers."""
    if not dice.marks:
        return list(map(sp.Integer, range(1, 2 + dice.roll(3))))
    return sorted(
        {dice.place() if dice.chance(25) else dice.pick(dice.marks) for _ in range(2 + dice.roll(4))}
    )


def function(dice: Dice, arity: int) -> sp.Lambda:
    arguments = ARGUMENTS[:arity]
    if dice.chance(15):
        x = dice.pick(arguments)
        return sp.Lambda(arguments, dice.pick([x, x**2, abs(x)]) * dice.positive() + dice.roll(3))
    breaks, signed = breaks_for(dice), dice.chance(40)
    dice.marks.extend(breaks)

    def table(free: Sequence[sp.Symbol]) -> Expr:
        if not free:
            return level(dice, signed=signed)
        return steps(free[0], breaks, [table(free[1:]) for _ in range(len(breaks) + 1)])

    return sp.Lambda(arguments, table(arguments))


def level(dice: Dice, *, signed: bool = False) -> Expr:
    size = dice.positive() if dice.chance(40) else sp.Integer(dice.pick([1, 2, 0, 3]))
    return dice.signed(size) if signed else size


def fitted(
    dice: Dice, breaks: Sequence[Expr], choose: Callable[[Expr, Expr], Expr | None]
) -> sp.Lambda | None:
    """The step function whose level between each two breaks is chosen in turn, if there is one for each."""
    levels = []
    for lo, hi in pairwise([-oo, *breaks, oo]):
        if (found := choose(lo, hi)) is None:
            return None
        levels.append(found)
    dice.marks.extend(breaks)
    return sp.Lambda(ARGUMENTS[0], steps(ARGUMENTS[0], breaks, levels))
