"""Which columns are the two forecasts.

A column is NAME_LABEL, but names and labels may hold underscores and other columns may look alike.
The first rows settle it: the forecasters are the two names whose labels are the outcomes.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from numeric.tables.cells import GAPS, key, numbers, tidy
from theorems.errors import InputError

OUTCOME = "outcome"
MAX_FORECASTERS = 200
MAX_TITLE = 500  # characters; a column with a longer title is ignored

Columns = Sequence[Sequence[str]]
Groups = dict[str, dict[str, int]]  # name -> label -> column


@dataclass(frozen=True)
class Layout:
    outcome: int
    labels: list[str]
    forecasts: dict[str, list[int]]  # each forecaster's columns, in the order of the labels
    wholes: dict[str, int]  # what each one's probabilities sum to: 1, or 100 for percentages


def find_layout(header: list[str], sample: Columns, chosen: Sequence[str] | None) -> Layout:
    keys = [key(title) for title in header]
    outcome = keys.index(OUTCOME)
    seen = set(map(key, set(sample[outcome])))
    groups = _groups(keys)
    pair = _pair(groups, seen, chosen)
    for name, other in (pair, pair[::-1]):
        if lacking := sorted(seen & groups[name].keys() - groups[other].keys()):
            raise InputError(f"there is a column {name}_{lacking[0]} but no column {other}_{lacking[0]}")

    shared = groups[pair[0]].keys() & groups[pair[1]].keys()
    wholes, labels = {}, shared & seen
    values = {name: {label: numbers(sample[groups[name][label]]) for label in shared} for name in pair}
    for name in pair:
        wholes[name], categories = _categories(values[name], shared & seen)
        labels |= categories
    if shared & seen:
        shares = {label: np.hstack([values[name][label] / wholes[name] for name in pair]) for label in labels}
        labels = _filling(shares, shared & seen)
    forecasts = {name: [groups[name][label] for label in sorted(labels)] for name in pair}
    for column in (outcome, *forecasts[pair[0]], *forecasts[pair[1]]):
        if keys.count(keys[column]) > 1:
            raise InputError(f"there are several columns named {header[column].strip()}")

    def shown(name: str) -> str:
        """The name as typed, unless the whole header is styled in capitals."""
        typed = tidy(header[forecasts[name][0]]).split("_")[: name.count("_") + 1]
        return "_".join(typed) if header[outcome].islower() else name

    return Layout(
        outcome,
        sorted(labels),
        {shown(name): forecasts[name] for name in pair},
        {shown(name): wholes[name] for name in pair},
    )


def _groups(keys: list[str]) -> Groups:
    """Every way to read the columns as NAME_LABEL."""
    groups: Groups = defaultdict(dict)
    for column, title in enumerate(keys):
        words = title.split("_") if len(title) <= MAX_TITLE else []
        for cut in range(1, len(words)):
            groups["_".join(words[:cut])]["_".join(words[cut:])] = column
    return {name: labels for name, labels in groups.items() if len(labels) > 1}


def _pair(groups: Groups, seen: set[str], chosen: Sequence[str] | None) -> tuple[str, str]:
    names = sorted(name for name in groups if seen & groups[name].keys())
    if not names and (outcomes := sorted(seen - GAPS)):
        names = sorted(groups)  # the row with the unknown outcome is named later
        if len(names) < 2:
            raise InputError(
                f"a forecaster needs a column NAME_LABEL for each category, such as NAME_{outcomes[0][:40]}"
            )
    elif not names:
        raise InputError(f"the column {OUTCOME} has no values")
    if chosen is not None:
        wanted = [tidy(name).casefold() for name in chosen]
        if len(wanted) != 2 or len(set(wanted) & set(names)) != 2:
            raise InputError(f"choose two forecasters from {', '.join(names)}; got {', '.join(chosen)}")
        return wanted[0], wanted[1]
    if len(names) > MAX_FORECASTERS:
        raise InputError(f"there are {len(names)} forecasters; choose two with --forecasters")

    def fit(pair: tuple[str, str]) -> tuple[int, bool]:
        """How many outcomes the pair accounts for, and whether it is more than a part of one forecaster."""
        shared = groups[pair[0]].keys() & groups[pair[1]].keys()
        return (len(shared & seen), not any(map(is_part, pair))) if len(shared) > 1 else (-1, False)

    def is_part(name: str) -> bool:
        """a_very is part of a, if a_very_dry and a_very_wet have their like in b."""
        return any(
            f"{name[len(whole) + 1 :]}_{next(iter(groups[name]))}" in groups[other]
            for whole in names
            if name.startswith(f"{whole}_")
            for other in names
            if other != whole
        )

    fits = {pair: fit(pair) for pair in combinations(names, 2)}
    best = max(fits.values(), default=(-1, False))
    if best[0] < 0:
        found = "; ".join(f"{name} with {', '.join(groups[name])}" for name in names)
        raise InputError(f"two forecasters need columns NAME_LABEL with the same labels; found {found}")
    pairs = [pair for pair in fits if fits[pair] == best]
    if len(pairs) > 1:
        rivals = ", ".join(sorted({name for pair in pairs for name in pair}))
        raise InputError(f"there are more than two forecasters ({rivals}); choose two with --forecasters")
    return pairs[0]


def _categories(values: dict[str, np.ndarray], seen: set[str]) -> tuple[int, set[str]]:
    """The whole, and the labels that may be categories: those that mostly fit in what the seen ones leave."""
    if not seen:
        return 1, set(values)
    taken = np.sum([np.maximum(values[label], 0) for label in seen], axis=0)
    known = np.isfinite(taken)
    whole = 100 if np.sum(taken[known] > 2) > np.sum(known) / 2 else 1
    room = 1.05 * whole - taken[known]
    return whole, {
        label
        for label, column in values.items()
        if np.sum((column[known] >= 0) & (column[known] <= room)) >= np.sum(known) / 2
    }


def _filling(shares: dict[str, np.ndarray], seen: set[str]) -> set[str]:
    """The labels without those that take the sums further from 1, as a column of small errors does."""
    known = np.isfinite(sum(shares[label] for label in seen))
    shares = {label: np.nan_to_num(column[known], posinf=0, neginf=0) for label, column in shares.items()}
    labels, excess = set(shares), sum(shares.values()) - 1
    while misses := {label: np.abs(excess - shares[label]).sum() for label in sorted(labels - seen)}:
        worst = min(misses, key=misses.__getitem__)
        if misses[worst] >= np.abs(excess).sum() - 1e-9:
            break
        labels.remove(worst)
        excess = excess - shares[worst]
    return labels
