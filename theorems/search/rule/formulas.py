"""Short forms of formulas in probabilities. They are guesses, which their users check."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import fmpq_mpoly_ctx

from theorems.rules import q
from theorems.search.proof.algebra import quotient, written
from theorems.vocabulary.node import rebuild, substitute

MOST_POWER = 64  # a higher one stays whole
MOST_TERMS = 300  # a longer numerator is no short form


@lru_cache(maxsize=512)
def tidy(expr: sp.Expr, *chances: sp.Symbol) -> sp.Expr:
    """The shortest form found, given that each of `chances` (by default q) is strictly between 0 and 1."""
    if expr.is_Atom or expr.has(sp.nan, sp.zoo, sp.oo, -sp.oo):
        return expr
    chances = chances or (q,)
    signed, restore = _with_signs(expr, chances)
    split = restore(sp.expand_log(signed) if signed.has(sp.log) else signed)
    best = min([*_rational_forms(split), split], key=_length)
    if any(not power.exp.is_Integer for power in best.atoms(sp.Pow)) or best.has(sp.exp):
        signed, restore = _with_signs(best, chances)
        best = restore(sp.powsimp(signed, combine="exp", deep=True))
    return min(best, expr, key=_length)


def _length(expr: sp.Basic) -> int:
    return 1 + sum(map(_length, expr.args))


def _with_signs(
    expr: sp.Expr, chances: tuple[sp.Symbol, ...]
) -> tuple[sp.Expr, Callable[[sp.Expr], sp.Expr]]:
    """The formula with positive symbols for each x and 1 - x, so that its powers split; and the way back."""
    names = {x: _stand_in(x.name, x in chances) for x in expr.free_symbols | set(chances)}
    rest = {names[x]: _stand_in(f"1 - {x}", True) for x in chances}
    complements = {
        form: sign * other for x, other in rest.items() for form, sign in ((1 - x, 1), (x - 1, -1))
    }
    back = {new: old for old, new in names.items()} | {rest[names[x]]: 1 - x for x in chances}

    def split(base: sp.Expr) -> sp.Expr:
        if base.is_Atom or not base.is_rational_function(*rest, *rest.values()):
            return base
        return _rational_forms(base.xreplace({v: 1 - x for x, v in rest.items()}))[-1].xreplace(complements)

    def walk(node: sp.Basic) -> sp.Basic:
        if node.is_Pow and node.exp == -1 and node.free_symbols and not node.has(*rest, *rest.values()):
            back[name := _stand_in(str(node), False)] = substitute(node, back)  # sympy fears that it is 1/0
            return name
        node = rebuild(node, [walk(arg) for arg in node.args])
        if isinstance(node, sp.Pow) and not node.exp.is_Integer:
            return sp.expand_power_base(sp.Pow(split(node.base), node.exp), deep=False)
        if isinstance(node, sp.log | sp.Abs):
            return node.func(split(node.args[0]))
        return complements.get(node, node)

    return walk(substitute(expr, names)), lambda form: substitute(form, back)


@lru_cache(maxsize=256)
def _stand_in(name: str, positive: bool) -> sp.Symbol:
    return sp.Dummy(name, positive=True) if positive else sp.Dummy(name, real=True)


def _rational_forms(expr: sp.Expr) -> list[sp.Expr]:
    """As a rational function of its other parts: collected over those, then factored as a whole."""
    names: dict[sp.Expr, sp.Symbol] = defaultdict(sp.Dummy)
    masked = _masked(expr, names)
    if masked.has(sp.zoo, sp.nan):  # a denominator that is 0 in disguise
        return [expr]
    if not names:
        return [masked]
    atoms, ring = list(names), fmpq_mpoly_ctx.get(("x", len(names)), "lex")
    top, bottom = quotient(masked, dict(zip(names.values(), ring.gens(), strict=True)), ring)
    if len(top) > MOST_TERMS:
        return [expr]
    groups: dict[tuple[int, ...], Any] = defaultdict(lambda: ring.constant(0))
    for powers, coefficient in top.terms():
        kind = tuple(0 if atom.is_Symbol else n for atom, n in zip(atoms, powers, strict=True))
        groups[kind] += ring.term(coefficient, powers)
    return [
        sp.Add(*(_factored(group, bottom, atoms) for group in groups.values())),
        _factored(top, bottom, atoms),
    ]


def _masked(node: sp.Expr, names: dict[sp.Expr, sp.Symbol]) -> sp.Expr:
    """With a name for each part that is not rational. x**(a - 1) and x**a share one."""
    if node.is_Rational:
        return node
    if node.is_Add or node.is_Mul:
        return node.func(*(_masked(arg, names) for arg in node.args))
    if isinstance(node, sp.Pow):
        exponent = sp.expand(node.exp)
        if abs(whole := sp.floor(exponent.as_coeff_Add()[0])) <= MOST_POWER:
            rest = 1 if exponent == whole else names[node.base ** (exponent - whole)]
            return rest * (_masked(node.base, names) ** whole if whole else 1)
    return names[node]


def _factored(top: Any, bottom: Any, atoms: list[sp.Expr]) -> sp.Expr:
    """The quotient in irreducible factors, with 1 - x rather than x - 1 where x may be a probability."""

    common = top.gcd(bottom)
    (above, ups), (below, downs) = (top / common).factor(), (bottom / common).factor()
    constant, factors = above / below, []
    for factor, n in (*ups, *((factor, -n) for factor, n in downs)):
        base = written(factor, atoms)
        if (base + 1).is_Symbol and ((base + 1).name in ("p", "q") or (constant < 0 and n % 2)):
            base, constant = -base, constant * (-1) ** (n % 2)
        factors.append(base ** int(n))
    return sp.Mul(sp.Rational(int(constant.p), int(constant.q)), *factors)
