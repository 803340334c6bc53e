"""The log score of a forecast that is coarsened to the cells of a partition."""

from collections.abc import Callable

from sympy import Basic, Eq, Expr, Function, Implies, Lambda, Max, Min, Symbol, exp, floor, log
from sympy.logic.boolalg import Boolean

from theorems import textbook
from theorems.catalogue.predictability.notation import L, d, eps, k, p, p1, q, q1, y, z
from theorems.claim import Cite, Claim, Have, Pointwise
from theorems.vocabulary import (
    almost_surely,
    cdf,
    distance,
    every,
    exists,
    expected,
    finite,
    forall,
    probability,
    sf,
    summed,
    weigh,
)

label, n, t = Function("label"), Symbol("n"), Symbol("t")
Cell = Callable[[Expr], Expr]


def _cell(point: Expr) -> Expr:
    """One of n cells. As `label` runs through all functions, this gives every finite partition."""
    return Min(Max(floor(label(point)), 0), n - 1)


def _chance(law: Basic, cell: Cell, value: Expr = k) -> Expr:
    return probability(Eq(cell(z), value), z, law)


def _score(forecast: Basic, cell: Cell) -> Expr:
    """The expected partition score, under p."""
    return expected(log(_chance(forecast, cell, cell(y))), y, p)


def _over_cells(term: Expr) -> Expr:
    return summed(term, k, 0, n - 1)


def _parts(cell: Cell) -> tuple[Expr, Expr]:
    """The entropy of the coarsened truth, and its divergence from the coarsened forecast."""
    truth, forecast = _chance(p, cell), _chance(q, cell)
    return -_over_cells(weigh(truth, log(truth))), _over_cells(weigh(truth, log(truth) - log(forecast)))


def _decomposition(cell: Cell) -> Boolean:
    return Eq(_score(q, cell), -sum(_parts(cell))) & (_score(q, cell) <= _score(p, cell))


def _covers(cell: Cell) -> Boolean:
    return every(Implies(_chance(p, cell) > 0, _chance(q, cell) > 0), k, 0, n - 1)


def _by_cells(law: Basic, term: Expr | int) -> Cite:
    return Cite(textbook.total_expectation, D=law, g=label, f=Lambda(k, term))


_P, _Q = _chance(p, label), _chance(q, label)
for_numbered_cells = Claim(
    id="lemma/partition-score",
    title="The decomposition, for cells numbered from 0 to n - 1",
    given=(
        n >= 1,
        forall(Eq(floor(label(y)), label(y)) & (label(y) >= 0) & (label(y) <= n - 1), y),
        _covers(label),
    ),
    statement=_decomposition(label),
    steps=(
        *(step for law in (p, q) for step in (_by_cells(law, 1), Pointwise(Eq(expected(1, y, law), 1)))),
        _by_cells(p, log(_Q)),
        _by_cells(p, log(_P)),
        Pointwise(Eq(_over_cells(weigh(_P, log(_Q))), -sum(_parts(label)))),
        Pointwise(
            _parts(label)[1] >= _over_cells(_P - _Q),
            Have(Implies(_P > 0, _P * (log(_P) - log(_Q)) >= _P - _Q), Cite(textbook.tangent, x=_Q / _P)),
            variable=k,
        ),
    ),
)

theorem_1 = Claim(
    id="predictability/theorem-1",
    title="The expected partition score is minus an entropy minus a KL divergence, so it is proper",
    source="Theorem 1",
    given=(n >= 1,),
    added=(_covers(_cell),),
    statement=_decomposition(_cell),
    steps=(Cite(for_numbered_cells, label=Lambda(y, _cell(y))),),
    remark="Without the added hypothesis both sides are minus infinity. Appendix A, which proves this "
    "theorem, is headed 'Proof of Lemma 1'.",
)

_close = Implies(Eq(label(z), label(y)), distance(z, y, d) <= eps)
lemma_1 = Claim(
    id="predictability/lemma-1",
    title="A partition of diameter at most eps scores no more than the eps-log score, which is at most 0",
    source="Lemma 1",
    given=(almost_surely(almost_surely(_close, z, q), y, p),),
    added=(eps > 0,),
    statement=(_score(q, label) <= L(q, p)) & (L(q, p) <= 0),
    steps=(
        Pointwise(
            _score(q, label) <= L(q, p),
            Cite(textbook.cube_mass, r=eps),
            Pointwise(_chance(q, label, label(y)) <= probability(distance(z, y, d) <= eps, z, q)),
            variable=y,
            why="the outcome's cell lies in the cube around it",
        ),
    ),
    remark="The cells are the level sets of `label`. The partition with one cell scores 0.",
)

_last_cell = probability(t * cdf(q1, y) >= floor(t), y, p1)
_whole_cells = floor(exp(-L(q1, p1)))
theorem_2 = Claim(
    id="predictability/theorem-2",
    title="Some partition scores exactly what the eps-log score does",
    source="Lemma 2 and Theorem 2",
    added=(eps > 0, finite(L(q1, p1)), finite(expected(log(sf(q1, y)), y, p1))),
    statement=exists(
        Eq(-log(t) + weigh(_last_cell, log(t - floor(t))), L(q1, p1)), t, _whole_cells, _whole_cells + 1
    ),
    expected="supported",
    missing="The continuity in t of the partition's score, for the intermediate value theorem.",
    remark="Stated on the line. Cut it into cells that q gives the chance 1/t each, and a last one with the "
    "rest. The left side is that partition's score, and Theorem 1 gives equation 14 from it. The "
    "partition depends on q.",
)

CLAIMS = (theorem_1, lemma_1, theorem_2)
