"""Any expression of the vocabulary as a numpy function whose every element is right.

Once for each expression (`statement`, `program`):

- `lowering` takes it to primitives by closed forms and definitions, with `atoms` and `landmarks`;
- `stable` rewrites it so that floating point seldom cancels, in the extra `words`;
- `compiler` turns it into the steps of a `scope`. Each gives `estimates`, which are values with a running
  error bound, by `functions`, `library`, `kernels`, `branches`, `vectors`, `sums` and `quadrature`;
- `sketch` records the common case on a `tape`, with a cruder bound that is nearly free.

For each `call`, the `inputs` go through in blocks. An element whose bound is too wide is computed again:
with the running bound, then in extended precision, then in Arb (`exact`).
"""

from numeric.arrays.function import ArrayFunction, vectorize

__all__ = ["ArrayFunction", "vectorize"]
