"""Gibbs' inequality in its three forms, from the tangent bound. All three papers lean on it."""

from sympy import Eq, Implies, Symbol, symbols

from theorems import textbook
from theorems.claim import Cite, Claim, Have, Pointwise
from theorems.vocabulary import (
    AnyDensity,
    entry,
    expected,
    finite,
    kl,
    kl_complement,
    pdf,
    same,
)
from theorems.vocabulary.core import over_outcomes

p, q, i, y, d = symbols("p q i y d")
p_i, q_i = entry(p, i), entry(q, i)
f, g = AnyDensity(Symbol("f"), d), AnyDensity(Symbol("g"), d)

for_pmvs = Claim(
    id="lemma/gibbs",
    title="KL is positive between different pmvs",
    statement=(kl(p, q) >= 0) & Implies(Eq(kl(p, q), 0), same(p, q)),
    steps=(
        Pointwise(
            kl(p, q) >= over_outcomes(p_i - q_i, i, p),
            Cite(textbook.tangent, x=q_i / p_i),
            variable=i,
            tight=Eq(p_i, q_i),
            why="and the right side is 1 - 1",
        ),
    ),
)

for_complements = Claim(
    id="lemma/gibbs-complement",
    title="The complement of KL is positive between different pmvs",
    statement=(kl_complement(p, q) >= 0) & Implies(Eq(kl_complement(p, q), 0), same(p, q)),
    steps=(
        Pointwise(
            kl_complement(p, q) >= over_outcomes(q_i - p_i, i, p),
            Cite(textbook.tangent, x=(1 - q_i) / (1 - p_i)),
            variable=i,
            tight=Eq(p_i, q_i),
            why="and the right side is 1 - 1",
        ),
    ),
)

_ratio = pdf(g, y) / pdf(f, y)
for_densities = Claim(
    id="lemma/gibbs-densities",
    title="KL is positive between different densities",
    given=(finite(kl(f, g)),),
    statement=(kl(f, g) >= 0) & Implies(Eq(kl(f, g), 0), same(f, g)),
    steps=(
        Cite(textbook.likelihood_ratio, p=f, q=g),
        Pointwise(
            kl(f, g) >= 1 - expected(_ratio, y, f),
            Cite(textbook.tangent, x=_ratio),
            variable=y,
            tight=Eq(pdf(f, y), pdf(g, y)),
        ),
        Have(Implies(Eq(kl(f, g), 0), same(f, g)), Cite(textbook.densities_agree, p=f, q=g)),
    ),
)
