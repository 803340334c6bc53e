"""Searches for derivations of propriety, and for Bayes acts. Nothing here is trusted."""
