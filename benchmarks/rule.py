"""How many rules `analyze_rule` decides, and how fast: losses in real use, and generated rules."""

import csv
import random
import statistics
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import sympy as sp

from benchmarks.timing import Row, command_time
from verify import analyze_rule

CASES = Path(__file__).parent.parent / "tests" / "cases"
q, y = sp.symbols("q y")


class Case(NamedTuple):
    loss: str
    verdict: str
    given: tuple[str, ...] = ()


def listed(name: str) -> list[Case]:
    with (CASES / name).open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [Case(row["loss"], row["verdict"], tuple(filter(None, [row.get("given")]))) for row in rows]


def generated(count: int, seed: int) -> list[Case]:
    """Rules from random weight functions, half of them perturbed. Each verdict is known by construction."""
    rng = random.Random(seed)
    return [_case(rng, number) for number in range(count)]


def _case(rng: random.Random, number: int) -> Case:
    loss = sp.Add(*(_from_weight(_weight(rng)) for _ in range(rng.randint(1, 3))))
    tiny, c = sp.Rational(1, 10 ** rng.randint(2, 15)), sp.Rational(rng.randint(1, 96), 97)
    touching = _from_weight((q - c) ** 2 * (1 + rng.randint(0, 5) * q ** rng.randint(1, 3)))
    variants = [
        (loss, "strictly proper"),
        (loss + tiny * rng.choice([q, q**3, sp.exp(q), sp.sin(q), abs(q - c)]), "improper"),
        (loss + tiny * _from_weight(_weight(rng)) + 3 * y, "strictly proper"),
        (loss * (1 + tiny * y), "improper"),
        (touching, "strictly proper"),
        (touching - tiny * _from_weight(_weight(rng)), "improper"),
        (loss + sp.Piecewise((tiny * (c - y), q > c), (0, True)), "strictly proper"),
        (loss + sp.Piecewise((tiny, q > c), (0, True)), "improper"),
        (loss.subs(q, sp.Max(q, c)), "proper"),
        (loss + tiny * sp.Max(0, tiny - abs(q - c)), "improper"),
    ]
    loss, verdict = variants[number % len(variants)]
    return Case(str(loss), verdict)


def _weight(rng: random.Random) -> sp.Expr:
    m, n, k = rng.randint(0, 3), rng.randint(0, 3), rng.randint(1, 6)
    shapes = [
        q**m * (1 - q) ** n,
        q ** -sp.Integer(m) * (1 - q) ** -min(n, 1),
        q ** sp.Rational(rng.randint(-5, 9), rng.randint(2, 4)),
        sp.exp(rng.choice([-k, k]) * q),
        1 / (1 + k * q),
        1 / (1 + q**2),
        2 + sp.sin(k * q),
        -sp.log(q),
    ]
    return sp.Rational(rng.randint(1, 9), rng.randint(1, 9)) * rng.choice(shapes)


def _from_weight(weight: sp.Expr) -> sp.Expr:
    def antiderivative(f: sp.Expr) -> sp.Expr:
        found = sp.integrate(sp.expand(f), q)
        return found.replace(sp.log, lambda x: sp.log(x * sp.sign(x.subs(q, sp.S.Half))))

    return antiderivative(q * weight) - y * antiderivative(weight)


def _batch(task: str, cases: list[Case]) -> Row:
    seconds, right, wrong = [], 0, 0
    for case in cases:
        start = perf_counter()
        verdict = analyze_rule(case.loss, given=case.given).verdict
        seconds.append(perf_counter() - start)
        right += verdict == case.verdict
        wrong += verdict not in (case.verdict, "undecided")
    note = f"{right} of {len(cases)} decided, {wrong} wrong; slowest {max(seconds):.1f} s"
    return Row(f"analyze_rule, median of {task}", statistics.median(seconds), note=note)


def measure() -> Iterator[Row]:
    yield _batch("textbook rules and traps", listed("rules.tsv"))
    yield _batch("losses in real use", listed("losses.tsv"))
    yield _batch("further losses in real use", listed("more_losses.tsv"))
    yield _batch("generated rules", generated(100, seed=5150))
    yield Row("scoreproof rule, Brier score", command_time("rule", "(q - y)**2"))
    yield Row("scoreproof rule, focal loss", command_time("rule", listed("rules.tsv")[7].loss))
