"""Whether a condition holds at given values. Where it is close, the precision rises."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from math import ceil, log2
from typing import Any, NamedTuple

import mpmath
import sympy as sp
from flint import fmpq
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanFunction

import numeric.precise.conditions  # noqa: F401  (its rules register themselves)
from numeric.precise import scalars
from numeric.precise.plans import Frame, plan
from numeric.precise.reals import Mpmath
from numeric.precise.scalars import Infinity
from numeric.precise.terms import value_of
from numeric.precise.truths import Truth, attempt
from numeric.precise.work import (
    TOO_LONG,
    Exhausted,
    NeedsQuadrature,
    Settings,
    Undefined,
    Unknown,
    work,
    working,
)

Values = Mapping[Any, sp.Basic]
BITS_PER_DIGIT = log2(10)
GUARD_BITS = 64
ROUGH_BITS = 10  # of the first try at an integral, which is enough to clear a wide margin
STEPS = 2_000_000
SPARE_DIGITS = 200  # so that a rounded number, printed at more length, shows no binary noise


class Comparison(NamedTuple):
    """A relation, with the values of its two sides. If it fails, they are rounded to their right digits."""

    relation: Relational
    left: mpmath.mpf
    right: mpmath.mpf
    truth: Truth


@dataclass(frozen=True)
class Judgement:
    truth: Truth
    certain: bool = False  # it rests on exact and ball arithmetic alone
    digits: int | None = None  # the fewest to which two numbers agreed that were taken as equal
    undefined: bool = False  # some term has no value
    reason: str = ""  # why the truth is unknown
    comparisons: tuple[Comparison, ...] = ()
    steps: int = 0


_TOO_LONG = Judgement(Truth.UNKNOWN, reason=TOO_LONG)


def judge(
    conditions: sp.Basic | Sequence[sp.Basic],
    values: Values,
    *,
    digits: int = 50,
    backend: Any = Mpmath,
    steps: int = STEPS,
) -> Judgement:
    """Evaluate the conditions from the definitions, in at most `steps` steps.

    Two sides count as equal only if they agree to `digits` digits and a higher precision does not part them.

    >>> x = sp.Symbol("x")
    >>> judge(sp.Eq(sp.exp(x), 1 + x), {x: sp.Rational(1, 10**40)}).truth.name
    'FALSE'
    """
    whole = (conditions,) if isinstance(conditions, sp.Basic) else conditions
    found = {part: _TOO_LONG for condition in whole for part in _conjuncts(condition)}
    wanted = ceil(digits * BITS_PER_DIGIT)
    finest = wanted + max(map(_longest_numeral, found), default=0)
    unsettled, left = set(found), steps
    try:
        for settings in _ladder(backend, wanted, finest):
            with working(settings, left):
                frame = cache(partial(frame_of, values))
                for part in found:
                    if part in unsettled and _is_worth(part, settings, finest):
                        with suppress(NeedsQuadrature):
                            found[part] = _judged(part, frame)
                            if _is_settled(found[part], finest):
                                unsettled = set() if found[part].truth is Truth.FALSE else unsettled - {part}
                left = work.steps_left
            if not unsettled:
                break
    except Exhausted:
        left = 0
    return _combined(list(found.values()), steps - left)


def _ladder(backend: Any, wanted: int, finest: int) -> Iterator[Settings]:
    """Closed steps are cheap at any precision. Quadrature is not, and starts with few digits."""
    yield Settings(backend, 4 * finest + GUARD_BITS, 0, wanted)
    for bits in (ROUGH_BITS, *(bits for bits in (32, 72) if bits < finest), finest + 12):
        yield Settings(backend, wanted + bits + GUARD_BITS, bits, wanted)
    yield Settings(backend, 4 * finest + GUARD_BITS, finest + 12, wanted)


def _is_worth(part: sp.Basic, settings: Settings, finest: int) -> bool:
    """An equation that has survived a rough try is likely to need all the digits."""
    return not (isinstance(part, sp.Eq) and ROUGH_BITS < settings.quadrature_bits < finest)


def _is_settled(found: Judgement, finest: int) -> bool:
    """A failure that rests on rough quadrature is looked at again."""
    bits = work.settings.quadrature_bits
    if not bits or found.undefined or found.truth is Truth.TRUE:
        return True
    return bits > (ROUGH_BITS if found.truth is Truth.FALSE else finest) and found.truth is not Truth.UNKNOWN


def _combined(parts: list[Judgement], steps: int) -> Judgement:
    """Of a conjunction. A part without a value outranks one whose value cannot be told."""
    worst = min(parts, key=lambda part: (part.truth, not part.undefined), default=Judgement(Truth.TRUE, True))
    return replace(
        worst,
        certain=worst.certain if worst.truth < 0 else all(part.certain for part in parts),
        digits=min((part.digits for part in parts if part.digits is not None), default=None),
        comparisons=tuple(comparison for part in parts for comparison in part.comparisons),
        steps=steps,
    )


def number(
    expr: sp.Basic, values: Values, *, digits: int = 50, backend: Any = Mpmath, steps: int = STEPS
) -> Any:
    """The value as a `Rational`, an infinity, or a `Float` of the digits that are right; or else None.

    >>> from theorems import parse
    >>> number(parse("expected(crps(Uniform(0, 1), y), y, Uniform(0, 1))"), {})
    1/6
    """
    bits = ceil(digits * BITS_PER_DIGIT)
    with working(Settings(backend, 2 * bits + GUARD_BITS, bits + 4, bits), steps):
        try:
            value = plan(expr)(frame_of(values))
            if type(value) in (fmpq, Infinity):
                return scalars.as_sympy(value)
            right = _right_digits(value, bits)
        except (Unknown, Undefined, Exhausted):
            return None
        return sp.Float(scalars.as_mpf(value), right) if right > 0 else None


def frame_of(values: Values) -> Frame:
    return Frame({variable: value_of(value) for variable, value in values.items()})


def _conjuncts(condition: sp.Basic) -> tuple[sp.Basic, ...]:
    return condition.args if isinstance(condition, sp.And) else (condition,)


def _judged(part: sp.Basic, frame: Callable[[], Frame]) -> Judgement:
    work.unknown = work.undefined = ""
    truth = attempt(lambda: plan(part)(frame()))
    if work.guessed:
        truth = Truth(max(-1, min(truth, 1)))
    unknown = truth is Truth.UNKNOWN
    return Judgement(
        truth,
        certain=work.settings.backend.rigorous and abs(truth) == 2 and not work.estimated,
        digits=None if work.tie is None else int(min(work.tie, work.settings.bits) / BITS_PER_DIGIT),
        undefined=unknown and bool(work.undefined) and not work.unknown and not work.guessed,
        reason=(work.unknown or work.undefined) if unknown else "",
        comparisons=() if unknown else tuple(_comparisons(part, frame())),
    )


def _comparisons(condition: sp.Basic, frame: Frame) -> Iterator[Comparison]:
    """The relations that were evaluated, outside any quantifier or premise."""
    if isinstance(condition, Relational) and (truth := frame.known.get(plan(condition))):
        sides = [plan(side)(frame) for side in condition.args]
        if truth is Truth.NEARLY_FALSE:  # a tie, in which any difference is noise
            sides = [min(sides, key=scalars.error_of)] * 2
        left, right = map(_rounded if truth < 0 else scalars.as_mpf, sides)
        yield Comparison(condition, left, right, truth)
    elif isinstance(condition, BooleanFunction):
        for part in condition.args[isinstance(condition, sp.Implies) :]:
            yield from _comparisons(part, frame)


def _rounded(value: Any) -> mpmath.mpf:
    """Without the digits that its error reaches. A value that cannot be told from 0 is 0."""
    if type(value) is Infinity:
        return scalars.as_mpf(value)
    if (digits := _right_digits(value, work.settings.bits)) < 1:
        return mpmath.mpf(0)
    return mpmath.mpf(mpmath.nstr(scalars.as_mpf(value), digits), dps=digits + SPARE_DIGITS)


def _right_digits(value: Any, most_bits: int) -> int:
    return int(min(most_bits, scalars.size_of(value) - scalars.error_of(value)) / BITS_PER_DIGIT)


@lru_cache(maxsize=1024)
def _longest_numeral(condition: sp.Basic) -> int:
    """In bits. A statement that names 1e-60 may miss by that much."""
    bits = max((max(abs(x.p), x.q).bit_length() for x in condition.atoms(sp.Rational)), default=0)
    return min(bits, 4000) if bits > 16 else 0
