"""The textbook results that a derivation may cite. They are trusted as stated; nothing else is.

The checker proves each one's hypotheses where it is used, and lists it in the verdict.
"""

import sympy as sp
from sympy import Eq, Equivalent, Expr, Implies, Ne, log, oo
from sympy.logic.boolalg import Boolean

from theorems.claim import Claim
from theorems.vocabulary import (
    AnyDensity,
    AnyLaw,
    Box,
    Cube,
    SampleMean,
    Shifted,
    Smoothed,
    Uniform,
    almost_everywhere,
    almost_surely,
    box_mass,
    cdf,
    converges,
    coordinate,
    derivative,
    distance,
    every,
    expected,
    finite,
    first_order,
    forall,
    integral,
    limit,
    mass,
    offset,
    pdf,
    probability,
    same,
    smooth,
    summed,
    weigh,
    when,
)

a, b, c, r, x, y, z, lo, hi, d, j, k, m, n = sp.symbols("a b c r x y z lo hi d j k m n")
f, g, F = sp.symbols("f g F", cls=sp.Function)
P, Q = (AnyLaw(sp.Symbol(name)) for name in "PQ")  # on the line
D, p, q = AnyLaw(sp.Symbol("D"), d), AnyDensity(sp.Symbol("p"), d), AnyDensity(sp.Symbol("q"), d)
p1 = AnyDensity(sp.Symbol("p"))

ENDS = (lo, hi)  # only these may be infinite
RESULTS: list[Claim] = []


def _result(title: str, statement: Boolean, *given: Boolean) -> Claim:
    RESULTS.append(Claim(id=f"textbook/{title}", title=title, statement=statement, given=given))
    return RESULTS[-1]


def agree(left: Expr, right: Expr) -> Boolean:
    """If either is finite then both are, and they are equal."""
    return Equivalent(finite(left), finite(right)) & Implies(finite(left) & finite(right), Eq(left, right))


def _is(left: Expr, right: Expr) -> Boolean:
    return finite(left) & Eq(left, right)


# Inequalities

tangent = _result(
    "Tangent bound of the logarithm", (log(x) <= x - 1) & Implies(Eq(log(x), x - 1), Eq(x, 1)), x > 0
)
bernoulli = _result(
    "Bernoulli's inequality",
    (x**r >= 1 + r * (x - 1)) & Implies(Eq(x**r, 1 + r * (x - 1)), Eq(x, 1) | Eq(r, 1)),
    x >= 0,
    r >= 1,
)

# Calculus

_inside = ((a < x) & (x < b)) | ((b < x) & (x < a))
_smooth_between = forall(Implies(_inside | Eq(x, a) | Eq(x, b), smooth(f(z), z, x)), x)
_onward = when(a < b, 1, -1) * derivative(f(z), z, x)
mean_value = _result(
    "Mean value theorem", f(a) <= f(b), _smooth_between, forall(Implies(_inside, _onward >= 0), x)
)
strict_mean_value = _result(
    "Mean value theorem",
    Implies(Ne(a, b), f(a) < f(b)),
    _smooth_between,
    forall(Implies(_inside, _onward > 0), x),
)
improper_integral = _result(
    "Fundamental theorem of calculus, with monotone convergence",
    Eq(integral(f(x), x, lo, hi), limit(F(x), x, hi, -1) - limit(F(x), x, lo, 1)),
    lo < hi,
    forall(Implies((lo < x) & (x < hi), smooth(F(z), z, x)), x),
    almost_everywhere(Eq(derivative(F(z), z, x), f(x)) & (f(x) >= 0), x, lo, hi),
)
not_first_order = _result(
    "A square root outgrows its argument near 0",
    ~first_order(f(x), x),
    c > 0,
    r > 0,
    forall(Implies((x > 0) & (x < r), f(x) >= c * sp.sqrt(x)), x),
)
not_convergent = _result(
    "Limits keep inequalities", ~converges(f(k), k, a), c < a, forall(Implies(x >= r, f(x) <= c), x)
)

# Finite sums

last_term = _result(
    "Additivity of finite sums",
    Eq(summed(f(j), j, 0, n), summed(f(j), j, 0, n - 1) + f(n)),
    n >= 0,
    every(finite(f(j)), j, 0, n),
)
_upto, _all = summed(g(j), j, 0, k), summed(g(j), j, 0, n)
triangle = _result(
    "Interchange of finite sums",
    Eq(
        summed(g(j) * summed(f(when(j <= k, 1), k), k, 0, n), j, 0, n),
        summed(f(1, k) * _upto + f(0, k) * (_all - _upto), k, 0, n),
    ),
    n >= 0,
    every(finite(g(k)) & finite(f(0, k)) & finite(f(1, k)), k, 0, n),
)

# Integration

additivity = _result(
    "Additivity of the integral",
    agree(integral(f(x), x, lo, hi), integral(f(x), x, lo, c) + integral(f(x), x, c, hi)),
)
_line = integral(f(x), x, -oo, oo)
_term = integral(f(k, x), x, -oo, oo)
linearity = _result(
    "Linearity of the integral",
    _is(integral(summed(f(k, x), k, 0, n), x, -oo, oo), summed(_term, k, 0, n)),
    n >= 0,
    every(finite(_term), k, 0, n),
)
rescaling = _result(
    "Affine change of variable", agree(integral(f((x - a) / b), x, -oo, oo), abs(b) * _line), Ne(b, 0)
)
tonelli = _result(
    "Tonelli's theorem",
    agree(expected(integral(f(x, y), x, lo, hi), y, D), integral(expected(f(x, y), y, D), x, lo, hi)),
    forall(forall(finite(f(x, y)) & (f(x, y) >= 0), y), x),
)

# Distribution functions

distribution_function = _result("A CDF is a probability", Eq(cdf(P, x), probability(y <= x, y, P)))
jump = _result("A CDF jumps by the mass of an atom", cdf(P, a) <= cdf(P, b) - mass(P, b), a < b)
few_atoms = _result(
    "A law has countably many atoms",
    almost_everywhere(Eq(mass(P, (x - a) / b), 0) & Ne(x, c), x, -oo, oo),
    Ne(b, 0),
)
cdfs_agree = _result(
    "A CDF determines its law", same(P, Q), almost_everywhere(Eq(cdf(P, x), cdf(Q, x)), x, -oo, oo)
)
same_cdf = _result("A law determines its CDF", Implies(same(P, Q), Eq(cdf(P, x), cdf(Q, x))))
uniform_transform = _result(
    "Probability integral transform",
    agree(
        expected(when(y < x, g(cdf(p1, x)), f(cdf(p1, x))), x, p1),
        integral(f(x), x, 0, cdf(p1, y)) + integral(g(x), x, cdf(p1, y), 1),
    )
    & almost_surely((cdf(p1, x) > 0) & (cdf(p1, x) < 1), x, p1),
    forall(Implies((x > 0) & (x < 1), finite(f(x)) & finite(g(x))), x),
)

# Densities

by_density = _result(
    "Expectation as an integral against the density",
    agree(expected(f(y), y, p1), integral(weigh(pdf(p1, y), f(y)), y, -oo, oo)),
)
likelihood_ratio = _result(
    "Change of measure",
    finite(expected(pdf(q, y) / pdf(p, y), y, p)) & (expected(pdf(q, y) / pdf(p, y), y, p) <= 1),
)
densities_agree = _result(
    "A density determines its law", same(p, q), almost_surely(Eq(pdf(p, y), pdf(q, y)), y, p)
)
cube_mass = _result(
    "Probability as an integral of the density",
    _is(expected(pdf(q, z), z, Cube(y, r, d)), box_mass(q, y, r) / (2 * r) ** d)
    & Eq(box_mass(q, y, r), probability(distance(z, y, d) <= r, z, q)),
)
convolution = _result(
    "Fubini's theorem, for a sum of independent variables",
    _is(expected(expected(f(z), z, Cube(y, r, d)), y, p), expected(f(z), z, Smoothed(p, r))),
    finite(expected(f(z), z, Smoothed(p, r))),
)
translation = _result(
    "Translation invariance", agree(expected(f(offset(z, a, d)), z, Shifted(D, a)), expected(f(z), z, D))
)

# Probability

_chance = probability(Eq(g(z), k), z, D)
total_expectation = _result(
    "Law of total expectation",
    _is(expected(f(g(y)), y, D), summed(weigh(_chance, f(k)), k, 0, n - 1)),
    n >= 1,
    forall(Eq(sp.floor(g(y)), g(y), evaluate=False) & (g(y) >= 0) & (g(y) <= n - 1), y),
    every(Implies(_chance > 0, finite(f(k))), k, 0, n - 1),
)
_box = Box(g(k), k, d)
box_coordinates = _result(
    "The coordinates of a uniform point of a box are uniform and independent",
    agree(expected(f(coordinate(y, j)), y, _box), expected(f(x), x, Uniform(-g(j), g(j))))
    & Implies(Ne(j, m), _is(expected(coordinate(y, j) * coordinate(y, m), y, _box), sp.S.Zero)),
    j <= d - 1,
    m <= d - 1,
)
cube_radius = _result(
    "Mean of the largest of d uniform variables",
    _is(expected(distance(z, y, d), z, Cube(y, r, d)), r * d / (d + 1)),
    d >= 1,
)
_mean = expected(f(y), y, D)
chebyshev = _result(
    "Chebyshev's inequality, for a mean of independent draws",
    probability(abs(x - _mean) >= c, x, SampleMean(f(y), y, D, n))
    <= expected((f(y) - _mean) ** 2, y, D) / (n * c**2),
    c > 0,
    finite(_mean),
    finite(expected((f(y) - _mean) ** 2, y, D)),
)
