"""Whether a condition holds at given values. Where it is close, the precision rises."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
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
from numeric.precise.truths import Truth, all_of, attempt
from numeric.precise.work import Exhausted, NeedsQuadrature, Settings, Undefined, Unknown, work, working

Values = Mapping[Any, sp.Basic]
BITS_PER_DIGIT = log2(10)
GUARD_BITS = 64
ROUGH_BITS = 10  # of the first try at an integral, which is enough to clear a wide margin
STEPS = 2_000_000


class Comparison(NamedTuple):
    """A relation, with the values of its two sides."""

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
    parts = (conditions,) if isinstance(conditions, sp.Basic) else tuple(conditions)
    wanted = ceil(digits * BITS_PER_DIGIT)
    finest = wanted + max(map(_longest_numeral, parts), default=0)
    found, spent = Judgement(Truth.UNKNOWN, reason="the evaluation is too long"), 0
    for settings in _ladder(backend, wanted, finest):
        with working(settings, steps - spent):
            try:
                found = _judged(parts, values)
            except Exhausted:
                return replace(found, steps=steps)
            except NeedsQuadrature:
                continue
            finally:
                spent = steps - work.steps_left
            settled = abs(found.truth) == 2 or found.undefined or not work.integrated
        if settled or (found.truth and settings.quadrature_bits > finest):
            break
    return replace(found, steps=spent)


def _ladder(backend: Any, wanted: int, finest: int) -> Iterator[Settings]:
    """Closed steps are cheap at any precision. Quadrature is not, and starts with few digits."""
    yield Settings(backend, 4 * finest + GUARD_BITS, 0, wanted)
    for bits in (ROUGH_BITS, *([40] if finest > 80 else []), finest + 12):
        yield Settings(backend, wanted + bits + GUARD_BITS, bits, wanted)
    yield Settings(backend, 4 * finest + GUARD_BITS, finest + 12, wanted)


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
            right = int(min(scalars.size_of(value) - scalars.error_of(value), bits) / BITS_PER_DIGIT)
        except (Unknown, Undefined, Exhausted):
            return None
        return sp.Float(scalars.as_mpf(value), right) if right > 0 else None


def frame_of(values: Values) -> Frame:
    return Frame({variable: value_of(value) for variable, value in values.items()})


def _judged(parts: Sequence[sp.Basic], values: Values) -> Judgement:
    frame = attempt(lambda: frame_of(values))
    truth = frame if frame is Truth.UNKNOWN else all_of(attempt(lambda p=p: plan(p)(frame)) for p in parts)
    if work.guessed:
        truth = Truth(max(-1, min(truth, 1)))
    unknown = truth is Truth.UNKNOWN
    return Judgement(
        truth,
        certain=work.settings.backend.rigorous and abs(truth) == 2 and not work.estimated,
        digits=None if work.tie is None else int(min(work.tie, work.settings.bits) / BITS_PER_DIGIT),
        undefined=unknown and not work.unknown and not work.guessed,
        reason=(work.unknown or work.undefined) if unknown else "",
        comparisons=() if unknown else tuple(c for part in parts for c in _comparisons(part, frame)),
    )


def _comparisons(condition: sp.Basic, frame: Frame) -> Iterator[Comparison]:
    """The relations that were evaluated, outside any quantifier or premise."""
    if isinstance(condition, Relational) and (truth := frame.known.get(plan(condition))):
        left, right = (scalars.as_mpf(plan(side)(frame)) for side in condition.args)
        yield Comparison(condition, left, right, truth)
    elif isinstance(condition, BooleanFunction):
        for part in condition.args[isinstance(condition, sp.Implies) :]:
            yield from _comparisons(part, frame)


@lru_cache(maxsize=1024)
def _longest_numeral(condition: sp.Basic) -> int:
    """In bits. A statement that names 1e-60 may miss by that much."""
    bits = max((max(abs(x.p), x.q).bit_length() for x in condition.atoms(sp.Rational)), default=0)
    return min(bits, 4000) if bits > 16 else 0
