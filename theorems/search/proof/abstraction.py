"""Sums, entries and lengths as real variables, of which only a few facts are remembered."""

from collections.abc import Iterator
from itertools import combinations

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.claim import Cite
from theorems.domain import definedness, gather
from theorems.search.proof.algebra import is_elementary
from theorems.search.proof.goal import Goal, signed
from theorems.search.proof.search import Search, Steps
from theorems.vocabulary.core import Binder, entry, size, summed, weigh
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Term, rebuild, substitute, unfold


def generalisation(goal: Goal, search: Search) -> Iterator[Steps]:
    """What holds of all reals in a range holds of the terms that are in it."""
    if is_elementary(goal.statement) or not goal.statement.is_Relational:
        return
    for statement in forms(goal, search):
        names = Names(goal, search, statement, outermost(statement, (Term,)))
        if proof := search.prove(names.lemma(names.hidden(statement))):
            yield names.cite(proof)


def lengths(goal: Goal, search: Search) -> Iterator[Steps]:
    """Where the pmvs are short, each length is a case."""
    stated = [h for h in goal.given if h.is_Relational and h.has(size) and h.atoms(Term) == h.atoms(size)]
    if not any(isinstance(h, sp.Eq) for h in stated):
        for n in map(size, goal.variables(Kind.PMV)[: bool(stated)]):
            if search.plainly(goal, n <= 4):
                yield from search.by_cases(goal, [(sp.Eq(n, k), goal.statement) for k in (2, 3, 4)])


def forms(goal: Goal, search: Search) -> Iterator[Boolean]:
    """The relation in primitives: as it is written, and with its sums taken apart."""
    written = primitive(goal, goal.statement)
    if not any(total.body.has(summed) for total in written.atoms(summed)):
        yield written
    apart = primitive(goal, search.judge.normal(goal, written.lhs - written.rhs))
    if apart != written.lhs - written.rhs:
        yield written.func(apart, 0, evaluate=False)


def primitive(goal: Goal, expr: sp.Basic) -> sp.Basic:
    """The expression unfolded, with one name for the pmvs' length and one for the index of outer sums."""
    pmvs, i = goal.variables(Kind.PMV), goal.fresh("i")
    positive = {h.gts - h.lts for h in goal.given if isinstance(h, sp.Lt | sp.Gt)}

    def tidy(node: sp.Basic) -> sp.Basic:
        if isinstance(node, summed) and node.lo.is_Integer and node.hi.is_Integer and node.hi - node.lo < 50:
            return sp.Add(*(tidy(node.at(sp.Integer(k))) for k in range(node.lo, node.hi + 1)))
        node = rebuild(node, list(map(tidy, node.args)))
        if isinstance(node, weigh) and (
            node.weight in positive or any(p in pmvs for p in node.weight.free_symbols)
        ):
            return node.weight * node.value
        return node

    expr = tidy(substitute(unfold(expr), {size(other): size(pmvs[0]) for other in pmvs[1:]}))
    renamed = {total: summed(total.at(i), i, total.lo, total.hi) for total in outermost(expr, (summed,))}
    return substitute(expr, renamed)


def outermost(expr: sp.Basic, types: tuple[type, ...]) -> list[sp.Expr]:
    if isinstance(expr, types) and not isinstance(expr, weigh):
        return [expr]
    if isinstance(expr, Binder):
        return []
    return list(dict.fromkeys(found for arg in sp.ordered(expr.args) for found in outermost(arg, types)))


class Names:
    """A new real variable for each of some terms."""

    def __init__(self, goal: Goal, search: Search, statement: Boolean, terms: list[sp.Expr]) -> None:
        self.goal, self.search = goal, search
        self.of: dict[sp.Expr, sp.Symbol] = {}
        for term in terms:
            letter = "n" if isinstance(term, size) else "u" if isinstance(term, entry) else "s"
            self.of[term] = goal.fresh(letter, [*self.of.values(), *statement.atoms(sp.Symbol)])
        self.signs = [fact for term in terms if (fact := self._sign(term)) is not None]
        self.facts = [*self._ranges(), *self.signs]

    def hidden(self, expr: sp.Basic) -> sp.Basic:
        return substitute(expr, self.of)

    def lemma(self, statement: Boolean, *more: Boolean) -> Goal:
        """A goal about the new variables, under the hypotheses that can be said of them."""
        facts = map(self.hidden, [*(primitive(self.goal, h) for h in self.goal.given), *self.facts])
        idle = set(self.goal.variables(Kind.INTEGER)) - statement.free_symbols
        known = _bearing_on(statement, [h for h in facts if is_elementary(h) and not h.free_symbols & idle])
        known += [] if is_elementary(statement) else self.goal.given
        defined = filter(is_elementary, gather(statement, definedness))
        return self.goal.but(statement, [*known, *more, *defined], dict.fromkeys(self.of.values(), Kind.REAL))

    def cite(self, proof: Goal) -> Steps:
        """The steps that use a lemma. The signs that it assumes were guessed, and are only now proved."""
        needed = (self.goal.but(fact) for fact in self.signs if self.hidden(fact) in proof.given)
        values = {name.name: term for term, name in self.of.items() if name in proof.domain.kinds}
        return [*map(Cite, filter(None, map(self.search.deeper.prove, needed))), Cite(proof, **values)]

    def _ranges(self) -> Iterator[Boolean]:
        pmvs = self.goal.variables(Kind.PMV)
        entries = [term for term in self.of if isinstance(term, entry) and term.vector in pmvs]
        yield from (term >= (2 if term.vector in pmvs else 1) for term in self.of if isinstance(term, size))
        yield from ((term > 0) & (term < 1) for term in entries)
        for p in pmvs:
            own = [term for term in entries if term.vector == p]
            for group in {*combinations(own, 2), tuple(own)} if len(own) > 1 else ():
                shares = (order(sp.Add(*group), 1) for order in (sp.Lt, sp.Le))
                yield next((fact for fact in shares if self.search.plainly(self.goal, fact)), sp.true)

    def _sign(self, term: sp.Expr) -> Boolean | None:
        if isinstance(term, entry | size) or not self.search.depth:
            return None
        options = (signed(way * term, strict) for strict in (True, False) for way in (1, -1))
        return next((fact for fact in options if not self.search.judge.doubts(self.goal.but(fact))), None)


def _bearing_on(statement: Boolean, conditions: list[Boolean]) -> list[Boolean]:
    """The conditions that are tied to the statement's variables, directly or through each other."""
    names = statement.free_symbols
    for _ in conditions:
        names = names.union(*(c.free_symbols for c in conditions if c.free_symbols & names))
    return [condition for condition in conditions if condition.free_symbols & names]
