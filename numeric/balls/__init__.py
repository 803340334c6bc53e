"""Rigorous enclosures of any expression of the vocabulary, in Arb's ball arithmetic.

An expression passes through these modules:

    evaluator, templates        the interface, the precision and the shared code
    lowering, forms, nesting    from the vocabulary to `primitives`, symbolically
    compiler, scope, calculus   from primitives to closures
    switches, pieces            where an integrand changes its formula
    quadrature                  the integral over the pieces

The closures compute with `arithmetic` and `functions` (built on `adapters`, `special` and `incomplete`), and
look laws up in `lattice` and `ensembles`. Their numbers are points, or the `intervals`, `germs` and `polar`
numbers that bound a function over a stretch.
"""

from numeric.balls.evaluator import Compiled, compile_ball, holds, is_accurate, is_infinite

__all__ = ["Compiled", "compile_ball", "holds", "is_accurate", "is_infinite"]
