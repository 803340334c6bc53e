"""A general result at particular values. Each value must be of the kind that its variable ranges over."""

from collections.abc import Iterator, Mapping
from typing import Any

import sympy as sp
from sympy.core.function import UndefinedFunction
from sympy.logic.boolalg import Boolean

from theorems import textbook
from theorems.claim import Claim
from theorems.domain import conjuncts, gather
from theorems.vocabulary.abstract import Arbitrary
from theorems.vocabulary.built import FromFormula, Independent
from theorems.vocabulary.distribution import pdf
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.logic import finite, forall
from theorems.vocabulary.neighbourhoods import Smoothed
from theorems.vocabulary.node import Law, substitute, unfold
from verify.checker import logic
from verify.checker.binders import as_printed
from verify.checker.context import Context
from verify.checker.world import Unproved


def name_of(variable: Any) -> str:
    return variable.label.name if isinstance(variable, Arbitrary) else variable.name


def check_values(context: Context, result: Claim, values: Mapping[Any, Any]) -> None:
    """Raise `Unproved` unless the result's variables may take these values."""
    pmvs = [variable for variable, kind in result.domain.kinds.items() if kind is Kind.PMV]
    for variable, kind in result.domain.kinds.items():
        value = values[variable]
        if kind is Kind.LAW:
            fits = isinstance(value, Law) and (variable.has_atoms or not value.has_atoms)
            fits = fits and value.dimension == substitute(variable.dimension, values)
            if fits:
                context.require_sound(context.prepare(value))
        elif kind is Kind.BODY:
            fits = isinstance(value, sp.Lambda | UndefinedFunction)
            # Each textbook result says for itself where its functions must have values.
            if isinstance(value, sp.Lambda) and result not in textbook.RESULTS:
                total = finite(context.prepare(value.expr))
                for argument in value.variables:
                    total = forall(total, argument)
                context.require(total)
        elif kind in (Kind.REAL, Kind.INTEGER):
            unbounded = value in (sp.oo, -sp.oo) and result in textbook.RESULTS and variable in textbook.ENDS
            fits = isinstance(value, sp.Expr)
            if fits and not unbounded:
                context.require(finite(context.prepare(value)))
                fits = kind is Kind.REAL or context.is_integer(context.prepare(value))
        elif isinstance(value, sp.Tuple):
            context.require(sp.And(*(finite(context.prepare(item)) for item in value)))
            fits = kind is Kind.VECTOR or _is_pmv(context, value, [values[p] for p in pmvs])
        else:
            fits = value in context.world.pmvs or (kind is Kind.VECTOR and isinstance(value, sp.Symbol))
            fits = fits and (kind is Kind.VECTOR or all(values[p] in context.world.pmvs for p in pmvs))
        if not fits:
            raise Unproved(f"{name_of(variable)} must be {kind.value}, and {value} is not known to be")


def instance(context: Context, result: Claim, values: Mapping[Any, Any]) -> tuple[list[Boolean], Boolean]:
    """The hypotheses and the statement at these values. Raises `Unproved` if the proof may not carry over."""
    check_values(context, result, values)
    statement, *hypotheses = stated = as_printed(sp.Tuple(result.statement, *result.hypotheses))

    def read(expr: sp.Basic) -> Any:
        return context.prepare(substitute(expr, values))

    if result in textbook.RESULTS:
        return list(map(read, hypotheses)), read(statement)
    for law in stated.atoms(FromFormula):
        context.require_sound(read(law))
    for law in sp.Tuple(*(value for value in values.values() if isinstance(value, Law))).atoms(Independent):
        if law.has_atoms and law.has_density:
            raise Unproved(f"the likelihood of {law} may be neither a mass nor a density")

    def finite_density(node: sp.Basic) -> Iterator[Boolean]:
        """The proof took an arbitrary density to be finite. A smoothed one is bounded."""
        if isinstance(node, pdf) and not isinstance(values.get(node.law, node.law), Arbitrary | Smoothed):
            yield finite(node)

    unfolded = unfold(stated)
    context.require(sp.And(*map(read, gather(unfolded, finite_density))))
    # The proof may have drawn on the parts of a finite term, which these values may erase.
    parts = conjuncts(logic.spelled_out(given) for given in unfolded[1:] if given.has(finite))
    context.require(sp.And(*(read(part) for part in parts if part not in unfolded[1:])))
    guarded = logic.guarded(unfolded[0])
    return list(map(read, hypotheses)), read(statement if guarded == unfolded[0] else guarded)


def _is_pmv(context: Context, listed: sp.Tuple, all_pmvs: list[Any]) -> bool:
    """Pmv variables are strictly positive, and share one length of 2 or more."""
    shared = len(listed) >= 2 and all(isinstance(p, sp.Tuple) and len(p) == len(listed) for p in all_pmvs)
    simplex = sp.And(sp.Eq(sp.Add(*listed), 1), *(item > 0 for item in listed))
    return shared and context.proves(context.prepare(simplex))
