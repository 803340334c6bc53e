"""Expressions compiled once, then enclosed at many points."""

import math
import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq

from numeric.balls.arithmetic import INF, NEG_INF, UNKNOWN, Infinity, Number, Truth, is_finite
from numeric.balls.templates import Template, prepare
from theorems.errors import InputError
from theorems.vocabulary.node import exact, substitute
from theorems.vocabulary.scores import Score

GUARD_BITS = 32
_precision_lock = threading.RLock()  # Arb's working precision is global


class Compiled:
    """An expression or condition as a function of its variables. Made by `compile_ball`."""

    def __init__(self, expr: sp.Basic, variables: tuple[sp.Symbol, ...], definition: bool) -> None:
        if unbound := expr.free_symbols - set(variables):
            raise InputError(f"no value is given for {', '.join(sorted(map(str, unbound)))}")
        self.expr, self.variables, self.definition = expr, variables, definition
        self._prepared: dict[tuple[tuple[int, int], ...], tuple[Template, list[sp.Basic]]] = {}

    def __call__(self, values: Sequence[Any] = (), prec: int = 128) -> arb:
        """A ball that holds the value, from arithmetic at `prec` bits.

        It is an exact infinity where the value is known to be one, and NaN where nothing is known.
        """
        with _precision_lock, ctx.workprec(prec):
            result = self.evaluate(values, prec)
            if type(result) is Infinity:
                return arb.pos_inf() if result is INF else arb.neg_inf()
            return arb(result) if is_finite(result) else UNKNOWN

    def enclose(self, values: Sequence[Any] = (), bits: int = 64, *, max_prec: int = 4096) -> arb:
        """A ball with `bits` of relative accuracy, or else the best one found within `max_prec` bits."""
        return [UNKNOWN, *self.refinements(values, bits, max_prec)][-1]

    def refinements(self, values: Sequence[Any], bits: int, max_prec: int) -> Iterator[arb]:
        """Ever tighter balls, until one has `bits` of relative accuracy or the precision is used up.

        Where a closed form cancels beyond repair, the definition takes over.
        """
        best = UNKNOWN
        for function, ceiling in self._attempts(bits, max_prec):
            prec = min(bits + GUARD_BITS, ceiling)
            while True:
                found = function(values, prec)
                if is_infinite(found) or (found.is_finite() and not best.rad() < found.rad()):
                    yield (best := found)
                if is_accurate(best, bits):
                    return
                accuracy = found.rel_accuracy_bits()
                # Once the first digits are known, the rest are worth one step past the ceiling.
                most = min(max_prec, ceiling + bits + GUARD_BITS) if accuracy > 0 else ceiling
                if prec >= most:
                    break
                prec = min(most, prec + bits - accuracy + GUARD_BITS if accuracy > 0 else 2 * prec)

    def _attempts(self, bits: int, max_prec: int) -> Iterator[tuple["Compiled", int]]:
        """Each way to evaluate, with the most precision that it is worth."""
        for_quadrature = min(max_prec, 4 * bits + 256)
        if not self._prepare(())[0].uses_closed_form:
            yield self, for_quadrature if self.integrates else max_prec
            return
        yield self, for_quadrature if self.integrates else min(max_prec, 4 * bits + 4096)
        if isinstance(self.expr, Score) or self.integrates:  # a difference of scores may just be zero
            yield compile_ball(self.expr, self.variables, definition=True), for_quadrature

    def holds(self, values: Sequence[Any] = (), *, max_prec: int = 1024) -> Truth:
        """Whether a condition is certainly true or certainly false; None if `max_prec` bits cannot tell."""
        prec = min(64, max_prec)
        while (truth := self.evaluate(values, prec)) is None and prec < max_prec:
            prec = min(4 * prec, max_prec)
        return truth

    def evaluate(self, values: Sequence[Any], prec: int) -> Any:
        """The raw result: an `fmpq` if it is known exactly, else a ball, an `Infinity` or a truth value."""
        if len(values) != len(self.variables):
            raise InputError(f"expected {len(self.variables)} values, not {len(values)}")
        with _precision_lock, ctx.workprec(prec):
            numbers = [_number(value) for value in values]
            template, constants = self._prepare(
                tuple((k, x.sign) for k, x in enumerate(numbers) if type(x) is Infinity)
            )
            return template.code((dict(enumerate([*numbers, *map(_number, constants)])),))

    @property
    def integrates(self) -> bool:
        """Whether a call may need quadrature or a long sum, and so be a hundred times slower."""
        return self._prepare(())[0].integrates

    def _prepare(self, infinite: tuple[tuple[int, int], ...]) -> tuple[Template, list[sp.Basic]]:
        """An infinite bound changes the formulas, so each pattern of them has its own code."""
        if infinite not in self._prepared:
            expr = substitute(self.expr, {self.variables[k]: sign * sp.oo for k, sign in infinite})
            self._prepared[infinite] = prepare(expr, self.variables, self.definition)
        return self._prepared[infinite]


def compile_ball(expr: Any, variables: Sequence[sp.Symbol] = (), *, definition: bool = False) -> Compiled:
    """Compile an expression or a condition. With `definition`, no closed form is used as a short cut.

    The values are not checked against the expression's domain.

    >>> from theorems.parser import parse
    >>> score = compile_ball(parse("log_score(Normal(0, sigma), 1)"), [sp.Symbol("sigma")])
    >>> score.enclose([0.5]).str(10, radius=False)
    '-2.225791353'
    """
    return _compiled(expr, tuple(variables), definition)


@lru_cache(maxsize=1024)
def _compiled(expr: Any, variables: tuple[sp.Symbol, ...], definition: bool) -> Compiled:
    return Compiled(exact(expr), variables, definition)


def holds(
    condition: Any,
    values: Mapping[sp.Symbol, Any] | None = None,
    *,
    definition: bool = False,
    max_prec: int = 1024,
) -> Truth:
    """True or False if the condition is certainly so at these values, and otherwise None.

    >>> x = sp.Symbol("x")
    >>> holds(sp.exp(x) > 1 + x, {x: 1e-30}), holds(sp.Eq(sp.sin(x) ** 2 + sp.cos(x) ** 2, 1), {x: 1})
    (True, None)
    """
    values = values or {}
    compiled = compile_ball(condition, list(values), definition=definition)
    return compiled.holds(list(values.values()), max_prec=max_prec)


def is_infinite(ball: arb) -> bool:
    """Whether the ball is a definite infinity."""
    return ball.is_exact() and not ball.is_finite() and not ball.is_nan()


def is_accurate(ball: arb, bits: int) -> bool:
    """Whether the ball is exact, a definite infinity, or good to `bits` of relative accuracy."""
    return is_infinite(ball) or (ball.is_finite() and ball.rel_accuracy_bits() >= bits)


def _number(value: Any) -> Number:
    if isinstance(value, float):
        if math.isfinite(value):
            return fmpq(*value.as_integer_ratio())
        return INF if value > 0 else NEG_INF if value < 0 else UNKNOWN
    if isinstance(value, arb) and is_infinite(value):
        return INF if value > 0 else NEG_INF
    if isinstance(value, fmpq | arb):
        return value
    if isinstance(value, list | tuple | sp.Tuple):
        return tuple(map(_number, value))
    if hasattr(value, "tolist"):
        return _number(value.tolist())
    if hasattr(value, "denominator"):
        return fmpq(int(value.numerator), int(value.denominator))
    return compile_ball(value).evaluate((), ctx.prec)
