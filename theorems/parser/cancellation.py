"""sympy takes 2 K - K for K and K/K for 1, though a score or an integral K may be infinite."""

from collections.abc import Iterable, Iterator

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems import vocabulary as v
from theorems.vocabulary.measures import Measure
from theorems.vocabulary.node import Law, Term
from theorems.vocabulary.scores import Score


class Cancelled(sp.Function):
    """Marks a term that was cancelled against itself, wholly or in part."""

    @property
    def condition(self) -> Boolean:
        return v.finite(self.args[0])


def in_sum(terms: list[sp.Expr]) -> list[Cancelled]:
    return _opposed(part.as_coeff_Mul() for term in terms for part in sp.Add.make_args(term))


def in_product(factors: list[sp.Expr]) -> list[Cancelled]:
    if 0 in factors:
        return [Cancelled(term) for factor in factors for term in _unbounded(factor)]
    powers = (part.as_base_exp() for factor in factors for part in sp.Mul.make_args(factor))
    multiples = ((base, *part.as_coeff_Mul()) for base, power in powers for part in sp.Add.make_args(power))
    return _opposed((times, sp.Tuple(base, rest)) for base, times, rest in multiples)


def _opposed(multiples: Iterable[tuple[sp.Expr, sp.Basic]]) -> list[Cancelled]:
    """The unbounded terms in whatever has both a positive and a negative multiple."""
    signs: dict[sp.Basic, set[bool]] = {}
    for times, what in multiples:
        signs.setdefault(what, set()).add(bool(times.is_negative))
    return [Cancelled(term) for what, seen in signs.items() if len(seen) > 1 for term in _unbounded(what)]


def _unbounded(expr: sp.Basic) -> Iterator[Term]:
    """The outermost terms that may be infinite."""
    if isinstance(expr, Term):
        yield from [expr] if any(map(_may_diverge, expr.atoms(Term))) else []
    else:
        yield from (term for arg in expr.args for term in _unbounded(arg))


def _may_diverge(term: Term) -> bool:
    if isinstance(term, Score | Measure):
        return term.has(Law, sp.Tuple)
    if isinstance(term, v.summed):
        return term.lo == -sp.oo or term.hi == sp.oo
    is_over_a_law = isinstance(term, v.expected) and isinstance(term.law, Law)
    return is_over_a_law or isinstance(term, v.integral | v.limit | v.pdf)
