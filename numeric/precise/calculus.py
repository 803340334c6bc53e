"""Integrals, sums, derivatives and limits of a function that the evaluator can call."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from math import inf

from flint import fmpq

from numeric.precise import scalars
from numeric.precise.forms import OPAQUE, Cell, Form, depends, floor, is_linear, order, plus, times, varies
from numeric.precise.quadrature import quadrature
from numeric.precise.scalars import HALF, INF, NEG_INF, ONE, ZERO, Infinity, Value, estimate, is_zero, size_of
from numeric.precise.work import Undefined, Unknown, work

Function = Callable[[Value], Value]


def sweep(f: Function, lo: Value, hi: Value) -> Iterator[tuple[Cell, Value]]:
    """The cells on which `f` takes the same branches, from `lo` up to `hi`, each with the value there."""
    while order(lo, hi) < 0:
        cell = Cell(lo, hi)
        yield cell, f(cell.variable)
        lo = cell.hi


def integrate(f: Function, lo: Value, hi: Value) -> Value:
    if not (is_linear(lo) and is_linear(hi)):
        return OPAQUE
    if order(lo, hi) > 0:
        return -integrate(f, hi, lo)
    return add_up((_over_cell(f, *piece) for piece in sweep(f, lo, hi)), endless=hi is INF)


def _over_cell(f: Function, cell: Cell, value: Value) -> Value:
    lo, hi = cell.lo, cell.hi
    own = depends(value, cell)
    if value is OPAQUE or (own and value.logs and (lo is NEG_INF or hi is INF)):
        return OPAQUE if varies(lo) or varies(hi) else quadrature(f, lo, hi, cell.scale)
    if not own:
        return ZERO if is_zero(value) else times(value, hi - lo)
    if (primitive := value.antiderivative()) is OPAQUE:
        return OPAQUE
    return plus(_towards(primitive, hi), -_towards(primitive, lo))


def _towards(primitive: Form, end: Value) -> Value:
    if type(end) is not Infinity:
        return primitive.at(end)
    return times(primitive.plain[-1], INF if len(primitive.plain) % 2 else end)


def integers(lo: Value, hi: Value) -> Iterator[fmpq]:
    """The integers from `lo` to `hi`."""
    first, last = -floor(-lo), floor(hi)
    if type(first) is not fmpq or last is OPAQUE:
        raise Unknown("a range of integers has no start")
    return map(fmpq, count(int(first)) if last is INF else range(int(first), int(last) + 1))


def add_up(terms: Iterable[Value], *, endless: bool = False) -> Value:
    """An endless series is cut off once its terms are negligible, and have been falling geometrically."""
    total, sizes = ZERO, []
    for term in terms:
        work.spend(1)
        total = scalars.shortened(plus(total, term))
        if not endless or varies(total) or varies(term) or type(total) is Infinity:
            continue
        sizes.append(size_of(term))
        if len(sizes) > 64 and (size := size_of(total)) > -inf:
            work.integrate_numerically()
            recent, earlier = max(sizes[-8:]), max(sizes[-32:-24])
            falling = recent < earlier - 2 or recent < size - work.settings.bits + 24
            if falling and recent < size - work.settings.quadrature_bits - 8:
                return estimate(total, recent + 8)
    return total


def differentiate(f: Function, x: Value) -> Value:
    """A difference quotient over a tiny step, with the error that a longer step shows."""
    middle = f(x)  # if x varies, for the cuts that it makes
    if varies(x):
        return OPAQUE
    step = fmpq(1, 2 ** (work.settings.bits // 4))
    if scalars.sign(x):
        step *= min(ONE, abs(scalars.nearest_fraction(x)))
    if not step:
        raise Unknown("a derivative is taken too near 0 for a step")
    try:
        far_left, left, right, far_right = (f(plus(x, step * k)) for k in (-2, -1, 1, 2))
    except Undefined:
        raise Unknown("a derivative is taken too near the edge of its domain") from None
    values = [far_left, left, middle, right, far_right]
    if any(map(varies, values)):
        return OPAQUE
    if any(type(value) is Infinity for value in values):
        raise Unknown("the derivative of an infinite function")
    slope, rougher = (right - left) * (HALF / step), (far_right - far_left) * (HALF * HALF / step)
    corner = (far_left + far_right - 4 * (left + right) + 6 * middle) * (ONE / step)  # 0 but at a kink
    if size_of(corner) > max(0, size_of(middle) - size_of(step) - 4) > 0:
        raise Unknown("a derivative is taken within a step of a pole")
    return estimate(slope, max(size_of(slope - rougher), size_of(corner)) + 1)


def approaching(point: Value, side: int) -> list[Value]:
    """Two points on the way to `point`, the second far nearer."""
    steps = (fmpq(2) ** (work.settings.bits // k) for k in (3, 2))
    return [step * point.sign if type(point) is Infinity else plus(point, side / step) for step in steps]


def take_limit(f: Function, point: Value, side: int) -> Value:
    near, nearer = map(f, approaching(point, side))
    if varies(near) or varies(nearer):
        return OPAQUE
    if type(nearer) is Infinity or type(near) is Infinity:
        raise Unknown("the limit of an infinite function")
    return estimate(nearer, size_of(nearer - near) + 1)
