"""The checker's view of a goal, which the searches borrow for their guesses."""

from theorems.search.proof.goal import Goal
from theorems.vocabulary.core import size
from theorems.vocabulary.kinds import Kind
from verify.checker.context import Context
from verify.checker.world import World


def setting(goal: Goal) -> Context:
    world = World(pmvs=goal.variables(Kind.PMV), integers=set(goal.variables(Kind.INTEGER)))
    context = Context(world, frozenset(goal.variables(Kind.REAL, Kind.INTEGER)))
    return context.assume(*(size(p) >= 2 for p in world.pmvs[:1]), *map(context.prepare, goal.given))
