"""Simple rationals near a point."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import fmpq

from theorems.vocabulary.kinds import Kind
from verify.prover.draws import normalised
from verify.prover.landscape import Landscape, Point, length_of

DENOMINATORS = (1, 2, 3, 4, 5, 10, 20, *(10**k for k in (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256)))
MOST_SHORTENED = 32  # entries


def roundings(land: Landscape, point: Point) -> Iterator[Point]:
    """Ever closer points with ever larger denominators."""
    for most in DENOMINATORS:
        yield (near := {x: _rounded(land.kinds[x], value, most) for x, value in point.items()})
        if near == point:
            return


def simplest(land: Landscape, point: Point, keeps: Callable[[Point], bool]) -> Point:
    """A point with shorter vectors and smaller numbers that is still of the sort that `keeps` accepts."""
    while (shorter := next(filter(keeps, _shortened(land, point)), None)) is not None:
        point = shorter
    if length_of(point) > MOST_SHORTENED and all(height(value) < 24 for value in point.values()):
        return point
    point = next(filter(keeps, roundings(land, point)), point)
    for x, kind in 2 * list(land.kinds.items()):
        options = sorted(
            {value for value in _plainer(kind, point[x]) if _cost(value) < _cost(point[x])}, key=_cost
        )
        point = next(filter(keeps, (point | {x: value} for value in options)), point)
    return point


def _shortened(land: Landscape, point: Point) -> Iterator[Point]:
    """The point with its last two outcomes merged, or without one."""
    if not 2 < (n := length_of(point)) <= MOST_SHORTENED:
        return
    pmvs = {x: point[x] for x in land.goal.variables(Kind.PMV)}
    if pmvs and not land.goal.variables(Kind.VECTOR):
        yield point | {x: (*p[:-2], p[-2] + p[-1]) for x, p in pmvs.items()}
    for gone in range(n):
        cut = {x: value[:gone] + value[gone + 1 :] for x, value in point.items() if isinstance(value, tuple)}
        yield point | {
            x: normalised(value) if land.kinds[x] is Kind.PMV else value for x, value in cut.items()
        }


def _plainer(kind: Kind, value: Any) -> Iterator[Any]:
    yield from (_rounded(kind, value, most) for most in DENOMINATORS)
    if kind in (Kind.REAL, Kind.INTEGER):
        yield from map(fmpq, (0, 1, -1, 2))
        yield from (_power_of_ten(value, share) for share in range(1, 11) if value)
    elif kind is Kind.PMV:
        top = value.index(max(value))
        for share in range(11):
            small = [_power_of_ten(p, share) if share else fmpq(1, len(value)) for p in value]
            if (rest := 1 - sum(small) + small[top]) > 0:
                yield (*small[:top], rest, *small[top + 1 :])


def _power_of_ten(value: fmpq, tenths: int) -> fmpq:
    """One with this share of the value's digits."""
    large = abs(value) >= 1
    digits = -(-_digits(abs(value) if large else 1 / abs(value)) * tenths // 10)
    return (1 if value > 0 else -1) * fmpq(10) ** (digits if large else -digits)


def _rounded(kind: Kind, value: Any, most: int) -> Any:
    if kind is Kind.PMV:
        least = min(value)
        return normalised([_nearest(p / least, most) for p in value])
    return (
        tuple(_rounded(kind, v, most) for v in value) if isinstance(value, tuple) else _nearest(value, most)
    )


@lru_cache(maxsize=64)
def _nearest(value: fmpq, most: int) -> fmpq:
    """Large and small numbers keep their size, and are rounded in their leading digits."""
    for scale in (abs(value), 1 / abs(value) if value else value):
        if scale > 1000 * most:
            unit = fmpq(10) ** (_digits(scale) - 1 if abs(value) > 1 else -_digits(scale))
            return fmpq((value / unit * most).round(), most) * unit
    near = Fraction(int(value.p), int(value.q)).limit_denominator(most)
    return fmpq(near.numerator, near.denominator)


def _digits(value: fmpq) -> int:
    return len(value.floor().str())


def height(value: Any) -> int:
    """The bits of the largest numerator or denominator."""
    return max(map(height, value)) if isinstance(value, tuple) else value.height_bits()


def _cost(value: Any) -> tuple[int, int, str]:
    """Round numbers read best, and then short ones."""
    numbers = set(value) if isinstance(value, tuple) else {value}
    if any(isinstance(number, tuple) for number in numbers):
        return max(map(_cost, numbers))
    return (
        max(len(n.q.str().strip("0")) for n in numbers)
        + min(len(abs(n.p).str().strip("0")) for n in numbers),
        height(value),
        str(sorted(numbers)),
    )
