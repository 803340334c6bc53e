"""Special functions whose orders differ by whole numbers, written in one of them."""

import sympy as sp
from sympy import Expr

from theorems.vocabulary.incomplete import ORDERS, simpler, towards


def aligned(expr: Expr, *preferred: Expr) -> Expr:
    """The expression in a preferred call, or else in the one of lowest order, of each set of relatives."""
    for function in ORDERS:
        while (lower := expr.replace(function, lambda *args: simpler(function(*args)))) != expr:  # noqa: B023
            expr = lower
        calls = sorted(sp.ordered(expr.atoms(function)), key=_height)
        chosen = [call for call in preferred if isinstance(call, function)]
        rules = {}
        for call in calls:
            rules[call] = next((form for goal in chosen if (form := _through(call, goal)) is not None), call)
            chosen += [call] if rules[call] == call else []
        expr = expr.xreplace(rules)
    return expr


def _height(call: Expr) -> Expr:
    return sp.Add(*(sp.expand(call.args[at]).as_coeff_Add()[0] for at in ORDERS[type(call)]))


def _through(call: Expr, goal: Expr) -> Expr | None:
    if call == goal or (form := towards(call, goal)) is None:
        return goal if call == goal else None
    nearer = form.atoms(type(call)) - call.args[-1].atoms(type(call))
    return form.xreplace({step: _through(step, goal) or step for step in nearer})
