"""Arithmetic on whatever an expression can evaluate to.

A number is an exact `fmpq` for as long as it can be, then an `arb` ball. It may also be a definite
`Infinity`. While an integral is bounded it may be `Varying`, or complex (an `acb` or a `Polar`), and then
each function must be analytic or else return no finite ball.
A ball that is not finite means "cannot tell".
"""

from abc import abstractmethod
from collections.abc import Iterable
from functools import reduce
from typing import Any

from flint import acb, arb, ctx, fmpq

from numeric.balls.polar import Polar, rectangle

Number = Any
Truth = bool | None

ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
UNKNOWN = arb.nan()
SHARE = arb(0.5, 0.5)  # some number from 0 to 1
EXACT_BITS = 20_000  # a longer fraction becomes a ball


class Infinity:
    """A value that is known to be infinite. Arb's own infinities do not survive arithmetic."""

    def __init__(self, sign: int) -> None:
        self.sign = sign

    def __neg__(self) -> "Infinity":
        return NEG_INF if self is INF else INF

    def __add__(self, other: Number) -> Number:
        return self if other is self or is_finite(other) else UNKNOWN

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __mul__(self, other: Number) -> Number:
        return {1: self, -1: -self}.get(sign(other) or 0, UNKNOWN)

    __radd__, __rmul__ = __add__, __mul__

    def is_finite(self) -> bool:
        return False


INF, NEG_INF = Infinity(1), Infinity(-1)


class Varying:
    """A bound on a real function over a stretch of its variable."""

    @property
    @abstractmethod
    def sign(self) -> int | None:
        """The sign, if it is the same throughout."""

    @abstractmethod
    def __add__(self, other: Number) -> Number: ...

    @abstractmethod
    def __mul__(self, other: Number) -> Number: ...

    @abstractmethod
    def power(self, exponent: Number) -> Number: ...

    @abstractmethod
    def apply(self, name: str) -> Number:
        """Arb's function of that name, applied to this one."""

    @abstractmethod
    def ball(self) -> arb:
        """A ball that holds every value."""

    def hull(self, other: Number) -> Number:
        return self + (other - self) * SHARE

    def is_finite(self) -> bool:
        return True

    def __neg__(self) -> Number:
        return self * -ONE

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __radd__(self, other: Number) -> Number:
        return self + other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __rmul__(self, other: Number) -> Number:
        return self * other


def is_point(x: Number) -> bool:
    """Whether this is one real number, exact or rounded."""
    return type(x) is fmpq or type(x) is arb


def is_complex(x: Number) -> bool:
    return type(x) is acb or type(x) is Polar


def ball(x: Number) -> Number:
    """An exact number as a ball; anything else as it is."""
    return arb(x) if type(x) is fmpq else x


def is_finite(x: Number) -> bool:
    return type(x) in (fmpq, int) or x.is_finite()


def is_known(x: Number) -> bool:
    return type(x) is Infinity or is_finite(x)


def is_zero(x: Number) -> bool:
    return not x if type(x) is fmpq else type(x) in (arb, acb) and x.is_zero()


def is_wide(x: Number) -> bool:
    """Whether a ball stands for a range of values, and not for one value with its rounding error."""
    return type(x) is arb and x.rel_accuracy_bits() < ctx.prec // 2


def sign(x: Number) -> int | None:
    """The sign, if it is certain. That of a complex ball is its real part's, which is locally constant."""
    if type(x) is acb:
        x = x.real if x.is_finite() else UNKNOWN
    if type(x) in (fmpq, arb, int):
        return 1 if x > 0 else -1 if x < 0 else 0 if x == 0 else None
    return x.sign


def compare(a: Number, b: Number) -> int | None:
    """The sign of a - b, where an infinity equals itself."""
    return 0 if a is b and is_known(a) else sign(a - b)


def hull(a: Number, b: Number) -> Number:
    """A number that may be either of two."""
    if is_point(a) and is_point(b):
        return a if a == b else arb(a).union(arb(b))
    if Infinity in (type(a), type(b)) or is_complex(a) or is_complex(b):
        return a if a is b else UNKNOWN
    return a.hull(b) if isinstance(a, Varying) else b.hull(a)


def bounded(x: Number) -> Number:
    """A fraction that has grown too long, as a ball."""
    return arb(x) if type(x) is fmpq and x.height_bits() > EXACT_BITS else x


def total(terms: Iterable[Number]) -> Number:
    return reduce(lambda so_far, term: bounded(so_far + term), terms, ZERO)


def power(base: Number, exponent: Number) -> Number:
    """`base**exponent`. Zero is taken as a limit from above: 0**0 is 1 and 0**-1 is infinite."""
    kind = type(base)
    if is_complex(base) and not (
        type(exponent) is fmpq and kind is acb and 0 <= exponent <= 2 and exponent.q == 1
    ):
        return _complex_power(base, exponent)
    if type(exponent) is fmpq and exponent.q == 1 and kind in (fmpq, arb, acb) and not is_zero(base):
        return _whole_power(base, int(exponent))
    if kind is Infinity or is_zero(base):
        direction = sign(exponent)
        if base is NEG_INF:
            whole = type(exponent) is fmpq and exponent.q == 1
            return power(INF, exponent) * (-1 if exponent.p % 2 else 1) if whole else UNKNOWN
        if not direction:
            return ONE if direction == 0 else UNKNOWN
        return INF if (direction > 0) == (base is INF) else ZERO
    if kind is fmpq and base == 1 and is_finite(exponent):
        return ONE
    if not is_point(exponent):
        return exp(exponent * log(base))
    if isinstance(base, Varying):
        return base.power(exponent)
    rational_root = kind is type(exponent) is fmpq and exponent.q == 2 and base > 0
    if rational_root and base.p.is_square() and base.q.is_square():
        return _whole_power(fmpq(base.p.isqrt(), base.q.isqrt()), int(exponent.p))
    if kind is arb and exponent > 0 and base.is_finite() and base.contains(0):
        return (base.upper() ** arb(exponent)).union(arb(0))
    return ball(base) ** exponent


def inverse(x: Number) -> Number:
    return power(x, -ONE)


def _complex_power(base: Number, exponent: Number) -> Number:
    if type(exponent) is not fmpq or exponent.q != 1:
        return exp(exponent * log(base))
    if polar := Polar.of(base):
        return Polar(polar.log * exponent, polar.sign if exponent.p % 2 else 1)
    return base ** int(exponent)


def _whole_power(base: Number, n: int) -> Number:
    if type(base) is fmpq:
        return base**n if base.height_bits() * abs(n) <= EXACT_BITS or abs(base) == 1 else arb(base) ** n
    if n == 2:
        return base * base
    if n == -1:
        return 1 / base
    if type(base) is arb and n > 0 and base.is_finite() and base.contains(0):
        return arb(0, base.abs_upper() ** n)
    return base**n


def exp(x: Number) -> Number:
    if type(x) is fmpq:
        return arb(x).exp() if x else ONE
    if type(x) is Infinity:
        return INF if x is INF else ZERO
    if is_complex(x):
        return Polar(rectangle(x))
    return x.apply("exp") if isinstance(x, Varying) else x.exp()


def log(x: Number) -> Number:
    """The natural logarithm, with log 0 = -infinity."""
    if is_zero(x):
        return NEG_INF
    if type(x) is fmpq:
        return ZERO if x == 1 else arb(x - 1).log1p() if HALF < x < 2 else arb(x).log()
    if type(x) is Infinity:
        return INF if x is INF else UNKNOWN
    if isinstance(x, Varying):
        return x.apply("log")
    if type(x) is Polar:
        return x.log if x.sign > 0 else UNKNOWN
    return x.log(analytic=True) if type(x) is acb else x.log()


def log_ratio(a: Number, b: Number) -> Number:
    """log a - log b, which keeps its digits where two fractions are close."""
    return log(a / b) if type(a) is type(b) is fmpq and a > 0 and b > 0 else log(a) - log(b)


def floor(x: Number) -> Number:
    if type(x) is fmpq:
        return fmpq(x.floor())
    if type(x) is Infinity:
        return x
    if isinstance(x, Varying):
        return x.apply("floor")
    if not x.is_finite():
        return UNKNOWN
    whole = x.real.floor()
    if whole.is_exact() and abs(whole) < arb(2) ** EXACT_BITS:
        return whole.fmpq()
    return whole if type(x) is arb else UNKNOWN


def absolute(x: Number) -> Number:
    if (direction := sign(x)) is not None:
        return -x if direction < 0 else x
    return (
        x.abs_upper().union(arb(0))
        if type(x) is arb
        else power(power(x, fmpq(2)), HALF)
        if isinstance(x, Varying)
        else UNKNOWN
    )


def larger(a: Number, b: Number) -> Number:
    if (order := compare(a, b)) is not None:
        return a if order > 0 else b
    if is_point(a) and is_point(b):
        return arb(a).max(arb(b))
    return a + (gap + absolute(gap)) * HALF if is_finite(gap := b - a) else UNKNOWN


def smaller(a: Number, b: Number) -> Number:
    return -larger(-a, -b)
