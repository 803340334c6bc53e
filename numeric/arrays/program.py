"""One expression, compiled: its value and its requirements on some lanes, by each means in turn."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp
from sympy.logic.boolalg import Boolean

from numeric.arrays import exact
from numeric.arrays.inputs import narrowed
from numeric.arrays.own_laws import FormulaCheck
from numeric.arrays.rewriting.lowering import lower, name_numbers
from numeric.arrays.rewriting.stable import Stabiliser
from numeric.arrays.running.compiler import Compiler, cost_of
from numeric.arrays.running.estimates import Array, Estimate, Real, anywhere, everywhere, unit
from numeric.arrays.running.scope import Machine, Scope, Step
from numeric.arrays.running.vectors import Table, Vector
from numeric.arrays.sketching.sketch import sketch
from numeric.arrays.statement import Statement
from numeric.balls import compile_ball
from theorems.errors import InputError
from theorems.vocabulary import forall
from theorems.vocabulary.built import FromFormula
from theorems.vocabulary.kinds import Kind

TOLERANCE = 1e-11


class Program:
    """Each means takes columns of finite inputs, and gives NaN wherever it cannot vouch for a value."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self.kinds, self.requirements = statement, statement.kinds, statement.requirements()
        self.compiler = Compiler({name for name, kind in self.kinds.items() if kind is Kind.INTEGER})
        self.stabilise = Stabiliser({name for name, kind in self.kinds.items() if kind is Kind.PMV})
        self.variables = {name: self.compiler(name) for name in self.kinds}
        # That a weight is never negative is checked at the points where it is used.
        self.conditions = {
            rule: self._step(rule) for rule in self.requirements if not isinstance(rule, forall)
        }
        formula = self._formula(statement.normalised)
        self.result, self.cost = self.compiler(formula), cost_of(formula)
        laws = [law for law in statement.expr.atoms(FromFormula) if self._are_numbers(law.free_symbols)]
        self.checks = [FormulaCheck(law, self._step, self.variables) for law in laws]
        self.sketch = None
        if self._are_numbers(self.kinds) and not laws:
            positive = [step for name, step in self.variables.items() if (name > 0) in self.conditions]
            steps = [*self.variables.values()], [*self.conditions.values()], positive
            self.sketch = sketch(self.result, *steps, TOLERANCE)

    def _are_numbers(self, names: Iterable[sp.Symbol]) -> bool:
        return all(self.kinds.get(name) is Kind.REAL for name in names)

    def _step(self, expr: sp.Basic) -> Step:
        return self.compiler(self._formula(expr))

    def _formula(self, expr: sp.Basic) -> sp.Basic:
        return self.stabilise(lower(name_numbers(expr, self.compiler.name_for)))

    def by_sketch(self, columns: Sequence[Array]) -> tuple[Array, bool] | None:
        """The values, and whether there are all of them; None if the running bound would be quicker."""
        operands = [_numbers(column, np.float64) for column in columns]
        if self.sketch is None or not all(operand.is_exact for operand in operands):
            return None
        try:
            with np.errstate(all="raise", invalid="ignore"):
                values, good = self.sketch(*[operand.value for operand in operands])
        except FloatingPointError:
            return None
        if (count := np.count_nonzero(good)) == good.size:
            return values, True
        return (np.where(good, values, np.nan), False) if count > 0.8 * good.size else None

    def by_estimates(self, columns: Sequence[Array], size: int, real: Real) -> tuple[Array, bool]:
        scope = Scope(Machine(real), size)
        with np.errstate(all="call", call=scope.machine):
            for (name, kind), column in zip(self.kinds.items(), columns, strict=True):
                scope[self.variables[name]] = _operand(name, kind, column, real)
            valid: Array = True
            for condition, step in self.conditions.items():
                truth = scope[step]
                if not everywhere(truth.surely):
                    if not everywhere(truth.possibly):
                        lane = np.argmin(truth.possibly)
                        raise self._invalid(condition, [_at(column, lane) for column in columns])
                    valid = valid & truth.surely
            for check in self.checks:
                check(scope)
            result = scope[self.result]
            good = result.within(TOLERANCE)
            if real is not np.float64:
                good = good | (np.float64(abs(result.value) + result.error()) == 0)
            values = np.asarray(result.value, np.float64) + 0.0  # not -0
            return (
                (values, True)
                if valid is True and everywhere(good)
                else (np.where(good & valid, values, np.nan), False)
            )

    def by_balls(self, columns: Sequence[Array], size: int) -> Iterator[float]:
        symbols = list(self.kinds)
        for lane in range(size):
            given = [_at(column, lane) for column in columns]
            pairs = zip(given, self.kinds.values(), strict=True)
            values = [exact.normalised(x) if kind is Kind.PMV else x for x, kind in pairs]
            for condition in self.requirements:
                if compile_ball(condition, symbols).holds(values) is False:
                    raise self._invalid(condition, given)
            names = self.compiler.names
            value = exact.element(self._exact_formulas, [*symbols, *names.values()], [*values, *names])
            if math.isnan(value):
                for condition in self.statement.defined:
                    if compile_ball(condition, symbols).holds(values) is False:
                        raise self._invalid(condition, given)
            yield value

    @cached_property
    def _exact_formulas(self) -> list[sp.Expr]:
        expr = name_numbers(self.statement.normalised, self.compiler.name_for)
        return list(dict.fromkeys([exact.with_closed_forms(expr), expr]))

    def _invalid(self, condition: Boolean, given: Sequence[Any]) -> InputError:
        culprits = [_shown(name, x) for name, x in zip(self.kinds, given, strict=True) if condition.has(name)]
        rule = self.requirements.get(condition, f"{self.statement.expr} is real only if {condition}")
        return InputError(f"{rule}, but {', '.join(culprits)}" if culprits else rule)


def _numbers(column: Array, real: Real) -> Estimate:
    if column.dtype == real:
        return Estimate(column)
    values = column.astype(real)
    rounded = column.itemsize >= 8 and real is np.float64 and not everywhere(abs(values) < 2**53)
    return Estimate(values, unit(values) if rounded else 0.0)


def _operand(name: sp.Symbol, kind: Kind, column: Array, real: Real) -> Estimate | Vector:
    given = _numbers(column, real)
    values = given.value
    if kind is Kind.INTEGER and column.dtype.kind == "f" and anywhere(broken := np.floor(values) < values):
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
