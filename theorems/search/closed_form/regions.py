"""Sets of parameter values, which split whenever the search asks a question that they leave open."""

from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from operator import mul
from typing import Any, TypeVar

import sympy as sp
import z3
from sympy import Expr, S
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from theorems.search.closed_form.branches import specialise
from theorems.vocabulary.special import beta_i, gamma_p, gamma_q

T = TypeVar("T")

MAX_REGIONS = 400
EFFORT = 100_000  # z3's own count of steps, so that answers do not depend on the machine


class NotFound(Exception):
    """The search has no rule for this."""


class Fork(Exception):
    """The work needs to know a condition that holds in only part of the region."""


class Region:
    """Conditions on the parameters, and on the variables of integration that are in scope."""

    def __init__(self, conditions: tuple[Boolean, ...], bound: frozenset[sp.Symbol] = frozenset()) -> None:
        self.conditions, self.bound = conditions, bound
        self._answers: dict[Boolean, bool] = {}
        self._root = self  # the region that was first split
        self._parts: dict[Boolean, Region] = {}
        self._results: dict[sp.Basic, Any] = {}
        self._solvers: dict[str, Any] = {}

    def narrowed(self, *conditions: Boolean, bound: sp.Symbol | None = None) -> "Region":
        region = Region((*self.conditions, *conditions), self.bound | {bound} - {None})
        region._answers = {condition: True for condition, holds in self._answers.items() if holds}
        region._root = self._root
        return region

    def shared(self, key: sp.Basic, work: Callable[["Region"], T]) -> T:
        """The work's result, found once for all the parts that agree on the variables of the key."""
        part = self._root
        for condition in self.conditions[len(part.conditions) :]:
            if key not in part._results and condition.free_symbols <= key.free_symbols:
                part = part._within(condition)
        while key not in part._results:
            try:
                part._results[key] = work(part)
            except NotFound as failure:
                part._results[key] = failure
            except Fork as fork:
                (condition,) = fork.args
                part = part._within(condition if self.decide(condition) else ~condition)
        if isinstance(result := part._results[key], NotFound):
            raise result
        return result

    def _within(self, condition: Boolean) -> "Region":
        if condition not in self._parts:
            self._parts[condition] = self.narrowed(condition)
        return self._parts[condition]

    def between(self, x: sp.Symbol, lo: Expr, hi: Expr) -> "Region":
        return self.narrowed(*(less(a, b) for a, b in ((lo, x), (x, hi))), bound=x)

    def holds(self, condition: Boolean) -> bool:
        """Whether the condition is sure to hold throughout."""
        if condition in (sp.true, sp.false):
            return bool(condition)
        if condition not in self._answers:
            self._answers[condition] = self._is_evident(condition) or self._follows(condition)
        return self._answers[condition]

    def _is_evident(self, condition: Boolean) -> bool:
        """Whether the condition says that a sum or product of plainly positive things is positive."""

        def positive(expr: Expr) -> bool:
            if expr.is_Add or expr.is_Mul:
                return all(map(positive, expr.args))
            if expr.is_Pow:
                return positive(expr.base)
            if expr.is_Symbol:
                return self.holds(less(0, expr))
            return isinstance(expr, sp.exp) or (expr.is_Atom and bool(expr.is_positive))

        match condition:
            case sp.Lt(args=(S.Zero, value)) | sp.Ne(args=(value, S.Zero)) if not value.is_Symbol:
                return positive(value)
        return condition in self.conditions

    def _follows(self, condition: Boolean) -> bool:
        claim, *axioms = _to_z3(condition)
        for tactic in ("qfnra-nlsat", "smt"):
            if tactic not in self._solvers:
                self._solvers[tactic] = solver = z3.Tactic(tactic).solver()
                solver.set(rlimit=EFFORT, timeout=EFFORT // 100)
                solver.add(*(part for known in self.conditions for part in _to_z3(known)))
            if (answer := self._solvers[tactic].check(z3.Not(claim), *axioms)) != z3.unknown:
                return bool(answer == z3.unsat)
        return False

    @property
    def is_empty(self) -> bool:
        return self._follows(sp.false)

    def decide(self, condition: Boolean) -> bool:
        if self.holds(condition):
            return True
        if self.holds(~condition):
            return False
        raise NotFound if condition.free_symbols & self.bound else Fork(condition)

    def is_zero(self, value: Expr) -> bool:
        return value == 0 if value.is_Rational else not self.decide(sp.Ne(value, 0, evaluate=False))

    def sign(self, value: Expr) -> int:
        if not value.is_Rational and self.holds(less(0, value)):
            return 1
        return 0 if self.is_zero(value) else 1 if self.decide(less(0, value)) else -1

    def solved(self) -> dict[sp.Symbol, Expr]:
        """The values that the region's equations give to its variables."""
        values: dict[sp.Symbol, Expr] = {}
        for equation in self.conditions:
            if isinstance(equation, sp.Eq):
                difference = sp.numer(sp.together(specialise(equation.lhs - equation.rhs, values)))
                for symbol in sorted(difference.free_symbols, key=str, reverse=True):
                    slope = difference.diff(symbol)
                    if not slope.has(symbol) and self.holds(sp.Ne(slope, 0, evaluate=False)):
                        root = {symbol: sp.expand(-difference.xreplace({symbol: sp.S.Zero}) / slope)}
                        values = {old: specialise(new, root) for old, new in values.items()} | root
                        break
        return values


def less(a: Expr | int, b: Expr | int) -> Boolean:
    a, b = sp.S(a), sp.S(b)
    if a in (sp.oo, -sp.oo) or b in (sp.oo, -sp.oo):
        return sp.sympify(a != b and (a == -sp.oo or b == sp.oo))
    return sp.Lt(a, b, evaluate=bool(a.is_Rational and b.is_Rational))


def explore(work: Callable[[Region], T], region: Region) -> Iterator[tuple[Region, T]]:
    """The work's result on each part of a partition of the region that answers all its questions."""
    waiting = [region]
    for _ in range(MAX_REGIONS):
        if not waiting:
            return
        region = waiting.pop()
        try:
            yield region, work(region)
        except Fork as fork:
            (condition,) = fork.args
            waiting += [_part(region, side) for side in (~condition, condition)]
    raise NotFound


def _part(region: Region, condition: Boolean) -> Region:
    """The part of the region where the condition holds, described as plainly as can be."""
    if not isinstance(condition, Relational):
        return region.narrowed(condition)
    plain = _isolated(condition, region)
    part = region.narrowed(plain)
    if isinstance(plain, sp.Le | sp.Ge):
        for stronger in (sp.Eq(*plain.args, evaluate=False), plain.strict):
            if part.holds(stronger):
                return region.narrowed(stronger)
    return part if part.holds(condition) else region.narrowed(condition)


def _isolated(relation: Relational, region: Region) -> Relational:
    """The relation without its factors of known sign, and with one variable alone on the left."""
    kept = S.One
    for factor in sp.Mul.make_args(sp.factor(relation.lhs - relation.rhs)):
        base, power = factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, S.One)
        known = next((sign for sign in (1, -1) if region.holds(less(0, sign * base))), None)
        kept *= base ** abs(power) if known is None else known ** abs(power)
    for symbol in sorted(kept.free_symbols, key=str, reverse=True):
        if not (slope := kept.diff(symbol)).has(symbol):
            for sign, facing in ((1, relation), (-1, relation.reversed)):
                if region.holds(less(0, sign * slope)):
                    return facing.func(symbol, sp.expand(symbol - kept / slope), evaluate=False)
    return relation


@lru_cache(maxsize=20_000)
def _to_z3(expr: sp.Basic) -> tuple[Any, ...]:
    """The expression in z3, then what is known of the functions in it, which z3 takes for variables."""
    if expr.is_Rational:
        return (z3.RealVal(f"{expr.p}/{expr.q}"),)
    if expr in (sp.true, sp.false):
        return (z3.BoolVal(bool(expr)),)
    operation = _operation(expr)
    if operation is None:
        atom = z3.FreshBool() if isinstance(expr, Boolean) and not expr.is_Symbol else z3.FreshReal()
        return atom, *_facts(expr, atom)
    parts = [_to_z3(arg) for arg in expr.args]
    return operation(*(part[0] for part in parts)), *(fact for part in parts for fact in part[1:])


def _operation(expr: sp.Basic) -> Callable[..., Any] | None:
    if isinstance(expr, Relational):
        method = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}[expr.rel_op]
        return lambda a, b: getattr(a, f"__{method}__")(b)
    if expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) < 9:
        return lambda b, _: reduce(mul, [b] * expr.exp) if expr.exp > 0 else 1 / reduce(mul, [b] * -expr.exp)
    return {
        sp.Add: z3.Sum,
        sp.Mul: z3.Product,
        sp.And: z3.And,
        sp.Or: z3.Or,
        sp.Not: z3.Not,
        sp.Implies: z3.Implies,
        sp.Abs: z3.Abs,
        sp.Max: lambda *args: reduce(lambda a, b: z3.If(a > b, a, b), args),
        sp.Min: lambda *args: reduce(lambda a, b: z3.If(a < b, a, b), args),
    }.get(type(expr))


def _facts(expr: sp.Basic, atom: Any) -> list[Any]:
    if not isinstance(expr, Expr) or expr.is_Symbol:
        return []
    if expr.is_number and (value := expr.evalf(20)).is_Float:
        near = sp.Rational(value)
        return [z3.Abs(atom - _to_z3(near)[0]) <= _to_z3(abs(near) / 10**15)[0]]
    if not isinstance(expr, sp.Pow | sp.Function) or isinstance(expr, sp.Piecewise):
        return []
    parts = [_to_z3(arg) for arg in expr.args]
    x, last = parts[0][0], parts[-1][0]

    def same_sign(a: Any, b: Any) -> Any:
        return z3.And((a > 0) == (b > 0), (a < 0) == (b < 0))

    match expr:
        case sp.exp():
            facts = [atom > 0, same_sign(atom - 1, x)]
        case sp.Pow():
            facts = [z3.Implies(x > 0, z3.And(atom > 0, same_sign(atom - 1, (x - 1) * last)))]
            facts += [z3.Implies(x >= 0, atom * atom == x)] if expr.exp == sp.S.Half else []
        case sp.log():
            facts = [same_sign(atom, x - 1)]
        case sp.erf():
            facts = [same_sign(atom, x), atom < 1, atom > -1]
        case sp.erfc():
            facts = [atom > 0, atom < 2]
        case sp.atan() | sp.asin():
            facts = [same_sign(atom, x)]
        case sp.gamma():
            facts = [atom != 0, z3.Implies(x > 0, atom > 0)]
        case gamma_p() | gamma_q() | beta_i():
            facts = [atom >= 0, atom <= 1]
        case sp.floor():
            facts = [atom <= x, x < atom + 1]
        case _:
            facts = []
    return facts + [fact for part in parts for fact in part[1:]]
