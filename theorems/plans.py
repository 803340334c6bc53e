"""The step that evaluates integrals, and the plans that it follows."""

from dataclasses import dataclass

import sympy as sp
from sympy import Expr, oo
from sympy.logic.boolalg import Boolean

from theorems.vocabulary.core import Aggregate, expected, integral, weigh
from theorems.vocabulary.distribution import pdf
from theorems.vocabulary.node import Node


@dataclass(frozen=True)
class Plan:
    """The points at which to cut an integral, and an antiderivative on each piece unless it diverges."""

    variable: sp.Symbol
    cuts: tuple[Expr, ...]
    antiderivatives: tuple[Expr, ...]


@dataclass(frozen=True)
class Integrate:
    """A relation that holds once its integrals, and its expectations over densities, are evaluated.

    The cases must cover all values. Each is a condition with a plan for each of `totals_in` the relation.
    """

    fact: Boolean
    cases: tuple[tuple[Boolean, tuple[Plan, ...]], ...]
    why: str = ""


def binds(expr: sp.Basic) -> bool:
    return isinstance(expr, Node) and expr.binding is not None


def totals_in(expr: sp.Basic) -> list[Aggregate]:
    """The outermost integrals and expectations over a density on the line, in an order that is fixed."""
    over_density = isinstance(expr, expected) and not getattr(expr.law, "has_atoms", True)
    if isinstance(expr, integral) or (over_density and expr.law.dimension == 1):
        return [expr]
    inner = [] if binds(expr) else [found for arg in expr.args for found in totals_in(arg)]
    totals = list(dict.fromkeys(inner))
    return totals if len(totals) < 2 else sorted(totals, key=lambda t: str((t.at(sp.Symbol("")), t.measure)))


def over_the_line(total: Aggregate) -> integral:
    if isinstance(total, integral):
        return total
    x = sp.Dummy("x")
    return integral(weigh(pdf(total.law, x), total.at(x)), x, -oo, oo)
