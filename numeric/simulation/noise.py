"""Draws from any law with a density, as its quantiles at standard normal deviates."""

from functools import partial

import numpy as np
import sympy as sp
from scipy.optimize.elementwise import find_root
from scipy.special import ndtr

import numeric
from numeric.simulation.tabulated import Function, Tabulated
from theorems.errors import InputError
from theorems.vocabulary import cdf, sf

_MAGNITUDE = np.int64(2**63 - 1)
_EXPONENT_BITS = 11


def over_deviates(function: Function) -> Tabulated:
    """No cell holds more than 0.5% of the draws, however narrow or heavy-tailed the law is."""
    return Tabulated(function, -6, 6, cells=1024)


def sampler(law: sp.Basic) -> Tabulated:
    x = sp.Dummy("x")
    below, above = (numeric.vectorize(query(law, x), args=[x]) for query in (cdf, sf))
    return over_deviates(partial(_quantiles, below, above))


def _quantiles(below: Function, above: Function, deviates: np.ndarray) -> np.ndarray:
    """Each half is found from its own tail, where the probabilities keep their digits."""
    tails, left = ndtr(-np.abs(deviates)), deviates < 0
    result = np.empty_like(tails)
    result[left] = _solve(below, tails[left])
    result[~left] = _solve(lambda x: -above(x), -tails[~left])
    return result


def _solve(rising: Function, targets: np.ndarray) -> np.ndarray:
    if not targets.size:
        return targets
    found = find_root(
        lambda x, target: rising(x) / target - 1,
        _brackets(rising, targets),
        args=(targets,),
        tolerances={"fatol": 1e-13},
    )
    if not np.isfinite(found.x).all():
        raise InputError("the quantiles of the noise could not be computed")
    return found.x


def _brackets(rising: Function, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bisect the floats in their order, which finds any scale, for as long as the targets share the work."""
    for reach in 2.0 ** np.array([0, 1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 128, 256, 512, 1023]):
        least, most = rising(np.array([-reach, reach]))
        if least < targets.min() and targets.max() <= most:
            break
    else:
        raise InputError("the noise has tails too heavy for floating point")
    lo, hi = (_ordered(np.full_like(targets, end).view(np.int64)) for end in (-reach, reach))
    for bit in range(64):
        middle = (lo >> 1) + (hi >> 1) + (lo & hi & 1)
        distinct, where = np.unique(middle, return_inverse=True)
        if bit > _EXPONENT_BITS and 4 * len(distinct) > len(targets):
            break
        reached = rising(_ordered(distinct).view(float))[where] >= targets
        lo, hi = np.where(reached, lo, middle), np.where(reached, middle, hi)
    return _ordered(lo).view(float), _ordered(hi).view(float)


def _ordered(bits: np.ndarray) -> np.ndarray:
    """A float's bits as an integer that sorts as the float does, and back."""
    return np.where(bits < 0, bits ^ _MAGNITUDE, bits)
