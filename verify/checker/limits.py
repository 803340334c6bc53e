"""One-sided limits."""

from typing import TYPE_CHECKING

import sympy as sp

from theorems.vocabulary.core import limit
from theorems.vocabulary.node import substitute
from verify.checker import calculus
from verify.checker.world import Unproved

if TYPE_CHECKING:
    from verify.checker.context import Context


def value(context: "Context", term: limit) -> sp.Expr:
    """A term equal to the limit. Raises `Unproved` if it cannot be found, or `Split` for cases."""
    body, x, point, _ = term.args
    if point in (sp.oo, -sp.oo):
        raise Unproved(f"{term} is not known")
    return substitute(calculus.near(context, body, x, point), {x: point})
