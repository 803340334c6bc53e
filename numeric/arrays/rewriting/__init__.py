"""From an expression to a formula in primitives that suits floating point. All of it is symbolic."""
