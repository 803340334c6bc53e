"""mpmath numbers that carry a running bound on their error, and mpmath's functions on them."""

from collections.abc import Callable
from math import inf, log2
from typing import Any

import mpmath
import sympy as sp
from flint import fmpq
from mpmath import libmp, mp

from numeric.precise.work import Undefined, Unknown
from theorems.vocabulary.special import beta_i, gamma_p, gamma_q

HUGE = 40  # exp is not taken of more than 2**HUGE


def log_sum(a: float, b: float) -> float:
    """log2(2**a + 2**b)."""
    if a < b:
        a, b = b, a
    return a if b < a - 30 or b == -inf else a + log2(1 + 2 ** (b - a))


def _size(mid: tuple[int, int, int, int]) -> float:
    return mid[2] + mid[3] if mid[1] else -inf


class Real:
    """A number within 2**`error` of `mid`, a raw mpmath float. As with Arb, `>` and `<` mean "certainly"."""

    __slots__ = ("error", "mid")

    def __init__(self, mid: Any, error: float) -> None:
        """`mid` has just been rounded, which adds to the error."""
        self.mid, self.error = mid, log_sum(error, _size(mid) - mp.prec)

    def __neg__(self) -> "Real":
        return Real(libmp.mpf_neg(self.mid), self.error)

    def __add__(self, other: Any) -> Any:
        if (x := _real(other)) is None:
            return NotImplemented
        return Real(libmp.mpf_add(self.mid, x.mid, mp.prec, "n"), log_sum(self.error, x.error))

    def __mul__(self, other: Any) -> Any:
        if (x := _real(other)) is None:
            return NotImplemented
        error = log_sum(log_sum(_size(self.mid), self.error) + x.error, _size(x.mid) + self.error)
        return Real(libmp.mpf_mul(self.mid, x.mid, mp.prec, "n"), error)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __rtruediv__(self, other: Any) -> Any:
        inverse = libmp.mpf_div(libmp.fone, self.mid, mp.prec, "n")
        return other * Real(inverse, self.relative_error + _size(inverse))

    def __gt__(self, zero: int) -> bool:
        return not self.mid[0] and self.error < _size(self.mid) - 2

    def __lt__(self, zero: int) -> bool:
        return bool(self.mid[0]) and self.error < _size(self.mid) - 2

    @property
    def relative_error(self) -> float:
        """For a number of certain sign."""
        return self.error - _size(self.mid) + 2

    def log(self) -> "Real":
        return Real(libmp.mpf_log(self.mid, mp.prec, "n"), self.relative_error)

    def exp(self) -> "Real":
        if _size(self.mid) > HUGE or self.error > 0:
            if self < 0:
                return Real(libmp.fzero, -(2.0 ** min(_size(self.mid) - 2, HUGE)))
            raise Unknown("exp is out of range")
        value = libmp.mpf_exp(self.mid, mp.prec, "n")
        return Real(value, _size(value) + self.error + 1)

    def sqrt(self) -> "Real":
        value = libmp.mpf_sqrt(self.mid, mp.prec, "n")
        return Real(value, _size(value) + self.relative_error)


def _real(x: Any) -> Real | None:
    if type(x) is Real:
        return x
    if type(x) is fmpq:
        return Real(libmp.from_rational(int(x.p), int(x.q), mp.prec, "n"), -inf)
    return Real(libmp.from_int(x), -inf) if type(x) is int else None


def _regularised_beta(a: Any, b: Any, x: Any) -> Any:
    """mpmath's series is slow near 1, so the longer tail is one less the shorter."""
    if x > (a + 1) / (a + b + 2):
        return 1 - mpmath.betainc(b, a, 0, mpmath.fsub(1, x, exact=True), regularized=True)
    return mpmath.betainc(a, b, 0, x, regularized=True)


_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    gamma_p: lambda a, x: mpmath.gammainc(a, 0, x, regularized=True),
    gamma_q: lambda a, x: mpmath.gammainc(a, x, regularized=True),
    beta_i: _regularised_beta,
    sp.lowergamma: lambda a, x: mpmath.gammainc(a, 0, x),
    sp.uppergamma: mpmath.gammainc,
    sp.betainc_regularized: lambda *args: mpmath.betainc(*args, regularized=True),
    sp.beta: lambda a, b=None: mpmath.beta(a, a if b is None else b),
    sp.Ei: mpmath.ei,
    sp.LambertW: mpmath.lambertw,
    sp.pi: mpmath.pi,
    sp.E: mpmath.e,
    sp.EulerGamma: mpmath.euler,
    sp.Catalan: mpmath.catalan,
    sp.GoldenRatio: mpmath.phi,
}


class Mpmath:
    """The backend of the precise check."""

    rigorous = False
    cost = 100  # of a special function, in steps
    precision = staticmethod(mp.workprec)
    number = staticmethod(_real)

    @staticmethod
    def parts(x: Real) -> tuple[Any, float]:
        """The midpoint as a raw mpmath float, and log2 of the radius."""
        return x.mid, x.error

    @staticmethod
    def noise(error: float) -> Real:
        """A number within 2**`error` of 0."""
        return Real(libmp.fzero, error)

    @staticmethod
    def call(function: Any, args: list[Any]) -> Real:
        """What the error of an argument does to the value is found by moving that argument."""
        evaluate = _FUNCTIONS.get(function) or getattr(mpmath, function.__name__, None)
        if evaluate is None:
            raise Unknown(f"mpmath has no {function}")
        with mp.extraprec(40):
            points = list(map(_point, args))
            value = _called(evaluate, points)
            error = -inf
            for position, x in enumerate(args):
                if type(x) is Real and function is sp.erfc:
                    error = x.error + _size(value._mpf_) + max(_size(x.mid), 0) + 3
                elif type(x) is Real:
                    moved = points[position] + mpmath.ldexp(1, int(max(x.error, -1e6)) + 2)
                    change = _called(evaluate, [*points[:position], moved, *points[position + 1 :]]) - value
                    error = log_sum(error, _size(change._mpf_))
        return Real(libmp.mpf_pos(value._mpf_, mp.prec, "n"), error)


def _point(x: Any) -> Any:
    if isinstance(x, tuple):
        return list(map(_point, x))
    if type(x) is Real:
        return mp.make_mpf(x.mid)
    return mp.make_mpf(libmp.from_rational(int(x.p), int(x.q), mp.prec + x.height_bits(), "n"))


def _called(function: Callable[..., Any], points: list[Any]) -> Any:
    try:
        value = mpmath.mpmathify(function(*points))
    except (ValueError, ArithmeticError, NotImplementedError, libmp.NoConvergence) as error:
        raise Unknown(f"mpmath: {error}".splitlines()[0]) from None
    if value.imag:
        raise Undefined("a function has no real value")
    if not mpmath.isfinite(value):
        raise Unknown("a function has a pole")
    return value.real
