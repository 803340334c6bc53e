"""Reads from an expression what each of its variables is: an outcome, a bound, a parameter or a vector."""

import math
from collections.abc import Iterable, Iterator, Sequence

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from theorems.errors import InputError
from theorems.parser import Problem
from theorems.vocabulary import energy_score, size
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Law, Node
from verify.certifier.frames import Formula, Frame, Units, edges_of, units_of
from verify.certifier.scalars import Scalar, Variable
from verify.certifier.settings import Settings
from verify.certifier.vectors import Members, Pmv, Point, Vector

_COMPARED_WITH_LAW = ("y", "x", "centre", "a", "b")
_VECTORS_FIRST = (Kind.MEMBERS, Kind.VECTOR, Kind.PMV)


class Roles:
    """The variables in the order of drawing: each after those that give it its units."""

    def __init__(self, problem: Problem, conditions: Sequence[Boolean], settings: Settings) -> None:
        self.expr, self.kinds, self.settings = problem.expr, problem.domain.kinds, settings
        for variable, kind in self.kinds.items():
            if kind in (Kind.LAW, Kind.BODY):
                raise InputError(f"{variable} is arbitrary, so no numbers can be passed for it")
        self.conditions = [_plain(condition) for condition in conditions]
        self.positive = {c.lhs for c in self.conditions if isinstance(c, sp.Gt | sp.Ge) and c.rhs == 0}
        self.nodes = [node for node in sp.preorder_traversal(self.expr) if isinstance(node, Node)]
        self.symbols = sorted(self.kinds, key=self._rank)
        self.variables: list[Variable] = []
        for symbol in self.symbols:
            build = self._vector if self.kinds[symbol] in _VECTORS_FIRST else self._scalar
            self.variables.append(build(symbol, len(self.variables)))

    def _rank(self, symbol: sp.Symbol) -> tuple[int, ...]:
        kind = self.kinds[symbol]
        depth = max((1 + len(law.free_symbols) for _, law in self._comparisons(symbol)), default=0)
        first = next((at for at, part in enumerate(sp.preorder_traversal(self.expr)) if part == symbol), 0)
        is_outcome = any(name == "y" for name, _ in self._slots(symbol)) or symbol.name == "y"
        order = _VECTORS_FIRST.index(kind) if kind in _VECTORS_FIRST else len(_VECTORS_FIRST)
        return depth, order, is_outcome, symbol not in self.positive, first

    def _slots(self, symbol: sp.Symbol) -> list[tuple[str, Kind]]:
        return [(name, kind) for node in self.nodes for name, kind, arg in node.slots() if arg == symbol]

    def _comparisons(self, symbol: sp.Symbol) -> Iterator[tuple[sp.Expr, Law]]:
        """Each law that the variable is an outcome or a bound of, with the argument that it stands in."""
        for node in self.nodes:
            if isinstance(law := node.args[0], Law) and symbol not in law.free_symbols:
                for name, _, arg in node.slots():
                    if name in _COMPARED_WITH_LAW and symbol in arg.free_symbols:
                        yield arg, law

    def _is_position(self, symbol: sp.Symbol) -> bool:
        named = [name for name, _ in self._slots(symbol)]
        return self.kinds[symbol] is Kind.REAL and symbol not in self.positive and "xi" not in named

    def _formulas(self, exprs: Iterable[sp.Expr | None], place: int) -> list[Formula]:
        known = set(self.symbols[:place])
        usable = (expr for expr in exprs if expr is not None and expr.free_symbols <= known)
        return [Formula(expr, self.symbols) for expr in dict.fromkeys(usable)]

    def _scalar(self, symbol: sp.Symbol, place: int) -> Scalar:
        earlier = self.symbols[:place]
        whole = {sp.Eq(symbol, sp.floor(symbol)), sp.Eq(sp.floor(symbol), symbol)} & set(self.conditions)
        scalar = Scalar(
            symbol, place, self.settings, integer=self.kinds[symbol] is Kind.INTEGER or bool(whole)
        )
        slots = self._slots(symbol)
        if slots and all(kind is Kind.BOUND for _, kind in slots):
            scalar.infinity = -math.inf if slots[0][0] in ("a", "lo") else math.inf
        self._bound(scalar)

        units, edges = [], []
        for arg, law in self._comparisons(symbol):
            edges += [_root(arg - edge, symbol) for edge in edges_of(law)]
            for found in units_of(law):
                if arg == symbol:
                    units.append(found)
                elif not found.logarithmic and (centre := _root(arg - found.centre, symbol)) is not None:
                    units.append(found._replace(centre=centre, spread=found.spread / arg.diff(symbol)))
        scalar.outcome = bool(units)
        alike = [s for s in earlier if self._likeness(s) == self._likeness(symbol)]
        if self._is_position(symbol):
            scalar.vectors = [at for at, s in enumerate(earlier) if self.kinds[s] is Kind.VECTOR]
            spreads = [s for s in earlier if self.kinds[s] is Kind.REAL and s in self.positive]
            centres = alike or ([] if slots else [sp.S.Zero])
            units = units or [Units(c, spread) for c in centres[-2:] for spread in (*spreads[:2], sp.S.One)]
        scalar.frames = [
            Frame(found, self.symbols)
            for found in dict.fromkeys(units)
            if sp.Tuple(found.centre, found.spread).free_symbols <= set(earlier)
        ]
        scalar.marks = self._formulas([*edges, *self._switches(symbol), *alike], place)
        return scalar

    def _likeness(self, symbol: sp.Symbol) -> tuple[object, ...]:
        """Equal for two variables that it makes sense to tie."""
        return self.kinds[symbol], self._is_position(symbol), (symbol in self.positive)

    def _bound(self, scalar: Scalar) -> None:
        """Hand the variable the conditions that can be solved for it, so that few draws are wasted."""
        symbol = scalar.symbol
        for condition in self.conditions:
            if not isinstance(condition, Relational) or isinstance(condition, sp.Ne):
                continue
            excess = condition.lhs - condition.rhs
            for end in self._formulas([_root(excess, symbol)], scalar.place):
                if isinstance(condition, sp.Eq):
                    scalar.pinned = end
                elif (slope := excess.diff(symbol)).is_number:
                    from_below = bool(slope > 0) == (condition.rel_op in (">", ">="))
                    (scalar.lower if from_below else scalar.upper).append(end)

    def _switches(self, symbol: sp.Symbol) -> Iterator[sp.Expr | None]:
        """The values at which a condition, or a branch of the expression, changes."""
        for part in sp.preorder_traversal(sp.Tuple(self.expr, *self.conditions)):
            if isinstance(part, Relational | sp.Max | sp.Min):
                yield _root(part.args[0] - part.args[1], symbol)
            elif isinstance(part, sp.Abs | sp.sign | sp.Heaviside):
                yield _root(part.args[0], symbol)

    def _vector(self, symbol: sp.Symbol, place: int) -> Vector:
        kind, common = self.kinds[symbol], (symbol, place, self.settings)
        scores = [node for node in self.nodes if isinstance(node, energy_score) and symbol in node.args]
        if kind is Kind.MEMBERS:
            return Members(*common, width=max(len(s.y) if isinstance(s.y, sp.Tuple) else 0 for s in scores))
        for score in scores:
            if isinstance(score.members, sp.Tuple):
                return Point(*common, width=len(score.members[0]))
            return Point(*common, members=self.symbols.index(score.members))
        for _, law in self._comparisons(symbol):
            return Point(*common, width=int(law.dimension))
        about_length = [condition for condition in self.conditions if condition.has(size(symbol))]
        lengths = {abs(int(n)) for condition in about_length for n in condition.atoms(sp.Integer)}
        return (Pmv if kind is Kind.PMV else Vector)(
            *common,
            others=[other for other in self.variables if type(other) in (Vector, Pmv)],  # type: ignore[misc]
            named_lengths=sorted(n for n in lengths if 2 < n <= 1000),
        )


def _plain(condition: Boolean) -> Boolean:
    """`x > 0` in place of `0 < x` and `1/x > 0`."""
    if isinstance(condition, sp.Lt | sp.Le):
        condition = condition.reversed
    if isinstance(condition, sp.Gt) and condition.rhs == 0 and (1 / condition.lhs).is_Symbol:
        return sp.Gt(1 / condition.lhs, 0, evaluate=False)
    return condition


def _root(expr: sp.Expr, symbol: sp.Symbol) -> sp.Expr | None:
    """Where an expression that is linear in the variable is zero."""
    if symbol not in expr.free_symbols or expr.has(sp.oo, -sp.oo):
        return None
    if any(symbol in part.free_symbols for part in expr.atoms(Node, sp.Function)):
        return None
    slope = expr.diff(symbol)
    return None if slope == 0 or slope.has(symbol) else sp.expand_mul(-expr.subs(symbol, 0) / slope)
