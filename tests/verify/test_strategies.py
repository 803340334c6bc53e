import random

import pytest
import sympy as sp
from hypothesis import HealthCheck, Phase, find, given, settings

from numeric.precise import judge, number
from theorems import AnyDensity, Claim, InputError, Point, StudentT, Uniform, expected, parse
from verify import strategies
from verify.instances import Dice, Recipe

QUIET = settings(
    max_examples=400,
    database=None,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)
y = sp.Symbol("y")


@given(strategies.pmv_pairs(min_size=3, max_size=9))
@settings(QUIET, max_examples=50)
def test_pmvs_are_positive_and_sum_to_one(pair):
    assert 3 <= len(pair[0]) == len(pair[1]) <= 9
    assert all(sum(p) == 1 and min(p) > 0 for p in pair)


@pytest.mark.parametrize(
    "wanted",
    [
        lambda p, q: len(p) >= 50,
        lambda p, q: min(p) < 1e-9,
        lambda p, q: 1 < len(set(p)) < len(p),
        lambda p, q: p == q,
        lambda p, q: 0 < max(abs(a - b) for a, b in zip(p, q, strict=True)) < 1e-6,
    ],
    ids=["long", "near a face", "tied", "equal", "nearly equal"],
)
def test_pmvs_reach_the_hard_cases(wanted):
    assert wanted(*find(strategies.pmv_pairs(), lambda pair: wanted(*pair), settings=QUIET))


@pytest.mark.parametrize(
    "wanted",
    [
        lambda law: law.has_atoms and law.has_density and law.has(Point),
        lambda law: law.has(StudentT),
        lambda law: any(part.a > 10**5 for part in law.atoms(Uniform)),
        lambda law: any(part.b - part.a < 1e-7 for part in law.atoms(Uniform)),
    ],
    ids=["atoms and a density", "heavy tail", "far away", "narrow"],
)
def test_laws_reach_the_hard_cases(wanted):
    assert wanted(find(strategies.cdfs(), wanted, settings=settings(QUIET, max_examples=2000)))


@given(strategies.densities(smooth=False, dimension=2))
@settings(QUIET, max_examples=15)
def test_densities_have_mass_one_and_no_atoms(law):
    assert not law.has_atoms and law.dimension == 2
    assert number(expected(1, y, law), {}) == 1


@given(strategies.instances("crps(Uniform(a, b), y) + log(y)", given="b < 0"))
@settings(QUIET, max_examples=30)
def test_instances_lie_in_an_expressions_domain(values):
    a, b, y = (values[sp.Symbol(name)] for name in "aby")
    assert a < b < 0 < y


p = AnyDensity(sp.Symbol("p"))


@pytest.mark.parametrize(
    "hypotheses",
    [
        [parse("x**2 + z**2 == 1"), parse("x > 0")],
        [parse("exp(x) == z"), parse("z > 1000")],
        [parse("x > 10**6"), parse("x < 10**6 + 10**-9")],
        [parse("len(q) >= 80"), parse("q[0] > 0")],
        [parse("q[0] == 1/7")],
        [parse("summed(1/k, k, 1, len(q)) > 1"), parse("q[0] > 0")],
        [sp.Eq(expected(y, y, p), 0), sp.Eq(expected(y**2, y, p), 2)],
    ],
    ids=str,
)
def test_narrow_hypotheses_are_met_by_construction(hypotheses):
    claim = Claim(id="narrow", statement=sp.true, given=tuple(hypotheses))
    recipe, roll = Recipe(claim), random.Random(0).randrange
    drawn = [values for _ in range(20) if (values := recipe.draw(Dice(roll))) is not None]
    assert len(drawn) >= 3
    assert all(judge(hypotheses, values).truth > 0 for values in drawn)


def test_bad_sizes_are_refused():
    with pytest.raises(InputError, match="min_size"):
        strategies.pmvs(min_size=5, max_size=3)
