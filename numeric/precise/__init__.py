"""Evaluates statements from the definitions, in mpmath or in Arb, and uses no closed form.

Step CDFs and piecewise polynomial densities are integrated in closed steps, and the rest by quadrature.
"""

from numeric.precise.judge import Comparison, Judgement, judge, number
from numeric.precise.plans import variables_of
from numeric.precise.reals import Mpmath
from numeric.precise.regions import Piece, feasible
from numeric.precise.rigorous import Arb
from numeric.precise.truths import Truth

__all__ = [
    "Arb",
    "Comparison",
    "Judgement",
    "Mpmath",
    "Piece",
    "Truth",
    "feasible",
    "judge",
    "number",
    "variables_of",
]
