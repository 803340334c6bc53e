"""`scoreproof derive`: a closed form, with its conditions and its verdict."""

import sys

import click

from verify.cli._shared import EXIT_CODES, TAKES_EXPRESSION, given_option, json_option, print_json, working


@click.command(context_settings=TAKES_EXPRESSION)
@click.argument("expr")
@given_option
@click.option("--latex", is_flag=True, help="Print the formulas as LaTeX.")
@click.option("--steps", is_flag=True, help="Show each case, its pieces and their antiderivatives.")
@click.option("--gradient", multiple=True, metavar="NAME", help="Differentiate in a variable; repeatable.")
@click.option("--seconds", type=float, default=60, show_default=True, help="Time limit of each stage.")
@json_option
def command(
    expr: str,
    given: tuple[str, ...],
    latex: bool,
    steps: bool,
    gradient: tuple[str, ...],
    seconds: float,
    as_json: bool,
) -> None:
    """Find a closed form for a score, a measure or an expectation.

    \b
    scoreproof derive "crps(Normal(mu, sigma), y)" --gradient mu --gradient sigma
    scoreproof derive "crps(FromCDF(1 - exp(-x^k), x, 0, oo), y)" --given "k > 0" --steps
    """
    from theorems.vocabulary.latex import Latex
    from verify.derivation import derive
    from verify.derivation.notation import display, portable

    with working("Deriving"):
        result = derive(expr, given, seconds=seconds)
        slopes = result.gradient(*gradient) if gradient and result.closed_form is not None else {}
    if as_json:
        print_json(
            {
                "closed_form": portable(result.closed_form),
                "conditions": list(map(portable, result.conditions)),
                "verdict": result.verdict,
                "remaining": portable(result.remaining),
                "reason": result.reason,
                "cited": result.cited,
                **({"latex": result.latex} if latex else {}),
                **({"steps": result.steps} if steps else {}),
                **(
                    {"gradient": {str(x): portable(slope) for x, slope in slopes.items()}} if gradient else {}
                ),
            }
        )
    else:
        where = ", ".join(map(Latex(), result.conditions))
        notes = [*([f"% where {where}"] if where else []), f"% {result.status}"]
        lines = [result.latex, *notes] if latex else [str(result)]
        for x, slope in slopes.items():
            typeset = rf"\frac{{\partial}}{{\partial {Latex()(x)}}} = {Latex()(slope)}"
            lines += ["", typeset] if latex else ["", f"d/d{x}", *display(slope)]
        if steps:
            lines += ["", *result.steps, *(f"Cited: {title}" for title in result.cited)]
        click.echo("\n".join(lines))
    sys.exit(EXIT_CODES[result.verdict])
