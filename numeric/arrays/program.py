"""One expression, compiled: its value and its requirements on some lanes, in floating point or in Arb."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp
from sympy.logic.boolalg import Boolean

from numeric.arrays import exact
from numeric.arrays.compiler import Compiler
from numeric.arrays.estimates import Array, Estimate, anywhere, everywhere, unit
from numeric.arrays.inputs import narrowed
from numeric.arrays.lowering import lower, name_numbers, with_closed_forms
from numeric.arrays.scope import Machine, Scope
from numeric.arrays.stable import Stabiliser
from numeric.arrays.vectors import Table, Vector
from numeric.balls import compile_ball
from theorems.errors import InputError
from theorems.vocabulary.kinds import Kind

TOLERANCE = 1e-11


class Program:
    """`requirements` gives the words for each condition that the arguments must meet."""

    def __init__(
        self, expr: sp.Expr, kinds: Mapping[sp.Symbol, Kind], requirements: dict[Boolean, str]
    ) -> None:
        self.expr, self.kinds, self.requirements = expr, kinds, requirements
        constants: dict[sp.Expr, sp.Symbol] = {}
        stabilise = Stabiliser({name for name, kind in kinds.items() if kind is Kind.PMV})
        self.formula, *conditions = (
            stabilise(lower(name_numbers(part, constants))) for part in (expr, *requirements)
        )
        step = Compiler({name for name, kind in kinds.items() if kind is Kind.INTEGER}, constants)
        self.variables = [step(name) for name in kinds]
        self.conditions = dict(zip(requirements, map(step, conditions), strict=True))
        self.result = step(self.formula)

    def estimate(self, columns: Sequence[Array], size: int, real: type[np.floating]) -> Array:
        """The values on finite inputs, with NaN wherever this precision cannot vouch for one."""
        scope = Scope(Machine(real), size)
        with np.errstate(all="call", call=scope.machine):
            for variable, (name, kind), column in zip(
                self.variables, self.kinds.items(), columns, strict=True
            ):
                scope[variable] = _operand(name, kind, column, real)
            valid: Array = True
            for condition, step in self.conditions.items():
                truth = scope[step]
                if not everywhere(truth.surely):
                    if not everywhere(truth.possibly):
                        lane = np.argmin(truth.possibly)
                        raise self._invalid(condition, [_at(column, lane) for column in columns])
                    valid = valid & truth.surely
            result = scope[self.result]
            good = result.within(TOLERANCE)
            if real is not np.float64:
                good = good | (np.float64(abs(result.value) + result.error()) == 0)
            if valid is True and everywhere(good):
                return result.value
            return np.where(good & valid, result.value, np.nan)

    def compute_exactly(self, columns: Sequence[Array], size: int) -> Iterator[float]:
        """The values by Arb, with NaN where even that cannot tell."""
        symbols = list(self.kinds)
        for lane in range(size):
            given = [_at(column, lane) for column in columns]
            pairs = zip(given, self.kinds.values(), strict=True)
            values = [exact.normalised(x) if kind is Kind.PMV else x for x, kind in pairs]
            for condition in self.requirements:
                if compile_ball(condition, symbols).holds(values) is False:
                    raise self._invalid(condition, given)
            yield exact.element(self._exact_formulas, symbols, values)

    @cached_property
    def _exact_formulas(self) -> list[sp.Expr]:
        return list(dict.fromkeys([with_closed_forms(self.expr), self.expr]))

    def _invalid(self, condition: Boolean, given: Sequence[Any]) -> InputError:
        culprits = [(name, x) for name, x in zip(self.kinds, given, strict=True) if condition.has(name)]
        return InputError(
            f"{self.requirements[condition]}, but {', '.join(_shown(*pair) for pair in culprits)}"
        )


def _operand(name: sp.Symbol, kind: Kind, column: Array, real: type[np.floating]) -> Estimate | Vector:
    values = column if column.dtype == real else column.astype(real)
    given = Estimate(values)
    if values is not column and column.itemsize >= 8 and not everywhere(abs(values) < 2**53):
        given.relative = unit(values) if real is np.float64 else 0.0
    if kind is Kind.INTEGER and column.dtype.kind == "f" and anywhere(broken := np.floor(values) != values):
        raise InputError(f"{name} must be {kind.value}, but {_shown(name, _at(column, np.argmax(broken)))}")
    if kind in (Kind.REAL, Kind.INTEGER):
        return given
    table = Table(given, kind is Kind.PMV)
    if kind is Kind.PMV:
        rounding = table.length * np.finfo(column.dtype if column.dtype.kind == "f" else float).eps
        if values.min() < 0 or not everywhere(abs(table.total - 1) <= rounding):
            bad = (values < 0).any(axis=1) | (abs(table.total - 1) > rounding)
            row = _at(column, np.argmax(bad))
            fault = "has a negative entry" if min(row) < 0 else f"sums to {sum(row)!r}"
            raise InputError(f"{name} must be {kind.value}, but {_shown(name, row)} {fault}")
    return Vector(table)


def _at(column: Array, lane: Any) -> Any:
    one = narrowed(column, [lane])
    return (one[0] if one.ndim else one).tolist()


def _shown(name: sp.Symbol, value: Any) -> str:
    long = isinstance(value, list) and len(value) > 8
    return f"{name} = {str(value[:6])[:-1] + f', ...] ({len(value)} entries)' if long else value}"
