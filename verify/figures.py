"""Figures without pyplot, so that no window opens and no global state changes."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

from theorems.errors import InputError
from verify.extras import install_command
from verify.stopping import check_writable, write_whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def new_figure(width: float = 7, height: float = 4) -> "Figure":
    """An empty figure, with its size in inches. Call it before long work: it fails without matplotlib."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError(f"plots need matplotlib; install it with: {install_command('plot')}") from None
    return Figure(figsize=(width, height), dpi=130, layout="constrained")


def literal(text: str) -> str:
    """A user's text as a label, in which matplotlib will not look for a formula."""
    return text.replace("$", r"\$")


def render(figure: "Figure", kind: str, **options: Any) -> bytes:
    """The figure as the contents of a file of this kind, such as "png", with no date and no random id."""
    import matplotlib

    undated = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}.get(kind.lower())
    with matplotlib.rc_context({"svg.hashsalt": "scoreproof"}):
        figure.savefig(image := io.BytesIO(), format=kind, metadata=undated, **options)
    return image.getvalue()


def check_destination(path: str | Path) -> None:
    """Refuse, before any long work, a plot that could not be drawn or saved."""
    new_figure()
    path = Path(path)
    if path.suffix.lower() not in (".png", ".svg", ".pdf", ".jpg", ".jpeg", ".eps"):
        raise InputError(f"cannot write {path}: its name must end in .png, .svg, .pdf, .jpg or .eps")
    check_writable(path)


def save_figure(figure: "Figure", path: str | Path) -> None:
    """Write the figure in the format that the suffix names. The file appears whole or not at all."""
    check_destination(path := Path(path))
    write_whole(path, render(figure, path.suffix[1:]))
