"""Inequalities between sums over pmvs of any length, from inequalities between their terms."""

from collections.abc import Iterator
from itertools import combinations, filterfalse, permutations

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.claim import Cite, Have, Pointwise
from theorems.search.proof.abstraction import Names, forms, outermost, primitive
from theorems.search.proof.algebra import factored, has_value, is_elementary, zeros
from theorems.search.proof.goal import Goal, in_case, signed
from theorems.search.proof.search import Search, Steps
from theorems.vocabulary.core import Aggregate, entry, size, summed, when
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.logic import every, same
from theorems.vocabulary.node import substitute, unfold


def pointwise(goal: Goal, search: Search) -> Iterator[Steps]:
    """A relation between sums or integrals that holds plainly of their terms."""
    totals = unfold(goal.statement).atoms(Aggregate) if goal.statement.is_Relational else ()
    for_termwise = goal.gap is not None and all(
        isinstance(t, summed) and not t.body.has(Aggregate) for t in totals
    )
    if totals and not for_termwise:
        yield [Pointwise(goal.statement)]


def termwise(goal: Goal, search: Search) -> Iterator[Steps]:
    """A combination of sums and a constant. The constant is spread over the terms, as sum(p) = 1 allows."""
    if goal.gap is not None and not is_elementary(goal.statement):
        for statement in forms(goal, search):
            yield from _Combination(goal, search, statement.gts - statement.lts).steps(goal.is_strict)


def equality(goal: Goal, search: Search) -> Iterator[Steps]:
    """Where an inequality between sums is given to be tight or reversed, each term is tight."""
    for fact in goal.given if isinstance(goal.statement, same | sp.Eq) else ():
        if fact.is_Relational and unfold(fact).has(summed):
            others = [hypothesis for hypothesis in goal.given if hypothesis != fact]
            bounds = (goal.but(signed(way * (fact.lhs - fact.rhs)), others) for way in (1, -1))
            for bound in filterfalse(search.judge.doubts, bounds):
                for form in forms(bound, search):
                    yield from _Combination(bound, search, form.gts - form.lts).steps(True, goal.statement)


def tangent_plane(goal: Goal, search: Search) -> Iterator[Steps]:
    """One sum is bounded by a function of the others, which is replaced by its tangent plane.

    The plane may touch anywhere, and the point of the sums themselves is then chosen. This is the usual
    proof of the inequalities of Cauchy and Schwarz, of Jensen and of Pinsker.
    """
    if goal.gap is None or is_elementary(goal.statement) or not search.depth:
        return
    for statement in forms(goal, search):
        totals = outermost(statement, (summed,))
        if not totals or _weights(statement.gts - statement.lts, totals) is not None:
            continue
        names = Names(goal, search, statement, totals)
        gap = names.hidden(statement.gts - statement.lts)
        bounds = [(total, root) for total in totals for root in zeros(gap, names.of[total])]
        for total, root in sorted(bounds, key=lambda pair: (pair[1].has(sp.exp), sp.count_ops(pair[1]))):
            plane = root + sum(root.diff(name) * (other - name) for other, name in names.of.items())
            for way in (1, -1):
                lemma = names.lemma(signed(way * (total - plane), goal.is_strict))
                if proof := search.prove(lemma):
                    steps = names.cite(proof)
                    yield steps
                    known = signed(way * (names.of[total] - root), goal.is_strict)
                    if rest := search.deeper.prove(names.lemma(names.hidden(statement), known)):
                        yield [*steps, *names.cite(rest)]


def _weights(gap: sp.Expr, totals: list[summed]) -> list[sp.Expr] | None:
    """The constant and then each sum's factor, if the gap is linear in the sums."""
    names = [sp.Dummy() for _ in totals]
    hidden = substitute(gap, dict(zip(totals, names, strict=True)))
    weights = [hidden.diff(name) for name in names]
    if any(weight.has(*names) for weight in weights):
        return None
    return [substitute(hidden, dict.fromkeys(names, sp.S.Zero)), *weights]


class _Combination:
    def __init__(self, goal: Goal, search: Search, gap: sp.Expr) -> None:
        self.goal, self.search, self.gap, self.i = goal, search, gap, goal.fresh("i")
        self.totals = outermost(gap, (summed,))
        self.pmvs = goal.variables(Kind.PMV)
        named = {term.index for term in gap.atoms(entry)}
        named |= {side for case in gap.atoms(sp.Eq) if self.i in case.args for side in case.args}
        self.singled = list(sp.ordered(index for index in named if not index.has(self.i)))  # outcomes

    def steps(self, strict: bool, conclusion: Boolean | None = None) -> Iterator[Steps]:
        weights = _weights(self.gap, self.totals) if self.totals else None
        if weights is None or len({total.measure for total in self.totals}) > 1:
            return
        constant, i, (lo, hi) = weights[0], self.i, self.totals[0].args[2:]
        pairs = list(zip(weights[1:], self.totals, strict=True))
        body = sp.Add(*(weight * total.body for weight, total in pairs))
        general = [primitive(self.goal, h) for h in self.goal.given if isinstance(h, every | same)]
        local = [
            part.at(i)
            for h in general
            for part in sp.And.make_args(h)
            if isinstance(part, every) and part.args[2:] == (lo, hi)
        ]
        plain = [h for h in self.goal.given if not unfold(h).has(Aggregate, every)]
        at = self.goal.but(sp.true, [*plain, lo <= i, i <= hi, *local], {i: Kind.INTEGER})
        for spread in dict.fromkeys(self._spreads(body, constant, hi - lo + 1)):
            whole = sp.Add(*(weight * total for weight, total in pairs), summed(spread, i, lo, hi))
            term = body + spread
            if self.search.judge.doubts(at.but(signed(term))):
                continue
            if conclusion is None and (proof := self.search.prove(at.but(signed(term, strict)))):
                yield [Pointwise(signed(whole, strict), Cite(proof), variable=i)]
            elif strict:
                yield from self._by_ties(at, whole, term, conclusion or self.goal.statement)

    def _by_ties(self, at: Goal, whole: sp.Expr, term: sp.Expr, conclusion: Boolean) -> Iterator[Steps]:
        """Terms that are 0 only at a tie give a sum that is 0 only if every term ties."""
        entries = [entry(p, self.i) for p in self.pmvs]
        ties = [
            *combinations(entries, 2),
            *((p, 1 / size(self.pmvs[0])) for p in entries),
            *((self.i, k) for k in self.singled),
        ]
        named = (term.index for h in self.goal.given for term in h.atoms(entry))
        indices = {0, 1, *self.singled, *(k for k in named if k.free_symbols <= set(self.goal.domain.kinds))}
        for tie in ties:
            apart = at.but(signed(term, True)).assuming(sp.Ne(*tie))
            if proofs := self.search.prove_all([at.but(signed(term)), apart]):
                inner = Cite(proofs[0]), in_case(sp.Ne(*tie), apart.statement, proofs[1])
                step = Pointwise(signed(whole), *inner, variable=self.i, tight=sp.Eq(*tie))
                yield [step, Have(conclusion, at=list(sp.ordered(map(sp.sympify, indices))))]

    def _spreads(self, body: sp.Expr, constant: sp.Expr, n: sp.Expr) -> Iterator[sp.Expr]:
        """Terms that sum to the constant: shares of it, plus multiples of what sums to 0."""
        entries = [entry(p, self.i) for p in self.pmvs if body.has(entry(p, self.i))]
        marks = [when(sp.Eq(self.i, k), 1) for k in self.singled]
        shares = [*entries, 1 / n, *marks]
        shares += [(a + b) / 2 for a, b in combinations([*entries, *marks], 2)]
        shares += [(a + 2 * b) / 3 for a, b in permutations(entries, 2)]
        for shift in self._shifts(body, entries, n):
            yield from (shift + constant * share for share in shares)

    def _shifts(self, body: sp.Expr, entries: list[entry], n: sp.Expr) -> Iterator[sp.Expr]:
        """Lagrange's multipliers, which level the term where the pmvs agree or are uniform."""
        yield sp.S.Zero
        names = [sp.Dummy(positive=True) for _ in entries]
        curved = substitute(
            body, dict.fromkeys(body.atoms(sp.Abs), sp.S.Zero) | dict(zip(entries, names, strict=True))
        )
        for centre in [*entries[-1:], 1 / n] if not curved.has(sp.Piecewise) else ():
            slopes = [substitute(curved.diff(name), dict.fromkeys(names, centre)) for name in names]
            moved = [
                (factored(slope), p - centre) for slope, p in zip(slopes, entries, strict=True) if p != centre
            ]
            if all(has_value(slope) and self.i not in slope.free_symbols for slope, _ in moved):
                yield -sp.Add(*(slope * move for slope, move in moved))
