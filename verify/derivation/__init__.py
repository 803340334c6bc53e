"""Closed forms on demand. The search proposes a formula, and the checker or the definition judges it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from textwrap import shorten

import sympy as sp
from sympy import Expr
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanAtom

from numeric.sizes import require_seconds
from numeric.validity import refuse_undefined, unverified
from theorems import vocabulary as v
from theorems.claim import Claim
from theorems.deadline import OutOfTime, within
from theorems.domain import conjuncts, domain_of, one_length, requirements
from theorems.errors import InputError
from theorems.parser import Problem, read
from theorems.search.closed_form.regions import NotFound, Region, isolated
from theorems.search.closed_form.sums import with_whole_bounds
from theorems.vocabulary.built import FromFormula
from theorems.vocabulary.core import Aggregate
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.logic import Quantifier
from theorems.vocabulary.node import Law, Node, Term, substitute, unfold
from verify.checker import replay
from verify.derivation.definedness import where_real, where_valued
from verify.derivation.laws import conditions_of
from verify.derivation.notation import plain
from verify.derivation.result import Derivation
from verify.derivation.samples import agrees
from verify.derivation.stages import Facts, Stages, evaluated, region_of

__all__ = ["Derivation", "derive", "proved_form"]


def derive(
    expr: str | sp.Basic, given: str | Boolean | Iterable[str | Boolean] = (), *, seconds: float = 60.0
) -> Derivation:
    """A closed form for a score, entropy, divergence or expectation, with its conditions and its verdict.

    Each of the search, the proof and the numerical comparison may take `seconds`.

    >>> derive("crps(FromCDF(1 - exp(-a*x), x, 0, oo), y)")
    crps(FromCDF(1 - exp(-a*x), x, 0, oo), y) (a loss)
      = -y + 1/(2*a)    if y <= 0
      = y - 3/(2*a) + 2*exp(-a*y)/a    otherwise
    where a > 0
    proved: the checker has replayed every step
    """
    require_seconds("seconds", seconds)
    problem = read(expr, given)
    if not isinstance(problem.expr, Expr):
        raise InputError(f"derive needs a quantity such as crps(Normal(mu, sigma), y), not {problem.expr}")
    facts, stages = conjuncts([*problem.domain.conditions, *problem.given, *problem.defined]), Stages()
    expr = with_whole_bounds(problem.expr, problem.domain.kinds)

    def unsettled(reason: str) -> Derivation:
        return Derivation(problem.expr, None, _stated(problem, facts), "undecided", reason=reason)

    try:
        facts = within(seconds, lambda: _conditions(problem, facts))
        formula = within(seconds, lambda: stages.closed(expr, facts))
        if not isinstance(valued := where_valued(formula), BooleanAtom):
            facts, stages = within(seconds, lambda: _essential(conjuncts([*facts, valued]))), Stages()
            formula = within(seconds, lambda: stages.closed(expr, facts))
        formula = substitute(formula, one_length(problem.domain.kinds))
        facts = _essential(conjuncts([*facts, *stages.conditions])) if stages.conditions else facts
        facts = within(seconds, lambda: _informative(facts))
        if formula.has(sp.nan, sp.zoo) or (shown := plain(formula)).has(sp.nan, sp.zoo):
            return unsettled("in some case the expression has no value, as with oo - oo")
        if _is_open(formula):
            return replace(unsettled("no closed form was found"), remaining=shown)
        found = Derivation(
            problem.expr, shown, _stated(problem, facts), "proved", claims=tuple(stages.claims)
        )
        failure = "the proof ran out of time"
        with suppress(OutOfTime):
            replays = within(seconds, lambda: [replay(claim) for claim in stages.claims])
            if not (failure := next((one.failure for one in replays if not one.proved), "")):
                return replace(found, cited=tuple(dict.fromkeys(t for one in replays for t in one.cited)))
        if within(seconds, lambda: agrees(problem.expr, formula, region_of(facts), problem.domain.kinds)):
            return replace(found, verdict="supported", reason=_lacking(stages.claims, failure))
        return unsettled("a formula was found, but neither a proof nor the definition confirms it")
    except (NotFound, RecursionError, TypeError):  # the last is sympy's refusal to compare 0/0
        return unsettled("no closed form was found")
    except OutOfTime:
        return unsettled(f"out of time after {seconds:g} s")


def proved_form(term: Expr, hypotheses: Iterable[Boolean] = ()) -> Claim | None:
    """A claim `Eq(term, formula)` that the checker has replayed, for a term without nested integrals."""
    with suppress(NotFound):
        claim = evaluated(term, conjuncts([*domain_of(term).conditions, *hypotheses]))
        if not _is_open(claim.statement.rhs) and replay(claim).proved:
            return claim
    return None


def _conditions(problem: Problem, facts: Facts) -> Facts:
    """The facts that the result assumes. They must be able to hold."""
    if not problem.domain.kinds:
        if not problem.expr.has(FromFormula):
            unverified(problem)
        refuse_undefined(problem)
    if problem.expr.has(sp.I, sp.zoo, sp.nan):
        raise InputError(f"{problem.expr} is not a real number")
    if region_of(facts).is_empty:
        raise InputError(f"these conditions cannot all hold: {', '.join(map(str, facts))}")
    # A law in one branch of an integrand must be a law wherever that branch may be met.
    inner = (law for total in problem.expr.atoms(Aggregate) for law in sp.ordered(total.atoms(Law)))
    asked = (
        fact for law in inner if law.free_symbols <= problem.expr.free_symbols for fact in requirements(law)
    )
    stated = conjuncts(map(unfold, [*problem.domain.conditions, *sp.ordered(set(asked)), *problem.given]))
    facts = (*stated, *(fact for fact in problem.defined if not fact.has(Quantifier) and fact not in stated))
    for law in sp.ordered(problem.expr.atoms(FromFormula)):
        if law.free_symbols <= problem.expr.free_symbols:
            facts = conjuncts([*facts, *conditions_of(law, region_of(facts))])
    return _essential(conjuncts([*facts, *where_real(problem, region_of(facts))]))


def _stated(problem: Problem, facts: Facts) -> Facts:
    """The facts in sympy's own words, with the whole numbers that the kinds leave unsaid."""
    whole = {name for name, kind in problem.domain.kinds.items() if kind is Kind.INTEGER}
    slots = (slot for law in problem.expr.atoms(Law) for slot in law.slots())
    whole |= {arg for _, kind, arg in slots if kind is Kind.COUNT and not arg.is_number}
    free = (n for n in sp.ordered(whole) if n.free_symbols <= problem.expr.free_symbols)
    return (
        *map(plain, facts),
        *(sp.Eq(n, sp.floor(n, evaluate=False), evaluate=False) for n in free),
    )


def _essential(facts: Facts) -> Facts:
    """The facts without any that follows from the others."""
    region = region_of(facts)
    facts = conjuncts(_sharpened(fact, region) for fact in facts)
    for fact in reversed(facts):
        if not fact.has(Quantifier) and region_of(others := tuple(f for f in facts if f != fact)).holds(fact):
            facts = others
    return facts


def _informative(facts: Facts) -> Facts:
    """The facts without those on laws and weights that the checker sees to follow from the others."""
    simple = tuple(fact for fact in facts if not fact.has(Node))
    return tuple(
        fact
        for fact in facts
        if fact in simple or not replay(Claim(id="derived", statement=fact, given=simple)).proved
    )


def _sharpened(fact: Boolean, region: Region) -> Boolean:
    if isinstance(fact, sp.Or):
        for part in sp.ordered(fact.args):
            rest = sp.Or(*(set(sp.Or.make_args(fact)) - {part}))
            fact = rest if Region((part,)).holds(rest) else fact
    if not isinstance(fact, Relational):
        return fact
    if len(fact.free_symbols) == 1 and not fact.has(Node):
        fact = isolated(fact, Region(()))
    fact = fact.reversed if fact.lhs.is_number else fact
    return fact.strict if isinstance(fact, sp.Le | sp.Ge) and region.holds(fact.strict) else fact


def _lacking(claims: list[Claim], failure: str) -> str:
    recorded = next((claim.missing for claim in claims if claim.missing), "")
    return f"the proof lacks {recorded}" if recorded else shorten(failure.splitlines()[-1], 200)


def _is_open(formula: Expr) -> bool:
    """Whether an integral, an infinite sum or a term without a formula is left."""
    finite_words = (v.summed, v.entry, v.size, v.weigh)
    endless = any({total.lo, total.hi} & {sp.oo, -sp.oo} for total in formula.atoms(v.summed))
    return endless or not all(isinstance(term, finite_words) for term in formula.atoms(Term))
