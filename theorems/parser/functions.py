"""The functions and constants that text may name."""

import difflib
import inspect
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems import vocabulary
from theorems.domain import conjuncts, definedness
from theorems.errors import InputError
from theorems.parser import cancellation, extremes, numbers
from theorems.vocabulary.core import entry, integral, size, summed, when
from theorems.vocabulary.logic import same
from theorems.vocabulary.node import Law, Node

MAX_PARTS = 100_000  # frac(x) names x twice, so a short text can write a huge term
CONSTANTS = {
    **{name: getattr(sp, name) for name in ("pi", "oo", "EulerGamma", "Catalan")},
    "GoldenRatio": (1 + sp.sqrt(5)) / 2,
    "inf": sp.oo,
    "True": sp.true,
    "False": sp.false,
}
RELATIONS = {"==": sp.Eq, "!=": sp.Ne, "<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge}

# sympy settles these by a numerical guess.
_GUESSING = (sp.Abs, sp.Heaviside, sp.Max, sp.Min, sp.ceiling, sp.floor, sp.sign)
# Past these arguments, sympy would write out too long a sum or product.
_EXPANDING = {
    **dict.fromkeys((sp.gamma, sp.factorial, sp.loggamma), 3000),
    **dict.fromkeys((sp.beta, sp.binomial, sp.expint, sp.harmonic, sp.lowergamma, sp.polygamma), 200),
    **dict.fromkeys((sp.polylog, sp.uppergamma, sp.zeta), 200),
}
_OF_ONE = """Abs Ci Ei LambertW Si acos acosh asin asinh atan atanh ceiling cos cosh erf erfc erfcinv
    erfi erfinv factorial floor gamma harmonic loggamma sign sin sinh tan tanh zeta"""
_OF_TWO = "besseli besselj besselk bessely beta binomial expint lowergamma polygamma polylog uppergamma"


class Terms:
    """Builds terms, and keeps each part that has a value only in places: sympy may cancel it later."""

    def __init__(self) -> None:
        self.parts: list[sp.Expr] = []

    def call(self, name: str, args: Sequence[Any]) -> Any:
        if name in WORDS:
            value = _counted(name, WORDS[name], args)
            self.parts += [value] if isinstance(value, Node) and isinstance(value, sp.Expr) else []
            return value
        if name in _NUMERIC:
            return numbers.bounded(_counted(name, partial(_NUMERIC[name], self), list(map(number, args))))
        return _counted(name, _OTHER[name], args)

    def power(self, base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        if (value := numbers.power(base, exponent)).has(sp.zoo, sp.I):  # perhaps in one branch only
            raise _not_real()
        if not (exponent.is_Integer and (exponent >= 0 or base.is_Rational)):
            self._keep(sp.Pow(base, exponent, evaluate=False))
        return value

    def quotient(self, above: sp.Expr, below: sp.Expr) -> sp.Expr:
        return self.product([above, self.power(below, sp.S.NegativeOne)])

    def product(self, factors: list[sp.Expr]) -> sp.Expr:
        self.parts += cancellation.in_product(factors)
        return numbers.product(factors)

    def total(self, terms: list[sp.Expr]) -> sp.Expr:
        self.parts += cancellation.in_sum(terms)
        return numbers.total(terms)

    def floored(self, above: sp.Expr, below: sp.Expr) -> sp.Expr:
        return self.apply(sp.floor, self.quotient(above, below))

    def log(self, x: sp.Expr, base: sp.Expr | None = None) -> sp.Expr:
        natural = -sp.oo if x == 0 else self.apply(sp.log, x)
        return natural if base is None else self.quotient(natural, self.apply(sp.log, base))

    def apply(self, function: type, *args: sp.Expr) -> sp.Expr:
        if sum(1 for _ in islice(sp.preorder_traversal(sp.Tuple(*args)), MAX_PARTS + 1)) > MAX_PARTS:
            raise InputError(f"the arguments of a function may have at most {MAX_PARTS} parts")
        for arg in args if function is not sp.log else ():
            numbers.refuse_large_argument(arg)
        self._keep(written := function(*args, evaluate=False))
        if function in _GUESSING and any(map(_may_be_rounded, args)):
            return written
        if function in _EXPANDING and any(abs(arg.as_coeff_Add()[0]) > _EXPANDING[function] for arg in args):
            return written
        if (value := function(*args)).has(sp.I, sp.zoo, sp.nan, sp.AccumBounds):
            raise _not_real()
        return value

    def _keep(self, part: sp.Expr) -> None:
        if part.free_symbols:
            self.parts.append(part)
        elif conditions := conjuncts(definedness(part)):
            if sp.false in conditions:
                raise _not_real()
            self.parts.append(part)


def _may_be_rounded(arg: sp.Expr) -> bool:
    return any(part.is_number and not part.is_Number for part in (arg, *arg.atoms(sp.Function, sp.Add)))


def number(value: Any) -> sp.Expr:
    """As in Python, a condition counts as 1 or 0."""
    if isinstance(value, sp.Expr):
        return value
    if isinstance(value, Boolean):
        return cases((sp.S.One, value), (sp.S.Zero, sp.true))
    raise InputError(f"expected a number, not {_kind_of(value)}")


def condition(value: Any) -> Boolean:
    if not isinstance(value, Boolean) or isinstance(value, sp.Symbol):
        raise InputError(f"expected a condition such as x > 0, not {_kind_of(value)}")
    return value


def compare(relation: type, left: Any, right: Any) -> Boolean:
    if relation in (sp.Eq, sp.Ne) and any(isinstance(side, sp.Tuple | Law) for side in (left, right)):
        return equal(relation, left, right)
    return extremes.compared(relation, number(left), number(right))


def equal(relation: type, first: sp.Basic, second: sp.Basic) -> Boolean:
    """`==` or `!=` between pmvs or distributions."""
    return same(first, second) if relation is sp.Eq else ~same(first, second)


def cases(*pairs: Any) -> sp.Expr:
    if not pairs or not all(isinstance(pair, tuple | sp.Tuple) and len(pair) == 2 for pair in pairs):
        raise InputError("write Piecewise((value, condition), ..., (value, True))")
    tests = [_settled(condition(test)) for _, test in pairs]
    guessed = any(not relation.free_symbols for test in tests for relation in test.atoms(sp.Rel))
    branches = zip((number(value) for value, _ in pairs), tests, strict=True)
    return numbers.bounded(sp.Piecewise(*branches, evaluate=not guessed))


def require_known(name: str) -> None:
    if name not in NAMES:
        lowered = {known.lower(): known for known in sorted(NAMES)}
        near = difflib.get_close_matches(name[:40].lower(), lowered, n=1)
        hint = f"did you mean {lowered[near[0]]}?" if near else f"for a product, write {name[:40]}*(...)"
        raise InputError(f"unknown function {name[:40]}; {hint}")


def _settled(test: Boolean) -> Boolean:
    between_numerals = (r for r in test.atoms(sp.Rel) if all(side.is_Number for side in r.args))
    return test.xreplace({relation: relation.func(*relation.args) for relation in between_numerals})


def _not_real() -> InputError:
    return InputError("this is not a real number")


def _kind_of(value: Any) -> str:
    kinds = {sp.Tuple: "a list", Law: "a distribution", sp.Expr: "a number"}
    return next((words for kind, words in kinds.items() if isinstance(value, kind)), "a condition")


def _counted(name: str, function: Any, args: Sequence[Any]) -> Any:
    if not isinstance(function, type):
        parameters = inspect.signature(function).parameters.values()
        least = sum(p.default is p.empty and p.kind is not p.VAR_POSITIONAL for p in parameters)
        endless = any(p.kind is p.VAR_POSITIONAL for p in parameters)
        if len(args) < least or (len(args) > len(parameters) and not endless):
            most = " or more" if endless else f" or {len(parameters)}" if len(parameters) > least else ""
            raise InputError(
                f"{name} takes {least}{most} argument{'s' * (least != 1 or bool(most))}, not {len(args)}"
            )
    elif not issubclass(function, Node):  # one of the vocabulary's special functions
        if len(args) not in (counts := getattr(function, "nargs", ())):
            raise InputError(f"{name} takes {min(counts)} arguments, not {len(args)}")
        args = list(map(number, args))
    return function(*args)


def _extreme(function: type, first: Any, *rest: Any) -> sp.Expr:
    if not rest and isinstance(first, sp.Symbol):
        return extremes.at_extreme(function, first, partial(entry, first))
    if not rest and not isinstance(first, sp.Tuple):
        raise InputError(f"{function.__name__} takes a list, the name of a pmv, or 2 or more numbers")
    return Terms().apply(function, *map(number, (first, *rest) if rest else first))


def _position(function: type, vector: Any) -> sp.Expr:
    if not isinstance(vector, sp.Symbol | sp.Tuple):
        raise InputError(f"expected a list or the name of a pmv, not {_kind_of(vector)}")
    return extremes.at_extreme(function, vector, lambda i: i)


def _over(word: type, body: Any, limits: Any) -> sp.Expr:
    if not isinstance(limits, sp.Tuple) or len(limits) != 3:
        raise InputError("write the range as (variable, lo, hi)")
    return word(number(body), *limits)


def _hyper(above: Any, below: Any, x: Any) -> sp.Expr:
    if not isinstance(above, sp.Tuple) or not isinstance(below, sp.Tuple):
        raise InputError("write hyper((a, b), (c,), x)")
    return sp.hyper(list(map(number, above)), list(map(number, below)), number(x), evaluate=False)


WORDS = {
    **{name: getattr(vocabulary, name) for name in vocabulary.__all__ if not name.startswith("Any")},
    "len": size,
    "Integral": lambda body, limits: _over(integral, body, limits),
    "Sum": lambda body, limits: _over(summed, body, limits),
    "when": lambda test, then, otherwise=sp.S.Zero: when(condition(test), number(then), number(otherwise)),
}
_NUMERIC: dict[str, Callable[..., sp.Expr]] = {
    **{name: partial(lambda f, t, x: t.apply(f, x), getattr(sp, name)) for name in _OF_ONE.split()},
    **{name: partial(lambda f, t, a, x: t.apply(f, a, x), getattr(sp, name)) for name in _OF_TWO.split()},
    "Heaviside": lambda t, x, middle=sp.S.Half: t.apply(sp.Heaviside, x, middle),
    "KroneckerDelta": lambda t, a, b: number(compare(sp.Eq, a, b)),
    "Mod": lambda t, a, b: a - b * t.floored(a, b),
    "Pow": Terms.power,
    "Rational": lambda t, above, below=sp.S.One: t.quotient(above, below),
    "abs": lambda t, x: t.apply(sp.Abs, x),
    "betainc": lambda t, a, b, lo, hi: t.apply(sp.betainc, a, b, lo, hi),
    "betainc_regularized": lambda t, a, b, lo, hi: (
        t.call("beta_i", [a, b, hi]) - (t.call("beta_i", [a, b, lo]) if lo else 0)
    ),
    "cbrt": lambda t, x: t.power(x, sp.Rational(1, 3)),
    "clip": lambda t, x, lo, hi: t.apply(sp.Min, t.apply(sp.Max, x, lo), hi),
    "cot": lambda t, x: t.quotient(t.apply(sp.cos, x), t.apply(sp.sin, x)),
    "coth": lambda t, x: t.quotient(sp.S.One, t.apply(sp.tanh, x)),
    "csc": lambda t, x: t.quotient(sp.S.One, t.apply(sp.sin, x)),
    "csch": lambda t, x: t.quotient(sp.S.One, t.apply(sp.sinh, x)),
    "digamma": lambda t, x: t.apply(sp.polygamma, sp.S.Zero, x),
    "exp": lambda t, x: numbers.exponential(x),
    "expm1": lambda t, x: numbers.exponential(x) - 1,
    "frac": lambda t, x: x - t.apply(sp.floor, x),
    "ln": Terms.log,
    "log": Terms.log,
    "log10": lambda t, x: t.log(x, sp.Integer(10)),
    "log1p": lambda t, x: t.log(numbers.total([sp.S.One, x])),
    "log2": lambda t, x: t.log(x, sp.Integer(2)),
    "root": lambda t, x, n: t.power(x, t.quotient(sp.S.One, n)),
    "sec": lambda t, x: t.quotient(sp.S.One, t.apply(sp.cos, x)),
    "sech": lambda t, x: t.quotient(sp.S.One, t.apply(sp.cosh, x)),
    "sqrt": lambda t, x: t.power(x, sp.S.Half),
    "trigamma": lambda t, x: t.apply(sp.polygamma, sp.S.One, x),
}
_OTHER: dict[str, Callable[..., Any]] = {
    **{name: partial(compare, getattr(sp, name)) for name in ("Eq", "Ne", "Lt", "Le", "Gt", "Ge")},
    **{name: partial(_extreme, getattr(sp, name.title())) for name in ("Max", "Min", "max", "min")},
    "And": lambda first, *rest: sp.And(*map(condition, (first, *rest))),
    "Equivalent": lambda first, second: sp.Equivalent(condition(first), condition(second)),
    "Implies": lambda first, second: sp.Implies(condition(first), condition(second)),
    "Not": lambda first: sp.Not(condition(first)),
    "Or": lambda first, *rest: sp.Or(*map(condition, (first, *rest))),
    "Piecewise": cases,
    "argmax": partial(_position, sp.Max),
    "argmin": partial(_position, sp.Min),
    "hyper": _hyper,
}
NAMES = {*WORDS, *_NUMERIC, *_OTHER, "Symbol", "all", "sum"}
