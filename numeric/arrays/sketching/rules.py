"""How each operation acts on the parts of a sketch. A rule gives None where it does not apply."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import sympy as sp
from sympy.codegen.cfunctions import log1p

from numeric.arrays.rewriting import words
from numeric.arrays.running import estimates
from numeric.arrays.running.estimates import LIBM, Array, Estimate
from numeric.arrays.sketching.parts import Part, Recorder, Size, U, joined, scaled
from numeric.arrays.special import functions
from numeric.arrays.special.kernels import TABULATED, tabulated_erf
from numeric.arrays.special.library import FUNCTIONS

_UNITS = 64  # of a part that is made from a running bound


def _sum(combine: Callable[..., Any], flip: int, recorder: Recorder, a: Part, b: Part) -> Part:
    if b.size == {None: 0}:
        return a
    value, units = recorder.tape(combine, a.value, b.value), max(a.units, b.units) + 1
    sign = a.sign * (a.sign == flip * b.sign)
    if a.tight and b.tight and (sign or units == 1 or a.size == {None: 0}):
        return recorder.tight(value, units, sign)
    return Part(value, joined(a.size, b.size), units, False)


subtract = partial(_sum, operator.sub, -1)


def _multiply(recorder: Recorder, a: Part, b: Part, combine: Callable[..., Any] = operator.mul) -> Part:
    value, units = recorder.tape(combine, a.value, b.value), a.units + b.units + 1
    if a.tight and b.tight:
        sign = 1 if a is b else a.sign * b.sign
        if sign or set(b.size) != {None}:
            return recorder.tight(value, units, sign)
    return Part(value, recorder.product(a.size, b.size, combine), units, a.tight and b.tight)


def _divide(recorder: Recorder, a: Part, b: Part) -> Part | None:
    return _multiply(recorder, a, b, operator.truediv) if b.tight else None


def _negate(recorder: Recorder, a: Part) -> Part:
    return a._replace(value=recorder.tape(operator.neg, a.value), sign=-a.sign)


def _magnitude(recorder: Recorder, a: Part) -> Part:
    return a._replace(value=recorder.tape(abs, a.value), sign=int(a.tight))


def _exp(recorder: Recorder, a: Part) -> Part:
    result = recorder.tight(recorder.tape(np.exp, a.value), LIBM + a.units, 1)
    if a.tight and (a.sign < 0 or not a.units):  # x exp(-x) is below 1
        return result._replace(size={None: 1}, tight=False) if a.units else result
    if not a.tight:  # a large tight argument would have overflowed or underflowed
        recorder.require_moderate(a.size, a.units)
    return result._replace(size=recorder.product(result.size, joined(a.size, {None: 1})), tight=False)


def _log(recorder: Recorder, a: Part) -> Part:
    result = recorder.tight(recorder.tape(np.log, a.value), LIBM + a.units)
    if not a.units:
        return result
    drift = {None: 1.0} if a.tight else recorder.product(a.size, {a.value: 1}, operator.truediv)
    if not a.tight:
        recorder.require_moderate(drift, a.units)
    return result._replace(size=joined(result.size, drift), tight=False)


def _steady(compute: Callable[..., Array], rounding: Any, recorder: Recorder, a: Part) -> Part | None:
    """A function that keeps its argument's sign, and whose condition number is at most 1."""
    return recorder.tight(recorder.tape(compute, a.value), rounding + a.units, a.sign) if a.tight else None


def _gentle(compute: Callable[..., Array], rounding: Any, recorder: Recorder, a: Part) -> Part:
    """A steady function whose slope is at most 1.2."""
    loose = Part(recorder.tape(compute, a.value), scaled(a.size, 1.2), rounding + a.units, False)
    return _steady(compute, rounding, recorder, a) or loose


def _log1p(recorder: Recorder, a: Part) -> Part | None:
    if a.sign > 0 and set(a.size) == {None}:  # the error is absolute already, and log is quicker
        total = recorder.tape(operator.add, a.value, recorder.tape.constant(1))
        return Part(recorder.tape(np.log, total), joined(a.size, {None: 1}), LIBM + a.units, False)
    return _gentle(np.log1p, LIBM, recorder, a) if a.sign > 0 else None


def _erfc(recorder: Recorder, a: Part) -> Part:
    size: Size = {None: 2.0} if a.tight else joined(a.size, {None: 2})
    value = recorder.tape(operator.sub, recorder.tape.constant(1), recorder.tape(tabulated_erf, a.value))
    return Part(value, size, TABULATED / 2 + 1.2 * a.units, False)


RULES: dict[Any, Callable[..., Part | None]] = {
    estimates.add: partial(_sum, operator.add, 1),
    estimates.subtract: subtract,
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
    FUNCTIONS[sp.erf]: partial(_gentle, tabulated_erf, TABULATED),
    FUNCTIONS[sp.atan]: partial(_gentle, np.arctan, LIBM),
    **{f: partial(_steady, f.compute, f.rounding) for f in (functions.sqrt, FUNCTIONS[words.half_beta])},
}


def by_estimates(recorder: Recorder, operation: Callable[..., Estimate], args: list[Part]) -> Part:
    """An operation with no rule keeps its running bound."""
    tape = recorder.tape
    operands = [
        tape(Estimate, arg.value, tape.constant(arg.units * U, float))
        if arg.tight
        else tape(_loose, arg.value, recorder.slot_of(scaled(arg.size, arg.units * U)))
        for arg in args
    ]
    result = tape(operation, *operands)
    return Part(tape(operator.attrgetter("value"), result), {tape(_size, result): 1}, _UNITS, False)


def _loose(value: Array, error: Array) -> Estimate:
    return Estimate(value, 0.0, error)


def _size(a: Estimate) -> Array:
    return abs(a.value) + a.error() * (1 / (_UNITS * U))
