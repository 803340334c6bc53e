"""The normal form of a term: a rational function of atoms, reached only where the term has a value."""

from contextlib import suppress
from functools import reduce
from typing import TYPE_CHECKING

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.vocabulary.core import Aggregate, derivative, entry, limit, size, weigh
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Node, rebuild
from verify.checker import calculus, constants, limits, logic, powers, special, sums
from verify.checker.algebra import Ratio, product, total
from verify.checker.formulas import sign_is
from verify.checker.world import NotFinite, Point, Unproved

if TYPE_CHECKING:
    from verify.checker.context import Context


def form(context: "Context", term: sp.Expr) -> Ratio:
    if term.is_Rational:
        return Ratio.of(term)
    if term.is_Symbol:
        if term not in context.scope:
            raise Unproved(f"{term} is not a number here")
        return Ratio.of(context.world.atom(term, integer=term in context.world.integers)[0])
    if term in (sp.oo, -sp.oo):
        raise NotFinite(f"{term} is not finite")
    if isinstance(term, size) and term.vector in context.world.pmvs[1:]:
        return context.normal(size(context.world.pmvs[0]))
    if term.is_Add or term.is_Mul:
        return (total if term.is_Add else product)(map(context.normal, term.args))
    if isinstance(term, weigh):
        with suppress(Unproved):
            return context.normal(term.weight) * context.hasty.normal(term.value)
    if branches(term):
        return context.normal(branch(context, term))
    match term:
        case Aggregate():
            return sums.form(context, term)
        case derivative():
            return context.normal(calculus.slope(context, *term.args))
        case limit():
            return context.normal(limits.value(context, term))
        case powers.log_abs(args=(inside,)):
            context.require(sp.Ne(inside, 0, evaluate=False))
            return powers.log_of_size(context, context.normal(inside))
    arguments = [context.normal(parameter) for parameter in parameters(term)]
    if isinstance(term, sp.log) and not context.proves(special.domain(term)):
        raise NotFinite(f"it remains to show that {special.domain(term)}, so that {term} is finite")
    context.require(special.domain(term))
    match term:
        case sp.Pow():
            return powers.power(context, term, *arguments)
        case sp.log():
            return powers.logarithm(context, *arguments)
        case sp.exp() | sp.E:
            return powers.exponential(context, *arguments or [Ratio.of(1)])
    return _application(context, term, arguments)


def parameters(term: sp.Basic) -> list[sp.Expr]:
    """The arguments that are numbers, as against laws, vectors and bound formulas."""
    if not isinstance(term, Node):
        return [arg for arg in term.args if isinstance(arg, sp.Expr)]
    opaque = (Kind.PMV, Kind.VECTOR, Kind.FORECAST, Kind.MEMBERS, Kind.BODY, Kind.VARIABLE)
    return [arg for _, kind, arg in term.slots() if isinstance(arg, sp.Expr) and kind not in opaque]


def branches(term: sp.Expr) -> list[tuple[sp.Expr, Boolean]]:
    """The values and conditions of a term that is defined by cases; the first that holds counts."""

    def at_least(a: sp.Expr, b: sp.Expr | int) -> Boolean:
        return sp.Ge(a, b, evaluate=False)

    match term:
        case sp.Piecewise():
            return [tuple(pair) for pair in term.args]
        case sp.Abs(args=(x,)):
            return [(x, at_least(x, 0)), (-x, sp.true)]
        case sp.sign(args=(x,)):
            return _stepped(x, -1, 0, 1)
        case sp.Heaviside(args=(x, middle)):
            return _stepped(x, 0, middle, 1)
        case sp.Max(args=(a, *rest)) | sp.Min(args=(a, *rest)):
            b = reduce(lambda u, v: term.func(u, v, evaluate=False), rest)
            return [(a, at_least(a, b) if isinstance(term, sp.Max) else at_least(b, a)), (b, sp.true)]
        case weigh(args=(weight, value)):
            return [
                (sp.S.Zero, sp.Eq(weight, 0, evaluate=False)),
                (sp.Mul(weight, value, evaluate=False), sp.true),
            ]
        case entry(args=(sp.Tuple() as listed, index)):
            return [(value, sp.Eq(index, k, evaluate=False)) for k, value in enumerate(listed)]
    return []


def _stepped(x: sp.Expr, *values: sp.Expr | int) -> list[tuple[sp.Expr, Boolean]]:
    tests = (sp.Lt(x, 0, evaluate=False), sp.Eq(x, 0, evaluate=False), sp.true)
    return list(zip(map(sp.sympify, values), tests, strict=True))


def branch(context: "Context", term: sp.Expr) -> sp.Expr:
    """The case of a term that applies here."""
    for value, condition in branches(term):
        if context.decide(condition):
            return value
    raise Unproved(f"no case of {term} applies")


def _application(context: "Context", term: sp.Expr, arguments: list[Ratio]) -> Ratio:
    """A function that the algebra cannot see through, at arguments in normal form."""
    if isinstance(term, entry) and not arguments[0].is_integer:
        raise Unproved(f"{term.index} is not known to be an integer")
    tidy = dict(zip(parameters(term), (argument.expr() for argument in arguments), strict=True))
    meaning = rebuild(term, [tidy.get(arg, arg) for arg in term.args])
    if meaning.func != term.func:
        return context.normal(meaning)
    if (simpler := special.rewrite(context, meaning)) is not None:
        return context.normal(simpler)
    in_pmv = isinstance(term, entry) and term.vector in context.world.pmvs
    if in_pmv and context.normal(size(term.vector) - 1).constant == meaning.index:
        value = Ratio.of(1) - total(context.normal(entry(term.vector, k)) for k in range(meaning.index))
        _plot(context, term, "pmv", arguments, value)
        for other in value.atoms:
            context.world.note(other, sign_is(value, ">"), context.facts)
        return value
    whole = isinstance(term, size | sp.floor | sp.ceiling)
    atom, new = context.world.atom(meaning, positive=in_pmv or isinstance(term, size), integer=whole)
    context.memo[term] = context.memo[meaning] = value = Ratio.of(atom)
    if new:
        constants.enclose(context.world, atom)
    with suppress(Unproved):
        facts = special.facts(meaning) & (meaning < 1 if in_pmv else True)
        context.world.note(atom, logic.translate(context, facts), context.facts)
    _plot(context, term, "pmv" if in_pmv else special.MONOTONE.get(term.func, ""), arguments, value)
    return value


def _plot(context: "Context", term: sp.Expr, shape: str, arguments: list[Ratio], value: Ratio) -> None:
    """Remember a point on a function's graph, so that it can be compared with the others."""
    head = (term.func, *(arg for arg in term.args if arg not in parameters(term)))
    context.world.plot(head, shape, Point(tuple(arguments), value), context.facts)
