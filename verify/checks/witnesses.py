"""Certifies that a statement fails at given values."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import sympy as sp

from numeric.balls import holds
from numeric.precise import Arb, Comparison, Truth, judge
from theorems.claim import Claim
from theorems.deadline import OutOfTime, within
from theorems.domain import conjuncts, gather, requirements
from theorems.errors import InputError
from theorems.vocabulary.built import FromFormula
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Law, exact, substitute
from verify.checker import Replay, refute
from verify.checker.citing import name_of
from verify.checks.results import Witness
from verify.instances.reading import dimensions

BALLS, CHECKER = "exact and ball arithmetic", "the proof checker"
STEPS = 400_000
SECONDS = 20  # for each way of certifying that has no bound on its steps


def recorded_witness(claim: Claim) -> dict[Any, sp.Basic] | None:
    """The claim's own witness as sympy objects. A variable may be given by its name."""
    if claim.witness is None:
        return None
    given = {key if isinstance(key, str) else name_of(key): value for key, value in claim.witness.items()}
    if missing := [name_of(x) for x in claim.domain.kinds if name_of(x) not in given]:
        raise InputError(f"{claim.id}: the witness gives no value to {', '.join(missing)}")
    return {x: exact(given[name_of(x)]) for x in claim.domain.kinds}


def is_of_its_kinds(claim: Claim, values: Mapping[Any, sp.Basic]) -> bool:
    """Whether each value is certainly of the kind that its variable ranges over."""

    def fits(variable: Any, kind: Kind) -> bool:
        value = values[variable]
        if kind is Kind.LAW:
            right = isinstance(value, Law) and (variable.has_atoms or not value.has_atoms)
            return right and value.dimension == substitute(variable.dimension, values)
        if kind is Kind.BODY:
            return isinstance(value, sp.Lambda)
        if kind is Kind.PMV:
            listed = isinstance(value, sp.Tuple) and len(value) >= 2
            return listed and sp.expand(sp.Add(*value)) == 1 and all(_is_certain(p > 0, {}) for p in value)
        if kind is Kind.INTEGER:
            return bool(value.is_Integer)
        if value.has(sp.oo, -sp.oo):
            return False
        if (length := substitute(points.get(variable, sp.S.One), values)) != 1:
            return isinstance(value, sp.Tuple) and len(value) == length
        return isinstance(value, sp.Expr if kind is Kind.REAL else sp.Tuple)

    kinds, (_, points) = claim.domain.kinds, dimensions(claim)
    if not all(fits(*item) and not values[item[0]].free_symbols for item in kinds.items()):
        return False
    return len({len(values[p]) for p in kinds if kinds[p] is Kind.PMV}) <= 1


def certify_witness(claim: Claim, values: Mapping[Any, sp.Basic]) -> Witness:
    """The witness, with a certificate if its hypotheses and the statement's failure are both certain.

    The proof checker is asked if arithmetic cannot tell.
    """
    if not is_of_its_kinds(claim, values):
        return Witness(values)
    found = judge(claim.statement, values, backend=Arb, steps=STEPS)
    failing = failures(found.comparisons)
    if found.truth > 0:
        return Witness(values)
    # A law given by a formula may be no law at all, which only the checker can tell.
    if not sp.Tuple(claim.statement, *values.values()).has(FromFormula):
        failed = found.certain or _is_certain(sp.Not(claim.statement, evaluate=False), values)
        needed = conjuncts([*claim.hypotheses, *gather(sp.Tuple(*values.values()), requirements)])
        if failed and all(_is_certain(condition, values) for condition in needed):
            return Witness(values, failing, BALLS)
    with suppress(OutOfTime):
        if (replay := within(SECONDS, lambda: refutation(claim, tuple(values.items())))).proved:
            return Witness(values, failing, CHECKER, replay.cited)
    return Witness(values, failing)


@lru_cache(maxsize=16)
def refutation(claim: Claim, values: tuple[tuple[Any, sp.Basic], ...]) -> Replay:
    """The claim's steps serve its own witness, which each layer may ask about."""
    return refute(claim, dict(values), claim.steps if dict(values) == recorded_witness(claim) else ())


def failures(comparisons: Sequence[Comparison]) -> tuple[Comparison, ...]:
    return tuple(comparison for comparison in comparisons if comparison.truth < 0)


def _is_certain(condition: sp.Basic, values: Mapping[Any, sp.Basic]) -> bool:
    """By closed steps in Arb if they suffice, and else by Arb's rigorous quadrature."""
    found = judge(condition, values, backend=Arb, steps=STEPS)
    if found.certain or found.truth is Truth.FALSE:
        return found.truth is Truth.TRUE
    with suppress(OutOfTime, InputError, TypeError):  # sympy's error for comparing what has no value
        return within(SECONDS, lambda: holds(substitute(condition, values), definition=True)) is True
    return False
