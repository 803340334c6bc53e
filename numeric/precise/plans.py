"""An expression as a tree of plans. Each part is computed once for each value of its own variables."""

from collections.abc import Callable
from functools import lru_cache, singledispatch
from typing import Any

import sympy as sp

from numeric.precise.scalars import Value
from numeric.precise.work import Exhausted, Unknown, work
from theorems.vocabulary.abstract import Arbitrary


class Frame:
    """The values of the free variables, or of one bound variable, and of the parts that depend on them."""

    __slots__ = ("known", "outer", "values", "variable")

    def __init__(self, values: dict[Any, Value], variable: Any = None, outer: "Frame | None" = None) -> None:
        self.values, self.variable, self.outer = values, variable, outer
        self.known: dict[Plan, Value] = {}

    def bind(self, variable: sp.Symbol, value: Value) -> "Frame":
        return Frame({variable: value}, variable, self)

    def lookup(self, variable: Any) -> Value:
        if variable in self.values:
            return self.values[variable]
        if self.outer is None:
            raise Unknown(f"{variable} has no value")
        return self.outer.lookup(variable)


Rule = Callable[[Frame], Value]


class Plan:
    __slots__ = ("rule", "variables")

    def __init__(self, rule: Rule, variables: frozenset[Any]) -> None:
        self.rule, self.variables = rule, variables

    def __call__(self, frame: Frame) -> Value:
        while frame.outer is not None and frame.variable not in self.variables:
            frame = frame.outer
        value = frame.known.get(self)
        if value is None:
            work.steps_left -= 1
            if work.steps_left < 0:
                raise Exhausted
            value = frame.known[self] = self.rule(frame)
        return value


@lru_cache(maxsize=50_000)
def plan(expr: sp.Basic) -> Plan:
    return Plan(rule(expr), variables_of(expr))


@singledispatch
def rule(expr: Any) -> Rule:
    """How to evaluate an expression of one type. Other modules register the types that they know."""

    def refuse(_: Frame) -> Value:
        raise Unknown(f"{type(expr).__name__} cannot be evaluated")

    return refuse


@lru_cache(maxsize=50_000)
def variables_of(expr: sp.Basic) -> frozenset[Any]:
    """The free symbols, arbitrary laws and undefined functions."""
    if isinstance(expr, sp.Symbol | Arbitrary):
        return frozenset([expr])
    parts = list(map(variables_of, expr.args))
    if (at := getattr(expr, "binding", None)) is not None:
        parts[at - 1 : at + 1] = [parts[at - 1] - parts[at]]
    own = [expr.func] if isinstance(expr, sp.core.function.AppliedUndef) else []
    return frozenset(own).union(*parts)


def body_of(body: sp.Basic, variable: sp.Symbol) -> Callable[[Frame], Callable[[Value], Value]]:
    """A binder's body as a function of its variable, in any frame."""
    inner = plan(body)
    return lambda frame: lambda x: inner(frame.bind(variable, x))
