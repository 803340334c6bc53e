"""The conditions under which a user's formula is a distribution."""

from contextlib import suppress
from itertools import islice

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from numeric.validity import doubts_about
from theorems.errors import InputError
from theorems.search.closed_form.assembly import Leaf
from theorems.search.closed_form.branches import specialise
from theorems.search.closed_form.neatness import neat
from theorems.search.closed_form.pieces import pieces
from theorems.search.closed_form.regions import NotFound, Region, explore, less
from theorems.vocabulary import FromCDF, forall, integral
from theorems.vocabulary.built import FromFormula
from theorems.vocabulary.derivatives import diff
from theorems.vocabulary.incomplete import ORDERS, standard
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import substitute, unfold
from verify.checker.limits import Undefined
from verify.checker.world import Unproved
from verify.derivation.definedness import where_true
from verify.derivation.definite import approach, definite
from verify.derivation.samples import points

TRIES = 6


def conditions_of(law: FromFormula, region: Region) -> tuple[Boolean, ...]:
    """What the parameters must meet besides. A formula that no values make a law raises `InputError`."""
    leaves = [Leaf(*case) for case in explore(lambda part: S(int(_may_be_law(law, part))), region)]
    valid = [leaf for leaf in leaves if leaf.value]
    found = (where_true(leaves, region),)
    rises = bool(valid) and all(_surely_rises(law, leaf.region) for leaf in valid)
    if not rises or law.formula.has(sp.Eq, sp.Ne):  # the pieces do not show a jump at a single point
        _refuse_unless_some_law(law, [leaf.region for leaf in valid or leaves])
    if not rises:
        slope = sp.Ge(law.inner_pdf(law.variable), 0, evaluate=False)
        inside = less(law.lo, law.variable) & less(law.variable, law.hi)
        found += (forall(sp.Implies(inside, slope), law.variable),) if law.free_symbols else ()
    if not valid:
        fault = "it jumps, or does not run from 0 to 1" if isinstance(law, FromCDF) else "its area is not 1"
        raise InputError(f"{law}: {fault}, whatever the parameters")
    return found


def _may_be_law(law: FromFormula, region: Region) -> bool:
    """False if the formula surely has no value somewhere, or does not carry a probability of 1."""
    try:
        formula, x, lo, hi = (specialise(unfold(arg), region.solved) for arg in law.args)
        if formula.has(sp.nan, sp.zoo) or not _orders_are_positive(formula, x, region):
            return False
        if not isinstance(law, FromCDF):
            area, plan = definite(integral(formula, x, lo, hi), region)
            return plan is None or (not area.is_infinite and region.is_zero(neat(area - 1, region)))
        level = S.Zero
        for piece in pieces(formula, x, lo, hi, region):
            start, end = (
                approach(x, *at, region).limit(piece.integrand) for at in ((piece.lo, 1), (piece.hi, -1))
            )
            if start.is_infinite or end.is_infinite or not region.is_zero(neat(start - level, region)):
                return False
            level = end
        return region.is_zero(neat(level - 1, region))
    except Undefined:
        return False
    except (Unproved, NotFound):
        return True


def _orders_are_positive(formula: Expr, x: sp.Symbol, region: Region) -> bool:
    divisors = [part.base for part in formula.atoms(sp.Pow) if part.exp.is_negative and not part.has(x)]
    calls = [call for call in formula.atoms(sp.Function) if call.has(x)]
    orders = [
        call.args[at]
        for call in calls
        for at in ORDERS.get(type(call), (0,) * isinstance(call, sp.lowergamma))
    ]
    outside = formula.has(sp.Piecewise) or not any(map(region.is_zero, sp.ordered(divisors)))
    return outside and all(order.has(x) or region.sign(order) > 0 for order in sp.ordered(orders))


def _surely_rises(law: FromFormula, region: Region) -> bool:
    formula, x, lo, hi = (specialise(unfold(arg), region.solved) for arg in law.args)

    def is_positive(part: Region) -> bool:
        for piece in pieces(formula, x, lo, hi, part):
            given = standard(piece.integrand)
            slope = sp.factor_terms(diff(given, x) if isinstance(law, FromCDF) else given)
            inside = part.between(x, piece.lo, piece.hi)
            if not (inside.holds(less(0, slope)) or inside.holds(sp.Ge(slope, 0, evaluate=False))):
                return False
        return True

    with suppress(NotFound):
        return all(positive for _, positive in explore(is_positive, region))
    return False


def _refuse_unless_some_law(law: FromFormula, regions: list[Region]) -> None:
    """Raise `InputError` if the formula is shown to be no law at each of some values of its parameters."""
    faults = []
    for region in regions:
        kinds = dict.fromkeys(sp.ordered(sp.Tuple(law, *region.conditions).free_symbols), Kind.REAL)
        for point in islice(points(region, kinds), TRIES if law.free_symbols else 1):
            try:
                doubts_about(substitute(law, point))
            except InputError as fault:
                faults.append(fault)
            else:
                return
    if faults:
        raise faults[0]
