"""The Bayes act of a rule on pmvs, from Lagrange's condition, and the steps that show it to be best.

The expected loss must be a sum with a term for each outcome. A convex term lies above its tangent at the act,
and as all those tangents have one slope, they add up to the same for every pmv.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.claim import Cite, Claim, Have, Pointwise, Step
from theorems.domain import conjuncts
from theorems.rules import PmvRule, Values, p, q, y
from theorems.search.proof.goal import signed
from theorems.search.rule.acts import Act
from theorems.search.rule.binary import Finder, positive_product, signed_product
from theorems.search.rule.formulas import tidy
from theorems.search.rule.pieces import KINKED, at, number, slope
from theorems.search.rule.pmv import Shape, i, is_linear, shape_of, smooth, total
from theorems.vocabulary import every, same
from theorems.vocabulary.core import entry, over_outcomes, size
from theorems.vocabulary.node import substitute


@dataclass(frozen=True)
class Term:
    """One outcome's part of the expected loss, `truth*own + each`, where q is its entry of the forecast."""

    rule: PmvRule
    truth: sp.Symbol
    own: sp.Expr
    each: sp.Expr
    offset: sp.Expr
    power: sp.Expr  # the forecast is raised to it, and normalised, before it is scored
    names: Values  # what the other symbols stand for: the length, the outcome's number i, its class weights
    given: tuple[Boolean, ...]
    middle: Values  # an ordinary value of each symbol

    @cached_property
    def marginal(self) -> sp.Expr:
        return self.truth * slope(self.own) + slope(self.each)

    @cached_property
    def labels(self) -> list[sp.Symbol]:
        return [name for name, meaning in self.names.items() if meaning.has(i)]

    @cached_property
    def share(self) -> sp.Expr | None:
        """What the stationary forecast is proportional to for the truth q, if the marginal is a power."""
        both = [q, self.truth]
        factors = sp.separatevars(tidy(-self.marginal, *both), symbols=both, dict=True, force=True)
        if not factors or (power := tidy(slope(factors[q]) * q / factors[q])).has(q) or power == 0:
            return None
        _, weight = factors["coeff"].as_independent(*self.labels, as_Add=False)
        base = (weight if self.labels else 1) * substitute(factors[self.truth], {self.truth: q})
        return (-base if number(base, self.middle) < 0 else base) ** tidy(-1 / power)

    def mass(self, share: sp.Expr, pmv: sp.Basic = p) -> sp.Expr:
        if is_linear(share) and not share.has(*self.labels):
            return substitute(slope(share) + size(p) * at(share, sp.S.Zero), self.names)
        return total(substitute(share, self.names), pmv)

    def normalised(self, share: sp.Expr, pmv: sp.Basic = p) -> sp.Expr:
        return at(substitute(share, self.names), entry(pmv, i)) / self.mass(share, pmv)


def term_of(rule: PmvRule, sample: Values) -> Term | None:
    truth, label = rule.fresh("t"), rule.fresh("k")
    if (found := shape_of(rule, label)) is None:
        return None
    shape, power = _untempered(found)
    picked = (x for x in sp.Tuple(shape.own, shape.each).atoms(entry, sp.Piecewise) if not x.has(q))
    weights = {x: rule.fresh(f"w{n}_") for n, x in enumerate(sp.ordered(picked)) if x.has(label)}
    own, each = (smooth(substitute(part, weights)) for part in (shape.own, shape.each))
    if shape.rest or sp.Tuple(own, each).has(*KINKED):
        return None
    given = [substitute(rule.allowed, {size(p): shape.length}), truth > 0, truth < 1, shape.length >= 2]
    given += [sp.Or(*(sp.Eq(name, x) for x in _values(node))) for node, name in weights.items()]
    names = {shape.length: size(p)} | {name: substitute(x, {label: i}) for x, name in weights.items()}
    if sp.Tuple(own, each).has(label):
        given += [label >= 0, label <= shape.length - 1]
        names[label] = i
    middle = {**sample, q: sp.S.Half, truth: sp.S.Half, shape.length: sp.Integer(3), label: sp.S.One}
    middle |= {name: substitute(_values(node)[0], middle) for node, name in weights.items()}
    return Term(rule, truth, own, each, shape.offset, power, names, conjuncts(given), middle)


def pmv_act(rule: PmvRule, sample: Values, find: Finder) -> Act:
    if (term := term_of(rule, sample)) is None:
        return Act()

    def keeps_sign(expr: sp.Expr, strict: bool) -> bool:
        """A limit on the pmvs themselves would move the act, so none is allowed."""
        given = (*term.given, q > 0, q < 1)
        return not sp.Tuple(*given).has(p) and find(signed(expr, strict), given) is not None

    if term.power != 1 and not keeps_sign(term.power, strict=True):
        return Act()
    if number(bend := slope(term.marginal), term.middle) <= 0 and keeps_sign(-bend, strict=False):
        return Act(obstacle="the expected loss is concave, and so is least at a vertex of the simplex")
    # The stationary point is the act if it is a pmv, and if the expected loss is convex.
    share = term.share
    if share is not None and keeps_sign(tidy(bend, q, term.truth), True) and keeps_sign(share, True):
        whole = sp.Dummy(positive=True)
        own, each = (
            substitute(tidy(at(f, share / whole), q, whole), term.names) for f in (term.own, term.each)
        )
        scored = substitute(own, {q: entry(p, y), i: y}) + total(each)
        properized = substitute(term.offset, term.names) + substitute(scored, {whole: term.mass(share)})
        reported = share if term.power == 1 else tidy(share ** (1 / term.power))
        return Act(term.normalised(reported), properized=properized)
    if term.power != 1 or not term.marginal.has(q):
        return Act()
    entries = {term.truth: entry(rule.truth, i), q: entry(rule.lie, i), **term.names}
    return Act(equation=sp.Eq(substitute(term.marginal, entries), rule.fresh("c")))


def act_is_best(rule: PmvRule, sample: Values, find: Finder) -> list[Step] | None:
    """Steps for `rule.is_best` of the formula that `pmv_act` gives."""
    if (term := term_of(rule, sample)) is None or term.share is None:
        return None
    lie = entry(rule.lie, i) if term.power == 1 else term.normalised(q**term.power, rule.lie)
    return _above_tangents(term, lie, None, find)


def properization(rule: PmvRule, sample: Values, find: Finder) -> list[Step] | None:
    """Steps for the strict propriety of the properized rule, if the act only puts weights on the truth."""
    if (term := term_of(rule, sample)) is None or term.share is None or (term.share / q).has(q):
        return None
    both = rule.truth, rule.lie
    scaled = [entry(pmv, i) / term.mass(term.share, pmv) for pmv in both]
    steps = _above_tangents(term, term.normalised(term.share, rule.lie), sp.Eq(*scaled), find)
    summed_up = Pointwise(sp.Eq(*(over_outcomes(x, i, p) for x in scaled), evaluate=False), variable=i)
    alike = sp.Implies(every(sp.Eq(*scaled), i, 0, size(p) - 1), same(*both))
    return steps and [*steps, Have(alike, summed_up)]


def _above_tangents(term: Term, lie: sp.Expr, tight: Boolean | None, find: Finder) -> list[Step] | None:
    """A term's height above its tangent at b is a positive factor times a function of u = q/b."""
    assert term.share is not None
    rule, strictly, (u, b) = term.rule, tight is not None, map(term.rule.fresh, "ub")
    factor = tidy(b**2 * at(slope(term.marginal), b), b, term.truth)
    power = tidy(1 + q * slope(term.marginal) / term.marginal, q, term.truth)
    excess = u - 1 - sp.log(u) if power == 0 else (u**power - 1 - power * (u - 1)) / (power * (power - 1))
    mean, act = term.truth * term.own + term.each, term.normalised(term.share)
    height = mean - at(mean, b) - at(term.marginal, b) * (q - b)
    values = {term.truth: entry(rule.truth, i), q: lie, b: act, u: lie / act, **term.names}
    parts, reasons = {"a": substitute(factor, values), "b": substitute(excess, values)}, list[Step]()
    if power.is_Rational and power != 0 and not strictly:  # plain algebra, which is quicker taken whole
        lemmas = [find(signed(height), [*term.given, q > 0, b > 0])]
    else:
        convex = signed(excess) & (sp.Implies(sp.Ne(u, 1), excess > 0) if strictly else sp.true)
        lemmas = [find(convex, [*rule.ranges, u > 0]), find(signed(factor, True), [*term.given, b > 0])]
        reasons.append(Cite(signed_product, **parts))
    if not all(lemmas):
        return None
    if strictly:
        above = sp.Implies(sp.Ne(values[u], 1), parts["a"] * parts["b"] > 0)
        reasons.append(Have(above, Cite(positive_product, **parts)))
    cites = (_cited(lemma, values) for lemma in lemmas if lemma)
    heights = over_outcomes(substitute(height, values), i, p)
    masses = (term.mass(term.share, pmv) for pmv in (rule.truth, rule.lie)[: 1 + strictly])
    positive = [Pointwise(mass > 0, variable=i) for mass in masses if term.share.has(*term.labels)]
    return [*positive, Pointwise(signed(heights), *cites, *reasons, variable=i, tight=tight)]


def _cited(lemma: Claim, values: Values) -> Cite:
    used = sp.Tuple(lemma.statement, *lemma.given).free_symbols
    return Cite(lemma, **{x.name: value for x, value in values.items() if x in used})


def _values(weight: sp.Expr) -> list[sp.Expr]:
    """Those from which the outcome picks a class weight, such as [1, 2, 5][y]."""
    return list(weight.vector) if isinstance(weight, entry) else [value for value, _ in weight.args]


def _untempered(shape: Shape) -> tuple[Shape, sp.Expr]:
    """A loss in p[y]**r/sum(p[i]**r) alone as one in p[y], and r: that map permutes the simplex."""
    if len(shape.rest) == 1 and shape.each == 0:
        [(name, part)] = shape.rest.items()
        base, power = shape.summands[name].as_base_exp()
        if base == q and not power.has(q, shape.length):
            own = tidy(at(shape.own + part, q ** (1 / power) * name ** (1 / power)), q, name)
            if not own.has(name):
                return replace(shape, own=own, rest={}), power
    return shape, sp.S.One
