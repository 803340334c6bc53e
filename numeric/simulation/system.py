"""The user's dynamics, noise and predictor, checked and brought to one dimension."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import sympy as sp

import numeric
from numeric.laws import marginals
from numeric.simulation.tabulated import Function
from theorems.errors import InputError
from theorems.parser import read
from theorems.vocabulary import Normal, cdf, entry
from theorems.vocabulary.node import substitute

Map: TypeAlias = str | sp.Basic | Callable[[np.ndarray], np.ndarray]

# The paper draws its matrix at random. The honest predictor's scores are the same for every f.
DEFAULT_MAP = "0.9*x"
PAPER_DIMENSION = 2
MAX_DIMENSION = 1000


@dataclass(frozen=True)
class System:
    """The maps take and return states with one row for each coordinate."""

    f: Function
    model: Function | None  # None if the predictor knows f
    noise: list[sp.Basic]
    predictor: list[sp.Basic]
    start: np.ndarray | None


def read_system(
    f: Map | None,
    model: Map | None,
    noise: str | sp.Basic | None,
    predictor: str | sp.Basic | None,
    start: str | float | Sequence[float] | None,
    dimension: int | None,
) -> System:
    parts = {
        "f": _formulas(DEFAULT_MAP if f is None else f),
        "noise": [Normal(0, 1)] if noise is None else _densities(noise, "noise"),
    }
    parts["model"] = parts["f"] if model is None else _formulas(model)
    parts["predictor"] = parts["noise"] if predictor is None else _densities(predictor, "predictor")
    if start is not None:
        parts["start"] = constants(start, "start")

    size = dimension or max(map(len, parts.values()))
    if dimension is None and size == 1 and f is None:
        size = PAPER_DIMENSION
    if size > MAX_DIMENSION:
        raise InputError(f"the system has {size} dimensions; the limit is {MAX_DIMENSION}")
    for role, part in parts.items():
        if len(part) not in (1, size):
            raise InputError(f"the system has {size} dimensions, but {role} has {len(part)}")
    return System(
        _compiled(parts["f"], size, "f"),
        None if parts["model"] == parts["f"] else _compiled(parts["model"], size, "model"),
        parts["noise"] * (size // len(parts["noise"])),
        parts["predictor"] * (size // len(parts["predictor"])),
        None if start is None else np.array(parts["start"], dtype=float)[:, None],
    )


def constants(source: Any, role: str) -> list[sp.Expr]:
    """One finite number or a list of them, as text or as Python values."""
    items = _items(source)
    if not items or not all(item.is_number and item.is_real and np.isfinite(float(item)) for item in items):
        raise InputError(f"{role} must be a finite number or a list of them, not {source}")
    return items


def _items(source: Any) -> list[Any]:
    """One item or a list, whose brackets may be left out."""
    items = list(read(f"[{source}]" if isinstance(source, str) else [source]).expr)
    return list(items[0]) if len(items) == 1 and isinstance(items[0], sp.Tuple) else items


def _formulas(source: Map) -> list[Any]:
    return [source] if callable(source) and not isinstance(source, sp.Basic) else _items(source)


def _densities(source: str | sp.Basic, role: str) -> list[Any]:
    laws = marginals(source, role)
    for law in laws:
        if law.free_symbols:
            raise InputError(
                f"the {role} is a fixed law of w, so it cannot depend on {min(map(str, law.free_symbols))}"
            )
        if law.has_atoms:
            raise InputError(f"the {role} must have a density, but {law} has atoms")
        numeric.value(cdf(law, 0), digits=1, timeout=10)  # refuses a user's formula that is not a law
    return laws


def _compiled(formulas: list[Any], size: int, role: str) -> Function:
    if not isinstance(formulas[0], sp.Basic):
        return lambda states: _call(formulas[0], states, role)
    functions = [_coordinate(formulas[k % len(formulas)], k, size, role) for k in range(size)]
    return lambda states: np.stack([function(states) for function in functions])


def _call(function: Function, states: np.ndarray, role: str) -> np.ndarray:
    """A user's function sees one row for each trajectory."""
    result = np.asarray(function(states.T.copy()), dtype=float)
    if result.shape != states.T.shape:
        raise InputError(
            f"{role} must return the shape that it is given, {states.T.shape}, not {result.shape}"
        )
    return result.T


def _coordinate(formula: sp.Basic, own: int, size: int, role: str) -> Function:
    """One coordinate of a map, in which x[k] is coordinate k and a bare x is its own."""
    x, variables = sp.Symbol("x"), sp.symbols(f"x:{size}")
    if not isinstance(formula, sp.Expr):
        raise InputError(
            f"{role} must be a formula in x, or a list with one for each coordinate, not {formula}"
        )
    if strangers := formula.free_symbols - {x}:
        raise InputError(f"{role} may use only x, or x[0], x[1], ..., not {min(map(str, strangers))}")
    for term in formula.atoms(entry):
        if not (term.vector == x and term.index.is_Integer and 0 <= term.index < size):
            raise InputError(
                f"{role} uses {term}, but the last coordinate is x[{size - 1}]; set the dimension"
            )
    formula = substitute(
        formula, {x: variables[own]} | {term: variables[term.index] for term in formula.atoms(entry)}
    )
    used = [k for k, variable in enumerate(variables) if formula.has(variable)]
    if not used:
        constant = float(numeric.value(formula))
        return lambda states: np.full(states.shape[1], constant)
    function = numeric.vectorize(formula, args=[variables[k] for k in used])
    return lambda states: function(*(states[k] for k in used))
