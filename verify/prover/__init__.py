"""Decides a user's statement: by a derivation that the checker replays, or a certified counterexample."""
