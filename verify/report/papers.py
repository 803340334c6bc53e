"""How to cite each paper of the catalogue."""

import re
from importlib import import_module

from theorems import catalogue


def paper(name: str) -> tuple[str, str]:
    """Its title, and the rest of what its package's docstring says."""
    text = " ".join((import_module(f"{catalogue.__name__}.{name}").__doc__ or "").split())
    authors, title, note = re.split(r',? "|"[.,] ?', text, maxsplit=2)
    return title, note if authors == "The paper" else f"{authors}. {note}"
