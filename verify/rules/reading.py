"""From the user's text to a `Rule`, refusing one that lacks a real value somewhere inside the simplex."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, TypeAlias

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from numeric.balls import compile_ball, holds
from theorems.claim import Claim
from theorems.domain import conjuncts, definedness, gather
from theorems.errors import InputError
from theorems.parser import Problem, read
from theorems.rules import BinaryRule, FamilyRule, PmvRule, Rule, Values, along, p, q, y
from theorems.search.proof import algebra
from theorems.search.rule import building
from theorems.search.rule.pieces import KINKED, at, pieces, switches
from theorems.vocabulary.core import size, weigh
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.logic import Quantifier, every, finite
from theorems.vocabulary.node import Law, exact, rebuild, substitute
from verify.prover.conditions import require_nonempty
from verify.rules.decision import accepted, attempt, is_cut_faithfully, on_reals
from verify.rules.hunt import lines
from verify.rules.points import GRID, SIMPLE, assignments, fraction, members, zeros

MOST_POWER = 1000
Source: TypeAlias = str | sp.Basic
Given: TypeAlias = Source | Iterable[Source]


def read_formula(source: Source, given: Given) -> Problem:
    """With plain symbols throughout, and with p for the pmv if there is one."""
    problem = read(source, given)
    if not isinstance(problem.expr, sp.Expr) or problem.expr.has(AppliedUndef):
        found = (
            "a condition; when(condition, 1) counts it" if isinstance(problem.expr, Boolean) else problem.expr
        )
        raise InputError(f"a rule must be a formula such as (q - y)**2 or -log(p[y]), not {found}")
    if any(power.exp.is_Rational and abs(power.exp) > MOST_POWER for power in problem.expr.atoms(sp.Pow)):
        raise InputError(f"a rule may hold no power above {MOST_POWER}")
    kinds = problem.domain.kinds
    vectors = [x for x, kind in kinds.items() if kind not in (Kind.REAL, Kind.INTEGER)]
    if len(vectors) > 1 or any(kinds[x] is not Kind.PMV for x in vectors):
        raise InputError(f"a rule may hold one pmv and no other vector, not {', '.join(map(str, vectors))}")
    if vectors and any(x.name == "i" for x in problem.expr.free_symbols):
        raise InputError(
            "i stands outside any sum; write p[y] for the outcome's entry, or rename the parameter"
        )
    names = {x: sp.Symbol(x.name) for x in kinds}
    if vectors and vectors[0].name != "p":
        if p in names.values():
            raise InputError(f"call the pmv p, and give the parameter p another name than {vectors[0]}")
        names[vectors[0]] = p

    def renamed(conditions: Iterable[Boolean]) -> tuple[Boolean, ...]:
        return conjuncts(substitute(condition, names) for condition in conditions)

    kinds = {names[x]: kind for x, kind in kinds.items()}
    domain = replace(problem.domain, kinds=kinds, conditions=renamed(problem.domain.conditions))
    return Problem(substitute(problem.expr, names), renamed(problem.given), domain, renamed(problem.defined))


def rule_of(problem: Problem, family: Source | None = None) -> Rule:
    loss = problem.expr
    if any(y in condition.free_symbols for condition in problem.given):
        raise InputError("a condition may limit the parameters or the forecast, but not the outcome y")
    needed = [condition for condition in problem.domain.conditions if y not in condition.free_symbols]
    given = conjuncts([*problem.given, *needed])
    rule: Rule
    if family is not None or loss.has(Law):
        rule = _family_rule(loss, given, family)
    elif problem.domain.kinds.get(p) is Kind.PMV:
        if q in loss.free_symbols:
            raise InputError(
                "a rule is written in q or in a pmv p, not in both; give a parameter another name"
            )
        rule = PmvRule(loss, given)
    else:
        rule = BinaryRule(_weighed(loss), given)
        if not loss.has(q) and (names := ", ".join(map(str, rule.parameters))):
            raise InputError(f"a binary rule is written in the forecast q and the outcome y, not in {names}")
    if strays := sp.Tuple(*problem.given).free_symbols - loss.free_symbols - rule.written.free_symbols:
        raise InputError(f"the rule has no {', '.join(sorted(map(str, strays)))}")
    rule = rule.within(*(c for c in problem.defined if c.free_symbols <= set(rule.parameters)))
    require_nonempty(Problem(loss, conjuncts([rule.allowed]), problem.domain, ()))
    return rule


def require_defined(rule: Rule, problem: Problem) -> None:
    """Raise `InputError` with a place where the rule, as it was written, has no real value."""
    written = [condition for condition in problem.defined if not condition.has(y, Quantifier)]
    if isinstance(rule, FamilyRule):
        names = (*rule.written, *rule.parameters)
        for condition in (c for c in written if c.free_symbols <= set(names)):
            for point in assignments(names, (*rule.given, ~condition), 1):
                place = ", ".join(f"{name} = {value}" for name, value in point.items())
                raise InputError(
                    f"the rule is undefined or not real at {place}; give the range of the forecasts"
                )
    elif not _surely_defined(rule, written):
        for member in chain(members(rule), _members_at_risk(rule)):
            _probe(rule.at(member), [substitute(c, member) for c in written], member)


def built(entropy: Source | None, weight: Source | None, given: Given, timeout: float) -> sp.Expr:
    """The loss with this entropy or this weight function. A binary one may be written in q or in p."""
    problem = read_formula(weight if entropy is None else entropy, given)
    formula, on_pmvs = problem.expr, problem.domain.kinds.get(p) is Kind.PMV
    if y in formula.free_symbols or formula.has(Law) or (on_pmvs and entropy is None):
        raise InputError(
            f"expected a formula in the probability q{', or in a pmv p' * (weight is None)}, not {formula}"
        )
    if on_pmvs:
        return building.from_pmv_entropy(formula)
    if not formula.has(q):
        problem = read_formula(substitute(formula, {p: q}), [substitute(c, {p: q}) for c in problem.given])
    require_defined(function := rule_of(problem), problem)
    assert isinstance(function, BinaryRule)
    parts = pieces(function, members(function)[0]) if is_cut_faithfully(function) else ()
    if entropy is not None:
        loss = attempt(lambda: building.from_entropy(function, parts), timeout)
    elif parts:
        loss = attempt(lambda: building.from_weight(parts), timeout)
    else:
        hint = "; give the range of the parameters" if function.parameters else ""
        raise InputError(f"no formula was found for the places where {formula} changes its case{hint}")
    if loss is None:
        raise InputError(f"no rule could be built from {formula}")
    return loss


def _family_rule(loss: sp.Expr, given: tuple[Boolean, ...], family: Source | None) -> FamilyRule:
    laws = loss.atoms(Law)
    outermost = [law for law in laws if not any(other != law and other.has(law) for other in laws)]
    if family is None and len(outermost) > 1:
        raise InputError("the score holds several distributions; name the family of forecasts")
    named = read(outermost[0] if family is None else family)
    if (
        not isinstance(law := named.expr, Law)
        or y in law.free_symbols
        or not law.free_symbols & loss.free_symbols
    ):
        raise InputError(
            f"forecasts must be a family in the rule's variables, such as Normal(mu, sigma), not {law}"
        )
    return FamilyRule(loss, conjuncts([*given, *named.domain.conditions]), law=law)


def _weighed(expr: sp.Basic) -> sp.Basic:
    """With 0 log 0 = 0 in y*log(y/q) and its like."""
    expr = rebuild(expr, [_weighed(arg) for arg in expr.args])
    if expr.is_Mul and any(isinstance(factor, sp.log) and factor.has(y) for factor in expr.args):
        weights, rest = sp.sift(
            expr.args, lambda f: f.free_symbols == {y} and bool(f.is_polynomial(y)), binary=True
        )
        return weigh(sp.Mul(*weights), sp.Mul(*rest))
    return expr


def _surely_defined(rule: Rule, written: list[Boolean]) -> bool:
    if isinstance(rule, BinaryRule):
        return bool(accepted(on_reals(sp.And(finite(rule.hit), finite(rule.miss), *written), [rule.allowed])))
    statement = every(finite(rule.loss), y, 0, size(p) - 1) & sp.And(*written)
    return bool(accepted(Claim(id="rule/defined", statement=statement, given=rule.given)))


def _members_at_risk(rule: Rule) -> Iterator[Values]:
    """Members in which a denominator, or the argument of a root or a logarithm, changes its sign."""
    for event, _ in lines(rule) if rule.parameters else ():
        for gap in _limits(sp.Tuple(event.hit, event.miss)):
            ends = [at(gap, sp.Rational(k, 2)) for k in range(3)]
            for change in (a * b for a, b in pairwise(ends) if gap.has(q)):
                if algebra.has_value(change) and change.free_symbols <= set(rule.parameters):
                    yield from members(rule.within(sp.Lt(change, 0, evaluate=False)), 1)[:1]


def _limits(expr: sp.Basic) -> Iterator[sp.Expr]:
    return (gap for need in conjuncts(gather(expr, definedness)) for gap in switches(need))


def _probe(rule: Rule, written: list[Boolean], member: Values) -> None:
    for event, line in lines(rule, thorough=True):
        forecast = q if line is None else along(*line, q)
        conditions = [rule.put(condition, forecast) for condition in written]
        for x, outcomes in _undefined(event, conditions):
            place = f"q = {_shown(x)}" if line is None else f"p = [{', '.join(map(_shown, along(*line, x)))}]"
            places = [place, *[f"y = {outcomes[0]}"] * (line is None and len(outcomes) == 1)]
            places += [f"{name} = {value}" for name, value in member.items()]
            hint = "; give the range of the parameters" if member else ""
            raise InputError(f"the rule is undefined or not real at {', '.join(places)}{hint}")


def _shown(x: Any) -> str:
    return str(x) if x.q < 10**20 else f"{sp.N(x, 12)}..."


def _undefined(rule: BinaryRule, written: list[Boolean]) -> Iterator[tuple[sp.Rational, list[int]]]:
    """Forecasts at which the rule has no real value, each with the outcomes at fault."""
    losses = (rule.miss, rule.hit)
    needs = [sp.And(*written, *gather(loss, definedness)) for loss in losses]
    admitted = compile_ball(rule.allowed, [q])

    def failures(points: Iterable[Any]) -> Iterator[tuple[sp.Rational, list[int]]]:
        for x in points:
            if admitted.holds([x]) and (outcomes := [k for k in (0, 1) if _fails(losses[k], needs[k], x)]):
                yield exact(x), outcomes

    yield from failures(sorted(SIMPLE, key=lambda x: x.denominator))
    for piece in pieces(rule, {}):
        lo, hi = fraction(piece.lo), fraction(piece.hi)
        marks = {lo, hi}
        for need in conjuncts([*written, *gather(sp.Tuple(piece.hit, piece.miss), definedness)]):
            gaps = (gap for gap in switches(need) if gap.free_symbols == {q})  # not under an integral
            found = [x for gap in gaps for x in zeros(gap, lo, hi)]
            marks.update(found)
            yield from failures(found)
            if isinstance(need, sp.Ne | sp.Gt | sp.Lt) and not need.has(*KINKED):
                yield from ((exact(x), [0, 1]) for x in found)  # a zero that is irrational
        yield from failures([lo, hi, *((a + b) / 2 for a, b in pairwise(sorted(marks)))])
    yield from failures(GRID)


def _fails(loss: sp.Expr, need: Boolean, x: Any) -> bool:
    if holds(need, {q: x}) is False:
        return True
    if loss.has(sp.nan, sp.zoo, sp.I) or not compile_ball(loss, [q])([x]).is_finite():
        value = substitute(loss, {q: exact(x)})
        return value.has(sp.nan, sp.zoo, sp.I, sp.oo, -sp.oo)
    return False
