"""Untrusted searches for derivations and closed forms. Only the checker says what is proved."""
