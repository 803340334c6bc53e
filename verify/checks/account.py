"""A checked claim as a reader wants it: statement, hypotheses, proof, witness and evidence.

Formulas stay sympy objects here, so that the terminal and the report can each print them their own way.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import mpmath
import sympy as sp

from theorems import textbook
from theorems.claim import Cite, Claim, Enclose, Have, Pointwise, Step
from theorems.domain import conjuncts
from theorems.plans import Integrate
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.logic import every
from theorems.vocabulary.node import exact, substitute
from verify.checker.citing import name_of
from verify.checks.notation import Notation
from verify.checks.results import ClaimResult, Evidence, Witness
from verify.checks.selection import lemmas
from verify.instances.reading import dimensions

_METHODS = {
    Have: "",
    Pointwise: "Term by term",
    Enclose: "By ball arithmetic",
    Integrate: "By antiderivatives",
}


@dataclass(frozen=True)
class Line:
    """One step of a proof: a fact, how it is obtained, and the steps inside it."""

    number: str
    fact: sp.Basic | None  # None where another claim is cited, which is stated in its own place
    method: str
    values: dict[str, sp.Basic]  # that a cited result's variables take
    why: str
    inner: tuple["Line", ...]
    cites: Claim | None = None


@dataclass(frozen=True)
class Account:
    claim: Claim
    variables: dict[str, tuple[str, ...]]  # the names of each kind
    hypotheses: tuple[tuple[sp.Basic, bool], ...]  # each with whether it was added to the source's
    requirements: tuple[sp.Basic, ...]  # of the terms that it uses, where the hypotheses leave them open
    conclusions: tuple[sp.Basic, ...]
    proof: tuple[Line, ...]  # of the statement or, if the claim records a witness, of its failure
    lemmas: tuple["Account", ...]  # that the proof needs and the catalogue does not list

    def formulas(self) -> Iterator[sp.Basic]:
        def facts(lines: Sequence[Line]) -> Iterator[sp.Basic]:
            for line in lines:
                yield from [] if line.fact is None else [line.fact]
                yield from facts(line.inner)

        yield from (*self.conclusions, *(h for h, _ in self.hypotheses), *facts(self.proof))


def account_of(claim: Claim, *, with_lemmas: bool = True) -> Account:
    added, stated = conjuncts(claim.added), conjuncts([*claim.given, *claim.added])
    own = dict.fromkeys(lemma for lemma in lemmas(claim.steps) if with_lemmas and not lemma.source)
    return Account(
        claim,
        _variables(claim),
        tuple((h, h in added) for h in stated),
        _left_open(claim.hypotheses, stated),
        conjuncts([claim.statement]) or (claim.statement,),
        _lines(claim.steps, ""),
        tuple(account_of(lemma, with_lemmas=False) for lemma in own),
    )


def _left_open(requirements: Sequence[sp.Basic], stated: Sequence[sp.Basic]) -> tuple[sp.Basic, ...]:
    """The requirements that do not plainly follow from a hypothesis or from one another."""
    kept = list(requirements)
    for one in reversed(requirements):
        kept.remove(one)
        if _is_idle(one) or any(_covers(other, one) for other in (*stated, *kept)):
            continue
        kept.append(one)
    return tuple(one for one in requirements if one in kept)


def _is_idle(requirement: sp.Basic) -> bool:
    """Whether it only says that an index stays within its own range."""
    if not isinstance(requirement, every):
        return False
    body, index, lo, hi = requirement.args
    wanted = sp.And.make_args(body.args[1] if isinstance(body, sp.Implies) else body)
    return all(_covers(index >= lo, part) or _covers(index <= hi, part) for part in wanted)


def _covers(hypothesis: sp.Basic, requirement: sp.Basic) -> bool:
    """Whether the one plainly implies the other, as x > 1 does 2*x >= 0."""
    if not all(isinstance(c, sp.Ge | sp.Gt | sp.Le | sp.Lt) for c in (hypothesis, requirement)):
        return hypothesis == requirement
    if "=" not in hypothesis.rel_op and _gap(requirement).as_base_exp()[0] == _gap(hypothesis):
        return True  # a power of what is positive
    slack = _gap(requirement) - _gap(hypothesis)
    strict = "=" not in hypothesis.rel_op or "=" in requirement.rel_op
    return slack.is_Rational and bool(slack > 0 or (slack == 0 and strict))


def _gap(inequality: sp.Basic) -> sp.Expr:
    """The greater side less the lesser, without a positive constant factor."""
    gap = inequality.gts - inequality.lts
    factor, rest = gap.as_independent(*gap.free_symbols, as_Add=False)
    return rest if gap.free_symbols and factor.is_positive else gap


def _variables(claim: Claim) -> dict[str, tuple[str, ...]]:
    _, points = dimensions(claim)
    groups: dict[str, tuple[str, ...]] = {}
    for variable, kind in claim.domain.kinds.items():
        words = {Kind.PMV: "a strictly positive pmv, of any length from 2", Kind.BODY: "a function"}.get(
            kind, kind.value
        )
        if kind is Kind.LAW:
            words = "any distribution" if variable.has_atoms else "any distribution with a density"
            words += " on the line" if variable.dimension == 1 else f" in {variable.dimension} dimensions"
        elif variable in points:
            words = f"a point in {points[variable]} dimensions"
        groups[words] = (*groups.get(words, ()), name_of(variable))
    return groups


def _lines(steps: Sequence[Step], prefix: str) -> tuple[Line, ...]:
    return tuple(_line(step, f"{prefix}{number}") for number, step in enumerate(steps, 1))


def _line(step: Step, number: str) -> Line:
    if isinstance(step, Cite):
        result = step.result
        values = {name: x if isinstance(x, type) else exact(x) for name, x in step.values.items()}
        if result not in textbook.RESULTS:
            values = {name: x for name, x in values.items() if str(x) != name}
            return Line(number, None, f"By {result.id}", values, step.why or result.title, (), result)
        at = {x: values[name_of(x)] for x in result.domain.kinds if name_of(x) in values}
        return Line(number, substitute(result.statement, at), result.title, {}, step.why, (), result)
    method = _METHODS[type(step)]
    if isinstance(step, Pointwise) and step.tight is not None:
        method += f", with equality only where {Notation()(step.tight)}"
    return Line(number, step.fact, method, {}, step.why, _lines(getattr(step, "steps", ()), f"{number}."))


def findings(evidence: Evidence, *, briefly: bool = False) -> list[str]:
    """What one layer found, in lines of words. `briefly` leaves its witness out."""
    if evidence.status == "passed" and not evidence.instances:
        return ["the derivation holds"]
    if evidence.status == "passed":
        facts = [f"holds at {evidence.instances} instance{'s' * (evidence.instances != 1)}"]
        facts += [f"equal sides agree to {evidence.digits} digits"] * (evidence.digits is not None)
        facts += [f"least margin {mpmath.nstr(evidence.margin, 3)}"] * (evidence.margin is not None)
        return [
            "; ".join(facts + [f"{evidence.inconclusive} more not evaluated"] * bool(evidence.inconclusive))
        ]
    witness = described(evidence.witness) if evidence.witness and not briefly else []
    return [*evidence.note.splitlines(), *witness] or ["the statement fails"]


def described(witness: Witness, notation: Notation | None = None) -> list[str]:
    text = notation or Notation()
    values = ", ".join(f"{name_of(x)} = {text(value)}" for x, value in witness.values.items())
    lines = [f"fails at {values}" if values else "fails"]
    for relation, left, right, _ in witness.comparisons:
        lines += [f"wanted {text(relation)}", "but the two sides are {} and {}".format(*sides(left, right))]
    return lines


def sides(left: Any, right: Any) -> tuple[str, str]:
    """Two numbers, to ten digits or as many as tell them apart."""
    shown = ((mpmath.nstr(left, n), mpmath.nstr(right, n)) for n in (10, 20, 40, 80, 160))
    return next((pair for pair in shown if pair[0] != pair[1]), (mpmath.nstr(left, 10),) * 2)


def json_fields(result: ClaimResult) -> dict[str, Any]:
    def layer(evidence: Evidence) -> dict[str, Any]:
        margin = None if evidence.margin is None else mpmath.nstr(evidence.margin, 10)
        counts = {name: getattr(evidence, name) for name in ("instances", "inconclusive", "digits", "note")}
        return counts | {"margin": margin}

    names = ("id", "verdict", "expected", "symbolic", "precise", "fuzz", "cited")
    witness = result.witness and {
        "values": {name_of(x): Notation()(value) for x, value in result.witness.values.items()},
        "sides": [sides(left, right) for _, left, right, _ in result.witness.comparisons],
        "certificate": result.witness.certificate or None,
    }
    evidence = {name: layer(found) for name, found in result.evidence.items()}
    return {name: getattr(result, name) for name in names} | {"witness": witness, "evidence": evidence}
