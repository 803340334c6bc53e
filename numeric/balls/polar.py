"""Complex enclosures that are kept as logarithms.

A rectangle around exp(z) soon holds 0, and then its logarithm, root and inverse are lost. In this form they
are exact, so that a tail can be integrated on wide panels.
"""

from typing import Any

from flint import acb, arb, fmpq


class Polar:
    """sign * exp(log), where `log` is analytic, and real on the real line."""

    def __init__(self, log: acb, sign: int = 1) -> None:
        self.log, self.sign = log, sign

    @staticmethod
    def of(x: Any) -> "Polar | None":
        """The same number, if it keeps to one side of the imaginary axis."""
        if type(x) is Polar:
            return x
        z = acb(x)
        return Polar(z.log()) if z.real > 0 else Polar((-z).log(), -1) if z.real < 0 else None

    def is_finite(self) -> bool:
        return self.log.is_finite()

    def __mul__(self, other: Any) -> Any:
        if type(other) not in _OPERANDS:
            return NotImplemented
        factor = Polar.of(other)
        return Polar(self.log + factor.log, self.sign * factor.sign) if factor else rectangle(self) * other

    def __add__(self, other: Any) -> Any:
        if type(other) not in _OPERANDS:
            return NotImplemented
        if term := Polar.of(other):
            small, large = sorted((self, term), key=lambda x: x.log.real.mid())
            relative = 1 + (small.log - large.log).exp() * (small.sign * large.sign)
            if relative.real > 0:
                return Polar(large.log + relative.log(), large.sign)
        return self if other == 0 else rectangle(self) + rectangle(other)

    def __neg__(self) -> "Polar":
        return Polar(self.log, -self.sign)

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    __radd__, __rmul__ = __add__, __mul__

    def averaged(self) -> Any:
        """An enclosure of every average of these numbers: a sector is not convex."""
        spread = self.log.imag.rad()
        return (
            Polar(self.log + spread.cos().log().union(arb(0)), self.sign) if spread < 1 else rectangle(self)
        )


_OPERANDS = (Polar, acb, arb, fmpq, int)


def rectangle(x: Any) -> Any:
    """A `Polar` as a complex ball; anything else as it is."""
    return x.log.exp() * x.sign if type(x) is Polar else x


def near_one(distance: arb) -> acb:
    """Every complex number within that distance of 1."""
    return acb(arb(1, distance.upper()), arb(0, distance.upper()))
