"""Functions of the variables of integration: sums of polynomials times logarithms of linear terms.

A variable ranges over a cell. Whenever the evaluation compares it with a point inside, the cell is cut
short there, so that every branch taken so far is right on all of it. The value is then one `Form`,
which has an antiderivative of its own kind. Whatever leaves this algebra is `OPAQUE`, and needs quadrature.
"""

from functools import reduce
from itertools import count, zip_longest
from math import prod
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from numeric.precise import scalars
from numeric.precise.scalars import HALF, INF, NEG_INF, ONE, ZERO, Infinity, Value, is_zero
from numeric.precise.work import Undefined, Unknown, work

Polynomial = list[Value]  # from the constant term up; a coefficient may be a form in outer variables
MAX_DEGREE = 40
_depths = count()


class Opaque:
    """Some function of the variables."""

    def __neg__(self, *_: Value) -> "Opaque":
        return self

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __neg__


OPAQUE = Opaque()


class Cell:
    """An open interval whose upper end may still fall. Its ends may be linear in outer variables."""

    def __init__(self, lo: Value, hi: Value) -> None:
        self.lo, self.hi, self.depth = lo, hi, next(_depths)
        self.variable = Form(self, [ZERO, ONE], [])
        self.scale: Value = ONE  # the length over which an integrand changes, if the cell is unbounded

    def side(self, point: Value) -> int:
        """The sign of the variable less the point."""
        if order(point, self.lo) <= 0:
            return 1
        if order(point, self.hi) < 0:
            self.hi = point
        return -1


class Form:
    """`plain`(x) plus the sum of factor(x) log|x - root| over `logs`, where x ranges over `cell`."""

    __slots__ = ("cell", "logs", "plain")

    def __init__(self, cell: Cell, plain: Polynomial, logs: list[tuple[Value, Polynomial]]) -> None:
        self.cell, self.plain, self.logs = cell, plain, logs

    def __neg__(self) -> Value:
        return self * -ONE

    def __sub__(self, other: Value) -> Value:
        return self + -other

    def __rsub__(self, other: Value) -> Value:
        return -self + other

    def __add__(self, other: Value) -> Value:
        if type(other) in (Opaque, Infinity):
            return other
        if _depth(other) > self.cell.depth:
            return other + self
        if _depth(other) < self.cell.depth:
            return _form(self.cell, _plus(self.plain, [other]), self.logs)
        logs = list(self.logs)
        for root, factor in other.logs:
            at = next((at for at, (known, _) in enumerate(logs) if is_zero(known - root)), None)
            logs.append((root, factor if at is None else _plus(logs.pop(at)[1], factor)))
        return _form(self.cell, _plus(self.plain, other.plain), logs)

    def __mul__(self, other: Value) -> Value:
        if other is OPAQUE:
            return OPAQUE
        if _depth(other) > self.cell.depth:
            return other * self
        if _depth(other) < self.cell.depth:
            other = Form(self.cell, [other], [])
        if self.logs and other.logs:
            return OPAQUE
        logs = [(root, _times(f, b.plain)) for a, b in ((self, other), (other, self)) for root, f in a.logs]
        return _form(self.cell, _times(self.plain, other.plain), logs)

    __radd__, __rmul__ = __add__, __mul__

    def slope(self) -> Value:
        """The derivative of a polynomial."""
        return _form(self.cell, [times(c, fmpq(k)) for k, c in enumerate(self.plain)][1:], [])

    def antiderivative(self) -> Value:
        """By parts, with each factor's own antiderivative vanishing at its root."""
        plain, logs = self.plain, []
        for root, factor in self.logs:
            primitive = _integrated(factor)
            quotient: Polynomial = []
            for coefficient in reversed(primitive[1:]):
                quotient.insert(0, coefficient + times(root, quotient[0]) if quotient else coefficient)
            logs.append((root, [-times(root, quotient[0]), *primitive[1:]]))
            plain = _plus(plain, [-coefficient for coefficient in quotient])
        return _form(self.cell, _integrated(plain), logs)

    def at(self, x: Value) -> Value:
        """The value at a point. At a root, the term of an antiderivative is 0."""
        total = _horner(self.plain, x)
        for root, factor in self.logs:
            if order(x, root):
                total = total + times(_horner(factor, x), log(absolute(x - root)))
        return total


def varies(x: Value) -> bool:
    return type(x) is Form or x is OPAQUE


def depends(x: Value, cell: Cell) -> bool:
    """Whether it may change along the innermost cell."""
    return x is OPAQUE or (type(x) is Form and x.cell is cell)


def is_linear(x: Value) -> bool:
    """Whether it is a number, or a sum of multiples of the variables."""
    if type(x) is not Form:
        return x is not OPAQUE
    return not x.logs and len(x.plain) == 2 and not varies(x.plain[1]) and is_linear(x.plain[0])


def plus(a: Value, b: Value) -> Value:
    return OPAQUE if b is OPAQUE else b if is_zero(a) else a if is_zero(b) else a + b


def times(a: Value, b: Value) -> Value:
    if type(a) is Infinity or type(b) is Infinity:
        first, second = sign(a), sign(b)
        if OPAQUE in (first, second):
            return OPAQUE
        if not first or not second:
            raise (Undefined if 0 in (first, second) else Unknown)("zero times infinity")
        return INF if first == second else NEG_INF
    if is_zero(a) or is_zero(b):
        work.estimated |= a is OPAQUE or b is OPAQUE  # which is taken to be finite
        return ZERO
    return a * b


def order(a: Value, b: Value) -> int:
    """The sign of a - b for two ends of cells. A sliver too thin to see is left out."""
    if a is b:
        return 0
    if (direction := sign(difference := a - b)) is None:
        work.estimated = True
        if scalars.size_of(difference) > -work.settings.tie_bits:
            raise Unknown("two breaks of an integrand are too close to tell apart")
    if direction is OPAQUE:
        raise Unknown("two breaks of an integrand move at nearly the same rate")
    return direction or 0


def sign(x: Value) -> Any:
    """The sign throughout the cells, which it cuts to suit. None or `OPAQUE` if it cannot be told."""
    if not varies(x):
        return scalars.sign(x)
    if (factored := _factored(x)) is None:
        return OPAQUE
    constant, factors = factored
    signs = [scalars.sign(constant), *(_sign_of_factor(factor) for factor in factors)]
    return OPAQUE if None in signs else prod(signs)


def absolute(x: Value) -> Value:
    direction = sign(x)
    if direction is None:
        return work.settings.backend.noise(scalars.size_of(x))
    return OPAQUE if direction is OPAQUE else -x if direction < 0 else x


def log(x: Value) -> Value:
    if not varies(x):
        return scalars.log(x)
    if (direction := sign(x)) is OPAQUE:
        return OPAQUE
    if direction < 0:
        raise Undefined("the logarithm of a negative number")
    constant, factors = _factored(x)  # type: ignore[misc]
    if not all(map(is_linear, factors)):
        return OPAQUE
    logs = (Form(factor.cell, [], [(-factor.plain[0], [ONE])]) for factor in factors)
    return reduce(plus, logs, scalars.log(absolute(constant)))


def power(base: Value, exponent: Value) -> Value:
    if not varies(base) and not varies(exponent):
        return scalars.power(base, exponent)
    if type(exponent) is fmpq and exponent.q == 1 and 0 <= exponent <= MAX_DEGREE:
        return reduce(times, [base] * int(exponent), ONE)
    if sign(base) == -1 and type(exponent) is fmpq and exponent.q != 1:
        raise Undefined("a root of a negative number")
    return OPAQUE


def floor(x: Value) -> Value:
    if not varies(x):
        return scalars.floor(x)
    if not is_linear(x):
        return OPAQUE
    if type(x.cell.lo) is Infinity:
        raise Unknown("an integrand has no first step")
    whole = floor(x.at(x.cell.lo))
    while order(x, whole) < 0:
        whole -= 1
    while order(x, whole + 1) > 0:
        whole += 1
    return whole


def _depth(x: Value) -> int:
    return x.cell.depth if type(x) is Form else -1


def _form(cell: Cell, plain: Polynomial, logs: list[tuple[Value, Polynomial]]) -> Value:
    work.steps_left -= 3
    plain = _trimmed(plain)
    logs = [(root, kept) for root, factor in logs if (kept := _trimmed(factor))]
    if any(c is OPAQUE for part in (plain, *(factor for _, factor in logs)) for c in part):
        return OPAQUE
    return Form(cell, plain, logs) if logs or len(plain) > 1 else plain[0] if plain else ZERO


def _trimmed(polynomial: Polynomial) -> Polynomial:
    while polynomial and is_zero(polynomial[-1]):
        polynomial = polynomial[:-1]
    return polynomial


def _plus(a: Polynomial, b: Polynomial) -> Polynomial:
    return [plus(x, y) for x, y in zip_longest(a, b, fillvalue=ZERO)]


def _times(a: Polynomial, b: Polynomial) -> Polynomial:
    if len(b) == 1:
        return [times(x, b[0]) for x in a]
    product = [ZERO] * (len(a) + len(b) - 1)
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            product[i + j] = plus(product[i + j], times(x, y))
    return product


def _integrated(polynomial: Polynomial) -> Polynomial:
    return [ZERO, *(times(c, fmpq(1, k)) for k, c in enumerate(polynomial, 1))]


def _horner(polynomial: Polynomial, x: Value) -> Value:
    return reduce(lambda value, coefficient: plus(times(value, x), coefficient), reversed(polynomial), ZERO)


def _factored(x: Value) -> tuple[Value, list[Form]] | None:
    """A constant and monic factors, each linear or else a quadratic without roots."""
    if not varies(x):
        return x, []
    if x is OPAQUE or x.logs:
        return None
    *lower, leading = x.plain
    if not varies(leading) and scalars.sign(leading) is not None:
        inverse = ONE / leading
        monic = Form(x.cell, [*(times(c, inverse) for c in lower), ONE], [])
        if is_linear(monic):
            return leading, [monic]
        if len(lower) == 2 and not any(map(varies, lower)):
            return leading, _quadratic_factors(monic)
    return _exactly_factored(x)


def _quadratic_factors(x: Form) -> list[Form]:
    vertex = -x.plain[1] * HALF
    spread = vertex * vertex - x.plain[0]
    direction = scalars.sign(spread)
    if direction == -1:
        return [x]
    work.estimated |= direction is None
    half_width = scalars.power(spread, HALF) if direction else ZERO
    return [x.cell.variable - plus(vertex, step) for step in (half_width, -half_width)]


def _exactly_factored(x: Form) -> tuple[Value, list[Form]] | None:
    """Over the rationals. The mass that a product law gives to a box splits in this way."""
    cells: list[Cell] = []

    def gather(part: Value) -> bool:
        if type(part) is not Form:
            return type(part) is fmpq
        cells.extend([] if part.cell in cells else [part.cell])
        return not part.logs and all(map(gather, part.plain))

    def converted(part: Value) -> Any:
        if type(part) is fmpq:
            return ring.constant(part)
        return sum(converted(c) * ring.gen(cells.index(part.cell)) ** k for k, c in enumerate(part.plain))

    if not gather(x):
        return None
    ring = fmpq_mpoly_ctx.get(("x", len(cells)))
    constant, parts = converted(x).factor()
    if len(parts) == 1 and parts[0][1] == 1:
        return None
    factors: list[Form] = []
    for part, multiplicity in parts:
        monomials = (
            reduce(times, (power(cell.variable, fmpq(k)) for cell, k in zip(cells, powers, strict=True)), c)
            for powers, c in part.terms()
        )
        if (found := _factored(reduce(plus, monomials))) is None:
            return None
        constant, factors = constant * found[0] ** multiplicity, factors + found[1] * multiplicity
    return constant, factors


def _sign_of_factor(factor: Form) -> int:
    return factor.cell.side(-factor.plain[0]) if len(factor.plain) == 2 else 1
