"""Decides a user's statement: by a derivation that the checker replays, or a certified counterexample."""

from verify.prover.verdict import Decision, find_proof, find_witness, prove

__all__ = ["Decision", "find_proof", "find_witness", "prove"]
