"""The search for a derivation of a user's statement. It only proposes steps: a judge accepts them or not."""
