"""Tactics that cite what is proved elsewhere: closed forms, and the claims of the catalogue."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from theorems.catalogue import gibbs, paper_claims
from theorems.catalogue.closed_forms import look_up
from theorems.claim import Cite, Claim
from theorems.search.proof.abstraction import outermost
from theorems.search.proof.goal import Goal
from theorems.search.proof.search import DEAD_END, Search, Steps
from theorems.vocabulary.abstract import Arbitrary
from theorems.vocabulary.core import entry, expected, integral, size
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.logic import finite
from theorems.vocabulary.node import Law, Node, Term, substitute, unfold

Match = dict[Any, sp.Basic]
MOST_CITED = 6
_ONE = sp.Lambda(sp.Symbol("x"), 1)  # for a weight that the goal does not have


def closed_forms(goal: Goal, search: Search) -> Iterator[Steps]:
    """Each integral or expectation gives way to its formula."""
    formulas, steps = {}, []
    for term in _terms(goal.statement) if search.depth else ():
        if unfold(term).has(integral, expected):
            for formula, step in islice(_formulas(term, goal, search), 1):
                formulas[term] = formula
                steps.append(step)
    if steps and (proof := search.prove(goal.but(substitute(goal.statement, formulas)))):
        yield [*steps, Cite(proof)]


def catalogue(goal: Goal, search: Search) -> Iterator[Steps]:
    """Claims that speak of the goal's own terms."""
    if search.depth < 2 or not (terms := _terms(goal.statement)):
        return
    claims = (gibbs.for_pmvs, gibbs.for_complements, gibbs.for_densities, *paper_claims().values())
    found = list(_uses((claim for claim in claims if claim.expected == "proved" and claim.steps), terms))
    usable = []
    for fact, step in sorted(found, key=lambda use: -len({*terms} & {*_terms(use[0])}))[:MOST_CITED]:
        if search.accepted(goal.but(fact), [step]):
            usable.append(step)
            yield list(usable)


def _formulas(term: sp.Expr, goal: Goal, search: Search) -> Iterator[tuple[sp.Expr, Cite]]:
    """The stored formula, which is the neater, and then one that is derived for the hypotheses at hand."""
    for fact, step in _uses(stored.claims if (stored := look_up(term)) else (), [term]):
        if isinstance(fact, sp.Eq) and fact.lhs == term and search.accepted(goal.but(fact), [step]):
            yield fact.rhs, step
    if claim := search.judge.closed_form(goal, term):
        yield claim.statement.args[1], Cite(_with_finiteness(claim))


@lru_cache(maxsize=256)
def _with_finiteness(claim: Claim) -> Claim:
    """An expectation of either sign can be spoken of only once it is known to be finite."""
    term, formula = claim.statement.args
    return claim if formula.has(sp.oo, -sp.oo) else replace(claim, statement=finite(term) & claim.statement)


def _terms(expr: sp.Basic) -> list[sp.Expr]:
    return [term for term in outermost(expr, (Term,)) if not isinstance(term, entry | size)]


def _uses(claims: Iterable[Claim], terms: list[sp.Expr]) -> Iterator[tuple[sp.Basic, Cite]]:
    """What each claim says where one or two of its terms are among those given, and the step that says so."""
    for claim in claims:
        kinds = claim.domain.kinds
        pairs = [(pattern, term) for pattern in _terms(claim.statement) for term in terms]
        once = [m for pair in pairs if (m := _matched(*pair, {}, kinds)) is not None]
        twice = [m for first in once for pair in pairs if (m := _matched(*pair, first, kinds)) is not None]
        spare = {f: _ONE for f, kind in kinds.items() if kind is Kind.BODY}
        for match in {frozenset(match.items()): spare | match for match in twice}.values():
            for law in [law for law in match if isinstance(law, Arbitrary) and law.dimension in kinds]:
                match[law.dimension] = match[law].dimension
            match |= {x: sp.S.Zero for x, kind in kinds.items() if kind is Kind.REAL and x not in match}
            if set(kinds) <= set(match):
                with suppress(*DEAD_END):
                    values = {
                        x.label.name if isinstance(x, Arbitrary) else x.name: v for x, v in match.items()
                    }
                    yield substitute(claim.statement, match), Cite(claim, **values)


def _matched(pattern: sp.Basic, term: sp.Basic, match: Match | None, kinds: dict[Any, Kind]) -> Match | None:
    if match is None:
        return None
    if isinstance(pattern, AppliedUndef) and len(pattern.args) == 1 and pattern.args[0].is_Symbol:
        pattern, term = pattern.func, sp.Lambda(pattern.args[0], term)
    if pattern in kinds:
        fits = isinstance(term, Law) == (kinds[pattern] is Kind.LAW)
        return match | {pattern: term} if fits and match.get(pattern, term) == term else None
    if pattern.func != term.func or len(pattern.args) != len(term.args) or not pattern.args:
        return match if pattern == term else None
    parts = list(pattern.args)
    if isinstance(pattern, Node) and (at := pattern.binding) is not None:
        own = term.args[at]
        parts[at - 1 : at + 1] = [substitute(parts[at - 1], {parts[at]: own}), own]
        kinds = {x: kind for x, kind in kinds.items() if x != own}
    for part, other in zip(parts, term.args, strict=True):
        match = _matched(part, other, match, kinds)
    return match
