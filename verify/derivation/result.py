"""What `derive` returns, and how it is shown."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from theorems.claim import Claim, Verdict
from theorems.domain import domain_of
from theorems.errors import InputError
from theorems.plans import Integrate
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.latex import Latex
from theorems.vocabulary.scores import Score
from verify.derivation.gradients import slope
from verify.derivation.notation import display, plain, print_settings, readable
from verify.derivation.stages import region_of

MEANINGS = {
    "proved": "the checker has replayed every step",
    "supported": "it matches the definition numerically in each case, but is not proved",
}


@dataclass(frozen=True, repr=False)
class Derivation:
    """A closed form in sympy's own functions, which holds wherever the conditions do.

    If none was found, `closed_form` is None and `remaining` is the simplest expression left.
    """

    expression: Expr
    closed_form: Expr | None
    conditions: tuple[Boolean, ...]
    verdict: Verdict
    remaining: Expr | None = None
    reason: str = ""  # why there is no closed form, or no proof
    cited: tuple[str, ...] = ()
    claims: tuple[Claim, ...] = field(default=(), compare=False)

    @property
    def steps(self) -> tuple[str, ...]:
        """The derivation, one line for each case and each piece of an integral."""
        return tuple(line for claim in dict.fromkeys(self.claims) for line in _steps(claim))

    @property
    def latex(self) -> str:
        value = self.remaining if self.closed_form is None else self.closed_form
        return Latex()(self.expression) + (
            "" if value is None else f" = {Latex(print_settings(value))(value)}"
        )

    def gradient(self, *variables: str | sp.Symbol) -> dict[sp.Symbol, Expr]:
        """The derivative of each branch in these variables, or in all that are real numbers.

        It is `nan` on a branch that is infinite, or that holds at just one value of the variable.
        """
        if self.closed_form is None:
            raise InputError("there is no closed form to differentiate")
        known = {symbol.name: symbol for symbol in sp.ordered(self.expression.free_symbols)}
        if strange := [str(name) for name in variables if str(name) not in known]:
            raise InputError(f"{strange[0]} is not a variable of {self.expression}")
        kinds = domain_of(self.expression).kinds
        real = [symbol for symbol in known.values() if kinds[symbol] is Kind.REAL]
        chosen = [known[str(name)] for name in variables] or real
        if other := next((symbol for symbol in chosen if symbol not in real), None):
            hint = "" if kinds[other] is Kind.INTEGER else "; list its entries, as in [a, 1 - a]"
            raise InputError(f"a gradient needs a real variable, but {other} is {kinds[other].value}{hint}")
        return {symbol: slope(self.closed_form, symbol, region_of(self.conditions)) for symbol in chosen}

    def __repr__(self) -> str:
        lines = [f"{self.expression}{self._orientation(' (a {})')}"]
        if (value := self.remaining if self.closed_form is None else self.closed_form) is not None:
            lines += display(value)
        if self.conditions:
            lines.append(f"where {', '.join(map(str, self.conditions))}")
        return "\n".join([*lines, self.status])

    def _repr_latex_(self) -> str:
        where = rf"\text{{where }} {', '.join(map(Latex(), self.conditions))} \\ " if self.conditions else ""
        status = rf"\text{{{self.verdict}{self._orientation('; a {}')}}}"
        rows = rf"\displaystyle {self.latex} \\ {where}{status}"
        return rf"$\begin{{array}}{{l}} {rows} \end{{array}}$"

    def _orientation(self, form: str) -> str:
        return form.format(self.expression.orientation) if isinstance(self.expression, Score) else ""

    @property
    def status(self) -> str:
        return f"{self.verdict}: {MEANINGS.get(self.verdict, self.reason)}"


def _steps(claim: Claim) -> Iterator[str]:
    integrations = [step for step in claim.steps if isinstance(step, Integrate)]
    if len(integrations) < len(claim.steps):
        yield f"{claim.title} ({claim.id})"
        return
    yield str(readable(claim.statement.lhs)) + (f" ({claim.id})" if claim.title else "")
    for condition, plans in (case for step in integrations for case in step.cases):
        if condition is not sp.true and plans:
            yield f"  If {readable(condition)}:"
        for plan in plans:
            ends = ["the lower end", *map(readable, plan.cuts), "the upper end"]
            if not plan.antiderivatives:
                yield "    The integral diverges, by comparison with a power at an end of a piece."
            for (lo, hi), primitive in zip(pairwise(ends), plan.antiderivatives, strict=False):
                yield f"    From {lo} to {hi}, an antiderivative is {readable(primitive)}"
    yield from display(plain(claim.statement.rhs))
