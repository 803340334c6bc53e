"""Text to sympy objects. The text is parsed and walked, never evaluated as Python."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from theorems.deadline import OutOfTime, within
from theorems.domain import Domain, conjuncts, definedness, domain_of, gather
from theorems.errors import InputError
from theorems.parser.cancellation import Cancelled
from theorems.parser.functions import WORDS, equal
from theorems.parser.reader import Reader
from theorems.vocabulary.core import size, summed
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.logic import every
from theorems.vocabulary.node import Node, exact, rebuild

T = TypeVar("T")
MAX_SECONDS = 20


@dataclass(frozen=True)
class Problem:
    """An expression or statement as a command receives it."""

    expr: sp.Basic
    given: tuple[Boolean, ...]
    domain: Domain
    defined: tuple[Boolean, ...]  # where its logarithms, roots and quotients are real and finite


def parse(text: str) -> sp.Basic:
    """The expression, statement or distribution that the text writes.

    >>> parse("crps(Normal(mu, 0.5), y)^2")
    crps(Normal(mu, 1/2), y)**2
    """
    return _in_time(lambda: Reader(text).value, [text])


def read(source: str | sp.Basic, given: str | Boolean | Iterable[str | Boolean] = ()) -> Problem:
    """Text or a sympy object, with the conditions that narrow its domain."""
    items = [source, *([given] if isinstance(given, str | bool | sp.Basic) else given)]
    return _in_time(lambda: _read(items), items)


def _in_time(work: Callable[[], T], items: list[Any]) -> T:
    """The stated limits catch what is known to stall sympy, and the clock catches the rest."""
    try:
        return within(MAX_SECONDS, work) if any(map(_may_stall, items)) else work()
    except OutOfTime:
        raise InputError(f"the text is too involved to read within {MAX_SECONDS} s") from None
    except ArithmeticError:
        raise InputError("a constant in the text is past what sympy can work with") from None
    except RecursionError:
        raise InputError("the expression is nested too deep") from None


def _may_stall(item: Any) -> bool:
    """A short text in the vocabulary alone is read in less time than a watchdog takes to start."""
    return isinstance(item, str) and (
        len(item) > 100 or not WORDS.keys() >= set(re.findall(r"(\w+)\s*\(", item))
    )


def _read(items: list[Any]) -> Problem:
    parts: list[sp.Basic] = []

    def one(item: Any) -> sp.Basic:
        if isinstance(item, bool):
            raise InputError(
                f"expected text or a sympy object, not {item}; in Python, write Eq(a, b) for a == b"
            )
        if isinstance(item, str):
            reader = Reader(item)
            parts.extend(reader.parts)
            return reader.value
        if (value := exact(item)).has(sp.nan, sp.zoo, sp.I):
            raise InputError(f"{value} has a part that is not a real number")
        return value

    expr, *conditions = map(one, items)
    for condition in conditions:
        if not isinstance(condition, Boolean) or isinstance(condition, sp.Symbol):
            raise InputError(f"a condition must be a comparison such as x > 0, not {condition}")
    try:
        return _problem(*_with_pmv_equalities([expr, *conditions], parts), parts=parts)
    except TypeError as error:  # sympy refuses to compare what it finds not to be real
        raise InputError(f"a part of {expr} is not a real number") from error


def _problem(expr: sp.Basic, *conditions: Boolean, parts: list[sp.Basic]) -> Problem:
    written = sp.Tuple(expr, *conditions, sympify=False)
    kept = set(sp.preorder_traversal(written)) if parts else set()
    everything = [*written, *(part for part in dict.fromkeys(parts) if part not in kept)]
    domain = domain_of(*everything)
    whole = _whole_powers(sp.Tuple(*everything, sympify=False), domain)

    def needs(node: sp.Basic) -> Iterable[Boolean]:
        if isinstance(node, Cancelled):
            return [node.condition]
        return [(node.exp >= 0) | sp.Ne(node.base, 0)] if node in whole else definedness(node)

    ask = needs if whole else definedness
    defined = conjuncts(c for part in everything for c in gather(part, needs if part.has(Cancelled) else ask))
    return Problem(expr, conjuncts(conditions), domain, defined)


def _whole_powers(expr: sp.Basic, domain: Domain) -> set[sp.Pow]:
    """The powers such as x**k, for an index or a length k, which take a base of either sign."""
    if not (powers := [power for power in expr.atoms(sp.Pow) if not power.exp.is_number]):
        return set()
    uses = [(x, kind is Kind.INTEGER) for x, kind in domain.kinds.items()]
    uses += [(x, isinstance(node, summed | every)) for node in expr.atoms(Node) for x in node.bound_symbols]

    def is_whole(term: sp.Basic) -> bool:
        if term.is_Add or term.is_Mul:
            return all(map(is_whole, term.args))
        return (
            term.is_Integer or isinstance(term, size) or ((term, True) in uses and (term, False) not in uses)
        )

    return {power for power in powers if is_whole(power.exp)}


def _with_pmv_equalities(exprs: list[sp.Basic], parts: list[sp.Basic]) -> list[sp.Basic]:
    """Read `p == q` as a relation between pmvs wherever the rest makes p or q one."""

    def bare(node: sp.Basic) -> bool:
        return isinstance(node, sp.Eq | sp.Ne) and all(isinstance(side, sp.Symbol) for side in node.args)

    def convert(node: sp.Basic, change: Callable[[Relational], Boolean]) -> sp.Basic:
        return change(node) if bare(node) else rebuild(node, [convert(arg, change) for arg in node.args])

    if not any(bare(node) for expr in exprs for node in expr.atoms(Relational)):
        return exprs
    kinds = domain_of(*(convert(expr, lambda _: sp.Dummy() > 0) for expr in [*exprs, *parts])).kinds

    def compare(node: Relational) -> Boolean:
        return equal(type(node), *node.args) if Kind.PMV in map(kinds.get, node.args) else node

    return [convert(expr, compare) for expr in exprs]
