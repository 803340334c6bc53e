"""The CRPS of an affine image or a mixture, from that of its parts. These hold for any laws."""

from functools import cache
from itertools import combinations

import sympy as sp
from sympy import Eq, Expr, Implies, oo

from theorems import vocabulary as v
from theorems.catalogue.closed_forms.families import normal_distance
from theorems.catalogue.closed_forms.records import recorded
from theorems.claim import Cite, Claim, Have, Pointwise, Step
from theorems.vocabulary.node import Law

LISTED_MIXTURES = range(2, 7)  # the sizes in the catalogue; a larger one is built and proved on request

x, y, a, shift, scale = sp.symbols("x y a shift scale")
P = v.AnyLaw(sp.Symbol("P"))


def cramer(first: Law, second: Law) -> Expr:
    """The Cramer distance, which is the divergence of the CRPS."""
    return v.integral((v.cdf(first, x) - v.cdf(second, x)) ** 2, x, -oo, oo)


@cache
def affine() -> Claim:
    score, standard = v.crps(v.Affine(P, shift, scale), y), v.crps(P, (y - shift) / scale)

    def steps(_: Claim) -> list[Step]:
        from theorems import textbook

        loss = standard.definition()
        return [
            Cite(textbook.few_atoms, a=shift, b=scale, c=y),
            Pointwise(Eq(score, v.integral(loss.at((x - shift) / scale), x, -oo, oo))),
            Cite(textbook.rescaling, f=sp.Lambda(x, loss.at(x)), a=shift, b=scale),
        ]

    return recorded(
        "crps-affine", "The CRPS of a shifted and scaled law", Eq(score, abs(scale) * standard), steps=steps
    )


@cache
def mixture(size: int) -> Claim:
    laws = [v.AnyLaw(label) for label in sp.symbols(f"P1:{size + 1}")]
    free = sp.symbols(f"w1:{size}")
    weights = [*free, 1 - sp.Add(*free)]
    score = v.crps(v.Mixture(laws, weights), y)
    scores = [(w, v.crps(law, y)) for w, law in zip(weights, laws, strict=True)]
    distances = [
        (-w * u, cramer(p, q)) for (w, p), (u, q) in combinations(zip(weights, laws, strict=True), 2)
    ]
    all_finite = sp.And(*(v.finite(term) for _, term in scores + distances))
    identity = Eq(score, sp.Add(*(w * term for w, term in scores + distances)), evaluate=False)
    finite_case = Implies(all_finite, identity)
    bounds = [Implies(w > 0, score >= w**2 * term) for w, term in scores]

    def steps(_: Claim) -> list[Step]:
        return [Have(finite_case, Pointwise(identity)), *(Have(b, Pointwise(b.args[1])) for b in bounds)]

    return recorded(
        f"crps-mixture-of-{size}",
        f"The CRPS of a mixture of {size}: the mean score less the Cramer distances, or infinite with a part",
        sp.And(finite_case, *bounds),
        steps=steps,
        missing="" if size in LISTED_MIXTURES else "the tests replay only the smaller sizes",
    )


@cache
def distance_to_point() -> Claim:
    statement = Eq(cramer(P, v.Point(a)), v.crps(P, a))
    return recorded(
        "cramer-point", "The Cramer distance to a point", statement, steps=lambda _: [Pointwise(statement)]
    )


@cache
def distance_of_normals() -> Claim:
    mu1, sigma1, mu2, sigma2 = sp.symbols("mu1 sigma1 mu2 sigma2")
    formula = normal_distance(mu1 - mu2, sp.sqrt(sigma1**2 + sigma2**2)) - (sigma1 + sigma2) / sp.sqrt(sp.pi)
    statement = Eq(cramer(v.Normal(mu1, sigma1), v.Normal(mu2, sigma2)), formula, evaluate=False)
    return recorded("cramer-normal", "The Cramer distance between two normal laws", statement)


def claims() -> list[Claim]:
    return [affine(), *map(mixture, LISTED_MIXTURES), distance_to_point(), distance_of_normals()]
