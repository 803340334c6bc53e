"""Simple rationals near a point."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import fmpq

from theorems.vocabulary.kinds import Kind
from verify.prover.draws import normalised
from verify.prover.landscape import Landscape, Point

DENOMINATORS = (1, 2, 3, 4, 5, 10, 20, *(10**k for k in (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256)))


def roundings(land: Landscape, point: Point) -> Iterator[Point]:
    """Ever closer points with ever larger denominators."""
    for most in DENOMINATORS:
        yield (near := {x: _rounded(land.kinds[x], value, most) for x, value in point.items()})
        if near == point:
            return


def simplest(land: Landscape, point: Point, keeps: Callable[[Point], bool]) -> Point:
    """A point with smaller numbers that is still of the sort that `keeps` accepts."""
    point = next(filter(keeps, roundings(land, point)), point)
    for x, kind in land.kinds.items():
        options = dict.fromkeys(_plainer(kind, point[x]))
        simpler = (point | {x: value} for value in options if _height(value) < _height(point[x]))
        point = next(filter(keeps, simpler), point)
    return point


def _plainer(kind: Kind, value: Any) -> Iterator[Any]:
    if isinstance(value, fmpq):
        yield from map(fmpq, (0, 1, -1, 2))
        digits = len(str(max(abs(value), 1 / abs(value or 1)).floor())) if value else 0
        for power in sorted({1, 2, 3, 6, digits // 2, digits}):
            yield (1 if value > 0 else -1) * fmpq(10) ** (power if abs(value) >= 1 else -power)
    if kind is not Kind.PMV or len(value) < 100:
        yield from (_rounded(kind, value, most) for most in DENOMINATORS)


def _rounded(kind: Kind, value: Any, most: int) -> Any:
    if kind is Kind.PMV:
        least = min(value)
        return normalised([_nearest(p / least, most) for p in value])
    return tuple(_rounded(kind, v, most) for v in value) if isinstance(value, tuple) else _nearest(value, most)


@lru_cache(maxsize=64)
def _nearest(value: fmpq, most: int) -> fmpq:
    """Large and small numbers keep their size, and are rounded in their leading digits."""
    for scale in (abs(value), 1 / abs(value) if value else value):
        if scale > 1000 * most:
            unit = fmpq(10) ** (len(str(scale.floor())) - 1)
            unit = unit if abs(value) > 1 else 1 / (10 * unit)
            return fmpq((value / unit * most).round(), most) * unit
    near = Fraction(int(value.p), int(value.q)).limit_denominator(most)
    return fmpq(near.numerator, near.denominator)


def _height(value: Any) -> int:
    return max(map(_height, value)) if isinstance(value, tuple) else value.height_bits()
