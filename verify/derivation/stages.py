"""A closed form in stages, innermost first. Each stage replaces a term by an equal one, and is a claim."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from sympy import Expr, oo
from sympy.logic.boolalg import Boolean

from theorems import vocabulary as v
from theorems.catalogue.closed_forms import look_up
from theorems.claim import Claim
from theorems.deadline import OutOfTime, within
from theorems.domain import conjuncts, domain_of
from theorems.plans import Integrate, binds, totals_in
from theorems.search.closed_form.assembly import Leaf, assembled, own_conditions
from theorems.search.closed_form.branches import specialise
from theorems.search.closed_form.generic import generic, near
from theorems.search.closed_form.neatness import neat
from theorems.search.closed_form.pieces import resolved
from theorems.search.closed_form.proofs import by_integration
from theorems.search.closed_form.regions import NotFound, Region, explore, less
from theorems.search.closed_form.sums import over_atoms, written_out
from theorems.vocabulary.built import Windowed
from theorems.vocabulary.core import Binder
from theorems.vocabulary.discrete import Lattice
from theorems.vocabulary.logic import Quantifier
from theorems.vocabulary.node import Law, Term, rebuild, substitute, unfold
from verify.checker import replay
from verify.derivation.definite import definite

Facts = tuple[Boolean, ...]

INSTANCE_SECONDS = 15  # then the general claim is replayed instead


def region_of(facts: Facts) -> Region:
    return Region(tuple(fact for fact in conjuncts(facts) if not fact.has(Quantifier, v.finite)))


def evaluated(expr: Expr, facts: Facts) -> Claim:
    """The claim that an expression, none of whose integrals is inside another, equals its closed form."""
    primitive, whole = unfold(expr), region_of(facts)

    def in_case(region: Region) -> tuple[Expr, tuple[Any, ...]]:
        chosen = resolved(specialise(primitive, region.solved), region)
        found = {total: definite(total, region) for total in totals_in(chosen)}
        value = resolved(substitute(chosen, {total: value for total, (value, _) in found.items()}), region)
        return value if chosen in found else neat(value, region), tuple(plan for _, plan in found.values())

    cases = list(explore(in_case, whole))
    formula = assembled([Leaf(region, value) for region, (value, _) in cases], whole)
    statement = sp.Eq(expr, formula, evaluate=False)
    plans = tuple((sp.And(*own_conditions(region, whole)), plans) for region, (_, plans) in cases)
    complete = all(None not in found for _, found in plans)
    steps = (Integrate(statement, plans),) if complete else ()
    return Claim(id="derived", statement=statement, given=whole.conditions, steps=steps)


def _instance(term: Expr, formula: Expr, facts: Facts) -> Claim | None:
    """A stored formula proved for just these arguments. A window has far more cases in general."""
    statement, given = sp.Eq(term, formula, evaluate=False), region_of(facts).conditions
    with suppress(NotFound, OutOfTime):
        claim = Claim(
            id="derived", statement=statement, given=given, steps=[by_integration(statement, given)]
        )
        return claim if within(INSTANCE_SECONDS, lambda: replay(claim)).proved else None
    return None


@dataclass
class Stages:
    claims: list[Claim] = field(default_factory=list)
    conditions: list[Boolean] = field(default_factory=list)  # what the stored formulas ask besides

    def closed(self, expr: Expr, facts: Facts) -> Expr:
        """A closed form, or the simplest expression left."""
        if (formula := self._stored(expr, facts)) is not None:
            return formula
        flat = self._flattened(expr, facts, nested=False)
        general, numbers = generic(flat) if totals_in(flat) and not flat.has(v.expected) else (flat, {})
        return specialise(self._staged(evaluated(general, (*facts, *near(numbers)))), numbers)

    def _staged(self, claim: Claim) -> Expr:
        self.claims.append(claim)
        return claim.statement.rhs

    def _stored(self, term: sp.Basic, facts: Facts) -> Expr | None:
        if (found := look_up(term)) is None:
            return None
        self.conditions += [found.condition]
        formula = written_out(unfold(found.formula))
        match found.claims:
            case [claim] if isinstance(term.law, Windowed) and len(term.free_symbols) < len(
                claim.domain.kinds
            ):
                self.claims += [_instance(term, formula, (*facts, found.condition)) or claim]
            case claims:
                self.claims += claims
        return formula

    def _flattened(self, expr: sp.Basic, facts: Facts, nested: bool) -> sp.Basic:
        """The expression with no integral inside another, and with its finite sums written out."""
        if isinstance(expr, Law) or not expr.args:
            return expr
        if (formula := self._stored(expr, facts)) is not None:
            return formula
        if isinstance(expr, Term) and (definition := expr.definition()) is not None:
            return self._flattened(definition, facts, nested)
        if isinstance(expr, sp.Piecewise):
            branches = []
            for value, condition in expr.args:
                condition = self._flattened(condition, facts, nested)
                branches.append((self._flattened(value, (*facts, condition), nested), condition))
                facts = (*facts, ~condition)
            return sp.Piecewise(*branches)
        if isinstance(expr, Binder):
            return self._total(expr, facts, nested)
        if binds(expr):
            return expr
        return rebuild(expr, [self._flattened(arg, facts, nested) for arg in expr.args])

    def _total(self, total: Binder, facts: Facts, nested: bool) -> Expr:
        if (listed := written_out(total, deep=False)) != total:
            return self._flattened(listed, facts, nested)
        x = sp.Dummy(total.variable.name)
        if (
            isinstance(total, v.expected)
            and isinstance(total.law, Lattice)
            and unfold(total.body).has(v.integral)
        ):
            total = v.expected(self._flattened(total.at(x), facts, nested=True), x, total.law)
        if (spread := over_atoms(total)) is not None:
            self._staged(
                Claim(
                    id="derived",
                    statement=sp.Eq(total, spread, evaluate=False),
                    given=facts,
                    missing="the sum over the atoms",
                )
            )
            return self._flattened(spread, facts, nested)
        lo, hi = total.law.support if isinstance(total, v.expected) else total.args[2:] or (-oo, oo)
        is_interval = not isinstance(total, v.summed) and not sp.Tuple(lo, hi).has(sp.Piecewise)
        inside = (less(lo, x), less(x, hi)) if is_interval else ()
        body = self._flattened(total.at(x), (*facts, *inside), nested=True)
        total = total.func(body, x, *total.args[2:])
        if nested and totals_in(total):
            if region_of(facts).is_empty:  # in a branch that is never taken, the bounds may be out of order
                return self._staged(Claim(id="derived", statement=sp.Eq(total, 0), given=facts))
            return self._staged(evaluated(total, (*facts, *domain_of(total).conditions)))
        return total
