"""The base of every word of the vocabulary: checked arguments, bound variables and printing."""

from collections.abc import Hashable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, ClassVar, Self, cast

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from theorems.errors import InputError
from theorems.vocabulary.kinds import Kind, Requirement


class Node(sp.Basic):
    """A sympy object whose arguments are named and checked by `signature`."""

    signature: ClassVar[dict[str, Kind]] = {}
    optional: ClassVar[int] = 0  # this many final arguments may be left out, together
    _binding: ClassVar[int | None] = None

    def __init_subclass__(cls, *, optional: int | None = None, **signature: Kind) -> None:
        super().__init_subclass__()
        if signature:
            cls.signature, cls.optional = signature, optional or 0
            cls._binding = next(
                (at for at, kind in enumerate(signature.values()) if kind is Kind.VARIABLE), None
            )
            for position, name in enumerate(signature):
                setattr(cls, name, _argument(position))

    def __new__(cls, *args: Any) -> Self:
        if len(args) not in (len(cls.signature), len(cls.signature) - cls.optional):
            raise InputError(f"{cls.usage()} takes {cls._arity()} arguments, not {len(args)}")
        checked = (cls._checked(*slot, arg) for slot, arg in zip(cls.signature.items(), args, strict=False))
        return _built(cast(Hashable, cls), *checked)

    @classmethod
    def usage(cls) -> str:
        return f"{cls.__name__}({', '.join(cls.signature)})"

    @classmethod
    def _arity(cls) -> str:
        most = len(cls.signature)
        return f"{most - cls.optional} or {most}" if cls.optional else str(most)

    @classmethod
    def _checked(cls, name: str, kind: Kind, given: Any) -> sp.Basic:
        value = exact(given)
        if not _fits(kind, value):
            raise InputError(f"{cls.usage()}: {name} must be {kind.value}, not {value}")
        if kind in (Kind.PMV, Kind.FORECAST) and isinstance(value, sp.Tuple):
            return _normalised(value, given)
        return value

    def slots(self) -> Iterator[tuple[str, Kind, sp.Basic]]:
        """Each argument with its name and kind."""
        return (
            (name, kind, arg) for (name, kind), arg in zip(self.signature.items(), self.args, strict=False)
        )

    def requirements(self) -> Iterator[Requirement]:
        """What the arguments must meet. Subclasses add the conditions that tie arguments together."""
        for name, kind, arg in self.slots():
            if kind in (Kind.PMV, Kind.FORECAST) and isinstance(arg, sp.Tuple):
                yield Requirement(sp.And(*(p >= 0 for p in arg)), f"{name} has a negative entry")
                total = sp.Add(*arg)
                yield Requirement(sp.Eq(total, 1), f"{name} must sum to 1, but sums to {total}")
            elif (condition := kind.range_of(arg)) is not sp.true:
                yield Requirement(condition, f"{name} must be {kind.value}")

    @property
    def binding(self) -> int | None:
        """The position of the bound variable, which binds in the argument before it."""
        return self._binding if self._binding is not None and self._binding < len(self.args) else None

    @property
    def bound_symbols(self) -> list[sp.Symbol]:
        return [] if (at := self.binding) is None else [self.args[at]]

    @property
    def free_symbols(self) -> set[sp.Basic]:
        free = [arg.free_symbols for arg in self.args]
        if (at := self.binding) is not None:
            free[at - 1 : at + 1] = [free[at - 1] - {self.args[at]}]
        return set().union(*free)

    def _eval_subs(self, old: sp.Basic, new: sp.Basic) -> sp.Basic | None:
        return None if self.binding is None else substitute(self, {old: new})

    def _sympystr(self, printer: Any) -> str:
        def show(arg: sp.Basic) -> str:
            return f"[{', '.join(map(show, arg))}]" if isinstance(arg, sp.Tuple) else printer._print(arg)

        return f"{type(self).__name__}({', '.join(map(show, self.args))})"

    def _latex(self, printer: Any) -> str:
        from theorems.vocabulary.latex import Latex  # which imports this module

        return Latex(printer._settings).enclosed(self)

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {sp.latex(self)}$"


class Law(Node):
    """Marks a probability distribution. `Distribution` gives it its methods."""


class Term(Node, sp.Expr):
    """A number, possibly infinite, that is either primitive or defined by simpler terms."""

    is_commutative = True
    is_number = False  # keeps sympy from guessing at a value or a sign

    def definition(self) -> sp.Expr | None:
        """The term in simpler terms, or None if it is primitive."""
        return None

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr | None:
        return None if symbol in self.free_symbols else sp.S.Zero


class Predicate(Node, Boolean):
    """A condition that sympy has no word for."""

    def definition(self) -> Boolean | None:
        return None


def exact(value: Any) -> sp.Basic:
    """A Python or sympy value as a sympy object, with lists as tuples and each float at its binary value."""
    if isinstance(value, sp.Basic):
        floats = () if value.is_Atom and not value.is_Float else value.atoms(sp.Float)
        return substitute(value, {x: sp.Rational(x) for x in floats})
    if isinstance(value, bool):
        return sp.sympify(value)
    if isinstance(value, Integral):
        return sp.Integer(int(value))
    if isinstance(value, Fraction):
        return sp.Rational(value.numerator, value.denominator)
    if hasattr(value, "tolist"):
        return exact(value.tolist())
    if isinstance(value, Real):
        return exact(sp.sympify(value, strict=True))
    if isinstance(value, list | tuple):
        return sp.Tuple(*map(exact, value))
    raise InputError(f"expected a number, a list or a sympy object, not {value!r}")


def substitute(expr: sp.Basic, values: Mapping[Any, sp.Basic]) -> sp.Basic:
    """Replace all keys at once, never capturing a variable. A function's value is a `Lambda`."""
    if not values:
        return expr
    if expr in values:
        return values[expr]
    args = list(expr.args)
    inner = values
    at = expr.binding if isinstance(expr, Node) else None
    if at is not None:
        variable = args[at]
        inner = {old: new for old, new in values.items() if not _mentions(old, variable)}
        if any(_mentions(new, variable) for new in inner.values()):
            inner = {**inner, variable: sp.Dummy(variable.name)}
    args = [
        substitute(arg, inner if at is not None and position in (at - 1, at) else values)
        for position, arg in enumerate(args)
    ]
    if isinstance(expr, AppliedUndef) and isinstance(function := values.get(expr.func), sp.Lambda):
        return substitute(function.expr, dict(zip(function.variables, args, strict=True)))
    if isinstance(expr, AppliedUndef) and expr.func in values:
        return values[expr.func](*args)
    return rebuild(expr, args)


@lru_cache(maxsize=2**12)
def unfold(expr: sp.Basic, keep: tuple[type, ...] = ()) -> sp.Basic:
    """Replace each term by its definition until only primitives, and terms of the `keep` types, remain."""
    defined = isinstance(expr, Term | Predicate) and not isinstance(expr, keep)
    if defined and (definition := expr.definition()) is not None:
        return unfold(definition, keep)
    return rebuild(expr, [unfold(arg, keep) for arg in expr.args])


def rebuild(expr: sp.Basic, args: list[sp.Basic]) -> sp.Basic:
    """`expr` with new arguments. sympy is not asked to decide a relation, save between numerals."""
    if all(new is old for new, old in zip(args, expr.args, strict=True)):
        return expr
    if isinstance(expr, Relational):
        return expr.func(*args, evaluate=all(arg.is_Number for arg in args))
    if isinstance(expr, sp.ITE):
        args = [without_identities(args[0]), *args[1:]]
    if expr.is_Pow and args[1].is_Rational and (scale := args[0].as_coeff_Mul()[0]).is_Rational:
        bits = (max(abs(scale.p), scale.q).bit_length() - 1) * abs(args[1])
        if bits > 10**6:  # sympy would compute it, past the reach of any time limit
            raise InputError("a power is too large to write out")
    return logarithm(*args) if isinstance(expr, sp.log) else expr.func(*args)


def without_identities(expr: sp.Basic) -> sp.Basic:
    """Each `Eq(a, a)` and `Ne(a, a)` decided. As the test of an `ITE`, sympy takes them the wrong way."""
    plain = (relation for relation in expr.atoms(sp.Eq, sp.Ne) if relation.lhs == relation.rhs)
    return substitute(expr, {relation: sp.sympify(isinstance(relation, sp.Eq)) for relation in plain})


def logarithm(x: sp.Expr) -> sp.Expr:
    """The natural logarithm, with log 0 = -oo where sympy says complex infinity."""
    return -sp.oo if x == 0 else sp.log(x)


@lru_cache(maxsize=2**14)
def _built(cls: type[Node], *args: sp.Basic) -> Any:
    node = sp.Basic.__new__(cls, *args)
    if not all(isinstance(arg, sp.Symbol | Term) for arg in args):  # else sympy could decide nothing
        for condition, message in node.requirements():
            if condition is sp.false:
                raise InputError(f"{node}: {message}")
    return node


def _argument(position: int) -> property:
    return property(lambda node: node.args[position] if position < len(node.args) else None)


def _mentions(expr: Any, variable: sp.Symbol) -> bool:
    return isinstance(expr, sp.Basic) and variable in expr.free_symbols


def _is_number(value: sp.Basic, *, finite: bool = True) -> bool:
    if value.is_Symbol or value.is_Rational:
        return True
    if not isinstance(value, sp.Expr) or (value.has(sp.nan, sp.zoo) and not value.has(sp.Piecewise)):
        return False
    if value in (sp.oo, -sp.oo):
        return not finite
    return not (value.is_number and value.is_extended_real is False)


def _is_vector(value: sp.Basic) -> bool:
    if isinstance(value, sp.Tuple):
        return len(value) > 0 and all(map(_is_number, value))
    return isinstance(value, sp.Symbol)


def _fits(kind: Kind, value: sp.Basic) -> bool:
    match kind:
        case Kind.VARIABLE:
            return isinstance(value, sp.Symbol)
        case Kind.CONDITION:
            return isinstance(value, Boolean)
        case Kind.BODY:
            return isinstance(value, sp.Expr)
        case Kind.LAW:
            return isinstance(value, Law)
        case Kind.LAWS:
            return isinstance(value, sp.Tuple) and len(value) > 0 and all(isinstance(v, Law) for v in value)
        case Kind.FORECAST:
            return isinstance(value, Law) or _is_vector(value)
        case Kind.PMV | Kind.VECTOR:
            return _is_vector(value)
        case Kind.POINT:
            return _is_number(value) or _is_vector(value)
        case Kind.MEMBERS if isinstance(value, sp.Tuple):
            rows = all(isinstance(row, sp.Tuple) and _is_vector(row) for row in value)
            return rows and len({len(row) for row in value}) == 1
        case Kind.MEMBERS:
            return isinstance(value, sp.Symbol)
        case Kind.INTEGER | Kind.COUNT:
            return _is_number(value) and value.is_integer is not False
    return _is_number(value, finite=kind is not Kind.BOUND)


def _normalised(pmv: sp.Tuple, given: Any) -> sp.Tuple:
    """A pmv of floats that sums to 1 within rounding stands for its exact normalisation."""
    total = sp.Add(*pmv)
    if not total.is_Rational or total == 1:
        return pmv
    single = any(getattr(p, "dtype", None) == "float32" for p in given)
    floats = single or any(isinstance(p, Real | sp.Float) and not hasattr(p, "denominator") for p in given)
    if floats and abs(total - 1) <= len(pmv) * sp.Rational(1, 2 ** (23 if single else 52)):
        return sp.Tuple(*(p / total for p in pmv))
    return pmv
