"""Whether the user's own CDF or density is a law at the parameters of a call."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np
import sympy as sp

from numeric.arrays.rewriting import words
from numeric.arrays.running.scope import Scope, Step
from numeric.validity import doubts_about
from theorems.vocabulary import FromCDF, cdf, integral, pdf, sf
from theorems.vocabulary.built import FromFormula
from theorems.vocabulary.node import exact, substitute

_judged = lru_cache(256)(doubts_about)


class FormulaCheck:
    """Quadrature finds the mass where each parameter is least and greatest. Arb judges what is not 1."""

    def __init__(
        self, law: FromFormula, step: Callable[[sp.Basic], Step], variables: Mapping[sp.Symbol, Step]
    ) -> None:
        x = sp.Dummy("x")
        self.law, self.parameters = law, {name: variables[name] for name in law.free_symbols}
        sides = (
            words.nonnegative(cdf(law, x)) + words.nonnegative(sf(law, x)) if isinstance(law, FromCDF) else 1
        )
        self.mass = step(integral(words.nonnegative(pdf(law, x)) * sides, x, *law.support))
        self.passed: set[tuple[float, ...]] = set()

    def __call__(self, scope: Scope) -> None:
        columns = np.array([scope.spread(scope[step].value) for step in self.parameters.values()], float)
        columns = columns.reshape(len(self.parameters), scope.size)
        extremes = {
            tuple(columns[:, k].tolist()): k for k in [0, *columns.argmin(axis=1), *columns.argmax(axis=1)]
        }
        if fresh := {values: k for values, k in extremes.items() if values not in self.passed}:
            some = scope.on(np.array(list(fresh.values())))
            mass = some[self.mass]
            for values, gap in zip(fresh, some.spread(abs(mass.value - 1) + mass.error()), strict=True):
                if not gap < 1e-10:
                    _judged(substitute(self.law, dict(zip(self.parameters, map(exact, values), strict=True))))
            self.passed = set(extremes)
