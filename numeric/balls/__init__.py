"""Rigorous enclosures of any expression of the vocabulary, in Arb's ball arithmetic."""

from numeric.balls.evaluator import Compiled, compile_ball, holds, is_accurate, is_infinite

__all__ = ["Compiled", "compile_ball", "holds", "is_accurate", "is_infinite"]
