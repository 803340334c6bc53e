"""The paper "A new example for a proper scoring rule".

Its CDFs are left-continuous and ours are right-continuous. The two differ at countably many thresholds,
so every integral over thresholds is the same.
"""

from theorems.catalogue.properization import anderson_darling, examples, general, open_question, power

CLAIMS = (*general.CLAIMS, *power.CLAIMS, *anderson_darling.CLAIMS, *examples.CLAIMS, *open_question.CLAIMS)
