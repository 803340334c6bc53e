"""Points that z3 proposes. It finds thin regions of polynomial failure that no draw would hit."""

from collections.abc import Iterator

import sympy as sp
import z3
from flint import fmpq

from theorems.search.proof.goal import Goal
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import substitute
from verify.checker import context_of
from verify.checker.formulas import EFFORT, all_of
from verify.prover.draws import normalised
from verify.prover.landscape import Point


def proposals(goal: Goal, length: int, digits: int) -> Iterator[Point]:
    """A point where the statement fails if logarithms and their like may take any value, if there is one."""
    lists = {
        x: sp.Tuple(*sp.symbols(f"entry:{length}", cls=sp.Dummy))
        for x in goal.variables(Kind.PMV, Kind.VECTOR)
    }
    pmvs = [lists[p] for p in goal.variables(Kind.PMV)]
    simplex = [sp.And(sp.Eq(sp.Add(*p), 1), *(entry > 0 for entry in p)) for p in pmvs]
    given = [substitute(condition, lists) for condition in (*goal.given, sp.Not(goal.statement))]
    context = context_of(
        goal.but(sp.false, [*simplex, *given], dict.fromkeys(sum(lists.values(), ()), Kind.REAL))
    )
    names = frozenset().union(*(fact.names for fact in context.facts))
    lemmas = context.world.about(names, lambda needed: all_of(sorted(needed - context.facts)))
    formulas = sorted({*context.facts, *lemmas})
    known = {name: (z3.Real if name[0] == "a" else z3.Bool)(name) for f in formulas for name in f.names}
    solver = z3.Tactic("qfnra-nlsat").solver()
    solver.set(rlimit=EFFORT, timeout=2000, ctrl_c=False)  # or z3 would take Ctrl-C for itself
    solver.add(z3.parse_smt2_string("".join(f"(assert {f.text})" for f in formulas), decls=known))
    if solver.check() != z3.sat:
        return

    def value(x: sp.Symbol) -> fmpq:
        atom = context.world.atom(x)[0]
        number = solver.model().eval(z3.Real(atom.name), model_completion=True)
        return fmpq((number.approx(digits) if z3.is_algebraic_value(number) else number).as_string())

    point: Point = {x: tuple(map(value, lists[x])) if x in lists else value(x) for x in goal.domain.kinds}
    point |= {n: fmpq(point[n].round()) for n in goal.variables(Kind.INTEGER)}
    if all(min(point[p]) > 0 for p in goal.variables(Kind.PMV)):
        yield point | {p: normalised(point[p]) for p in goal.variables(Kind.PMV)}
