"""The claims of the three papers, and the stored closed forms."""

from functools import cache
from importlib import import_module
from pkgutil import walk_packages

from theorems.claim import Claim


@cache
def claims() -> dict[str, Claim]:
    """Every claim by its id. Each topic module lists its own in `CLAIMS`."""
    modules = (import_module(module.name) for module in walk_packages(__path__, f"{__name__}."))
    return {claim.id: claim for module in modules for claim in getattr(module, "CLAIMS", ())}
