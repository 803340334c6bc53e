"""The verdict on a rule. A family is cut into cases, at the values where its verdict may turn."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Literal, TypeVar

import sympy as sp
from sympy.logic.boolalg import Boolean

from numeric.balls import holds
from theorems.claim import Cite, Claim
from theorems.deadline import OutOfTime, within
from theorems.rules import BinaryRule, FamilyRule, PmvRule, Rule, Values
from theorems.search.proof.algebra import kernels
from theorems.search.proof.goal import Goal
from theorems.search.proof.search import DEAD_END
from theorems.search.rule import binary, pmv, turning
from theorems.search.rule.pieces import pieces
from theorems.vocabulary.core import size
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import substitute
from verify.checker import context_of, replay
from verify.prover import find_proof
from verify.rules import families
from verify.rules.hunt import Witness, find_lie, find_tie, level_lines, lines, looks_improper
from verify.rules.points import members

T = TypeVar("T")
R = TypeVar("R", bound=Rule)
Verdict = Literal["strictly proper", "proper", "improper", "undecided"]
PROPER = ("strictly proper", "proper")
LEMMA_SECONDS = 8
FEW_KERNELS = 2


@dataclass(frozen=True)
class Case:
    """The verdict on every member of a family that meets a condition."""

    verdict: Verdict
    condition: Boolean = sp.true
    witness: Witness | None = None
    tie: Witness | None = None
    proof: Claim | None = field(default=None, repr=False)


def attempt(work: Callable[[], T], seconds: float | None = None) -> T | None:
    """The result of a search, or None if sympy cannot follow it or it outlasts its own limit."""
    with suppress(*DEAD_END, IndexError):  # a rule on isolated forecasts has no first or last piece
        if seconds is None:
            return work()
        with suppress(OutOfTime):
            return within(seconds, work)
    return None


def on_reals(statement: Boolean, given: Iterable[Boolean]) -> Goal:
    """A statement on real variables that assumes nothing but what is given."""
    given = tuple(given)
    kinds = dict.fromkeys(sp.ordered(sp.Tuple(statement, *given).free_symbols), Kind.REAL)
    return Goal(statement=statement, given=given, kinds=kinds)


def find(statement: Boolean, given: Iterable[Boolean]) -> Claim | None:
    """A lemma on real variables, which the checker has accepted. Plain algebra needs no search."""
    goal = on_reals(statement, given)
    return find_proof(goal, seconds=LEMMA_SECONDS) if kernels(statement) else accepted(goal)


def find_briefly(statement: Boolean, given: Iterable[Boolean]) -> Claim | None:
    """The same, where no verdict is at stake. Among many functions a search is long and seldom pays."""
    return find(statement, given) if len(kernels(statement)) <= FEW_KERNELS else evident(statement, given)


def evident(statement: Boolean, given: Iterable[Boolean]) -> Claim | None:
    """The lemma, if the checker accepts it at a glance."""
    goal = on_reals(statement, given)
    return accepted(goal) if context_of(goal).hasty.proves(statement) else None


def accepted(claim: Claim | None) -> Claim | None:
    return claim if claim is not None and replay(claim).proved else None


@lru_cache(maxsize=8)
def is_cut_faithfully(rule: BinaryRule) -> bool:
    """Whether all members have the pieces of any one, and no kink was missed for want of a formula."""
    parts, given = attempt(lambda: pieces(rule, members(rule)[0])), [rule.allowed]
    if parts is None:
        return False
    statements = (piece.faithful for piece in parts if piece.kinks)
    return bool(
        attempt(lambda: all(accepted(on_reals(s, given)) or find_briefly(s, given) for s in statements))
    )


def pinned(rule: R) -> tuple[R, Values]:
    """The rule without the parameters that a given equation fixes, and their values."""
    for equation in rule.ranges:
        for x in rule.parameters if isinstance(equation, sp.Eq) else ():
            gap = sp.expand(equation.lhs - equation.rhs)
            if (rate := gap.diff(x)).is_Rational and rate != 0:
                rest, values = pinned(rule.at({x: (value := x - gap / rate)}))
                return rest, {x: substitute(value, values), **values}
    return rule, {}


def cases(rule: Rule, cuts: list[tuple[sp.Symbol, sp.Expr]] | None = None) -> Iterator[Case]:
    """Verdicts on cases that together cover the family."""
    rule, fixed = pinned(rule)
    samples = members(rule)
    if not samples:
        if not accepted(Claim(id="rule/empty", statement=sp.false, given=rule.ranges)):
            yield Case("undecided")
        return
    lie = _first(partial(find_lie, rule, thorough=False), samples)
    afresh = cuts is None or bool(fixed)
    if lie is None and (afresh or not cuts) and (case := _proper(rule, samples)):
        yield _with(case, fixed)
        return
    if afresh and rule.parameters:
        cuts = attempt(lambda: turning.points(rule, [event for event, _ in lines(rule)], samples[0]))
    if not cuts or not rule.parameters:
        case = _improper(rule, samples, lie)
        if case.witness is None and isinstance(rule, PmvRule):
            case = attempt(partial(_partly_blind, rule, samples[0]), 2 * LEMMA_SECONDS) or case
        yield _with(case, fixed)
        return
    (x, value), *later = cuts
    sides = {side: list(cases(rule.within(side), later)) for side in (x < value, sp.Eq(x, value), x > value)}
    for side, found in sides.items():
        needed = side if sum(map(bool, sides.values())) > 1 else sp.true
        yield from (_with(replace(case, condition=needed & case.condition), fixed) for case in found)


def overall(found: list[Case]) -> Verdict:
    """The verdict on a family. It is undecided if some members are proper and some are not."""
    verdicts = {case.verdict for case in found}
    if len(verdicts) == 1:
        return verdicts.pop()
    return "proper" if verdicts == set(PROPER) else "undecided"


def _first(search: Callable[[Values], Witness | None], samples: list[Values]) -> Witness | None:
    return next(filter(None, (attempt(partial(search, sample)) for sample in samples)), None)


def _with(case: Case, fixed: Values) -> Case:
    def complete(found: Witness | None) -> Witness | None:
        if found is None:
            return None
        values = {x: substitute(value, found.parameters) for x, value in fixed.items()}
        return replace(found, parameters={**values, **found.parameters})

    return replace(case, witness=complete(case.witness), tie=complete(case.tie))


def _proper(rule: Rule, samples: list[Values]) -> Case | None:
    """That all the members are proper, if it can be proved."""
    if isinstance(rule, BinaryRule) and not rule.parameters and attempt(lambda: looks_improper(rule)):
        return None  # a look costs less than a failed proof
    tie = _first(partial(find_tie, rule), samples)
    proof = attempt(lambda: _propriety(rule, samples[0], strictly=tie is None))
    if proof is None and isinstance(rule, FamilyRule):
        found = attempt(lambda: families.in_closed_form(rule, samples[0]), families.SECONDS)
        proof, tie = found or (None, None)
    return Case("strictly proper" if tie is None else "proper", tie=tie, proof=proof) if proof else None


def _improper(rule: Rule, samples: list[Values], lie: Witness | None) -> Case:
    """That all the members are improper, or else no verdict."""
    lie = lie or _first(partial(find_lie, rule, thorough=True), samples)
    if lie is None or not rule.parameters:
        return Case("improper" if lie else "undecided", witness=lie)
    proof = attempt(lambda: _impropriety(rule, lie))
    return Case("improper" if proof else "undecided", witness=lie, proof=proof)


def _propriety(rule: Rule, sample: Values, strictly: bool) -> Claim | None:
    if isinstance(rule, FamilyRule):
        return families.propriety(rule, sample)
    if isinstance(rule, PmvRule) and _has_two_outcomes(rule):
        [(rule, _)] = lines(rule)
    search: Callable[..., Claim | None] = (
        binary.derivation if isinstance(rule, BinaryRule) else pmv.derivation
    )
    derived = attempt(lambda: search(rule, sample, strictly, find))
    return (derived and accepted(rule.propriety(strictly, derived.steps))) or accepted(
        rule.propriety(strictly)
    )


def _partly_blind(rule: PmvRule, sample: Values) -> Case | None:
    """That a rule which sees only a part of the pmv, such as its mean, is proper. It is the last resort."""
    if (tie := find_tie(rule, sample) or find_tie(rule, sample, level_lines(rule.at(sample)))) is None:
        return None
    goal = Goal.of(rule.propriety(False))
    proof = _propriety(rule, sample, strictly=False) or find_proof(goal, seconds=LEMMA_SECONDS)
    return Case("proper", tie=tie, proof=proof) if proof else None


def _has_two_outcomes(rule: PmvRule) -> bool:
    two = Claim(id="rule/two-outcomes", statement=sp.Eq(size(rule.written), 2), given=rule.given)
    return rule.allowed.has(size) and bool(accepted(two))


def _impropriety(rule: Rule, lie: Witness) -> Claim | None:
    """That every member of the family invites a lie."""
    if isinstance(rule, FamilyRule):
        return families.scaled_lie(rule, lie)
    for event, _ in lines(rule):
        if found := find_lie(event, lie.parameters, False) or find_lie(event, lie.parameters, True):
            for statement, reason in turning.failures(event, found.truth, found.lie, lie.parameters):
                if all(holds(reason, member) for member in members(rule)) and (
                    lemma := find(reason, rule.ranges)
                ):
                    claim = Claim(
                        id="rule/improper", statement=statement, given=rule.ranges, steps=[Cite(lemma)]
                    )
                    if accepted(claim):
                        return claim
    return None
