"""The value of an expression, to any number of guaranteed digits."""

import math
from dataclasses import dataclass

import mpmath
import sympy as sp
from flint import arb, ctx

from numeric.balls import compile_ball, is_accurate, is_infinite
from numeric.sizes import require_count, require_seconds
from numeric.validity import refuse_undefined, unverified, unverified_cancellations
from theorems.deadline import OutOfTime, within
from theorems.errors import InputError
from theorems.parser import Problem, read
from theorems.vocabulary.scores import Score

MAX_DIGITS = 10_000
_MOST_EXTRA_BITS = 20_000
_SPARE_BITS = 20  # so that the last digit is rounded the right way


@dataclass(frozen=True)
class Value:
    """The true value lies within `radius` of `value`. Both are None if it could not be told."""

    expression: sp.Expr
    value: mpmath.mpf | None
    radius: mpmath.mpf | None
    rigorous: bool
    digits: int
    note: str = ""

    @property
    def orientation(self) -> str | None:
        """For a score, whether it is a "loss" or a "reward"."""
        return self.expression.orientation if isinstance(self.expression, Score) else None

    def decimal(self) -> tuple[str, str] | tuple[None, None]:
        """The value rounded to `digits` significant digits, and a radius that allows for the rounding."""
        if self.value is None or self.radius is None:
            return None, None
        if mpmath.isinf(self.value):
            return "inf" if self.value > 0 else "-inf", "0"
        with ctx.workprec(_bits(self.digits) + 128):
            text = mpmath.nstr(self.value, self.digits, strip_zeros=not self.radius) if self.value else "0"
            text = text.removesuffix("." if self.radius else ".0")
            error = (abs(arb(text) - arb(self.value)) + arb(self.radius)).upper()
            return text, mpmath.nstr(_mpf((error * 1.1).mid()), 2) if error != 0 else "0"

    def __str__(self) -> str:
        return self.decimal()[0] or f"cannot tell: {self.note}"

    def __repr__(self) -> str:
        text, radius = self.decimal()
        return f"Value({self}{f' +/- {radius}' if text and radius != '0' else ''}, rigorous={self.rigorous})"

    def __float__(self) -> float:
        return math.nan if self.value is None else float(self.value)

    def _repr_latex_(self) -> str:
        mantissa, _, power = str(self).replace("inf", r"\infty").partition("e")
        shown = r"\,?" if self.value is None else mantissa + (rf" \cdot 10^{{{int(power)}}}" if power else "")
        return rf"$\displaystyle {sp.latex(self.expression)} = {shown}$"


def value(expr: str | sp.Basic, digits: int = 30, *, definition: bool = False, timeout: float = 60) -> Value:
    """Enclose an expression without variables to `digits` significant digits, within `timeout` seconds.

    With `definition`, every score is summed or integrated from its definition, and no closed form is used.

    >>> print(value("crps(Normal(0, 1), 0.3)", digits=20))
    0.26933290068666346665
    >>> print(value("crps(Pareto(0.5, 1), 2)"))
    inf
    """
    require_count("digits", digits, 1, MAX_DIGITS)
    require_seconds("timeout", timeout)
    search = _Search(_constant(expr), int(digits), definition)
    try:
        within(timeout, search.run)
    except OutOfTime:
        search.obstacle = f"out of time after {timeout:g} s"
    return search.result()


def _constant(source: str | sp.Basic) -> Problem:
    problem = read(source)
    if not isinstance(problem.expr, sp.Expr):
        raise InputError(f"expected an expression with a number as its value, not {problem.expr}")
    if free := ", ".join(map(str, problem.domain.kinds)):
        several = len(problem.domain.kinds) > 1
        raise InputError(
            f"{'free variables' if several else 'free variable'} {free}: a value needs a number for each"
        )
    return problem


class _Search:
    """The best that is known so far, which outlasts an interruption."""

    def __init__(self, problem: Problem, digits: int, definition: bool) -> None:
        self.problem, self.digits, self.definition = problem, digits, definition
        self.bits = _bits(digits) + _SPARE_BITS
        self.ball = arb.nan()
        self.doubts: list[str] = []
        self.obstacle = ""

    def run(self) -> None:
        self.doubts = unverified(self.problem)
        refuse_undefined(self.problem)
        self.doubts += unverified_cancellations(self.problem)
        function = compile_ball(self.problem.expr, definition=self.definition)
        for ball in function.refinements((), self.bits, 4 * self.bits + _MOST_EXTRA_BITS):
            self.ball = ball
        if self.ball.is_nan():
            refuse_undefined(self.problem, after_failure=True)

    def result(self) -> Value:
        ball, notes = self.ball, [f"not verified: {doubt}" for doubt in self.doubts]
        if is_accurate(ball, self.bits):
            centre, radius = ball.mid(), ball.rad()
        elif ball.contains(0) and ball.abs_upper() < arb(2) ** (-3 * self.bits) and not self.obstacle:
            centre, radius = arb(0), ball.abs_upper()
            notes.append("zero to within the radius; it was not shown to be exactly zero")
        else:
            bound = f"it is only known to lie in {ball.str(self.digits)}" if ball.is_finite() else ""
            why = (
                "; ".join(filter(None, (self.obstacle, bound)))
                or "no bound was found, and no divergence shown"
            )
            return Value(self.problem.expr, None, None, False, self.digits, why)
        return Value(
            self.problem.expr, _mpf(centre), _mpf(radius), not self.doubts, self.digits, "; ".join(notes)
        )


def _bits(digits: int) -> int:
    return math.ceil(digits * math.log2(10))


def _mpf(exact: arb) -> mpmath.mpf:
    """An exact ball's value, whatever mpmath's working precision."""
    if is_infinite(exact):
        return mpmath.inf if exact > 0 else -mpmath.inf
    return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(*map(int, exact.man_exp())))
