"""The look of the report's pictures."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import matplotlib.style
from cycler import cycler

from verify.figures import render
from verify.report.markup import data_url

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLUE, RED, GREY = "#2563a8", "#c2410c", "#6b7280"
_STYLE: Any = {
    "axes.prop_cycle": cycler(color=[BLUE, RED, "#15803d", "#7e22ce"]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "font.size": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "svg.fonttype": "none",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.parse_math": False,  # a user's names are not formulas
}


class Picture(NamedTuple):
    url: str
    caption: str


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.style.context(_STYLE, after_reset=True):
        yield


def picture(figure: "Figure", caption: str) -> Picture:
    return Picture(data_url("image/svg+xml", render(figure, "svg", transparent=True)), caption)
