"""Looks for a profitable lie, or a tie. What it returns is certified on the rule's own definition."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise, permutations
from typing import Any

import mpmath
import sympy as sp
from flint import arb, ctx
from sympy.core.relational import Relational

from numeric.balls import compile_ball, holds
from theorems.errors import InputError
from theorems.rules import BinaryRule, FamilyRule, PmvRule, Rule, Values, along, p, q
from theorems.search.proof import algebra
from theorems.search.rule.formulas import tidy
from theorems.search.rule.pieces import number, pieces, slope
from theorems.vocabulary import cdf
from theorems.vocabulary.core import size
from theorems.vocabulary.derivatives import diff
from theorems.vocabulary.node import exact, substitute
from verify.checker import refute
from verify.rules.points import SIMPLE, USUAL, assignments, fraction, zeros

SCALES = (*range(1, 17), 20, 25, 32, 45, 70, 110, 200, 400)  # a lie of 10**-k is tried for each
PROBES = (3, 45, 400)
MOST_BITS = 8192
MOST_OUTCOMES = 64
Pair = tuple[Any, Any]
Line = tuple[tuple[sp.Expr, ...], tuple[sp.Expr, ...]]
_restricted = lru_cache(maxsize=64)(PmvRule.line)


@dataclass(frozen=True)
class Witness:
    """Under the truth, the lie's expected score is better than honesty's by `gain`."""

    truth: Any
    lie: Any
    gain: mpmath.mpf
    parameters: Values = field(default_factory=dict)
    N: int | None = None  # the number of outcomes
    coordinates: Pair | None = field(default=None, repr=False)  # of two laws, within their family


def find_lie(rule: Rule, member: Values, thorough: bool) -> Witness | None:
    one = rule.at(member)
    for truth, lie in _suspects(one, thorough):
        if holds(one.admits(truth) & one.admits(lie)):
            gain = compile_ball(one.expected(truth, truth) - one.expected(truth, lie))
            if (
                ball := gain.enclose(
                    bits=24 if gain.integrates else 64, max_prec=128 if gain.integrates else MOST_BITS
                )
            ) > 0:
                return _witness(one, truth, lie, real(ball), member)
    return None


def looks_improper(rule: BinaryRule) -> bool:
    """Whether a lie gains at one of a few scales. Nearly any flaw shows there, if not at its simplest."""
    return any(_zoomed(rule, PROBES))


def find_tie(
    rule: Rule, member: Values, among: Iterable[tuple[BinaryRule, Line]] | None = None
) -> Witness | None:
    """Two forecasts in a flat stretch, which the checker confirms to score alike."""
    one = rule.at(member)
    for event, line in lines(one) if among is None else among:
        for piece in pieces(event, {}):
            lo, hi = fraction(piece.lo), fraction(piece.hi)
            shares = [_rounded(lo + (hi - lo) * k / 3, (hi - lo) / 7) for k in (1, 2)]
            ends = map(compile_ball(piece.miss - piece.hit, [q]), ([x] for x in shares))
            if arb.overlaps(*ends) and tidy(piece.weight) == 0:
                truth, lie = (_on(line, x) for x in shares)
                tie = sp.Eq(one.expected(truth, truth), one.expected(truth, lie), evaluate=False)
                if holds(one.admits(truth) & one.admits(lie)) and (
                    holds(tie) or refute(one.propriety(True), {one.truth: truth, one.lie: lie}).proved
                ):
                    return _witness(one, truth, lie, mpmath.mpf(0), member)
    return None


def tied_laws(rule: FamilyRule, member: Values, mean: sp.Expr) -> Witness | None:
    """Two different laws that score alike, by `mean`, a proved formula for the expected loss."""
    one, mean = rule.at(member), substitute(mean, member)
    for truth, lie in _nearby_laws(one, thorough=False):
        believed = substitute(mean, dict(zip(rule.truth, truth, strict=True)))
        tie = sp.Eq(one.put(believed, truth), one.put(believed, lie), evaluate=False)
        apart = (sp.Ne(*(cdf(one.put(one.law, x), at) for x in (truth, lie)), evaluate=False) for at in USUAL)
        if holds(one.admits(lie)) and holds(tie) and any(map(holds, apart)):
            return _witness(one, truth, lie, mpmath.mpf(0), member)
    return None


def clusters(rule: BinaryRule, scales: Iterable[int] = PROBES) -> Iterator[tuple[list[Fraction], int]]:
    """Three forecasts around each landmark at each scale, with the bits that it takes to tell them apart."""
    for digits in scales:
        step = Fraction(1, 10**digits)
        for centre in dict.fromkeys(_rounded(mark, step / 4) for mark in _landmarks(rule)):
            offsets = (1, 2, 3) if centre == 0 else (-1, -2, -3) if centre == 1 else (-1, 0, 1)
            yield [centre + k * step for k in offsets], 128 + 14 * digits


def lines(rule: Rule, thorough: bool = False) -> Iterator[tuple[BinaryRule, Line | None]]:
    """A binary rule itself, or a rule on pmvs along some lines through simplices of growing size."""
    if isinstance(rule, BinaryRule):
        yield rule, None
    elif isinstance(rule, PmvRule):
        usual = (2, 3, 4, 5, 8, 24) if thorough else (2, 3)
        for length in sorted({*usual, *_named_lengths(rule)}):
            for line in _lines_of(length):
                try:
                    event = _restricted(rule, *line)
                except InputError:  # the rule names an outcome that this simplex lacks
                    break
                if sp.false not in event.given:
                    yield event, line


def level_lines(rule: PmvRule) -> Iterator[tuple[BinaryRule, Line]]:
    """Lines that set out where no outcome's loss changes, as under a score of the mean, or a clipped one."""
    rare, zero = sp.Rational(1, 10**20), sp.S.Zero
    line: Line = (zero, rare, 1 - rare), (rare, zero, 1 - rare)
    yield _restricted(rule, *line), line
    for length in sorted({3, 4, *_named_lengths(rule)} - {2}):
        centre = sp.Matrix(range(length + 1, 2 * length + 1))
        centre /= sum(centre)
        chances = sp.Tuple(*(sp.Dummy() for _ in centre))
        losses = [*rule.losses(chances), sum(chances)]
        rates = sp.Matrix([[diff(loss, x) for x in chances] for loss in losses])
        for way in rates.xreplace(dict(zip(chances, centre, strict=True))).nullspace()[:1]:
            if all(x.is_Rational for x in way):
                step = way * min(centre) / max(map(abs, way))
                line = tuple(centre - step), tuple(centre + step)
                yield _restricted(rule, *line), line


def real(ball: arb) -> mpmath.mpf:
    """The digits of a ball that are certain."""
    return mpmath.mpf(
        ball.str(20, radius=False) if ball.rel_accuracy_bits() > 6 else ball.lower().str(3, radius=False)
    )


def _named_lengths(rule: PmvRule) -> Iterator[int]:
    """The lengths at which a formula in len(p) changes its sign, and the next ones."""
    n = sp.Dummy()
    for node in sp.Tuple(rule.loss, *rule.given).atoms(Relational, sp.Add):
        if node.has(size):
            gap = substitute(node.lhs - node.rhs if node.is_Relational else node, {size(p): n})
            roots = (number(root, {}) for root in algebra.zeros(gap, n)) if gap.free_symbols == {n} else ()
            named = (int(root) + step for root in roots if root.is_finite for step in (0, 1))
            yield from (length for length in named if 2 <= length <= MOST_OUTCOMES)


def _lines_of(length: int) -> Iterator[Line]:
    even, rising = [1] * (length - 1), list(range(1, length))
    ends = [([0, *even], [1, *[0] * (length - 1)])]
    if length > 2:
        ends += [([0, rest, *even[1:]], [rest, 0, *even[1:]]) for rest in (length, 20 * length)]
    if 2 < length <= 5:
        ends += [([0, *rising], [1, *[0] * (length - 1)]), ([*even, 0], [*[0] * (length - 1), 1])]
        ends += [([0, 1, *rising[1:]], [1, 0, *rising[1:]])]
    for pair in ends:
        start, end = (tuple(sp.Rational(n, sum(counts)) for n in counts) for counts in pair)
        yield start, end


def _on(line: Line | None, share: Fraction) -> Any:
    return exact(share) if line is None else along(*line, exact(share))


def _witness(rule: Rule, truth: Any, lie: Any, gain: mpmath.mpf, member: Values) -> Witness:
    found = Witness(truth, lie, gain, dict(member))
    if isinstance(rule, FamilyRule):
        return replace(
            found, truth=rule.put(rule.law, truth), lie=rule.put(rule.law, lie), coordinates=(truth, lie)
        )
    return (
        replace(found, truth=list(truth), lie=list(lie), N=len(truth)) if isinstance(rule, PmvRule) else found
    )


def _suspects(rule: Rule, thorough: bool) -> Iterator[Pair]:
    if isinstance(rule, FamilyRule):
        yield from _nearby_laws(rule, thorough)
    for event, line in lines(rule, thorough):
        yield from ((_on(line, truth), _on(line, lie)) for truth, lie in _profitable(event, SIMPLE, 128))
        pairs = _zoomed(event, SCALES) if thorough and (line is None or looks_improper(event)) else ()
        yield from ((_on(line, truth), _on(line, lie)) for truth, lie in pairs)


def _profitable(rule: BinaryRule, points: Iterable[Fraction], bits: int) -> list[Pair]:
    """The pairs in which the lie gains, the simplest first and then the most gainful."""
    hit, miss, admitted = (compile_ball(part, [q]) for part in (rule.hit, rule.miss, rule.allowed))
    table = [(x, hit([x], bits), miss([x], bits)) for x in points if admitted.holds([x])]
    found = []
    with ctx.workprec(bits):
        for (truth, h, m), (lie, h_lie, m_lie) in permutations(table, 2):
            hits, trials = truth.as_integer_ratio()
            if (gain := hits * (h - h_lie) + (trials - hits) * (m - m_lie)) > 0:
                found.append((trials + lie.denominator, -float(gain), truth, lie))
    return [row[2:] for row in sorted(found, key=lambda row: row[:2])]


def _zoomed(rule: BinaryRule, scales: Iterable[int]) -> Iterator[Pair]:
    """Ever smaller lies around each landmark: a rule that is improper is so on some short interval."""
    for points, bits in clusters(rule, scales):
        yield from _profitable(rule, points, bits)


@lru_cache(maxsize=1)
def _landmarks(rule: BinaryRule) -> Sequence[Fraction]:
    """Kinks, extremes of the weight and the bias, zeros of inner polynomials, and points between."""
    marks = {Fraction(0), Fraction(1)}
    for piece in pieces(rule, {}):
        lo, hi = fraction(piece.lo), fraction(piece.hi)
        inner = sp.Tuple(piece.hit, piece.miss).atoms(sp.Function, sp.Pow)
        shapes = {
            arg for node in inner for arg in node.args if isinstance(arg, sp.Expr) and arg.is_polynomial(q)
        }
        shapes |= {slope(shape) for shape in (*shapes, piece.weight, piece.bias)} | {piece.weight}
        marks |= {lo, hi, *(x for shape in shapes for x in zeros(shape, lo, hi))}
    middles = (_rounded((2 * a + b) / 3, (b - a) / 7) for a, b in pairwise(sorted(marks)))
    return sorted({*marks, *middles}, key=lambda x: (x in (0, 1), x.denominator, x))


def _rounded(x: Fraction, within: Fraction) -> Fraction:
    """A simple rational that is this near."""
    limit = 1
    while abs((simple := x.limit_denominator(limit)) - x) > within:
        limit *= 2 if limit < 64 else limit
    return simple


def _nearby_laws(rule: FamilyRule, thorough: bool) -> Iterator[Pair]:
    """Truths with plain parameters, and lies that move one of them."""
    plain = [dict.fromkeys(rule.written, sp.Rational(value)) for value in ("1", "1/2", "3", "1/10")]
    centred = [{**point, **dict.fromkeys(rule.law.args[:1], sp.S.Zero)} for point in plain[:1]]
    points = [
        *(p for p in centred if len(p) == len(rule.written)),
        *plain,
        *assignments(tuple(rule.written), rule.given, 3),
    ]
    truths = [
        t for t in (sp.Tuple(*map(point.get, rule.written)) for point in points) if holds(rule.admits(t))
    ]
    for truth in truths[:4] if thorough else truths[:1]:
        for parts in (10, 100, 10**4, 10**6) if thorough else (2, 5):
            for position in reversed(range(len(truth))):
                for way in (-1, 1):
                    moved = truth[position] + way * sp.Rational(1, parts) * (abs(truth[position]) or 1)
                    yield truth, sp.Tuple(*truth[:position], moved, *truth[position + 1 :])
