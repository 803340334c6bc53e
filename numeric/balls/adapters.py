"""Arb's functions, made to take every kind of number and to refuse a ball on a branch cut."""

from collections.abc import Callable

from flint import acb

from numeric.balls.arithmetic import (
    INF,
    UNKNOWN,
    Infinity,
    Number,
    Varying,
    ball,
    is_zero,
)
from numeric.balls.intervals import Interval

Function = Callable[..., Number]


def everywhere(z: acb) -> bool:
    return True


def right_of(edge: int) -> Callable[[acb], bool]:
    return lambda z: z.real > edge


def inside_unit(z: acb) -> bool:
    return abs(z.real) < 1


def off_imaginary_cuts(z: acb) -> bool:
    return not z.real.contains(0) or abs(z.imag) < 1


def unary(
    name: str,
    analytic: Callable[[acb], bool] = everywhere,
    at_zero: Number = None,
    limits: Callable[[], tuple[Number, Number]] = lambda: (UNKNOWN, UNKNOWN),
) -> Function:
    """Arb's function of that name. `analytic` tells that a complex ball is clear of its branch cuts."""

    def function(x: Number) -> Number:
        if at_zero is not None and is_zero(x):
            return at_zero
        if type(x) is Infinity:
            return limits()[x is INF]
        if isinstance(x, Varying):
            return x.apply(name)
        if type(x) is acb and not (analytic(x) and hasattr(x, name)):
            return UNKNOWN
        return getattr(ball(x), name)()

    return function


def of_balls(function: Function, analytic: Callable[[acb], bool] = everywhere) -> Function:
    """A function of complex balls, where it is real. Only its last argument may be off the real line."""

    def wrapped(*args: Number) -> Number:
        *parameters, x = (arg.ball() if isinstance(arg, Varying) else arg for arg in args)
        if type(x) is Infinity or any(type(p) in (acb, Infinity) for p in parameters):
            return UNKNOWN
        if type(x) is acb:
            return function(*map(acb, parameters), x) if analytic(x) else UNKNOWN
        result = function(*map(acb, parameters), acb(x))
        real = result.real if result.imag.is_zero() or analytic(acb(x)) else UNKNOWN
        return Interval.of(real) if any(type(arg) is Interval for arg in args) else real

    return wrapped
