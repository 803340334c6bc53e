"""Tactics that cite what is proved elsewhere: closed forms, and the claims of the catalogue."""

from collections.abc import Iterator
from typing import Any

import sympy as sp

from theorems.catalogue import gibbs, paper_claims
from theorems.claim import Cite, Claim
from theorems.search.proof.abstraction import outermost
from theorems.search.proof.goal import Goal
from theorems.search.proof.search import Search, Steps
from theorems.vocabulary.abstract import Arbitrary
from theorems.vocabulary.core import entry, expected, integral, size
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Law, Node, Term, substitute, unfold

Match = dict[Any, sp.Basic]
MOST_CITED = 8


def closed_forms(goal: Goal, search: Search) -> Iterator[Steps]:
    """Each integral or expectation gives way to its formula."""
    terms = [term for term in _terms(goal.statement) if unfold(term).has(integral, expected)]
    if search.depth and (
        found := list(filter(None, (search.judge.closed_form(goal, term) for term in terms)))
    ):
        formulas = {claim.statement.lhs: claim.statement.rhs for claim in found}
        if proof := search.prove(goal.but(substitute(goal.statement, formulas))):
            yield [*map(Cite, found), Cite(proof)]


def catalogue(goal: Goal, search: Search) -> Iterator[Steps]:
    """Claims that speak of the goal's own terms."""
    if search.depth < 2 or not (terms := _terms(goal.statement)):
        return
    found = []
    for claim in (gibbs.for_pmvs, gibbs.for_complements, gibbs.for_densities, *paper_claims().values()):
        if claim.expected == "proved" and claim.steps:
            for match in _instances(claim, terms):
                shared = len(set(terms) & set(_terms(substitute(claim.statement, match))))
                values = {_name(variable): value for variable, value in match.items()}
                found.append((shared, match, Cite(claim, **values)))
    usable = []
    for _, match, step in sorted(found, key=lambda item: -item[0])[:MOST_CITED]:
        if search.accepted(goal.but(substitute(step.result.statement, match)), [step]):
            usable.append(step)
            yield list(usable)


def _terms(expr: sp.Basic) -> list[sp.Expr]:
    return [term for term in outermost(expr, (Term,)) if not isinstance(term, entry | size)]


def _name(variable: Any) -> str:
    return variable.label.name if isinstance(variable, Arbitrary) else variable.name


def _instances(claim: Claim, terms: list[sp.Expr]) -> list[Match]:
    """The values of the claim's variables that turn one or two of its terms into the goal's."""
    kinds = claim.domain.kinds
    if Kind.BODY in kinds.values():
        return []
    pairs = [(pattern, term) for pattern in _terms(claim.statement) for term in terms]
    once = [m for pattern, term in pairs if (m := _matched(pattern, term, {}, kinds)) is not None]
    twice = [m for first in once for pair in pairs if (m := _matched(*pair, first, kinds)) is not None]
    dimensions = {law.dimension for law in kinds if isinstance(law, Arbitrary)}
    whole = (match for match in twice if set(kinds) - dimensions <= set(match))
    return list({frozenset(match.items()): match for match in whole}.values())


def _matched(pattern: sp.Basic, term: sp.Basic, match: Match | None, kinds: dict[Any, Kind]) -> Match | None:
    if match is None:
        return None
    if pattern in kinds:
        fits = isinstance(term, Law) == (kinds[pattern] is Kind.LAW)
        return match | {pattern: term} if fits and match.get(pattern, term) == term else None
    if pattern.func != term.func or len(pattern.args) != len(term.args) or not pattern.args:
        return match if pattern == term else None
    parts = pattern.args
    if isinstance(pattern, Node) and (at := pattern.binding) is not None:
        parts = [
            substitute(part, {parts[at]: term.args[at]}) if k in (at - 1, at) else part
            for k, part in enumerate(parts)
        ]
    for part, other in zip(parts, term.args, strict=True):
        match = _matched(part, other, match, kinds)
    return match
