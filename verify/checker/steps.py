"""Replays a derivation, one step at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import sympy as sp
from sympy.logic.boolalg import Boolean

from numeric.balls import holds
from theorems import textbook
from theorems.claim import Cite, Claim, Enclose, Have, Pointwise, Step
from theorems.domain import conjuncts, gather, requirements
from theorems.plans import Integrate
from theorems.vocabulary.built import FromFormula
from theorems.vocabulary.core import Aggregate, size
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.logic import Quantifier, every, finite, forall
from theorems.vocabulary.node import Law, exact, substitute, unfold
from verify.checker import integration, logic
from verify.checker.binders import as_printed, plain
from verify.checker.citing import check_values, instance, name_of
from verify.checker.context import Context
from verify.checker.pointwise import integrated
from verify.checker.world import Split, Unproved, World

BALL_ARITHMETIC = "Ball arithmetic (Arb)"
Names = dict[Any, Any]


@dataclass(frozen=True)
class Replay:
    """Whether a derivation holds, the textbook results that it rests on, and where it fails if not."""

    proved: bool
    cited: tuple[str, ...] = ()
    failure: str = ""


_replays: WeakKeyDictionary[Claim, Replay] = WeakKeyDictionary()


def replay(claim: Claim) -> Replay:
    """Check that the claim's steps derive its statement from its hypotheses, for all values."""
    if claim not in _replays:
        _replays[claim] = _attempt(claim.statement, lambda run: run.prove(claim))
    return _replays[claim]


def refute(claim: Claim, witness: Names, steps: Sequence[Step] = ()) -> Replay:
    """Check that the witness meets the claim's hypotheses and that the statement fails there."""
    return _attempt(sp.Not(claim.statement), lambda run: run.disprove(claim, witness, steps))


def context_of(claim: Claim) -> Context:
    """What is known before the claim's first step."""
    return _opening(claim)[0]


def _opening(claim: Claim) -> tuple[Context, Names]:
    kinds = claim.domain.kinds
    numbers = [variable for variable, kind in kinds.items() if kind in (Kind.REAL, Kind.INTEGER)]
    # sympy's own assumptions are shed; those that state a range are among the hypotheses.
    names = {x: sp.Dummy(x.name) for x in numbers if x.assumptions0 != {"commutative": True}}
    stated = substitute(as_printed(sp.Tuple(claim.statement, *claim.hypotheses)), names)
    world = World(
        pmvs=[variable for variable, kind in kinds.items() if kind is Kind.PMV],
        integers={names.get(x, x) for x in numbers if kinds[x] is Kind.INTEGER},
    )
    context = Context(world, frozenset(names.get(x, x) for x in numbers))
    world.formula_laws = {context.prepare(law) for law in stated.atoms(FromFormula)}
    return context.assume(*(size(p) >= 2 for p in world.pmvs[:1]), *map(context.prepare, stated[1:])), names


def _attempt(goal: Boolean, work: Callable[["_Run"], None]) -> Replay:
    run = _Run()
    try:
        work(run)
    except (Unproved, Split, ValueError, TypeError, RecursionError) as error:
        step = f"step {'.'.join(map(str, run.path))}: {run.current}" if run.path else "after the last step"
        return Replay(False, failure=f"goal: {goal}\n{step}\n{error}")
    return Replay(True, tuple(run.cited))


@dataclass
class _Run:
    cited: dict[str, None] = field(default_factory=dict)
    path: list[int] = field(default_factory=list)
    current: Boolean | str = ""

    def prove(self, claim: Claim) -> None:
        context, names = _opening(claim)
        self.run(context, claim.steps, names, context.prepare(substitute(as_printed(claim.statement), names)))

    def disprove(self, claim: Claim, witness: Names, steps: Sequence[Step]) -> None:
        values = {
            variable: _exact(witness[variable]) for variable in claim.domain.kinds if variable in witness
        }
        if missing := [name_of(variable) for variable in claim.domain.kinds if variable not in values]:
            raise Unproved(f"the witness gives no value to {', '.join(missing)}")
        context = self.run(Context(World(), frozenset()), steps, values)
        check_values(context, claim, values)
        *hypotheses, statement = (
            context.prepare(substitute(logic.spelled_out(unfold(part)) if part.has(finite) else part, values))
            for part in as_printed(sp.Tuple(*claim.hypotheses, claim.statement))
        )
        for hypothesis in hypotheses:
            context.require(hypothesis)
        context.require(sp.Not(statement))

    def run(self, context: Context, steps: Sequence[Step], names: Names, goal: Boolean = sp.true) -> Context:
        """Replay the steps and then reach the goal. `names` says what the steps' symbols stand for."""
        outer = self.current
        for number, step in enumerate(steps, 1):
            self.path.append(number)
            self.current = f"cite {step.result.id}" if isinstance(step, Cite) else step.fact
            facts = self.conclusions(context, step, names)
            if number == len(steps) and goal in facts and goal is not sp.true:
                goal = sp.true  # reading a large fact back can cost more than its proof
            else:
                context = context.assume(*facts)
            self.path.pop()
        self.current = outer
        _conclude(context, goal)
        return context

    def conclusions(self, context: Context, step: Step, names: Names) -> list[Boolean]:
        def read(expr: Any, point: Names | None = None) -> Any:
            return None if expr is None else context.prepare(substitute(expr, names | (point or {})))

        match step:
            case Cite():
                return self.cite(context, step, names)
            case Have():
                self.have(context, read(step.fact), step, names)
            case Enclose():
                _enclose(context, as_printed(substitute(step.fact, names)))
                self.cited[BALL_ARITHMETIC] = None
            case Integrate():
                if any(condition.has(Quantifier, finite) for condition, _ in step.cases):
                    raise Unproved("the cases of an integral must be comparisons")
                integration.check(context, fact := read(step.fact), step)
                self.cited |= dict.fromkeys(integration.CITED)
                if isinstance(fact, sp.Eq) and isinstance(fact.lhs, Aggregate):
                    return [sp.Implies(finite(fact.rhs), finite(fact.lhs)), fact]
            case Pointwise():

                def inner(local: Context, x: sp.Symbol) -> tuple[Context, Boolean | None]:
                    point = {} if step.variable is None else {step.variable: x}
                    return self.run(local, step.steps, names | point), read(step.tight, point)

                return integrated(
                    context, read(step.fact), read(step.under), str(step.variable or "x"), inner
                )
            case _:
                raise Unproved(f"{step!r} is not a step")
        return [read(step.fact)]

    def have(self, context: Context, fact: Boolean, step: Have, names: Names) -> None:
        if isinstance(fact, sp.Implies):
            logic.translate(context, fact.args[0])
            self.have(context.assume(fact.args[0]), fact.args[1], step, names)
        elif isinstance(fact, Quantifier):
            inner, x = context.enter(fact.measure, fact.variable.name)
            written = [own for own in step.fact.atoms(sp.Symbol) if plain(own) == fact.variable]
            self.have(inner, fact.at(x), step, names | dict.fromkeys([fact.variable, *written], x))
        else:
            context = self.run(context, step.steps, names)
            _conclude(context.at(*(context.prepare(substitute(value, names)) for value in step.at)), fact)

    def cite(self, context: Context, step: Cite, names: Names) -> list[Boolean]:
        result = step.result
        if result in textbook.RESULTS:
            self.cited[result.title] = None
        elif (lemma := replay(result)).proved:
            self.cited |= dict.fromkeys(lemma.cited)
        else:
            raise Unproved(f"{result.id} is not proved:\n{lemma.failure}")
        variables = {name_of(variable): variable for variable in result.domain.kinds}
        if strange := set(step.values) - set(variables):
            raise Unproved(f"{result.id} has no variable {', '.join(sorted(strange))}")
        values = {
            variable: _value(step.values.get(name, variable), names) for name, variable in variables.items()
        }
        for variable, value in list(values.items()):
            if isinstance(value, Law) and isinstance(variable, Law) and variable.dimension in values:
                values[variable.dimension] = value.dimension
        premises, statement = instance(context, result, values)
        _conclude(context, *premises)
        return [*conjuncts(premises), statement]


def _enclose(context: Context, fact: Boolean) -> None:
    if fact.has(finite):  # to ball arithmetic, exp(-oo) is finite
        raise Unproved("to show that a term is finite, enclose a bound on it")
    if holds(fact, definition=True) is not True:
        raise Unproved("ball arithmetic does not show it")
    # Outside its domain a word may mean something else to ball arithmetic, as an integral from 1 to 0 does.
    for condition in conjuncts(gather(fact, requirements)):
        if holds(condition, definition=True) is not True:
            context.require(context.prepare(condition))


def _conclude(context: Context, *goals: Boolean) -> None:
    for goal in conjuncts(goals):
        if not context.hasty.proves(goal):
            universal = any(fact.has(forall, every) for fact in context.general)
            context.at(*sp.ordered(goal.free_symbols & context.scope) if universal else ()).require(goal)
        context = context.assume(goal) if len(goals) > 1 else context


def _exact(value: Any) -> Any:
    return value if isinstance(value, type) else exact(value)


def _value(value: Any, names: Names) -> Any:
    """A cited variable's value, with the step's own symbols replaced by what they stand for."""
    if isinstance(value, sp.Lambda):
        own = {x: sp.Dummy(x.name) for x in value.variables}
        return sp.Lambda(tuple(own.values()), substitute(exact(value.expr), names | own))
    return names.get(value, value) if isinstance(value, type) else substitute(exact(value), names)
