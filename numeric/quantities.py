"""The three papers' quantities as plain functions on arrays, generated from the vocabulary on first use.

Arguments broadcast, with pmvs on the last axis and outcomes counted from 0. The log scores are rewards.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

import numeric
from numeric.laws import marginals
from theorems import vocabulary
from theorems.errors import InputError


class Previsions(NamedTuple):
    """What each of two forecasters expects of their own score and of the other's."""

    p_of_p: Any
    p_of_q: Any
    q_of_q: Any
    q_of_p: Any


class KullbackComplex(NamedTuple):
    """D(p, q) + D(q, p); D(p, q); Delta(p, q); and CH(p, q) + CH(q, p)."""

    symmetric: Any
    divergence: Any
    delta: Any
    cross: Any


# Lad and Sanfilippo's equation 8. Their equation 9 is its inverse.
_COMPLEX_OF_PREVISIONS = sp.ImmutableMatrix([[1, -1, 1, -1], [1, -1, 0, 0], [1, 0, 0, -1], [0, -1, 0, -1]])
_DUALS = {"kl": "kl_complement", "delta": "delta_complement", "cross_entropy": "cross_extropy"}


def log_score(p: ArrayLike, y: ArrayLike) -> Any:
    """log p[y]."""
    return _generated("log_score(p, y)", "p,y")(p, y)


def complementary_log_score(p: ArrayLike, y: ArrayLike) -> Any:
    """The sum of log(1 - p[i]) over the outcomes that did not happen."""
    return _generated("complementary_log_score(p, y)", "p,y")(p, y)


def total_log_score(p: ArrayLike, y: ArrayLike) -> Any:
    """The log score plus its complement.

    >>> total_log_score([0.5, 0.3, 0.2], [0, 2]).round(4)
    array([-1.273 , -2.6593])
    """
    return _generated("total_log_score(p, y)", "p,y")(p, y)


def entropy(p: ArrayLike) -> Any:
    """Minus the sum of p log p."""
    return _generated("entropy(p)", "p")(p)


def extropy(p: ArrayLike) -> Any:
    """Minus the sum of (1 - p) log(1 - p)."""
    return _generated("extropy(p)", "p")(p)


def previsions(p: ArrayLike, q: ArrayLike, *, part: str = "total") -> Previsions:
    """The four fundamental previsions of the total log score, or of its "log" or "complementary" `part`."""
    cross = _measure("cross_entropy", part)
    p_of_q, q_of_p = -cross(p, q), -cross(q, p)
    p, q = np.broadcast_arrays(np.asarray(p), np.asarray(q))
    return Previsions(-cross(p, p), p_of_q, -cross(q, q), q_of_p)


def kullback_complex(p: ArrayLike, q: ArrayLike, *, part: str = "total") -> KullbackComplex:
    """Each measure plus its complement; or only the measure (`part="log"`) or its "complementary" part.

    It is not computed from the previsions, whose differences cancel when p is close to q.
    """
    kl, delta, cross = (_measure(name, part) for name in _DUALS)
    divergence = kl(p, q)
    return KullbackComplex(divergence + kl(q, p), divergence, delta(p, q), cross(p, q) + cross(q, p))


def complex_from_previsions(previsions: Iterable[ArrayLike]) -> KullbackComplex:
    """The Kullback complex that four previsions determine."""
    return KullbackComplex(*_transform(_COMPLEX_OF_PREVISIONS, previsions))


def previsions_from_complex(measures: Iterable[ArrayLike]) -> Previsions:
    """The four previsions that a finite Kullback complex determines."""
    return Previsions(*_transform(_COMPLEX_OF_PREVISIONS.inv(), measures))


def eps_log_score(law: str | sp.Basic, y: ArrayLike, eps: ArrayLike, /, **parameters: ArrayLike) -> Any:
    """The log of the probability within `eps` of `y` in every coordinate. It is not a proper score.

    The law's variables are given by name. For `Independent([...])` the coordinates are `y`'s last axis.

    >>> eps_log_score("Normal(mu, 1)", 0, 1, mu=[0, 1]).round(4)
    array([-0.3817, -0.7397])
    """
    return _over_coordinates(vocabulary.eps_log_score, law, y, eps, parameters)


def jittered_log_score(law: str | sp.Basic, y: ArrayLike, eps: ArrayLike, /, **parameters: ArrayLike) -> Any:
    """The proper repair of `eps_log_score`: its mean over the outcomes within `eps` of `y`."""
    return _over_coordinates(vocabulary.jittered_log_score, law, y, eps, parameters)


def ad_map(u: ArrayLike, alpha: ArrayLike) -> Any:
    """The CDF value to report under `ad_score` when the true one is `u`."""
    return _generated("ad_map(u, alpha)", "u,alpha")(u, alpha)


def power_map(u: ArrayLike, alpha: ArrayLike) -> Any:
    """The CDF value to report under `power_crps`, for `alpha` > 1, when the true one is `u`."""
    return _generated("power_map(u, alpha)", "u,alpha")(u, alpha)


@lru_cache(256)
def _generated(expr: str | sp.Basic, args: str) -> Callable[..., Any]:
    return numeric.vectorize(expr, args=args)


def _measure(name: str, part: str) -> Callable[..., Any]:
    plain, dual = f"{name}(p, q)", f"{_DUALS[name]}(p, q)"
    parts = {"total": f"{plain} + {dual}", "log": plain, "complementary": dual}
    if part not in parts:
        raise InputError(f"part must be one of {', '.join(parts)}, not {part!r}")
    return _generated(parts[part], "p,q")


def _transform(matrix: sp.ImmutableMatrix, given: Iterable[ArrayLike]) -> list[Any]:
    terms = [np.asarray(term, dtype=float) for term in given]
    if len(terms) != matrix.cols:
        raise InputError(f"expected {matrix.cols} numbers or arrays, not {len(terms)}")
    # Zero weights are left out, since a term may be infinite.
    return [sum(float(w) * term for w, term in zip(row, terms, strict=True) if w) for row in matrix.tolist()]


def _over_coordinates(
    score: Any, law: str | sp.Basic, y: ArrayLike, eps: ArrayLike, parameters: dict[str, ArrayLike]
) -> Any:
    """A box is a product of intervals, so the scores of independent coordinates add up."""
    laws = marginals(law, "law")
    names = [sorted(map(str, one.free_symbols)) for one in laws]
    if (needed := set().union(*names)) != set(parameters):
        wanted, got = (", ".join(sorted(group)) or "none" for group in (needed, parameters))
        raise InputError(f"the law's variables must be given by name: expected {wanted}; got {got}")
    if taken := needed & {"y", "eps"}:
        raise InputError(f"the law cannot have a variable named {min(taken)}")
    if len(laws) > 1 and np.shape(y)[-1:] != (len(laws),):
        raise InputError(
            f"y must have the {len(laws)} coordinates on its last axis; its shape is {np.shape(y)}"
        )
    coordinates = np.moveaxis(np.asarray(y), -1, 0) if len(laws) > 1 else [y]
    return sum(
        _generated(score(one, *sp.symbols("y eps")), ",".join(["y", "eps", *own]))(
            coordinate, eps, *map(parameters.get, own)
        )
        for one, own, coordinate in zip(laws, names, coordinates, strict=True)
    )
