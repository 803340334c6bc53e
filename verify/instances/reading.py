"""What a claim's text says about how to draw its variables."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from numeric.precise import variables_of
from theorems import vocabulary as v
from theorems.claim import Claim
from theorems.domain import conjuncts
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Law, Node, Term, substitute

LEVEL, LO, HI, POSITION = (sp.Dummy(name) for name in ("level", "lo", "hi", "position"))


def in_full(claim: Claim) -> sp.Tuple:
    return sp.Tuple(claim.statement, *claim.hypotheses)


def dimensions(claim: Claim) -> tuple[set[sp.Symbol], dict[sp.Symbol, sp.Expr]]:
    """The variables that are dimensions, and the dimension of each variable that is a point."""
    counts: set[sp.Symbol] = set()
    points: dict[sp.Symbol, sp.Expr] = {}
    for node in sp.ordered(in_full(claim).atoms(Node)):
        owner = node if isinstance(node, Law) or "dimensions" in node.signature else node.args[0]
        dimension = owner.dimension if isinstance(owner, Law) else getattr(owner, "dimensions", None)
        if dimension is not None and dimension != 1:
            counts |= dimension.free_symbols
            points |= {x: dimension for _, kind, x in node.slots() if kind is Kind.POINT and x.is_Symbol}
    return counts, points


def signatures(whole: sp.Basic, points: dict[sp.Symbol, sp.Expr]) -> dict[Any, tuple[sp.Expr, ...]]:
    """The dimension of each argument of each undefined function."""
    drawn = {
        e.variable: e.law.dimension
        for e in whole.atoms(v.expected, v.almost_surely)
        if isinstance(e.law, Law)
    }
    drawn |= points | {x: x.dimensions for x in whole.atoms(v.offset)}
    calls = sp.ordered(whole.atoms(AppliedUndef))
    return {call.func: tuple(drawn.get(x, sp.S.One) for x in call.args) for call in calls}


def wishes(statement: Boolean) -> Iterator[tuple[Boolean, ...]]:
    """Conditions under which the statement is put to a test: its premises, and ties where it allows none."""
    for part in sp.ordered(sp.And.make_args(statement)):
        if isinstance(part, sp.Implies):
            yield conjuncts([part.args[0]])
            yield from wishes(part.args[1])
        elif isinstance(part, sp.Ne | sp.Lt | sp.Gt):
            yield (sp.Eq(*part.args, evaluate=False),)


@lru_cache(maxsize=1024)
def solutions(equation: sp.Eq, x: sp.Symbol) -> tuple[sp.Expr, ...]:
    """Formulas for x, if it stands outside the vocabulary's terms. They are checked where they are used."""
    names: dict[sp.Basic, sp.Basic] = {}

    def outline(part: sp.Basic) -> sp.Basic:
        if x not in variables_of(part):
            return part if part.is_Rational else names.setdefault(part, sp.Dummy())
        return part.func(*map(outline, part.args)) if part.args else part

    if any(x in variables_of(part) for part in equation.atoms(Term, AppliedUndef, sp.Piecewise)):
        return ()
    if equation.count(x) > 2:
        return ()
    try:
        roots = sp.solve(
            outline(equation.lhs) - outline(equation.rhs),
            x,
            check=False,
            simplify=False,
            cubics=False,
            quartics=False,
        )
    except NotImplementedError:
        return ()
    return tuple(substitute(root, {name: part for part, name in names.items()}) for root in roots)


@lru_cache(maxsize=1024)
def on_one_step(condition: Boolean, f: Any) -> Boolean | None:
    """What a condition on each f(x) asks of a `LEVEL` that f keeps from `LO` up to `HI`."""
    if not isinstance(condition, v.forall | v.every | v.almost_everywhere | v.almost_surely):
        return None
    x = condition.variable
    body = substitute(condition.body, {f(x): LEVEL})
    if f in variables_of(body):
        return None
    on_step = sp.And(sp.Ge(x, LO, evaluate=False), sp.Lt(x, HI, evaluate=False))
    return condition.func(sp.Implies(on_step, body), *condition.args[1:])


@lru_cache(maxsize=1024)
def along_axis(condition: Boolean, law: Law, axis: int, dimension: int) -> Boolean | None:
    """What a condition on almost every draw from the law asks of a `POSITION` on one axis."""
    if isinstance(condition, v.every):
        inner = along_axis(condition.body, law, axis, dimension)
        return None if inner is None else v.every(inner, *condition.args[1:])
    if (
        not isinstance(condition, v.almost_surely)
        or condition.law != law
        or law in variables_of(condition.body)
    ):
        return None
    point = sp.Tuple(*(POSITION if k == axis else 0 for k in range(dimension)))
    return condition.at(POSITION if dimension == 1 else point)
