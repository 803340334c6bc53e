"""The checks can fail: claims and derivations are damaged at random, and the layers must notice.

A mutant counts as false only once a witness is certified, so none that is still true is held against a layer.
`pytest -m slow -s tests/verify/test_mutations.py` covers the whole catalogue and prints the counts.
"""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import pytest
import sympy as sp

from numeric.precise import Truth, judge
from theorems import Cite, Claim, Have, InputError, Pointwise, first_order
from theorems.catalogue import paper_claims
from theorems.vocabulary.node import Node, exact, rebuild, substitute
from verify.checker import refute
from verify.checker.citing import name_of
from verify.checks import Options, certify_witness
from verify.checks.results import LAYERS
from verify.checks.verdicts import best_witness, run_layer
from verify.instances import Dice, Recipe

OPTIONS = Options(seconds=30, shrink=False)
TRUE = [claim for claim in paper_claims().values() if claim.expected != "refuted"]
REFUTED = [  # those that can be evaluated at other values
    claim
    for claim in paper_claims().values()
    if claim.expected == "refuted" and claim.domain.kinds and not claim.statement.has(first_order)
]
SAMPLE = ["kullback/eq-8", "kullback/theorem-3", "properization/theorem-1.1", "predictability/gap-uniform"]


def sign(part):
    for term in part.args if part.is_Add else ():
        yield part - 2 * term


def constant(part):
    if part.is_Rational:
        yield part + 1


def term(part):
    """Drops a term, or doubles it, as a wrong entry of a matrix would."""
    for one in part.args if part.is_Add else ():
        yield from (part - one, part + one)


def arguments(part):
    slots = list(part.slots()) if isinstance(part, Node) and part.binding is None else []
    if len(slots) > 1 and slots[0][1] is slots[1][1] and part.args[0] != part.args[1]:
        yield part.func(part.args[1], part.args[0], *part.args[2:])


def inequality(part):
    if isinstance(part, sp.Ge | sp.Gt | sp.Le | sp.Lt):
        yield part.func(part.rhs, part.lhs, evaluate=False)


def equation(part):
    """Misses by a hair."""
    if isinstance(part, sp.Eq):
        yield sp.Eq(part.lhs, part.rhs + sp.Rational(1, 10**40), evaluate=False)


CHANGES = (sign, constant, term, arguments, inequality, equation)


def mutated(expr, change, generator):
    """The expression with one change, at a place chosen at random; None if there is no place for it."""

    def places(part, path=()):
        yield path, part
        for position, arg in enumerate(part.args):
            yield from places(arg, (*path, position))

    def put(part, path, new):
        if not path:
            return new
        return rebuild(part, [put(x, path[1:], new) if k == path[0] else x for k, x in enumerate(part.args)])

    everywhere = list(places(expr))
    for path, part in generator.sample(everywhere, len(everywhere)):
        with suppress(InputError, TypeError):
            if (options := list(change(part))) and (
                new := put(expr, path, generator.choice(options))
            ) != expr:
                return new
    return None


def statement_mutants(claim):
    generator = random.Random(claim.id)
    for change in CHANGES:
        if (statement := mutated(claim.statement, change, generator)) is not None:
            yield change.__name__, replace(claim, statement=statement)
    if stated := [*claim.given, *claim.added]:
        stated.pop(generator.randrange(len(stated)))
        yield "hypothesis", replace(claim, given=tuple(stated), added=())


def outcome(original, mutant):
    """What became of a mutant, and the layers that let it by although it is false."""
    try:
        mutant.domain  # noqa: B018
    except InputError:
        return "malformed", []
    evidence = {layer: run_layer(layer, mutant, OPTIONS) for layer in LAYERS}
    assert not [found.note for found in evidence.values() if "stopped with" in found.note]
    passed = [layer for layer in LAYERS if evidence[layer].status == "passed"]
    if evidence["precise"].vacuous and evidence["fuzz"].vacuous:
        return "no draw meets its hypotheses", []
    if (witness := best_witness(mutant, evidence)) is None:
        return "still proved" if "symbolic" in passed else "neither proved nor falsified", []
    assert "symbolic" not in passed, f"proved, but fails at {witness.values}: {mutant.statement}"
    if witness.values.keys() == original.domain.kinds.keys():
        assert not certify_witness(original, witness.values).certificate, "a true claim is refuted"
    return ("refuted", passed) if witness.certificate else ("fails, without a certificate", [])


def with_fact(step, fact):
    match step:
        case Have():
            return Have(fact, *step.steps, at=step.at)
        case Pointwise():
            return Pointwise(fact, *step.steps, variable=step.variable, under=step.under, tight=step.tight)
    return replace(step, fact=fact)


def derivation_mutants(claim):
    """Each with the steps, and the fact that the changed step would establish."""
    generator, steps = random.Random(claim.id), list(claim.steps)
    if not steps:
        return
    at = generator.randrange(len(steps))
    yield "step removed", steps[:at] + steps[at + 1 :], None
    for at in generator.sample(range(len(steps)), len(steps)):
        if not isinstance(steps[at], Cite):
            facts = (
                mutated(steps[at].fact, change, generator)
                for change in generator.sample(CHANGES, len(CHANGES))
            )
            if (fact := next((fact for fact in facts if fact is not None), None)) is not None:
                yield "step altered", [*steps[:at], with_fact(steps[at], fact), *steps[at + 1 :]], fact
                break
    for at, step in enumerate(steps):
        numbers = (
            {name_of(x): x for x, kind in step.result.domain.kinds.items() if kind.name == "REAL"}
            if isinstance(step, Cite)
            else {}
        )
        if numbers:
            name = generator.choice(sorted(numbers))
            values = {**step.values, name: -1 - exact(step.values.get(name, numbers[name])) ** 2}
            by_variable = {x: values[name_of(x)] for x in step.result.domain.kinds if name_of(x) in values}
            with suppress(InputError, TypeError):
                conditions = sp.And(
                    *(
                        substitute(h, {x: exact(v) for x, v in by_variable.items()})
                        for h in step.result.hypotheses
                    )
                )
                yield (
                    "side condition",
                    [*steps[:at], Cite(step.result, **values), *steps[at + 1 :]],
                    conditions,
                )
                return


def derivation_outcome(claim, steps, fact):
    """A derivation may survive a needless step's removal, or a change that leaves a step true."""
    if run_layer("symbolic", replace(claim, steps=steps), OPTIONS).status != "passed":
        return "rejected"
    if fact is not None:
        stated = Claim(id=claim.id, statement=fact, given=claim.hypotheses)
        assert run_layer("precise", stated, OPTIONS).status != "failed", f"a false step is accepted: {fact}"
    return "still a proof"


def campaign(claims):
    counts, missed = Counter(), []
    for claim in claims:
        for kind, mutant in statement_mutants(claim):
            fate, lenient = outcome(claim, mutant)
            counts["statement", fate] += 1
            missed += [(layer, claim.id, kind) for layer in lenient]
            print(f"{claim.id} | {kind} | {fate} | {' '.join(lenient)}", flush=True)
        for kind, steps, fact in derivation_mutants(claim) if claim.expected == "proved" else ():
            counts["derivation", fate := derivation_outcome(claim, steps, fact)] += 1
            print(f"{claim.id} | {kind} | {fate} |", flush=True)
    print(*(f"{count:5} {what}: {fate}" for (what, fate), count in sorted(counts.items())), *missed, sep="\n")
    return counts, missed


@pytest.mark.parametrize("id", SAMPLE)
def test_each_layer_alone_rejects_the_false_mutants(id):
    counts, missed = campaign([paper_claims()[id]])
    assert counts["statement", "refuted"]
    assert not missed


@pytest.mark.slow
def test_no_false_mutant_of_the_catalogue_is_proved():
    counts, missed = campaign(random.Random(0).sample(TRUE, len(TRUE)))
    assert counts["statement", "refuted"] > 2 * len(TRUE)
    assert counts["derivation", "rejected"] > len(TRUE) / 2
    assert len(missed) <= 0.05 * counts["statement", "refuted"]


@pytest.mark.parametrize("claim", REFUTED, ids=lambda claim: claim.id)
def test_a_wrong_witness_is_not_certified(claim):
    recipe, roll = Recipe(claim), random.Random(0).randrange
    drawn = filter(None, (recipe.draw(Dice(roll)) for _ in range(200)))
    innocent = next(
        values for values in drawn if judge(claim.statement, values, steps=20_000).truth >= Truth.NEARLY_TRUE
    )
    assert not refute(claim, innocent, claim.steps).proved
    assert not certify_witness(claim, innocent).certificate
