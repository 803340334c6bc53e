"""The claims of the three papers, and the stored closed forms."""

from functools import cache
from importlib import import_module

from theorems.claim import Claim

PAPERS = ("predictability", "kullback", "properization")


@cache
def paper_claims(*papers: str) -> dict[str, Claim]:
    """The claims of these papers by id, each paper in its own order. By default, of all three."""
    modules = (import_module(f"{__name__}.{name}") for name in papers or PAPERS)
    return {claim.id: claim for module in modules for claim in module.CLAIMS}


@cache
def claims() -> dict[str, Claim]:
    """The papers' claims, and then the stored closed forms."""
    stored = import_module(f"{__name__}.closed_forms").stored_claims()
    return paper_claims() | {claim.id: claim for claim in stored}
