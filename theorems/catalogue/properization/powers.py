"""Two facts on powers, which both properization maps rest on."""

from sympy import Eq, Equivalent, Expr, Implies, symbols

from theorems import textbook
from theorems.catalogue.properization.notation import u, v
from theorems.claim import Cite, Claim, Have

a, b, r = symbols("a b r")

order = Claim(
    id="lemma/power-order",
    title="A positive power keeps order",
    given=(a > 0, b > 0, r > 0),
    statement=Equivalent(a < b, a**r < b**r) & Equivalent(Eq(a, b), Eq(a**r, b**r)),
)


def tangent(point: Expr, touch: Expr, power: Expr) -> Expr:
    return touch**power + power * touch ** (power - 1) * (point - touch)


above_tangent = Claim(
    id="lemma/power-tangent",
    title="A convex power lies above its tangents",
    given=(a >= 0, b > 0, r > 1),
    statement=(a**r >= tangent(a, b, r)) & Implies(Eq(a**r, tangent(a, b, r)), Eq(a, b)),
    steps=(Cite(textbook.bernoulli, x=a / b),),
)


def _odds_power(chance: Expr) -> Expr:
    return chance**r / (chance**r + (1 - chance) ** r)


odds_order = Claim(
    id="lemma/odds-power-order",
    title="Raising the odds to a positive power keeps order",
    given=(u >= 0, u < v, v <= 1, r > 0),
    statement=_odds_power(u) < _odds_power(v),
    steps=(
        Have(Implies(u > 0, u**r < v**r), Cite(order, a=u, b=v)),
        Have(Implies(v < 1, (1 - v) ** r < (1 - u) ** r), Cite(order, a=1 - v, b=1 - u)),
    ),
)
