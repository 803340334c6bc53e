"""Logarithms, exponentials and powers, broken over the irreducible factors of their arguments.

log(a b) is log|a| + log|b|, and exp(a + b) is exp(a) exp(b), so equal terms tend to meet in one form.
"""

from typing import TYPE_CHECKING

import sympy as sp

from verify.checker import constants
from verify.checker.algebra import Ratio, product, total
from verify.checker.formulas import TRUE, Formula, all_of, is_root, sign_is
from verify.checker.world import Point, Unproved

if TYPE_CHECKING:
    from verify.checker.context import Context

# Past these, a power stays one atom: polynomials of higher degree would stall the solver.
MOST_ROOT, MOST_POWER = 12, 64


class log_abs(sp.Function):
    """log|x|, which sympy leaves alone."""

    def _eval_rewrite_as_log_of_abs(self, x: sp.Expr, **_: object) -> sp.Expr:
        return sp.log(sp.Abs(x, evaluate=False), evaluate=False)


def power(context: "Context", term: sp.Pow, base: Ratio, exponent: Ratio) -> Ratio:
    """The caller has shown that the base is positive, or is 0 under a positive exponent."""
    known = exponent.constant
    if known is not None and known.is_Integer and (abs(known) <= MOST_POWER or not base.atoms):
        return base ** int(known)
    if known is not None and known.is_Integer and not context.decide(sp.Ge(term.base, 0, evaluate=False)):
        return power(context, sp.Pow(-term.base, known, evaluate=False), -base, exponent) * (-1) ** abs(
            known.p
        )
    if base.constant is not None and base.constant < 0:
        raise Unproved(f"{term} has a negative base")
    if base.constant == 0:
        return base
    if known is not None and _is_small(known):
        return product(_root(context, factor, known * n) for factor, n in _factors(base))
    if context.decide(sp.Eq(term.base, 0, evaluate=False)):
        return Ratio.of(0)
    return exponential(context, exponent * logarithm(context, base))


def logarithm(context: "Context", value: Ratio) -> Ratio:
    """The caller has shown that the value is positive."""
    result = log_of_size(context, value)
    _plot(context, result, value)
    return result


def log_of_size(context: "Context", value: Ratio) -> Ratio:
    """The caller has shown that the value is not 0."""
    return total(_log_of_factor(context, factor) * n for factor, n in _factors(value))


def exponential(context: "Context", exponent: Ratio) -> Ratio:
    result = product(
        _exp_of_term(context, multiple.constant, term) for multiple, term in exponent.terms(exponent.atoms)
    )
    _plot(context, exponent, result)
    return result


def _plot(context: "Context", x: Ratio, exp_x: Ratio) -> None:
    """Remember a point on the graph of exp, so that it can be compared with the others."""
    context.world.plot(sp.exp, ">", Point((Ratio.of(0),), Ratio.of(1)), frozenset())
    context.world.plot(sp.exp, ">", Point((x,), exp_x), context.facts)


def _is_small(multiple: sp.Rational) -> bool:
    return bool(multiple.q <= MOST_ROOT and abs(multiple.p) <= MOST_POWER)


def _factors(value: Ratio) -> list[tuple[Ratio, int]]:
    """Powers of polynomials and small primes whose product is the value, up to its sign."""
    constant, factors = value.factors()
    primes = sp.factorrat(abs(constant), limit=2**12, use_rho=False, use_pm1=False)
    return [*((Ratio.of(prime), int(n)) for prime, n in primes.items()), *factors]


def _size(context: "Context", polynomial: Ratio) -> Ratio:
    """The absolute value, by cases if the sign is not known."""
    if sign_is(polynomial, ">=") == TRUE or context.decide(sp.Ge(polynomial.expr(), 0, evaluate=False)):
        return polynomial
    return -polynomial


def _root(context: "Context", polynomial: Ratio, exponent: sp.Rational) -> Ratio:
    """A rational power of the polynomial's absolute value."""
    if exponent.is_Integer and exponent.p % 2 == 0:
        return polynomial**exponent.p
    base = _size(context, polynomial)
    if exponent.is_Integer:
        return base**exponent.p
    meaning = sp.Pow(base.expr(), sp.Rational(1, exponent.q))
    positive = sign_is(base, ">") == TRUE
    atom, new = context.world.atom(meaning, positive=positive, root=(exponent.q, base))
    if new:
        context.world.note(
            atom, sign_is(Ratio.of(atom), ">=") & (sign_is(base, ">=") >> is_root(atom, exponent.q, base))
        )
    return Ratio.of(atom) ** exponent.p


def _log_of_factor(context: "Context", polynomial: Ratio) -> Ratio:
    if (single := polynomial.atom) is not None and single.exp_of is not None:
        return single.exp_of
    if single is not None and single.root is not None:
        return log_of_size(context, single.root[1]) / single.root[0]
    inside = polynomial.expr()
    if inside.could_extract_minus_sign():
        return _log_of_factor(context, -polynomial)
    atom, new = context.world.atom(
        sp.log(inside) if inside.is_Integer else log_abs(inside), log_of=polynomial
    )
    log = Ratio.of(atom)
    if new:
        constants.enclose(context.world, atom)
        for side in (polynomial, -polynomial):
            context.world.note(atom, sign_is(side, ">") >> _same_sign(log, side - 1))
    return log


def _exp_of_term(context: "Context", multiple: sp.Rational, term: Ratio) -> Ratio:
    if not _is_small(multiple):
        multiple, term = sp.sign(multiple), term * Ratio.of(abs(multiple))
    if (single := term.atom) is not None and single.log_of is not None:
        return _root(context, single.log_of, multiple)
    atom, new = context.world.atom(sp.exp(term.expr(), evaluate=False), positive=True, exp_of=term)
    if new:
        constants.enclose(context.world, atom)
        context.world.note(atom, sign_is(term.denominator, "=") | _same_sign(Ratio.of(atom) - 1, term))
    return _root(context, Ratio.of(atom), multiple)


def _same_sign(first: Ratio, second: Ratio) -> Formula:
    return all_of(sign_is(second, test) >> sign_is(first, test) for test in ("<", "=", ">"))
