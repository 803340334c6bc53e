"""One claim through the three layers, and the verdict that they give together."""

import time
from collections.abc import Callable
from functools import partial

from theorems.claim import Claim, Verdict
from theorems.deadline import OutOfTime, within
from verify.checker import replay
from verify.checks import numerical
from verify.checks.results import LAYERS, ClaimResult, Evidence, Options, Witness
from verify.checks.witnesses import CHECKER, certify_witness, recorded_witness, refutation


def symbolic(claim: Claim, _: Options) -> Evidence:
    """Replay the steps. They derive the statement or, if the claim records a witness, its failure."""
    if (values := recorded_witness(claim)) is not None:
        if (found := refutation(claim, tuple(values.items()))).proved:
            return Evidence("failed", cited=found.cited, witness=Witness(values, (), CHECKER, found.cited))
        return Evidence("skipped", f"the checker does not confirm the witness\n{found.failure}")
    if (found := replay(claim)).proved:
        return Evidence("passed", cited=found.cited)
    if claim.steps:
        return Evidence("failed", f"the derivation does not hold\n{found.failure}")
    return Evidence("skipped", f"there is no derivation, and arithmetic alone gives none\n{found.failure}")


_LAYERS: dict[str, Callable[[Claim, Options], Evidence]] = {
    "symbolic": symbolic,
    "precise": numerical.precise,
    "fuzz": numerical.fuzz,
}


def run_layer(layer: str, claim: Claim, options: Options) -> Evidence:
    try:
        return within(options.time_limit, partial(_LAYERS[layer], claim, options))
    except OutOfTime:
        return Evidence("skipped", f"out of time after {options.time_limit:g} s")
    except Exception as error:  # one claim's trouble is no pass, and must not end the run
        return Evidence("skipped", f"the layer stopped with {type(error).__name__}: {error}")


def check_claim(claim: Claim, options: Options) -> ClaimResult:
    start = time.perf_counter()
    evidence = {layer: run_layer(layer, claim, options) for layer in LAYERS}
    return concluded(claim, evidence, time.perf_counter() - start)


def concluded(claim: Claim, evidence: dict[str, Evidence], seconds: float) -> ClaimResult:
    witness = best_witness(claim, evidence)
    verdict = _verdict(evidence, witness)
    cited = witness.cited if witness else evidence["symbolic"].cited
    proof, precise, fuzz = (evidence[layer].status for layer in LAYERS)
    return ClaimResult(
        claim.id, verdict, claim.expected, proof, precise, fuzz, cited, witness, evidence, claim, seconds
    )


def best_witness(claim: Claim, evidence: dict[str, Evidence]) -> Witness | None:
    """The first that can be certified. The fuzzer's is shrunk, and so comes before the precise layer's."""
    found = [
        w for name in ("symbolic", "fuzz", "precise") if name in evidence and (w := evidence[name].witness)
    ]
    for witness in found:
        if not witness.certificate:
            witness = certify_witness(claim, witness.values)
        if witness.certificate:
            sides = [w.comparisons for w in reversed(found) if w.values == witness.values and w.comparisons]
            return Witness(
                witness.values, next(iter(sides), witness.comparisons), witness.certificate, witness.cited
            )
    return next(iter(found), None)


def _verdict(evidence: dict[str, Evidence], witness: Witness | None) -> Verdict:
    proof, *numerics = (evidence[layer] for layer in LAYERS)
    if witness is not None:
        return "refuted" if witness.certificate and proof.status != "passed" else "undecided"
    if proof.status == "passed":
        # A proof from hypotheses that nothing was found to meet may be a proof of nothing.
        met = any(layer.instances or layer.inconclusive for layer in numerics)
        return "proved" if met or not any(layer.vacuous for layer in numerics) else "undecided"
    return "supported" if evidence["precise"].status == "passed" else "undecided"
