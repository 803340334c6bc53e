"""A formula's common case as straight-line code, with most of its error analysis done in advance.

Each part gets a size, which is at least its magnitude, and its error is a fixed multiple of that size.
What is left for each call is to compare the size of the result with its value. That is cruder than the
running bound, but nearly free. The lanes that it rejects, or that take a rare branch, get the running bound.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from sympy.codegen.cfunctions import log1p

from numeric.arrays.rewriting import words
from numeric.arrays.running import branches, estimates, truths, vectors
from numeric.arrays.running.estimates import LIBM, UNIT, Array, Estimate, where
from numeric.arrays.running.scope import Machine, Scope, Step
from numeric.arrays.sketching.tape import Slot, Tape
from numeric.arrays.special import functions
from numeric.arrays.special.library import FUNCTIONS
from theorems.vocabulary import beta_i, gamma_p, gamma_q

U = UNIT[np.float64]
MODERATE = 1e8  # an error of so many units of roundoff is still small

_COSTLY = [FUNCTIONS[kind] for kind in (gamma_p, gamma_q, beta_i)]

Size = dict[Any, float]  # a sum of multiples of slots; the key None stands for 1


class Part(NamedTuple):
    """A value whose error is at most `units` of roundoff times its size."""

    value: Slot
    size: Size
    units: float
    tight: bool  # the size is the magnitude, so that the error is relative
    sign: int = 0


class Unsupported(Exception):
    """The formula has vectors, or steps so costly that the running bound adds little."""


def sketch(
    result: Step,
    variables: Sequence[Step],
    conditions: Sequence[Step],
    positive: Sequence[Step],
    tolerance: float,
) -> Callable[..., list[Array]] | None:
    """A function of the variables that gives the values, and where they are good; or None."""
    maker = _Maker(variables, positive)
    try:
        maker.checks += [maker[condition] for condition in conditions]
        part = maker[result]
    except Unsupported:
        return None
    maker.require_below(
        _scaled(part.size, part.units * U / tolerance), maker.tight(part.value, 0, part.sign).size
    )
    return maker.tape.program([part.value, reduce(partial(maker.tape, operator.and_), maker.checks)])


class _Maker(dict[Step, Any]):
    """The part for each step, or for a condition the slot of its truth."""

    def __init__(self, variables: Sequence[Step], positive: Sequence[Step]) -> None:
        self.tape = Tape(len(variables))
        self.checks: list[Slot] = []
        for slot, variable in zip(self.tape.inputs, variables, strict=True):
            self[variable] = self.tight(slot, 0, int(variable in positive))

    def __missing__(self, step: Step) -> Any:
        self[step] = part = self._made(step)
        return part

    def _made(self, step: Step) -> Any:
        if not step.variables:
            with np.errstate(all="ignore"):
                return self._constant(Scope(Machine(np.float64), 1)[step].take(0))
        if step.operation is branches.branch:
            return self._branch(*step.operands)
        if step.operation is branches.first_accurate:
            return self[step.operands[0]]
        if step.operation is None or step.operation in (vectors.listed, *_COSTLY):
            raise Unsupported
        args = [self[operand] for operand in step.operands]
        if step.operation in truths.CONNECTIVES:
            return self.tape(truths.CONNECTIVES[step.operation], *args)
        if step.operation in truths.RELATIONS:
            return self._compare(truths.RELATIONS[step.operation], *args)
        rule = _RULES.get(step.operation)
        return (rule and rule(self, *args)) or self._by_estimates(step.operation, args)

    def _constant(self, number: Any) -> Any:
        if isinstance(number, truths.Truth):
            return self.tape.constant(number.surely) if number.doubt is None else self._give_up()
        if not isinstance(number, Estimate) or not np.isfinite(number.value + number.error()):
            self._give_up()
        slot, size = self.tape.constant(number.value), float(abs(number.value))
        if number.absolute is None:
            return Part(slot, {None: size}, number.relative / U, True, int(np.sign(number.value)))
        return Part(slot, {None: size + float(number.error()) / U}, 1, False)

    def _give_up(self) -> None:
        raise Unsupported

    def tight(self, value: Slot, units: float, sign: int = 0) -> Part:
        return Part(value, {value: sign} if sign else {self.tape(abs, value): 1}, units, True, sign)

    def collected(self, size: Size) -> tuple[float, Any]:
        """A size as one multiple of one slot."""
        (total, scale), *rest = sorted(size.items(), key=lambda term: term[0] is None)
        for slot, multiple in rest:
            ratio = self.tape.constant(multiple / scale)
            term = (
                ratio if slot is None else slot if multiple == scale else self.tape(operator.mul, slot, ratio)
            )
            total = self.tape(operator.add, total, term)
        return scale, total

    def slot_of(self, size: Size) -> Slot:
        scale, slot = self.collected(size)
        if slot is None:
            return self.tape.constant(scale)
        return slot if scale == 1 else self.tape(operator.mul, slot, self.tape.constant(scale))

    def product(self, first: Size, second: Size, combine: Callable[..., Any] = operator.mul) -> Size:
        if set(second) == {None}:
            return _scaled(first, combine(1, second[None]))
        if set(first) == {None} and combine is operator.mul:
            return _scaled(second, first[None])
        (a, x), (b, y) = self.collected(first), self.collected(second)
        return {self.tape(combine, self.tape.constant(1) if x is None else x, y): combine(a, b)}

    def require_below(self, small: Size, large: Size) -> None:
        self.checks.append(self.tape(operator.lt, self.slot_of(small), self.slot_of(large)))

    def require_moderate(self, size: Size, units: float) -> None:
        """First-order analysis holds only while the error is small."""
        scale = abs(self.collected(size)[0]) or 1
        self.require_below(_scaled(size, 1 / scale), {None: MODERATE / (scale * units)})

    def _compare(self, relation: Callable[..., Any], a: Part, b: Part) -> Slot:
        gap = _subtract(self, a, b)
        if not gap.tight:
            self.require_below(_scaled(gap.size, 2 * gap.units * U), self.tight(gap.value, 0).size)
        return self.tape(relation, a.value, b.value)

    def _branch(self, condition: Step, then: Step, otherwise: Step) -> Part:
        holds = self[condition]
        if (expected := _likely(condition, then, otherwise)) is not None:
            self.checks.append(holds if expected else self.tape(operator.invert, holds))
            return self[then if expected else otherwise]
        a, b = self[then], self[otherwise]
        value, units = self.tape(where, holds, a.value, b.value), max(a.units, b.units)
        if a.tight and b.tight:
            return self.tight(value, units, a.sign * (a.sign == b.sign))
        return Part(
            value, {self.tape(where, holds, self.slot_of(a.size), self.slot_of(b.size)): 1}, units, False
        )

    def _by_estimates(self, operation: Callable[..., Estimate], args: list[Part]) -> Part:
        """A step with no rule here keeps its running bound."""
        operands = [
            self.tape(Estimate, arg.value, self.tape.constant(arg.units * U, float))
            if arg.tight
            else self.tape(_loose, arg.value, self.slot_of(_scaled(arg.size, arg.units * U)))
            for arg in args
        ]
        result = self.tape(operation, *operands)
        return Part(self.tape(_VALUE, result), {self.tape(_size, result): 1}, 64, False)


def _likely(condition: Step, then: Step, otherwise: Step) -> bool | None:
    """A guess at the condition's usual truth, or None to compute both branches. Rare cases are simpler."""
    if condition.operation is truths.COMPARISONS["=="]:
        return False
    general = _has_functions(then)
    return None if general == _has_functions(otherwise) else general


def _has_functions(step: Step) -> bool:
    is_function = isinstance(step.operation, functions.Function) or step.operation in (
        functions.exp,
        functions.log,
    )
    return is_function or any(map(_has_functions, step.operands))


_VALUE = operator.attrgetter("value")


def _loose(value: Array, error: Array) -> Estimate:
    return Estimate(value, 0.0, error)


def _size(a: Estimate) -> Array:
    return abs(a.value) + a.error() * (1 / (64 * U))


def _scaled(size: Size, factor: float) -> Size:
    return {slot: multiple * factor for slot, multiple in size.items()}


def _joined(first: Size, second: Size) -> Size:
    joined = {slot: first.get(slot, 0) + second.get(slot, 0) for slot in first | second}
    return {slot: multiple for slot, multiple in joined.items() if multiple} or {None: 0}


def _sum(combine: Callable[..., Any], flip: int, maker: _Maker, a: Part, b: Part) -> Part:
    if b.size == {None: 0}:
        return a
    value, units = maker.tape(combine, a.value, b.value), max(a.units, b.units) + 1
    sign = a.sign * (a.sign == flip * b.sign)
    if a.tight and b.tight and (sign or units == 1 or a.size == {None: 0}):
        return maker.tight(value, units, sign)
    return Part(value, _joined(a.size, b.size), units, False)


_subtract = partial(_sum, operator.sub, -1)


def _multiply(maker: _Maker, a: Part, b: Part, combine: Callable[..., Any] = operator.mul) -> Part:
    value, units = maker.tape(combine, a.value, b.value), a.units + b.units + 1
    if a.tight and b.tight:
        sign = 1 if a is b else a.sign * b.sign
        if sign or set(b.size) != {None}:
            return maker.tight(value, units, sign)
    return Part(value, maker.product(a.size, b.size, combine), units, a.tight and b.tight)


def _divide(maker: _Maker, a: Part, b: Part) -> Part | None:
    return _multiply(maker, a, b, operator.truediv) if b.tight else None


def _negate(maker: _Maker, a: Part) -> Part:
    return a._replace(value=maker.tape(operator.neg, a.value), sign=-a.sign)


def _magnitude(maker: _Maker, a: Part) -> Part:
    return a._replace(value=maker.tape(abs, a.value), sign=int(a.tight))


def _exp(maker: _Maker, a: Part) -> Part:
    result = maker.tight(maker.tape(np.exp, a.value), LIBM + a.units, 1)
    if a.tight and (a.sign < 0 or not a.units):  # x exp(-x) is below 1
        return result._replace(size={None: 1}, tight=False) if a.units else result
    if not a.tight:  # a large tight argument would have overflowed or underflowed
        maker.require_moderate(a.size, a.units)
    return result._replace(size=maker.product(result.size, _joined(a.size, {None: 1})), tight=False)


def _log(maker: _Maker, a: Part) -> Part:
    result = maker.tight(maker.tape(np.log, a.value), LIBM + a.units)
    if not a.units:
        return result
    drift = {None: 1.0} if a.tight else maker.product(a.size, {a.value: 1}, operator.truediv)
    if not a.tight:
        maker.require_moderate(drift, a.units)
    return result._replace(size=_joined(result.size, drift), tight=False)


def _steady(function: Any, maker: _Maker, a: Part) -> Part | None:
    """A function that keeps its argument's sign, and whose condition number is at most 1."""
    if not a.tight:
        return None
    return maker.tight(maker.tape(function.compute, a.value), function.rounding + a.units, a.sign)


def _gentle(function: Any, maker: _Maker, a: Part) -> Part:
    """A steady function whose slope is at most 1.2."""
    value = maker.tape(function.compute, a.value)
    return _steady(function, maker, a) or Part(
        value, _scaled(a.size, 1.2), function.rounding + a.units, False
    )


def _log1p(maker: _Maker, a: Part) -> Part | None:
    if a.sign > 0 and set(a.size) == {None}:  # the error is absolute already, and log is quicker
        total = maker.tape(operator.add, a.value, maker.tape.constant(1))
        return Part(maker.tape(np.log, total), _joined(a.size, {None: 1}), LIBM + a.units, False)
    return _gentle(FUNCTIONS[log1p], maker, a) if a.sign > 0 else None


def _erfc(maker: _Maker, a: Part) -> Part:
    size = {None: 2.0} if a.tight else _joined(a.size, {None: 2})
    return Part(maker.tape(FUNCTIONS[sp.erfc].compute, a.value), size, 30 + 1.2 * a.units, False)


_RULES: dict[Any, Callable[..., Part | None]] = {
    estimates.add: partial(_sum, operator.add, 1),
    estimates.subtract: _subtract,
    estimates.multiply: _multiply,
    estimates.shift: _multiply,
    estimates.weigh: _multiply,
    estimates.divide: _divide,
    estimates.negate: _negate,
    estimates.magnitude: _magnitude,
    functions.exp: _exp,
    functions.log: _log,
    FUNCTIONS[log1p]: _log1p,
    FUNCTIONS[sp.erfc]: _erfc,
    **{f: partial(_steady, f) for f in (functions.sqrt, FUNCTIONS[words.half_beta])},
    **{f: partial(_gentle, f) for f in (FUNCTIONS[sp.erf], FUNCTIONS[sp.atan])},
}
