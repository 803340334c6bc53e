"""Derives the propriety of a rule on pmvs of any length.

The part of the loss that is linear in its sums is a binary rule summed over outcomes, once a multiple of
sum(p) = 1 is added. A part built on a norm, as the spherical score is, follows from Hölder's inequality.
"""

from collections import defaultdict
from dataclasses import dataclass, replace

import sympy as sp

from theorems import textbook
from theorems.claim import Cite, Claim, Have, Pointwise, Step
from theorems.rules import BinaryRule, PmvRule, Values, p, q, y
from theorems.search.proof.goal import signed
from theorems.search.rule import binary, cumulative
from theorems.search.rule.formulas import tidy
from theorems.search.rule.pieces import KINKED, at, number, pieces, slope
from theorems.vocabulary import same
from theorems.vocabulary.core import entry, over_outcomes, size, summed
from theorems.vocabulary.node import rebuild, substitute, unfold

i = sp.Symbol("i")


@dataclass(frozen=True)
class Shape:
    """A loss that treats all outcomes alike: own(q) + sum(each(p[i])) + the rest, where q is p[y]."""

    own: sp.Expr
    each: sp.Expr
    rest: dict[sp.Symbol, sp.Expr]  # the terms that are not linear in a sum, by the symbol for that sum
    summands: dict[sp.Symbol, sp.Expr]
    length: sp.Symbol
    offset: sp.Expr  # the terms that no forecast can change


def shape_of(rule: PmvRule, label: sp.Symbol | None = None) -> Shape | None:
    """With a `label`, which stands for the number of an outcome, the outcomes need not be treated alike."""
    length = rule.fresh("N")
    sums: dict[sp.Expr, sp.Symbol] = {}

    def walk(node: sp.Basic) -> sp.Basic:
        if not (isinstance(node, summed) and node.measure == ("integers", 0, size(p) - 1)):
            return rebuild(node, [walk(arg) for arg in node.args])
        index = node.variable
        hit, miss = (substitute(node.body, _being(index, truth)) for truth in (True, False))
        apart = walk(substitute(hit - miss, {index: y}))
        summand = substitute(miss, {entry(p, index): q, size(p): length})
        summand = substitute(summand, {index: label} if label else {})
        if not summand.has(index, label or index) and is_linear(line := smooth(summand)):
            return apart + slope(line) + at(line, sp.S.Zero) * length  # as a pmv sums to 1
        return apart + sums.setdefault(summand, name_of_sum(summand))

    loss = substitute(walk(unfold(rule.loss)), {entry(p, y): q, size(p): length})
    summands = {name: summand for summand, name in sums.items()}
    terms, fixed = sp.sift(
        sp.Add.make_args(sp.expand_mul(loss)), lambda t: t.has(p, q, *summands), binary=True
    )
    terms = [substitute(term, {y: label} if label else {}) for term in terms]
    indices = sp.Tuple(*sums).free_symbols - {q, length, label, *rule.parameters, *summands}
    if indices or sp.Tuple(*terms, *sums).has(y, p):
        return None
    own = each = sp.S.Zero
    rest: dict[sp.Symbol, sp.Expr] = defaultdict(lambda: sp.S.Zero)
    for term in terms:
        match [name for name in summands if term.has(name)]:
            case []:
                own += term
            case [name] if not (term / name).has(q, name):
                each += term / name * summands[name]
            case [name]:
                rest[name] += term
            case _:
                return None
    own = min(own, sp.expand_multinomial(own), key=sp.count_ops)
    return Shape(own, each, dict(rest), summands, length, sp.Add(*fixed))


def derivation(rule: PmvRule, sample: Values, strictly: bool, find: binary.Finder) -> Claim | None:
    """`rule.propriety(strictly)` with steps, if the loss has a shape that is understood."""
    label = rule.fresh("k")
    if (shape := shape_of(rule, label)) and (claim := _shaped(rule, shape, label, sample, strictly, find)):
        return claim
    if len(terms := _by_shape(rule)) > 1:
        return _summed(rule, terms, sample, strictly, find)
    return cumulative.derivation(rule, strictly)


def _shaped(
    rule: PmvRule, shape: Shape, label: sp.Symbol, sample: Values, strictly: bool, find: binary.Finder
) -> Claim | None:
    sample = {**sample, shape.length: sp.Integer(3), label: sp.S.One}
    groups = [_by_norm(rule, shape, name, sample, find) for name in shape.rest]
    if shape.own != 0 or shape.each != 0:
        groups.append(_termwise(rule, shape, label, sample, strictly and not shape.rest, find))
    if any(group is None for group in groups):
        return None
    return rule.propriety(strictly, [step for group in groups for step in group or ()])


def name_of_sum(summand: sp.Expr) -> sp.Symbol:
    """A symbol for the sum over outcomes of a formula in q. It is positive only if the terms plainly are."""
    base, _ = summand.as_base_exp()
    return sp.Dummy("total", positive=True) if base == q else sp.Dummy("total", real=True)


def is_linear(formula: sp.Expr) -> bool:
    return bool(formula.is_polynomial(q)) and not slope(formula).has(q)


def smooth(formula: sp.Expr) -> sp.Expr:
    """Without those kinks, as in abs(q - 1), that no probability reaches."""
    return tidy(formula) if formula.has(sp.Abs) else formula


def total(summand: sp.Expr, pmv: sp.Basic = p) -> sp.Expr:
    """The sum over outcomes of a formula in q, and in the number i of the outcome."""
    coefficient, varying = summand.as_independent(q, i, as_Add=False)
    if varying == 1:
        return coefficient * size(pmv)
    return coefficient * (1 if varying == q else over_outcomes(at(varying, entry(pmv, i)), i, pmv))


def _by_shape(rule: PmvRule) -> list[PmvRule]:
    """The terms that treat all outcomes alike, taken together, and each of the others."""
    terms = [replace(rule, loss=term) for term in sp.Add.make_args(rule.loss)]
    alike, others = sp.sift(terms, lambda term: shape_of(term) is not None, binary=True)
    return [replace(rule, loss=sp.Add(*(term.loss for term in alike)))] * bool(alike) + others


def _summed(
    rule: PmvRule, terms: list[PmvRule], sample: Values, strictly: bool, find: binary.Finder
) -> Claim | None:
    """A sum of proper rules is proper, and strictly so if one of them is. Algebra may settle the others."""
    lemmas: list[tuple[Claim, bool]] = []  # each with whether it is strict
    for term in reversed(terms):
        lemma = derivation(term, sample, True, find) if strictly and not any(s for _, s in lemmas) else None
        lemmas.append((lemma or derivation(term, sample, False, find) or term.propriety(False), bool(lemma)))
    return rule.propriety(strictly, [Cite(lemma) for lemma, _ in lemmas])


def _being(index: sp.Symbol, outcome: bool) -> dict[sp.Basic, sp.Basic]:
    tests = ((sp.Eq, outcome), (sp.Ne, not outcome))
    return {test(*pair): sp.sympify(truth) for test, truth in tests for pair in ((index, y), (y, index))}


def _termwise(
    rule: PmvRule, shape: Shape, label: sp.Symbol, sample: Values, strictly: bool, find: binary.Finder
) -> list[Step] | None:
    labelled = sp.Tuple(shape.own, shape.each).has(label)
    ranges = (*rule.ranges, shape.length >= 2, *[label >= 0, label <= shape.length - 1] * labelled)
    event = BinaryRule.of(shape.own + shape.each, shape.each, ranges)
    if (multiplier := tidy(pieces(event, sample)[0].bias)).has(q, label):
        return None
    event = BinaryRule(event.loss - multiplier * q, event.given)
    if (lemma := binary.derivation(event, sample, strictly, find)) is None:
        return None
    truth, lie = entry(rule.truth, i), entry(rule.lie, i)
    names = {shape.length: size(p)} | ({label: i} if labelled else {})
    cite = Cite(lemma, **{event.truth.name: truth, "q": lie}, **{x.name: value for x, value in names.items()})
    steps: list[Step] = []
    if any(kink.has(q) for kink in smooth(event.loss).atoms(*KINKED)):
        steps, (honest, lying) = _as_written(rule, substitute(multiplier, names))
    else:
        honest, lying = (
            over_outcomes(substitute(event.expected(truth, x), names), i, p) for x in (truth, lie)
        )
    return [
        *steps,
        Pointwise(honest <= lying, cite, variable=i, tight=sp.Eq(truth, lie) if strictly else None),
    ]


def _as_written(rule: PmvRule, multiplier: sp.Expr) -> tuple[list[Step], list[sp.Expr]]:
    """The two expected losses in the rule's own sums: the checker keeps whole a sum that goes by cases."""
    steps: list[Step] = []
    means, chance = [], entry(rule.truth, j := rule.fresh("m"))
    for pmv in (rule.truth, rule.lie):
        terms = sp.Add.make_args(rule.put(rule.loss, pmv))
        own, common = (sp.Add(*part) for part in sp.sift(terms, lambda x: x.has(y), binary=True))
        own = over_outcomes(chance * substitute(own, {y: j}), j, p)
        apart = own + over_outcomes(chance * common, j, p)
        steps.append(Pointwise(sp.Eq(rule.expected(rule.truth, pmv), apart, evaluate=False)))
        means.append(own + common - over_outcomes(multiplier * entry(pmv, i), i, p))
    return steps, means


def _by_norm(
    rule: PmvRule, shape: Shape, name: sp.Symbol, sample: Values, find: binary.Finder
) -> list[Step] | None:
    """For the rule whose entropy is a concave function of the norm sum(p[i]**power)**(1/power)."""
    base, power = shape.summands[name].as_base_exp()
    part, a, b = shape.rest[name], rule.fresh("a"), rule.fresh("b")
    if base != q or not number(power, sample) > 0:
        return None
    ratio = slope(part) / slope(q ** (power - 1))
    if tidy(substitute(ratio, sample)).has(q):  # exponents that are numbers are easier to compare
        return None
    factor = tidy(at(ratio, sp.S.One))
    norm = sp.Dummy(positive=True)
    outer = sp.powsimp(sp.expand((at(part, sp.S.One) + factor * (name - 1)).subs(name, norm**power)))
    entropy, rate = (sp.Lambda(norm, formula) for formula in (outer, outer.diff(norm)))
    way = 1 if number(power, sample) > 1 else -1
    scaled = part.has(shape.length)
    ranges = [*rule.ranges, a > 0, b > 0, *[shape.length >= 2] * scaled]
    concave = find(signed(entropy(b) + rate(b) * (a - b) - entropy(a)), ranges)
    monotone = find(signed(-way * rate(b), strict=True), ranges)
    if concave is None or monotone is None:
        return None
    holder, gap, norms = _holder(rule, power, way)
    values = {a: norms[0], b: norms[1]} | ({shape.length: size(p)} if scaled else {})
    return [
        Cite(holder),
        *(Cite(lemma, **{x.name: value for x, value in values.items()}) for lemma in (concave, monotone)),
        Cite(binary.signed_product, a=-way * substitute(rate(b), values), b=gap),
    ]


def _holder(rule: PmvRule, power: sp.Expr, way: int) -> tuple[Claim, sp.Expr, list[sp.Expr]]:
    """Hölder's inequality, which is reversed for a power below 1; its gap; and the two norms."""
    truth, lie = entry(rule.truth, i), entry(rule.lie, i)
    norms = [total(q**power, pmv) ** (1 / power) for pmv in (rule.truth, rule.lie)]
    gap = way * (norms[0] - over_outcomes(truth * lie ** (power - 1), i, p) / norms[1] ** (power - 1))
    u, v, x = truth / norms[0], lie / norms[1], rule.fresh("x")
    excess = way * (x**power - 1 - power * (x - 1))
    bernoulli = Claim(
        id="lemma/bernoulli",
        given=(*rule.ranges, x > 0),
        statement=signed(excess) & sp.Implies(sp.Eq(excess, 0), sp.Eq(x, 1)),
        steps=[Cite(textbook.bernoulli, x=x if way > 0 else x**power, r=power**way)],
    )
    term = v**power * substitute(excess, {x: u / v})
    terms, equal = over_outcomes(term, i, p), same(rule.truth, rule.lie)
    scaled = sp.Eq(over_outcomes(u, i, p), over_outcomes(v, i, p), evaluate=False)
    claim = Claim(
        id="lemma/holder",
        title="Hölder's inequality, with its case of equality",
        given=rule.ranges,
        statement=signed(gap) & sp.Implies(sp.Eq(gap, 0, evaluate=False), equal),
        steps=[
            Pointwise(signed(terms), Cite(bernoulli, **{x.name: u / v}), variable=i, tight=sp.Eq(u, v)),
            Have(
                sp.Implies(sp.Eq(gap, 0, evaluate=False), equal),
                Have(sp.Eq(terms, 0, evaluate=False)),
                Pointwise(scaled, variable=i),
            ),
        ],
    )
    return claim, gap, norms
