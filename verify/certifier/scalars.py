"""A variable that is one number: how it is drawn, simplified and described."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

import sympy as sp

from verify.certifier.frames import Formula, Frame, difference
from verify.certifier.settings import Settings

Values = Sequence[Any]  # of the variables drawn earlier
Feature = tuple[str, Callable[[Values], float]]

SPECIAL = (0.0, 1.0, 0.5, 2.0, -1.0, -0.5, 3.0)


@dataclass
class Variable:
    """What the space of inputs asks of each kind of variable. A draw may fall outside the domain."""

    symbol: sp.Symbol
    place: int
    settings: Settings
    pinned: Formula | None = None  # its value, if an equation among the conditions gives it

    def ordinary(self, rng: Random, values: Values) -> Any:
        """A value such as users pass every day."""
        raise NotImplementedError

    def hard(self, rng: Random, values: Values) -> Any:
        """A value in a tail, on an edge, or of any magnitude."""
        raise NotImplementedError

    def nudged(self, rng: Random, values: Values) -> Any:
        """A value near the present one."""
        raise NotImplementedError

    def simpler(self, values: Values) -> Iterator[Any]:
        """Values that may be easier to read than the present one."""
        raise NotImplementedError

    def following(self, old: Values, new: Values) -> Any:
        """The value that stands to the `new` earlier values as it stood to the `old`."""
        return old[self.place]

    def coarse(self, value: Any, whole: bool) -> Any:
        """The value in round or in whole numbers."""
        return each(lambda x: nearest_whole(x) if whole else significant(x, 2), value)

    def typed(self, value: Any, integer: bool) -> Any:
        """The value as the target receives it: as integers if asked and possible, else as floats."""
        if integer and all(abs(x) < 2**53 and x == round(x) for x in leaves(value)):
            return each(int, value)
        return each(self.settings.rounded, value)

    def in_range(self, value: Any) -> bool:
        smallest, largest, *_ = self.settings.limits
        return all(x == 0 or smallest <= abs(x) <= largest for x in leaves(value))

    def features(self) -> Iterator[Feature]:
        """Named quantities that may tell where a fault occurs, the plainest first."""
        raise NotImplementedError

    def magnitude(self, rng: Random) -> float:
        smallest, largest, *_ = self.settings.limits
        reach = rng.choice((1e3, 1e9, 1e20, math.inf))
        return log_uniform(rng, max(smallest, 1 / reach), min(largest, reach))

    def gap(self, rng: Random) -> float:
        """A small relative distance, of either sign."""
        return rng.choice((1, -1)) * log_uniform(rng, self.settings.limits.nearest, 0.1)


@dataclass
class Scalar(Variable):
    integer: bool = False
    infinity: float = 0  # the infinity that it may be, as a bound
    outcome: bool = False  # whether it is compared with a law
    lower: list[Formula] = field(default_factory=list)
    upper: list[Formula] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    marks: list[Formula] = field(default_factory=list)  # edges and ties
    vectors: list[int] = field(default_factory=list)  # the places of the members that it is compared with

    def bounds(self, values: Values) -> tuple[float, float]:
        return (
            max((end(values) for end in self.lower), default=-math.inf),
            min((end(values) for end in self.upper), default=math.inf),
        )

    def ordinary(self, rng: Random, values: Values) -> float:
        if self.infinity and rng.randint(0, 3) == 3:
            return self.infinity
        if self.vectors and not self.frames:
            members = values[rng.choice(self.vectors)]
            return rng.choice(members) + rng.uniform(-1, 1) * (max(members) - min(members) or 1)
        if self.frames and (self.outcome or rng.randint(0, 1)):
            return self.standard(rng, values, rng.uniform(-2, 2) + rng.uniform(-2, 2))
        return self.along(rng.uniform(0, 1), values)

    def along(self, share: float, values: Values) -> float:
        """The value at this share of the way through the ordinary ones."""
        lo, hi = self.bounds(values)
        if self.integer and hi - lo <= 40:
            return lo - 0.5 + share * (hi - lo + 1)
        if hi - lo <= 20:
            return lo + share * (hi - lo)
        if lo < -5 and hi > 5:
            return (2 * share - 1) * (1 + 4 * (2 * share - 1) ** 2)
        distance = 30 * share**2 if self.integer else 0.1 * 300**share
        return lo + distance if lo >= -5 else hi - distance

    def standard(self, rng: Random, values: Values, z: float) -> float:
        """The value at `z` in standardised units."""
        frame = rng.choice(self.frames)
        x = frame.at(z, values)
        return nearest_whole(x) if frame.units.whole and rng.randint(0, 7) < 7 else x

    def hard(self, rng: Random, values: Values) -> float:
        sign = rng.choice((1, -1))
        match rng.choice(("size", "size", "mark", "near", "near", "tail", "tail")):
            case "mark":
                return rng.choice(self.landmarks(values))
            case "near":
                mark = rng.choice(self.landmarks(values))
                if self.integer:
                    return mark + sign
                if mark == 0 and not self.frames:
                    return sign * min(size := self.magnitude(rng), 1 / size)
                spread = rng.choice(self.frames).spread(values) if self.frames else 0
                return mark + self.gap(rng) * (rng.choice((spread, abs(mark))) or 1)
            case "tail" if self.frames:
                return self.standard(rng, values, sign * log_uniform(rng, 3, rng.choice((12, 50, 1e3, 1e6))))
            case "tail":
                return sign * log_uniform(rng, 10, 1e3)
        if self.integer or any(frame.units.whole for frame in self.frames):
            return sign * nearest_whole(log_uniform(rng, 1, self.settings.limits.counts))
        return sign * self.magnitude(rng)

    def landmarks(self, values: Values) -> list[float]:
        """The special values, edges and ties, the latter weighted up."""
        members = [x for place in self.vectors for x in (values[place][0], *sorted(values[place])[:3])]
        members += [max(values[place]) for place in self.vectors]
        marks = [x for x in (*(mark(values) for mark in self.marks), *members) if math.isfinite(x)]
        return [*marks * 3, *SPECIAL[: 2 if self.outcome else None]]

    def nudged(self, rng: Random, values: Values) -> float:
        x = values[self.place]
        origin = min(self.landmarks(values), key=lambda mark: abs(mark - x)) if rng.randint(0, 1) else 0
        return origin + (x - origin) * 10 ** (rng.uniform(-1, 1) * rng.choice((0.01, 0.2, 1.5)))

    def simpler(self, values: Values) -> Iterator[float]:
        x = values[self.place]
        yield from (*SPECIAL, 5.0, 10.0, 0.1, *([self.infinity] if self.infinity else []))
        yield from rounder(x)
        mark = min(self.landmarks(values), key=lambda mark: abs(mark - x))
        yield mark
        yield from (significant(mark + gap, 15) for gap in rounder(x - mark))

    def following(self, old: Values, new: Values) -> float:
        x = old[self.place]
        if not math.isfinite(x) or not (self.frames or self.marks):
            return x
        for mark in self.marks:
            if mark.expr.free_symbols and mark(old) == x:
                return mark(new)
        frames = [(abs(z), frame, z) for frame in self.frames if math.isfinite(z := frame.z(x, old))]
        if not frames:
            return x
        _, frame, z = min(frames, key=lambda found: found[0])
        moved = frame.at(z, new)
        return nearest_whole(moved) if frame.units.whole and x == round(x) else moved

    def typed(self, value: float, integer: bool) -> float:
        return super().typed(nearest_whole(value) if self.integer else value, integer or self.integer)

    def in_range(self, value: float) -> bool:
        if self.integer:
            return abs(value) <= self.settings.limits.counts
        return value == self.infinity or super().in_range(value)

    def features(self) -> Iterator[Feature]:
        at = self.place
        signed: list[Feature] = [(str(self.symbol), lambda case: case[at])]
        for frame in self.frames:
            signed.append((frame.name(self.symbol), lambda case, f=frame: f.z(case[at], case)))  # type: ignore[misc]
        for mark in self.marks:
            name = difference(self.symbol, mark.expr)
            if self.integer or self.frames or self.vectors:
                signed.append((name, lambda case, m=mark: case[at] - m(case)))  # type: ignore[misc]
            if mark.expr.is_Symbol and not (self.outcome or self.integer):
                ratio = f"|{self.symbol}/{mark.expr} - 1|"
                yield ratio, lambda case, m=mark: abs(case[at] / (m(case) or math.nan) - 1)  # type: ignore[misc]
            if mark.expr.is_Symbol and self.frames:
                width = Frame(
                    self.frames[0].units._replace(centre=mark.expr, logarithmic=False), mark.symbols
                )
                signed.append((width.name(self.symbol), lambda case, f=width: f.z(case[at], case)))  # type: ignore[misc]
        for name, feature in signed:
            yield name, feature
            yield f"|{name}|", lambda case, f=feature: abs(f(case))  # type: ignore[misc]
        if not self.frames:
            yield f"|{self.symbol} - 1|", lambda case: abs(case[at] - 1)
        if any(frame.units.whole for frame in self.frames):
            yield f"frac({self.symbol})", lambda case: case[at] % 1


def leaves(value: Any) -> Sequence[float]:
    """The numbers in a value, however they are nested."""
    return [x for item in value for x in leaves(item)] if isinstance(value, tuple) else (value,)


def each(change: Callable[[Any], Any], value: Any) -> Any:
    return tuple(each(change, item) for item in value) if isinstance(value, tuple) else change(value)


def log_uniform(rng: Random, lo: float, hi: float) -> float:
    return 10 ** rng.uniform(math.log10(lo), math.log10(hi))


def nearest_whole(x: float) -> float:
    return float(round(x)) if math.isfinite(x) else x


def significant(x: float, digits: int) -> float:
    return float(f"{x:.{digits}g}")


def rounder(x: float) -> Iterator[float]:
    """Numbers with fewer digits than x, or nearer to 1 in size."""
    if x and math.isfinite(x):
        power = round(math.log10(abs(x)))
        for exponent in {power // 4, power // 2, 3 * power // 4, power - 1, power, power + 1}:
            yield math.copysign(float(f"1e{exponent}"), x)
        yield from (significant(x * factor, 1) for factor in (-1, 0.5, 0.8, 1.3, 2))
        yield from (significant(x, digits) for digits in (1, 2, 3, 4, 5, 6, 8, 10, 12, 14))


def cost(value: Any) -> float:
    """How hard a value is to read: its digits, and its distance from 1 in size."""
    if isinstance(value, tuple):
        return sum(1 + cost(item) for item in value)
    if not value or not math.isfinite(value):
        return 0.5 if value else 0
    digits = repr(abs(float(value))).partition("e")[0].replace(".", "").strip("0")
    return len(digits) + 0.3 * abs(math.log10(abs(value))) + 0.2 * (value < 0) + 0.05 * int(digits[0])
