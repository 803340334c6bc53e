"""Numbers: exact fractions for as long as they can be, then the backend's balls, or an infinity."""

from functools import lru_cache
from math import inf
from typing import Any

import mpmath
import sympy as sp
from flint import fmpq

from numeric.precise.reals import log_sum
from numeric.precise.work import Undefined, Unknown, work

Value = Any
ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
EXACT_BITS = 20_000  # a longer fraction becomes a ball


class Infinity:
    def __init__(self, sign: int) -> None:
        self.sign = sign

    def __neg__(self) -> "Infinity":
        return NEG_INF if self is INF else INF

    def __add__(self, other: Value) -> "Infinity":
        if other is -self:
            raise Undefined("infinity less infinity")
        return self

    __radd__ = __add__

    def __sub__(self, other: Value) -> "Infinity":
        return self + -other

    def __rsub__(self, other: Value) -> "Infinity":
        return -self + other


INF, NEG_INF = Infinity(1), Infinity(-1)


def is_zero(x: Value) -> bool:
    return type(x) is fmpq and not x


def ball(x: Value) -> Value:
    return work.settings.backend.number(x) if type(x) is fmpq else x


def sign(x: Value) -> int | None:
    """The sign, if it is certain."""
    if type(x) is Infinity:
        return x.sign
    return 1 if x > 0 else -1 if x < 0 else 0 if type(x) is fmpq else None


def error_of(x: Value) -> float:
    """log2 of the radius."""
    return -inf if type(x) is fmpq else work.settings.backend.parts(x)[1]


def size_of(x: Value) -> float:
    """log2 of a bound on the absolute value."""
    if type(x) is fmpq:
        return x.p.bit_length() - x.q.bit_length() + 1 if x else -inf
    (_, mantissa, exponent, bits), error = work.settings.backend.parts(x)
    return log_sum(exponent + bits if mantissa else -inf, error)


def as_mpf(x: Value) -> mpmath.mpf:
    if type(x) is Infinity:
        return x.sign * mpmath.inf
    return mpmath.mp.make_mpf(work.settings.backend.parts(ball(x))[0])


def nearest_fraction(x: Value) -> fmpq:
    if type(x) is fmpq:
        return x
    negative, mantissa, exponent, _ = work.settings.backend.parts(x)[0]
    if abs(exponent) > EXACT_BITS:
        raise Unknown("a number is out of range")
    return fmpq(-int(mantissa) if negative else int(mantissa)) * fmpq(2) ** exponent


def estimate(x: Value, error: float) -> Value:
    """`x` with an error of 2**`error` that is judged, not proved."""
    work.estimated = True
    return x + work.settings.backend.noise(error)


def tied(difference: Value, scale: float = 0) -> None:
    """Take as 0 a difference that cannot be told from it, if it is small against 2**`scale`."""
    bits = max(scale, 0) - size_of(difference)
    if bits < work.settings.tie_bits:
        raise Unknown("two numbers are too close to tell apart")
    work.tie = bits if work.tie is None else min(work.tie, bits)


def settled_sign(x: Value) -> int:
    """The sign, with a tie taken as 0."""
    if (direction := sign(x)) is None:
        tied(x)
        work.guessed = True
    return direction or 0


def shortened(x: Value) -> Value:
    return ball(x) if type(x) is fmpq and x.height_bits() > EXACT_BITS else x


def exp(x: Value) -> Value:
    if type(x) is Infinity:
        return INF if x is INF else ZERO
    return ONE if is_zero(x) else ball(x).exp()


def log(x: Value) -> Value:
    """The natural logarithm, with log 0 = -infinity."""
    direction = sign(x)
    if direction is None:
        raise Unknown("the logarithm of a number too close to 0")
    if direction < 0:
        raise Undefined("the logarithm of a negative number")
    if type(x) is fmpq:
        return _log_of_fraction(x.p, x.q, *work.settings[:2]) if x else NEG_INF
    return INF if x is INF else x.log()


@lru_cache(maxsize=4096)
def _log_of_fraction(p: Any, q: Any, *_settings: Any) -> Value:
    return ZERO if p == q else ball(fmpq(p, q)).log()


def power(base: Value, exponent: Value) -> Value:
    """Zero is taken as a limit from above: 0**0 is 1 and 0**-1 is infinite."""
    if type(exponent) is fmpq and exponent.q == 1 and type(base) is not Infinity and not is_zero(base):
        return _whole_power(base, int(exponent))
    direction = sign(base)
    if direction is None:  # only a rounding error takes the base below 0
        if not (type(exponent) is fmpq and exponent > 0):
            raise Unknown("a power of a number too close to 0")
        return estimate(ZERO, size_of(base) * float(exponent))
    if direction < 0:
        if type(exponent) is fmpq and exponent.q == 1:
            return power(INF, exponent) if exponent.p % 2 == 0 else -power(INF, exponent)
        if type(exponent) is fmpq:
            raise Undefined("a root of a negative number")
        raise Unknown("a power of a negative number")
    if direction == 0 or base is INF:
        growth = settled_sign(exponent)
        return ONE if growth == 0 else INF if (growth > 0) == (base is INF) else ZERO
    if type(base) is fmpq and base == 1:
        return ONE
    if type(exponent) is Infinity:
        raise Unknown("an infinite power")
    if type(base) is type(exponent) is fmpq and exponent.q < 100:
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return _whole_power(root, int(exponent.p))
    if type(exponent) is fmpq and exponent.q == 2:
        return _whole_power(ball(base).sqrt(), int(exponent.p))
    return exp(exponent * log(base))


def _whole_power(base: Value, n: int) -> Value:
    if type(base) is fmpq and (base.height_bits() * abs(n) <= EXACT_BITS or abs(base) == 1):
        return base**n
    if n < 0:
        if sign(base) is None:
            raise Unknown("division by a number too close to 0")
        return _whole_power(ONE / ball(base), -n)
    if n.bit_length() > 64:
        return exp(log(base * base) * fmpq(n, 2)) * (settled_sign(base) if n % 2 else 1)
    if n < 2:
        return ball(base) if n else ONE
    half = _whole_power(ball(base), n // 2)
    return half * half * base if n % 2 else half * half


def floor(x: Value) -> Value:
    if type(x) is Infinity:
        return x
    if type(x) is fmpq:
        return fmpq(x.floor())
    whole = fmpq((nearest_fraction(x) + HALF).floor())
    if error_of(x) > -2:
        raise Unknown("the floor of a wide ball")
    return whole if settled_sign(x - whole) >= 0 else whole - 1


def call(function: Any, args: list[Value]) -> Value:
    """Any other of sympy's functions or constants. Its limits at infinity are sympy's."""
    if any(type(x) is Infinity for x in args):
        if not all(type(x) in (fmpq, Infinity) for x in args):
            raise Unknown(f"{function} at infinity")
        limit = function(*(as_sympy(x) for x in args))
        if limit.is_Rational or limit in (sp.oo, -sp.oo):
            return from_sympy(limit)
        if (limit / sp.pi).is_Rational:
            return from_sympy(limit / sp.pi) * call(sp.pi, [])
        raise Unknown(f"{function} at infinity")
    if function in _EXACT and all(type(x) is fmpq and x.q == 1 and 0 < x < 1000 for x in args):
        return from_sympy(function(*map(as_sympy, args)))
    work.spend(work.settings.backend.cost)
    return work.settings.backend.call(function, args)


_EXACT = (sp.factorial, sp.gamma, sp.binomial)


def as_sympy(x: Value) -> sp.Expr:
    return x.sign * sp.oo if type(x) is Infinity else sp.Rational(int(x.p), int(x.q))


def from_sympy(number: sp.Expr) -> Value:
    return fmpq(number.p, number.q) if number.is_Rational else INF if number == sp.oo else NEG_INF
