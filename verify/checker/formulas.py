"""Polynomial formulas over the reals, and z3 as their judge. Only `unsat` is ever believed."""

import operator
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
import z3

from verify.checker.algebra import Atom, Ratio

# Counts of z3's own steps, so that a verdict does not depend on the machine's load.
GLANCE, EFFORT = 60_000, 1_500_000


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
    if test in ("<=", "<"):
        return sign_is(-value, test.replace("<", ">"))
    parts = [value.numerator] if test == "=" else [value.numerator, value.denominator]
    signs = [_evident_sign(part) for part in parts]
    sign = sp.Mul(*(s for s in signs if s is not None))
    unknown = [part for part, s in zip(parts, signs, strict=True) if s is None]
    if not unknown or sign == 0:
        return TRUE if _TESTS[test](sign, 0) else FALSE
    # Monic polynomials give one text to all the ways of writing a comparison.
    sign *= sp.Mul(*(sp.sign(part.lead) for part in unknown))
    text = _applied("*", [_polynomial(part / Ratio.of(part.lead)) for part in unknown])
    names = frozenset(atom.name for part in unknown for atom in part.atoms)
    return Formula(f"({test if sign > 0 else test.replace('>', '<')} {text} 0.0)", names)


def whole(value: Ratio) -> Formula:
    """What holds of an integer and not of every real: it is 0, or at least 1 away."""
    return sign_is(value + 1, "<=") | sign_is(value, "=") | sign_is(value - 1, ">=")


def is_root(atom: Atom, degree: int, base: Ratio) -> Formula:
    names = frozenset([atom.name, *(inner.name for inner in base.atoms)])
    return Formula(f"(= (*{f' {atom.name}' * degree}) {_polynomial(base)})", names)


def positivity(name: str) -> Formula:
    return Formula(f"(> {name} 0.0)", frozenset([name]))


def contradictory(formulas: list[Formula], effort: int, *, linear: bool = False) -> bool:
    """Whether z3 shows, within a count of its own steps, that the formulas cannot all hold."""
    names = sorted(frozenset().union(*(formula.names for formula in formulas)))
    declared = (f"(declare-const {name} {'Real' if name[0] == 'a' else 'Bool'})" for name in names)
    script = "".join([*declared, *(f"(assert {formula.text})" for formula in formulas)])
    return _unsatisfiable(script, effort, linear)


@lru_cache(maxsize=2**12)
def _unsatisfiable(script: str, effort: int, linear: bool) -> bool:
    # nlsat is complete but can drown in many variables, where linearising often succeeds at once.
    plans = [(z3.SimpleSolver if linear else z3.Tactic("qfnra-nlsat").solver, effort)]
    if effort > GLANCE:
        plans = [(z3.SimpleSolver, GLANCE), *plans, (z3.SimpleSolver, effort // 4)]
    for make, steps in plans:
        solver = make()
        solver.set(rlimit=steps, timeout=1000 + steps // 300)  # z3 does not count the steps of all its work
        solver.from_string(script)
        if (answer := solver.check()) != z3.unknown:
            return bool(answer == z3.unsat)
    return False


def _evident_sign(polynomial: Ratio) -> int | None:
    """The sign, if every atom is positive and all the coefficients agree."""
    signs = {1 if coefficient > 0 else -1 for coefficient in polynomial.top.coeffs()} or {0}
    return signs.pop() if len(signs) == 1 and all(atom.positive for atom in polynomial.atoms) else None


def _applied(operation: str, texts: list[str]) -> str:
    return texts[0] if len(texts) == 1 else f"({operation} {' '.join(texts)})"


def _number(number: sp.Rational) -> str:
    size = _applied("/", [f"{abs(number.p)}.0", *([f"{number.q}.0"] if number.q > 1 else [])])
    return size if number.p >= 0 else f"(- {size})"


def _polynomial(polynomial: Ratio) -> str:
    def term(coefficient: sp.Rational, powers: dict[Atom, int]) -> str:
        names = [atom.name for atom, n in powers.items() for _ in range(n)]
        return _applied("*", names if names and coefficient == 1 else [_number(coefficient), *names])

    return _applied("+", [term(*monomial) for monomial in polynomial.monomials()])
