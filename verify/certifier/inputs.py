"""The cases to try: a fixed grid, dense lines through the bulk, and seeded draws."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count, cycle, islice, pairwise, product
from random import Random
from typing import Any

from theorems.errors import InputError
from verify.certifier.scalars import SPECIAL, Scalar, Values
from verify.certifier.space import Case, Space, Style
from verify.certifier.vectors import LONG, Members, Point, Vector

Choice = Callable[[Values], Any]  # a variable's value, from the earlier ones

ROUND = Style(0, "round")
_GOLDEN = (5**0.5 - 1) / 2  # its multiples fill an interval evenly, however few are taken
_STYLES = (
    *(Style(hard) for hard in (0, 0.3, 0.3, 0.3, 0.6, 0.6, 1)),
    *(Style(hard, "round") for hard in (0, 0.3, 0.3, 0.6)),
    *(Style(hard, "integers") for hard in (0, 0.4)),
    Style(0.2, "some integers"),
    Style(0.2, "whole"),
)
_STANDARD = (0, 1, 2, 3, 5, 6, 8, 10, 20, 30, 40, 100, 800, 1e4, 1e6)
_COUNTS = (20, 30, 150, 160, 1000)  # around where factorials and powers leave int64 and float64
_MISSES = 300  # draws in a row that bring nothing new


def ordinary_cases(space: Space, number: int) -> list[Case]:
    """Everyday inputs, the same for every seed."""
    rng = Random(0)
    for styles in ([ROUND, Style()], _STYLES):
        if cases := list(islice(_new((space.draw(rng, s) for s in cycle(styles)), set()), number)):
            return cases
    from verify.prover.conditions import require_nonempty

    require_nonempty(space.problem)
    given = ", ".join(map(str, space.problem.given))
    raise InputError(
        f"found no input in the {space.settings.range} range that is in the domain of {space.problem.expr}"
        + (f" given {given}" if given else "")
        + "; try a wider --range"
    )


def all_cases(space: Space, number: int, hints: Sequence[float] = ()) -> dict[str, list[Case]]:
    """Up to `number` distinct cases, by origin. `hints` are numbers that the target's code mentions."""
    rng, seen = Random(space.settings.seed), set[str]()
    sources = {
        "grid": (_grid(space, hints), 0.2),
        "bulk": (_lines(space, rng), 0.4),
        "hypothesis": (_hypothesis(space, min(number // 25, 150)), 0.04),
        "random": ((space.draw(rng, style) for style in cycle(_STYLES)), 1),
    }
    cases: dict[str, list[Case]] = {}
    for name, (source, share) in sources.items():
        room = number - sum(map(len, cases.values()))
        cases[name] = list(islice(_new(source, seen), min(room, round(share * number))))
    return cases


def _new(source: Iterable[Case | None], seen: set[str]) -> Iterator[Case]:
    misses = 0
    for case in source:
        if case is not None and (key := repr(case)) not in seen:  # the text tells 1 from 1.0
            seen.add(key)
            misses = 0
            yield case
        elif (misses := misses + 1) > _MISSES:
            return


def _scalars(space: Space) -> list[Scalar]:
    return [v for v in space.variables if isinstance(v, Scalar) and not v.pinned]


def _grid(space: Space, hints: Sequence[float]) -> Iterator[Case | None]:
    """Each landmark of each variable in turn, among round values of the others."""
    rng = Random(0)
    hints = sorted(hints)
    hints = [*hints, *((a + b) / 2 for a, b in pairwise(hints))]
    edges = [{v.place: choose} for v in _scalars(space) for choose in _edges(v)]
    others = [{v.place: choose} for v in _scalars(space) for choose in _landmarks(v, rng, hints)]
    others += [*_special_tails(space, rng), *_lengths(space, rng, hints)]
    rng.shuffle(others)
    if any(frame.units.whole for v in _scalars(space) for frame in v.frames):
        edges += [{v.place: partial(_constant, n)} for v in _scalars(space) if not v.frames for n in _COUNTS]
    for styles in [ROUND, Style(0, "integers")], [ROUND, Style(0.3, "round")]:
        for choices, style in product((edges, others), styles):
            yield from (space.draw(rng, style, chosen) for chosen in choices)


def _special_tails(space: Space, rng: Random) -> Iterator[dict[int, Choice]]:
    """A parameter of exactly 0 or 1 often has a branch of its own, with tails of its own."""
    if (scalars := _scalars(space)) and (outcome := scalars[-1]).outcome and outcome.frames:
        shapes = [v for v in scalars if not v.frames]
        for v, x, z in product(shapes, SPECIAL[:2], (-800, -45, -7, 7, 45, 100, 800)):
            yield {v.place: partial(_constant, x), outcome.place: partial(outcome.standard, rng, z=z)}


def _lengths(space: Space, rng: Random, hints: Sequence[float]) -> Iterator[dict[int, Choice]]:
    named = [int(hint) + step for hint in hints if hint % 1 == 0 and 8 < hint <= max(LONG) for step in (0, 1)]
    if isinstance(first := space.variables[0], Vector) and not isinstance(first, Members | Point):
        for length in (1, 2, max(LONG), *named[:4]):
            yield {first.place: lambda _, n=length: first.of_length(rng, n)}  # type: ignore[misc]


def _constant(x: float, _: Values) -> float:
    return x


def _edges(variable: Scalar) -> Iterator[Choice]:
    for mark in variable.marks:
        yield from (lambda values, m=mark, d=step: m(values) + d for step in (0, -0.5, 0.5))  # type: ignore[misc]
    if variable.infinity:
        yield partial(_constant, variable.infinity)


def _landmarks(variable: Scalar, rng: Random, hints: Sequence[float]) -> Iterator[Choice]:
    limits = variable.settings.limits
    sizes = [limits.smallest, limits.largest, limits.counts, *(10.0**k for k in (-6, -3, 1, 2, 3, 6))]
    near = [x + sign * gap for x in SPECIAL[:2] for gap in (1e-4, 1e-8) for sign in (1, -1)]
    near = near if limits.nearest <= 1e-8 else []
    for x in (*SPECIAL, *near, *sizes, *(-size for size in sizes[:2]), *hints, *(-hint for hint in hints)):
        yield partial(_constant, x)
    if variable.frames:
        for z in (*_STANDARD, *hints):
            yield from (partial(variable.standard, rng, z=sign * z) for sign in (1, -1))


def _lines(space: Space, rng: Random) -> Iterator[Case | None]:
    """Evenly spread values of one variable at a time, the outcome most often."""
    lines: list[tuple[int, Callable[[float, Values], float], Iterator[float]]] = []
    for v in _scalars(space):
        ways: list[tuple[Callable[[float, Values], float], int]] = [(v.along, 1)]
        if v.frames and (v.outcome or v is space.variables[-1]):
            last = v is space.variables[-1]
            ways += [(partial(_standard, v, rng, 4), 5 if last else 1), (partial(_standard, v, rng, 10), 2)]
            ways += [(partial(_standard, v, rng, 50), 1)] * last
        for way, weight in ways:
            lines += [(v.place, way, count(rng.random(), _GOLDEN))] * weight
    for place, way, shares in cycle(lines):
        share = next(shares) % 1
        yield space.draw(rng, Style(), {place: partial(way, share)})


def _standard(variable: Scalar, rng: Random, reach: float, share: float, values: Values) -> float:
    return variable.standard(rng, values, reach * (2 * share - 1))


def _hypothesis(space: Space, number: int) -> Iterator[Case | None]:
    """The same draws with Hypothesis making each choice, as it favours ends and odd floats."""
    import hypothesis as h
    from hypothesis import strategies as st

    from verify.repeatable import seed_alone

    cases = []

    @h.seed(space.settings.seed)
    @h.settings(
        max_examples=number + 1,
        database=None,
        deadline=None,
        phases=[h.Phase.generate],
        suppress_health_check=list(h.HealthCheck),
    )
    @h.given(st.randoms(use_true_random=False), st.sampled_from(_STYLES))
    def collect(rng: Random, style: Style) -> None:
        cases.append(space.draw(rng, style))

    with seed_alone():
        collect()
    yield from cases
