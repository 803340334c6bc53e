"""Claims whose derivations are built when they are first read."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from sympy.logic.boolalg import Boolean

from theorems.claim import Claim, Step


def by_search(claim: Claim) -> list[Step]:
    from theorems.search.closed_form.proofs import by_integration  # a look-up need not load the search

    return [by_integration(claim.statement, claim.hypotheses)]


def recorded(
    name: str,
    title: str,
    statement: Boolean,
    *given: Boolean,
    steps: Callable[[Claim], list[Step]] = by_search,
    missing: str = "",
) -> Claim:
    claim: Claim = Claim(
        id=f"closed-form/{name}",
        title=title,
        statement=statement,
        given=given,
        steps=_OnDemand(lambda: steps(claim)),
        expected="supported" if missing else "proved",
        missing=missing,
    )
    return claim


class _OnDemand(Sequence[Step]):
    def __init__(self, build: Callable[[], list[Step]]) -> None:
        self._steps = cache(build)

    def __getitem__(self, index: Any) -> Any:
        return self._steps()[index]

    def __len__(self) -> int:
        return len(self._steps())
