"""A formula's common case as straight-line code, with most of its error analysis done in advance.

Each part gets a size, which is at least its magnitude, and its error is a fixed multiple of that size.
What is left for each call is to compare the size of the result with its value. That is cruder than the
running bound, but nearly free. The lanes that it rejects, or that take a rare branch, get the running bound.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from numeric.arrays.running import branches, truths, vectors
from numeric.arrays.running.estimates import Array, Estimate, where
from numeric.arrays.running.scope import Machine, Scope, Step
from numeric.arrays.sketching.parts import Part, Recorder, U, scaled
from numeric.arrays.sketching.rules import RULES, by_estimates, subtract
from numeric.arrays.sketching.tape import Slot
from numeric.arrays.special import functions
from numeric.arrays.special.library import FUNCTIONS
from theorems.vocabulary import beta_i, gamma_p, gamma_q

_FUNCTIONS = {*FUNCTIONS.values(), functions.exp, functions.log, functions.power, functions.sqrt}
_COSTLY = {FUNCTIONS[kind] for kind in (gamma_p, gamma_q, beta_i)}


class _Unsupported(Exception):
    """The formula has vectors, infinities, or branches that are too costly to compute on all lanes."""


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
        required = [
            maker.part(condition)
            for condition in conditions
            if condition.variables or not _value(condition).surely
        ]
        part = maker.part(result)
        maker.require_below(
            scaled(part.size, part.units * U / tolerance), maker.tight(part.value, 0, part.sign).size
        )
    except (_Unsupported, ZeroDivisionError):
        return None
    return maker.tape.program(
        [part.value, reduce(partial(maker.tape, operator.and_), required + maker.checks)]
    )


class _Maker(Recorder):
    def __init__(self, variables: Sequence[Step], positive: Sequence[Step]) -> None:
        super().__init__(len(variables))
        self.parts: dict[Step, Any] = {
            variable: self.tight(slot, 0, int(variable in positive))
            for slot, variable in enumerate(variables)
        }

    def part(self, step: Step) -> Any:
        """The part for a number, or for a condition the slot of its truth."""
        if step not in self.parts:
            self.parts[step] = self._made(step) if step.variables else self._constant(_value(step))
        return self.parts[step]

    def _made(self, step: Step) -> Any:
        operation = step.operation
        if operation is branches.branch:
            return self._branch(*step.operands)
        if operation is branches.first_accurate:
            return self.part(step.operands[0])
        if operation is None or operation is vectors.listed:
            raise _Unsupported
        args = [self.part(operand) for operand in step.operands]
        if operation in truths.CONNECTIVES:
            return self.tape(truths.CONNECTIVES[operation], *args)
        if operation in truths.RELATIONS:
            return self._compare(truths.RELATIONS[operation], *args)
        return (operation in RULES and RULES[operation](self, *args)) or by_estimates(self, operation, args)

    def _constant(self, number: Any) -> Any:
        if isinstance(number, truths.Truth) and number.doubt is None:
            return self.tape.constant(number.surely, np.bool_)
        if not isinstance(number, Estimate) or not np.isfinite(number.value + number.error()):
            raise _Unsupported
        slot, size = self.tape.constant(number.value), float(abs(number.value))
        if number.absolute is None:
            return Part(slot, {None: size}, number.relative / U, True, int(np.sign(number.value)))
        return Part(slot, {None: size + float(number.error()) / U}, 1, False)

    def _compare(self, relation: Callable[..., Any], a: Part, b: Part) -> Slot:
        gap = subtract(self, a, b)
        if not gap.tight:
            self.require_below(scaled(gap.size, 2 * gap.units * U), self.tight(gap.value, 0).size)
        return self.tape(relation, a.value, b.value)

    def _branch(self, condition: Step, then: Step, otherwise: Step) -> Part:
        holds = self.part(condition)
        if (expected := _likely(condition, then, otherwise)) is not None:
            self.checks.append(holds if expected else self.tape(operator.invert, holds))
            return self.part(then if expected else otherwise)
        if any(_uses(_COSTLY, side) for side in (then, otherwise)):
            raise _Unsupported
        a, b = self.part(then), self.part(otherwise)
        value, units = self.tape(where, holds, a.value, b.value), max(a.units, b.units)
        if a.tight and b.tight:
            return self.tight(value, units, a.sign * (a.sign == b.sign))
        return Part(
            value, {self.tape(where, holds, self.slot_of(a.size), self.slot_of(b.size)): 1}, units, False
        )


def _value(constant: Step) -> Any:
    machine = Machine(np.float64)
    with np.errstate(all="call", call=machine):
        return Scope(machine, 1)[constant].take(0)


def _likely(condition: Step, then: Step, otherwise: Step) -> bool | None:
    """A guess at the condition's usual truth, or None to compute both branches. Rare cases are simpler."""
    if not condition.variables:
        return bool(_value(condition).surely)
    if condition.operation is truths.COMPARISONS["=="]:
        return False
    general = _uses(_FUNCTIONS, then)
    return None if general == _uses(_FUNCTIONS, otherwise) else general


def _uses(operations: set[Any], step: Step) -> bool:
    return step.operation in operations or any(_uses(operations, operand) for operand in step.operands)
