"""Rational bounds on log, exp, atan, erf, sin and cos, after which a goal is a matter of algebra."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import sympy as sp

from theorems import textbook
from theorems.claim import Cite, Claim, Have, Step
from theorems.search.proof.algebra import factored, is_elementary, kernels
from theorems.search.proof.goal import Goal
from theorems.search.proof.search import Search, Steps
from theorems.search.proof.slopes import rise
from theorems.vocabulary.node import substitute

u, t = sp.symbols("u t")
MOST_KERNELS = 6


def tangents(goal: Goal, search: Search) -> Iterator[Steps]:
    """Each logarithm, exponential and power lies on one side of its tangents."""
    terms = _bounded_terms(goal)
    ratios = [a / b for a, b in combinations((_tangent_point(term) for term in terms if _is_curved(term)), 2)]
    plain = [step for term in terms for step in _tangents(term, search, goal)]
    for steps in (plain, plain + [step for ratio in ratios[:3] for step in _two_tangents(ratio)]):
        yield from [steps] if steps else []


def approximants(goal: Goal, search: Search) -> Iterator[Steps]:
    """Closer bounds, around the usual centres and then around the points where the goal nearly fails."""
    terms = _bounded_terms(goal)
    if not terms or search.depth < 2 or len(goal.statement.free_symbols) > 2:
        return
    for order in (1, 2):
        yield (usual := [step for term in terms for step in _close_bounds(term, None, order)])
    for order in (1, 3) if search.depth > 2 else ():
        steps = list(usual)
        for point in search.judge.close_calls(goal)[:3]:
            steps += [step for term in terms for step in _close_bounds(term, point, order)]
            yield list(steps)


def _bounded_terms(goal: Goal) -> list[sp.Expr]:
    if not is_elementary(goal.statement) or isinstance(goal.statement, sp.Eq):
        return []
    terms = kernels(goal.statement)
    return terms if len(terms) <= MOST_KERNELS else []


def _is_curved(term: sp.Expr) -> bool:
    return isinstance(term, sp.log | sp.exp | sp.Pow)


def _tangent_point(term: sp.Expr) -> sp.Expr:
    return term.args[0] if isinstance(term, sp.log) else term


def _two_tangents(value: sp.Expr) -> list[Step]:
    return [Have(sp.Implies(value > 0, _tangent(x)), Cite(textbook.tangent, x=x)) for x in (value, 1 / value)]


def _tangent(value: sp.Expr) -> sp.Basic:
    return substitute(textbook.tangent.statement, {textbook.x: value})


def _tangents(term: sp.Expr, search: Search, goal: Goal) -> list[Step]:
    if term.is_Pow:
        base, power = term.args
        for x, r in ((base, power), (term, 1 / power), (1 / base, 1 - power)):
            if search.plainly(goal, (base > 0) & (r >= 1)):
                return [Cite(textbook.bernoulli, x=x, r=r), *_two_tangents(base)]
    return _two_tangents(_tangent_point(term)) if _is_curved(term) else []


def _close_bounds(term: sp.Expr, point: dict[sp.Symbol, sp.Basic] | None, order: int) -> list[Step]:
    def centre(value: sp.Expr, usual: int) -> sp.Expr:
        near = usual if point is None else substitute(value, point).evalf(20)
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
    remainder = (u - 1) ** (2 * order + 1) / u
    below = sp.expand(sum(sp.binomial(order, k) * sp.binomial(order + 1, k) * u ** (order - k) for k in range(order + 1)))
    unknown = sp.symbols(f"c:{order + 2}")
    above = sum(c * u**k for k, c in enumerate(unknown))
    slope = sp.expand(above.diff(u) * below - above * below.diff(u) - below**2 / u - remainder)
    bound = above.subs(sp.solve([*sp.Poly(slope * u, u).coeffs(), above.subs(u, 1)], unknown)) / below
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
    steps = []
    for way in (1, -1):
        g = way * f if odd else f
        strict = function is not sp.sin or terms > 1
        argument = rise(sp.Lambda(u, g), sp.S.Zero, u, t, earlier, strict)
        steps.append(Have(sp.Implies(way * u > 0, g > 0 if strict else g >= 0), *argument))
    statement = sp.And(*(step.fact for step in steps), sp.Implies(sp.Eq(u, 0), sp.Eq(f, 0)))
    return Claim(id=name, statement=statement, steps=steps)


@cache
def _partial_exponential(terms: int) -> Claim:
    taylor = sum((-u) ** k / sp.factorial(k) for k in range(terms))
    f = (-1) ** terms * (1 - taylor * sp.exp(u))
    return _lemma("a Taylor bound of the exponential", f, 0, given=(u >= 0,))
