"""What one replay shares between its scopes: the atoms, and what is true of them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

import sympy as sp

from verify.checker.algebra import Atom, Ratio
from verify.checker.binders import canonical
from verify.checker.formulas import FALSE, Formula, all_of, positivity, sign_is


class Unproved(Exception):
    """The checker could not establish something that a step needs."""


class NotFinite(Unproved):
    """A term may be infinite."""


class Split(Exception):
    """A term cannot be read until this condition is settled one way or the other."""

    def __init__(self, condition: sp.Basic) -> None:
        self.condition = condition


class Point(NamedTuple):
    """A function's value at some arguments."""

    arguments: tuple[Ratio, ...]
    value: Ratio


# Given the facts under which a lemma was found, what it must still be conditioned on; None to leave it out.
Guard = Callable[[frozenset[Formula]], Formula | None]


@dataclass
class World:
    pmvs: list[sp.Symbol] = field(default_factory=list)
    integers: set[sp.Symbol] = field(default_factory=set)
    formula_laws: set[sp.Basic] = field(default_factory=set)  # those that the claim itself takes to be laws
    atoms: dict[sp.Expr, Atom] = field(default_factory=dict)
    flags: dict[sp.Basic, Formula] = field(default_factory=dict)
    variables: dict[tuple[Any, ...], sp.Symbol] = field(default_factory=dict)
    lemmas: dict[str, set[tuple[frozenset[Formula], Formula]]] = field(
        default_factory=lambda: defaultdict(set)
    )
    graphs: dict[tuple[Any, str], dict[Any, Point]] = field(default_factory=lambda: defaultdict(dict))

    def atom(self, meaning: sp.Expr, **traits: Any) -> tuple[Atom, bool]:
        """The atom with this meaning, and whether it is new."""
        key = canonical(meaning)
        if new := key not in self.atoms:
            self.atoms[key] = atom = Atom(meaning, **traits)
            if atom.positive:
                self.note(atom, positivity(atom.name))
        return self.atoms[key], new

    def flag(self, proposition: sp.Basic) -> Formula:
        """A name for a proposition that z3 cannot look inside."""
        name = f"b{len(self.flags)}"
        return self.flags.setdefault(canonical(proposition), Formula(name, frozenset([name])))

    def note(self, atom: Atom, lemma: Formula, facts: frozenset[Formula] = frozenset()) -> None:
        """Record something that is true of an atom wherever the facts hold."""
        self.lemmas[atom.name].add((facts, lemma))

    def plot(self, function: Any, shape: str, point: Point, facts: frozenset[Formula]) -> None:
        """Record a point that is on a function's graph wherever the facts hold."""
        place = tuple(ratio.key for ratio in (*point.arguments, point.value))
        self.graphs[function, shape][place, facts] = point

    def about(self, names: frozenset[str], guard: Guard) -> list[Formula]:
        """The lemmas on these atoms, and on the atoms that those mention."""
        found: dict[Formula, set[Formula]] = {}
        seen: set[str] = set()
        while waiting := names - seen:
            seen |= waiting
            for facts, lemma in (item for name in waiting for item in self.lemmas.get(name, ())):
                if (condition := guard(facts)) is not None:
                    found.setdefault(lemma, set()).add(condition)
                    names |= lemma.names
        return [~all_of(~case for case in sorted(cases)) >> lemma for lemma, cases in found.items()]

    def comparisons(self, names: frozenset[str], guard: Guard) -> list[Formula]:
        """Equal arguments give equal values, and a monotone function keeps their order."""
        found = []
        for (_, shape), points in self.graphs.items():
            near: dict[Any, tuple[Point, Formula]] = {}
            for (place, facts), point in points.items():
                if {atom.name for atom in point.value.atoms} <= names and (
                    condition := guard(facts)
                ) is not None:
                    near[place] = point, condition | near.get(place, (point, FALSE))[1]
            for (first, one), (second, other) in combinations(near.values(), 2):
                found.append((one & other) >> _compared(first, second, shape))
        return found


def _compared(first: Point, second: Point, shape: str) -> Formula:
    gaps = [a - b for a, b in zip(first.arguments, second.arguments, strict=True)]
    rise = first.value - second.value
    equal = all_of(sign_is(gap, "=") for gap in gaps)
    lemmas = [equal >> sign_is(rise, "=")]
    if shape == "pmv":
        lemmas.append(equal | sign_is(first.value + second.value - 1, "<="))
    elif shape:
        lemmas += [
            sign_is(gaps[-1], ">") >> sign_is(rise, shape),
            sign_is(gaps[-1], "<") >> sign_is(-rise, shape),
        ]
    return all_of(lemmas)
