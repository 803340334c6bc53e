"""Describes where faults occur, by a few bounds that part the wrong cases from the right ones."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from verify.certifier.scalars import Feature, Values, cost, significant
from verify.certifier.space import Case, Space

_CLAUSES = 3
_PURE = 0.9
_CUTS = 48
_LONGEST_NAME = 28
_ABOVE_ZERO = math.ulp(0)


class Clause(NamedTuple):
    name: str
    feature: Callable[[Values], float]
    lo: float
    hi: float

    def __str__(self) -> str:
        name, _, lo, hi = self
        if lo == hi == 0 or (hi == 0 and name[0] == "|"):
            return _against_zero(name.strip("|") if name[0] == "|" else name, "=")
        if lo == hi:
            return f"{name} = {lo:.12g}"
        above, least = (">", 0.0) if lo == _ABOVE_ZERO else (">=", lo)
        below, most = ("<", 0.0) if hi == -_ABOVE_ZERO else ("<=", hi)
        if lo > -math.inf and hi < math.inf:
            return f"{least:.12g} {above.replace('>', '<')} {name} {below} {most:.12g}"
        relation, end = (above, least) if hi == math.inf else (below, most)
        return f"{name} {relation} {end:.12g}" if end else _against_zero(name, relation)


def _against_zero(name: str, relation: str) -> str:
    """`y < a` in place of `y - a < 0`."""
    parts = re.fullmatch(r"(\w+) - (.+)", name)
    return f"{parts[1]} {relation} {parts[2]}" if parts else f"{name} {relation} 0"


class Region(NamedTuple):
    clauses: tuple[Clause, ...]
    inside: np.ndarray  # which of the surveyed cases

    def holds(self, case: Case) -> bool:
        return all(clause.lo <= clause.feature(case) <= clause.hi for clause in self.clauses)

    def extends(self, other: "Region") -> bool:
        """Whether the two regions start from overlapping bounds on one quantity."""
        if not (self.clauses and other.clauses):
            return False
        mine, theirs = self.clauses[0], other.clauses[0]
        return mine.name == theirs.name and mine.lo <= theirs.hi and theirs.lo <= mine.hi

    def __str__(self) -> str:
        return " and ".join(map(str, self.clauses))


class Survey:
    """The features of some cases."""

    def __init__(self, space: Space, cases: Sequence[Case]) -> None:
        self.cases = cases
        found = [feature for variable in space.variables for feature in variable.features()]
        named = {name: feature for name, feature in reversed(found) if len(name) <= _LONGEST_NAME}
        named["the number of infinite bounds"] = lambda case: case.count(math.inf) + case.count(-math.inf)
        self.features: list[Feature] = sorted(named.items(), key=lambda feature: len(feature[0]))

    @cached_property
    def _table(self) -> list[np.ndarray]:
        return [np.array([feature(case) for case in self.cases], dtype=float) for _, feature in self.features]

    def region(self, wrong: np.ndarray, right: np.ndarray) -> Region:
        """A region with many of the `wrong` cases and few of the `right`, found one bound at a time."""
        inside = np.ones(len(self.cases), dtype=bool)
        clauses: dict[str, Clause] = {}
        for _ in range(_CLAUSES):
            bad, good = wrong & inside, right & inside
            if bad.sum() >= _PURE * (bad.sum() + good.sum()):
                break
            options = [
                _best_interval(
                    column[bad], column[good], is_nearness=name.endswith(" - 1|") and name[0] == "|"
                )
                for (name, _), column in zip(self.features, self._table, strict=True)
            ]
            # A plainer feature wins unless another is clearly better.
            at = int(np.argmax([gain * 0.998**at for at, (gain, _, _) in enumerate(options)]))
            gain, lo, hi = options[at]
            if gain < 0.15 * bad.sum() or bad.sum() < 2 + 3 * len(clauses):
                break
            name, feature = self.features[at]
            if name in clauses:
                lo, hi = max(lo, clauses[name].lo), min(hi, clauses[name].hi)
            clauses[name] = Clause(name, feature, lo, hi)
            inside &= (lo <= self._table[at]) & (self._table[at] <= hi)
        return Region(tuple(clauses.values()), inside)


def _best_interval(bad: np.ndarray, good: np.ndarray, is_nearness: bool) -> tuple[float, float, float]:
    """The interval of one feature with the greatest information gain (as in Quinlan's FOIL), and its ends."""
    before = len(bad) / (len(bad) + len(good))
    bad, good = np.sort(bad[~np.isnan(bad)]), np.sort(good[~np.isnan(good)])
    if not len(bad):
        return 0, 0, 0
    cuts = np.unique(bad[np.linspace(0, len(bad) - 1, _CUTS).round().astype(int)])
    los, his = np.append(-np.inf, cuts)[:, None], np.append(cuts, np.inf)[None, :]

    def within(values: np.ndarray) -> np.ndarray:
        return np.maximum(np.searchsorted(values, his, "right") - np.searchsorted(values, los, "left"), 0)

    hits, misses = within(bad), within(good)
    gains = hits * np.log(np.maximum(hits, 1) / (hits + misses + 1) / before)
    # A band must earn its second end: any few cases lie in a narrow one.
    band = (los > -np.inf) & (his < np.inf) & (los < his)
    gains = np.where(band, gains * 0.9 * (hits - 2).clip(0) / np.maximum(hits, 1), gains)
    gains = np.where((los == his) & (hits < 3), 0, gains)
    if is_nearness:  # to be far from a special value explains nothing
        gains = np.where(his < 0.1, gains, 0)
    row, column = np.unravel_index(np.argmax(gains), gains.shape)
    lo, hi = float(los[row, 0]), float(his[0, column])
    held = bad[(lo <= bad) & (bad <= hi)]
    if len(held) > 1 and held[0] == held[-1]:
        return gains[row, column], float(held[0]), float(held[0])
    return gains[row, column], -_widened(-lo, -bad[::-1], -good[::-1]) + 0.0, _widened(hi, bad, good)


def _widened(end: float, bad: np.ndarray, good: np.ndarray) -> float:
    """A round upper end, past any further wrong cases and short of the next right one."""
    beyond = good[good > end]
    if not len(beyond):
        return math.inf
    limit = float(beyond[0])
    end = float(bad[bad < limit][-1]) if bad[0] < limit else end
    if limit == 0:
        return -_ABOVE_ZERO
    if end <= 0 < limit or not math.isfinite(end):
        return max(end, 0.0) if math.isfinite(end) else end
    # Two digits are enough, unless the wrong cases lie close together.
    width = end - bad[0] if len(bad) > 1 and bad[0] < end else abs(end)
    slack = max(min(limit, end + abs(end)) - end, min(0.02 * abs(end), 0.05 * width))
    if end == round(end) and limit == end + 1:
        return end
    rounded = (
        significant(end + share * slack, digits) for digits in range(1, 13) for share in (0, 0.5, 0.99)
    )
    return min((x for x in rounded if end <= x <= end + slack and x != limit), key=cost, default=end)
