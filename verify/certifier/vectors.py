"""Variables that are ensembles, pmvs and lists of vectors."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from verify.certifier.scalars import (
    Feature,
    Values,
    Variable,
    each,
    leaves,
    log_uniform,
    rounder,
    significant,
)

LENGTHS = (2, 3, 4, 5) * 4 + (6, 7, 8, 10)
HARD_LENGTHS = (1, 1, 2, 2, 3, 3, 4, 5) * 12 + (9, 11, 16, 17, 20, 21, 33, 51, 0)
LONG = (64, 101, 130, 260)  # drawn in place of the 0 above


@dataclass
class Vector(Variable):
    width: int = 0  # the number of coordinates, where the expression fixes it
    others: list["Vector"] = field(default_factory=list)  # the earlier vectors
    named_lengths: Sequence[int] = ()  # the numbers that conditions compare a length with

    def length(self, values: Values) -> int:
        """The only length that fits the earlier values, or 0 if any does."""
        return 0

    def size(self, rng: Random, values: Values, choices: Sequence[int]) -> int:
        if length := self.length(values):
            return length
        if self.others and rng.randint(0, 3) < 3:
            return len(values[rng.choice(self.others).place])
        if self.named_lengths and rng.randint(0, 3) == 3:
            return rng.choice(self.named_lengths) + rng.randint(0, 1)
        return rng.choice(choices) or rng.choice(LONG)

    def entries(self, rng: Random, size: int) -> list[float]:
        centre, spread = rng.uniform(-3, 3), log_uniform(rng, 0.3, 10)
        return [centre + spread * rng.uniform(-1, 1) for _ in range(size)]

    def of_length(self, rng: Random, length: int) -> Any:
        return tuple(self.entries(rng, length))

    def ordinary(self, rng: Random, values: Values) -> Any:
        return self.of_length(rng, self.size(rng, values, LENGTHS))

    def hard(self, rng: Random, values: Values) -> Any:
        return tuple(self.hardened(rng, self.entries(rng, self.size(rng, values, HARD_LENGTHS))))

    def hardened(self, rng: Random, xs: list[float]) -> list[float]:
        size = rng.choice((1, -1)) * self.magnitude(rng)
        match rng.choice(("ties", "equal", "sorted", "outlier", "offset", "scaled", "mixed", "as drawn")):
            case "ties":
                return [rng.choice(xs[: len(xs) // 2 + 1]) for _ in xs]
            case "equal":
                return [rng.choice((xs[0], 0.0))] * len(xs)
            case "sorted":
                return sorted(xs, reverse=size < 0)
            case "outlier":
                xs[rng.randint(0, len(xs) - 1)] = math.copysign(max(abs(size), 1 / abs(size)), size)
            case "offset":
                return [x + size for x in xs]
            case "scaled":
                return [x * size for x in xs]
            case "mixed":
                return [math.copysign(self.magnitude(rng), x) for x in xs]
        return xs

    def nudged(self, rng: Random, values: Values) -> Any:
        xs = values[self.place]
        at, factor = rng.randint(0, len(xs) - 1), 10 ** rng.uniform(-1.5, 1.5)
        return replaced(xs, at, each(lambda x: x * factor, xs[at]))

    def simpler(self, values: Values) -> Iterator[Any]:
        xs = values[self.place]
        yield from (each(lambda x, d=digits: significant(x, d), xs) for digits in (1, 2, 4, 8))  # type: ignore[misc]
        for at, x in enumerate(xs[:8]):
            yield from (replaced(xs, at, simple) for simple in self.simpler_entries(x))

    def simpler_entries(self, x: Any) -> Iterator[Any]:
        yield from (0.0, 1.0, 2.0, -1.0, *rounder(x))

    def features(self) -> Iterator[Feature]:
        at, name = self.place, self.symbol
        yield f"len({name})", lambda case: len(case[at])
        yield f"ties({name})", lambda case: len(case[at]) - len(set(case[at]))
        yield f"descents({name})", lambda case: sum(map(lambda a, b: a > b, case[at], case[at][1:]))
        yield f"min({name})", lambda case: min(leaves(case[at]))
        yield f"max|{name}|", lambda case: max(map(abs, leaves(case[at])))
        yield f"max({name}) - min({name})", lambda case: max(leaves(case[at])) - min(leaves(case[at]))


@dataclass
class Members(Vector):
    """An ensemble of vectors."""

    def ordinary(self, rng: Random, values: Values) -> Any:
        size = rng.choice(LENGTHS)
        return tuple(
            zip(*(self.entries(rng, size) for _ in range(self.width or rng.randint(2, 4))), strict=True)
        )

    def hard(self, rng: Random, values: Values) -> Any:
        size, width = rng.choice(HARD_LENGTHS) or 40, self.width or rng.randint(1, 6)
        rows = list(zip(*(self.hardened(rng, self.entries(rng, size)) for _ in range(width)), strict=True))
        return tuple(rng.choice(rows) for _ in rows) if rng.randint(0, 3) == 3 else tuple(rows)

    def simpler_entries(self, x: Any) -> Iterator[Any]:
        for at, coordinate in enumerate(x):
            yield from (replaced(x, at, simple) for simple in (0.0, 1.0, significant(coordinate, 1)))


@dataclass
class Point(Vector):
    """An outcome in several dimensions."""

    members: int | None = None  # the place of the ensemble that it is compared with

    def length(self, values: Values) -> int:
        return self.width if self.members is None else len(values[self.members][0])

    def hard(self, rng: Random, values: Values) -> Any:
        if self.members is not None and rng.randint(0, 1):
            gap = rng.choice((0, self.gap(rng)))
            return tuple(x * (1 + gap) for x in rng.choice(values[self.members]))
        return super().hard(rng, values)


@dataclass
class Pmv(Vector):
    @property
    def rivals(self) -> list[Vector]:
        return [other for other in self.others if isinstance(other, Pmv)]

    def length(self, values: Values) -> int:
        return len(values[self.rivals[0].place]) if self.rivals else 0

    def entries(self, rng: Random, size: int) -> list[float]:
        return [rng.uniform(0.1, 1) ** 2 for _ in range(size)]

    def of_length(self, rng: Random, length: int) -> Any:
        return normalised(self.entries(rng, length))

    def hard(self, rng: Random, values: Values) -> Any:
        limits = self.settings.limits
        ps = list(self.of_length(rng, self.size(rng, values, HARD_LENGTHS)))
        at, small = rng.randint(0, len(ps) - 1), min(size := self.magnitude(rng), 1 / size, 0.1)
        if limits.zeros:
            small = rng.choice((small, small, 0.0, limits.smallest))
        match rng.choice(("uniform", "small", "small", "certain", "mixed", "as drawn", *("near",) * 5)):
            case "uniform":
                ps = [1.0] * len(ps)
            case "certain":
                return replaced((small,) * len(ps), at, 1 - small * (len(ps) - 1))
            case "mixed":
                ps = [min(size := self.magnitude(rng), 1 / size) for _ in ps]
            case "near" if self.rivals:
                gap = rng.choice((0, *[self.gap(rng)] * 4))
                return tuple(
                    p * (1 + gap * rng.uniform(-1, 1)) for p in values[rng.choice(self.rivals).place]
                )
            case "small" | "near":
                ps[at] = 0
                return replaced(normalised(ps), at, small) if any(ps) else (1.0,)
        return normalised(ps)

    def nudged(self, rng: Random, values: Values) -> Any:
        if self.rivals and rng.randint(0, 1):
            factor, rival = 10 ** rng.uniform(-2, 1), values[self.rivals[0].place]
            return tuple(p + factor * (q - p) for p, q in zip(rival, values[self.place], strict=True))
        return super().nudged(rng, values)

    def simpler(self, values: Values) -> Iterator[Any]:
        ps = values[self.place]
        yield (1 / len(ps),) * len(ps)
        for rival in (values[other.place] for other in self.rivals):
            yield rival
            yield tuple(significant(p + significant(q - p, 1), 15) for p, q in zip(rival, ps, strict=True))
        yield from super().simpler(values)

    def simpler_entries(self, x: float) -> Iterator[float]:
        yield from (0.5, 0.25, 0.1, 0.0, *rounder(x))

    def following(self, old: Values, new: Values) -> Any:
        if self.length(new) != len(old[self.place]):
            return old[self.place]
        at = self.rivals[0].place
        return tuple(
            now * (q / then if then else 1)
            for q, then, now in zip(old[self.place], old[at], new[at], strict=True)
        )

    def coarse(self, value: Any, whole: bool) -> Any:
        return super().coarse(value, False)

    def typed(self, value: Any, integer: bool) -> Any:
        """The largest entry makes up the sum."""
        ps = super().typed(value, False)
        top = ps.index(max(ps))
        rest = 1 - math.fsum(replaced(ps, top, 0))
        short = significant(rest, 15)
        return replaced(ps, top, self.settings.rounded(short if abs(short - rest) < 2e-16 else rest))

    def in_range(self, value: Any) -> bool:
        least = 0 if self.settings.limits.zeros else self.settings.limits.smallest
        return len(value) > 1 and min(value) >= least

    def features(self) -> Iterator[Feature]:
        at, name = self.place, self.symbol
        yield f"len({name})", lambda case: len(case[at])
        yield f"min({name})", lambda case: min(case[at])
        yield f"1 - max({name})", lambda case: 1 - max(case[at])
        for other in self.rivals:
            yield (
                f"max|{name}/{other.symbol} - 1|",
                lambda case, o=other.place: max(
                    map(lambda p, q: abs(p - q) / (q or 1e-300), case[at], case[o])
                ),  # type: ignore[misc]
            )


def replaced(items: tuple[Any, ...], at: int, item: Any) -> tuple[Any, ...]:
    return (*items[:at], item, *items[at + 1 :])


def normalised(weights: Sequence[float]) -> tuple[float, ...]:
    total = math.fsum(weights) or math.nan
    return tuple(weight / total for weight in weights)
