"""The inputs that an expression admits, and ways to move among them."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq
from sympy.logic.boolalg import Boolean

from numeric.balls import compile_ball
from theorems.domain import conjuncts
from theorems.errors import InputError
from theorems.parser import Problem
from theorems.vocabulary.discrete import Lattice
from theorems.vocabulary.node import Law
from verify.certifier.frames import Formula, units_of
from verify.certifier.roles import Roles
from verify.certifier.scalars import Scalar, Values, leaves
from verify.certifier.settings import Settings
from verify.certifier.vectors import Pmv, Point, Vector

Case = tuple[Any, ...]  # one value for each variable: a float, an int, or nested tuples of them

Check = Callable[[Values], bool | None]

_TRIES = 12
_ORDERS = {sp.Lt: operator.lt, sp.Le: operator.le, sp.Gt: operator.gt, sp.Ge: operator.ge}


class Style(NamedTuple):
    hard: float = 0  # the chance of each variable to be hard
    numbers: str = "any"  # or "round", "whole", "integers", "some integers"


class Space:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        if not isinstance(problem.expr, sp.Expr):
            what = "a distribution" if isinstance(problem.expr, Law) else "not a number"
            raise InputError(f"{problem.expr} is {what}; expected a score such as crps(Normal(mu, sigma), y)")
        if not problem.expr.free_symbols:
            raise InputError(f"{problem.expr} has no variables to pass to the target")
        if strangers := set(problem.domain.kinds) - problem.expr.free_symbols:
            raise InputError(f"{min(map(str, strangers))} is not a variable of {problem.expr}")
        self.problem, self.settings = problem, settings
        conditions = conjuncts([*problem.domain.conditions, *problem.defined, *problem.given])
        if sp.false in conditions:
            raise InputError("the domain is empty: one of the conditions is false")
        roles = Roles(problem, conditions, settings)
        self.symbols, self.variables = roles.symbols, roles.variables
        self._domain = self._by_last_variable(conditions)
        self._limits = self._by_last_variable([*conditions, *self._count_limits()])

    def _count_limits(self) -> Iterator[Boolean]:
        for law in self.problem.expr.atoms(Lattice):
            if law.free_symbols and law.free_symbols <= set(self.symbols):
                yield next(units_of(law)).centre <= self.settings.limits.counts

    def _by_last_variable(self, conditions: Iterable[Boolean]) -> list[list[Check]]:
        """For each variable, the conditions that can be decided once it is drawn."""
        checks: list[list[Check]] = [[] for _ in self.symbols]
        for condition in conjuncts(conditions):
            last = max(map(self.symbols.index, condition.free_symbols), default=0)
            checks[last].append(self._check(condition, self.symbols[: last + 1]))
        return checks

    def _check(self, condition: Boolean, symbols: list[sp.Symbol]) -> Check:
        """Most conditions compare two plain numbers, which floats do exactly."""
        if type(condition) in _ORDERS and all(x.is_Symbol or x in (0, 1) for x in condition.args):
            left, right = (Formula(side, symbols) for side in condition.args)
            return lambda values: _ORDERS[type(condition)](left(values), right(values))
        compiled = compile_ball(condition, symbols)
        return lambda values: compiled.holds(self.exact(values), max_prec=256)

    def exact(self, values: Values) -> list[Any]:
        """What the values stand for: a pmv of floats is its exact normalisation."""
        return [
            _normalised(value) if isinstance(variable, Pmv) else value
            for variable, value in zip(self.variables, values, strict=False)
        ]

    def _meets(self, checks: list[Check], values: Values) -> bool:
        try:
            return all(check(values) for check in checks)
        except InputError:  # an infinite bound in a place that takes none
            return False

    def _fits(self, values: Values) -> bool:
        """Whether the last of the values is in range and meets its conditions."""
        last = len(values) - 1
        return self.variables[last].in_range(values[last]) and self._meets(self._limits[last], values)

    def admits(self, case: Values) -> bool:
        """Whether a case is in the domain, whatever its magnitudes."""
        return all(self._meets(checks, case[: at + 1]) for at, checks in enumerate(self._domain))

    def draw(
        self, rng: Random, style: Style, chosen: Mapping[int, Callable[[Values], Any]] | None = None
    ) -> Case | None:
        """A case in which some variables may be `chosen`, each from the earlier ones. None on a miss."""
        values: list[Any] = []
        for variable in self.variables:
            choose = variable.pinned or (chosen or {}).get(variable.place)
            hard = style.hard > 0 and rng.uniform(0, 1) >= 1 - style.hard
            integer = style.numbers == "integers" or (style.numbers == "some integers" and rng.randint(0, 1))
            for attempt in range(1 if choose else _TRIES):
                if choose:
                    value = choose(values)
                else:
                    late = attempt >= _TRIES // 2  # a narrow domain may hold only the other sort
                    value = (variable.hard if hard != late else variable.ordinary)(rng, values)
                    whole = style.numbers == "whole" or bool(integer)
                    if style.numbers != "any" and attempt < 4 and (whole or not hard):
                        value = variable.coarse(value, whole)
                if self._fits([*values, value := variable.typed(value, bool(integer))]):
                    values.append(value)
                    break
            else:
                return None
        return tuple(values)

    def moved(self, case: Case, changes: Mapping[int, Any], *, follow: bool = False) -> Case | None:
        """The case with some values changed. With `follow`, later ones keep their standardised values."""
        values: list[Any] = []
        for variable, old in zip(self.variables, case, strict=True):
            at = variable.place
            if at < min(changes):
                values.append(old)
                continue
            if variable.pinned:
                value = variable.pinned(values)
            else:
                value = changes[at] if at in changes else variable.following(case, values) if follow else old
            values.append(variable.typed(value, has_integers(old)))
            if isinstance(variable, Vector) and variable.length(values) not in (0, len(values[-1])):
                return None
            if not self._fits(values):
                return None
        return tuple(values)

    def shorter(self, case: Case) -> Iterator[Case | None]:
        """The case with the same positions dropped from each of its equally long vectors."""
        vectors = [v for v in self.variables if isinstance(v, Vector) and not isinstance(v, Point)]
        indices = [v.place for v in self.variables if isinstance(v, Scalar) and v.integer]
        for length in dict.fromkeys(len(case[v.place]) for v in vectors):
            for count in dict.fromkeys(
                n for n in (length // 2, length // 4, length // 8, 1) if 0 < n < length
            ):
                for start in range(0, length - count + 1, count)[:12]:
                    changes = {
                        v.place: case[v.place][:start] + case[v.place][start + count :]
                        for v in vectors
                        if len(case[v.place]) == length
                    }
                    shifted = {at: case[at] - count for at in indices if case[at] >= start + count}
                    yield self.moved(case, changes | shifted)

    def as_floats(self, case: Case) -> Case:
        """The same numbers, with no integer where a float may stand."""
        return tuple(v.typed(value, False) for v, value in zip(self.variables, case, strict=True))

    def holds_integers(self, case: Case) -> bool:
        """Whether an integer stands where a float may."""
        return any(has_integers(case[at]) for at in self.continuous)

    @property
    def continuous(self) -> list[int]:
        return [v.place for v in self.variables if not (isinstance(v, Scalar) and v.integer)]


def has_integers(value: Any) -> bool:
    return isinstance(leaves(value)[0], int)


def _normalised(pmv: Sequence[float]) -> tuple[fmpq, ...]:
    entries = [fmpq(*p.as_integer_ratio()) for p in pmv]
    total = sum(entries)
    return tuple(p / total for p in entries)
