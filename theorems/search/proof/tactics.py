"""The tactics, in the order in which they are tried."""

from theorems.search.proof import abstraction, bounds, lemmas, logic, rewriting, slopes, sums, tangents

TACTICS = (
    logic.connectives,
    logic.contradiction,
    logic.elimination,
    bounds.ranges,
    bounds.arches,
    tangents.of_logarithms,
    tangents.of_all_kinds,
    sums.pointwise,
    sums.termwise,
    sums.equality,
    sums.tangent_plane,
    lemmas.closed_forms,
    lemmas.catalogue,
    logic.cases,
    abstraction.lengths,
    abstraction.generalisation,
    rewriting.by_factors,
    rewriting.extremes,
    rewriting.logarithms,
    slopes.anchored,
    slopes.humped,
    bounds.approximants,
    slopes.concave,
    rewriting.exponentials,
    logic.both_ways,
)
