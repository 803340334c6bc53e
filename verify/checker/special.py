"""All that the checker knows about each function: where it has a value, where it is smooth, its range."""

from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from theorems.domain import definedness
from theorems.vocabulary.core import entry, size
from theorems.vocabulary.distribution import box_mass, cdf, coordinate, mass, pdf
from theorems.vocabulary.incomplete import MAX_SHIFT, Partial, halved, simpler, standard, towards
from theorems.vocabulary.logic import finite
from theorems.vocabulary.neighbourhoods import distance, offset
from theorems.vocabulary.special import beta_i, gamma_p, gamma_q
from verify.checker.algebra import Ratio
from verify.checker.world import Point, Split, Unproved

if TYPE_CHECKING:
    from verify.checker.context import Context

_ENTIRE = (
    sp.Add,
    sp.Mul,
    sp.exp,
    sp.erf,
    sp.erfc,
    sp.atan,
    sp.sin,
    sp.cos,
    sp.sinh,
    sp.cosh,
    sp.tanh,
    sp.asinh,
)
_PARTIAL = (sp.Pow, sp.log, sp.asin, sp.acos, sp.atanh, sp.acosh, sp.tan, sp.gamma, gamma_p, gamma_q, beta_i)
_TOTAL = (
    sp.floor,
    sp.ceiling,
    sp.NumberSymbol,
    AppliedUndef,
    size,
    cdf,
    pdf,
    mass,
    box_mass,
    coordinate,
    distance,
    offset,
)
_INTERVALS = {
    **dict.fromkeys((sp.erf, sp.atan, sp.sin, sp.cos), (-sp.oo, sp.oo)),
    **dict.fromkeys((gamma_p, gamma_q, sp.uppergamma, sp.expint, sp.Ei, sp.gamma, sp.polygamma), (0, sp.oo)),
    **dict.fromkeys((beta_i, sp.betainc), (0, 1)),
    **dict.fromkeys((sp.asin, sp.acos), (-1, 1)),
}

# How a function of one number keeps order: strictly (">") or not (">=").
MONOTONE = {sp.erf: ">", sp.atan: ">", sp.floor: ">=", sp.ceiling: ">=", cdf: ">="}


def interval(call: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """The open interval of its last argument on which a special function is smooth."""
    if isinstance(call, Partial):
        return call.lo, call.hi
    if type(call) not in _INTERVALS:
        raise Unproved(f"{call} is not known to be smooth")
    lo, hi = _INTERVALS[type(call)]
    return sp.S(lo), sp.S(hi)


def admissible(call: sp.Expr, x: sp.Symbol | None = None) -> Boolean:
    """What the other arguments of a special function must meet. They may not vary with x."""
    *orders, _ = call.args
    if any(x in order.free_symbols for order in orders):
        raise Unproved(f"{call} is not known to be smooth in {x}")
    match call:
        case sp.expint():
            return sp.Eq(orders[0], 1)
        case sp.betainc():
            return (orders[0] > 0) & sp.Eq(orders[2], 0)
        case sp.polygamma():
            return sp.sympify(orders[0].is_Integer and orders[0] >= 0)
        case sp.uppergamma() | Partial(positive=False):
            return sp.true
    return sp.And(*(order > 0 for order in orders))


def _inside(call: sp.Expr, x: sp.Symbol | None = None) -> Boolean:
    (lo, hi), u = interval(call), call.args[-1]
    return sp.And(admissible(call, x), lo == -sp.oo or u > lo, hi == sp.oo or u < hi)


@lru_cache(maxsize=2**12)
def domain(term: sp.Expr) -> Boolean:
    """Where the term is real and finite, given that its arguments are. An unknown function is refused."""
    match term:
        case entry():
            return sp.And(*(condition for condition, _ in term.requirements()))
        case sp.gamma(args=(u,)) if not u.is_number:  # spelled out near 0, as z3 knows little of integers
            return sp.And(*definedness(term)) | ((u > -2) & sp.Ne(u, -1) & sp.Ne(u, 0))
        case sp.beta():
            return sp.And(*(u > 0 for u in term.args))
        case sp.binomial(args=(n, k)):
            return (k >= 0) & (k <= n)
        case sp.factorial(args=(u,)):
            return u > -1
        case sp.lowergamma(args=(a, u)):
            return (a > 0) & (u >= 0)
        case sp.betainc(args=(*_, u)):
            return admissible(term) & (u >= 0) & (u < 1)
    if isinstance(term, _ENTIRE + _PARTIAL + _TOTAL):
        return sp.And(*definedness(term))
    if isinstance(term, Partial) or type(term) in _INTERVALS:
        return _inside(term)
    raise Unproved(f"the checker does not know {term.func.__name__}")


def interior(term: sp.Expr, x: sp.Symbol) -> Boolean:
    """Where the term is smooth in x, given that its arguments are."""
    match term:
        case sp.Pow(args=(base, power)) if not power.is_Integer:
            return base > 0
        case sp.acosh(args=(u,)):
            return u > 1
    if isinstance(term, (*_ENTIRE, sp.Pow, sp.log, sp.atanh, sp.tan)):
        return domain(term)
    return _inside(term, x)


def rewrite(context: "Context", term: sp.Expr) -> sp.Expr | None:
    """An equal term in more basic functions, if there is one. Its arguments are in normal form.

    Of the calls that recurrences relate, the first that was met stands for all.
    """
    for rule in (lambda call: standard(call, deep=False), simpler, halved, _circular):
        if (other := rule(term)) != term:
            return other
    if isinstance(term, sp.uppergamma) and context.proves(term.args[0] > 0):
        return sp.gamma(term.args[0]) * gamma_q(*term.args)
    if isinstance(term, sp.binomial):
        n, k = term.args
        return sp.factorial(n) / (sp.factorial(k) * sp.factorial(n - k))
    if isinstance(term, sp.erf):
        _mirror(context)
    earlier = takewhile(term.__ne__, (atom.meaning for atom in context.world.atoms.values()))
    for relative in [
        call for call in earlier if call.func == term.func and call.free_symbols <= context.scope
    ]:
        if (other := towards(term, relative)) is not None and context.proves(_exists(relative)):
            return other
    if isinstance(term, beta_i | gamma_p) and term.free_symbols:  # strictly rising, at fixed orders
        point = Point((context.normal(term.args[-1]),), Ratio.of(context.world.atom(term)[0]))
        context.world.plot((term.func, *term.args[:-1]), ">", point, context.facts)
    return None


def _mirror(context: "Context") -> None:
    """sympy writes erf(-u) as -erf(u), so both points of the graph are needed to compare values."""
    for atom in list(context.world.atoms.values()):
        if isinstance(atom.meaning, sp.erf) and atom.meaning.free_symbols <= context.scope:
            with suppress(Unproved, Split):
                point = Point((-context.normal(atom.meaning.args[0]),), -Ratio.of(atom))
                context.world.plot((sp.erf,), MONOTONE[sp.erf], point, context.facts)


def _exists(call: sp.Expr) -> Boolean:
    return sp.And(*map(finite, call.args), domain(call))


def _circular(term: sp.Expr) -> sp.Expr:
    match term:
        case sp.tan(args=(u,)):
            return sp.sin(u) / sp.cos(u)
        case sp.sin(args=(u,)) | sp.cos(args=(u,)) if all(abs(n) <= MAX_SHIFT for n in u.atoms(sp.Rational)):
            return sp.expand_trig(term, deep=False)
    return term


@lru_cache(maxsize=2**12)
def facts(term: sp.Expr) -> Boolean:
    """What is true of the term's value wherever it has one."""
    match term:
        case sp.erf(args=(u,)):
            return (term > -1) & (term < 1) & _signed_like(term, u)
        case sp.atan(args=(u,)):
            return (2 * term > -sp.pi) & (2 * term < sp.pi) & _signed_like(term, u)
        case sp.sin(args=(u,)) | sp.cos(args=(u,)):
            return sp.Eq(sp.sin(u) ** 2 + sp.cos(u) ** 2, 1, evaluate=False)
        case sp.gamma(args=(u,)):
            return sp.Ne(term, 0, evaluate=False) & sp.Implies(u > 0, term > 0)
        case sp.floor(args=(u,)):
            return sp.Le(term - u, 0, evaluate=False) & sp.Gt(term - u, -1, evaluate=False)
        case sp.ceiling(args=(u,)):
            return sp.Ge(term - u, 0, evaluate=False) & sp.Lt(term - u, 1, evaluate=False)
        case gamma_p(args=(_, u)):
            return (term < 1) & _signed_like(term, u)
        case beta_i(args=(_, _, u)):
            return _signed_like(term, u) & _signed_like(1 - term, 1 - u)
        case cdf() | mass() | box_mass():
            return (term >= 0) & (term <= 1)
        case pdf() | distance():
            return term >= 0
        case size():
            return term >= 1
    return sp.true


def _signed_like(term: sp.Expr, u: sp.Expr) -> Boolean:
    return sp.And(*(sp.Implies(sign(u, 0), sign(term, 0)) for sign in (sp.Lt, sp.Eq, sp.Gt)))
