"""Each stored formula as a claim, built when it is first asked for."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import sympy as sp
from sympy import Expr, oo

from theorems import vocabulary as v
from theorems.catalogue.closed_forms import ensembles, families, windows
from theorems.catalogue.closed_forms.records import by_search, recorded
from theorems.claim import Claim
from theorems.vocabulary.node import Law

y, a, b, shift = sp.symbols("y a b shift")

# The claims that the checker does not prove, with the step that each lacks.
UNPROVED = {
    "poisson": "the series of the Bessel functions, for the mean distance between two draws",
    "negative-binomial": "the hypergeometric series, for the mean distance between two draws",
    "binomial": "the integral of a step function as a sum, and the binomial CDF as a beta integral",
    "hypergeometric": "the integral of a step function as a sum",
}


def name_of(law: Law) -> str:
    """The name under which the CRPS of laws of this shape is stored, if it is."""
    if isinstance(law, v.Truncated | v.Censored):
        side = "-below" if law.b == oo else "-above" if law.a == -oo else ""
        return f"{type(law).__name__.lower()}-{name_of(law.law)}{side}"
    if isinstance(law, v.Affine) and law.scale == 1:
        return f"shifted-{name_of(law.law)}"
    if isinstance(law, v.Ensemble) and law.weights is not None:
        return "weighted-ensemble"
    return re.sub("(?<=[a-z])(?=[A-Z])", "-", type(law).__name__).lower()


def _generic(family: Any) -> Law:
    return family(*sp.symbols(list(family.signature)))


@cache
def formulas() -> dict[str, tuple[Law, Callable[[], Expr]]]:
    """By name: a law with variables for its parameters, and what builds its CRPS at y."""
    found: list[tuple[Law, Callable[[], Expr]]] = []
    for family, formula in families.FORMULAS.items():
        law = _generic(family)
        found.append((law, partial(formula, *law.args, y)))
    xs, weights = sp.symbols("xs weights")
    found += [(law, partial(families.ensemble, law, y)) for law in (v.Ensemble(xs), v.Ensemble(xs, weights))]
    for family in windows.PROFILES:
        for window in (v.Truncated, v.Censored):
            for ends in ((a, b), (a, oo), (-oo, b)):
                law = window(_generic(family), *ends)
                found.append((law, partial(windows.symmetric, law, y)))
    gamma = _generic(v.Gamma)
    shifted = v.Censored(v.Affine(gamma, shift, 1), a, oo)
    found.append((shifted, partial(windows.censored_shifted_gamma, gamma.shape, gamma.rate, shift, a, y)))
    return {name_of(law): (law, build) for law, build in found}


@cache
def stored_claim(name: str) -> Claim:
    law, build = formulas()[name]
    statement = sp.Eq(v.crps(law, y), build(), evaluate=False)
    missing = UNPROVED.get(name, "")
    steps = (lambda _: []) if missing else ensembles.derivation if isinstance(law, v.Ensemble) else by_search
    return recorded(
        f"crps-{name}",
        f"The CRPS of {law}",
        statement,
        *windows.conditions(law),
        steps=steps,
        missing=missing,
    )
