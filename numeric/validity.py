"""Whether an expression without variables meets the vocabulary's requirements, decided in ball arithmetic."""

import sympy as sp
from flint import arb
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from numeric.balls import compile_ball, holds
from numeric.balls.lowering import lower
from numeric.balls.switches import Pinned
from theorems import vocabulary as v
from theorems.domain import conjuncts, definedness, gather
from theorems.errors import InputError
from theorems.parser import Problem
from theorems.vocabulary.built import FromFormula
from theorems.vocabulary.node import Node, unfold
from theorems.vocabulary.scores import OverThresholds

_BITS = 80


def unverified(problem: Problem) -> list[str]:
    """The requirements that could be neither shown nor refuted. One that is refuted raises `InputError`."""
    doubts = []
    for score in problem.expr.atoms(OverThresholds):
        _refuse_negative_weight(score)
    for condition in problem.domain.conditions:
        if not condition.has(v.forall) and (truth := holds(condition)) is not True:
            cause = _cause(condition, problem.expr)
            if truth is False:
                raise InputError(cause)
            doubts.append(cause)
    for law in sp.ordered(problem.expr.atoms(FromFormula)):
        if law.free_symbols:
            doubts.append(f"{law} must be a distribution")
        else:
            doubts += doubts_about(law)
    return doubts


def refuse_undefined(problem: Problem, *, after_failure: bool = False) -> None:
    """Raise `InputError` if a logarithm, root or quotient of the expression surely has no real value."""
    if problem.expr.has(sp.I, sp.zoo, sp.nan) or sp.false in problem.defined:
        raise InputError(f"{problem.expr} is not a real number")
    for condition in problem.defined if after_failure else hidden_conditions(problem):
        if holds(condition, max_prec=256) is False:
            raise InputError(f"the expression has no real value: it needs {condition}")


def unverified_cancellations(problem: Problem) -> list[str]:
    """The terms that were cancelled against themselves, and could not be shown finite."""
    needs = (fact for fact in problem.defined if fact.has(v.finite))
    return [str(fact) for fact in needs if holds(fact, max_prec=256) is None]


def hidden_conditions(problem: Problem) -> list[Boolean]:
    """The conditions whose failure would not show in a value, as those of a part that has cancelled."""
    visible = conjuncts(gather(problem.expr, definedness)) if problem.defined else ()
    return [fact for fact in problem.defined if fact not in visible or _hidden_by_a_value(fact)]


def _hidden_by_a_value(condition: Boolean) -> bool:
    """Whether the expression may be given a value though the condition fails: 1/0 is infinite in balls."""
    if isinstance(condition, sp.Implies):
        return _hidden_by_a_value(condition.args[1])
    on_atoms = isinstance(condition, v.every) or (
        isinstance(condition, v.almost_surely) and condition.law.has_atoms
    )
    return _hidden_by_a_value(condition.body) if on_atoms else isinstance(condition, sp.Ne | v.finite)


def _refuse_negative_weight(score: OverThresholds) -> None:
    """A weight only counts between the forecast and the outcome. The enclosure does not rest on its sign."""
    if score.w is None or score.w.free_symbols - {score.x} or score.law.free_symbols:
        return
    lo, hi = score.law.support
    signed = sp.Ge(score.w, 0, evaluate=False)
    ranges = [(lo, hi)] if score.y.free_symbols else [(lo, hi), (score.y, lo), (hi, score.y)]
    if any(holds(v.almost_everywhere(signed, score.x, *ends), max_prec=64) is False for ends in ranges):
        raise InputError(f"{score}: the weight w must not be negative")


def _cause(condition: sp.Basic, expr: sp.Basic) -> str:
    for node in sp.ordered(expr.atoms(Node)):
        for required, message in node.requirements():
            if any(condition.has(part) for part in sp.And.make_args(required) if part is not sp.true):
                return f"{node}: {message}"
    return f"the arguments must satisfy {condition}"


def doubts_about(law: FromFormula) -> list[str]:
    """What could not be verified of a formula without parameters. One that is no law raises `InputError`."""
    x, (lo, hi) = law.variable, law.support
    is_cdf = isinstance(law, v.FromCDF)
    fault = "the CDF decreases" if is_cdf else "the density is negative"
    density = law.inner_pdf(x)
    signs = (
        v.almost_everywhere(sp.Ge(form(density), 0, evaluate=False), x, lo, hi) for form in (sp.Id, sp.factor)
    )
    rises = next((truth for sign in signs if (truth := holds(sign, max_prec=64)) is not None), None)
    if rises is False:
        raise InputError(f"{law}: {fault} somewhere")
    doubts = [] if rises else [f"{law}: it could not be ruled out that {fault} somewhere"]
    area = v.integral(v.pdf(law, x), x, lo, hi)
    checks = [(area, 1, "the density must integrate to 1")]
    if is_cdf:
        checks = [
            (v.limit(law.formula, x, lo, 1), 0, "the CDF must start at 0"),
            (v.limit(law.formula, x, hi, -1), 1, "the CDF must end at 1"),
            (area, 1, "the CDF must be continuous, so that its slope integrates to 1"),
        ]
    for quantity, expected, rule in checks:
        found = compile_ball(quantity)(prec=_BITS + 64)
        if found != expected:
            raise InputError(f"{law}: {rule}, not {_beside(found, expected)}")
        if not abs(found - expected) < arb(2) ** -_BITS:
            doubts.append(f"{law}: {rule}")
    if is_cdf and not _is_surely_continuous(law):
        doubts.append(f"{law}: it could not be ruled out that the CDF jumps")
    return doubts


def _beside(found: arb, expected: int) -> str:
    """A number, written so that its difference from the expected one shows."""
    if not found.is_finite():
        return "infinity"
    gap = found - expected
    if not expected or abs(gap) > 1e-6:
        return found.str(10, radius=False)
    return f"{expected} {'+' if gap > 0 else '-'} {abs(gap).str(3, radius=False)}"


def _is_surely_continuous(law: FromFormula) -> bool:
    """Jumps up and down may cancel in the area, so each change of formula is looked at. One raises."""
    x, formula = law.variable, unfold(law.formula)
    if not formula.has(sp.Piecewise, sp.sign, sp.Heaviside, sp.floor, sp.ceiling):
        return True
    pinned = Pinned(lower(v.limit(formula, x, 0, 1), definition=True)[0].args[0], x)
    is_sure = not pinned.grids and not any(part.has(x) for part in pinned.body.atoms(Relational, sp.floor))
    for point in sp.ordered(pinned.points):
        inside = sp.Lt(law.lo, point, evaluate=False), sp.Lt(point, law.hi, evaluate=False)
        if False in map(holds, inside):
            continue
        for side in (-1, 1):
            jump = compile_ball(v.limit(formula, x, point, side) - law.at(point))(prec=_BITS + 64)
            if jump != 0:
                place = float(compile_ball(point)(prec=_BITS))
                raise InputError(f"{law}: the CDF must be continuous, but jumps at {place:g}")
            is_sure &= abs(jump) < arb(2) ** -_BITS
    return is_sure
