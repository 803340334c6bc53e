"""The paper's notation, in the vocabulary. P is the truth and Q the forecast."""

from sympy import Basic, Expr, Function, Implies, Symbol, symbols
from sympy.logic.boolalg import Boolean

from theorems.vocabulary import AnyLaw, cdf, expected, forall

x, y, u, v, alpha = symbols("x y u v alpha")
w = Function("w")
P, Q = AnyLaw(Symbol("P")), AnyLaw(Symbol("Q"))


def mean(score: Expr, truth: Basic = P) -> Expr:
    return expected(score, y, truth)


def inside(probability: Expr) -> Boolean:
    return (probability > 0) & (probability < 1)


def never_certain(law: Basic) -> Boolean:
    """The paper's class of CDFs with values in (0, 1), widened to let w be 0 where a CDF is not."""
    return forall(Implies(w(x) > 0, inside(cdf(law, x))), x)
