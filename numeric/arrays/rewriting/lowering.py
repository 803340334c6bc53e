"""From the vocabulary to primitives: by a kernel, a closed form or the definition, in that order."""

from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any

import sympy as sp
from sympy import Expr, oo
from sympy.core.relational import Relational

from numeric.arrays.rewriting import atoms, words
from numeric.arrays.rewriting.landmarks import with_landmarks
from numeric.balls.forms import rearranged
from numeric.balls.primitives import choice, either, unknown
from theorems import vocabulary as v
from theorems.catalogue.closed_forms import closed_form
from theorems.vocabulary.core import over_outcomes
from theorems.vocabulary.discrete import Lattice
from theorems.vocabulary.distribution import Continuous
from theorems.vocabulary.measures import Measure, OfLaws
from theorems.vocabulary.node import Law, Node, Predicate, Term, rebuild
from theorems.vocabulary.scores import OverThresholds


def name_numbers(expr: sp.Basic, name_for: Callable[[Expr], sp.Symbol]) -> sp.Basic:
    """The expression with a variable for each number among the laws' parameters.

    sympy would expand gamma(10**9), and spread 1/3 over y - mu, which loses an exact difference.
    """

    def named(arg: Any) -> sp.Basic:
        plain = isinstance(arg, Expr) and arg.is_number and abs(arg) not in (1, oo)
        return name_for(arg) if plain else name_numbers(arg, name_for)

    if isinstance(expr, Law) and expr.binding is None:
        return rebuild(expr, [named(arg) for arg in expr.args])
    return rebuild(expr, [name_numbers(arg, name_for) for arg in expr.args])


@lru_cache(4096)
def lower(expr: Any) -> Any:
    match expr:
        case Law():
            return expr
        case sp.Piecewise():
            pairs = [(lower(condition), lower(value)) for value, condition in reversed(expr.args)]
            return reduce(lambda rest, pair: choice(pair[0], pair[1], rest), pairs, unknown())
        case Relational() if (
            expr.lhs.is_Add and not expr.has(oo, -oo) and expr.lhs.has(expr.rhs) and expr.rhs.is_Symbol
        ):
            return expr.func(lower(expr.lhs - expr.rhs), 0, evaluate=False)
        case sp.Add() if forms := _probability(expr):
            return either(*(sp.Add(*map(lower, sp.Add.make_args(form))) for form in forms))
        case v.integral(args=(body, x, lo, hi)):
            laws = [term for term in body.atoms(v.pdf) if not isinstance(term.law, v.FromPDF)]
            hints = [lower(v.cdf(*term.args)) for term in laws if term.law.dimension == 1]
            return with_landmarks(lower(body), x, lower(lo), lower(hi), hints)
        case v.box_mass(args=(Continuous() as law, centre, radius)):
            t = sp.Dummy("t")
            narrow = radius * v.integral(v.pdf(law, centre + radius * t), t, -1, 1)
            return either(lower(expr.definition()), lower(narrow))
        case OverThresholds(w=Expr() as weight) if not isinstance(weight, words.nonnegative):
            return lower(replaced(expr, [*expr.args[:-2], words.nonnegative(weight), expr.x]))
        case Measure(args=(sp.Symbol(), sp.Symbol())):
            return _divergence(expr)
        case Term() | Predicate() if (simpler := _simpler(expr)) is not None:
            return lower(simpler)
    return replaced(expr, [lower(arg) for arg in expr.args])


def _simpler(term: Any) -> sp.Basic | None:
    match term:
        case v.crps(args=(v.Ensemble(args=(xs, *weights)), y)):
            return words.ensemble_crps(y, xs, sp.S.Zero, *weights)
        case v.fair_crps(args=(xs, y)):
            return words.ensemble_crps(y, xs, sp.S.One)
        case v.rps():
            return atoms.ranked_probability(term)
        case v.crps(law=v.Binomial()):
            pass
        case OverThresholds(law=v.Ensemble() | v.Binomial() | v.Hypergeometric()):
            return atoms.step_by_step(term)
        case v.cdf(law=Lattice()) | v.sf(law=Lattice()):
            return atoms.tail(term)
        case v.coordinate():
            return v.entry(*term.args)
        case v.expected(law=Lattice()):
            return atoms.mean(term)
        case v.expected(law=v.Uniform(args=(a, b))):
            s = sp.Dummy("s")  # measured from each end, where floats are densest
            halves = (v.integral(term.at(point), s, 0, (b - a) / 2) for point in (a + s, b - s))
            return sp.Add(*halves) / (b - a)
        case v.jittered_log_score(args=(v.Independent(args=(laws,)), y, eps)):
            return sp.Add(*(term.func(law, v.coordinate(y, k), eps) for k, law in enumerate(laws)))
        case v.expected(law=v.Truncated(law=Continuous()) as law):
            x = sp.Dummy("x")
            return v.integral(v.weigh(v.pdf(law, x), term.at(x)), x, *law.support)
        case v.expected() | OfLaws() if (simpler := rearranged(term)) is not None:
            return simpler
    formula = closed_form(term, proved_only=False)
    return term.definition() if formula is None else formula


def _probability(expr: sp.Add) -> list[Expr]:
    """Other ways to write a difference of CDFs, since each cancels somewhere."""
    terms = [term for term in expr.args if not (isinstance(term, v.mass) and not term.law.has_atoms)]
    for low in (-term for term in terms if isinstance(-term, v.cdf)):
        law, beyond = low.law, v.sf(*low.args)
        if _simpler(beyond).has(low):  # type: ignore[union-attr]
            continue
        for high in terms:
            rest = sp.Add(*terms) - high + low
            if high == 1:
                return [rest + beyond, rest + 1 - low]
            if isinstance(high, v.cdf) and high.law == law:
                above = v.sf(*high.args)
                return [rest + form for form in (high - low, beyond - above, 1 - low - above)]
    return []


def _divergence(measure: Measure) -> Expr:
    """A measure of two pmvs. A divergence is 0 where they are equal, and small where they are close."""
    p, q = measure.args
    i, formula = sp.Dummy("i"), lower(measure.definition())
    a, b = v.entry(p, i), v.entry(q, i)
    if measure.term(a, a).replace(v.weigh, sp.Mul) != 0:
        return formula
    # The linear parts of the terms add up to 0, and are what cancels.
    excesses = {
        v.kl: _excess(a, b),
        v.kl_complement: _excess(1 - a, 1 - b),
        v.jensen_shannon: (_excess(a, (a + b) / 2) + _excess(b, (a + b) / 2)) / 2,
    }
    if type(measure) in excesses:
        formula = either(formula, over_outcomes(excesses[type(measure)], i, p))
    return choice(sp.Eq(words.differences(p, q), 0, evaluate=False), sp.S.Zero, formula)


def _excess(a: Expr, b: Expr) -> Expr:
    """a log(a/b) - a + b."""
    return choice(sp.Eq(b, 0, evaluate=False), v.weigh(a, oo), b * words.log_excess((a - b) / b))


def replaced(expr: sp.Basic, args: list[sp.Basic]) -> sp.Basic:
    """`rebuild`, without checking a word's arguments again, or turning erfc(-x) into 2 - erfc(x)."""
    if isinstance(expr, sp.erfc):
        return sp.erfc(*args, evaluate=False)
    return sp.Basic.__new__(type(expr), *args) if isinstance(expr, Node) else rebuild(expr, args)
