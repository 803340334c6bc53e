"""Hypothesis strategies for pmvs, distributions and the variables of a claim.

They are the ones that `scoreproof check` draws from. All values are exact sympy objects.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import sympy as sp
from hypothesis import reject
from hypothesis import strategies as st

from theorems.claim import Claim
from theorems.errors import InputError
from theorems.parser import read
from verify.instances import Dice, Recipe
from verify.instances import laws as _laws
from verify.instances.dice import MAX_LENGTH

__all__ = ["cdfs", "densities", "instances", "laws", "pmv_pairs", "pmvs"]

T = TypeVar("T")


def pmvs(*, min_size: int = 2, max_size: int = MAX_LENGTH) -> st.SearchStrategy[sp.Tuple]:
    """Strictly positive pmvs: ordinary, uniform, tied, nearly uniform, or near a face of the simplex."""
    return pmv_pairs(min_size=min_size, max_size=max_size).map(lambda pair: pair[0])


def pmv_pairs(
    *, min_size: int = 2, max_size: int = MAX_LENGTH
) -> st.SearchStrategy[tuple[sp.Tuple, sp.Tuple]]:
    """Two pmvs of one length, which may be equal, nearly equal or rearranged."""
    if not 1 <= min_size <= max_size:
        raise InputError(f"the sizes must have 1 <= min_size <= max_size, not {min_size} and {max_size}")

    def pair(dice: Dice) -> tuple[sp.Tuple, sp.Tuple]:
        first = dice.pmv(dice.length(min_size, max_size))
        return first, dice.pmv(len(first), first)

    return rolled(pair)


def laws(*, atoms: bool = True, smooth: bool = True, dimension: int = 1) -> st.SearchStrategy[Any]:
    """Step CDFs, histograms and mixtures, some far from the origin, very narrow or with heavy tails.

    Without `smooth`, every law is piecewise polynomial. In several dimensions the laws are products.
    """
    if dimension < 1:
        raise InputError(f"the dimension must be 1 or more, not {dimension}")
    return rolled(lambda dice: _laws.law(dice, atoms=atoms, dimension=dimension), smooth=30 * smooth)


def cdfs(*, smooth: bool = True) -> st.SearchStrategy[Any]:
    """Laws on the line, atoms allowed."""
    return laws(smooth=smooth)


def densities(*, smooth: bool = True, dimension: int = 1) -> st.SearchStrategy[Any]:
    """Laws without atoms."""
    return laws(atoms=False, smooth=smooth, dimension=dimension)


def instances(
    source: Claim | str | sp.Basic, *, given: Any = (), smooth: bool = False
) -> st.SearchStrategy[Any]:
    """Values, by variable, that meet a claim's hypotheses or lie in the domain of an expression."""
    if not isinstance(source, Claim):
        problem = read(source, given)
        whole = problem.expr if isinstance(problem.expr, sp.logic.boolalg.Boolean) else None
        mention = sp.Eq(problem.expr, 0, evaluate=False) if whole is None or whole.is_Symbol else whole
        source = Claim(id="domain", statement=mention, given=(*problem.given, *problem.defined))
    elif given:
        raise InputError("a claim carries its own conditions")
    return rolled(Recipe(source).draw, smooth=30 * smooth)


def rolled(build: Callable[[Dice], T | None], **settings: Any) -> st.SearchStrategy[T]:
    """What `build` makes when Hypothesis rolls the dice. None is rejected."""

    @st.composite
    def strategy(draw: st.DrawFn) -> T:
        built = build(Dice(lambda sides: draw(_die(sides)), **settings))
        return reject() if built is None else built

    return strategy()


@cache
def _die(sides: int) -> st.SearchStrategy[int]:
    return st.integers(0, sides - 1)
