"""Where a function of one variable changes its formula, found symbolically."""

from collections.abc import Iterator
from itertools import chain, islice

import sympy as sp
from sympy import Expr, Symbol
from sympy.core.relational import Relational

from numeric.balls.primitives import Tabulated, choice, listed, log_beta_density, log_gamma_density, unknown
from theorems.vocabulary.core import entry, size, summed
from theorems.vocabulary.discrete import Ensemble
from theorems.vocabulary.node import Node, rebuild, substitute
from theorems.vocabulary.special import beta_i, gamma_p, gamma_q

_MOST_BRANCHES = 64


def linear(expr: sp.Basic, x: Symbol) -> tuple[Expr, Expr] | None:
    """The slope and the intercept, if the expression is a straight line in x."""
    if x not in expr.free_symbols:
        return sp.S.Zero, expr
    if expr == x:
        return sp.S.One, sp.S.Zero
    if expr.is_Add and all(lines := [linear(term, x) for term in expr.args]):
        return sp.Add(*(line[0] for line in lines if line)), sp.Add(*(line[1] for line in lines if line))
    if expr.is_Mul:
        constant, (first, *more) = _apart(expr, x)
        if not more and (line := linear(first, x)):
            return constant * line[0], constant * line[1]
    return None


def branches(expr: sp.Basic, x: Symbol) -> Iterator[sp.Basic]:
    """Each formula that the expression may follow as x varies."""
    found = next((part for part in _parts(expr, x) if isinstance(part, choice)), None)
    if found is None:
        yield expr
        return
    for option in found.args[1:]:
        yield from branches(substitute(expr, {found: option}), x)


def roots(expr: Expr, x: Symbol) -> set[Expr] | None:
    """Points between which the expression keeps one sign, or None. Spare points do no harm."""
    if expr.is_Mul:
        return _united(roots(factor, x) for factor in expr.args)
    if expr.is_Pow and x not in expr.exp.free_symbols:
        return roots(expr.base, x)
    formulas = list(islice(branches(expr, x), _MOST_BRANCHES + 1))
    if len(formulas) > _MOST_BRANCHES or any(f.has(sp.oo, -sp.oo, sp.zoo, sp.nan, unknown) for f in formulas):
        return None
    inner = (roots(part.lhs - part.rhs, x) for part in _parts(expr, x) if isinstance(part, Relational))
    return _united(chain(inner, (_solutions(branch, sp.S.Zero, x) for branch in formulas)))


def _solutions(expr: Expr, level: Expr, x: Symbol) -> set[Expr] | None:
    if line := linear(expr, x):
        slope, intercept = line
        if slope == 0:
            return set()
        root = (level - intercept) / slope
        return {root if slope.is_Rational else choice(sp.Ne(slope, 0, evaluate=False), root, sp.oo)}
    if expr.is_Add or expr.is_Mul:
        constant, varying = _apart(expr, x)
        if expr.is_Mul and level == 0:
            return _united(_solutions(factor, level, x) for factor in varying)
        if len(varying) > 1:
            return None
        return _solutions(varying[0], level - constant if expr.is_Add else level / constant, x)
    if isinstance(expr, sp.log):
        return _united(_solutions(expr.args[0], at, x) for at in (sp.exp(level), sp.S.Zero))
    if isinstance(expr, sp.exp):
        return set() if level == 0 else _solutions(expr.args[0], sp.log(_or_one(level)), x)
    if expr.is_Pow and x not in expr.exp.free_symbols:
        reach = sp.S.Zero if level == 0 else _or_one(level) ** (1 / expr.exp)
        return _united(_solutions(expr.base, at, x) for at in {reach, -reach, sp.S.Zero})
    return None


def _or_one(level: Expr) -> Expr:
    """The absolute value, or 1 in place of 0."""
    if level.is_Rational:
        return abs(level)
    return choice(
        sp.Eq(level, 0, evaluate=False), sp.S.One, choice(sp.Gt(level, 0, evaluate=False), level, -level)
    )


def _united(sets: Iterator[set[Expr] | None]) -> set[Expr] | None:
    found: set[Expr] = set()
    for more in sets:
        if more is None:
            return None
        found |= more
    return found


def _apart(expr: Expr, x: Symbol) -> tuple[Expr, list[Expr]]:
    varying = [arg for arg in expr.args if x in arg.free_symbols]
    return expr.func(*(arg for arg in expr.args if arg not in varying)), varying


def _parts(expr: sp.Basic, x: Symbol) -> Iterator[sp.Basic]:
    """The parts that depend on x, outermost first, leaving binders closed."""
    if x in expr.free_symbols:
        yield expr
        if not isinstance(expr, Node) or expr.binding is None:
            for arg in expr.args:
                yield from _parts(arg, x)


class Pinned:
    """A function of x, rewritten so that it is one analytic formula on each piece of the line.

    The pieces lie between the `points`. Conditions are decided at `guide`, any point of the piece. Floors,
    which jump where a line of `grids` meets an integer, are taken at `cell`, any point between two jumps.
    """

    def __init__(self, body: sp.Basic, x: Symbol) -> None:
        self.x, self.guide, self.cell = x, sp.Dummy("guide"), sp.Dummy("cell")
        self.points: set[Expr] = set()
        self.grids: set[tuple[Expr, Expr]] = set()
        self.body = self._pin(body, ())

    def _pin(self, expr: sp.Basic, sums: tuple[Node, ...]) -> sp.Basic:
        x = self.x
        if x not in expr.free_symbols:
            return expr
        whole = isinstance(expr, sp.Eq) and expr.lhs == sp.floor(expr.rhs, evaluate=False)
        if whole and (line := linear(expr.rhs, x)):  # a sloping line is almost nowhere an integer
            return sp.And(sp.Eq(line[0], 0), sp.Eq(sp.floor(line[1]), line[1], evaluate=False))
        if isinstance(expr, Relational) and self._note(roots(expr.lhs - expr.rhs, x), sums):
            return substitute(expr, {x: self.guide})
        if isinstance(expr, Tabulated) and self._note(self._members(*expr.args), sums):
            return substitute(expr, {x: self.guide})
        if isinstance(expr, sp.floor) and not sums and (line := linear(expr.args[0], x)):
            self.grids.add(line)
            return substitute(expr, {x: self.cell})
        for argument in _singular_at_zero(expr):
            self._note(roots(argument, x), sums)
        if isinstance(expr, Node) and expr.binding is not None:
            inside = self._pin(expr.args[0], (*sums, expr)) if isinstance(expr, summed) else expr.args[0]
            return rebuild(expr, [inside, *(self._pin(arg, sums) for arg in expr.args[1:])])
        return rebuild(expr, [self._pin(arg, sums) for arg in expr.args])

    def _members(self, law: Node, point: Expr) -> set[Expr] | None:
        if not isinstance(law, Ensemble) or self.x in law.free_symbols:
            return None
        i = sp.Dummy("i")
        found = roots(point - entry(law.xs, i), self.x)
        return None if found is None else {listed(root, i, sp.S.Zero, size(law.xs) - 1) for root in found}

    def _note(self, found: set[Expr] | None, sums: tuple[Node, ...]) -> bool:
        """Record the roots, one for each term of the sums around them."""
        for root in found or ():
            for loop in reversed(sums):
                if loop.variable in root.free_symbols:
                    root = listed(root, *loop.args[1:])
            self.points.add(root)
        return found is not None


def _singular_at_zero(expr: sp.Basic) -> tuple[Expr, ...]:
    if expr.is_Pow and not (expr.exp.is_Integer and expr.exp > 0):
        return (expr.base,)
    if isinstance(expr, beta_i | log_beta_density):
        return expr.args[-1], 1 - expr.args[-1]
    return expr.args[-1:] if isinstance(expr, sp.log | gamma_p | gamma_q | log_gamma_density) else ()
