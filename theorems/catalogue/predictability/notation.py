"""The paper's notation, in the vocabulary. p is the truth and q the forecast."""

from sympy import Basic, Expr, Symbol, log, symbols

from theorems.vocabulary import AnyDensity, entropy, eps_log_score, expected, summed

x, y, z, d, eps, T, k = symbols("x y z d eps T k")
p, q = AnyDensity(Symbol("p"), d), AnyDensity(Symbol("q"), d)
p1, q1 = AnyDensity(Symbol("p")), AnyDensity(Symbol("q"))  # on the line


def L(forecast: Basic, truth: Basic, radius: Expr = eps) -> Expr:
    """The expected eps-log score."""
    return expected(eps_log_score(forecast, y, radius), y, truth)


def approximation(law: Basic, radius: Expr = eps) -> Expr:
    """The paper's approximation to the honest score."""
    return law.dimension * log(2 * radius) - entropy(law)


def gap(law: Basic, radius: Expr = eps) -> Expr:
    """The error of that approximation."""
    return approximation(law, radius) - L(law, law, radius)


def per_step(value: Expr) -> Expr:
    """The mean over a trajectory of T steps."""
    return summed(value, k, 1, T) / T
