"""The linear isomorphism between the four previsions and the Kullback complex."""

from collections.abc import Iterable

from sympy import And, Eq, Expr, Implies, Matrix, symbols
from sympy.logic.boolalg import Boolean

from theorems.catalogue.kullback.notation import N, Score, p, prevision, q, symmetric
from theorems.catalogue.kullback.total_score import theorem_1
from theorems.claim import Cite, Claim
from theorems.vocabulary import (
    complementary_log_score,
    cross_entropy,
    cross_extropy,
    delta,
    delta_complement,
    kl,
    kl_complement,
    log_score,
    total_log_score,
)
from theorems.vocabulary.matrices import determinant, dot

TO_COMPLEX = Matrix([[1, -1, 1, -1], [1, -1, 0, 0], [1, 0, 0, -1], [0, -1, 0, -1]])
TO_PREVISIONS = Matrix([[0, 1, 1, -1], [0, -1, 1, -1], [2, -1, -1, -1], [0, 1, -1, -1]]) / 2


def previsions(score: Score) -> Matrix:
    return Matrix([prevision(*pair, score) for pair in ((p, p), (p, q), (q, q), (q, p))])


DIRECT = Matrix([symmetric(kl), kl(p, q), delta(p, q), symmetric(cross_entropy)])
COMPLEMENTARY = Matrix(
    [symmetric(kl_complement), kl_complement(p, q), delta_complement(p, q), symmetric(cross_extropy)]
)
COMPLEX = DIRECT + COMPLEMENTARY


def _image(matrix: Matrix, vector: Iterable) -> list[Expr]:
    return [dot(row, list(vector)) for row in matrix.tolist()]


def _equal(left: Iterable, right: Iterable) -> Boolean:
    return And(*(Eq(a, b) for a, b in zip(left, right, strict=True)))


eq_8 = Claim(
    id="kullback/eq-8",
    title="The Kullback complex is an invertible linear image of the four previsions",
    source="Equation 8",
    statement=_equal(COMPLEX, _image(TO_COMPLEX, previsions(total_log_score)))
    & Eq(determinant(TO_COMPLEX.tolist()), -2),
    steps=(Cite(theorem_1, why="and each measure is a sum of the same terms"),),
)

_vector = Matrix(symbols("v:4"))
eq_9 = Claim(
    id="kullback/eq-9",
    title="The inverse map recovers the four previsions",
    source="Equation 9",
    statement=_equal(previsions(total_log_score), _image(TO_PREVISIONS, COMPLEX))
    & _equal(_image(TO_PREVISIONS, _image(TO_COMPLEX, _vector)), _vector)
    & _equal(_image(TO_COMPLEX, _image(TO_PREVISIONS, _vector)), _vector),
    steps=(Cite(eq_8),),
    remark="The equations in v say that the two matrices are inverse, from both sides.",
)

_COMPONENTS = ((log_score, DIRECT), (complementary_log_score, COMPLEMENTARY))
components_isomorphism = Claim(
    id="kullback/components-isomorphism",
    title="Both maps hold for each component of the total log score",
    source="The text after equation 9",
    statement=And(
        *(_equal(measures, _image(TO_COMPLEX, previsions(score))) for score, measures in _COMPONENTS),
        *(_equal(previsions(score), _image(TO_PREVISIONS, measures)) for score, measures in _COMPONENTS),
        Implies(Eq(N, 2), _equal(DIRECT, COMPLEMENTARY)),
    ),
    remark="The paper counts eight dimensions. At N = 2 the two components coincide, and there are four.",
)

CLAIMS = (eq_8, eq_9, components_isomorphism)
