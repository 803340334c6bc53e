"""Any expression of the vocabulary as a numpy function whose every element is right.

A `statement` is compiled once into a `program`: `rewriting` takes it to stable primitives, `running` turns
those into steps that carry an error bound, with the functions of `special`, and `sketching` records the
common case with a cruder bound that is nearly free.

In each `call`, the `inputs` go through in blocks. An element whose bound is too wide is computed again: with
the running bound, then in extended precision, then in Arb (`exact`).
"""

from numeric.arrays.function import ArrayFunction, vectorize

__all__ = ["ArrayFunction", "vectorize"]
