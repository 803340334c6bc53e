"""The page of a certification or an audit, with plots of error against input."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from verify.audits import Audit
from verify.certifier.results import Certificate, shown
from verify.figures import new_figure
from verify.report.drawing import BLUE, GREY, RED, Picture, picture, styled
from verify.report.markup import rendered

LEAST, MOST = -8, 12  # the powers of ten at which errors are clipped
NO_NUMBER = MOST + 3  # the row of answers that are not numbers
COLUMNS = 3
UNSEEN = ("array", "broadcast", "overwrite")  # findings whose cases are right one by one


def page(result: Certificate | Audit, name: str) -> str:
    values = {"shown": shown, "errors": _errors}
    if isinstance(result, Certificate):
        return rendered("certificate.html", name, certificate=result, **values)
    ordered = sorted(
        result.functions, key=lambda function: ("fail", "undecided", "pass").index(function.verdict)
    )
    tally = Counter(function.verdict for function in ordered)
    return rendered("audit.html", name, audit=result, functions=ordered, tally=tally, **values)


def _errors(certificate: Certificate) -> Picture | None:
    """One panel for each argument, and one dot in each for each case."""
    if not (inputs := dict(_inputs(certificate))):
        return None
    errors = np.array([case.error for case in certificate.judged])
    heights = np.where(np.isfinite(errors), np.log10(errors.clip(10.0**LEAST, 10.0**MOST)), NO_NUMBER)
    rows = math.ceil(len(inputs) / COLUMNS)
    columns = math.ceil(len(inputs) / rows)
    with styled():
        figure = new_figure(9, 2.7 * rows)
        for at, (label, values) in enumerate(inputs.items()):
            axes = figure.add_subplot(rows, columns, at + 1)
            places, (ticks, labels) = _spread(values)
            for chosen, colour, size in ((errors <= 1, BLUE, 3), (errors > 1, RED, 6)):
                axes.plot(
                    places[chosen],
                    heights[chosen],
                    ".",
                    color=colour,
                    ms=size,
                    mew=0,
                    alpha=0.6,
                    rasterized=True,
                )
            axes.axhline(0, color=GREY, lw=1, ls="--")
            axes.set_xticks(ticks, labels)
            marks = {LEAST: f"≤ 1e{LEAST}", -4: "1e-4", 0: "allowed", 4: "1e4", 8: "1e8", MOST: f"≥ 1e{MOST}"}
            marks[NO_NUMBER] = "no number"
            axes.set_yticks(list(marks), list(marks.values()) if at % columns == 0 else [""] * len(marks))
            axes.set(xlabel=label, ylim=(LEAST - 1, NO_NUMBER + 1 if (errors > 1).any() else 2))
        caption = "The error of each case against each input, as a multiple of the error allowed."
        caption += f" {(errors > 1).sum():,} of {len(errors):,} cases are above the line."
        if any(finding.kind in UNSEEN for finding in certificate.findings):
            caption += " Faults in the handling of arrays do not show here."
        return picture(figure, caption)


def _inputs(certificate: Certificate) -> Iterator[tuple[str, np.ndarray]]:
    """Each number that varies in the call. A vector shows as its least and its greatest entry."""
    columns = zip(*(case.args for case in certificate.judged), strict=True)
    for name, column in zip(certificate.args, columns, strict=False):
        least, greatest = (np.array([end(value) for value in column], float) for end in (np.min, np.max))
        if (least != greatest).any():
            yield f"least of {name}", least
            yield f"greatest of {name}", greatest
        elif (least != least[0]).any():
            yield name, least


def _spread(values: np.ndarray) -> tuple[np.ndarray, tuple[Any, list[str]]]:
    """Places on an axis that is logarithmic on each side of 0, with its ticks.

    A probability is placed by its log odds, so that both of its ends can be seen.
    """
    sizes = abs(values[np.isfinite(values) & (values != 0)])
    if ((values >= 0) & (values <= 1)).all() and len(inner := values[(values > 0) & (values < 1)]):
        lo, hi = (math.log10(p / (1 - p)) for p in (inner.min(), inner.max()))
        with np.errstate(divide="ignore"):
            places = (np.log10(values) - np.log10(1 - values)).clip(lo - 1, hi + 1)
        ticks = [
            int(t) for t in MaxNLocator(4, integer=True).tick_values(lo - 1, hi + 1) if lo - 1 <= t <= hi + 1
        ]
        return places, (ticks, [f"1e{t}" if t < 0 else f"1-1e{-t}" if t else "0.5" for t in ticks])
    lo, hi = (math.floor(np.log10(sizes.min())), math.ceil(np.log10(sizes.max()))) if len(sizes) else (0, 0)
    gap = max(1.0, (hi - lo) / 5)  # between 0 and the least size, and between the greatest and infinity

    def place(x: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.sign(x) * (np.log10(abs(x)) - lo + gap).clip(0, hi - lo + 2 * gap)

    signs = [sign for sign in (-1, 1) if (sign * values > 0).any()]
    powers = dict.fromkeys(
        [(lo + hi) // 2, hi] if len(signs) == 2 else np.linspace(lo, hi, 4).round().astype(int)
    )
    marks = {0.0: "0"} if len(signs) == 2 or (values == 0).any() else {}
    for sign in signs:
        marks |= {sign * (k - lo + gap): "-" * (sign < 0) + (f"1e{k}" if k else "1") for k in powers}
    return place(values), (list(marks), list(marks.values()))
