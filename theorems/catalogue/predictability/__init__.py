"""Xu, Li and He, "Probabilistic predictability of stochastic dynamical systems", arXiv 2205.06006.

The version checked has the subtitle "Metric, Optimality and Application". The abstract of v4 no longer
claims propriety or the design application.
"""

from theorems.catalogue.predictability import design, gap, log_scores, partitions, propriety, trajectories

CLAIMS = tuple(
    claim
    for topic in (log_scores, partitions, propriety, gap, trajectories, design)
    for claim in topic.CLAIMS
)
