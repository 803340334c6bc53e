"""What a certification finds, as data and as text."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import mpmath
import sympy as sp
from flint import arb

KINDS = {  # the worst first
    "convention": "another convention",
    "crash": "the process dies",
    "hang": "no answer",
    "value": "wrong value",
    "integer": "wrong for integers, right for the same floats",
    "array": "arrays disagree with scalars",
    "broadcast": "wrong broadcasting",
    "overwrite": "an input is overwritten",
    "type": "the result is not a real number",
    "nan": "NaN",
    "infinite": "an infinity in place of the value",
    "exception": "an exception",
}


@dataclass(frozen=True)
class Finding:
    """One cause of failure, shown by one call."""

    kind: str  # a key of KINDS
    args: tuple[Any, ...]  # in call order
    got: Any  # a float, a list of them, or text
    expected: Any  # an mpmath number, a list of them, or text
    region: str
    count: int  # of the cases that showed it
    summary: str
    reproducer: str
    matches: sp.Expr | None = None  # for a convention, the expression that the target does compute

    @property
    def brief(self) -> str:
        """The finding in one line."""
        call = ", ".join(map(str, self.args))
        line = f"({call}) gives {shown(self.got, 10)}, not {shown(self.expected, 10)}"
        return f"{self.kind}: {textwrap.shorten(line, 140, placeholder=' ...')}"

    def __str__(self) -> str:
        rows = {"where": self.region, "got": shown(self.got), "expected": shown(self.expected)}
        if self.matches is not None:
            rows = {"matches": str(self.matches), **rows}
        lines = [f"{label:<9}{text}" for label, text in rows.items()]
        return "\n".join([f"{self.kind}: {self.summary}", *lines, "", textwrap.indent(self.reproducer, "  ")])


class Judged(NamedTuple):
    args: tuple[Any, ...]  # in call order
    error: float  # as a multiple of what is allowed; infinite where the answer is no number, or none is right


@dataclass(frozen=True)
class Certificate:
    verdict: str  # "pass", "fail" or "undecided"
    cases: int  # that were judged
    findings: tuple[Finding, ...]
    unchecked: int  # cases whose reference failed, or for which no time was left
    name: str
    expr: sp.Expr
    given: tuple[sp.Basic, ...]
    args: tuple[str, ...]
    range: str
    dtype: str
    tolerance: float
    seed: int
    tried: Mapping[str, int]  # the cases of each origin
    calls: str  # the forms of call that were tried
    versions: Mapping[str, str]
    judged: tuple[Judged, ...] = field(repr=False, compare=False)

    def __repr__(self) -> str:
        given = f" given {', '.join(map(str, self.given))}" if self.given else ""
        lines = [f"{self.verdict.upper()}  {self.name} against {self.expr}{given}", ""]
        for number, finding in enumerate(self.findings, 1):
            lines += [f"{number}. " + textwrap.indent(str(finding), "   ").lstrip(), ""]
        if self.verdict == "pass":
            lines += [f"No fault in {self.cases:,} cases. That is evidence, not proof.", ""]
        if self.verdict == "undecided":
            lines += ["No fault was found, but too many cases could not be checked.", ""]
        origins = ", ".join(f"{count:,} {origin}" for origin, count in self.tried.items() if count)
        rows = {
            "tried": f"{origins}; {self.unchecked:,} unchecked",
            "calls": self.calls,
            "settings": f"{self.range} range, {self.dtype}, tolerance {self.tolerance:g}, seed {self.seed}",
            "versions": ", ".join(f"{name} {version}" for name, version in self.versions.items()),
        }
        return "\n".join([*lines, *(f"{label:<10}{text}" for label, text in rows.items())])


def shown(value: Any, digits: int = 17) -> str:
    if isinstance(value, list):
        return f"[{', '.join(shown(item, digits) for item in value)}]"
    return mpmath.nstr(value, digits).lstrip("+") if isinstance(value, mpmath.mpf) else str(value)


def number(ball: arb | None) -> Any:
    """The reference's value as an mpmath number."""
    if ball is None:
        return "a number"
    if not ball.is_finite():
        return mpmath.mpf(float(ball))
    mantissa, exponent = (0, 0) if ball.contains(0) else map(int, ball.mid().man_exp())
    return mpmath.mpf((mantissa, exponent), prec=80)
