"""Exact arithmetic within limits. sympy works out every power at once, however long that takes."""

from collections.abc import Iterable
from decimal import Decimal
from functools import reduce
from operator import add, mul

import sympy as sp

from theorems.errors import InputError

MAX_BITS = 40_000
MAX_ROOTED_BITS = 4_000  # sympy tests the number under a root for primality
_SMALL_ROOT = 100


def numeral(text: str) -> sp.Rational:
    if len(text) < 19 and text.isdigit():
        return sp.Integer(int(text))
    digits, _, exponent = text.lower().partition("e")
    if len(exponent) > 9 or max(len(digits), abs(int(exponent or 0))) > MAX_BITS // 3:
        raise _too_large()
    return bounded(sp.Rational(*Decimal(text).as_integer_ratio()))


def total(terms: list[sp.Expr]) -> sp.Expr:
    numbers, rest = sp.sift(terms, lambda term: term.is_Rational, binary=True)
    return bounded(sp.Add(reduce(lambda a, b: bounded(add(a, b)), numbers, sp.S.Zero), *rest))


def product(factors: list[sp.Expr]) -> sp.Expr:
    parts = [piece for factor in factors for part in sp.Mul.make_args(factor) for piece in _by_primes(part)]
    numbers, rest = sp.sift(parts, lambda part: part.is_Rational, binary=True)
    return bounded(sp.Mul(reduce(lambda a, b: bounded(mul(a, b)), numbers, sp.S.One), *rest))


def power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    if base == 0 and exponent.is_negative:
        raise InputError("division by zero")
    _refuse_large_power(base, exponent)
    if not exponent.is_Rational or exponent.q <= _SMALL_ROOT:
        return bounded(base**exponent)
    number, rest = base.as_coeff_Mul()
    if not number.is_Rational or number == 0:
        return bounded(base**exponent)
    return product(
        [*_by_primes(sp.Pow(abs(number), exponent, evaluate=False)), (sp.sign(number) * rest) ** exponent]
    )


def exponential(exponent: sp.Expr) -> sp.Expr:
    refuse_large_argument(exponent)
    for term in exponent.atoms(sp.Mul) if exponent.has(sp.log) else ():
        multiple = term.as_coeff_Mul()[0]
        for logarithm in term.atoms(sp.log):
            _refuse_large_power(logarithm.args[0], multiple)
    powers, rest = sp.sift(
        sp.Add.make_args(exponent), lambda t: isinstance(t.as_coeff_Mul()[1], sp.log), binary=True
    )
    pairs = (term.as_coeff_Mul() for term in powers)
    return product([sp.exp(sp.Add(*rest)), *(power(log.args[0], multiple) for multiple, log in pairs)])


def refuse_large_argument(value: sp.Expr) -> None:
    """To find the sign of f(value), sympy would work to as many bits as the value has."""
    grows = (
        value.is_number
        and not value.is_Number
        and value.has(
            sp.exp, sp.Pow, sp.cosh, sp.sinh, sp.gamma, sp.factorial, sp.erfi, sp.Ei, sp.besseli, sp.binomial
        )
    )
    if grows and (size := abs(value.evalf(2))).is_Float and size > sp.Float(2) ** MAX_BITS:
        raise _too_large()


def bounded(value: sp.Expr) -> sp.Expr:
    for term in sp.Add.make_args(value):
        number = term.args[0] if term.is_Mul else term
        if number is sp.nan or number is sp.zoo:
            raise InputError("this has no value")
        if number.is_Rational and _bits(number) > MAX_BITS:
            raise _too_large()
        if number.is_Integer:
            _ = number.is_positive  # now cached; asked for `is_negative` first, sympy may test for a prime
    return value


def _bits(number: sp.Rational) -> int:
    return max(abs(number.p).bit_length(), number.q.bit_length())


def _too_large() -> InputError:
    return InputError(f"this number would have more than {MAX_BITS} bits")


def _by_primes(part: sp.Expr) -> Iterable[sp.Expr]:
    """For 18**0.987654321, sympy would write out 10**9 digits. It leaves a prime's power alone."""
    if not (part.is_Pow and part.base.is_Rational and part.exp.is_Rational and part.exp.q > _SMALL_ROOT):
        return [part]
    primes = sp.factorrat(part.base, limit=2**15, use_rho=False, use_pm1=False)
    return [piece for p, n in primes.items() for piece in sp.Mul.make_args(sp.Integer(p) ** (n * part.exp))]


def _refuse_large_power(base: sp.Expr, exponent: sp.Expr) -> None:
    if exponent is sp.S.NegativeOne:
        return
    for factor in sp.Mul.make_args(base):
        inner, times = factor.as_base_exp()
        if inner is sp.E:
            exponential(times * exponent)
        elif inner.is_Rational:
            refuse_large_argument(whole := times * exponent)
            constant = whole.as_coeff_Add()[0]
            if constant.is_Rational and (_bits(inner) - 1) * abs(constant) > MAX_BITS:
                raise _too_large()
            if constant.is_Rational and constant.q > 1 and _bits(_without_tens(inner)) > MAX_ROOTED_BITS:
                raise InputError(f"the number under a root may have at most {MAX_ROOTED_BITS} bits")
        elif times != 1:
            _refuse_large_power(inner, times * exponent)
        else:
            refuse_large_argument(exponent)


def _without_tens(number: sp.Rational) -> sp.Rational:
    return number / sp.Mul(*(sp.Integer(p) ** sp.multiplicity(p, abs(number)) for p in (2, 5) if number))
