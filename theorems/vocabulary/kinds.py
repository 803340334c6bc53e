"""What may stand in each argument of the vocabulary."""

from enum import Enum
from typing import NamedTuple

import sympy as sp
from sympy.logic.boolalg import Boolean


class Kind(Enum):
    """The kind of an argument or variable. The value completes the sentence "x must be ..."."""

    REAL = "a real number"
    BOUND = "a real number or an infinity"
    POSITIVE = "positive"
    NONNEGATIVE = "zero or positive"
    PROBABILITY = "between 0 and 1"
    LEVEL = "strictly between 0 and 1"
    INTEGER = "an integer"
    COUNT = "a whole number, zero or more"
    PMV = "a probability mass vector"
    VECTOR = "a vector"
    POINT = "a number or a vector"
    MEMBERS = "a list of vectors"
    LAW = "a distribution"
    LAWS = "a list of distributions"
    FORECAST = "a distribution or a probability mass vector"
    BODY = "an expression"
    CONDITION = "a condition"
    VARIABLE = "the name of a variable"  # binds in the argument before it

    def range_of(self, value: sp.Expr) -> Boolean:
        """The inequalities that a number of this kind meets."""
        match self:
            case Kind.POSITIVE:
                return value > 0
            case Kind.NONNEGATIVE | Kind.COUNT:
                return value >= 0
            case Kind.PROBABILITY:
                return (value >= 0) & (value <= 1)
            case Kind.LEVEL:
                return (value > 0) & (value < 1)
        return sp.true


class Requirement(NamedTuple):
    """A condition on the arguments of a term, and the words for it."""

    condition: Boolean
    message: str
