"""`scoreproof rule`: whether a scoring rule is proper, and how to repair it if not."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from verify.cli._output import json_fields, plot_option
from verify.cli._shared import (
    CANNOT_TELL,
    NO,
    TAKES_EXPRESSION,
    YES,
    given_option,
    json_option,
    print_json,
    working,
)

if TYPE_CHECKING:
    from verify.rules import RuleAnalysis, Witness

EXIT_CODES = {"strictly proper": YES, "proper": YES, "improper": NO, "undecided": CANNOT_TELL}


@click.command(context_settings=TAKES_EXPRESSION)
@click.argument("loss", required=False)
@click.option("--reward", is_flag=True, help="Higher scores are better.")
@click.option("--over-thresholds", is_flag=True, help="Integrate a binary rule along a CDF.")
@given_option
@click.option("--entropy", metavar="FORMULA", help="Build the rule from its entropy, in place of LOSS.")
@click.option("--weight", metavar="FORMULA", help="Build a binary rule from its weight function.")
@click.option("--family", metavar="LAW", help="The forecasts, for a score written in a law's parameters.")
@click.option(
    "--truth", "truths", metavar="P", multiple=True, help="Evaluate the Bayes act here; repeatable."
)
@click.option("--timeout", type=float, default=60, show_default=True, help="Seconds before giving up.")
@click.option("--steps", is_flag=True, help="Show the derivation.")
@plot_option
@json_option
def command(loss: str | None, steps: bool, plot: Path | None, as_json: bool, **options: Any) -> None:
    """Decide whether a scoring rule is proper, and repair it if not.

    A binary rule is written in the forecast q and the outcome y, which is 0 or 1. A rule on pmvs of any
    length uses p[y] and sums over p[i]. A score of a distribution is searched within its family.

    \b
    Examples:
      scoreproof rule "abs(q - y)**3"
      scoreproof rule "-p[y]/sqrt(sum(p[i]**2))"
      scoreproof rule "abs(q - y)**alpha" --given "alpha > 1" --over-thresholds
      scoreproof rule "eps_log_score(Normal(mu, sigma), y, 1)" --plot lie.png
      scoreproof rule --entropy "sqrt(q*(1 - q))"
    """
    from verify.figures import check_destination, save_figure
    from verify.rules import analyze_rule
    from verify.rules.plot import plot_rule

    if plot:
        check_destination(plot)
    with working("Analysing the rule"):
        result = analyze_rule(loss, **options)
        if plot:
            save_figure(plot_rule(result), plot)
    if as_json:
        print_json(_named(json_fields(result)))
    else:
        click.echo(f"{_headline(result)}\n")
        for label, text in _rows(result):
            click.echo(f"{label:<13}{text}")
        for line in _derivation(result) if steps else ():
            click.echo(line)
        for note in (*result.notes, *[f"Wrote {plot}."] * bool(plot)):
            click.echo(f"\n{note}")
    sys.exit(EXIT_CODES[result.verdict])


def _named(value: Any) -> Any:
    """With text for the keys of a witness's parameters, which are symbols."""
    if isinstance(value, dict):
        return {str(key): _named(item) for key, item in value.items()}
    return list(map(_named, value)) if isinstance(value, list) else value


def _headline(result: "RuleAnalysis") -> str:
    if result.verdict == "undecided" and {"improper"} < {case.verdict for case in result.cases} - {
        "undecided"
    }:
        return (
            f"undecided as a family: it depends on the parameters, and is proper where {result.proper_when}"
        )
    return "proper, but not strictly" if result.verdict == "proper" else result.verdict


def _rows(result: "RuleAnalysis") -> Iterator[tuple[str, object]]:
    yield result.orientation, result.score
    yield "forecasts", result.forecasts
    regions = result.regions
    for number, (verdict, condition) in enumerate(regions.items() if len(regions) > 1 else ()):
        yield "" if number else "cases", f"{verdict} where {condition}"
    if result.witness:
        yield "witness", f"{_pair(result.witness)} gains {_digits(result.witness.gain)} over honesty"
    if result.tie:
        yield "tie", f"{_pair(result.tie)} does just as well as honesty"
    if result.bayes_act is not None:
        how = "proved" if result.bayes_act_proved else "not proved"
        act = result.bayes_act
        formula = f"the q at which {act.lhs} = {act.rhs}" if act.is_Relational else act
        yield "Bayes act", f"{formula}   ({how})"
    for number, (truth, best) in enumerate(result.best_forecasts):
        yield "" if number else "best lies", f"truth {truth}: {_digits(best)}"
    if result.properized is not None:
        yield "properized", f"{result.properized}   ({result.properized_verdict})"
    for name in ("entropy", "divergence", "weight"):
        if (formula := getattr(result, name)) is not None:
            yield name, formula
    if result.cited:
        yield "cites", "; ".join(result.cited)
    if result.entropy is not None or result.bayes_act is not None:
        yield "notation", f"{result.rule.truth} is the truth and {result.rule.lie} the forecast"


def _derivation(result: "RuleAnalysis") -> Iterator[str]:
    from theorems.search.proof.goal import Goal
    from verify.checks.selection import lemmas
    from verify.prover.wording import outline

    proofs = [case.proof for case in result.cases if case.proof]
    for claim in dict.fromkeys(claim for proof in proofs for claim in (proof, *lemmas(proof.steps))):
        if not isinstance(claim, Goal):  # the outline shows those where they are used
            given = f", if {', '.join(map(str, claim.given))}" if claim.given else ""
            yield f"\n{claim.title or claim.id}: {claim.statement}{given}"
            yield from (*outline(claim.steps, claim.given), "  and the rest is algebra")


def _pair(found: "Witness") -> str:
    setting = [f"{name} = {value}" for name, value in found.parameters.items()]
    setting += [f"N = {found.N}"] if found.N else []
    where = f"with {', '.join(setting)}, " if setting else ""
    return f"{where}when the truth is {found.truth}, the forecast {found.lie}"


def _digits(value: Any) -> str:
    import mpmath

    return f"[{', '.join(map(_digits, value))}]" if isinstance(value, list) else mpmath.nstr(value, 7)
