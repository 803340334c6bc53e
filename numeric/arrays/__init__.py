"""Any expression of the vocabulary as a numpy function whose every element is right.

`forms` rewrites the expression for floating point and `compiler` turns it into steps. Each step
gives an `Estimate`: values with a bound on their error. `function` runs the steps in blocks, and
recomputes the elements whose bound is too wide, in extended precision and then in Arb.
"""

from numeric.arrays.function import ArrayFunction, vectorize

__all__ = ["ArrayFunction", "vectorize"]
