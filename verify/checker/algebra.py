"""Exact rational functions of atoms. An atom is a real number that the algebra cannot look inside."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from itertools import count
from operator import add, mul, sub
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mpoly_ctx

_serial = count()


@dataclass(eq=False)
class Atom:
    meaning: sp.Expr
    positive: bool = False
    integer: bool = False
    root: tuple[int, "Ratio"] | None = None  # the atom to this power is this polynomial
    exp_of: "Ratio | None" = None
    log_of: "Ratio | None" = None  # the atom is the logarithm of this polynomial's absolute value
    name: str = field(default_factory=lambda: f"a{next(_serial)}")


class Ratio:
    """A quotient of polynomials in lowest terms. It is used only where its denominator is not 0."""

    __slots__ = ("atoms", "bottom", "top")

    def __init__(self, atoms: tuple[Atom, ...], top: Any, bottom: Any) -> None:
        self.atoms, self.top, self.bottom = atoms, top, bottom

    @staticmethod
    def of(value: "Ratio | Atom | sp.Rational | int") -> "Ratio":
        if isinstance(value, Ratio):
            return value
        ring = _ring(atoms := (value,) if isinstance(value, Atom) else ())
        top = (
            ring.gen(0)
            if isinstance(value, Atom)
            else ring.constant(fmpq(value.numerator, value.denominator))
        )
        return Ratio(atoms, top, ring.constant(1))

    def __add__(self, other: "Ratio | int") -> "Ratio":
        atoms, a, b, c, d = _aligned(self, Ratio.of(other))
        return _reduced(atoms, a * d + c * b, b * d)

    def __mul__(self, other: "Ratio | int") -> "Ratio":
        other = Ratio.of(other)
        for scale, rest in ((other, self), (self, other)):
            if scale.top and not scale.atoms:
                return Ratio(rest.atoms, rest.top * scale.top.leading_coefficient(), rest.bottom)
        atoms, a, b, c, d = _aligned(self, other)
        return _reduced(atoms, a * c, b * d)

    def __pow__(self, power: int) -> "Ratio":
        top, bottom = (self.top, self.bottom) if power >= 0 else (self.bottom, self.top)
        return _reduced(self.atoms, top ** abs(power), bottom ** abs(power))

    def __neg__(self) -> "Ratio":
        return Ratio(self.atoms, -self.top, self.bottom)

    def __sub__(self, other: "Ratio | int") -> "Ratio":
        return self + -other

    def __truediv__(self, other: "Ratio | int") -> "Ratio":
        return self * Ratio.of(other) ** -1

    @property
    def constant(self) -> sp.Rational | None:
        return None if self.atoms else _rational(self.top.leading_coefficient() if self.top else fmpq(0))

    @property
    def key(self) -> tuple[str, str]:
        return str(self.top), str(self.bottom)

    @property
    def atom(self) -> Atom | None:
        """The atom that this is, if it is just one."""
        alone = len(self.atoms) == 1 and self.bottom == 1 and self.top == self.top.context().gen(0)
        return self.atoms[0] if alone else None

    @property
    def is_integer(self) -> bool:
        whole = all(coefficient.q == 1 for coefficient in self.top.coeffs())
        return whole and self.bottom == 1 and all(atom.integer for atom in self.atoms)

    @property
    def numerator(self) -> "Ratio":
        return self._part(self.top)

    @property
    def denominator(self) -> "Ratio":
        return self._part(self.bottom)

    def monomials(self) -> Iterator[tuple[sp.Rational, dict[Atom, int]]]:
        """The numerator's terms: each coefficient with the power of each atom."""
        for powers, coefficient in self.top.terms():
            yield _rational(coefficient), {a: int(n) for a, n in zip(self.atoms, powers, strict=True) if n}

    def factors(self) -> tuple[sp.Rational, list[tuple["Ratio", int]]]:
        """A rational and powers of irreducible polynomials whose product this is."""
        (above, ups), (below, downs) = self.top.factor(), self.bottom.factor()
        signed = [*ups, *((factor, -n) for factor, n in downs)]
        constant, found = _rational(above / below), []
        for factor, n in signed:
            alone = self._part(factor)
            scale, finer = alone._over_roots().factor()
            constant *= _rational(scale) ** int(n)
            found += [(_reduced(alone.atoms, part, part**0), int(n * m)) for part, m in finer]
        return constant, found

    def _over_roots(self) -> Any:
        """The numerator with x written as a power of its root, where both occur: x + sqrt(x) then factors."""
        images = dict(zip(self.atoms, self.top.context().gens(), strict=True))
        for atom in self.atoms:
            if atom.root is not None and (base := atom.root[1].atom) in images:
                images[base] = images[atom] ** atom.root[0]
        return self.top.compose(*images.values())

    def terms(self, varying: Container[Atom]) -> Iterator[tuple["Ratio", "Ratio"]]:
        """Pairs whose products sum to this: a polynomial in the other atoms, and a monomial in the varying
        ones, which is over the denominator if it is left from the division."""
        ring, mask = self.top.context(), [atom in varying for atom in self.atoms]
        for part, bottom in zip(divmod(self.top, self.bottom), (self.bottom**0, self.bottom), strict=True):
            groups: dict[tuple[int, ...], Any] = defaultdict(dict)
            for powers, coefficient in part.terms():
                own = tuple(int(n) * kept for n, kept in zip(powers, mask, strict=True))
                groups[own][tuple(map(sub, powers, own))] = coefficient
            for own, steady in groups.items():
                yield self._part(ring.from_dict(steady)), _reduced(self.atoms, ring.term(1, own), bottom)

    def expr(self) -> sp.Expr:
        def terms(part: Ratio) -> list[sp.Expr]:
            return [sp.Mul(c, *(a.meaning**n for a, n in m.items())) for c, m in part.monomials()]

        bottom = sp.Add(*terms(self.denominator))
        return sp.Add(*(term / bottom for term in terms(self)))

    def _part(self, polynomial: Any) -> "Ratio":
        return _trimmed(self.atoms, polynomial, polynomial.context().constant(1))


def product(factors: Iterable[Ratio]) -> Ratio:
    return reduce(mul, list(factors) or [Ratio.of(1)])


def total(terms: Iterable[Ratio]) -> Ratio:
    return reduce(add, list(terms) or [Ratio.of(0)])


def _rational(number: fmpq) -> sp.Rational:
    return sp.Rational(int(number.p), int(number.q))


@lru_cache(maxsize=2**12)
def _ring(atoms: tuple[Atom, ...]) -> Any:
    return fmpq_mpoly_ctx.get(tuple(atom.name for atom in atoms), "lex")


def _aligned(*ratios: Ratio) -> tuple[Any, ...]:
    """The atoms of all the ratios, newest first, then each numerator and denominator over those atoms."""
    atoms = _merged(*(ratio.atoms for ratio in ratios))
    ring, parts = _ring(atoms), list[Any]()
    for r in ratios:
        parts += (
            (r.top, r.bottom) if r.atoms == atoms else (p.project_to_context(ring) for p in (r.top, r.bottom))
        )
    return atoms, *parts


@lru_cache(maxsize=2**12)
def _merged(*groups: tuple[Atom, ...]) -> tuple[Atom, ...]:
    return tuple(sorted(set().union(*groups), key=lambda atom: -int(atom.name[1:])))


def _trimmed(atoms: tuple[Atom, ...], top: Any, bottom: Any) -> Ratio:
    used = tuple(a for a, m, n in zip(atoms, top.degrees(), bottom.degrees(), strict=True) if max(m, n) > 0)
    if used == atoms:
        return Ratio(atoms, top, bottom)
    ring = _ring(used)
    return Ratio(used, top.project_to_context(ring), bottom.project_to_context(ring))


def _reduced(atoms: tuple[Atom, ...], top: Any, bottom: Any) -> Ratio:
    """Lowest terms, with no root at or above its degree, and none as a factor of the denominator."""
    if bottom == 0:
        raise ZeroDivisionError
    if not bottom.is_one():
        common = top.gcd(bottom)
        top, bottom = top / common, bottom / common
    for position, atom in enumerate(atoms):
        if atom.root is None:
            continue
        (degree, base), root = atom.root, top.context().gen(position)
        if bottom % root == 0:
            top, bottom = top * root ** (degree - 1), bottom * root ** (degree - 1)
        if max(top.degrees()[position], bottom.degrees()[position]) >= degree:
            atoms, top, bottom, root, _, power, _ = _aligned(Ratio(atoms, top, bottom), Ratio.of(atom), base)
            return _reduced(atoms, top % (root**degree - power), bottom % (root**degree - power))
    lead = bottom.leading_coefficient()
    return _trimmed(atoms, top / lead, bottom / lead)
