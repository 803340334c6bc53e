"""The kind and range of each variable, which follow from where it stands."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from theorems.errors import InputError
from theorems.vocabulary.abstract import Arbitrary
from theorems.vocabulary.core import Binder, derivative, entry, expected, size, weigh
from theorems.vocabulary.designs import Box, SampleMean
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.logic import almost_surely, every, forall, throughout
from theorems.vocabulary.node import Law, Node, substitute
from theorems.vocabulary.scores import Score, log_score
from theorems.vocabulary.special import beta_i, gamma_p, gamma_q

# A domain keeps a symbol's sign, and that it is an integer. It has no words for these.
_UNSTATED = ("zero", "even", "odd", "prime", "composite", "irrational", "noninteger", "imaginary", "infinite")


@dataclass(frozen=True)
class Domain:
    """The free variables of some expressions, and what the vocabulary requires of them.

    A kind is REAL, INTEGER, PMV (strictly positive, of one shared length of 2 or more), VECTOR,
    MEMBERS, LAW (the key is an `AnyLaw` or `AnyDensity`) or BODY (the key is an undefined function).
    A point whose dimension is itself a variable counts as REAL.
    """

    kinds: dict[Any, Kind]
    conditions: tuple[Boolean, ...]


def domain_of(*exprs: sp.Basic) -> Domain:
    """The domain of the expressions taken together."""
    uses: dict[Any, set[Kind | None]] = {}
    for expr in exprs:
        for variable, kind in _uses(expr, Kind.REAL, frozenset()):
            uses.setdefault(variable, set()).add(kind)
    kinds = {variable: _agreed(variable, uses[variable]) for variable in sorted(uses, key=str)}
    shared = one_length(kinds)
    found = (substitute(condition, shared) for expr in exprs for condition in gather(expr, requirements))
    assumed = (condition for variable in kinds for condition in _assumed(variable))
    return Domain(kinds, conjuncts([*filterfalse(_is_trivial, found), *assumed]))


def one_length(kinds: dict[Any, Kind]) -> dict[sp.Expr, sp.Expr]:
    """The first pmv's length in place of each other's."""
    lengths = [size(variable) for variable, kind in kinds.items() if kind is Kind.PMV]
    return {other: first for first in lengths[:1] for other in lengths[1:]}


def conjuncts(conditions: Iterable[Boolean]) -> tuple[Boolean, ...]:
    """The conditions split at each `And`, without repeats and truisms."""
    parts = (part for condition in conditions for part in sp.ordered(sp.And.make_args(condition)))
    return tuple(dict.fromkeys(part for part in parts if part is not sp.true))


def requirements(node: sp.Basic) -> Iterable[Boolean]:
    """What one word of the vocabulary requires of its own arguments."""
    return (condition for condition, _ in node.requirements()) if isinstance(node, Node) else ()


def definedness(node: sp.Basic) -> Iterator[Boolean]:
    """Where one power or function has a real, finite value."""
    match node:
        case sp.Pow(args=(base, power)) if power.is_Integer:
            yield sp.Ne(base, 0) if power < 0 else sp.true
        case sp.Pow(args=(base, power)) if base.is_Rational and base < 0:
            yield sp.Eq(sp.floor(power), power)
        case sp.Pow(args=(base, power)):
            yield (base > 0) | (sp.Eq(base, 0) & (power > 0)) if not power.is_number else _base(base, power)
        case sp.log(args=(x,)) | sp.loggamma(args=(x,)) | sp.expint(args=(_, x)):
            yield x > 0
        case sp.asin(args=(x,)) | sp.acos(args=(x,)):
            yield (x >= -1) & (x <= 1)
        case sp.atanh(args=(x,)) | sp.erfinv(args=(x,)):
            yield (x > -1) & (x < 1)
        case sp.acosh(args=(x,)):
            yield x >= 1
        case sp.tan(args=(x,)):
            yield sp.Ne(sp.cos(x), 0)
        case sp.gamma(args=(x,)) | sp.polygamma(args=(_, x)):
            yield (x > 0) | sp.Ne(sp.floor(x), x)
        case sp.factorial(args=(x,)):
            yield x > -1
        case sp.Ei(args=(x,)):
            yield sp.Ne(x, 0)
        case sp.zeta(args=(x,)):
            yield sp.Ne(x, 1)
        case sp.beta(args=orders):
            yield sp.And(*(order > 0 for order in orders))
        case sp.uppergamma(args=(a, x)):
            yield (x > 0) | ((a > 0) & (x >= 0))
        case gamma_p(args=(a, x)) | gamma_q(args=(a, x)) | sp.lowergamma(args=(a, x)):
            yield (a > 0) & (x >= 0)
        case beta_i(args=(a, b, x)):
            yield (a > 0) & (b > 0) & (x >= 0) & (x <= 1)


def gather(expr: sp.Basic, ask: Callable[[sp.Basic], Iterable[Boolean]]) -> Iterator[Boolean]:
    """The conditions that `ask` gives for each part, under the branches and binders around that part."""
    if isinstance(expr, sp.Piecewise):
        unmet = sp.true
        for value, condition in expr.args:
            yield from (sp.Implies(unmet, found) for found in gather(condition, ask))
            yield from (sp.Implies(unmet & condition, found) for found in gather(value, ask))
            unmet &= ~condition
        return
    at = expr.binding if isinstance(expr, Node) else None
    for position, arg in enumerate(expr.args):
        for found in conjuncts(gather(arg, ask)):
            if isinstance(expr, weigh) and position == 1 and ask is definedness:
                found = sp.Implies(sp.Ne(expr.weight, 0), found)
            if at is not None and position == at - 1 and expr.args[at] in found.free_symbols:
                yield from _under(expr, expr.args[at], found)
            else:
                yield found
    yield from ask(expr)


def _base(base: sp.Expr, power: sp.Expr) -> Boolean:
    return base >= 0 if power > 0 else base > 0


def _under(node: Node, variable: sp.Symbol, condition: Boolean) -> Iterator[Boolean]:
    """A condition on a bound variable, as one on the free variables."""
    if isinstance(node, Box):
        yield every(condition, variable, 0, node.dimension - 1)
    elif isinstance(node, SampleMean):
        yield almost_surely(condition, variable, node.law)
    elif isinstance(node, expected) and isinstance(node.law, sp.Tuple):
        yield throughout(sp.Implies(entry(node.law, variable) > 0, condition), variable, node.measure)
    elif isinstance(node, Binder):
        yield throughout(condition, variable, node.measure)
    elif isinstance(node, derivative):
        yield substitute(condition, {variable: node.point})
    elif isinstance(node, Law | Score):  # under a limit or an `exists`, the variable finds its own range
        lo, hi = node.support if isinstance(node, Law) else (-sp.oo, sp.oo)
        inside = (lo == -sp.oo or variable > lo) & sp.sympify(hi == sp.oo or variable < hi)
        yield forall(sp.Implies(inside, condition), variable)


def _is_trivial(condition: Boolean) -> bool:
    """Whether the condition only says that an index stays in its own range, or that a length is itself."""
    if isinstance(condition, every):
        index = condition.variable
        return condition.body in (index >= condition.lo, index <= condition.hi) or _is_trivial(condition.body)
    return isinstance(condition, sp.Eq) and condition.lhs == condition.rhs


def _assumed(variable: Any) -> Iterator[Boolean]:
    """The range that a sympy symbol was created with, such as `positive=True`."""
    relations = {
        "positive": sp.Gt,
        "negative": sp.Lt,
        "nonnegative": sp.Ge,
        "nonpositive": sp.Le,
        "nonzero": sp.Ne,
    }
    if isinstance(variable, sp.Symbol):
        for name in _UNSTATED if variable.is_integer else (*_UNSTATED, "rational"):
            if variable.assumptions0.get(name):
                raise InputError(f"{variable} is declared {name}; say that in a condition instead")
        for name, relation in relations.items():
            if variable.assumptions0.get(name):
                yield relation(variable, 0, evaluate=False)
                return


def _uses(
    expr: sp.Basic, kind: Kind | None, bound: frozenset[sp.Symbol]
) -> Iterator[tuple[Any, Kind | None]]:
    """Each free variable with the kind of its place. None is a place that takes any vector or pmv."""
    if isinstance(expr, sp.Symbol):
        if expr not in bound:
            yield expr, Kind.INTEGER if expr.is_integer else kind
    elif isinstance(expr, Arbitrary):
        yield expr, Kind.LAW
        yield from _uses(expr.dimension, Kind.INTEGER, bound)
    elif isinstance(expr, Node):
        at = expr.binding
        for position, (name, slot, arg) in enumerate(expr.slots()):
            inside = at is not None and position in (at - 1, at)
            yield from _uses(arg, _place(expr, name, slot), bound | {expr.args[at]} if inside else bound)
    else:
        if isinstance(expr, AppliedUndef):
            yield expr.func, Kind.BODY
        for arg in expr.args:
            whole = kind is Kind.INTEGER and expr.is_Add and all(a.is_Integer for a in expr.args if a != arg)
            yield from _uses(arg, Kind.INTEGER if whole else Kind.REAL, bound)


def _place(node: Node, name: str, slot: Kind) -> Kind | None:
    if isinstance(node, entry | size) and name == "vector":
        return None
    if slot is Kind.POINT:
        law = node.args[0]
        if isinstance(node, log_score) and not isinstance(law, Law):
            return Kind.INTEGER
        dimension = law.dimension if isinstance(law, Law) else getattr(node, "dimensions", sp.Integer(2))
        return Kind.VECTOR if dimension.is_Integer and dimension > 1 else Kind.REAL
    if slot in (Kind.PMV, Kind.FORECAST):
        return Kind.PMV
    if slot in (Kind.INTEGER, Kind.COUNT) or (
        name in ("lo", "hi") and getattr(node, "ranges_over", "") == "integers"
    ):
        return Kind.INTEGER
    return slot if slot in (Kind.VECTOR, Kind.MEMBERS) else Kind.REAL


def _agreed(variable: Any, uses: set[Kind | None]) -> Kind:
    named = {kind for kind in uses if kind is not None}
    if named and named <= {Kind.REAL, Kind.INTEGER} and None not in uses:
        return Kind.INTEGER if Kind.INTEGER in named else Kind.REAL
    if named <= {Kind.PMV, Kind.VECTOR}:
        return Kind.VECTOR if named == {Kind.VECTOR} else Kind.PMV
    if len(uses) == 1:
        return named.pop()
    words = sorted((kind or Kind.VECTOR).value for kind in uses)
    raise InputError(f"{variable} is used both as {words[0]} and as {words[-1]}")
