"""Linear algebra on listed numbers, kept whole so that a statement shows its matrices."""

from collections.abc import Iterator
from typing import Any

import sympy as sp

from theorems.vocabulary.core import same_size
from theorems.vocabulary.kinds import Kind, Requirement
from theorems.vocabulary.node import Term


class dot(Term, row=Kind.VECTOR, column=Kind.VECTOR):
    """The inner product of two lists."""

    def requirements(self) -> Iterator[Requirement]:
        listed = all(isinstance(arg, sp.Tuple) for arg in self.args)
        yield Requirement(sp.sympify(listed), "both must be lists")
        yield same_size(self.row, self.column)

    def definition(self) -> sp.Expr:
        return sp.Add(*(a * b for a, b in zip(self.row, self.column, strict=True)))

    def _latex(self, printer: Any) -> str:
        return printer._print(sp.Matrix([self.row])) + printer._print(sp.Matrix(self.column))


class determinant(Term, rows=Kind.MEMBERS):
    """The determinant of a list of rows."""

    def requirements(self) -> Iterator[Requirement]:
        square = isinstance(self.rows, sp.Tuple) and len(self.rows) == len(self.rows[0])
        yield Requirement(sp.sympify(square), "the rows must be listed, and make a square")

    def definition(self) -> sp.Expr:
        return sp.Matrix(self.rows).det(method="berkowitz")

    def _latex(self, printer: Any) -> str:
        return r"\det" + printer._print(sp.Matrix(self.rows))
