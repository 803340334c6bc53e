"""The names of bound variables, which must not bear on what a term means."""

from functools import cache, lru_cache
from typing import Any

import sympy as sp

from theorems.vocabulary.node import Node, rebuild, substitute

_BOUND = sp.symbols("bound:40", cls=sp.Dummy)


class _uncancelled(sp.Function):
    """A sum (after 0) or a product (after 1) whose copies of a total must stay, as it may be infinite."""


def plain(variable: sp.Symbol) -> sp.Symbol:
    """The variable, or a stand-in for it if it carries one of sympy's assumptions."""
    return _stand_in(variable) if len(variable.assumptions0) > 1 else variable


@cache
def _stand_in(variable: sp.Symbol) -> sp.Symbol:
    return sp.Dummy(variable.name)


@lru_cache(maxsize=2**14)
def as_printed(expr: sp.Basic) -> Any:
    """The expression without sympy's assumptions on its bound variables: the binder gives their range."""
    args = [as_printed(arg) for arg in expr.args]
    if isinstance(expr, Node) and (at := expr.binding) is not None:
        _rename(args, at, plain(args[at]))
    return expr if tuple(args) == expr.args else rebuild(expr, args)


@lru_cache(maxsize=2**14)
def canonical(expr: sp.Basic) -> sp.Basic:
    """The expression with each bound variable named by the height of its binder."""
    args = [canonical(arg) for arg in expr.args]
    if isinstance(expr, Node) and (at := expr.binding) is not None:
        inner = {name for node in args[at - 1].atoms(Node) for name in node.bound_symbols}
        _rename(args, at, _BOUND[len(inner)])
    if tuple(args) == expr.args:
        return expr
    renamed = rebuild(expr, args)
    if (expr.is_Add or expr.is_Mul) and (renamed.func != expr.func or len(renamed.args) < len(args)):
        return _uncancelled(expr.func.identity, *sp.ordered(args))
    return renamed


def _rename(args: list[Any], at: int, new: sp.Symbol) -> None:
    if args[at] != new:
        args[at - 1 : at + 1] = [substitute(args[at - 1], {args[at]: new}), new]
