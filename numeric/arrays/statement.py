"""What a function computes: its expression, its arguments in order, and what they must meet."""

import keyword
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter, Signature
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from numeric.arrays.rewriting.words import dimension
from theorems.domain import conjuncts, domain_of
from theorems.errors import InputError
from theorems.parser import read
from theorems.vocabulary import energy_score, size
from theorems.vocabulary.distribution import Distribution
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Node, substitute

CORE_AXES = {Kind.REAL: 0, Kind.INTEGER: 0, Kind.PMV: 1, Kind.VECTOR: 1, Kind.MEMBERS: 2}


@dataclass(frozen=True)
class Statement:
    expr: sp.Expr
    variables: tuple[tuple[sp.Symbol, Kind], ...]
    conditions: tuple[Boolean, ...]
    defined: tuple[Boolean, ...]  # where its logarithms, roots and quotients are real

    @cached_property
    def kinds(self) -> dict[sp.Symbol, Kind]:
        return dict(self.variables)

    @cached_property
    def _listed_pmvs(self) -> set[sp.Tuple]:
        """The lists of variables that must sum to 1, which floats do only within rounding."""
        slots = (slot for node in self.expr.atoms(Node) for slot in node.slots())
        lists = {
            arg for _, kind, arg in slots if kind in (Kind.PMV, Kind.FORECAST) and isinstance(arg, sp.Tuple)
        }
        return {pmv for pmv in lists if sp.Add(*pmv) != 1}

    @cached_property
    def normalised(self) -> sp.Expr:
        """The expression, with each such list standing for its exact normalisation."""
        return substitute(
            self.expr, {pmv: sp.Tuple(*(p / sp.Add(*pmv) for p in pmv)) for pmv in self._listed_pmvs}
        )

    @cached_property
    def axes(self) -> list[int]:
        """How many final axes of each argument belong to one element."""
        return [CORE_AXES[kind] for kind in self.kinds.values()]

    def signature(self) -> Signature | None:
        names = [name.name for name in self.kinds]
        if all(name.isidentifier() and not keyword.iskeyword(name) for name in names):
            return Signature([Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in names])
        return None

    def arguments(self, args: Sequence[Any], named: Mapping[str, Any]) -> tuple[Any, ...]:
        """The arguments of a call, in order."""
        names = [name.name for name in self.kinds]
        if len(args) > len(names) or set(named) != set(names[len(args) :]):
            got = ", ".join([f"{len(args)} by position", *named])
            raise TypeError(f"expected the arguments ({', '.join(names)}); got {got}")
        return (*args, *(named[name] for name in names[len(args) :]))

    def with_infinities(self, signs: Sequence[tuple[int, int]]) -> "Statement":
        """The statement with infinities, of the given signs, for the arguments at the given positions."""
        if not signs:
            return self
        values = {self.variables[position][0]: sign * sp.oo for position, sign in signs}
        for name in values:
            if CORE_AXES[self.kinds[name]]:
                raise InputError(f"{name} must be {self.kinds[name].value}, but has an infinite entry")
        try:
            expr = substitute(self.expr, values)
            if expr.has(sp.nan, sp.zoo):
                raise InputError(f"{self.expr} has no value there")
        except (InputError, TypeError) as error:
            listed = ", ".join(f"{name} = {float(value)}" for name, value in values.items())
            raise InputError(f"{listed} is not allowed: {error}") from None
        own = set(domain_of(self.expr).conditions)
        given = (substitute(condition, values) for condition in self.conditions if condition not in own)
        return Statement(expr, self.variables, conjuncts([*domain_of(expr).conditions, *given]), ())

    def requirements(self) -> dict[Boolean, str]:
        """Each condition with the words for it."""
        words = {
            condition: f"{node}: {message}"
            for node in sp.ordered(self.expr.atoms(Node))
            for whole, message in node.requirements()
            for condition in conjuncts([whole])
        }
        found = {condition: words.get(condition, f"{condition} must hold") for condition in self.conditions}
        for pmv in self._listed_pmvs:
            if (message := found.pop(sp.Eq(total := sp.Add(*pmv), 1), None)) is not None:
                found[abs(total - 1) <= sp.Rational(len(pmv), 2**23)] = message.partition(", but")[0]
        pmvs = [name for name, kind in self.variables if kind is Kind.PMV and self.expr.has(name)]
        lengths = {sp.Eq(size(pmvs[0]), size(other)): "the pmvs must have one length" for other in pmvs[1:]}
        for node in self.expr.atoms(Node):
            law, *rest = node.args
            if isinstance(law, Distribution) and rest and self.kinds.get(rest[0]) is Kind.VECTOR:
                message = f"{node}: the outcome must have {law.dimension} coordinates, on its last axis"
                lengths[sp.Eq(size(rest[0]), law.dimension)] = message
        for members, y in (node.args for node in self.expr.atoms(energy_score) if node.definition() is None):
            lengths[sp.Eq(dimension(members), size(y))] = f"{y} must be as long as each vector of {members}"
        return lengths | found


def state(source: str | sp.Expr, args: str | Sequence[str | sp.Symbol] | None, given: Any) -> Statement:
    problem = read(source, given)
    if not isinstance(problem.expr, sp.Expr):
        raise InputError(f"expected an expression with a numeric value, not {problem.expr}")
    kinds = problem.domain.kinds
    for variable, kind in kinds.items():
        if kind not in CORE_AXES:
            raise InputError(f"{variable} stands for {kind.value}, which an array cannot hold")
    by_name = {variable.name: variable for variable in kinds}
    if len(by_name) < len(kinds):
        raise InputError("two different variables have the same name")
    if args is None:
        args = sorted(by_name, key=lambda name: (name != "y", name))
    listed = args.replace(",", " ").split() if isinstance(args, str) else args
    names = [arg.name if isinstance(arg, sp.Symbol) else arg for arg in listed]
    if missing := [name for name in by_name if name not in names]:
        raise InputError(f"args must list every variable, but lacks {', '.join(missing)}")
    if odd := [name for k, name in enumerate(names) if not isinstance(name, str) or name in names[:k]]:
        raise InputError(f"args must be different names, and {odd[0]!r} is not")
    symbols = [by_name.get(name, sp.Symbol(name)) for name in names]
    variables = tuple((symbol, kinds.get(symbol, Kind.REAL)) for symbol in symbols)
    return Statement(
        problem.expr, variables, conjuncts([*problem.domain.conditions, *problem.given]), problem.defined
    )
