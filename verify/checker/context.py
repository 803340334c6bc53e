"""What is known at one place in a derivation, and what follows from it by arithmetic."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.domain import conjuncts, gather, requirements
from theorems.vocabulary.abstract import Arbitrary
from theorems.vocabulary.built import FromFormula
from theorems.vocabulary.core import Aggregate, size
from theorems.vocabulary.distribution import pdf
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.logic import Quantifier, finite
from theorems.vocabulary.node import Law, substitute, unfold
from verify.checker import logic, normal
from verify.checker.algebra import Ratio
from verify.checker.binders import as_printed
from verify.checker.formulas import EFFORT, FALSE, GLANCE, TRUE, Formula, all_of, contradictory, is_flag
from verify.checker.world import Split, Unproved, World

_SHORT = 250  # characters: the facts that give signs and ranges


@dataclass(frozen=True)
class Context:
    world: World
    scope: frozenset[sp.Symbol]
    facts: frozenset[Formula] = frozenset()
    general: tuple[Boolean, ...] = ()  # the facts with quantifiers, to be used at particular values
    unread: tuple[Boolean, ...] = ()  # the facts whose terms are not yet known to be defined
    memo: dict[Any, Any] = field(default_factory=dict)
    effort: int = EFFORT

    @property
    def hasty(self) -> "Context":
        """The same context, for an attempt that has a fallback and so should fail fast."""
        return replace(self, effort=GLANCE)

    def prepare(self, expr: sp.Basic) -> Any:
        """The expression in primitives, with one name for the length that the pmvs share."""
        pmvs = self.world.pmvs
        return substitute(unfold(as_printed(expr)), {size(other): size(pmvs[0]) for other in pmvs[1:]})

    def normal(self, expr: sp.Expr) -> Ratio:
        """The value of a term. Raises `Unproved` unless it is real and finite here, or `Split` for cases."""
        if expr not in self.memo:
            try:
                self.memo[expr] = normal.form(self, expr)
            except ZeroDivisionError:
                raise Unproved(f"{expr} divides by zero") from None
        return self.memo[expr]

    def given(self, fact: Formula) -> "Context":
        return self if fact == TRUE else replace(self, facts=self.facts | {fact}, memo=dict(self.memo))

    def assume(self, *facts: Boolean) -> "Context":
        """This context with more facts. One that cannot be read yet is kept for later."""
        context, waiting = self, [*conjuncts(facts), *self.unread]
        while True:
            unread = []
            for fact in waiting:
                try:
                    formula = logic.translate(context.hasty if fact in self.unread else context, fact)
                    context = context.given(formula)._using(fact)
                except Unproved:
                    unread.append(fact)
                    if fact.has(Quantifier, finite):  # what its instances give must be seen to rest on it
                        context = context.given(self.world.flag(fact))
                if fact.has(Quantifier, finite) and fact not in context.general:
                    context = replace(context, general=(*context.general, fact))
            if len(unread) in (0, len(waiting)):
                return replace(context, unread=tuple(unread))
            waiting = unread

    def enter(self, measure: tuple[Any, ...], name: str) -> tuple["Context", sp.Symbol]:
        """A new variable at a typical point of the measure, and what is known there."""
        key = ("entered", measure, name, self.scope, self.facts, self.general)
        if key not in self.memo:
            self.memo[key] = self._entered(measure, name)
        inner, x = self.memo[key]
        return replace(inner, effort=self.effort), x

    def _entered(self, measure: tuple[Any, ...], name: str) -> tuple["Context", sp.Symbol]:
        kind, *over = measure
        for bound in over:
            self.require_sound(bound)
        x = self.world.variables.setdefault((name, kind == "integers", len(self.scope)), sp.Dummy(name))
        if kind == "integers":
            self.world.integers.add(x)
        inner = replace(self, scope=self.scope | {x}, general=(), unread=(), memo=dict(self.memo))
        inner = inner.assume(*map(self.prepare, _inside(x, measure)))
        # Each fact sees only the general facts before it, so reading its own sums cannot loop.
        for fact in self.general:
            inner = inner.hasty.assume(_instance(fact, x, measure))
            inner = replace(inner, general=(*inner.general, fact), effort=self.effort)
        return inner, x

    def at(self, *values: sp.Expr) -> "Context":
        """This context with its general facts applied to particular values."""
        context = self
        for value in values:
            self.require(finite(value))
            measure = ("integers" if self.is_integer(value) else "reals",)
            context = context.assume(
                *(_instance(logic.guarded(fact), value, measure) for fact in context.general)
            )
        return context

    def proves(self, goal: Boolean) -> bool:
        with suppress(Unproved):
            self.require(goal)
            return True
        return False

    def require(self, goal: Boolean | bool) -> None:
        """Raise `Unproved`, saying what remains, unless the goal follows from what is known."""
        for part in conjuncts([sp.sympify(goal)]):
            if ("proved", part) in self.memo:
                continue
            if isinstance(part, sp.Implies):
                logic.translate(self, part.args[0])
                self.assume(part.args[0]).require(part.args[1])
            elif isinstance(part, Quantifier) and not self.entails(logic.translate(self, part), GLANCE):
                inner, x = self.enter(part.measure, part.variable.name)
                inner.require(part.at(x))
            elif not self.entails(logic.translate(self, part), self.effort):
                raise Unproved(logic.shortfall(self, part))
            self.memo["proved", part] = True

    def require_sound(self, part: sp.Basic) -> None:
        """A bound must have a value, and a law must be one."""
        if isinstance(part, Law):
            if strange := part.atoms(FromFormula) - self.world.formula_laws:
                raise Unproved(f"{strange.pop()} is not known to be a distribution")
            self.require(self.prepare(sp.And(*gather(part, requirements))))
            for _, kind, parameter in () if isinstance(part, Arbitrary) else part.slots():
                self._require_parameter(kind, parameter)
        elif part not in (sp.oo, -sp.oo):
            self.require(finite(part))

    def _require_parameter(self, kind: Kind, value: sp.Basic) -> None:
        if isinstance(value, sp.Tuple):
            for item in value:
                self.require_sound(item)
        elif kind is Kind.PMV:
            if value not in self.world.pmvs:
                raise Unproved(f"{value} is not known to be {kind.value}")
        elif kind not in (Kind.VECTOR, Kind.BODY, Kind.VARIABLE):
            self.require_sound(value)
            if kind in (Kind.INTEGER, Kind.COUNT) and not self.is_integer(value):
                raise Unproved(f"{value} is not known to be an integer")

    def decide(self, condition: Boolean) -> bool:
        """Whether the condition holds here. Raises `Split` if that is not plain to see."""
        if ("decided", condition) not in self.memo:
            formula = logic.translate(self, condition)
            if not (truth := self.entails(formula, GLANCE)) and not self.entails(~formula, GLANCE):
                raise Split(condition)
            self.memo["decided", condition] = truth
        return self.memo["decided", condition]

    def case(self, condition: Boolean, truth: bool) -> "Context":
        """This context within one case of a `Split`."""
        formula = logic.translate(self, condition)
        context = self.given(formula if truth else ~formula)
        context = replace(context, memo={**context.memo, ("decided", condition): truth})
        return context._using(condition if truth else ~condition)

    def _using(self, fact: Boolean) -> "Context":
        """If the fact is an equation that gives a variable's value, put that in its place from now on."""
        if isinstance(fact, sp.Eq):
            with suppress(Unproved, Split):
                gap = self.normal(fact.lhs) - self.normal(fact.rhs)
                for atom in (
                    gap.atoms if all(isinstance(a.meaning, sp.Symbol | size) for a in gap.atoms) else ()
                ):
                    for value in (Ratio.of(atom) - gap * sign for sign in (1, -1)):
                        if atom not in value.atoms and (value.is_integer or not atom.integer):
                            kept = {k: v for k, v in self.memo.items() if _outlasts(k, atom.meaning)}
                            return replace(self, memo={**kept, atom.meaning: value})
        return self

    def is_integer(self, expr: sp.Expr) -> bool:
        with suppress(Unproved, Split):
            return self.normal(expr).is_integer
        return False

    def entails(self, goal: Formula, effort: int) -> bool:
        """Whether the facts imply the formula. The nearest facts are tried first."""
        if goal == TRUE or goal in self.facts:
            return True
        if is_flag(goal):  # only short facts can bear on it, but they may form a long chain
            short = [fact for fact in self.facts if len(fact.text) < 4 * _SHORT]
            return goal.names <= _names(self.facts) and contradictory([~goal, *short], GLANCE + 1)
        if len(goal.text) >= _SHORT and contradictory([~goal, *self.facts], GLANCE, linear=True):
            return True  # a long goal often just restates long facts, which are otherwise tried last
        return any(contradictory(chosen, effort) for chosen in self._widening(goal, thorough=effort > GLANCE))

    def _widening(self, goal: Formula, thorough: bool) -> Iterator[list[Formula]]:
        """Ever larger choices among the facts. Leaving some out can lose a proof, but never makes one."""

        def choose(
            facts: Iterable[Formula], seeds: Iterable[Formula], compare: bool = False
        ) -> list[Formula]:
            chosen = {~goal, *seeds}
            text = "".join(formula.text for formula in {goal, *facts})

            def guard(needed: frozenset[Formula]) -> Formula | None:
                cases = sorted(needed - self.facts)
                mentioned = all(case.text.removeprefix("(not ")[:-1] in text for case in cases)
                return all_of(cases) if mentioned else None

            chosen.update(self.world.about(_names(chosen), guard))
            names = _names(chosen)
            chosen.update(fact for fact in facts if fact.names <= names)
            return [*chosen, *(self.world.comparisons(names, guard) if compare else ())]

        def touching(facts: Collection[Formula]) -> list[Formula]:
            names = _names(choose((), ()))
            return [fact for fact in facts if fact.names & names or goal == FALSE]

        short = [fact for fact in self.facts if len(fact.text) < _SHORT]
        yield choose(short, ())
        yield choose(short, touching(short))
        if thorough:
            for compare in (False, True):
                for seeds in ((), touching(self.facts), self.facts):
                    yield choose(self.facts, seeds, compare)


def _outlasts(key: Any, variable: sp.Expr) -> bool:
    """Whether a remembered result is still the best once the variable has a value."""
    return key[0] != "formula" if isinstance(key, tuple) else not key.has(variable)


def _names(formulas: Iterable[Formula]) -> frozenset[str]:
    return frozenset().union(*(formula.names for formula in formulas))


def _between(x: sp.Expr, lo: sp.Expr, hi: sp.Expr, *, closed: bool) -> list[Boolean]:
    less = sp.Le if closed else sp.Lt
    return [less(a, b, evaluate=False) for a, b in ((lo, x), (x, hi)) if a != -sp.oo and b != sp.oo]


def _inside(x: sp.Symbol, measure: tuple[Any, ...]) -> list[Boolean]:
    """What holds at almost every point of the measure."""
    match measure:
        case ("integers" | "line" as kind, lo, hi):
            return _between(x, lo, hi, closed=kind == "integers")
        case ("law", law):
            bounds = _between(x, *law.support, closed=law.has_atoms) if law.dimension == 1 else []
            return bounds if law.has_atoms else [*bounds, pdf(law, x) > 0]
    return []


def _instance(fact: Boolean, x: sp.Expr, measure: tuple[Any, ...]) -> Boolean:
    """What a general fact says about x, a typical point of the measure."""
    if isinstance(fact, sp.And):
        return sp.And(*(_instance(part, x, measure) for part in fact.args))
    if isinstance(fact, sp.Implies):
        return sp.Implies(fact.args[0], _instance(fact.args[1], x, measure))
    if isinstance(fact, finite) and isinstance(fact.value, Aggregate):
        return _covered(fact.value.measure, x, measure, finite(fact.value.at(x)))
    if (
        isinstance(fact, finite)
        and not fact.value.is_Atom
        and (parts := logic.finite_parts(fact.value)) != fact
    ):
        return _instance(parts, x, measure)
    return _covered(fact.measure, x, measure, fact.at(x)) if isinstance(fact, Quantifier) else sp.true


def _covered(known: tuple[Any, ...], x: sp.Expr, measure: tuple[Any, ...], condition: Boolean) -> Boolean:
    """The condition at x, given that it holds almost everywhere under the known measure."""
    if known == measure or known == ("reals",):
        return condition
    diffuse = measure[0] == "line" or (
        measure[0] == "law" and not measure[1].has_atoms and measure[1].dimension == 1
    )
    if (known[0] == "line" and diffuse) or known[0] == measure[0] == "integers":
        return sp.Implies(sp.And(*_between(x, *known[1:], closed=not diffuse)), condition)
    return sp.true
