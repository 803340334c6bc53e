"""Sums, integrals and expectations as values. A finite sum is linear in its terms, for any length."""

from typing import TYPE_CHECKING

import sympy as sp
from sympy.core.relational import Relational

from theorems.vocabulary.core import Aggregate, entry, expected, size, summed
from theorems.vocabulary.logic import every, finite, throughout
from theorems.vocabulary.node import Predicate, substitute
from verify.checker import logic
from verify.checker.algebra import Ratio, product, total
from verify.checker.formulas import EFFORT, TRUE, sign_is
from verify.checker.world import NotFinite, Split

if TYPE_CHECKING:
    from verify.checker.context import Context

MOST_LISTED = 200


def form(context: "Context", term: Aggregate) -> Ratio:
    counted = isinstance(term, summed) and not {term.lo, term.hi} & {sp.oo, -sp.oo}
    if counted and context.is_integer(term.lo) and context.is_integer(term.hi):
        if (indices := listed(context, term)) is not None:
            return total(_term_at(context, term, k) for k in indices)
        if context.proves(term.lo <= term.hi) and (linear := _linear(context, term)) is not None:
            return linear
    indicator = isinstance(term, expected) and _is_indicator(term.body)
    if counted or indicator:
        for bound in term.args[2:]:
            context.require_sound(bound)
        needed = _sides(term.body) if indicator else [term.body]
        context.require(throughout(sp.And(*map(finite, needed)), term.variable, term.measure))
    elif not context.entails(context.world.flag(finite(term)), EFFORT):
        raise NotFinite(f"{term} is not known to be finite")
    atom = context.world.atom(term)[0]
    if indicator:
        context.world.note(atom, sign_is(Ratio.of(atom), ">=") & sign_is(Ratio.of(atom) - 1, "<="))
    return Ratio.of(atom)


def listed(context: "Context", binder: summed | every) -> list[sp.Expr] | None:
    """The integers of a short range of known length."""
    if context.is_integer(binder.lo) and context.is_integer(binder.hi):
        count = (context.normal(binder.hi - binder.lo) + 1).constant
        if count is not None and count <= MOST_LISTED:
            return [binder.lo + k for k in range(count)]
    return None


def _term_at(context: "Context", term: summed, k: sp.Expr) -> Ratio:
    """One term. The parts that its index erases, as 0 does in k*log(x), must have values too."""
    value = context.normal(term.at(k))
    context.require(substitute(logic.needs(finite(term.body)), {term.variable: k}))
    return value


def _is_indicator(body: sp.Expr) -> bool:
    values = [value for value, _ in body.args] if isinstance(body, sp.Piecewise) else []
    return set(values) == {0, 1} and body.args[-1].cond is sp.true and not body.has(Predicate)


def _sides(indicator: sp.Piecewise) -> list[sp.Expr]:
    """The terms that an indicator compares."""
    return [side for _, case in indicator.args for relation in _relations(case) for side in relation.args]


def _relations(case: sp.Basic) -> list[Relational]:
    return (
        [case]
        if isinstance(case, Relational)
        else [found for part in case.args for found in _relations(part)]
    )


def _linear(context: "Context", term: summed) -> Ratio | None:
    """The sum as a combination of sums of monomials, or None if its terms go by cases."""
    inner, i = context.enter(term.measure, "i")
    body = term.at(i)
    try:
        value = inner.normal(body)
    except Split as split:
        if i not in split.condition.free_symbols:
            raise
        return _one_term_apart(context, summed(body, i, term.lo, term.hi), split.condition)
    moving, steady = sp.sift(value.denominator.factors()[1], lambda f: _varies(f[0], i), binary=True)
    if len(moving) > 1 and (apart := sp.expand_mul(body, deep=False)).is_Add:  # keep fractions partial
        return total(context.normal(summed(part, i, term.lo, term.hi)) for part in apart.args)
    fixed = product(factor**n for factor, n in steady)
    value *= fixed
    varying = [atom for atom in value.atoms if i in atom.meaning.free_symbols]
    return total(scale * _of_monomial(context, part, i, term) for scale, part in value.terms(varying)) / fixed


def _varies(value: Ratio, i: sp.Symbol) -> bool:
    return any(i in atom.meaning.free_symbols for atom in value.atoms)


def _of_monomial(context: "Context", monomial: Ratio, i: sp.Symbol, term: summed) -> Ratio:
    if not _varies(monomial, i):
        return monomial * (context.normal(term.hi - term.lo) + 1)
    body, pmvs = monomial.expr(), context.world.pmvs
    is_mass = any(body == entry(p, i) for p in pmvs) and term.lo == 0
    if is_mass and context.normal(size(pmvs[0]) - term.hi).constant == 1:
        return Ratio.of(1)
    positive = sign_is(monomial, ">") == TRUE
    atom = context.world.atom(summed(body, i, term.lo, term.hi))[0]
    if positive:
        context.world.note(atom, sign_is(Ratio.of(atom), ">"), context.facts)
    return Ratio.of(atom)


def _one_term_apart(context: "Context", term: summed, case: sp.Basic) -> Ratio | None:
    """A sum in which the case `i == k` singles out one term."""
    i = term.variable
    if not isinstance(case, sp.Eq | sp.Ne) or i not in case.args:
        return None
    k = case.rhs if case.lhs == i else case.lhs
    if (
        i in k.free_symbols
        or not context.is_integer(k)
        or not context.proves((term.lo <= k) & (k <= term.hi))
    ):
        return None
    others = summed(substitute(term.body, {case: sp.sympify(isinstance(case, sp.Ne))}), *term.args[1:])
    if others == term:
        return None
    context.require(throughout(finite(term.body), i, term.measure))  # settling the case may erase a part
    return context.normal(others) + context.normal(term.at(k)) - context.normal(others.at(k))
