"""Lad and Sanfilippo, "Scoring alternative forecast distributions: completing the Kullback distance complex".

arXiv 1806.11178. Every claim is for strictly positive pmvs of any length N >= 2.
"""

from theorems.catalogue.kullback import divergences, gains, isomorphism, propriety, total_score

CLAIMS = (*total_score.CLAIMS, *propriety.CLAIMS, *gains.CLAIMS, *divergences.CLAIMS, *isomorphism.CLAIMS)
