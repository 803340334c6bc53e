"""Rational bounds on log, exp, atan, erf, sin and cos, after which a goal is a matter of algebra."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product

import sympy as sp

from theorems.claim import Cite, Claim, Have, Step
from theorems.search.proof.algebra import factored
from theorems.search.proof.goal import Goal
from theorems.search.proof.search import Search, Steps
from theorems.search.proof.slopes import ends, is_smooth, rise
from theorems.search.proof.tangents import bounded_terms
from theorems.vocabulary.node import substitute

u, t = sp.symbols("u t")


def ranges(goal: Goal, search: Search) -> Iterator[Steps]:
    """On a bounded interval an exponential lies between its values at the ends, and that may be enough."""
    if not is_smooth(goal) or len(goal.gap.free_symbols) != 1 or not goal.gap.has(sp.exp):
        return
    (x,) = goal.gap.free_symbols
    if len(edges := ends(goal, x, search)) != 2 or not all(edge.is_number for edge in edges):
        return
    lemmas, bounds = [], {}
    for term in bounded_terms(goal):
        if isinstance(term, sp.exp) and not term.exp.diff(x).has(x):
            least, most = sorted(substitute(term, {x: edge}) for edge in edges)
            bounds[term] = lo, hi = sp.floor(least), sp.floor(most) + 1
            within = goal.but((lo <= term) & (term <= hi))
            lemmas.append(replace(within, steps=[Have((least <= term) & (term <= most))]))
    corners = (dict(zip(bounds, corner, strict=True)) for corner in product(*bounds.values()))
    if bounds and not any(search.judge.doubts(goal.but(substitute(goal.statement, c))) for c in corners):
        yield list(map(Cite, lemmas))


def arches(goal: Goal, search: Search) -> Iterator[Steps]:
    """A sine or cosine of a multiple of pi is bounded from both ends of its arch, which gives its sign."""
    waves = [x for x in bounded_terms(goal) if isinstance(x, sp.sin | sp.cos) and x.has(sp.pi)]
    angles = [x.args[0] if isinstance(x, sp.sin) else sp.pi / 2 - x.args[0] for x in waves]
    if angles:
        yield [Cite(_alternating(sp.sin, 2), u=x) for angle in angles for x in (angle, sp.pi - angle)]


def approximants(goal: Goal, search: Search) -> Iterator[Steps]:
    """Closer bounds, around the usual centres and then around the points where the goal nearly fails."""
    terms = bounded_terms(goal)
    if not terms or search.depth < 2 or len(goal.statement.free_symbols) > 2:
        return
    for order in (1, 2):
        yield (usual := [step for term in terms for step in _close_bounds(term, None, order)])
    for order in (1, 3) if search.depth > 2 else ():
        steps = list(usual)
        for point in search.judge.close_calls(goal)[:3]:
            steps += [step for term in terms for step in _close_bounds(term, point, order)]
            yield list(steps)


def _close_bounds(term: sp.Expr, point: dict[sp.Symbol, sp.Basic] | None, order: int) -> list[Step]:
    def centre(value: sp.Expr, usual: int) -> sp.Expr:
        near = usual if point is None else value.evalf(20, subs=point)
        return sp.Rational(str(sp.Float(near, 4)))

    inside = term.args[0]
    if isinstance(term, sp.log):
        return [Cite(_logarithm(order), u=inside / centre(inside, 1))]
    if isinstance(term, sp.exp):
        return [Cite(_exponential(2 * order + 1), u=way * (inside - centre(inside, 0))) for way in (1, -1)]
    if isinstance(term, sp.sin | sp.cos | sp.atan | sp.erf) and point is None:
        return [Cite(_alternating(term.func, 2 * order + more), u=inside) for more in (-1, 0)]
    return []


def _lemma(name: str, f: sp.Expr, start: int, *why: Step, given: tuple[sp.Basic, ...] = ()) -> Claim:
    """That f, which is 0 at the start and rises away from it, is positive elsewhere."""
    steps = rise(sp.Lambda(u, f), sp.Integer(start), u, t, why, strict=True)
    statement = (f >= 0) & sp.Implies(sp.Ne(u, start), f > 0)
    return Claim(id=name, statement=statement, given=given, steps=steps)


@cache
def _logarithm(order: int) -> Claim:
    """Pade approximants lie above the logarithm, and their mirror images below."""
    below = sum(
        sp.binomial(order, k) * sp.binomial(order + 1, k + 1) * u ** (order - k) for k in range(order + 1)
    )
    product = sp.Poly(substitute(below, {u: 1 + t}) * sum(-((-t) ** k) / k for k in range(1, order + 2)), t)
    bound = sum(product.nth(k) * (u - 1) ** k for k in range(order + 2)) / below
    lemma = _lemma("a Pade bound of the logarithm", factored(bound) - sp.log(u), 1, given=(u > 0,))
    both = lemma.statement & substitute(lemma.statement, {u: 1 / u})
    return Claim(id=lemma.id, statement=both, given=lemma.given, steps=[Cite(lemma), Cite(lemma, u=1 / u)])


@cache
def _exponential(degree: int) -> Claim:
    """The exponential lies above its Taylor polynomials of odd degree."""
    taylor = sum(u**k / sp.factorial(k) for k in range(degree + 1))
    return _lemma("a Taylor bound of the exponential", 1 - taylor * sp.exp(-u), 0)


@cache
def _alternating(function: type, terms: int) -> Claim:
    """A function with an alternating series lies on the side of a partial sum that the next term is on."""
    odd = function is not sp.cos
    error = function(u) - function(u).series(u, 0, 2 * terms - (not odd)).removeO()
    f, name = (-1) ** terms * error, f"a Taylor bound of {function.__name__}"
    earlier: list[Step] = []
    if function is sp.erf:
        earlier = [Cite(_partial_exponential(terms), u=t**2)]
    elif function is not sp.atan and (odd or terms > 1):
        earlier = [Cite(_alternating(sp.cos if odd else sp.sin, terms - (not odd)), u=t)]
    if not odd and terms == 1:
        return Claim(id=name, statement=f >= 0)
    statement = sp.And(*(sp.Implies(way * u > 0, (way if odd else 1) * f > 0) for way in (1, -1)))
    if (
        function is sp.sin and terms == 1
    ):  # the slope is 0 at times, but sin 2u = 2 sin u cos u makes it strict
        halves = [
            Have(sp.Implies(way * u > 0, g >= 0), *rise(sp.Lambda(u, g), sp.S.Zero, u, t, [], strict=False))
            for way in (1, -1)
            for g in (way * u - sp.sin(u), way * u + sp.sin(u))
        ]
        doubled = Claim(id=name, statement=substitute(statement, {u: 2 * u}), steps=halves)
        return Claim(id=name, statement=statement, steps=[Cite(doubled, u=u / 2)])
    steps = [
        Have(part, *rise(sp.Lambda(u, part.args[1].lhs), sp.S.Zero, u, t, earlier, strict=True))
        for part in statement.args
    ]
    return Claim(id=name, statement=statement, steps=steps)


@cache
def _partial_exponential(terms: int) -> Claim:
    taylor = sum((-u) ** k / sp.factorial(k) for k in range(terms))
    f = (-1) ** terms * (1 - taylor * sp.exp(u))
    return _lemma("a Taylor bound of the exponential", f, 0, given=(u >= 0,))
