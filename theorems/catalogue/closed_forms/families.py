"""The CRPS of each built-in family, as a function of its parameters and the outcome.

Each formula holds for every outcome and every parameter. They are arranged to avoid overflow and
cancellation in the tails, since the array functions are generated from them.
"""

from collections.abc import Callable

import sympy as sp
from sympy import Eq, Expr, Piecewise, S, erf, erfc, exp, floor, gamma, log, oo, pi, sqrt

from theorems import vocabulary as v
from theorems.vocabulary import beta_i, gamma_p, gamma_q, when
from theorems.vocabulary.core import over_outcomes
from theorems.vocabulary.discrete import Lattice

FORMULAS: dict[type, Callable[..., Expr]] = {}


def crps_of(family: type) -> Callable[[Callable[..., Expr]], Callable[..., Expr]]:
    return lambda formula: FORMULAS.setdefault(family, formula)


@crps_of(v.Normal)
def normal(mu: Expr, sigma: Expr, y: Expr) -> Expr:
    return normal_distance(y - mu, sigma) - sigma / sqrt(pi)


def normal_distance(mean: Expr, sigma: Expr) -> Expr:
    """E|X| for a normal X."""
    z = mean / sigma
    return mean * erf(z / sqrt(2)) + sigma * sqrt(2 / pi) * exp(-(z**2) / 2)


@crps_of(v.Logistic)
def logistic(mu: Expr, s: Expr, y: Expr) -> Expr:
    return abs(y - mu) + s * (2 * log(1 + exp(-abs(y - mu) / s)) - 1)


@crps_of(v.Laplace)
def laplace(mu: Expr, b: Expr, y: Expr) -> Expr:
    return abs(y - mu) + b * (exp(-abs(y - mu) / b) - S(3) / 4)


@crps_of(v.StudentT)
def student_t(nu: Expr, mu: Expr, sigma: Expr, y: Expr) -> Expr:
    z = (y - mu) / sigma
    cauchy = (2 * z * sp.atan(z) + log(4 / (1 + z**2))) / pi
    central = beta_i(S.Half, nu / 2, z**2 / (nu + z**2))
    general = abs(y - mu) * central + sigma * (2 * t_upper_mean(nu, z) - t_spread(nu))
    return Piecewise((oo, nu <= S.Half), (sigma * cauchy, Eq(nu, 1)), (general, True))


def t_upper_mean(nu: Expr, z: Expr) -> Expr:
    """The integral of x f(x) from z up, for the standard t density f; continued to nu < 1."""
    return sqrt(nu) * (1 + z**2 / nu) ** ((1 - nu) / 2) / ((nu - 1) * sp.beta(S.Half, nu / 2))


def t_spread(nu: Expr) -> Expr:
    """Half of E|X - X'| for the standard t law; continued to nu < 1."""
    return 2 * sqrt(nu) * sp.beta(S.Half, nu - S.Half) / ((nu - 1) * sp.beta(S.Half, nu / 2) ** 2)


@crps_of(v.Gumbel)
def gumbel(mu: Expr, beta: Expr, y: Expr) -> Expr:
    return mu - y + beta * (S.EulerGamma - log(2) + 2 * sp.expint(1, exp((mu - y) / beta)))


@crps_of(v.TwoPieceNormal)
def two_piece_normal(mu: Expr, left: Expr, right: Expr, y: Expr) -> Expr:
    scale, distance = when(y < mu, left, right), abs(y - mu)
    z = distance / scale
    area = distance * erfc(z / sqrt(2)) + scale * sqrt(2 / pi) * (1 - exp(-(z**2) / 2))
    at_mode = 2 * (sqrt(2) - 1) * (left**3 + right**3) / (sqrt(pi) * (left + right) ** 2)
    return distance - 2 * scale * area / (left + right) + at_mode


@crps_of(v.TwoPieceExponential)
def two_piece_exponential(mu: Expr, left: Expr, right: Expr, y: Expr) -> Expr:
    scale, distance = when(y < mu, left, right), abs(y - mu)
    at_mode = (left**3 + right**3) / (2 * (left + right) ** 2)
    return distance - 2 * scale**2 * (1 - exp(-distance / scale)) / (left + right) + at_mode


def _from_lower_end(lo: Expr | int, y: Expr, at_end: Expr, area: Expr) -> Expr:
    """The CRPS, from its value at the lower end and the area under the survival function up to y."""
    return when(y <= lo, at_end + lo - y, at_end + y - lo - 2 * area)


@crps_of(v.Exponential)
def exponential(rate: Expr, y: Expr) -> Expr:
    return _from_lower_end(0, y, 1 / (2 * rate), (1 - exp(-rate * y)) / rate)


@crps_of(v.Gamma)
def gamma_law(shape: Expr, rate: Expr, y: Expr) -> Expr:
    mean, spread = shape / rate, 1 / (rate * sp.beta(S.Half, shape))
    inside = y * (2 * gamma_p(shape, rate * y) - 1) - mean * (2 * gamma_p(shape + 1, rate * y) - 1)
    return when(y <= 0, mean - y, inside) - spread


@crps_of(v.Weibull)
def weibull(shape: Expr, scale: Expr, y: Expr) -> Expr:
    mean = scale * gamma(1 + 1 / shape)
    return _from_lower_end(0, y, mean * 2 ** (-1 / shape), mean * gamma_p(1 / shape, (y / scale) ** shape))


@crps_of(v.Pareto)
def pareto(alpha: Expr, xmin: Expr, y: Expr) -> Expr:
    area = xmin * _power_area(1 - alpha, y / xmin, Eq(alpha, 1))
    return when(alpha <= S.Half, oo, _from_lower_end(xmin, y, xmin / (2 * alpha - 1), area))


def _power_area(power: Expr, x: Expr, vanishes: sp.Basic) -> Expr:
    """The integral of t**(power - 1) from 1 to x, given the condition that the power is 0."""
    return when(vanishes, log(x), (x**power - 1) / power)


@crps_of(v.LogNormal)
def log_normal(mu: Expr, sigma: Expr, y: Expr) -> Expr:
    z, mean = (log(y) - mu) / sigma, exp(mu + sigma**2 / 2)
    inside = y * erf(z / sqrt(2)) - mean * erfc((sigma - z) / sqrt(2))
    return mean * erfc(sigma / 2) + when(y <= 0, -y, inside)


@crps_of(v.LogLogistic)
def log_logistic(mu: Expr, sigma: Expr, y: Expr) -> Expr:
    z, at_zero = (log(y) - mu) / sigma, exp(mu) * gamma(1 + sigma) * gamma(2 - sigma)
    general = (at_zero * beta_i(sigma, 2 - sigma, 1 / (1 + exp(-z))) - sigma * y / (1 + exp(z))) / (1 - sigma)
    area = when(Eq(sigma, 1), exp(mu) * log(1 + y * exp(-mu)), general)
    return when(sigma >= 2, oo, _from_lower_end(0, y, at_zero, area))


@crps_of(v.LogLaplace)
def log_laplace(mu: Expr, sigma: Expr, y: Expr) -> Expr:
    median, ratio = exp(mu), y * exp(-mu)
    lower = y - sigma * y * ratio ** (1 / sigma) / (2 * (1 + sigma))
    upper = median * ((2 + sigma) / (1 + sigma) + _power_area(1 - 1 / sigma, ratio, Eq(sigma, 1))) / 2
    at_zero = median * (1 / (1 + sigma) + sigma / (4 - sigma**2))
    return when(sigma >= 2, oo, _from_lower_end(0, y, at_zero, when(y < median, lower, upper)))


@crps_of(v.Uniform)
def uniform(a: Expr, b: Expr, y: Expr) -> Expr:
    inside = ((y - a) ** 3 + (b - y) ** 3) / (3 * (b - a) ** 2)
    return Piecewise((a - y + (b - a) / 3, y <= a), (y - b + (b - a) / 3, y >= b), (inside, True))


@crps_of(v.Triangular)
def triangular(a: Expr, mode: Expr, b: Expr, y: Expr) -> Expr:
    width, left, right = b - a, mode - a, b - mode
    shortfall = ((a - y) + (mode - y) + (b - y)) / 3
    distance = Piecewise(
        (shortfall, y <= a),
        (-shortfall, y >= b),
        (shortfall + 2 * (y - a) ** 3 / (3 * width * left), y < mode),
        (2 * (b - y) ** 3 / (3 * width * right) - shortfall, True),
    )
    return distance - (left**2 + right**2) / (3 * width) + (left**3 + right**3) / (5 * width**2)


@crps_of(v.Beta)
def beta_law(a: Expr, b: Expr, y: Expr) -> Expr:
    mean = a / (a + b)
    inside = y * (2 * beta_i(a, b, y) - 1) - mean * (2 * beta_i(a + 1, b, y) - 1)
    spread = sp.beta(S.Half, a + b) / ((a + b) * sp.beta(S.Half, a) * sp.beta(S.Half, b))
    return Piecewise((mean - y, y <= 0), (y - mean, y >= 1), (inside, True)) - spread


@crps_of(v.GEV)
def gev(xi: Expr, mu: Expr, sigma: Expr, y: Expr) -> Expr:
    base = 1 + xi * (y - mu) / sigma
    u = base ** (-1 / xi)
    constant = when(Eq(xi, 1), 2 * log(2) - 1, ((2 - 2**xi) * gamma(1 - xi) - 1) / xi)
    # The area under the CDF up to y is the upper gamma function of order -xi, here raised to positive order.
    area = Piecewise(
        (0, (base <= 0) & (xi > 0)),
        ((base - gamma(1 - xi)) / xi, base <= 0),
        ((base * exp(-u) - gamma(1 - xi) * gamma_q(1 - xi, u)) / xi, xi < 1),
        (base * exp(-u) - sp.expint(1, u), Eq(xi, 1)),
        ((base * exp(-u) * (1 + u / (1 - xi)) - gamma(1 - xi) * gamma_q(2 - xi, u)) / xi, True),
    )
    general = mu - y + sigma * (constant + 2 * area)
    return Piecewise((oo, xi >= 2), (gumbel(mu, sigma, y), Eq(xi, 0)), (general, True))


@crps_of(v.GPD)
def gpd(xi: Expr, mu: Expr, sigma: Expr, y: Expr) -> Expr:
    z = (y - mu) / sigma
    area = Piecewise(
        (1 - exp(-z), Eq(xi, 0)),
        (log(1 + z), Eq(xi, 1)),
        (1 / (1 - xi), 1 + xi * z <= 0),
        ((1 - (1 + xi * z) ** (1 - 1 / xi)) / (1 - xi), True),
    )
    return when(xi >= 2, oo, _from_lower_end(mu, y, sigma / (2 - xi), sigma * area))


@crps_of(v.Point)
def point(a: Expr, y: Expr) -> Expr:
    return abs(y - a)


@crps_of(v.Poisson)
def poisson(mean: Expr, y: Expr) -> Expr:
    k = floor(y)
    spread = mean * exp(-2 * mean) * (sp.besseli(0, 2 * mean) + sp.besseli(1, 2 * mean))
    distance = Piecewise(
        (mean - y, y < 0),
        (mean - y + 2 * y * exp(-mean), y < 1),
        (y * (2 * gamma_q(k + 1, mean) - 1) - mean * (2 * gamma_q(k, mean) - 1), True),
    )
    return distance - spread


@crps_of(v.NegativeBinomial)
def negative_binomial(n: Expr, p: Expr, y: Expr) -> Expr:
    k, mean = floor(y), n * (1 - p) / p
    spread = mean / p * sp.hyper([n + 1, S.Half], [2], -4 * (1 - p) / p**2)
    distance = Piecewise(
        (mean - y, y < 0),
        (mean - y + 2 * y * p**n, y < 1),
        (y * (2 * beta_i(n, k + 1, p) - 1) - mean * (2 * beta_i(n + 1, k, p) - 1), True),
    )
    return distance - spread


def _step_by_step(law: Lattice, y: Expr, k: sp.Symbol, below: Expr, above: Expr) -> Expr:
    """A finite sum over the steps of the CDF, given P(X <= k) and P(X > k)."""
    lo, hi = law.support
    passed = Piecewise((0, y <= k), (1, y >= k + 1), (y - k, True))
    outside = Piecewise((lo - y, y < lo), (y - hi, y > hi), (0, True))
    return outside + v.summed(passed * below**2 + (1 - passed) * above**2, k, lo, hi - 1)


@crps_of(v.Binomial)
def binomial(n: Expr, p: Expr, y: Expr) -> Expr:
    k = sp.Symbol("k")
    return _step_by_step(v.Binomial(n, p), y, k, beta_i(n - k, k + 1, 1 - p), beta_i(k + 1, n - k, p))


@crps_of(v.Hypergeometric)
def hypergeometric(successes: Expr, failures: Expr, draws: Expr, y: Expr) -> Expr:
    law, k = v.Hypergeometric(successes, failures, draws), sp.Symbol("k")
    return _step_by_step(law, y, k, v.cdf(law, k), v.sf(law, k))


def ensemble(law: v.Ensemble, y: Expr) -> Expr:
    def mean_distance(to: Expr, i: sp.Symbol) -> Expr:
        return over_outcomes(law.weight(i) * abs(v.entry(law.xs, i) - to), i, law.xs)

    i, j = sp.symbols("i j")
    spread = over_outcomes(law.weight(i) * mean_distance(v.entry(law.xs, i), j), i, law.xs) / 2
    return mean_distance(y, i) - spread
