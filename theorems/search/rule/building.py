"""The rule that has a given entropy (Savage's representation) or weight function (Schervish's)."""

from collections.abc import Iterator, Sequence

import sympy as sp

from theorems.errors import InputError
from theorems.rules import BinaryRule, p, q, y
from theorems.search.rule.formulas import tidy
from theorems.search.rule.pieces import Piece, at, slope
from theorems.search.rule.pmv import name_of_sum, total
from theorems.vocabulary import beta_i, integral, when
from theorems.vocabulary.core import entry, size, summed, weigh
from theorems.vocabulary.node import substitute, unfold


def from_entropy(entropy: BinaryRule, parts: Sequence[Piece]) -> sp.Expr:
    """The tangent to the entropy at the forecast, read at the outcome. Its pieces, if known, are tidied."""
    if not parts or any(tidy(at(entropy.hit, x.hi) - at(x.hit, x.hi)) != 0 for x in parts[:-1]):
        return entropy.hit + (y - q) * _branchwise_slope(entropy.hit)
    tangents = [
        (piece, tidy(piece.hit + (1 - q) * slope(piece.hit)), tidy(piece.hit - q * slope(piece.hit)))
        for piece in parts
    ]
    return _joined(tangents)


def from_pmv_entropy(entropy: sp.Expr) -> sp.Expr:
    """The same, for an entropy that is a function of sums over the outcomes."""
    entropy = unfold(entropy).replace(weigh, sp.Mul)
    bodies = {x: substitute(x.body, {entry(p, x.variable): q}) for x in sp.ordered(entropy.atoms(summed))}
    sums = {node: name_of_sum(body) for node, body in bodies.items()}
    outer = common = substitute(entropy, sums)
    own = sp.S.Zero
    summands = {name: bodies[node] for node, name in sums.items()}
    if sp.Tuple(outer, *summands.values()).has(entry) or any(s.hi != size(p) - 1 or s.lo != 0 for s in sums):
        raise InputError("an entropy of a pmv must be a function of sums such as sum(p[i]**2)")
    if any(summands[name].has(node.variable) for node, name in sums.items()):
        raise InputError(
            "an entropy of a pmv must treat all outcomes alike: its index may stand in p[i] only"
        )
    for name, summand in summands.items():
        mean_slope, rate = sp.S.Zero, _branchwise_slope(summand)
        for term in sp.Add.make_args(sp.expand(q * rate)):
            coefficient, varying = sp.powsimp(term).as_independent(q, as_Add=False)
            if (multiple := tidy(varying / summand)).has(q):
                mean_slope += coefficient * total(varying)
            else:
                mean_slope += coefficient * multiple * name
        growth = substitute(_branchwise_slope(substitute(outer, {name: q})), {q: name})
        own += tidy(growth * rate)
        common -= growth * mean_slope
    return substitute(
        own + tidy(common), {q: entry(p, y), **{name: total(s) for name, s in summands.items()}}
    )


def from_weight(parts: Sequence[Piece]) -> sp.Expr:
    """The losses with slopes -(1 - q) w and q w. A sure and right forecast loses 0, if that can be."""
    misses = _continued([_antiderivative(q * x.hit, x.middle) for x in parts], [(x.lo, x.hi) for x in parts])
    backwards = parts[::-1]
    hits = _continued(
        [_antiderivative((q - 1) * x.hit, x.middle) for x in backwards], [(x.hi, x.lo) for x in backwards]
    )
    return _joined(list(zip(parts, hits[::-1], misses, strict=True)))


def _branchwise_slope(formula: sp.Expr) -> sp.Expr:
    """The slope of whichever branch is in force. At a corner of a concave function, that is a tangent's."""
    cases = formula.replace(sp.Abs, lambda x: when(x >= 0, x, -x)).replace(
        lambda node: isinstance(node, sp.Min | sp.Max), lambda node: node.rewrite(sp.Piecewise)
    )
    steps = {node: sp.Dummy() for node in cases.atoms(sp.sign, sp.Heaviside, sp.floor, sp.ceiling)}
    return substitute(slope(substitute(cases, steps)), {name: node for node, name in steps.items()})


def _joined(losses: list[tuple[Piece, sp.Expr, sp.Expr]]) -> sp.Expr:
    cases = [(y * hit + (1 - y) * miss, q <= piece.hi) for piece, hit, miss in losses]
    return sp.Piecewise(*cases[:-1], (cases[-1][0], True))


def _continued(formulas: list[sp.Expr], spans: list[tuple[sp.Expr, sp.Expr]]) -> list[sp.Expr]:
    """The formulas, each moved to start where the one before it ends."""
    moved, level = [], sp.S.Zero
    for formula, (start, end) in zip(formulas, spans, strict=True):
        offset = at(formula, start).replace(beta_i, lambda a, b, x: x if x in (0, 1) else beta_i(a, b, x))
        unknown = offset.has(sp.nan, sp.zoo, sp.oo, -sp.oo, integral) or any(
            x.base == 0 for x in offset.atoms(sp.Pow)
        )
        moved.append(tidy(formula + level - (0 if unknown and start in (0, 1) else offset)))
        level = at(moved[-1], end)
    return moved


def _antiderivative(rate: sp.Expr, inside: sp.Expr) -> sp.Expr:
    """One that is real and continuous on the piece around `inside`."""
    coefficient, varying = tidy(rate).as_independent(q, as_Add=False)
    growth = sp.cancel(tidy(slope(varying) / varying * q * (1 - q))) if rate != 0 else sp.nan
    if rate != 0 and growth.is_polynomial(q) and sp.degree(growth, q) <= 1:
        a, b = at(growth, sp.S.Zero) + 1, 1 - at(growth, sp.S.One)  # the rate is q**(a - 1) (1 - q)**(b - 1)
        if (
            1 not in (a, b)
            and not (a.is_nonpositive or b.is_nonpositive)
            and not ((2 * a).is_Integer and (2 * b).is_Integer)
        ):
            scale = (
                tidy(rate / (q ** (a - 1) * (1 - q) ** (b - 1))) * sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b)
            )
            return scale * beta_i(a, b, q)
    for found in _candidates(varying):
        found = found.replace(sp.log, lambda x: sp.log(-x if at(x, inside).is_negative else x))
        jumps = found.has(sp.floor, sp.Piecewise) or (found.has(sp.tan) and not rate.has(sp.tan))
        if not jumps and not found.has(sp.Integral, sp.I, sp.hyper, sp.meijerg, sp.RootSum):
            return tidy(coefficient * found)
    t, reach = sp.Symbol(f"t{'_' * any(x.name == 't' for x in rate.free_symbols)}"), q - inside
    return reach * integral(at(rate, inside + t * reach), t, 0, 1)  # up or down to q


def _candidates(rate: sp.Expr) -> Iterator[sp.Expr]:
    """Antiderivatives from sympy: directly, and in the root of the odds, which clears sqrt(q (1 - q))."""
    u = sp.Dummy(positive=True)
    chance = u**2 / (1 + u**2)
    if rate.has(1 - q) and not rate.is_rational_function(q):
        in_odds = (at(rate, chance) * chance.diff(u)).replace(sp.Pow, lambda b, e: sp.factor(b) ** e)
        if in_odds.is_rational_function(u):
            found = sp.integrate(sp.factor(in_odds), u).subs(sp.atan(u), sp.asin(sp.sqrt(q)))
            yield found.subs(u, sp.sqrt(q / (1 - q)))
    yield sp.integrate(rate, q, conds="none", meijerg=False)
