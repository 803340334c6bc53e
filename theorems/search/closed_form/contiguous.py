"""Special functions whose orders differ by whole numbers, written in one of them."""

import sympy as sp
from sympy import Expr

from theorems.vocabulary.incomplete import MAX_SHIFT, ORDERS, mirrored, shifted, simpler
from theorems.vocabulary.special import beta_i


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


def _through(call: Expr, goal: Expr, may_mirror: bool = True) -> Expr | None:
    gaps = [sp.cancel(new - old) for new, old in zip(goal.args, call.args, strict=True)]
    steps = {at: gap for at, gap in enumerate(gaps) if gap != 0}
    if all(
        at in ORDERS[type(call)] and gap.is_Integer and abs(gap) <= MAX_SHIFT for at, gap in steps.items()
    ):
        for at, gap in steps.items():
            form = shifted(call, at, int(sp.sign(gap)))
            return form.xreplace(
                {nearer: _through(nearer, goal) or nearer for nearer in _same_kind(form, call)}
            )
        return goal
    if (
        may_mirror
        and isinstance(call, beta_i)
        and (other := _through(mirrored(call), goal, False)) is not None
    ):
        return 1 - other
    return None


def _same_kind(form: Expr, call: Expr) -> set[Expr]:
    return form.atoms(type(call)) - call.args[-1].atoms(type(call))
