"""Short forms of formulas in probabilities. sympy does the rewriting, so their users check them."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

import sympy as sp

from theorems.rules import q
from theorems.vocabulary.node import rebuild, substitute

MOST_OPERATIONS = 400  # past this, factoring may take minutes


@lru_cache(maxsize=512)
def tidy(expr: sp.Expr, *chances: sp.Symbol) -> sp.Expr:
    """The shortest form found, given that each of `chances` (by default q) is strictly between 0 and 1."""
    if sp.count_ops(expr) > MOST_OPERATIONS:
        return expr
    chances = chances or (q,)
    signed, restore = with_signs(expr, *chances)
    split = restore(sp.expand_log(signed))
    rational, atoms = _rational(split)
    forms = [split, sp.collect(sp.expand(rational), list(atoms), sp.factor), sp.factor(rational)]
    merged = (_merged(substitute(form, atoms), chances) for form in forms)
    return min([*merged, expr], key=sp.count_ops)


def with_signs(expr: sp.Expr, *chances: sp.Symbol) -> tuple[sp.Expr, Callable[[sp.Expr], sp.Expr]]:
    """The formula with positive symbols for each x and 1 - x, so that its powers split; and the way back."""
    names = {x: sp.Dummy(real=True) for x in sp.ordered(expr.free_symbols)}
    names |= {x: sp.Dummy(positive=True) for x in chances}
    rest = {names[x]: sp.Dummy(positive=True) for x in chances}
    complements = {form: sign * other for x, other in rest.items() for form, sign in ((1 - x, 1), (x - 1, -1))}

    def split(base: sp.Expr) -> sp.Expr:
        return sp.factor(base.xreplace({v: 1 - x for x, v in rest.items()})).xreplace(complements)

    def walk(node: sp.Basic) -> sp.Basic:
        node = rebuild(node, [walk(arg) for arg in node.args])
        if isinstance(node, sp.Pow) and not node.exp.is_Integer:
            return sp.expand_power_base(sp.Pow(split(node.base), node.exp))
        if isinstance(node, sp.log | sp.Abs):
            return node.func(split(node.args[0]))
        return complements.get(node, node)

    back = {new: old for old, new in names.items()} | {rest[names[x]]: 1 - x for x in chances}
    return walk(substitute(expr, names)), lambda form: substitute(form, back)


def _rational(expr: sp.Expr) -> tuple[sp.Expr, dict[sp.Symbol, sp.Expr]]:
    """The formula as a rational function of named atoms. x**(a - 1) and x**a share one."""
    names: dict[sp.Expr, sp.Symbol] = defaultdict(sp.Dummy)

    def walk(node: sp.Expr) -> sp.Expr:
        if node.is_Atom or node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer):
            return rebuild(node, [walk(arg) for arg in node.args])
        if not node.is_Pow:
            return names[node]
        exponent = sp.expand(node.exp)
        whole = sp.floor(exponent.as_coeff_Add()[0])
        return walk(node.base) ** whole * names[node.base ** (exponent - whole)]

    return walk(expr), {name: atom for atom, name in names.items()}


def _merged(expr: sp.Expr, chances: tuple[sp.Symbol, ...]) -> sp.Expr:
    """With the powers of one base multiplied out."""
    signed, restore = with_signs(expr, *chances)
    return restore(sp.powsimp(signed, combine="exp", deep=True))
