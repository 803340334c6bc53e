"""The Bayes act, which is the best forecast for each truth, and the properized rule, which scores it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, groupby, pairwise

import sympy as sp

from theorems.rules import BinaryRule, Values, q, y
from theorems.search.proof.algebra import zeros
from theorems.search.rule.formulas import tidy
from theorems.search.rule.pieces import CLOSE, Piece, at, between, number, pieces, slope
from theorems.vocabulary.node import substitute


@dataclass(frozen=True)
class Act:
    """A formula in the truth, an equation, or neither; with the properized loss, or why there is none."""

    formula: sp.Expr | None = None
    equation: sp.Eq | None = None
    properized: sp.Expr | None = None
    obstacle: str = ""
    approached: tuple[sp.Expr, sp.Expr] | None = None  # a truth, and where its expected loss keeps falling


@dataclass(frozen=True)
class _Option:
    """A way to forecast when the truth is q, with its losses."""

    forecast: sp.Expr
    hit: sp.Expr
    miss: sp.Expr
    inside: Piece | None = None  # where the forecast must fall
    reached: bool = field(default=True, compare=False)  # rather than approached

    @cached_property
    def mean(self) -> sp.Expr:
        return q * self.hit + (1 - q) * self.miss

    def cost(self, point: Values) -> sp.Expr:
        if self.inside and not between([self.forecast], self.inside.lo, self.inside.hi, point):
            return sp.oo
        truth, hit, miss = (number(part, point) for part in (q, self.hit, self.miss))
        return sp.oo if (value := truth * hit + (1 - truth) * miss) is sp.nan else value


def link(piece: Piece) -> sp.Expr | None:
    """The truth at which the forecast q is a stationary point, if that varies with q."""
    rises = tidy(piece.weight)
    return truth if rises != 0 and (truth := tidy(tidy(slope(piece.miss)) / rises)).has(q) else None


def binary_act(rule: BinaryRule, sample: Values) -> Act:
    parts = pieces(rule, sample)
    links = {piece: found for piece in parts if (found := link(piece)) is not None}
    solved = {piece: _inverses(piece, found, rule.truth) for piece, found in links.items()}
    if all(solved.values()):
        options = [*_stationary(solved), *dict.fromkeys(_ends(rule, parts, sample))]
        handovers = [at(found, end) for piece, found in links.items() for end in (piece.lo, piece.hi)]
        return _lowest(rule, options, handovers, sample)
    if len(parts) > 1:
        return Act()
    properized = at(rule.loss, sp.Function("bayes_act")(q))
    return Act(equation=sp.Eq(rule.truth, links[parts[0]]), properized=properized)


def _inverses(piece: Piece, belief: sp.Expr, truth: sp.Symbol) -> list[sp.Expr]:
    """The stationary forecasts, as formulas in the truth q."""
    odds = tidy(-slope(piece.miss) / slope(piece.hit))
    if not (power := tidy(slope(odds) / odds * q * (1 - q))).has(q) and power != 0:
        towards, against = (x ** (1 / power) for x in (q, (1 - q) * at(odds, sp.S.Half)))
        return [tidy(towards / (towards + against))]
    found = list(zeros(belief - truth, q))
    if len(found) == 2 and sp.denom(sp.together(found[0])).free_symbols:  # the usual formula has a 0/0
        found = [tidy(tidy(sp.expand(sp.Mul(*found)), truth) / other, truth) for other in found[::-1]]
    return [substitute(root, {truth: q}) for root in found]


def _stationary(solved: dict[Piece, list[sp.Expr]]) -> Iterator[_Option]:
    for piece, forecasts in solved.items():
        for forecast in forecasts:
            rest = tidy(sp.together(1 - forecast))
            values = {q: forecast, 1 - q: rest, q - 1: -rest}
            hit, miss = (substitute(tidy(loss), values) for loss in (piece.hit, piece.miss))
            yield _Option(forecast, hit, miss, piece)


def _ends(rule: BinaryRule, parts: Sequence[Piece], sample: Values) -> Iterator[_Option]:
    """Each end of a piece; a point inside a flat one; then each end as a limit from inside."""
    for piece in parts:
        for end in (piece.lo, piece.hi):
            # 0 and 1 are not forecasts, so they count only as the limits of those that are.
            losses = ([number(at(loss, end), sample) for loss in (x.hit, x.miss)] for x in (piece, rule))
            if all(map(_alike, *losses)) if end in (0, 1) else _admitted(rule, end, sample):
                yield _Option(end, at(rule.hit, end), at(rule.miss, end))
    for piece in parts:
        if not (piece.hit.has(q) or piece.miss.has(q)):
            yield _Option(piece.middle, piece.hit, piece.miss)
        for end in (piece.lo, piece.hi):
            yield _Option(end, at(piece.hit, end), at(piece.miss, end), reached=False)


def _admitted(rule: BinaryRule, forecast: sp.Expr, sample: Values) -> bool:
    return substitute(rule.admits(forecast), sample) is not sp.false


def _alike(first: sp.Expr, second: sp.Expr) -> bool:
    return first == second or ((gap := first - second) is not sp.nan and bool(abs(gap) <= CLOSE))


def _unreached(truth: sp.Expr, forecast: sp.Expr) -> Act:
    falls = f"the expected loss falls as the forecast nears {forecast}, but has no least value"
    return Act(obstacle=f"for the truth {truth}, {falls}", approached=(truth, forecast))


def _lowest(rule: BinaryRule, options: list[_Option], handovers: list[sp.Expr], sample: Values) -> Act:
    """The act that takes the cheapest option for each truth."""
    lines = {option.mean for option in options if option.mean.is_polynomial(q)}
    finite = [line for line in sp.ordered(lines) if not line.has(sp.oo, -sp.oo, sp.zoo, sp.nan)]
    crossings = [root for a, b in combinations(finite, 2) for root in zeros(a - b, q)]
    first, *_, last = (end for piece in pieces(rule, sample) for end in (piece.lo, piece.hi))
    cuts = [first, *between([*handovers, *crossings], first, last, sample), last]

    def cheapest(cell: tuple[sp.Expr, sp.Expr]) -> _Option:
        costs = [option.cost({**sample, q: substitute(sum(cell) / 2, sample)}) for option in options]
        least = min(costs)
        return options[[cost == least or cost - least <= CLOSE for cost in costs].index(True)]

    runs = [(option, list(cells)) for option, cells in groupby(pairwise(cuts), cheapest)]
    for option, cells in runs:
        truth = sum(cells[0]) / 2
        if not option.reached or option.cost({**sample, q: substitute(truth, sample)}) is -sp.oo:
            return _unreached(truth, option.forecast) if _admitted(rule, truth, sample) else Act()
    tests = []
    for (left, cells), (right, _) in pairwise(runs):
        point = {**sample, q: substitute(cut := cells[-1][1], sample)}
        least = number(left.mean, point)
        if least is sp.nan or not _alike(least, number(right.mean, point)):
            return Act()  # the two cross at a truth that has no formula
        if any(option.cost(point) < least - CLOSE for option in options):
            return Act()  # and so does a third, which wins only near the cut
        real = [_alike(least, number(rule.expected(q, x.forecast), point)) for x in (left, right)]
        if not any(real):
            attained = any(x.reached and _alike(least, x.cost(point)) for x in options)
            return Act() if attained else _unreached(cut, tidy(at(left.forecast, cut)))
        tests.append(q <= cut if real[0] else q < cut)
    chosen = [(option, test) for (option, _), test in zip(runs, [*tests, sp.true], strict=True)]
    formula = sp.Piecewise(*((option.forecast, test) for option, test in chosen))
    losses = ((y * tidy(option.hit) + (1 - y) * tidy(option.miss), test) for option, test in chosen)
    return Act(at(formula, rule.truth), properized=sp.Piecewise(*losses))
