"""Where the compiled parts of an expression keep their values.

An environment holds one frame for the free variables and one more for each enclosing binder. A part is
computed once, and kept in the frame of the innermost variable that it depends on.
"""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import sympy as sp

Environment = tuple[dict[int, Any], ...]
Code = Callable[[Environment], Any]
Builder = Callable[[Any, "Scope"], Code]

_keys = count(-1, -1)  # a frame's other keys number its variables


class Scope:
    """The variables of one frame, and the code of the parts that are kept in it."""

    def __init__(self, variables: Sequence[sp.Basic], build: Builder, outer: "Scope | None" = None) -> None:
        self.variables, self.build, self.outer = set(variables), build, outer
        self.level: int = outer.level + 1 if outer else 0
        self.compiled: dict[sp.Basic, Code] = {v: _lookup(self.level, k) for k, v in enumerate(variables)}

    def inner(self, variable: sp.Symbol) -> "Scope":
        return Scope([variable], self.build, self)

    def home(self, symbols: set[sp.Basic]) -> "Scope":
        """The scope of the innermost of the symbols."""
        return self.outer.home(symbols) if self.outer and self.variables.isdisjoint(symbols) else self

    def compile(self, expr: sp.Basic) -> Code:
        if expr not in self.compiled:
            if (home := self.home(expr.free_symbols)) is not self:
                return home.compile(expr)
            code = self.build(expr, self)
            self.compiled[expr] = code if expr.is_Rational else self.kept(code)
        return self.compiled[expr]

    def kept(self, code: Code) -> Code:
        """The code, run at most once in each frame of this scope."""
        key, level = next(_keys), self.level

        def run(env: Environment) -> Any:
            frame = env[level]
            if key not in frame:
                frame[key] = code(env[: level + 1])
            return frame[key]

        return run


def _lookup(level: int, key: int) -> Code:
    return lambda env: env[level][key]
