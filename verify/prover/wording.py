"""A decision in words."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import TYPE_CHECKING

import sympy as sp
from sympy.logic.boolalg import Boolean
from sympy.printing.str import StrPrinter

from numeric.balls import compile_ball
from theorems.claim import Cite, Pointwise, Step
from theorems.deadline import OutOfTime, within
from theorems.parser import Problem
from theorems.search.proof.goal import Goal
from theorems.vocabulary.built import FromFormula
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.logic import same
from verify.checker import replay

if TYPE_CHECKING:
    from verify.prover.verdict import Decision

_MEANINGS = {
    "supported": "No counterexample was found, and no proof.",
    "undecided": "No proof was found, and too few points could be evaluated to support it.",
}
_RANGES = {Kind.REAL: "real", Kind.INTEGER: "integer", Kind.PMV: "strictly positive pmv, of length 2 or more"}


class _Text(StrPrinter):
    """Prints what the parser reads back. There, E is a variable."""

    def _print_Exp1(self, _: sp.Basic) -> str:
        return "exp(1)"

    def _print_Relational(self, relation: sp.Basic) -> str:
        return f"{self._print(relation.lhs)} {relation.rel_op} {self._print(relation.rhs)}"

    def _print_Not(self, denial: sp.Not) -> str:
        inner = denial.args[0]
        return "{} != {}".format(*inner.args) if isinstance(inner, same) else super()._print_Not(denial)


def text(value: object) -> str:
    return _Text().doprint(value)


def lines(decision: "Decision") -> Iterator[str]:
    yield f"{decision.verdict}: {text(decision.statement)}"
    for kind in Kind:
        if names := [str(x) for x, own in decision.variables.items() if own is kind]:
            shared = " (the same for each)" * (kind is Kind.PMV and len(names) > 1)
            yield f"  for {', '.join(names)}: {_RANGES.get(kind, kind.value)}{shared}"
    yield from (f"  where {text(condition)}" for condition in decision.assumed)
    if decision.witness:
        yield "It fails at"
        yield from (f"  {x} = {_shown(value)}" for x, value in decision.witness.items())
    if decision.witness is not None and decision.statement.is_Relational:
        with suppress(OutOfTime):
            yield within(2, lambda: _sides(decision))
    if decision.cited:
        yield f"The proof cites: {'; '.join(decision.cited)}."
    yield from filter(None, [_MEANINGS.get(decision.verdict), *decision.notes])


def json_fields(decision: "Decision") -> dict[str, object]:
    def listed(value: sp.Basic) -> object:
        return list(map(listed, value)) if isinstance(value, sp.Tuple) else text(value)

    witness = decision.witness
    return {
        "verdict": decision.verdict,
        "witness": None if witness is None else {x.name: listed(value) for x, value in witness.items()},
        "statement": text(decision.statement),
        "variables": {str(x): kind.name.lower() for x, kind in decision.variables.items()},
        "assumed": list(map(text, decision.assumed)),
        "cited": decision.cited,
        "notes": decision.notes,
    }


def outline(steps: Sequence[Step], assumed: tuple[Boolean, ...], indent: str = "  ") -> Iterator[str]:
    """A derivation as a tree: each fact, and under it the steps that lead to it."""
    for step in steps:
        if not isinstance(step, Cite):
            yield f"{indent}{'term by term, ' * isinstance(step, Pointwise)}{text(step.fact)}"
            yield from outline(getattr(step, "steps", ()), assumed, indent + "  ")
            continue
        values = ", ".join(f"{name} = {text(value)}" for name, value in step.values.items())
        lemma, at = step.result, f", at {values}" if values else ""
        if not isinstance(lemma, Goal):
            yield f"{indent}by {lemma.title or lemma.id}{at}"
            continue
        more = ", ".join(text(condition) for condition in lemma.given if condition not in assumed)
        yield f"{indent}{text(lemma.statement)}{f' if {more}' if more else ''}{at}"
        yield from outline(lemma.steps, lemma.given, indent + "  ")


def assumptions(problem: Problem) -> tuple[Boolean, ...]:
    """The hypotheses, less those on definedness that plainly follow from the others."""
    goal = Goal.within(problem, sp.true)
    kept = list(goal.given)

    def trim() -> None:
        for condition in reversed(goal.given):
            others = [other for other in kept if other != condition]
            if condition not in problem.given and replay(goal.but(condition, others)).proved:
                kept.remove(condition)

    with suppress(OutOfTime):
        within(1, trim)
    return tuple(kept)


def cautions(problem: Problem) -> Iterator[str]:
    """Where the statement may not mean what its author does."""
    kinds = problem.domain.kinds
    names = {str(x) for x, kind in kinds.items() if kind in (Kind.REAL, Kind.INTEGER)}
    pmv = next((x for x, kind in kinds.items() if kind is Kind.PMV), None)
    if pmv is not None and "N" in names:
        yield f"N is an ordinary variable here, not the number of outcomes. For that, write len({pmv})."
    for name in sorted(names & {"E", "e"}):
        yield f"{name} is an ordinary variable here. For Euler's number, write exp(1)."
    for law in sp.ordered(problem.expr.atoms(FromFormula)):
        yield f"It is assumed that {law} is a distribution."


def _shown(value: sp.Basic) -> str:
    """A long run of equal entries is written as Python would repeat a list."""
    if not isinstance(value, sp.Tuple):
        return text(value)
    if len(value) <= 8:
        return f"[{', '.join(map(_shown, value))}]"
    return " + ".join(
        f"[{_shown(item)}] * {len(list(run))}".removesuffix(" * 1") for item, run in groupby(value)
    )


def _sides(decision: "Decision") -> str:
    witness, (left, right) = dict(decision.witness or ()), decision.statement.args
    sides = [compile_ball(side, list(witness)).enclose(list(witness.values())) for side in (left, right)]
    shown = [
        "0" if side.contains(0) and side.is_finite() else side.str(12, radius=False).strip("[]")
        for side in sides
    ]
    if shown[0] != shown[1]:
        return f"The left side is {shown[0]} and the right side is {shown[1]}."
    gap = compile_ball(left - right, list(witness)).enclose(list(witness.values()), 16)
    apart = f", and left - right is {gap.str(3, radius=False)}" if gap.is_finite() and gap != 0 else ""
    return f"Both sides are {'about ' * bool(apart)}{shown[0]}{apart}."
