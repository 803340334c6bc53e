"""Polynomial formulas over the reals, and z3 as their judge. Only `unsat` is ever believed."""

import operator
import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import z3
from flint import fmpq

from verify.checker.algebra import Atom, Ratio

# Counts of z3's own steps, so that a verdict does not depend on the machine's load.
GLANCE, EFFORT = 60_000, 1_500_000
_NAME = re.compile(r"\b[ab]\d+")
_NLSAT = z3.Tactic("qfnra-nlsat")


class Formula(NamedTuple):
    """SMT-LIB text, and the names in it: atoms start with `a`, and opaque propositions with `b`."""

    text: str
    names: frozenset[str] = frozenset()

    def __invert__(self) -> "Formula":
        return FALSE if self == TRUE else TRUE if self == FALSE else Formula(f"(not {self.text})", self.names)

    def __and__(self, other: "Formula") -> "Formula":
        return all_of([self, other])

    def __or__(self, other: "Formula") -> "Formula":
        return ~all_of([~self, ~other])

    def __rshift__(self, other: "Formula") -> "Formula":
        return ~self | other


TRUE, FALSE = Formula("true"), Formula("false")
_TESTS = {">": operator.gt, ">=": operator.ge, "=": operator.eq, "<=": operator.le, "<": operator.lt}


def is_flag(formula: Formula) -> bool:
    return formula.text[0] == "b"


def all_of(formulas: Iterable[Formula]) -> Formula:
    parts = [formula for formula in formulas if formula != TRUE]
    if FALSE in parts or len(parts) < 2:
        return FALSE if FALSE in parts else (parts or [TRUE])[0]
    return Formula(f"(and {' '.join(p.text for p in parts)})", frozenset().union(*(p.names for p in parts)))


def sign_is(value: Ratio, test: str) -> Formula:
    """The value compares with 0 in this way."""
    if not value.top:
        return TRUE if "=" in test else FALSE
    sign, texts, names = 1, [], set[str]()
    for part in [value.top] if test == "=" else [value.top, value.bottom]:
        used = [atom for atom, degree in zip(value.atoms, part.degrees(), strict=True) if degree > 0]
        monic = part / (lead := part.leading_coefficient())  # one text for all the ways of writing it
        sign *= 1 if lead > 0 else -1
        if not (all(atom.positive for atom in used) and all(c > 0 for c in monic.coeffs())):
            texts.append(_polynomial(monic, value.atoms))
            names.update(atom.name for atom in used)
    if not texts:
        return TRUE if _TESTS[test](sign, 0) else FALSE
    test = test if sign > 0 else test.translate(str.maketrans("<>", "><"))
    return Formula(f"({test} {_applied('*', texts)} 0.0)", frozenset(names))


def whole(value: Ratio) -> Formula:
    """What holds of an integer and not of every real: it is 0, or at least 1 away."""
    return sign_is(value + 1, "<=") | sign_is(value, "=") | sign_is(value - 1, ">=")


def is_root(atom: Atom, degree: int, base: Ratio) -> Formula:
    names = frozenset([atom.name, *(inner.name for inner in base.atoms)])
    return Formula(f"(= (*{f' {atom.name}' * degree}) {_polynomial(base.top, base.atoms)})", names)


def positivity(name: str) -> Formula:
    return Formula(f"(> {name} 0.0)", frozenset([name]))


def contradictory(formulas: Collection[Formula], effort: int, *, linear: bool = False) -> bool:
    """Whether z3 shows, within a count of its own steps, that the formulas cannot all hold."""
    # Numbered afresh, so that the same question has one text, and one answer, whatever came before it.
    used = sorted(
        frozenset().union(*(formula.names for formula in formulas)), key=lambda n: (n[0], int(n[1:]))
    )
    names = {name: f"{name[0]}{rank}" for rank, name in enumerate(used)}
    declared = (f"(declare-const {name} {'Real' if name[0] == 'a' else 'Bool'})" for name in names.values())
    texts = sorted(_NAME.sub(lambda found: names[found[0]], formula.text) for formula in formulas)
    return _unsatisfiable("".join([*declared, *(f"(assert {text})" for text in texts)]), effort, linear)


@lru_cache(maxsize=2**12)
def _unsatisfiable(script: str, effort: int, linear: bool) -> bool:
    # nlsat is complete but can drown in many variables, where linearising often succeeds at once.
    plans = [(z3.SimpleSolver if linear else _NLSAT.solver, effort)]
    if effort > GLANCE:
        plans = [(z3.SimpleSolver, GLANCE), *plans, (z3.SimpleSolver, effort // 4)]
    for make, steps in plans:
        solver = make()
        # z3 does not count the steps of all its work, and would answer Ctrl-C with `unknown`.
        solver.set(rlimit=steps, timeout=1000 + steps // 300, ctrl_c=False)
        if linear:
            solver.set("arith.nl", False)
        solver.from_string(script)
        if (answer := solver.check()) != z3.unknown:
            return bool(answer == z3.unsat)
    return False


def _applied(operation: str, texts: list[str]) -> str:
    return texts[0] if len(texts) == 1 else f"({operation} {' '.join(texts)})"


def _number(number: fmpq) -> str:
    size = _applied("/", [f"{abs(number.p)}.0", *([f"{number.q}.0"] if number.q > 1 else [])])
    return size if number.p >= 0 else f"(- {size})"


def _polynomial(polynomial: Any, atoms: tuple[Atom, ...]) -> str:
    def term(powers: tuple[int, ...], coefficient: fmpq) -> str:
        names = [atom.name for atom, n in zip(atoms, powers, strict=True) for _ in range(n)]
        return _applied("*", names if names and coefficient == 1 else [_number(coefficient), *names])

    return _applied("+", [term(*monomial) for monomial in polynomial.terms()])
