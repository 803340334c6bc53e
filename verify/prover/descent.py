"""Local optimisation: from a point where the statement nearly fails, to the lowest point near it."""

import math
from collections.abc import Iterator, Sequence

from flint import arb, arb_mat, ctx, fmpq

from theorems.vocabulary.kinds import Kind
from verify.prover.draws import normalised
from verify.prover.landscape import Landscape, Point, middle

MOST_POLISHED = 6  # coordinates


class Chart:
    """Coordinates around a point, all 0 there, in which a pmv stays a pmv."""

    def __init__(self, land: Landscape, centre: Point) -> None:
        self.land, self.centre = land, centre
        self.sizes = {x: _freedom(kind, centre[x]) for x, kind in land.kinds.items()}
        self.dimension = sum(self.sizes.values())

    def point(self, moves: Sequence[fmpq]) -> Point:
        point, waiting = dict(self.centre), iter(moves)
        for x, size in self.sizes.items():
            own = [next(waiting) for _ in range(size)]
            match self.land.kinds[x]:
                case Kind.REAL:
                    point[x] += own[0] * (abs(point[x]) + fmpq(1, 8))
                case Kind.VECTOR:
                    point[x] = tuple(value + move for value, move in zip(point[x], own, strict=True))
                case Kind.PMV:
                    tilts = (1 + move if move > 0 else 1 / (1 - move) for move in (*own, fmpq(0)))
                    point[x] = normalised([p * tilt for p, tilt in zip(point[x], tilts, strict=True)])
        return point


def descend(land: Landscape, start: Point, *, relative: bool, evaluations: int) -> Point:
    """The lowest point that the method of Nelder and Mead finds inside the domain."""
    from scipy.optimize import minimize

    chart = Chart(land, start)

    def place(moves: Sequence[float]) -> Point:
        return chart.point([fmpq(*math.sinh(max(-300, min(300, u))).as_integer_ratio()) for u in moves])

    def height(moves: Sequence[float]) -> float:
        point = place(moves)
        margin = land.margin(point, relative=relative) if land.broken(point) is None else arb.nan()
        return math.asinh(max(-1e300, min(1e300, float(margin.upper())))) if margin.is_finite() else 1e3

    if not (n := chart.dimension):
        return start
    simplex = [[0.5 * (row == column) for column in range(n)] for row in range(n + 1)]
    options = {"initial_simplex": simplex, "maxfev": evaluations * n, "xatol": 1e-10, "fatol": math.inf}
    return place(minimize(height, [0.0] * n, method="Nelder-Mead", options=options).x)


def polished(land: Landscape, start: Point) -> Iterator[Point]:
    """Newton's steps to the bottom of a dip, which may be far narrower than floats can resolve."""
    chart, bits = Chart(land, start), land.precision
    n, h = chart.dimension, fmpq(1, 2**bits)
    if not 0 < n <= MOST_POLISHED:
        return
    moves = [fmpq(0)] * n

    def height(*shifts: int) -> arb:
        shifted = [move + h * shifts.count(k) for k, move in enumerate(moves)]
        return land.margin(chart.point(shifted), relative=False, precision=4 * bits)

    for _ in range(bits.bit_length()):
        with ctx.workprec(4 * bits):
            here, beside = height(), [height(k) for k in range(n)]
            slope = arb_mat([[(value - here) / h] for value in beside])
            bend = arb_mat(n, n)
            for j in range(n):
                for k in range(j + 1):
                    bend[j, k] = bend[k, j] = (height(j, k) - beside[j] - beside[k] + here) / h**2
                bend[j, j] += arb(2) ** -40  # the lowest points may form a valley
            steps = bend.mid().solve(slope.mid(), nonstop=True).entries()
        with ctx.workprec(bits):
            stepped = [middle(move - step) for move, step in zip(moves, steps, strict=True)]
        if None in stepped:
            return
        moves = stepped
        yield chart.point(moves)


def _freedom(kind: Kind, value: Sequence[fmpq]) -> int:
    if kind in (Kind.PMV, Kind.VECTOR):
        return len(value) - (kind is Kind.PMV)
    return int(kind is Kind.REAL)
