"""Concrete values for a claim's variables, built to meet its hypotheses.

Everything is drawn through `Dice`, which a seeded generator or Hypothesis may stand behind.
"""

from verify.instances.dice import Dice
from verify.instances.recipe import Recipe

__all__ = ["Dice", "Recipe"]
