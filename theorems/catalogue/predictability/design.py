"""The least predictable noise: the uniform law has the most entropy on its box, but not for its variance."""

from sympy import (
    Basic,
    Eq,
    Expr,
    Function,
    Implies,
    Lambda,
    Ne,
    Rational,
    S,
    erf,
    exp,
    log,
    oo,
    pi,
    sqrt,
    symbols,
)
from sympy.logic.boolalg import Boolean

from theorems import textbook
from theorems.catalogue import gibbs
from theorems.catalogue.integration import evaluate
from theorems.catalogue.predictability.notation import d, k, p, p1, q1, x, y
from theorems.claim import Cite, Claim, Have, Pointwise, Step
from theorems.vocabulary import (
    Box,
    Mixture,
    Normal,
    Tilted,
    Triangular,
    Truncated,
    Uniform,
    almost_everywhere,
    almost_surely,
    box_mass,
    coordinate,
    entropy,
    expected,
    finite,
    forall,
    integral,
    kl,
    pdf,
    probability,
    same,
    summed,
    weigh,
    when,
)

v, R, M, c, r, j, m, s, tilt = symbols("v R M c r j m s lambda")


def _moment(law: Basic, order: int = 2) -> Expr:
    return expected(y**order, y, law)


def _bounded(law: Basic) -> Boolean:
    return almost_surely((y >= -R) & (y <= R), y, law)


def _feasible(law: Basic) -> tuple[Boolean, ...]:
    """The constraints of the paper's problems P1 and P2, at variance v."""
    return finite(_moment(law, 1)), Eq(_moment(law, 1), 0), Eq(_moment(law), v), _bounded(law)


def _finite_moment(law: Basic) -> Step:
    return Pointwise(_moment(law) <= R**2)


def _gibbs(law: Basic, other: Basic, divergence: Expr) -> tuple[Step, ...]:
    return Pointwise(Eq(kl(law, other), divergence)), Cite(gibbs.for_densities, f=law, g=other)


def _is_unique_best(best: Expr, other: Expr, law: Basic, rival: Basic) -> Boolean:
    return (other <= best) & Implies(Eq(other, best), same(rival, law))


def _moments_of(law: Basic, variance: Expr, cuts: list[int], densities: list[Expr]) -> tuple[Step, ...]:
    """The mean and variance of a law with these polynomial densities between the cuts."""
    return tuple(
        evaluate(
            _moment(law, n),
            value,
            y,
            cuts,
            0,
            *((y**n * f).as_poly(y).integrate().as_expr() for f in densities),
            0,
        )
        for n, value in ((1, S.Zero), (2, variance))
    )


def _tent_entropy(height: Expr) -> Expr:
    return height**2 / 4 - height**2 * log(height) / 2


_tent, _flat = Triangular(-1, 0, 1), Uniform(-sqrt(3 * v), sqrt(3 * v))
theorem_6 = Claim(
    id="predictability/theorem-6",
    title="Among bounded noises of mean 0 and a given variance, the uniform has the most entropy",
    source="Theorem 6",
    given=(v > 0, *_feasible(p1)),
    statement=entropy(p1) <= entropy(_flat),
    expected="refuted",
    witness={p1: _tent, v: Rational(1, 6), R: 1},
    steps=(
        *_moments_of(_tent, Rational(1, 6), [-1, 0, 1], [1 + y, 1 - y]),
        evaluate(entropy(_tent), S.Half, y, [-1, 0, 1], 0, _tent_entropy(1 + y), -_tent_entropy(1 - y), 0),
        Pointwise(Eq(entropy(_flat), log(2) / 2)),
    ),
    flaw="Appendix G bounds the density by a chain of inequalities that needs lambda >= 0. Wider supports "
    "have lambda < 0: at variance 1, the support [-2, 2] has lambda = -0.26335.",
    repair="predictability/uniform-max-entropy",
    remark="Stated for d = 1. Scaled to variance 1, the triangular law has entropy 1.39588 and the uniform "
    "1.24245.",
)

sigma = Function("sigma")
_reach = sqrt(3) * sigma(k)
_box, _log_volume = Box(_reach, k, d), summed(log(2 * _reach), k, 0, d - 1)
_side = Uniform(-sqrt(3) * sigma(j), sqrt(3) * sigma(j))


def _of_coordinate(order: int, value: Expr) -> tuple[Step, ...]:
    primitive = y ** (order + 1) / ((order + 1) * 2 * _side.b)
    return (
        evaluate(_moment(_side, order), value, y, _side.args, 0, primitive, 0),
        Cite(textbook.box_coordinates, f=Lambda(x, x**order), g=Lambda(k, _reach)),
    )


uniform_max_entropy = Claim(
    id="predictability/uniform-max-entropy",
    title="The uniform design has the stated moments, and the most entropy of all densities on its box",
    source="Theorem 6, repaired",
    given=(almost_surely(pdf(_box, y) > 0, y, p), j <= d - 1, m <= d - 1),
    added=(finite(entropy(p)),),
    statement=Eq(expected(coordinate(y, j), y, _box), 0)
    & Eq(expected(coordinate(y, j) ** 2, y, _box), sigma(j) ** 2)
    & Implies(Ne(j, m), Eq(expected(coordinate(y, j) * coordinate(y, m), y, _box), 0))
    & Eq(entropy(_box), _log_volume)
    & _is_unique_best(entropy(_box), entropy(p), _box, p),
    steps=(
        Have(sigma(j) > 0),
        *_of_coordinate(1, S.Zero),
        *_of_coordinate(2, sigma(j) ** 2),
        Pointwise(Eq(entropy(_box), _log_volume)),
        *_gibbs(p, _box, _log_volume - entropy(p)),
    ),
)

_tilted, _level = Tilted(tilt, R), Uniform(-R, R)
_area = _tilted.area(R)


def _merit(law: Basic) -> Expr:
    """The Lagrangian: entropy, with the multiplier's price on the second moment."""
    return entropy(law) + tilt * _moment(law)


_tilted_facts = finite(_area) & (_area > 0) & finite(entropy(_tilted)) & finite(_moment(_tilted))
tilted_is_best = Claim(
    id="lemma/tilted-maximum",
    title="The density t exp(lambda x**2) maximises the Lagrangian",
    given=(_bounded(p1), finite(entropy(p1))),
    statement=_tilted_facts & finite(_moment(p1)) & _is_unique_best(_merit(_tilted), _merit(p1), _tilted, p1),
    steps=(
        Pointwise(_area <= 2 * R * exp(abs(tilt) * R**2)),
        Pointwise(_area > 0),
        _finite_moment(_tilted),
        _finite_moment(p1),
        Pointwise(Eq(_merit(_tilted), log(_area))),
        *_gibbs(p1, _tilted, log(_area) - _merit(p1)),
    ),
)

_has_uniform_variance = Eq(3 * _moment(_tilted), R**2)
max_entropy_on_interval = Claim(
    id="predictability/max-entropy-on-interval",
    title="On [-R, R] at variance v, the maximiser is t exp(lambda x**2); it is uniform iff R**2 = 3 v",
    source="Appendix G, repaired",
    given=(_bounded(p1),),
    added=(finite(entropy(p1)),),
    statement=(_merit(p1) <= _merit(_tilted))
    & Implies(Eq(_moment(p1), _moment(_tilted)), _is_unique_best(entropy(_tilted), entropy(p1), _tilted, p1))
    & Implies(Eq(tilt, 0), _has_uniform_variance)
    & Implies(_has_uniform_variance, same(_level, _tilted)),
    steps=(
        Cite(tilted_is_best),
        evaluate(_moment(_level), R**2 / 3, y, [-R, R], 0, y**3 / (6 * R), 0),
        Have(
            Implies(Eq(tilt, 0), _has_uniform_variance),
            Pointwise(Eq(_area, 2 * R)),
            Cite(textbook.by_density, f=Lambda(y, y**2), p=_tilted),
            Cite(textbook.by_density, f=Lambda(y, y**2), p=_level),
            Pointwise(Eq(*(integral(weigh(pdf(law, y), y**2), y, -oo, oo) for law in (_tilted, _level)))),
        ),
        Pointwise(Eq(entropy(_level), log(2 * R))),
        Cite(tilted_is_best, p=_level),
        *_gibbs(_tilted, _level, log(2 * R) - entropy(_tilted)),
    ),
)


def _gaussian_entropy(variance: Expr) -> Expr:
    return (1 + log(2 * pi * variance)) / 2


_normal, _kept = Normal(0, s), erf(R / (s * sqrt(2)))
_cut = Truncated(_normal, -R, R)
_log_peak = log(s * sqrt(2 * pi))

gaussian_bound = Claim(
    id="predictability/gaussian-bound",
    title="No bounded noise reaches the Gaussian entropy, and truncated normals approach it",
    source="Problem P1, settled",
    given=(_bounded(p1), _moment(p1) <= s**2),
    added=(finite(entropy(p1)),),
    statement=(entropy(p1) < _gaussian_entropy(s**2))
    & (entropy(_cut) >= _gaussian_entropy(_moment(_cut)) + log(_kept)),
    steps=(
        *_gibbs(p1, _normal, _log_peak + _moment(p1) / (2 * s**2) - entropy(p1)),
        Pointwise(Eq(probability(y <= R, y, p1), 1)),
        Cite(textbook.distribution_function, P=p1, x=R),
        Cite(textbook.same_cdf, P=p1, Q=_normal, x=R, why="so a bounded law is not normal"),
        _finite_moment(_cut),
        Cite(textbook.few_atoms, P=p1, a=0, b=1, c=0),
        Pointwise(_moment(_cut) > 0),
        Pointwise(Eq(entropy(_cut), _log_peak + log(_kept) + _moment(_cut) / (2 * s**2))),
        Cite(textbook.tangent, x=_moment(_cut) / s**2),
    ),
    remark="Stated on the line. The last term tends to 0 as R/s grows, so P1 has a supremum and no maximum.",
)

_half = 1 / (2 * M)
_bump = when((y > c - _half) & (y < c + _half), _half**2 - (y - c) ** 2)
_spread, _cap = expected((y - c) ** 2, y, p1), integral(M * _bump, y, -oo, oo)
uniform_min_peak = Claim(
    id="predictability/uniform-min-peak",
    title="At a given variance, no density has a lower peak than the uniform",
    source="Theorem 6, repaired",
    given=(M > 0, almost_everywhere(pdf(p1, y) <= M, y, -oo, oo)),
    statement=(12 * M**2 * _spread >= 1) & Eq(12 * M**2 * _moment(Uniform(-_half, _half)), 1),
    steps=(
        Pointwise(_spread + expected(_bump, y, p1) >= _half**2),
        Cite(textbook.by_density, f=Lambda(y, _bump)),
        Pointwise(integral(weigh(pdf(p1, y), _bump), y, -oo, oo) <= _cap),
        evaluate(
            _cap, 2 * _half**2 / 3, y, [c - _half, c + _half], 0, M * (_half**2 * y - (y - c) ** 3 / 3), 0
        ),
        evaluate(_moment(Uniform(-_half, _half)), _half**2 / 3, y, [-_half, _half], 0, M * y**3 / 3, 0),
    ),
    remark="M bounds the density, and c may be its mean. In this sense the uniform is the least predictable.",
)

_stepped, _even = (
    Mixture([Uniform(-2, 2), Uniform(-4, 4)], [Rational(7, 12), Rational(5, 12)]),
    Uniform(-3, 3),
)
_heights = [Rational(n, 96) for n in (5, 19, 5)]
theorem_7 = Claim(
    id="predictability/theorem-7",
    title="Problems P1 and P2 rank noises alike",
    source="Theorem 7",
    given=(
        r > 0,
        *_feasible(p1),
        *_feasible(q1),
        entropy(p1) > entropy(q1),
        forall(box_mass(q1, x, r) <= M, x),
    ),
    statement=box_mass(p1, c, r) <= M,
    expected="refuted",
    witness={p1: _stepped, q1: _even, v: 3, R: 4, r: S.Half, M: Rational(1, 6), c: 0},
    steps=(
        *_moments_of(_stepped, S(3), [-4, -2, 2, 4], _heights),
        *_moments_of(_even, S(3), [-3, 3], [Rational(1, 6)]),
        evaluate(
            entropy(_stepped),
            -4 * sum(h * log(h) for h in _heights[:2]),
            y,
            [-4, -2, 2, 4],
            *(0, *(-h * log(h) * y for h in _heights), 0),
        ),
        Pointwise(Eq(entropy(_even), log(6))),
    ),
    flaw="Appendix H lets the radius tend to 0, which changes P2, and then rests on Theorem 6.",
    repair="predictability/uniform-min-peak",
    remark="P1 has no optimum to share, by predictability/gaussian-bound, so equivalence is read as: the "
    "noise with more entropy is no easier to hit with a window of radius r. The triangular law against the "
    "uniform, at variance 1 and r = 1/2, is another witness.",
)

CLAIMS = (
    theorem_6,
    uniform_max_entropy,
    max_entropy_on_interval,
    gaussian_bound,
    uniform_min_peak,
    theorem_7,
)
