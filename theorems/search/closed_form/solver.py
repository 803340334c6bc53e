"""What follows from some conditions, as far as z3 can tell. It guides the search, and proves nothing."""

from collections.abc import Callable
from functools import cache, lru_cache, reduce
from operator import mul
from typing import Any

import mpmath
import sympy as sp
import z3
from sympy import Expr
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import Boolean

from theorems.vocabulary.special import beta_i, gamma_p, gamma_q

EFFORT = 100_000  # z3's own count of steps, so that answers do not depend on the machine
MOST_BITS = 14_000  # z3 takes numbers as text, and Python writes no longer ones
_TACTICS = z3.Tactic("qfnra-nlsat"), z3.Tactic("smt")


@lru_cache(maxsize=2**14)
def follows(known: frozenset[Boolean], condition: Boolean) -> bool:
    claim, *axioms = _to_z3(condition)
    for tactic in _TACTICS:
        if (answer := _solver(known, tactic).check(z3.Not(claim), *axioms)) != z3.unknown:
            return bool(answer == z3.unsat)
    return False


@lru_cache(maxsize=32)
def _solver(known: frozenset[Boolean], tactic: z3.Tactic) -> Any:
    solver = tactic.solver()
    solver.set(rlimit=EFFORT, timeout=EFFORT // 100, ctrl_c=False)
    solver.add(*(part for fact in sp.ordered(known) for part in _to_z3(fact)))
    return solver


@lru_cache(maxsize=20_000)
def _to_z3(expr: sp.Basic) -> tuple[Any, ...]:
    """The expression in z3, then what is known of the functions in it, which z3 takes for variables."""
    if expr.is_Rational and _is_writable(expr):
        return (z3.RealVal(f"{expr.p}/{expr.q}"),)
    if expr in (sp.true, sp.false):
        return (z3.BoolVal(bool(expr)),)
    operation = _operation(expr)
    if operation is None:
        return (atom := _atom(expr)), *_facts(expr, atom)
    parts = [_to_z3(arg) for arg in expr.args]
    return operation(*(part[0] for part in parts)), *(fact for part in parts for fact in part[1:])


def _is_writable(number: sp.Rational) -> bool:
    return max(abs(number.p), number.q).bit_length() <= MOST_BITS


@cache  # never forgotten, as the solvers that mention it may be in use
def _atom(expr: sp.Basic) -> Any:
    return z3.FreshBool() if isinstance(expr, Boolean) and not expr.is_Symbol else z3.FreshReal()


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
        sp.ITE: z3.If,
        ExprCondPair: lambda value, holds: (holds, value),
        sp.Piecewise: lambda *cases: reduce(
            lambda rest, case: z3.If(*case, rest), cases[-2::-1], cases[-1][1]
        ),
        sp.Abs: z3.Abs,
        sp.Max: lambda *args: reduce(lambda a, b: z3.If(a > b, a, b), args),
        sp.Min: lambda *args: reduce(lambda a, b: z3.If(a < b, a, b), args),
    }.get(type(expr))


def _facts(expr: sp.Basic, atom: Any) -> list[Any]:
    if not isinstance(expr, Expr) or expr.is_Symbol:
        return []
    if expr.is_number and (value := expr.evalf(20)).is_Float:
        if value and not -MOST_BITS < 2 * mpmath.mag(value) < MOST_BITS:
            sign, is_large = int(sp.sign(value)), bool(abs(value) > 1)
            return [sign * atom > 0, sign * atom > 2**64 if is_large else sign * atom * 2**64 < 1]
        near = sp.Rational(value)
        return [z3.Abs(atom - _to_z3(near)[0]) <= _to_z3(abs(near) / 10**15)[0]]
    if not isinstance(expr, sp.Pow | sp.Function):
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
