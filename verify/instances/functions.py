"""Values for a claim's undefined functions: step functions, tables and low polynomials."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count, pairwise

import sympy as sp
from sympy import Expr, oo

from theorems.vocabulary import coordinate
from verify.instances.dice import Dice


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


def function(dice: Dice, dimensions: Sequence[int]) -> sp.Lambda:
    """A function of numbers or of points, whose dimensions are given."""
    arguments = tuple(
        sp.symbols("s t u")[: len(dimensions)] if len(dimensions) < 4 else sp.symbols(f"s:{len(dimensions)}")
    )
    axes = [
        x if n == 1 else coordinate(x, k)
        for x, n in zip(arguments, dimensions, strict=True)
        for k in range(n)
    ]
    if dice.chance(12):
        x = dice.pick(axes)
        return sp.Lambda(arguments, dice.pick([x, x**2, abs(x)]) * dice.positive() + dice.roll(3))
    breaks = breaks_for(dice)[: {1: None, 2: 3}.get(len(axes), 1)]
    dice.marks.extend(breaks)
    labels = map(sp.Integer, count())
    styles: list[Callable[[], Expr]] = [
        partial(level, dice),
        partial(level, dice, signed=True),
        labels.__next__,
    ]
    next_level = dice.pick(styles)

    def table(free: Sequence[Expr]) -> Expr:
        return (
            steps(free[0], breaks, [table(free[1:]) for _ in range(len(breaks) + 1)])
            if free
            else next_level()
        )

    return sp.Lambda(arguments, table(axes))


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
    s = sp.Symbol("s")
    return sp.Lambda(s, steps(s, breaks, levels))
