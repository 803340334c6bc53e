"""The rows of a table as checked arrays."""

from collections.abc import Sequence
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from numeric.tables.cells import GAPS, Row, key, numbers, read_table
from numeric.tables.layout import OUTCOME, Layout, find_layout
from theorems.errors import InputError

SAMPLE_ROWS = 20_000
BLOCK_ROWS = 2000
FEWEST_DIGITS, MOST_DIGITS = 2, 6  # 0.7 is not taken as rounded, and no one is asked for more than float32
MAX_ROUNDING = 0.05


class Forecasts(NamedTuple):
    """A gap is NaN. The probabilities are as written, so a row may sum to 1 only within its rounding."""

    names: tuple[str, ...]
    p: np.ndarray
    q: np.ndarray
    y: np.ndarray


def read_forecasts(path: str | PathLike[str], forecasters: Sequence[str] | None = None) -> Forecasts:
    """Read a column `outcome`, and a column NAME_LABEL for each of two forecasters and each category."""
    header, rows = read_table(Path(path), OUTCOME)
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        raise InputError(f"{path} has a header but no data rows")
    layout = find_layout(header, _columns(sample), forecasters)
    blocks = chain([sample], iter(lambda: list(islice(rows, BLOCK_ROWS)), []))
    p, q, y = map(np.concatenate, zip(*(_block(block, header, layout) for block in blocks), strict=True))
    return Forecasts(tuple(layout.forecasts), p, q, y)


def _columns(rows: list[Row]) -> list[tuple[str, ...]]:
    return list(zip(*(cells for _, cells in rows), strict=True))


def _block(rows: list[Row], header: list[str], layout: Layout) -> list[np.ndarray]:
    columns = _columns(rows)
    codes = dict.fromkeys(GAPS, np.nan) | {label: code for code, label in enumerate(layout.labels)}
    written = columns[layout.outcome]
    meaning = {cell: codes.get(key(cell), -1) for cell in set(written)}
    y = np.fromiter(map(meaning.__getitem__, written), float, len(rows))
    faults = [
        (at, f"unknown outcome {written[at][:60]!r}; the categories are {', '.join(layout.labels)}")
        for at in np.flatnonzero(y < 0)[:1]
    ]
    pmvs = []
    for name, places in layout.forecasts.items():
        whole = layout.wholes[name]
        pmv = np.stack([numbers(columns[place]) for place in places], axis=-1) / whole
        if (outside := np.argwhere((pmv < 0) | (pmv > 1 + 10.0**-MOST_DIGITS))).size:
            at, place = outside[0, 0], places[outside[0, 1]]
            cell = f"{header[place].strip()} is {columns[place][at][:60]!r}"
            faults.append((at, f"{cell}, which is not a number from 0 to {whole}; leave a gap empty"))
        elif (off := _beyond_rounding(pmv)).size:
            terms = " + ".join(header[place].strip() for place in places)
            total = whole * pmv[off[0]].sum()
            faults.append((off[0], f"the probabilities sum to {total:.10g}, not {whole} ({terms})"))
        pmvs.append(pmv)
    if faults:
        at, fault = min(faults, key=lambda found: found[0])
        raise InputError(f"line {rows[at][0]}: {fault}")
    return [*pmvs, y]


def _beyond_rounding(pmv: np.ndarray) -> np.ndarray:
    """The rows that miss 1 by more than half a unit of their last significant digit, for each category."""
    miss = np.abs(pmv.sum(axis=-1) - 1)
    suspects = np.flatnonzero(miss > 10.0**-MOST_DIGITS)
    entries = np.where(pmv[suspects] > 1e-300, pmv[suspects], 1)
    mantissas = entries / 10 ** np.ceil(np.log10(entries))
    digits = FEWEST_DIGITS + sum(
        (np.abs(mantissas - mantissas.round(count)) > 1e-12).any(axis=-1)
        for count in range(FEWEST_DIGITS, MOST_DIGITS)
    )
    allowed = np.minimum(pmv.shape[-1] * 0.5 * 10.0**-digits, MAX_ROUNDING)
    return suspects[miss[suspects] > allowed + 1e-12]
