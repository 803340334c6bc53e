"""All that the checker knows about each function: where it has a value, where it is smooth, its range."""

from typing import TYPE_CHECKING

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from theorems.domain import definedness
from theorems.vocabulary.core import entry, size
from theorems.vocabulary.distribution import box_mass, cdf, coordinate, mass, pdf
from theorems.vocabulary.neighbourhoods import distance, offset
from theorems.vocabulary.special import beta_i, gamma_p, gamma_q
from verify.checker.world import Unproved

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

# How a function of one number keeps order: strictly (">") or not (">=").
MONOTONE = {sp.erf: ">", sp.atan: ">", sp.floor: ">=", sp.ceiling: ">=", cdf: ">="}


def domain(term: sp.Expr) -> Boolean:
    """Where the term is real and finite, given that its arguments are. An unknown function is refused."""
    if isinstance(term, entry):
        return sp.And(*(condition for condition, _ in term.requirements()))
    if isinstance(term, _ENTIRE + _PARTIAL + _TOTAL):
        return sp.And(*definedness(term))
    raise Unproved(f"the checker does not know {term.func.__name__}")


def interior(term: sp.Expr, x: sp.Symbol) -> Boolean:
    """Where the term is smooth in x, given that its arguments are."""
    match term:
        case sp.Pow(args=(base, power)) if not power.is_Integer:
            return base > 0
        case sp.asin(args=(u,)) | sp.acos(args=(u,)):
            return (u > -1) & (u < 1)
        case sp.acosh(args=(u,)):
            return u > 1
        case gamma_p(args=(a, u)) | gamma_q(args=(a, u)) if not a.has(x):
            return (a > 0) & (u > 0)
        case beta_i(args=(a, b, u)) if not (a.has(x) or b.has(x)):
            return (a > 0) & (b > 0) & (u > 0) & (u < 1)
    if isinstance(term, (*_ENTIRE, sp.Pow, sp.log, sp.atanh, sp.tan)):
        return domain(term)
    raise Unproved(f"{term} is not known to be smooth in {x}")


def aligned(context: "Context", relation: Boolean) -> Boolean:
    """The same relation, with related special functions written through one of them."""
    return relation


def rewrite(context: "Context", term: sp.Expr) -> sp.Expr | None:
    """An equal term in more basic functions, if there is one. Its arguments are in normal form."""
    match term:
        case sp.erfc(args=(u,)):
            return 1 - sp.erf(u)
        case sp.sinh() | sp.cosh() | sp.tanh():
            return term.rewrite(sp.exp, deep=False)
        case sp.asinh() | sp.atanh():
            return term.rewrite(sp.log, deep=False)
        case gamma_q(args=(a, u)):
            return 1 - gamma_p(a, u)
    return None


def facts(term: sp.Expr) -> Boolean:
    """What is true of the term's value wherever it has one."""
    match term:
        case sp.erf(args=(u,)):
            return (term > -1) & (term < 1) & _signed_like(term, u)
        case sp.atan(args=(u,)):
            return (2 * term > -sp.pi) & (2 * term < sp.pi) & _signed_like(term, u)
        case sp.sin() | sp.cos():
            return (term >= -1) & (term <= 1)
        case sp.gamma(args=(u,)):
            return sp.Implies(u > 0, term > 0)
        case sp.floor(args=(u,)):
            return sp.Le(term - u, 0, evaluate=False) & sp.Gt(term - u, -1, evaluate=False)
        case sp.ceiling(args=(u,)):
            return sp.Ge(term - u, 0, evaluate=False) & sp.Lt(term - u, 1, evaluate=False)
        case cdf() | mass() | box_mass() | gamma_p() | beta_i():
            return (term >= 0) & (term <= 1)
        case pdf() | distance():
            return term >= 0
        case size():
            return term >= 1
    return sp.true


def _signed_like(term: sp.Expr, u: sp.Expr) -> Boolean:
    return sp.And(*(sp.Implies(sign(u, 0), sign(term, 0)) for sign in (sp.Lt, sp.Eq, sp.Gt)))
