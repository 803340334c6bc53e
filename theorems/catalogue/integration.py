"""A short way to write the step that evaluates one integral."""

from collections.abc import Sequence

from sympy import Eq, Expr, Symbol, sympify, true

from theorems.plans import Integrate, Plan


def evaluate(
    total: Expr, value: Expr, x: Symbol, cuts: Sequence[Expr | int], *pieces: Expr | int
) -> Integrate:
    """An integral, or an expectation over a density, by an antiderivative on each side of each cut."""
    plan = Plan(x, sympify(tuple(cuts), strict=True).args, sympify(pieces, strict=True).args)
    return Integrate(Eq(total, value, evaluate=False), ((true, (plan,)),))
